"""`why`: the search and the grafts by themselves, then on stand-ins and on real releases."""

import shutil
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.commands.why import constants, layers, results
from harness.commands.why.by_function import Grafted
from harness.commands.why.functions import changes
from harness.commands.why.grafts import graft
from harness.commands.why.operations import Operation, first_difference
from harness.commands.why.search import _told
from harness.judge.reference import ComputedValues
from harness.search.smallest import Effect, smallest
from tests.support import CASES, ROOT

ITEMS = st.integers(0, 29)


@given(st.sets(ITEMS, min_size=1, max_size=3), st.sets(ITEMS, max_size=4), st.booleans())
def test_exactly_the_needed_grafts_are_found_among_harmful_ones(needed, harmful, is_told_where):
    harmful -= needed

    def attempt(some):
        if spoiling := harmful & {*some}:
            return Effect("spoils", min(spoiling) if is_told_where else None)
        return Effect("flips" if needed <= {*some} else "none")

    assert {*smallest(range(30), attempt, 60).needed} == needed


def test_without_a_flip_the_harmful_are_not_ruled_out():
    found = smallest(range(20), lambda some: Effect("spoils" if 7 in some else "none"), 40)
    assert (found.needed, found.untested) == ((), (7,))


def test_an_unrelated_rewrite_whose_parts_need_each_other_is_dropped_whole():
    rewrite = {"b1", "b2", "b3"}

    def attempt(some):
        is_torn = 0 < len(rewrite & {*some}) < 3
        return Effect("spoils" if is_torn else "flips" if "a2" in some else "none")

    assert smallest(["b1", "a1", "a2", "b2", "a3", "b3"], attempt, 40, [lambda item: item[0]]).needed == ("a2",)


def test_the_diff_of_a_reformatted_file_shows_only_what_changed():
    old, new = "def f():\n  a = 'x'\n  return 1\n", 'def f():\n    a = "x"\n    return 2\n'
    (change,) = changes({"a.py": old}, {"a.py": new}, {"a.py": [1]}, {"a.py": [1]})
    assert change.diff(True, ("A", "B")).endswith("     a = 'x'\n-    return 1\n+    return 2")


def grafted(host, donor):
    """Everything ran. Returns the names that differ, and the host's first module with all of them grafted."""
    texts = [{file: textwrap.dedent(text) for file, text in side.items()} for side in (host, donor)]
    found = changes(*texts, *({file: range(99) for file in side} for side in texts))
    namespace = {}
    exec(graft(found).texts[next(iter(host))], namespace)
    return {one.name for one in found}, namespace


def test_a_graft_brings_its_helpers_imports_and_constants_and_comments_are_no_change():
    host = 'def f(): return 0\ndef same():\n  """Old."""\n  return 1\n'
    donor = """
        import math
        TWO = 2
        def helper(): return math.floor(TWO)
        def f(): return helper()
        def same() -> int:
            return 1  # new
    """
    names, module = grafted({"a.py": host}, {"a.py": donor})
    assert (names, module["f"]()) == ({"f", "helper"}, 2)


def test_a_function_that_moved_and_methods_that_came_and_went_are_followed():
    host = "class B:\n  def gone(self): return 1\nclass C(B):\n  def gone(self): return 0\ndef f(): return 0\n"
    donor = "class B:\n  def gone(self): return 1\nclass C(B):\n  def new(self): return 3\nfrom b import f\n"
    names, module = grafted({"a.py": host}, {"a.py": donor, "b.py": "N = 2\ndef f(): return N\n"})
    assert names == {"f", "C.gone", "C.new"}
    assert (module["C"]().gone(), module["f"](), module["C"]().new()) == (1, 2, 3)


def test_an_operation_is_compared_only_on_equal_inputs_and_rounding_comes_last():
    def gave(number):
        return {"identity": [["float32", [], str(number)]], "sample": [number]}

    first = {"exp a": gave(1.0), "add b": gave(1.0), "max c": gave(1.0)}
    second = {"exp a": gave(1.0000001), "add other": gave(5.0), "max c": "never returned"}
    assert first_difference((first, second), ("A", "B")).name == "max"


@pytest.mark.parametrize(("between", "sign"), [(("9.0.0", "9.4.0"), "+"), (("9.2.0", "9.1.0"), "-")])
def test_far_releases_are_narrowed_and_the_cache_is_left_as_it_was(user, between, sign):
    script = user.script("assert tf.half(3) == 1.5")
    found = user.json("why", script, "--between", *between).json
    assert (found["cause"]["name"], found["cause"]["verified"]) == ("half", True)
    assert f"{sign}    return x // 2" in found["cause"]["diff"]
    assert user.json("run", script, "--tf", "9.2.0", "--rerun").outcomes == ["wrong"]


def test_a_dependencys_constant_is_proved_and_is_not_called_native(user):
    found = user.json("why", user.script("import keras\nassert keras.V < (1, 3)"), "--between", "9.2.0", "9.3.0").json
    assert [found["cause"][key] for key in ("kind", "package", "name", "verified")] == ["constant", "keras", "V", True]
    assert "behaves the same" in user("why", user.script("assert 0"), "--between", "9.2.0", "9.3.0").out


def test_what_no_graft_explains_is_narrowed_to_its_package_and_no_further(user):
    script = user.script("from importlib.metadata import version\nassert version('keras') < '1.3'")
    found = user.json("why", script, "--between", "9.2.0", "9.3.0").json
    assert [found["cause"][key] for key in ("kind", "package", "verified")] == ["none", "keras", False]
    assert found["narrowed_to"] == {"package": "keras", "before": "1.2.0", "after": "1.3.0"}


def test_constants_and_class_attributes_are_grafted_with_what_they_need():
    host = "EPS = 1\nSAME = 0\nclass B:\n  rate = 1\n  size = 1\nclass C(B):\n  size = 2  # old\nTWICE = 2 * EPS\n"
    donor = "import math\nEPS = math.floor(2.5)\nSAME = 0\nclass B:\n  rate = 1\n  size = 1\nclass C(B):\n  rate = 3\n"
    found = constants.changes({"a.py": host}, {"a.py": donor}, {"a.py": [1]}, {"a.py": [1]})
    exec(graft(found).texts["a.py"], module := {})
    assert {change.name for change in found} == {"EPS", "C.rate", "C.size"}
    assert (module["TWICE"], module["C"].rate, module["C"].size) == (4, 3, 1)


def test_native_is_claimed_only_for_an_operation_that_was_seen_to_differ():
    def kind(operation):
        return _told(Grafted((), 50, (), operation, False), ("A", "B"), True, None).cause.kind

    assert [kind(Operation("tanh", "gave 2")), kind(None)] == ["native", "none"]


@pytest.mark.parametrize("name", ["tempfile.mkdtemp(prefix='x')", "'run ' + secrets.token_urlsafe(12)"])
def test_a_steady_failure_is_followed_though_its_message_changes(user, name):
    script = user.script(f"import secrets, tempfile\nif tf.half(3) != 1.5: raise KeyError({name})")
    assert user.json("why", script, "--between", "9.1.2", "9.2.0").json["cause"]["name"] == "half"


def recording(*weights, called=()):
    """One moment, with weights given as (key, value, draw), and layers as (key, name, value)."""
    values = {}

    def entry(key, name, value, **more):
        values[stored := f"{len(values)} float32 [1]"] = np.array([value], float)
        return {"key": key, "name": name, "kind": key.split()[0], "settings": {}, "values": [stored], **more}

    moment = {
        "weights": [entry(key, key, value, draw=draw, trainable=True) for key, value, draw in weights],
        "layers": [entry(*layer, inputs=[]) for layer in called],
    }
    return layers.Recording([{"when": "now", "optimizer": {}, **moment}], values)


def test_a_weight_that_one_side_lacks_is_named_as_such_and_shifts_no_other():
    first = recording(("Model 1 b/kernel 1", 2, "kernel (1,) 1"))
    second = recording(("Model 1 a/kernel 1", 1, "kernel (1,) 1"), ("Model 1 b/kernel 1", 2, "kernel (1,) 2"))
    assert layers.walk(first, second, first)[0] is None
    assert layers.only_in(second, first) == ["Model 1 a/kernel 1"]
    assert layers.paired_draws(first, second) == {"kernel (1,) 2": "kernel (1,) 1"}


@pytest.mark.parametrize(("output", "parts_at"), [(3, None), (4, "model")])
def test_a_layer_that_an_edit_replaced_is_not_compared_with_the_next_of_its_kind(output, parts_at):
    old = [("Activation 1 call 0", "activation", 1), ("Activation 2 call 0", "activation_1", 2)]
    new = [("Lambda 1 call 0", "lambda", 1), ("Activation 1 call 0", "activation", 2)]
    first = recording(called=[*old, ("Model 1 call 0", "model", 3)])
    parting, _ = layers.walk(first, recording(called=[*new, ("Model 1 call 0", "model", output)]), first)
    assert (parting and parting.first.name) == parts_at


@pytest.mark.parametrize(("loss", "differs"), [(78.2, False), (81.0, True)])
def test_a_result_differs_only_by_more_than_rounding_was_seen_to_grow(loss, differs):
    def gave(value):
        return ComputedValues(f"loss {value}", {}, {"loss of fit()": np.array([value])})

    assert bool(results.difference(gave(78.0), gave(loss), twin=gave(78.05))) == differs


def test_bisect_offers_it(user):
    text = user("bisect", user.script("assert tf.half(3) == 1.5"), "--tf", ">=9").out
    assert "tensorbisect why repro.py --between 9.1.0 9.2.0" in text


@pytest.mark.real
@pytest.mark.slow
@pytest.mark.parametrize(
    ("scenario", "before", "after", "module", "name"),
    [
        ("ragged_variance_cancels", "2.5.0", "2.6.0", "math_ops", "reduce_variance"),
        ("bincount_matrix_weights", "2.14.0", "2.15.0", "bincount_ops", "bincount"),
    ],
)
def test_a_real_regression_is_proved_in_its_function(real_user, scenario, before, after, module, name):
    found = real_user.json("why", scenario, "--between", before, after).json["cause"]
    file = f"tensorflow/python/ops/{module}.py"
    assert (found["file"], found["name"], found["verified"]) == (file, name, True)
    real_user("report")
    page = (real_user.folder / f"reports/scenarios/{scenario}.md").read_text("utf-8")
    assert f"Between {before} and {after}: {name} in {file}." in page.replace("\\", "")
    assert f"tensorbisect why {scenario} --between {before} {after}" in page
    assert "Function" in real_user("known", scenario, "--reports", "reports").out


@pytest.mark.real
@pytest.mark.parametrize(
    ("script", "kind", "name"),
    [
        ("gate_activation.py", "layer", "gate"),
        pytest.param("moving_variance.py", "weight", "norm/moving_variance", marks=pytest.mark.slow),
        pytest.param("only_the_draw.py", "draw", None, marks=pytest.mark.slow),
        pytest.param("subclassed_gate.py", "layer", "gate", marks=pytest.mark.slow),
        pytest.param("dropout_and_adam.py", "draw", None, marks=pytest.mark.slow),
        pytest.param("built_in_another_order.py", "draw", None, marks=pytest.mark.slow),
        pytest.param("untrained_twin.py", "none", None, marks=pytest.mark.slow),
    ],
)
def test_a_real_model_is_followed_layer_by_layer(real_user, script, kind, name):
    shutil.copy(ROOT / "tests/inputs" / script, real_user.folder)
    found = real_user.json("why", script, "--between", "2.15.1", "2.16.1").json
    assert (found["cause"]["kind"], found["cause"]["name"]) == (kind, name), found["summary"]
    assert "| Differs by |" in (real_user.folder / found["report"]).read_text("utf-8")


@pytest.mark.real
@pytest.mark.slow
def test_a_graft_that_only_raises_what_the_script_catches_proves_nothing(real_user):
    asked = ("why", CASES / "hang_expm_inf.py", "--between", "2.3.0", "2.4.0", "--timeout", "10")
    assert "concat" not in (real_user.json(*asked).json["cause"]["name"] or "")


@pytest.mark.real
@pytest.mark.slow
def test_a_real_failure_that_names_a_temporary_folder_is_not_called_flaky(real_user):
    shutil.copy(ROOT / "tests/inputs/temp_path.py", real_user.folder)
    sides = [real_user.write(f"{keras}.txt", f"tensorflow==2.16.1\nkeras=={keras}") for keras in ("3.5.0", "3.6.0")]
    assert real_user.json("why", "temp_path.py", "--between", *sides).json["cause"]["name"] == "get_file"


@pytest.mark.real
@pytest.mark.slow
def test_a_real_constant_that_is_read_during_the_import_is_proved(real_user):
    script = real_user.script("assert not tf.compat.forward_compatible(2024, 1, 1)")
    found = real_user.json("why", script, "--between", "2.15.0", "2.16.1").json["cause"]
    assert (found["kind"], found["name"], found["verified"]) == ("constant", "_FORWARD_COMPATIBILITY_HORIZON", True)
