"""`--check` exits 0 only if the code was read, or the tests ran, and nothing regressed."""

import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness.judge import identity
from harness.search import stats
from tests.conftest import ROOT

NEW = "import pytest, unittest\nNEW = tf.V >= (9, 3)\ndef test_ok(): pass\n"
BREAKS = "import tensorflow as tf\ntf.keras.optimizers.Adam(lr=0.1)\n"
STATIC = ("--from", "2.15", "--to", "2.19", "--static", "--check")
CHANGING_IDS = {
    "a module path": "['keras.src.Dense' if NEW else 'keras.layers.Dense']",
    "one case among more": "['keras.src.Dense', 'keras.src.New'] if NEW else ['keras.layers.Dense']",
    "a version": "[tf.__version__]",
    "addresses": "[lambda: 1, lambda: 2], ids=repr",
    "a NumPy scalar": "['np.float32(1.5)' if NEW else '1.5']",
}


def gate(user, *arguments, status):
    return user("compare", "9.2.0", "9.3", "--check", *(arguments or ("--", "pytest")), status=status)


@pytest.mark.parametrize("kind", CHANGING_IDS)
def test_a_test_keeps_its_identity_when_its_id_changes(user, kind):
    user.script(f"{NEW}@pytest.mark.parametrize('x', {CHANGING_IDS[kind]})\ndef test_x(x): assert not NEW", "test_a.py")
    assert "newly broken" in gate(user, "--junit", "../out.xml", "--", "pytest", status=1).out
    assert ElementTree.parse("../out.xml").find("testsuite").get("failures") != "0"
    found = user.json("bisect", "--tf", "9.2.0,9.3.0", "--", "pytest")
    assert found.transitions == [("introduced", "9.2.0", "9.3.0")]


def test_changing_ids_that_all_pass_do_not_hold_up_the_gate(user):
    user.script(f"{NEW}@pytest.mark.parametrize('x', ['same', tf.__version__])\ndef test_x(x): pass", "test_a.py")
    assert "of 3 tests, 3 still passing" in gate(user, status=0).out


def test_cases_are_not_paired_where_that_would_be_a_guess():
    runs = [["t[a]", "t[m]"], ["t[m]", "t[z]"]]
    assert identity.joined(runs) == ["t[a]", "t[m]", "t[z]"]
    assert identity.counterpart("t[a]", runs[1]) is None
    assert identity.joined([["t[a.f]", "t[b.f]"], ["t[b.f]", "t[a.f]"]]) == ["t[a.f]", "t[b.f]"]


def test_a_tear_down_that_newly_fails_is_a_regression(user):
    case = "class T(unittest.TestCase):\n  def test_a(self): pass\n"
    case += "  @classmethod\n  def tearDownClass(cls): assert not NEW"
    user.script(NEW.replace("pytest, ", "") + case, "test_a.py")
    assert "tearDownClass (test_a.T)" in gate(user, "--", "python", "-m", "unittest", status=1).out
    found = user.json("bisect", "--tf", "9.2.0,9.3.0", "--", "python", "-m", "unittest")
    assert found.transitions == [("introduced", "9.2.0", "9.3.0")]


@pytest.mark.real
def test_an_absl_test_whose_parameters_are_a_function_and_a_keras_class(real_user):
    script = real_user.script("""
        from absl.testing import parameterized
        class T(tf.test.TestCase, parameterized.TestCase):
            @parameterized.parameters(tf.nn.relu, tf.keras.layers.Dense)
            def test_it(self, given): tf.keras.optimizers.Adam(lr=0.1)
        tf.test.main()
    """)
    tests = real_user.json("compare", "2.15.1", "2.16.1", script, "--check", status=1).json["tests"]
    assert [(test["id"], test["change"]) for test in tests] == [
        (f"__main__.T.test_it{n}", "newly broken") for n in (0, 1)
    ]


@pytest.mark.parametrize(
    ("name", "code", "cause"),
    [
        ("conftest.py", "import missing_dependency", "missing_dependency"),
        ("test_b.py", "import missing_dependency\ndef test_b(): pass", "missing_dependency"),
        ("test_b.py", "def test_b(): NEW and pytest.importorskip('gone')", "it passed on 9.2.0"),
        ("test_b.py", "NEW and pytest.importorskip('gone')\ndef test_b(): pass", "it passed on 9.2.0"),
        ("test_b.py", "@pytest.mark.xfail(NEW, reason='x')\ndef test_b(): assert not NEW", "expected to fail"),
        ("test_b.py", "if not NEW:\n    def test_b(): pass", "the test was not run"),
        ("test_b.py", "if NEW:\n    def test_b(): assert 0", "it fails on 9.3.0"),
        ("test_a.py", "def test_ok(): assert 0", "no test passes on either release"),
    ],
)
def test_a_gate_that_could_not_tell_exits_3_and_names_the_cause(user, name, code, cause):
    user.script(NEW, "test_a.py")
    user.script(NEW.partition("def")[0] + code, name)
    assert cause in gate(user, "--junit", "../out.xml", "--", "pytest", status=3).out
    assert ElementTree.parse("../out.xml").find("testsuite").get("errors") != "0"


@pytest.mark.parametrize("name", ["conftest.py", "test_b.py"])
def test_upgrade_does_not_pass_either_where_tests_did_not_run(user, name):
    user.script(NEW, "test_a.py")
    user.script(
        "import pytest\nif tf.V >= (9, 3) or 'conftest' in __file__: pytest.importorskip('gone')\ndef test_b(): 1", name
    )
    reply = user("upgrade", "--from", "9.2.0", "--to", "9.3", "--check", "--no-switches", status=3)
    assert "gone" in reply.out and "no breakage found in the code." not in reply.out


def test_an_old_failure_and_a_test_skipped_on_both_do_not_hold_up_the_gate(user):
    user.script(f"{NEW}def test_old(): assert 0\ndef test_skipped(): pytest.skip()", "test_a.py")
    assert "Not checked" not in gate(user, status=0).out


@pytest.mark.parametrize("code", ["import missing_dependency", "raise SystemExit(125 * (tf.V >= (9, 3)))"])
def test_a_script_that_checked_nothing_does_not_pass_beside_one_that_did(user, code):
    gate(user, user.script("", "sound.py"), user.script(code), status=3)


def test_a_suite_that_was_cut_short_does_not_pass(user, monkeypatch):
    monkeypatch.setattr("harness.execute.runner.MAX_PROCESSES", 1)
    user.script(f"{NEW}def test_dies(): __import__('os').abort()\ndef test_late(): assert not NEW", "test_a.py")
    assert "the rest were not run" in gate(user, status=3).out


def test_a_gate_for_a_device_that_is_absent_does_not_pass(user):
    gate(user, user.write("gpu.yaml", "title: t\ndevices: gpu\nchecks: [assert: 1 < 2]"), status=3)


def test_a_timing_that_is_too_noisy_does_not_pass(user, monkeypatch):
    def too_noisy(measurer, before, after, gauge):
        processes = [{"samples": [seconds]} for seconds in (1.0, 2.0, 4.0)]
        found = stats.compare(gauge.metric, processes, processes)
        return found, measurer.measure([before, after])

    monkeypatch.setattr("harness.commands.compare.changes.compare_pair", too_noisy)
    assert "too noisy" in gate(user, user.script("print(1)"), "--metric", "time", status=3).out


# upgrade --static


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


# Annotations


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


def test_ci_runs_the_readmes_two_commands_as_written():
    readme, script = ((ROOT / name).read_text("utf-8").splitlines() for name in ("README.md", ".ci/run"))
    commands = [row for row in readme if row.startswith(("python3 -m venv", ".venv/bin/nox"))]
    assert len(commands) == 2 and set(commands) <= set(script) and not any("PATH=" in row for row in script)
