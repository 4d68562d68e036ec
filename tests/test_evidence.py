"""Good needs evidence, and a failure that is not the release's is no verdict."""

import pytest

ALL = ("--tf", ">=9")


def test_failing_earlier_is_neither_a_fix_nor_a_pin(user):
    script = user.script("import os\ntf.removed_in_9_3()\nos.abort()")
    found = user.json("bisect", script, "--bad-if", "crash", "--good", "9.3", "--bad", "9.2", status=3)
    assert (found.transitions, found.json["status"]) == ([], "inconclusive")
    assert user.json("pin", script, "--bad-if", "crash", "--near", "9.2", *ALL, status=1).json["release"] is None


def test_a_clean_error_in_the_place_of_the_crash_is_a_fix(user):
    script = user.script(
        "import os\nreject = os.abort if tf.V < (9, 3) else lambda: int('x')\neval('reject()')\nprint('accepted')"
    )
    assert user.json("bisect", script, "--bad-if", "crash", *ALL).transitions == [("fixed", "9.2.0", "9.3.0")]
    assert user.json("pin", script, "--bad-if", "crash", "--newest", *ALL).json["release"] == "9.4.0"


@pytest.mark.parametrize(
    "failure",
    [
        "raise ConnectionRefusedError(111, 'Connection refused')",
        "import urllib.error\ntry: raise urllib.error.URLError('down')\nexcept OSError: raise Exception('no fetch')",
        "raise OSError(28, 'No space left on device')",
        "eval(compile('(_ for _ in ()).throw(PermissionError(13, \"No\"))', '<system>', 'eval'))",
    ],
)
def test_the_network_the_disk_or_a_permission_gives_no_verdict(user, failure):
    found = user.json("bisect", user.script(failure), *ALL, status=3).json
    assert (found["status"], found["affected"], found["run_counts"]["measured"]) == ("inconclusive", [], 2)


def test_triage_tells_another_failure_from_the_reported_one(user):
    script = user.script("tf.removed_in_9_3()\nassert False, 'the bug'")
    found = user.json("triage", script, "--tf", "9.1").json
    assert (found["status"], found["runs"][1]["reproduces"]) == ("fails differently", "fails differently")


def test_two_differences_are_two_failures(user):
    script = user.script("print('loss', 1.0 + (tf.V[1] == 2))\nprint('norm', 1.0 + (tf.V >= (9, 3)))")
    assert user.json("bisect", script, "--same-as", "9.0", *ALL).transitions == [
        ("introduced", "9.1.0", "9.2.0"),
        ("changed", "9.2.0", "9.3.0"),
    ]


@pytest.mark.parametrize(
    ("code", "on_an_old_release"),
    [
        ("tf.Tensor().added", "unsupported"),
        ("tf.Tensor().scale(by=2)", "unsupported"),
        ("tf.calls_keras()", "error"),
        ("tf.uses_a_tensor()", "error"),
        ("(object() if tf.V < (9, 2) else 1).real", "error"),
        ("tf.V >= (9, 2) or open('made-by-tensorflow')", "error"),
        ("tf.V >= (9, 2) or exit(130)", "error"),
    ],
)
def test_only_what_the_user_asked_of_tensorflow_makes_a_release_too_old(user, code, on_an_old_release):
    assert user.json("matrix", user.script(code), "--tf", "9.1,9.2").outcomes == [on_an_old_release, "pass"]


def test_bad_output_follows_a_warning_that_match_cannot(user):
    script = user.script("import os\ntf.V < (9, 3) or os.write(2, b'rendezvous is aborting\\n')")
    assert user.json("bisect", script, "--bad-output", "is abort", *ALL).transitions == [
        ("introduced", "9.2.0", "9.3.0")
    ]
    assert "--bad-output" in user("bisect", script, "--match", "is abort", *ALL).out


def test_blame_follows_a_failed_import_and_names_the_files(user):
    user.write("before.txt", "tensorflow==9.0.0\nkeras==1.0.0\nhelper==1.0")
    user.write("after.txt", "tensorflow==9.0.0\nkeras==1.4.0\nhelper==2.0")
    asked = ("blame", user.script(""), "--between", "before.txt", "after.txt", "--env", "STANDIN_IMPORT=old keras")
    assert user.json(*asked).json["cause"] == {"package": "keras", "before": "1.2.0", "after": "1.3.0"}
    assert "like after.txt" in user(*asked).out


def test_an_answer_names_the_versions_that_were_added(user):
    reply = user("bisect", user.script("assert tf.V < (9, 3)"), "--with", "helper", *ALL)
    assert "With helper 1.0 on 9.2.0; 2.0 on 9.3.0." in reply.out


def test_stored_facts_are_judged_again_on_reading(user):
    script = user.script("raise KeyError('gone')")
    user("run", script)
    path = user.folder / "results/runs/repro/9.4.0.jsonl"
    path.write_text(path.read_text("utf-8").replace('"outcome":"error"', '"outcome":"pass"'))
    (run,) = user.json("run", script).json["runs"]
    assert (run["outcome"], run["source"]) == ("error", "stored")


def test_a_scenario_can_name_bad_output_and_the_detail_has_no_time_in_it(user):
    code = "import tensorflow as tf; print('2024-03-01 10:00:00.1: W a.cc:4] is aborting')"
    scenario = user.write("noisy.yaml", f'title: t\nbad_output: is abort\ncode: "{code}"\nchecks: [assert: 1 < 2]')
    (run,) = user.json("run", scenario).json["runs"]
    assert (run["outcome"], run["detail"]) == ("wrong", "printed: a.cc:4] is aborting")


def test_a_secret_is_masked_even_where_its_line_is_cut(user):
    lines = "import os, sys\nfor n in (225, 385):\n    print('x' * n, os.environ['MINE'], file=sys.stderr)\nsys.exit(1)"
    user("run", user.script(lines), "--env", "MINE=hunter2" + "z" * 40)
    assert "xxx" in user.everything_written() and "hunter2" not in user.everything_written()
