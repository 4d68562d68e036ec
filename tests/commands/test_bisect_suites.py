"""`bisect` on a suite, where each test has a history of its own."""

import pytest

from tests.support import MIXED_SUITE, STANDINS


def edges(history):
    return [(change["kind"], change["before"], change["after"]) for change in history["transitions"]]


def test_one_bisection_answers_for_every_test_and_an_old_failure_hides_nothing(user):
    suite = user.script(MIXED_SUITE, "test_it.py")
    found = user.json("bisect", suite, *STANDINS).json
    tests = {name.partition("::")[2]: history for name, history in found["tests"].items()}
    assert edges(tests["test_removed_a"]) == edges(tests["test_removed_b"]) == [("introduced", "9.2.0", "9.3.0")]
    assert edges(tests["test_keras"]) == [("introduced", "9.0.0", "9.1.0")]
    assert [tests[name]["affected"] for name in ("test_passes", "test_too_new")] == [[], []]
    assert (edges(tests["test_always_fails"]), tests["test_always_fails"]["affected"]) == ([], [">=9.0.0,<=9.4.0"])
    assert edges(found) == [("introduced", "9.0.0", "9.1.0"), ("changed", "9.2.0", "9.3.0")]
    assert [len(group["tests"]) for group in found["groups"]] == [2, 1]
    assert "Failing on every release tried: test_it.py::test_always_fails." in user("bisect", suite, *STANDINS).out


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
    assert user.json("bisect", suite, *STANDINS).transitions == [("introduced", "9.0.0", "9.1.0")]
    assert user.json("pin", suite, "--near", "9.2.1", *STANDINS).json["release"] == "9.0.1"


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


@pytest.mark.parametrize(
    ("faulty", "arguments"),
    [("conftest.py", []), ("test_it.py", []), ("test_it.py", ["test_it.py::test_a"])],
)
def test_a_failure_before_the_tests_is_a_regression(user, faulty, arguments):
    user.script("def test_a(): pass", "test_it.py")
    user.script("tf.removed_in_9_3()\ndef test_a(): pass", faulty)
    found = user.json("bisect", "--good", "9.2.0", "--bad", "9.3", "--", "pytest", *arguments)
    assert found.transitions == edges(found.json["tests"]["test_it.py::test_a"]) == [("introduced", "9.2.0", "9.3.0")]
