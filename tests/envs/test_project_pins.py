"""A project's pins move only where a release rules them out."""

import shutil
import subprocess

import pytest
from packaging.specifiers import SpecifierSet
from uv import find_uv_bin

from harness.envs import unstated
from tests.standin.index import PYTHON, wheel
from tests.support import moved_pins, run_as_command


def test_only_the_pins_that_a_release_rules_out_move_and_by_the_least(user):
    user.write("requirements.txt", "tensorflow==9.1.0\nkeras==1.1.0\naddon==1.0\nhelper==1.0\n")
    assert moved_pins(run_as_command(user, release="9.1.0")) == {}
    reply = run_as_command(
        user, code="import keras, addon, helper\nassert (keras.V, addon.V, helper.V) == ((1, 2, 0), 2, 1)"
    )
    assert (reply.outcomes, moved_pins(reply)) == (["pass"], {"keras": "1.2.0", "addon": "2.0"})
    text = user("run", "--tf", "9.4", "--", "python", "repro.py").out
    assert "keras==1.1.0 (requirements.txt:2)" in text and "depends on keras>=1.2" in text


def test_a_pin_without_a_wheel_moves_to_the_nearest_that_has_one(user):
    user.write("requirements.txt", "native==1.0\n")
    ((pin,),) = run_as_command(user).json["moved_pins"].values()
    assert (pin["after"], pin["reason"]) == ("1.1", f"it has no wheel for Python {PYTHON}")


def test_binding_pins_conflict_by_their_line_before_anything_is_run(user):
    user.write("requirements.txt", "helper\nkeras==1.1.0\n")
    script = user.script("")
    reply = user.json("compare", "9.1.0", "9.4", "--keep-pins", "--", "python", script, status=3)
    (change,) = reply.json["changes"]
    assert "See keras==1.1.0 (requirements.txt:2). Leave out --keep-pins." in change["after"]["detail"]
    assert change["before"]["detail"].startswith("not run")
    assert run_as_command(user, "--with", "keras==1.1.0").outcomes == ["unsupported"]
    assert run_as_command(user, "--no-project", "--keep-pins").outcomes == ["pass"]


def test_an_unknown_package_is_named_with_its_line(user):
    user.write("requirements.txt", "helper\nnot-there==1\n")
    assert "requirements.txt:2" in run_as_command(user, status=2).err


def test_a_failed_import_names_the_package_that_raised(user):
    user.write("requirements.txt", "fragile==1.0\n")
    assert "fragile" in run_as_command(user, code="import fragile").json["runs"][0]["detail"]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_wheels_folders_and_repositories(user):
    name, content = wheel("local", "1.0", {"local.py": ""})
    user.write("wheels/keep", "")
    (user.folder / "wheels" / name).write_bytes(content)
    for project in ("folder", "repository"):
        built, content = wheel(project, "1.0", {f"from_{project}.py": ""})
        user.write(
            f"{project}/pyproject.toml", '[build-system]\nrequires = []\nbuild-backend = "own"\nbackend-path = ["."]'
        )
        user.write(
            f"{project}/own.py",
            f"def build_wheel(to, *_, **__):\n    open(to + '/{built}', 'wb').write({content!r})\n    return '{built}'",
        )
    for arguments in (["init"], ["add", "."], ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-mx"]):
        subprocess.run(["git", *arguments], cwd=user.folder / "repository", check=True, capture_output=True)
    lines = [f"wheels/{name}", "-e ./folder", f"git+{(user.folder / 'repository').as_uri()}", "helper==1.0 -C k=v"]
    user.write("requirements.txt", "\n".join(lines))
    assert run_as_command(user, code="import local, from_folder, from_repository").outcomes == ["pass"]
    assert sorted(path.name for path in (user.folder / "folder").iterdir()) == ["own.py", "pyproject.toml"]


def test_keras_follows_tensorflow_only_while_it_shares_its_numbers():
    assert list(unstated.in_step({"keras": SpecifierSet("==2.14.0")}, "", "2.15.1")) == ["keras"]
    assert not unstated.in_step({"keras": SpecifierSet("==2.14.0")}, "", "2.14.1")
    assert not unstated.in_step({"keras": SpecifierSet("==3.3.3")}, "2.16.1", "2.17.0")


def test_a_lock_that_is_not_one_is_refused_by_name(user):
    assert "uv.lock: Failed to parse" in run_as_command(user, "-r", user.write("uv.lock", "a = 1"), status=2).err


def test_an_installed_environment_is_one_side_of_blame(user):
    subprocess.run([find_uv_bin(), "venv", "--quiet", "--python", PYTHON, "old"], check=True)
    subprocess.run(
        [find_uv_bin(), "pip", "install", "-q", "-p", "old", "tensorflow==9.3.0", "keras==1.2.0"], check=True
    )
    asked = ("blame", user.script("import keras\nassert keras.V < (1, 3)"), "--no-switches", "--between", "old")
    assert user.json(*asked, "9.3.0").json["cause"] == {"package": "keras", "before": "1.2.0", "after": "1.3.0"}


def test_a_freeze_with_two_tensorflows_is_refused_and_a_stub_is_not_a_second(user):
    asked = ("blame", user.script("assert tf.V < (9, 3)"), "--no-switches", "--between", "old.txt", "9.3.0")
    user.write("old.txt", "tensorflow==9.2.0\ntensorflow-gpu==9.1.0\n")
    assert "There are two TensorFlows" in user(*asked, status=2).err
    user.write("old.txt", "tensorflow==9.2.0\ntensorflow-intel==9.2.0\n")
    assert user.json(*asked).json["cause"]["package"] == "tensorflow"


@pytest.mark.real
@pytest.mark.slow
def test_an_ordinary_project_crosses_numpy_2_at_the_first_try(real_user):
    real_user.write("requirements.txt", "tensorflow==2.13.1\nnumpy==1.24.3\npandas==2.0.3\npytest\n")
    real_user.script(
        """
        import pandas as pd
        def test_frame(): assert tf.constant(pd.DataFrame({"a": [1]})).shape == (1, 1)
        def test_estimator(): assert tf.estimator
        """,
        "test_it.py",
    )
    reply = real_user.json("compare", "2.13", "2.19", "--", "pytest")
    assert [(test["before"], test["after"]) for test in reply.json["tests"]] == [("pass", "pass"), ("pass", "error")]
    assert moved_pins(reply) == {"numpy": "1.26.0"}


@pytest.mark.real
@pytest.mark.slow
def test_a_wheel_built_for_numpy_1_moves_where_numpy_2_is_required(real_user):
    real_user.write("requirements.txt", "numpy==2.0.2\npandas==2.0.3\nkeras==2.13.1\n")
    reply = run_as_command(real_user, release="2.19", code="import pandas")
    assert (reply.outcomes, "keras" in moved_pins(reply), len(moved_pins(reply))) == (["pass"], True, 2)
