"""Reports each test's result from unittest's result object, whichever runner made it: tf.test.main() uses absl's."""

from __future__ import annotations

import functools
import re
import sys
import time
from typing import TYPE_CHECKING, Any, Callable

from . import failures, owners, tests
from .events import emit
from .missing import steps_of

if TYPE_CHECKING:
    from .shapes import EndOfTest

_running: Any = None
_facts: EndOfTest = {}


def _before(holder: Any, name: str, hook: Callable[..., object]) -> None:
    usual = getattr(holder, name)

    @functools.wraps(usual)
    def hooked(*arguments: Any, **options: Any) -> Any:
        hook(*arguments, **options)
        return usual(*arguments, **options)

    setattr(holder, name, hooked)


def install(unittest: Any) -> None:
    result = unittest.TestResult
    _before(result, "startTest", lambda _, test: _start(test))
    _before(result, "stopTest", lambda _, test: _stop(test))
    for name in ("addError", "addFailure"):
        _before(result, name, lambda _, test, err: _add(test, {"raised": failures.describe(err[1])}))
    _before(result, "addSubTest", _add_subtest)
    _before(result, "addSkip", lambda _, test, reason: _add(test, {"skipped": reason or "skipped"}))
    _before(result, "addExpectedFailure", lambda _, test, err: _add(test, {"skipped": "expected to fail"}))
    _before(result, "addUnexpectedSuccess", _add_unexpected_success)
    _before(unittest.loader, "_make_failed_import_test", _failed_import)
    _before(unittest.TestSuite, "run", _leave_out_done)
    _before(unittest.TestProgram, "runTests", _announce)


def _announce(program: Any) -> None:
    if not tests.is_nested():
        emit({"runner": "unittest"})


def _add_subtest(result: Any, test: Any, subtest: Any, err: Any) -> None:
    if err:
        _add(test, {"raised": failures.describe(err[1])})


def _add_unexpected_success(result: Any, test: Any) -> None:
    # absl calls this at import, with a test that never ran, to see what unittest does.
    if test is _running:
        _add(test, {"failed": "it passed, and was expected to fail"})


def _id_of(test: Any) -> str:
    """Returns a test's id without the `repr` of its parameters, which absl adds and which differs between releases."""
    own = f".{getattr(test, '_testMethodName', '')}"
    start, has_suffix, _ = test.id().partition(f"{own} (")
    return str(start + own if has_suffix else test.id())


def _is_a_test(test: Any) -> bool:
    method = getattr(test, getattr(test, "_testMethodName", ""), None)
    return type(test).__name__ != "_FailedTest" and not tests.is_tensorflows_own(method)


def _leave_out_done(suite: Any, result: Any, *_: Any, **__: Any) -> None:
    if not tests.is_nested():
        # One failure must not hide the other tests.
        result.failfast = False
        suite._tests = [test for test in suite._tests if not (hasattr(test, "id") and _id_of(test) in tests.done)]


def _failed_import(name: str, *_: Any) -> None:
    """Reports a module of tests that did not import. The loader keeps only the exception's text."""
    error = sys.exc_info()[1]
    if error and not tests.is_nested():
        frames = (step.tb_frame for step in steps_of(error))
        module = next((frame.f_globals["__name__"] for frame in frames if owners.of_frame(frame) == owners.USER), name)
        tests.ended(module, {"holds_tests": True, "raised": failures.describe(error)})


def _start(test: Any) -> None:
    global _running, _facts
    if not tests.is_nested() and _is_a_test(test):
        _running, _facts = test, {"seconds": time.monotonic()}
        tests.started(_id_of(test))
        tests.enter()


def _add(test: Any, facts: EndOfTest) -> None:
    if test is _running and "raised" not in _facts:
        _facts.update(facts)
    elif not tests.is_nested() and _is_a_test(test):
        # A class's or module's set-up is named as in "setUpClass (module.Class)", and stands for all its tests.
        set_up = re.fullmatch(r"setUp\w+ \((.*)\)", test.id())
        tests.ended(set_up[1] if set_up else _id_of(test), {"holds_tests": bool(set_up), **facts})


def _stop(test: Any) -> None:
    global _running
    if test is _running:
        _running = None
        tests.leave()
        tests.ended(_id_of(test), {**_facts, "seconds": round(time.monotonic() - _facts["seconds"], 2)})
