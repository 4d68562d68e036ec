"""`run` on a script or a project's command."""

from tests.support import MIXED_SUITE, STANDINS


def results(reply):
    return {test["id"].rpartition("::")[2]: test["outcome"] for test in reply.json["runs"][0]["tests"]}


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


def test_a_test_file_runs_its_tests(user):
    tests = user.script("def test_old(): assert tf.V < (9, 4)\n", "test_it.py")
    assert user.json("matrix", tests, "--tf", "9.3,9.4").outcomes == ["pass", "wrong"]
    skipped = user.script("import pytest\ndef test_never(): pytest.skip()\n", "test_skipped.py")
    assert user.json("run", skipped, "--tf", "9.4").outcomes == ["unsupported"]


def test_a_script_that_names_a_gpu_is_told_that_none_was_used(user):
    assert "GPU was not measured" in user("run", user.script("with tf.device('/GPU:0'): pass")).out


def test_on_a_single_old_release_a_newer_api_is_unsupported_and_a_removed_one_an_error(user):
    assert user.json("run", user.script("tf.added_in_9_2()"), "--tf", "9.1").outcomes == ["unsupported"]
    assert user.json("run", user.script("tf.removed_in_9_3()"), "--tf", "9.3").outcomes == ["error"]


def test_run_gives_each_tests_outcome_and_groups_those_with_one_reason(user):
    suite = user.script(MIXED_SUITE, "test_it.py")
    assert results(user.json("run", suite, "--tf", "9.4")) == {
        **{"test_always_fails": "wrong", "test_passes": "pass", "test_keras": "wrong", "test_too_new": "pass"},
        **{"test_removed_a": "error", "test_removed_b": "error"},
    }
    assert "2 tests, test_it.py::test_removed_a and test_it.py::test_removed_b:" in user("run", suite).out
