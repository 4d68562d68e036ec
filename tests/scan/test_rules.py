"""Each rule is measured, is set off by its own example, and is silent about its own advice."""

import pytest

import tensorbisect as tb
from harness.atlas import behaviour, versions
from harness.maintenance.rules import question_of
from harness.scan import rule_files
from harness.targets.loading import RULES, load_targets
from tests.support import ROOT

SCENARIOS = {scenario.name: scenario for scenario in load_targets([RULES])}
NEWEST_KERAS = versions.shipped()["keras"][-1].version
INPUTS = ROOT / "tests/inputs/upgrade"
# The finding that each input is about: its line, and a word of its message.
BREAKS = {
    "add_loss_callable": (6, "add_loss"),
    "checkpoint_suffix": (4, ".weights.h5"),
    "compiled_metrics_wrong_loss": (11, "compiled_metrics"),
    "dynamic_import": (7, "lr="),
    "fit_workers_on_attribute": (12, "workers="),
    "is_compiled": (6, "_is_compiled"),
    "kerastensor_dtype_is_str": (4, "dtype"),
    "legacy_optimizer_in_try": (8, "ImportError"),
    "one_optimizer_two_sets": (7, "second set"),
    "private_import_in_else": (8, "keras.src.engine"),
    "save_to_folder": (5, ".keras"),
    "sequence_returns_lists": (8, "lists"),
    "tf_op_on_kerastensor": (5, "KerasTensor"),
    "tf_variable_untracked": (7, "tf.Variable"),
}


def code_of(case):
    (check,) = case.checks
    return "".join(source.text for source in case.sources) + next(iter(check.values())) + "\n"


def test_every_rule_was_measured_as_it_stands_and_its_advice_passed():
    measured = behaviour.shipped().rules
    assert {name: question_of(rule) for name, rule in SCENARIOS.items()} == {
        name: history.question for name, history in measured.items()
    }, "run `nox -s rules`"
    for name, history in measured.items():
        assert any(map(history.holds_on, history.errors)) and NEWEST_KERAS in history.advice_works_on, name


def test_each_example_sets_its_rule_off_and_no_advice_sets_anything_off(real_user):
    moves = {}
    for rule in rule_files.shipped():
        holding = [version for version in rule.history.errors if rule.history.holds_on(version)]
        start = "2.15" if holding[0].startswith("3") else "2.8"
        moves.setdefault((start, holding[-1]), []).append(rule.name)
    for (start, keras), names in moves.items():
        folder, to = f"{start}-{keras}", "2.22" if keras == NEWEST_KERAS else "2.16"
        for case in (case for name in names for case in SCENARIOS[name].cases):
            real_user.write(f"{folder}/{case.scenario}_{case.variant}.py", code_of(case))
        found = tb.upgrade(folder, from_=start, to=to, static=True, with_=[f"keras=={keras}"]).findings
        assert {(f"{name}_example.py", name) for name in names} <= {(one.file, one.rule) for one in found}
        assert [(one.file, one.detail) for one in found if one.breaks and "workaround" in one.file] == []


def test_a_rule_holds_only_for_the_keras_that_was_measured_to_have_it(real_user):
    real_user.script("tf.keras.callbacks.ModelCheckpoint('best.h5')")
    asked = {"from_": "2.15", "to": "2.16", "static": True}
    assert [one.rule for one in tb.upgrade(**asked, as_of="release").findings] == ["checkpoint_refuses_h5"]
    assert tb.upgrade(**asked, with_=["keras==3.8.0"]).findings == ()


def test_the_known_misses_are_found_and_the_sound_code_passes_the_gate(real_user):
    asked = ("--from", "2.15.1", "--to", "2.19.1", "--static", "--check")
    found = real_user.json("upgrade", INPUTS / "breaks", *asked, status=1).json["findings"]
    assert sorted(BREAKS) == sorted(path.stem for path in INPUTS.glob("breaks/*.py"))
    for name, (line, word) in BREAKS.items():
        assert any((one["file"], one["line"]) == (f"{name}.py", line) and word in one["detail"] for one in found), name
    assert real_user.json("upgrade", INPUTS / "sound", *asked).json["findings"] == []
    (silenced,) = real_user.json("upgrade", INPUTS / "silenced", *asked, status=1).json["findings"]
    assert (silenced["file"], silenced["line"]) == ("net.py", 8)
    of_v1 = real_user.json("upgrade", INPUTS / "v1_rnn_cells", *asked, status=1).json["findings"]
    assert [one["api"].rpartition(".")[2] for one in of_v1 if one["advice"]] == [
        "LSTMCell",
        "MultiRNNCell",
        "batch_normalization",
    ]


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("'last.h5'", "breaks"),
        ("f'{folder}/last.h5'", "breaks"),
        ("os.path.join(folder, 'last' + '.h5')", "breaks"),
        ("'%s.h5' % folder", "breaks"),
        ("str(folder / 'last.weights.h5')", "sound"),
        ("'{}.weights.h5'.format(folder)", "sound"),
        ("folder", "unchecked"),
        ("f'weights/{folder}'", "unchecked"),
    ],
)
def test_as_much_of_a_name_is_read_as_is_written(real_user, name, verdict):
    real_user.script(f"import os\ndef keep(folder):\n    tf.keras.Sequential().save_weights({name})")
    answer = tb.upgrade(from_="2.15", to="2.19", static=True)
    assert (bool(answer.findings), bool(answer.unchecked)) == (verdict == "breaks", verdict == "unchecked")
