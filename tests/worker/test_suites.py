"""Each test of a suite gets its own outcome, under both test runners."""

import pytest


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


@pytest.mark.real
def test_tf_test_main_reports_each_test_and_the_abort_shows_its_last_message(reporter):
    convert = "".join(
        f"        {line}\n" for line in (reporter.folder / "tflite_keras_convert.py").read_text("utf-8").splitlines()
    )
    tests = reporter.script(
        f"class T(tf.test.TestCase):\n    def test_a(self):\n{convert}"
        "    def test_b(self): self.assertAllClose([1.0], [2.0])\n    def test_c(self): pass\ntf.test.main()\n"
    )
    found = reporter.json("run", tests, "--tf", "2.16.1").json["runs"][0]["tests"]
    assert [test["outcome"] for test in found] == ["crash", "wrong", "pass"]
    assert "LLVM ERROR: Failed to infer result type(s)." in found[0]["detail"]
