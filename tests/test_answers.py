"""bisect, blame, pin, threshold, compare, compat and triage, end to end on the stand-in."""

import shlex
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from harness import system
from tests.standin.index import PYTHON, RELEASES, day

STANDINS = ("--tf", ">=9")
KERAS_BUG = "import keras\nassert keras.V < (1, 3)"


def test_bisect_follows_a_backport_and_says_what_it_inferred(user):
    script = user.script("assert tf.V >= (9, 3) or tf.V in [(9, 2, 1), (9, 1, 2)], 'the bug'")
    reply = user.json("bisect", script, *STANDINS)
    assert reply.transitions == [("fixed", "9.1.1", "9.1.2"), ("fixed", "9.2.0", "9.2.1"), ("fixed", "9.2.0", "9.3.0")]
    assert (reply.json["format"], reply.json["status"]) == (1, "changed")
    assert reply.json["affected"] == [">=9.0.0,<=9.1.1", "==9.2.0"]
    assert list(reply.json["releases"]) == RELEASES
    text = user("bisect", script, *STANDINS).out
    assert "Fixed in 9.3.0, and in the patch releases 9.1.2 and 9.2.1." in text
    assert "To repeat: tensorbisect bisect repro.py --tf '>=9'" in text
    shutil.rmtree(user.folder / "results/.local")
    text = user("bisect", script, *STANDINS).out
    assert "From published results, not run here: 9.0.0" in text and "Measured:" not in text


def test_bisect_names_the_release_to_pin_and_offers_a_blame_that_works(user):
    text = user("bisect", user.script(KERAS_BUG, "my repro.py"), *STANDINS).out
    assert "Introduced in 9.3.0. The newest good release before it is 9.2.1." in text
    assert "keras 1.1.0 -> 1.4.0" in text
    offered = shlex.split(text.partition("To find the culprit: ")[2].splitlines()[0])
    assert "The cause is keras 1.2.0 -> 1.3.0." in user(*offered[1:]).out


def test_bounds_are_verified_and_transitions_stay_tree_edges(user):
    script = user.script("assert tf.V < (9, 2)")
    assert user.json("bisect", script, "--good", "9.1", "--bad", "9.3").transitions == [
        ("introduced", "9.1.0", "9.2.0")
    ]
    reply = user.json("bisect", script, "--good", "9.2", "--bad", "9.4", status=3).json
    assert (reply["status"], reply["transitions"]) == ("inconclusive", [])
    assert "--good 9.2.1 is not good" in reply["problem"]


def test_a_gap_is_named(user):
    script = user.script("if tf.V[1] == 2: raise SystemExit(125)\nassert tf.V < (9, 2)")
    assert "Introduced after 9.1.0 and by 9.3.0; 9.2.0 could not be tested" in user("bisect", script, *STANDINS).out


def test_a_signature_survives_wording_but_not_another_statement(user):
    script = user.script("if tf.V < (9, 3): raise ValueError(f'{object()} {tf.V} {tf.__file__}')\nraise ValueError")
    assert user.json("bisect", script, *STANDINS).transitions == [("changed", "9.2.0", "9.3.0")]


def test_an_api_that_came_later_is_not_a_fix(user):
    reply = user.json("bisect", user.script("tf.added_in_9_2()\ntf.removed_in_9_3()"), *STANDINS)
    assert reply.transitions == [("introduced", "9.2.0", "9.3.0")]
    assert reply.json["releases"]["9.0.0"]["outcome"] == "unsupported"


@pytest.mark.parametrize(
    ("code", "most"), [("import nowhere", 2), ("print(undefined)", 2), ("def f(:", 0), ("tf.typo", 5)]
)
def test_a_faulty_script_exits_2_early(user, code, most):
    user("bisect", user.script(code), *STANDINS, status=2)
    assert len({record["release"] for record in user.records()}) <= most


def test_a_script_with_no_check_is_pointed_to_same_as(user):
    assert "add --same-as" in user("bisect", user.script("print(1)"), *STANDINS).out


def test_disagreeing_repeats_turn_the_search_flaky(user, shared):
    script = user.script("""
        import os
        with open(os.environ["TALLY"] + tf.__version__, "a") as tally:
            tally.write("x")
            assert tf.V < (9, 4) or tally.tell() % 2 == 0
    """)
    tally = ("--env", f"TALLY={shared}/tally", "--share", shared)
    reply = user.json("bisect", script, "--tf", ">=9.3", *tally, "--jobs", 1).json
    assert reply["releases"]["9.4.0"]["outcome"] == "flaky"
    assert reply["affected"] == ["==9.4.0"]
    assert 0.4 < reply["failure_rate"] < 0.6 and reply["confidence"] >= 0.95


def test_another_package_is_bisected_on_one_release(user):
    script = user.script("import keras\nassert tf.V == (9, 0, 0) and keras.V != (1, 3, 0)")
    reply = user.json("bisect", script, "--package", "keras", "--tf", "9.0.0")
    assert reply.json["affected"] == ["==1.3.0"]
    assert reply.transitions[0] == ("introduced", "1.2.0", "1.3.0")


@pytest.mark.parametrize(
    ("last_good_day", "before", "after", "link", "note"),
    [
        (3, "9.3.0.dev20250203", "9.3.0.dev20250206", "bbbbbbb...ccccccc", ""),
        (2, "9.3.0.dev20250202", "9.3.0.dev20250203", "bbbbbbb...bbbbbbb", "one commit"),
        (-1, "9.2.0", "9.3.0rc0", "v9.2.0...v9.3.0-rc0", "do not span"),
        (25, "9.3.0rc0", "9.3.0", "v9.3.0-rc0...v9.3.0", "release branch"),
    ],
)
def test_nightlies(user, last_good_day, before, after, link, note):
    script = user.script(f"assert tf.V < (9, 3) or 0 < tf.DAY <= {last_good_day}")
    found = user.json("bisect", script, "--good", "9.2.0", "--bad", "9.3", "--nightly").json["nightly"]
    assert (found["before"], found["after"]) == (before, after)
    assert found["compare_url"] == f"https://github.com/tensorflow/tensorflow/compare/{link}"
    assert note in found["note"]


def test_without_nightlies_the_tags_are_linked(user):
    text = user("bisect", user.script("assert tf.V < (9, 1)"), "--good", "9.0", "--bad", "9.1", "--nightly").out
    assert "no longer holds nightlies" in text and "compare/v9.0.0...v9.1.0" in text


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


def test_threshold_on_a_scripts_constant_and_a_scenarios_parameter(user):
    script = user.script("BATCH = 1\nassert BATCH < 65536")
    reply = user.json("threshold", script, "--param", "BATCH", "--range", 65000, 66000).json
    assert (reply["below"]["value"], reply["above"]["value"], reply["above"]["outcome"]) == (65535, 65536, "wrong")
    scenario = user.write("s.yaml", "title: t\nparams: {step: 1.0}\nchecks: [assert: step < 0.02]\n")
    reply = user.json("threshold", scenario, "--param", "step", "--range", "1e-3", 1, "--precision", 0.1).json
    assert 0.018 <= reply["below"]["value"] < 0.02 <= reply["above"]["value"] <= 0.0223


def test_compare_gates_an_upgrade(user):
    bodies = {
        "newly broken": "assert tf.V < (9, 4), '<b>&\\x1b[31m\\x00'",
        "newly fixed": "assert tf.V >= (9, 4)",
        "failing differently": "assert tf.V < (9, 4)\nraise ValueError",
        "still failing": "assert False",
        "still passing": "",
    }
    for change, code in bodies.items():
        user.script(code, f"all/{change}.py")
    reply = user.json("compare", "9.3", "9.4", "all", "--check", "--junit", "out.xml", status=1).json
    assert all(row["change"] == row["scenario"] for row in reply["changes"]) and len(reply["changes"]) == 5
    suite = ElementTree.parse(user.folder / "out.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("5", "1")
    assert suite.find("*/failure").get("message").endswith("<b>&")
    user("compare", "9.3", "9.4", "all")
    user("compare", "9.3", "9.4", "all/newly fixed.py", "--check")


def test_same_as_compares_what_is_printed_or_returned(user):
    printing = user.script("""
        import os, random, numpy
        print("TensorFlow", tf.__version__, "pid", os.getpid())
        print("noise", random.random(), numpy.random.rand(), "loss", 0.25 if tf.V < (9, 3) else 0.26)
    """)
    reply = user.json("bisect", printing, *STANDINS, "--same-as", "9.0")
    assert reply.transitions == [("introduced", "9.2.0", "9.3.0")]
    assert "got 0.26" in reply.json["failures"][0]["detail"]
    assert "Seeded initialisers" in reply.err
    assert user.json("run", printing, "--same-as", "9.0", "--rtol", 0.1).outcomes == ["pass"]
    assert (
        user.json("blame", printing, "--between", "9.2.0", "9.3", "--same-as", "9.0").json["cause"]["after"] == "9.3.0"
    )
    assert user.json("pin", printing, "--near", "9.3", *STANDINS, "--same-as", "9.0").json["release"] == "9.2.1"
    user("compare", "9.2", "9.3", printing, "--same-as", "9.0", "--check", status=1)
    returning = user.script("def work(): return {'w': [1.0, tf.V[1]]}", "returns.py")
    (run,) = user.json("run", returning, "--same-as", "9.0").json["runs"]
    assert "work()['w']: 1 of 2 values differ; first at [1]: got 4.0, expected 0.0" in run["detail"]
    assert "nothing to compare" in user("run", user.script("print('hi')"), "--same-as", "9.0", status=2).err


def test_a_switch_is_not_applied_to_the_reference(user):
    script = user.script("import os\nlegacy = bool(os.getenv('TF_USE_LEGACY_KERAS'))\nprint((tf.V > (9, 3)) != legacy)")
    reply = user.json("blame", script, "--between", "9.2.0", "9.3", "--same-as", "9.0")
    assert reply.json["switch"]["name"] == "legacy Keras"


def test_same_as_in_a_scenario(user):
    scenario = user.write("s.yaml", "title: t\nchecks: [same_as: {value: 'tf.V[1] // 2', release: 9.0}]\n")
    assert user.json("matrix", scenario, "--tf", "9.1,9.2").outcomes == ["pass", "wrong"]


def test_compat_writes_on_one_release_and_reads_on_another(user):
    scenario = user.write(
        "s.yaml",
        """\
        title: t
        code: |
          import pathlib
          import tensorflow as tf
          def save(folder):
              assert tf.V[1] != 4
              pathlib.Path(folder, "format").write_text(str(tf.V[1]))
              return {"minor": tf.V[1]}
        write: save(folder)
        checks:
          - assert: int(pathlib.Path(folder, "format").read_text("utf-8")) == written["minor"] <= tf.V[1]
        """,
    )
    runs = user.json("compat", scenario, "--writers", "9.1,9.3,9.4", "--readers", "9.1,9.3").json["runs"]
    assert [run["outcome"] for run in runs] == ["pass", "pass", "wrong", "pass", "unsupported", "unsupported"]
    assert "| 9.3.0 | wrong | pass |" in (user.folder / "reports/scenarios/s.md").read_text("utf-8")
    assert (runs[2]["writer"], runs[2]["reader"]) == ("9.3.0", "9.1.2")
    assert user.json("bisect", scenario, "--writer", "9.3", *STANDINS).transitions == [("fixed", "9.2.0", "9.3.0")]


def test_a_variant_can_name_its_writer_and_its_workaround_must_read_the_same_files(user):
    text = """\
        title: t
        workaround: Ignore the version.
        write: tf.V[1]
        checks: [assert: "written == tf.V[1]"]
        variants:
          own:
          old: {writer: 9.2}
          workaround: {checks: [assert: written > 0]}
        """
    scenario = user.write("s.yaml", text)
    reply = user.json("matrix", scenario, "--tf", "9.2.0,9.3.0")
    assert [(r["variant"], r["release"]) for r in reply.json["runs"] if r["outcome"] != "pass"] == [("old", "9.3.0")]
    assert ", as old |" in (user.folder / "reports/releases/9.3.md").read_text("utf-8").partition("## What it fixed")[0]
    assert "Not tested." in user("known", "s", "--reports", "reports").out
    user("matrix", user.write("s.yaml", text.replace("{checks", "{writer: 9.2, checks")), "--tf", "9.2.0,9.3.0")
    assert "It worked on 9.3.0." in user("known", "s", "--reports", "reports").out
    assert {run["variant"] for run in user.json("compat", scenario, "--tf", "9.3").json["runs"]} == {"own"}
    user.write("s.yaml", "title: t\nchecks: [runs: tf.V]\nwriter: 9.2\n")
    assert "s.yaml:3: variant 'default' has a writer, but writes nothing" in user("validate", scenario, status=2).err


def test_a_project_command_runs_in_place_with_its_requirements(user):
    user.write("requirements.txt", "tensorflow==2.3.0\nlate\n")
    user.script("import late, sys\nassert sys.argv[1:] == ['--steps', '50']\nassert tf.V < (9, 3)", "train.py")
    reply = user.json("bisect", *STANDINS, "--", "python3", "train.py", "--steps", "50")
    assert reply.transitions == [("introduced", "9.2.0", "9.3.0")]
    assert reply.json["failures"][0]["signature"] == "wrong at train.py:4"
    again = user.json("bisect", *STANDINS, "--", "python3", "train.py", "--steps", "50").json
    assert again["run_counts"]["measured"] == 0
    user.script("def test_it(): assert tf.V < (9, 4)", "tests/test_model.py")
    assert user.json("matrix", "--tf", "9.3,9.4", "--", "pytest", "tests/test_model.py").outcomes == ["pass", "wrong"]
    assert user.json("run", "--", "no-such-program", status=3).outcomes == ["broken"]
    assert user.json("run", "--", "true", status=3).outcomes == ["broken"]


@pytest.mark.posix
def test_downloads_are_kept_between_runs(user):
    user.script(
        "import os\np = os.path.expanduser('~/.keras/models/w')\nassert os.path.exists(p) or not open(p, 'w')", "t.py"
    )
    assert user.json("matrix", "--tf", "9.3,9.4", "--", "python", "t.py").outcomes.count("pass") == 1


@pytest.mark.parametrize(
    ("fixed_in", "status"),
    [((9, 5), "fixed only in nightly"), ((9, 4), "fixed"), ((9, 9), "still present"), ((9, 0), "not reproduced")],
)
def test_triage_counts_a_clean_error_as_a_fix(user, fixed_in, status):
    script = user.script(f"import os\nif tf.V < {fixed_in}: os.abort()\nraise ValueError('rejected')")
    reply = user.json("triage", script, "--tf", "9.1", "--bad-if", "crash").json
    assert reply["status"] == status
    assert "| 9.5.0.dev20250401 (nightly) |" in reply["reply"]
