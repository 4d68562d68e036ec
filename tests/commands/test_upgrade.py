"""`upgrade` runs a project on two releases, gates the move and annotates it."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.support import IMPORTS_TF, ROOT

BREAKS = "import tensorflow as tf\ntf.keras.optimizers.Adam(lr=0.1)\n"
STATIC = ("--from", "2.15", "--to", "2.19", "--static", "--check")


def test_notebooks_bad_files_and_every_output(real_user):
    cells = [
        {"cell_type": "markdown", "source": []},
        {"cell_type": "code", "source": ["!ls\n", IMPORTS_TF, "tf.estimator"]},
    ]
    real_user.write("src/a, b.ipynb", json.dumps({"cells": cells}))
    real_user.write("src/old.py", "print 'hello'")
    real_user.write("src/bug.py", IMPORTS_TF + "tf.math.bincount(x)")
    asked = ("upgrade", "src", "--from", "2.13", "--to", "2.19", "--static")
    found = real_user.json(*asked).json
    assert [(one["kind"], one["cell"], one["line"]) for one in found["findings"]] == [
        ("removed", 2, 3),
        ("known_bug", None, 2),
    ]
    assert (list(found["skipped"]), found["newest_unchanged"]) == (["old.py"], "2.15.1")
    text = real_user(*asked, "--check", "--github", "--sarif", "out.sarif", status=1).out
    assert "::error file=src/a%2C b.ipynb,line=1::Cell 2, line 3: tf.estimator no longer exists" in text
    results = json.loads((real_user.folder / "out.sarif").read_text("utf-8"))["runs"][0]["results"]
    assert [one["level"] for one in results] == ["error", "warning"]
    real_user(*asked[:5], "2.15", "--static", "--check", status=3)
    (real_user.folder / "src/old.py").unlink()
    real_user(*asked[:5], "2.15", "--static", "--check")


def test_failures_are_grouped_traced_to_their_release_and_leave_the_project_alone(user):
    user.write("requirements.txt", "tensorflow==9.0.0\nkeras==1.0.0\n")
    user.script("def helper():\n    tf.removed_in_9_3()\n", "lib.py")
    tests = "import lib\ndef test_a(): lib.helper()\ndef test_b(): lib.helper()\ndef test_c(): assert tf.V < (9, 2)\n"
    user.script(tests + "def test_d(): assert 0\n", "test_it.py")
    found = user.json("upgrade", "--from", "9.0.0", "--to", "9.4", "--check", "--no-switches", status=1).json
    rows = [(one["kind"], one["file"], one["line"], one["release"], len(one["tests"])) for one in found["findings"]]
    assert rows[:2] == [("failure", "lib.py", 3, "9.3.0", 2), ("failure", "test_it.py", 5, "9.2.0", 1)]
    assert (found["requirements"][-1]["after"], len(found["tests"])) == ("1.2.0", 4)
    assert sorted(path.name for path in user.folder.iterdir()) == ["lib.py", "requirements.txt", "test_it.py"]


def test_a_project_that_already_fails_gets_no_answer_from_runs(user):
    asked = ("upgrade", "--from", "9.0.0", "--to", "9.4", "--", "python", user.script("assert 0"))
    assert "The runs gave no answer: on 9.0.0" in user(*asked, status=3).out


@pytest.mark.real
def test_real_failures_are_joined_to_findings_and_a_switch_is_counted(real_user):
    shutil.copytree(ROOT / "tests/inputs/robot_project/robot", real_user.folder / "robot")
    shutil.copy(ROOT / "tests/inputs/gru_old.h5", real_user.folder)
    tests = "from robot.nets import steering_net\ndef test_net(): steering_net()\ndef test_old(): tf.estimator.Head\n"
    real_user.script(tests + "def test_rate():\n    tf.keras.optimizers.Adam(\n        lr=1)\n", "test_it.py")
    found = real_user.json("upgrade", "--from", "2.15.1", "--to", "2.16.1").json
    assert sorted(
        (one["kind"], one["file"], one["line"], one["basis"], len(one["tests"]))
        for one in found["findings"]
        if one["kind"] != "known_bug"
    ) == [
        ("argument", "test_it.py", 7, "measured", 1),
        ("failure", "robot/nets.py", 10, "measured", 1),
        ("model", "gru_old.h5", None, "measured", 0),
        ("removed", "test_it.py", 4, "measured", 1),
    ]
    assert found["switches"][0]["leaves"] == ["test_it.py::test_old"]


@pytest.mark.parametrize(
    "lines",
    [
        ['tensorflow==2.16.1; python_version >= "3.99"', 'tensorflow==2.15.0; python_version < "3.99"'],
        ['tensorflow==2.15.0; sys_platform != "cygwin"', 'tensorflow==2.10.1; sys_platform == "cygwin"'],
    ],
)
def test_the_start_is_the_pin_whose_marker_holds(user, lines):
    user.write("t.py", BREAKS)
    user.write("requirements.txt", "\n".join(lines))
    found = user.json("upgrade", *STATIC[2:], status=1).json
    assert (found["from"], found["requirements"][0]["before"]) == ("2.15.0", "2.15.0")


def test_a_file_that_cannot_be_parsed_is_no_all_clear(user):
    user.write("sound.py", "import tensorflow")
    user.write("train.py", f"print 'old'\n{BREAKS}")
    assert "as read by Python 3." in user("upgrade", *STATIC, status=3).out
    assert [one["file"] for one in user.json("upgrade", *STATIC[:-1]).json["unchecked"]] == ["train.py"]


def test_a_release_that_the_index_lacks_is_no_all_clear(user):
    user.write("sound.py", "import tensorflow")
    assert "the API index lacks 9.4.0" in user("upgrade", *STATIC, "--to", "9.4", status=3).out


@pytest.mark.posix
def test_linked_packages_written_cells_and_programs_are_read(user):
    user.write("../shared/m.py", BREAKS)
    os.symlink("../shared", "pkg"), os.symlink(".", "loop")
    user.write("bin/train", f"#!/usr/bin/env python3\n{BREAKS}")
    user.write("nb.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": f"%%writefile train.py\n{BREAKS}"}]}))
    found = user.json("upgrade", *STATIC, status=1).json["findings"]
    places = sorted((one["file"], one["line"]) for one in found if one["breaks"])
    assert places == [("bin/train", 3), ("nb.ipynb", 3), ("pkg/m.py", 2)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '[project]\nrequires-python = "==3.8.*"'),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "~3.8"'),
        ("setup.py", "setup(python_requires='>=3.7,<3.9')"),
        ("setup.cfg", "[options]\npython_requires = <3.9"),
    ],
)
def test_a_python_that_must_change_fails_the_gate(user, name, text):
    user.write(name, text)
    user.write("sound.py", "import tensorflow")
    (found,) = user.json("upgrade", *STATIC, "--from", "2.13", status=1).json["findings"]
    assert (found["api"], found["file"], found["release"]) == ("python", name, "2.14.0")
    user("upgrade", *STATIC, "--from", "2.12", "--to", "2.13")


def test_a_pin_is_annotated_at_its_path_in_the_repository(user):
    user.write(".git/HEAD", "")
    user.write("app/sound.py", "import tensorflow")
    user.write("app/requirements.txt", "-r requirements/base.txt")
    user.write("app/requirements/base.txt", "\nkeras==2.15.0")
    flags = ("--with", "numpy==1.20.0", "--github", "--sarif", "out.sarif")
    commands = [
        row
        for row in user("upgrade", user.folder / "app", *STATIC, *flags, status=1).out.split("\n")
        if row[:2] == "::"
    ]
    assert sorted(row.split("::")[1] for row in commands) == ["error", "error file=app/requirements/base.txt,line=2"]
    sarif = json.loads(Path("out.sarif").read_text("utf-8"))
    (result,) = sarif["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "app/requirements/base.txt"
    assert "$schema" in sarif and "numpy" in str(sarif["runs"][0]["invocations"])


@pytest.mark.linux
def test_odd_file_names_stay_text(user):
    for name in ("::error::a.py", "b\n::warning::c.py", "##[error]d.py", os.fsdecode(b"caf\xe9.py")):
        user.write(name, BREAKS)
    user.write("::stop-commands::x.py", "def")
    with user.start("upgrade", *STATIC, "--github", "--sarif", "out.sarif") as process:
        rows = process.communicate()[0].split("\n")
    commands = [row for row in rows if row.lstrip().startswith("::") or "##[" in row]
    assert process.returncode == 1 and len(commands) == 4 and all(row.startswith("::error file=") for row in commands)
    assert "caf%E9.py" in Path("out.sarif").read_text("utf-8")


def test_annotations_past_githubs_limit_are_counted(user):
    user.write("t.py", BREAKS * 12)
    assert "The log has 2 more." in user("upgrade", *STATIC, "--github", status=1).out
