"""A suite is many questions, in every command and under both test runners."""

from xml.etree import ElementTree

import pytest

MIXED = """
    def test_always_fails(): assert False, "since forever"
    def test_passes(): pass
    def test_removed_a(): tf.removed_in_9_3()
    def test_removed_b(): tf.removed_in_9_3()
    def test_keras():
        import keras
        assert keras.V < (1, 1), "new keras"
    def test_too_new(): tf.added_in_9_2()
"""
ALL = ("--tf", ">=9")


def results(reply):
    return {test["id"].rpartition("::")[2]: test["outcome"] for test in reply.json["runs"][0]["tests"]}


def edges(history):
    return [(change["kind"], change["before"], change["after"]) for change in history["transitions"]]


def test_run_gives_each_tests_outcome_and_groups_those_with_one_reason(user):
    suite = user.script(MIXED, "test_it.py")
    assert results(user.json("run", suite, "--tf", "9.4")) == {
        **{"test_always_fails": "wrong", "test_passes": "pass", "test_keras": "wrong", "test_too_new": "pass"},
        **{"test_removed_a": "error", "test_removed_b": "error"},
    }
    assert "2 tests, test_it.py::test_removed_a and test_it.py::test_removed_b:" in user("run", suite).out


def test_one_bisection_answers_for_every_test_and_an_old_failure_hides_nothing(user):
    suite = user.script(MIXED, "test_it.py")
    found = user.json("bisect", suite, *ALL).json
    tests = {name.partition("::")[2]: history for name, history in found["tests"].items()}
    assert edges(tests["test_removed_a"]) == edges(tests["test_removed_b"]) == [("introduced", "9.2.0", "9.3.0")]
    assert edges(tests["test_keras"]) == [("introduced", "9.0.0", "9.1.0")]
    assert [tests[name]["affected"] for name in ("test_passes", "test_too_new")] == [[], []]
    assert (edges(tests["test_always_fails"]), tests["test_always_fails"]["affected"]) == ([], [">=9.0.0,<=9.4.0"])
    assert edges(found) == [("introduced", "9.0.0", "9.1.0"), ("changed", "9.2.0", "9.3.0")]
    assert [len(group["tests"]) for group in found["groups"]] == [2, 1]
    assert "Failing on every release tried: test_it.py::test_always_fails." in user("bisect", suite, *ALL).out


def test_a_bound_need_not_hold_for_every_test(user):
    suite = user.script(
        "def test_breaks(): assert tf.V < (9, 3)\ndef test_mends(): assert tf.V >= (9, 2)", "test_it.py"
    )
    found = user.json("bisect", suite, "--good", "9.1", "--bad", "9.4").json
    assert [edges(history)[0][::2] for history in found["tests"].values()] == [
        ("introduced", "9.3.0"),
        ("fixed", "9.2.0"),
    ]


def test_a_skip_is_no_fix(user):
    suite = user.script(
        """
        import pytest
        def test_passes(): pass
        @pytest.mark.skipif(tf.V >= (9, 3), reason="gave up")
        def test_breaks(): assert tf.V < (9, 1)
        """,
        "test_it.py",
    )
    assert user.json("bisect", suite, *ALL).transitions == [("introduced", "9.0.0", "9.1.0")]
    assert user.json("pin", suite, "--near", "9.2.1", *ALL).json["release"] == "9.0.1"


def test_a_flaky_test_is_set_aside(user, shared):
    suite = user.script(
        f"""
        def test_breaks(): assert tf.V < (9, 3)
        def test_flaky():
            with open({str(shared / "count")!r} + tf.__version__, "a") as file:
                assert file.write("x") and file.tell() % 2
        """,
        "test_it.py",
    )
    found = user.json("bisect", suite, "--good", "9.2.0", "--bad", "9.3", "--share", shared)
    assert (found.transitions, found.json["flaky_tests"]) == (
        [("introduced", "9.2.0", "9.3.0")],
        ["test_it.py::test_flaky"],
    )
    assert max(standing["runs"] for standing in found.json["releases"].values()) == 2


def test_compare_counts_tests_and_junit_has_one_case_for_each(user):
    user.script(MIXED, "tests/test_it.py")
    asked = ("9.2", "9.3", "--check", "--junit", "out.xml", "--", "pytest")
    assert "of 6 tests, 2 newly broken, 2 still failing, 2 still passing." in user("compare", *asked, status=1).out
    tests = user.json("compare", *asked, status=1).json["tests"]
    assert {"id": "tests/test_it.py::test_removed_a", "before": "pass", "after": "error"}.items() <= tests[2].items()
    cases = ElementTree.parse(user.folder / "out.xml").iter("testcase")
    assert [[child.tag for child in case] for case in cases] == [
        ["skipped"],
        [],
        ["failure"],
        ["failure"],
        ["skipped"],
        [],
    ]


def test_blame_finds_a_cause_for_each_group(user):
    found = user.json("blame", user.script(MIXED, "test_it.py"), "--between", "9.0.0", "9.3.0", "--no-switches").json
    assert [(list(group["cause"].values()), len(group["tests"])) for group in found["groups"]] == [
        (["tensorflow", "9.2.1", "9.3.0"], 2),
        (["keras", "1.0.0", "1.1.0"], 1),
    ]
    assert found["cause"] == found["groups"][0]["cause"]


def test_pin_leaves_out_only_what_fails_everywhere(user):
    suite = user.script(MIXED.partition("    def test_keras")[0], "test_it.py")
    found = user.json("pin", suite, "--near", "9.3", *ALL).json
    assert (found["release"], found["always_failing"]) == ("9.2.1", ["test_it.py::test_always_fails"])
    between = user.script("def test_a(): pass\ndef test_b(): assert tf.V[1] == 1", "test_between.py")
    assert user.json("pin", between, "--near", "9.4", *ALL).json["release"] == "9.1.2"


@pytest.mark.parametrize("runner", [["pytest"], ["python", "-m", "unittest"]])
def test_a_crash_or_a_hang_loses_no_other_result(user, runner):
    user.script(
        """
        import os, time, unittest
        class T(unittest.TestCase):
            def test_a(self): pass
            def test_b(self): os.write(2, b"Check failed: rank == 4\\n"); os.abort()
            def test_c(self): self.assertEqual(1, 2)
            def test_d(self): time.sleep(60)
            def test_e(self): os._exit(0)
            def test_f(self): pass
        """,
        "test_it.py",
    )
    tests = user.json("run", "--timeout", 4, "--", *runner).json["runs"][0]["tests"]
    assert [test["outcome"] for test in tests] == ["pass", "crash", "wrong", "timeout", "error", "pass"]
    assert "Check failed: rank == 4" in tests[1]["detail"]


CASE = "import unittest\nclass Base(unittest.TestCase): pass\nclass T(Base):\n"
FAILS = "    def test_a(self): self.assertEqual(1, 2)\n"
SHAPES = {
    "inherits": (CASE + FAILS, "wrong"),
    "names_itself": (CASE + "    def setUp(self): super(T, self).setUp()\n" + FAILS, "wrong"),
    "pytest_main": (
        "import pytest\ndef test_a(): assert 0\nif __name__ == '__main__': pytest.main([__file__])",
        "wrong",
    ),
    "no_exit": (CASE + FAILS + "unittest.main(exit=False)", "wrong"),
    "unittest_main": (CASE + FAILS + "unittest.main()", "wrong"),
    "subtests": (CASE + "    def test_a(self):\n        with self.subTest(): assert 0\nunittest.main()", "wrong"),
    "set_up_class": (CASE + "    @classmethod\n    def setUpClass(cls): 1 / 0\n" + FAILS + "unittest.main()", "error"),
    "all_skipped": (CASE + "    @unittest.skip('no')\n" + FAILS + "unittest.main()", "unsupported"),
    "too_old": (CASE + "    def test_a(self): tf.added_in_9_2()\nunittest.main()", "unsupported"),
    "a_training_step": ("def test_step(x): return x\nprint(1)", "pass"),
    "never_called": ("def work(): assert 0", "unsupported"),
}


def test_a_file_of_tests_passes_only_if_its_tests_ran_and_passed(user):
    for name, (code, _) in SHAPES.items():
        user.script(code, f"all/{name}.py")
    runs = user.json("matrix", "all", "--tf", "9.1").json["runs"]
    assert {run["scenario"]: run["outcome"] for run in runs} == {name: row[1] for name, row in SHAPES.items()}


@pytest.mark.parametrize(
    ("faulty", "arguments"),
    [("conftest.py", []), ("test_it.py", []), ("test_it.py", ["test_it.py::test_a"])],
)
def test_a_failure_before_the_tests_is_a_regression(user, faulty, arguments):
    user.script("def test_a(): pass", "test_it.py")
    user.script("tf.removed_in_9_3()\ndef test_a(): pass", faulty)
    found = user.json("bisect", "--good", "9.2.0", "--bad", "9.3", "--", "pytest", *arguments)
    assert found.transitions == edges(found.json["tests"]["test_it.py::test_a"]) == [("introduced", "9.2.0", "9.3.0")]


@pytest.mark.parametrize("options", ["--color=yes", "-qq --tb=no", "-x -s"])
def test_what_pytest_prints_has_no_bearing(user, options):
    user.write("pytest.ini", f"[pytest]\naddopts = {options}")
    user.script(
        """
        def test_chained():
            print("ERROR x\\n" * 9000)
            try: {}["first"]
            except KeyError: raise ValueError("last")
        def test_next(): pass
        """,
        "test_it.py",
    )
    tests = user.json("run", "--", "pytest").json["runs"][0]["tests"]
    assert [(test["outcome"], test["detail"]) for test in tests] == [("error", "ValueError: last"), ("pass", "")]


def test_a_missing_pytest_plugin_is_named(user):
    user.write("pytest.ini", "[pytest]\naddopts = --cov")
    user.script("def test_a(): pass", "test_it.py")
    assert "unrecognized arguments: --cov" in user("run", "--", "pytest", status=3).out


def test_a_file_of_tests_does_not_pass_because_pytest_itself_failed(user):
    user.write("conftest.py", "def pytest_configure(): 1 / 0")
    tests = user.script("def test_it(): assert False", "test_it.py")
    assert user.json("run", tests, "--tf", "9.4", status=None).outcomes in (["broken"], ["error"])
