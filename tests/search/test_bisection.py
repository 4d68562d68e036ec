"""The release search and its prior: against a linear scan, and replayed on real bugs."""

import json
import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.specifiers import SpecifierSet

from harness.commands.bisect.prior import prior_for
from harness.judge.criteria import GOOD, Criteria, Label
from harness.model import Observation, Outcome
from harness.search.bisection import Question, conclude, next_runs
from harness.search.prior import Prior, cheapest_split
from harness.search.probes import Plan, likely_next, next_probes
from harness.search.tree import Tree, as_ranges
from tests.support import CASES

ANSWERS = json.loads((CASES / "answers.json").read_text("utf-8"))
RELEASES = ANSWERS["releases"]
TREE = Tree(RELEASES)


def observed(words):
    return Observation(Outcome(words.split()[0]), signature=words, trail=(1,) * (words != "pass"))


def history(name):
    runs = ANSWERS["cases"][name]
    return {r: words for first, last, words in runs for r in RELEASES[RELEASES.index(first) : RELEASES.index(last) + 1]}


def search(answer, tree=TREE, flaky=False, criteria=None, **plan):
    question, seen = Question(tree, Plan(**plan), criteria or Criteria(), flaky), {}
    while wanted := next_runs(question, seen):
        for release, runs in wanted.items():
            known = seen.setdefault(release, [])
            assert runs > len(known)
            known += [answer(release) for _ in range(runs - len(known))]
    return conclude(question, seen), seen


def replay(truth, **options):
    return search(lambda release: observed(truth[release]), **options)


def edges(finding):
    return [(change.kind, change.before, change.after) for change in finding.transitions]


def outcomes(finding):
    return {release: standing.observation.signature for release, standing in finding.releases.items()}


def descends(release, ancestor):
    return ancestor == release or ancestor in TREE.ancestors(release)


@pytest.mark.parametrize("name", ANSWERS["cases"])
def test_all_is_exact_on_real_bugs_within_52_releases(name):
    finding, seen = replay(history(name), exhaustive=True)
    assert outcomes(finding) == history(name)
    assert len(seen) <= 52


# Each of these is bad, then good, more than once, which the default search says that it can miss.
COMES_BACK = {"keras_dict_output_metrics", "keras_metric_mask", "randomflip_seed"}


@pytest.mark.parametrize("name", ANSWERS["cases"])
def test_default_search_on_real_bugs(name):
    finding, _ = replay(history(name))
    truth, _ = replay(history(name), exhaustive=True)
    assert set(edges(finding)) <= set(edges(truth))
    assert finding.status == truth.status
    if name not in COMES_BACK:
        assert finding.of_kind("bad") == truth.of_kind("bad")


def test_a_backported_fix_is_a_transition_on_each_branch():
    assert edges(replay(history("crash_unravel_zero_dim"))[0]) == [
        ("fixed", "2.3.3", "2.3.4"),
        ("fixed", "2.4.2", "2.4.3"),
        ("fixed", "2.5.0", "2.5.1"),
        ("fixed", "2.5.0", "2.6.0"),
    ]


def test_a_bug_in_one_release_is_found_though_both_ends_pass():
    assert edges(replay(history("embedding_rejects_bad_id"))[0]) == [
        ("introduced", "2.15.0", "2.16.1"),
        ("fixed", "2.16.1", "2.16.2"),
        ("fixed", "2.16.1", "2.17.0"),
    ]


def test_three_ways_of_failing_are_told_apart():
    assert edges(replay(history("gather_batch_grad"))[0]) == [
        ("changed", "2.0.0", "2.1.0"),
        ("changed", "2.1.0", "2.2.0"),
        ("fixed", "2.5.0", "2.6.0"),
    ]


def test_match_leaves_other_failures_without_a_verdict():
    finding, _ = replay(history("gather_batch_grad"), criteria=Criteria(match="wrong"))
    assert edges(finding) == [("fixed", "2.5.0", "2.6.0")]
    assert finding.of_kind("bad")[0] == "2.2.0"
    assert "2.1.0" in finding.of_kind("skip")


def test_bad_if_crash_counts_a_clean_error_as_a_fix():
    finding, _ = replay(history("range_huge_step"), criteria=Criteria(bad_if=frozenset([Outcome.CRASH])))
    assert [after for _, _, after in edges(finding)] == ["2.4.4", "2.5.2", "2.6.1", "2.7.0"]


@given(
    st.sampled_from(TREE.trunk[1:]),
    st.permutations(["pass", "wrong"]),
    st.none() | st.sampled_from(TREE.trunk[1:]),
    st.frozensets(st.sampled_from(RELEASES)),
)
def test_one_transition_takes_at_most_ten_environments(after, words, claimed, built):
    truth = {release: words[descends(release, after)] for release in RELEASES}
    finding, seen = replay(truth, hints=(TREE.parent[claimed], claimed) if claimed else (), built=built)
    assert outcomes(finding) == truth
    assert len(seen.keys() - built) <= 10
    assert len(seen[after]) == len(seen[TREE.parent[after]]) == 2


def test_the_claimed_boundary_is_tried_first():
    _, seen = replay(history("bincount_matrix_weights"), hints=("2.14.0", "2.15.0"))
    assert list(seen)[:2] == ["2.14.0", "2.15.0"]
    assert len(seen) <= 7


WORDS = st.sampled_from(["pass", "wrong", "crash SIGABRT"])


@given(st.lists(st.tuples(WORDS, WORDS, st.integers(1, 6)), min_size=23, max_size=23))
def test_all_equals_a_linear_scan_when_each_line_changes_at_most_once(lines):
    truth = {
        release: first if index < cut else last
        for line, (first, last, cut) in zip(TREE.lines, lines, strict=True)
        for index, release in enumerate(line)
    }
    finding, _ = replay(truth, exhaustive=True)
    assert outcomes(finding) == truth
    assert {(c.before, c.after) for c in finding.transitions} == {
        (before, after) for after, before in TREE.parent.items() if truth[before] != truth[after]
    }


@given(
    st.lists(WORDS | st.sampled_from(["broken", "unsupported"]), min_size=72, max_size=72),
    st.lists(st.sampled_from(RELEASES), max_size=2),
    st.booleans(),
)
def test_whatever_the_history_every_reported_transition_was_measured(words, hints, exhaustive):
    truth = dict(zip(RELEASES, words, strict=True))
    finding, seen = replay(truth, hints=tuple(hints), exhaustive=exhaustive)
    assert list(finding.releases) == RELEASES
    for change in finding.transitions:
        assert change.before in seen and change.after in seen
        assert truth[change.before] != truth[change.after]
        assert not any(observed(truth[release]).outcome.is_verdict for release in change.gap if release in seen)
        assert all(TREE.parent[b] == a for a, b in pairwise((change.before, *change.gap, change.after)))


@given(st.sampled_from(TREE.trunk[2:-1]), st.frozensets(st.sampled_from(TREE.trunk[1:-1]), max_size=6))
def test_untestable_releases_are_stepped_round_and_the_gap_is_named(after, broken):
    truth = {r: "broken" if r in broken else "wrong" if descends(r, after) else "pass" for r in RELEASES}
    finding, _ = replay(truth)
    (change,) = [change for change in finding.transitions if change.after in TREE.trunk]
    assert change.kind == "introduced"
    assert after in (*change.gap, change.after)
    assert set(change.gap) <= broken
    assert not set(finding.of_kind("bad")) & {r for r in RELEASES if truth[r] == "pass"}


def test_flat_data_names_no_culprit_and_blindness_is_not_flatness():
    assert replay(dict.fromkeys(RELEASES, "pass"))[0].status == "unchanged"
    assert replay(dict.fromkeys(RELEASES, "broken"))[0].status == "inconclusive"
    assert replay({**dict.fromkeys(RELEASES, "pass"), "2.22.0": "broken"})[0].status == "inconclusive"


def test_a_passing_control_stops_at_the_claim_and_the_ends():
    _, seen = replay(dict.fromkeys(RELEASES, "pass"), hints=("2.0.0", "2.1.0"), control=True)
    assert list(seen) == ["2.0.0", "2.1.0", "2.22.0"]


def test_an_api_that_is_not_there_yet_is_no_bug_but_a_removed_one_is():
    lacking = Observation(Outcome.ERROR, signature="error AttributeError", line=3, lacks="api")

    def answer(release):
        return observed("pass") if descends(release, "2.5.0") and not descends(release, "2.16.1") else lacking

    finding, _ = search(answer)
    assert edges(finding) == [("introduced", "2.15.0", "2.16.1")]
    assert finding.releases["2.4.4"].observation.outcome == "unsupported"


def test_a_crash_that_varies_its_signal_is_one_failure():
    dice = random.Random(1)

    def answer(release):
        return observed(dice.choice(["crash SIGSEGV", "crash SIGABRT"]) if descends(release, "2.9.0") else "pass")

    assert edges(search(answer)[0]) == [("introduced", "2.8.0", "2.9.0")]


def test_a_fresh_run_overrules_a_forked_one():
    runs = [Observation(Outcome.PASS, forked=True), observed("crash SIGABRT")]
    assert Criteria().tally(runs) == (1, 0)


@pytest.mark.parametrize("rate", [0.2, 0.5, 0.8])
def test_flaky_searches_are_right_95_times_in_100(rate):
    tree = Tree(
        [
            release
            for release in RELEASES
            if release.startswith(("2.1", "2.2")) and not release.startswith(("2.1.", "2.2."))
        ]
    )
    dice, right = random.Random(7), 0
    for _ in range(100):
        after, kind = dice.choice(tree.trunk[1:]), dice.choice(["introduced", "fixed"])
        bad = {release for release in tree.versions if descends(release, after) == (kind == "introduced")}

        def answer(release, bad=bad):
            return observed("wrong" if release in bad and dice.random() < rate else "pass")

        finding, _ = search(answer, tree, flaky=True)
        right += edges(finding) == [(kind, tree.parent[after], after)]
        assert finding.confidence >= 0.95
    assert right >= 95


@given(st.frozensets(st.sampled_from(RELEASES)))
def test_ranges_select_exactly_the_chosen_releases(chosen):
    ranges = [SpecifierSet(text) for text in as_ranges(RELEASES, chosen)]
    assert {release for release in RELEASES if any(release in one for one in ranges)} == chosen


PRIORS = st.builds(
    Prior,
    st.dictionaries(st.tuples(st.sampled_from(["introduced", "fixed"]), st.sampled_from(RELEASES)), st.integers(0, 99)),
)


@given(st.sampled_from(TREE.trunk[1:]), st.permutations(["pass", "wrong"]), PRIORS)
def test_however_wrong_a_prior_is_the_answer_is_the_same_and_both_sides_are_measured(after, words, prior):
    truth = {release: words[descends(release, after)] for release in RELEASES}
    finding, seen = replay(truth, prior=prior)
    assert outcomes(finding) == truth
    assert len(seen[after]) == len(seen[TREE.parent[after]]) == 2


def test_the_split_follows_weight_and_cost():
    assert cheapest_split([1] * 8, [1] * 7) == 3
    assert cheapest_split([1] * 7 + [50], [1] * 7) == 6
    assert cheapest_split([1] * 8, [1, 1, 1, 1, 1, 0.25, 1]) == 5


def test_the_atlas_leads_a_hunt_to_keras_3_and_a_scenario_is_left_out_of_its_own_prior():
    own, other = prior_for("xlogy_grad_zero"), prior_for("embedding_rejects_bad_id")
    assert own.changes["fixed", "2.22.0"] == other.changes["fixed", "2.22.0"] - 1
    assert list(replay(history("embedding_rejects_bad_id"), prior=other)[1]).index("2.16.1") < 6


def test_the_likelier_next_release_comes_first():
    labels = {"2.0.0": GOOD, "2.22.0": Label("bad"), "2.14.0": GOOD}
    plan = Plan(prior=Prior({("introduced", "2.16.1"): 99}))
    assert next_probes(TREE, {**labels, "2.15.0": GOOD}, plan) == ["2.16.1"]
    assert likely_next(TREE, labels, plan, ["2.15.0"]) == ["2.16.1", "2.14.1"]
