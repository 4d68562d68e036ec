"""The searches over versions, packages and parameter values."""

import math

from hypothesis import given
from hypothesis import strategies as st

from harness.search.culprit import Culprit, find_culprit
from harness.search.narrowing import narrow
from harness.search.threshold import find_flip

PACKAGES = ["tensorflow", "keras", "python", "numpy", "protobuf", *(f"other{n}" for n in range(15))]


def side(is_after):
    return "after" if is_after else "before"


@given(st.integers(2, 200), st.data())
def test_narrow_brackets_the_change_and_leaves_only_untestable_items_between(length, data):
    items, first = [str(n) for n in range(length)], data.draw(st.integers(1, length - 1))
    untestable, asked = data.draw(st.frozensets(st.sampled_from(items), max_size=5)), []
    step = narrow(items, lambda item: asked.append(item) or (None if item in untestable else side(int(item) >= first)))
    assert int(step.before) < first <= int(step.after)
    assert set(step.gap) <= untestable
    assert len(asked) <= math.ceil(math.log2(length)) + 2 * len(untestable)


@given(st.sampled_from(PACKAGES))
def test_a_single_culprit_is_found_in_few_swaps(guilty):
    asked = []
    assert find_culprit(PACKAGES, lambda taken: asked.append(taken) or side(guilty in taken)) == Culprit(guilty)
    assert len(asked) <= 16


@given(st.frozensets(st.sampled_from(PACKAGES), min_size=2, max_size=2))
def test_two_packages_that_only_act_together_are_both_named(pair):
    found = find_culprit(PACKAGES, lambda taken: side(pair <= taken))
    assert {found.package, *found.together_with} == pair


def test_python_is_blamed_by_moving_it_back_when_it_cannot_move_forward():
    def swap(taken):
        return None if "python" in taken and "tensorflow" not in taken else side("python" in taken)

    assert find_culprit(PACKAGES, swap).package == "python"


def test_packages_that_never_install_apart_are_not_told_apart():
    found = find_culprit(PACKAGES, lambda t: None if ("keras" in t) != ("tensorflow" in t) else side("keras" in t))
    assert (found.package, found.inseparable_from, found.together_with) == ("tensorflow", ("keras",), ())


@given(st.integers(2, 2**20))
def test_an_integer_threshold_is_exact_in_logarithmic_steps(limit):
    asked = []
    flip = find_flip(1, 2**20, lambda n: asked.append(n) or side(n >= limit), integer=True, precision=0.01)
    assert (flip.before, flip.after) == (limit - 1, limit)
    assert len(asked) <= 20


@given(st.floats(2e-9, 999), st.sampled_from([1e-9, 0.0, -5.0]))
def test_a_real_threshold_is_bracketed_to_the_precision(limit, low):
    flip = find_flip(low, 1000.0, lambda x: side(x >= limit), integer=False, precision=0.01)
    assert not flip.gap
    assert flip.before < limit <= flip.after
    assert flip.after - flip.before <= max(0.01 * flip.after, 1.1e-9)


def test_untestable_values_leave_a_wider_bracket_that_says_so():
    flip = find_flip(0, 100, lambda n: None if 40 < n < 60 else side(n >= 50), integer=True, precision=0.01)
    assert flip.gap
    assert flip.before <= 40 and flip.after >= 60
