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
    real_user.write("src/bug.py", IMPORTS_TF + "tf.math.bincount(x, weights=w, axis=-1)\ntf.math.bincount(x)")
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
    found = user.json("upgrade", "--from", "9.0.0", "--to", "9.4", "--check", "--no-switches", "--dates", status=1).json
    rows = [(one["kind"], one["file"], one["line"], one["release"], len(one["tests"])) for one in found["findings"]]
    assert rows[:2] == [("failure", "lib.py", 3, "9.3.0", 2), ("failure", "test_it.py", 5, "9.2.0", 1)]
    assert (found["requirements"][-1]["after"], len(found["tests"])) == ("1.2.0", 4)
    assert sorted(path.name for path in user.folder.iterdir()) == ["lib.py", "requirements.txt", "test_it.py"]


def test_a_project_that_already_fails_gets_no_answer_from_runs(user):
    asked = ("upgrade", "--from", "9.0.0", "--to", "9.4", "--", "python", user.script("assert 0"))
    assert "The runs gave no answer: on 9.0.0" in user(*asked, status=3).out


def test_no_other_release_is_installed_unless_dates_are_asked_for(user, cold_cache):
    user.script("def test_it(): tf.removed_in_9_3()", "test_it.py")
    (found,) = user.json("upgrade", "--from", "9.0.0", "--to", "9.4", "--no-switches").json["findings"]
    assert (found["release"], found["gap"]) == ("9.4.0", ["9.1.0", "9.2.0", "9.3.0"])
    assert {path.name.partition("-")[0] for path in cold_cache.glob("envs/*")} == {"9.0.0", "9.4.0"}


def test_a_wrong_number_is_traced_to_the_first_line_whose_value_differs(user):
    code = "import random, time\ndef score():\n    noise = time.time()\n    rate = 0.5 if tf.V < (9, 2) else 0.25\n"
    user.script(code + "    return rate * 2", "lib.py")
    user.script("import lib\ndef test_it():\n    assert lib.score() == 1", "test_it.py")
    (found,) = user.json("upgrade", "--from", "9.0.0", "--to", "9.4", "--no-switches").json["findings"]
    assert (found["file"], found["line"]) == ("lib.py", 5)
    assert "it is 0.25, and was 0.5" in found["advice"] and "test_it.py:4" in found["advice"]


def test_watching_changes_no_verdict(user):
    user.script(
        "import inspect\ndef f(x): return x.real + tf.V[0]\ndef test_it(): assert 'x.real' in inspect.getsource(f)",
        "test_it.py",
    )
    found = user.json("upgrade", "--from", "9.0.0", "--to", "9.4", "--check").json
    assert [one["change"] for one in found["tests"]] == ["still passing"]


@pytest.mark.real
@pytest.mark.slow
def test_one_run_finds_what_the_first_failure_hides(real_user):
    shutil.copy(ROOT / "tests/inputs/gru_old.h5", real_user.folder)
    code = """\
    import json, numpy as np
    def make(kind, **given): return getattr(tf.keras.layers, kind)(**given)
    def sizes(things): return [thing.output_shape for thing in things]
    def keep(thing, name): thing.save_weights(name)
    class Net(tf.keras.Model):
        def call(self, x):
            for part in [self]:
                ready = vars(part)["helper"]()._is_compiled
            return x
    def test_it():
        tf.estimator.Head
        start = tf.keras.Input((2,))
        end = tf.nn.relu(make("Dense", units=1)(start))
        whole = tf.keras.Model(start, end)
        sizes(whole.layers[1:2])
        keep(whole, json.loads('"last.h5"'))
        net = Net()
        net.helper = lambda: whole
        net.predict(np.ones((1, 2)), **json.loads('{"workers": 1}'))
    def test_sound():
        keep_too = tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.Dense(1)]).save_weights
        keep_too("last.weights.h5")
    """
    real_user.script(code, "test_it.py")
    found = real_user.json("upgrade", "--from", "2.15.1", "--to", "2.16.1", "--as-of", "release").json
    rows = {(one["line"], one["kind"], one["basis"]) for one in found["findings"] if one["breaks"]}
    assert rows == {
        (4, "removed", "observed"),
        (5, "behaviour", "observed"),
        (9, "removed", "observed"),
        (12, "removed", "measured"),
        (14, "behaviour", "observed"),
        (20, "argument", "observed"),
        (None, "model", "measured"),
    }
    assert (found["unchecked"], found["coverage"]["only_read"]) == ([], 0)
    assert found["switches"][0]["leaves"] == ["test_it.py::test_it"]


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
