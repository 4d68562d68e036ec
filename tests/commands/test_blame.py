"""`blame` finds the package or the switch behind a change."""

import pytest

from tests.standin.index import day
from tests.support import KERAS_BUG, MIXED_SUITE


@pytest.mark.parametrize(
    ("code", "between", "cause"),
    [
        ("assert tf.V < (9, 3)", ("9.2.0", "9.3.0"), ("tensorflow", "9.2.0", "9.3.0")),
        ("assert tf.V < (9, 2)", ("9.0.0", "9.4.0"), ("tensorflow", "9.1.2", "9.2.0")),
        ("import helper\nassert helper.V > 1", ("9.2.0", "9.3.0"), ("helper", "1.0", "2.0")),
        (KERAS_BUG, ("9.3.0", "9.2.0"), ("keras", "1.3.0", "1.2.0")),
        (KERAS_BUG, (day(46), day(56)), ("keras", "1.2.0", "1.3.0")),
        (KERAS_BUG, ("monday.txt", "tuesday.txt"), ("keras", "1.2.0", "1.3.0")),
    ],
)
def test_blame(user, code, between, cause):
    user.write("monday.txt", "helper==1.0\nKeras==1.0.0\ntensorflow==9.1.0\nnvidia-cudnn-cu12==9.3\n-e .\n")
    (user.folder / "tuesday.txt").write_text("helper==2.0\nkeras==1.5.0\ntensorflow==9.1.0\n", encoding="utf-16")
    found = user.json("blame", user.script(code), "--between", *between, "--no-switches").json["cause"]
    assert (found["package"], found["before"], found["after"]) == cause


def test_blame_says_when_it_takes_two_and_when_nothing_differs(user):
    script = user.script("import keras, helper\nassert keras.V < (1, 3) or helper.V < 2")
    reply = user.json("blame", script, "--between", "9.2.0", "9.3.0").json
    assert (reply["status"], reply["cause"]["package"], reply["together_with"][0]["package"]) == (
        "together",
        "keras",
        "helper",
    )
    assert user.json("blame", script, "--between", "9.0.0", "9.1.0").json["cause"] is None


@pytest.mark.parametrize(
    ("escape", "name"),
    [
        ("tf.SWITCH_AT_IMPORT == '0'", "oneDNN off"),
        ("tf.options.get('disable_meta_optimizer')", "graph optimizer off"),
        ("os.getenv('TF_USE_LEGACY_KERAS') and __import__('tf_keras')", "legacy Keras"),
    ],
)
def test_a_switch_can_stand_in_for_a_downgrade(user, escape, name):
    script = user.script(f"import os\nassert tf.V < (9, 3) or ({escape})")
    assert user.json("blame", script, "--between", "9.2.0", "9.3.0").json["switch"]["name"] == name
    reply = user.json("pin", script, "--near", "9.3", "--tf", ">=9.3").json
    assert (reply["release"], reply["needs_switch"], reply["switch"]["name"]) == ("9.3.0", True, name)


def test_a_switch_is_not_applied_to_the_reference(user):
    script = user.script("import os\nlegacy = bool(os.getenv('TF_USE_LEGACY_KERAS'))\nprint((tf.V > (9, 3)) != legacy)")
    reply = user.json("blame", script, "--between", "9.2.0", "9.3", "--same-as", "9.0")
    assert reply.json["switch"]["name"] == "legacy Keras"


def test_blame_follows_a_failed_import_and_names_the_files(user):
    user.write("before.txt", "tensorflow==9.0.0\nkeras==1.0.0\nhelper==1.0")
    user.write("after.txt", "tensorflow==9.0.0\nkeras==1.4.0\nhelper==2.0")
    asked = ("blame", user.script(""), "--between", "before.txt", "after.txt", "--env", "STANDIN_IMPORT=old keras")
    assert user.json(*asked).json["cause"] == {"package": "keras", "before": "1.2.0", "after": "1.3.0"}
    assert "like after.txt" in user(*asked).out


def test_blame_finds_a_cause_for_each_group(user):
    found = user.json(
        "blame", user.script(MIXED_SUITE, "test_it.py"), "--between", "9.0.0", "9.3.0", "--no-switches"
    ).json
    assert [(list(group["cause"].values()), len(group["tests"])) for group in found["groups"]] == [
        (["tensorflow", "9.2.1", "9.3.0"], 2),
        (["keras", "1.0.0", "1.1.0"], 1),
    ]
    assert found["cause"] == found["groups"][0]["cause"]


@pytest.mark.real
def test_blame_explains_a_failed_import_between_two_freezes(reporter):
    asked = ("blame", "numpy2_import.py", "--between", "numpy2_before.txt", "numpy2_after.txt", "--no-switches")
    assert reporter.json(*asked).json["cause"] == {"package": "numpy", "before": "1.26.4", "after": "2.0.0"}
