"""`pin` finds a release that passes, and writes a file that installs it."""

import subprocess
import sys

import pytest

from harness import system
from harness.envs import local_sources
from harness.envs.cache import open_cache
from harness.model import Requirements
from tests.standin.index import PYTHON
from tests.support import MIXED_SUITE, STANDINS


def test_pin_passes_every_target_says_why_not_and_installs_with_pip(user, index, tmp_path):
    targets = [user.script("assert tf.V < (9, 3), 'too new'", "a.py"), user.script("assert tf.V != (9, 2, 1)", "b.py")]
    reply = user.json("pin", *targets, "--near", "9.3", *STANDINS, "--output", "pins.txt").json
    assert reply["release"] == "9.2.0"
    assert reply["requirements"] == ["helper==1.0", "keras==1.1.0", "tensorflow==9.2.0"]
    assert [item["release"] for item in reply["rejected"]] == ["9.3.0", "9.4.0", "9.2.1"]
    assert "too new" in reply["rejected"][0]["reason"]
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    python = system.python_in(tmp_path / "venv")
    subprocess.run(
        [python, "-m", "pip", "install", "-q", "--no-cache-dir", "-i", index.url, "-r", "pins.txt"], check=True
    )
    subprocess.run([python, "a.py"], check=True)


def test_pin_takes_a_floor_and_newest_and_the_users_python(user):
    script = user.script("assert tf.V[1] != 4")
    assert user.json("pin", script, "--near", "9.0", "--newest", *STANDINS).json["release"] == "9.3.0"
    assert user.json("pin", script, "--near", "9.4", "--tf", ">=9.4", status=1).json["release"] is None
    reply = user.json("pin", script, "--near", "9.3", *STANDINS, "--python", "3.7", status=1).json
    assert PYTHON != "3.7" and reply["rejected"][0]["reason"] == "no wheel for Python 3.7"
    assert "pin did not write it" in user("pin", script, "--output", script, status=2).err


def test_pin_leaves_out_only_what_fails_everywhere(user):
    suite = user.script(MIXED_SUITE.partition("    def test_keras")[0], "test_it.py")
    found = user.json("pin", suite, "--near", "9.3", *STANDINS).json
    assert (found["release"], found["always_failing"]) == ("9.2.1", ["test_it.py::test_always_fails"])
    between = user.script("def test_a(): pass\ndef test_b(): assert tf.V[1] == 1", "test_between.py")
    assert user.json("pin", between, "--near", "9.4", *STANDINS).json["release"] == "9.1.2"


def test_a_pin_names_a_local_package_where_the_user_has_it(tmp_path, cold_cache):
    (wheel := tmp_path / "local-1.0-py3-none-any.whl").touch()
    (copy,) = local_sources.with_copies(Requirements(addresses=(wheel.as_uri(),)), open_cache()).addresses
    assert copy != wheel.as_uri() == local_sources.with_original(copy)


def test_pin_moves_one_dependency_before_it_moves_tensorflow(user):
    found = user.json("pin", user.script("import keras\nassert keras.V >= (1, 3)"), "--near", "9.1.0", *STANDINS).json
    assert (found["release"], found["moved"]) == ("9.1.0", {"package": "keras", "before": "1.1.0", "after": "1.3.0"})
    assert "keras==1.3.0" in found["requirements"]


def test_pin_prefers_a_switch_to_a_newer_dependency(user):
    script = user.script("import os, keras\nassert keras.V >= (1, 5) or os.environ.get('TF_USE_LEGACY_KERAS')")
    found = user.json("pin", script, "--near", "9.4", *STANDINS).json
    assert (found["release"], found["needs_switch"], found["moved"]) == ("9.4.0", True, None)
    found = user.json("pin", script, "--near", "9.4", *STANDINS, "--no-switches").json
    assert (found["release"], found["moved"]["after"]) == ("9.4.0", "1.5.0")


def test_pin_takes_a_librarys_previous_version_unless_the_user_rules_it_out(user):
    script = user.script("import addon\nassert addon.V < 3 or tf.V < (9, 1)")
    asked = ("pin", script, "--near", "9.4", *STANDINS)
    found = user.json(*asked, "--with", "addon").json
    assert (found["release"], found["moved"]["package"], found["moved"]["after"]) == ("9.4.0", "addon", "2.0")
    assert user.json(*asked, "--with", "addon>=3").json["release"] == "9.0.1"


def test_pin_gives_a_library_the_tf_keras_that_it_wants(user):
    found = user.json("pin", user.script("import tf_keras"), "--near", "9.4", *STANDINS).json
    assert (found["release"], found["switch"]["env"]) == ("9.4.0", {})
    assert "tf-keras==9.4.0" in found["requirements"]


@pytest.mark.slow
@pytest.mark.real
def test_a_conflict_is_named_and_not_the_error_of_our_own_downgrade(real_user):
    real_user.write("requirements.txt", "tensorflow==2.13.0\npydantic==2.3.0\n")
    script = real_user.script("import pydantic\nclass Item(pydantic.BaseModel):\n    x: float\nItem(x=1).model_dump()")
    found = real_user.json("pin", script, "--near", "2.13.1", "--tf", "2.13.1,2.14.0", "-r", "requirements.txt").json
    (rejection,) = found["rejected"]
    assert (found["release"], "pydantic==2.3.0" in found["requirements"]) == ("2.14.0", True)
    assert "<4.6.0" in rejection["reason"] and "model_dump" not in rejection["reason"]


@pytest.mark.slow
@pytest.mark.real
def test_tensorflow_probability_keeps_its_release_and_gets_tf_keras(reporter):
    found = reporter.json("pin", "tfp_import.py", "--near", "2.19.1", "--with", "tensorflow-probability").json
    assert (found["release"], "tf-keras==2.19.0" in found["requirements"]) == ("2.19.1", True)
