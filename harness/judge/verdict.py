"""From the facts of a run to its outcome, with a signature that tells one failure from another.

A signature holds the kind of failure and its place in the target, and no wording, address or path.
docs/results.md lists the facts.
"""

import re
from dataclasses import replace

from packaging.version import InvalidVersion, Version

from harness import crashes
from harness.judge import suites
from harness.judge.exceptions import Facts, judge_exception, judge_import_failure, where
from harness.model import Observation, Outcome
from harness.text import shorten

CANNOT_TEST = 125
MAX_DETAIL = 500
# All that is derived from the facts. The rest of an observation is kept as it was measured.
JUDGED = (
    "outcome",
    "detail",
    "signature",
    "line",
    "lacks",
    "trail",
    "reached_the_end",
    "tests",
    "kept_tests_from_running",
)
_NO_FIXTURE = "FixtureLookupError"
_PYTEST_INTERNAL_ERROR = 3
_GUARD = "outside: the guard"
_FATAL = re.compile(r"(?:Check failed|Non-OK-status|terminate called|LLVM ERROR).*")


def judged(observation: Observation) -> Observation:
    facts = observation.facts
    found = _tidied(_no_verdict(facts) or _verdict(facts))
    found = replace(found, reached_the_end=bool(found.trail) and found.trail[0] == facts.get("last_step"))
    return replace(observation, **{name: getattr(found, name) for name in JUDGED})


def ran_a_test(facts: Facts) -> bool:
    """Whether pytest found anything in a file that it could run. Its failing to load says something too."""
    tests = facts.get("tests", ())
    has_failed = "raised" in facts or _died(facts) or facts.get("status") == _PYTEST_INTERNAL_ERROR
    return has_failed or any(test.get("raised", {}).get("type") != _NO_FIXTURE for test in tests)


def _tidied(seen: Observation) -> Observation:
    return replace(seen, detail=shorten(" ".join(seen.detail.split()), MAX_DETAIL))


def _no_verdict(facts: Facts) -> Observation | None:
    if failed := facts.get("import_failed"):
        return judge_import_failure(failed, facts.get("versions", {}))
    if facts.get("died_importing"):
        how = facts.get("exceeded") or crashes.in_words(facts.get("status", 0))
        return Observation(Outcome.BROKEN, f"TensorFlow does not import: {how}", f"import {how}")
    for version, is_ours in facts.get("tensorflow", ()):
        if not is_ours or not _is_release(version, facts["release"]):
            origin = "" if is_ours else ", from outside the environment"
            return Observation(Outcome.BROKEN, f"TensorFlow {version} ran{origin}, in place of {facts['release']}")
    for outcome in (Outcome.UNAVAILABLE, Outcome.UNSUPPORTED):
        if outcome in facts:
            return Observation(outcome, facts[outcome])
    if facts.get("not_sent"):
        detail = (
            f"the run needs {facts['not_sent']}, which was not sent to the cluster: git ignores it, or it may hold a "
            "secret. Put it on the workers, and give its path with --env"
        )
        return Observation(Outcome.BROKEN, detail, _GUARD)
    if facts.get("unlinked"):
        detail = (
            f"the run needs {facts['unlinked']}, which was not copied. This machine cannot give a run a link that it "
            "could not write through. If the run may change it, name it with --share, which on Windows needs "
            "Developer Mode"
        )
        return Observation(Outcome.BROKEN, detail, _GUARD)
    if facts["kind"] != "command":
        return None if facts.get("started") else _never_began("the worker did not start", facts)
    if facts.get("status") == CANNOT_TEST:
        return Observation(Outcome.UNSUPPORTED, f"the command exited {CANNOT_TEST}")
    if not facts.get("tensorflow") and not _failed_before_the_import(facts):
        return _stopped_by_the_guard(facts) or _never_began("the command ended without importing TensorFlow", facts)
    return None


def _stopped_by_the_guard(facts: Facts) -> Observation | None:
    """What takes the place of any failure in a run that was kept from doing something."""
    if not (stopped := facts.get("stopped")):
        return None
    if "installer" in stopped:
        what, advice = f"it ran {stopped['installer']}", "Take that out, and name the packages with --with"
    else:
        what = f"it wrote to {stopped['write']}" if "write" in stopped else f'"{shorten(stopped["said"], 250)}"'
        advice = "Write to a relative path, or let runs change the place with --share"
    detail = f"stopped by the guard on your files, not by the release: {what}. {advice}"
    return Observation(Outcome.BROKEN, detail, _GUARD)


def _never_began(what: str, facts: Facts) -> Observation:
    cause = _exceeded(facts).detail if facts.get("exceeded") else _said(facts)
    return Observation(Outcome.BROKEN, f"{what}. {cause}")


def _failed_before_the_import(facts: Facts) -> bool:
    """The release's other packages are under test too."""
    return any("raised" in one for one in (facts, *facts.get("tests", ())))


def _verdict(facts: Facts) -> Observation:
    own, stopped = _whole_run(facts), _stopped_by_the_guard(facts)

    def unless_stopped(seen: Observation) -> Observation:
        is_refusal = seen.signature in ("outside: a permission", "outside: the disk")
        return _tidied(stopped if stopped and (seen.outcome.is_bad or is_refusal) else seen)

    tests = {test["id"]: unless_stopped(_test(test, facts)) for test in facts.get("tests", ())}
    if not tests:
        is_idle = facts.get("runner") and not (facts.get("raised") or _died(facts) or facts.get("bad_output"))
        if is_idle:
            return stopped or Observation(Outcome.BROKEN, f"{facts['runner']} ran no test: {_said(facts)}")
        return unless_stopped(replace(own, kept_tests_from_running=bool(facts.get("runner"))))
    # A runner exits non-zero because of its tests, or with 5 when earlier processes had left it none.
    is_runners = own.signature.startswith("error exit") and (
        any(test.outcome is not Outcome.PASS for test in tests.values()) and facts["status"] in (1, 2, 4, 5)
    )
    if own.outcome is not Outcome.PASS and not is_runners:
        tests[suites.OUTSIDE] = unless_stopped(own)
    return replace(suites.combined(tests), kept_tests_from_running=bool(facts.get("cut_short")))


def _whole_run(facts: Facts) -> Observation:
    if line := facts.get("bad_output"):
        return Observation(Outcome.WRONG, f"printed: {line}", "wrong output")
    if facts.get("status") or facts.get("exceeded"):
        return _failure(facts, facts["kind"])
    if facts["kind"] == "checks" and not facts.get("finished"):
        return Observation(Outcome.ERROR, "exited before its checks had run", "error early exit")
    if (uncalled := facts.get("uncalled")) and not facts.get("tests"):
        return Observation(Outcome.UNSUPPORTED, f"the script checks nothing: {uncalled} is never called", lacks="call")
    if differs := facts.get("differs"):
        against = differs["release"]
        signature = f"wrong against {against}" + f" in {differs.get('where')}" * ("where" in differs)
        return Observation(Outcome.WRONG, f"not the same as {against}: {differs['detail']}", signature)
    return Observation(Outcome.PASS)


def _test(test: Facts, run: Facts) -> Observation:
    raised = test.get("raised", {})
    if raised.get("type") == _NO_FIXTURE and run["kind"] == "pytest":
        seen = Observation(Outcome.UNSUPPORTED, "it takes an argument that is no fixture, so pytest cannot run it")
    elif raised or _died(test) or "status" in test:
        seen = _failure(test, "test")
    elif "died" in test:
        seen = Observation(Outcome.CRASH, test["died"], "crash")
    elif "failed" in test:
        seen = Observation(Outcome.WRONG, test["failed"], "wrong")
    elif "skipped" in test:
        seen = Observation(Outcome.UNSUPPORTED, test["skipped"])
    else:
        seen = Observation(Outcome.PASS)
    frames = (f"{file}:{line}" for _, file, line in raised.get("frames") or test.get("frames", ()))
    seen = replace(seen, kept_tests_from_running=seen.outcome.is_bad and "holds_tests" in test)
    return replace(seen, seconds=test.get("seconds", 0), evidence="\n".join(frames))


def _signal(facts: Facts) -> int:
    """A shell reports a signal as 128 plus its number. So may any program, so Python must have seen it too."""
    status: int = facts.get("status", 0)
    return 128 - status if 128 < status < 160 and facts.get("faulted") else status


def _died(facts: Facts) -> bool:
    return bool(facts.get("exceeded")) or crashes.is_crash(_signal(facts))


def _exceeded(facts: Facts) -> Observation:
    if facts["exceeded"] == Outcome.TIMEOUT:
        return Observation(Outcome.TIMEOUT, f"still running after {facts['limit']:g} s (see --timeout)", "timeout")
    return Observation(Outcome.OOM, "over the memory limit (see --memory)", "oom")


def _failure(facts: Facts, kind: str) -> Observation:
    trail, status = where(facts.get("frames", ()))[1], _signal(facts)
    if facts.get("exceeded"):
        return replace(_exceeded(facts), trail=trail)
    if _died(facts):
        said = facts.get("said", ())
        fatal = [found[0] for line in said if (found := _FATAL.search(line))]
        last = fatal[:1] or (said[-1:] if status == crashes.STATUS_OF["SIGABRT"] else [])
        when = " at interpreter exit" if facts.get("finished") else ""
        signature = f"crash {crashes.in_words(status).split()[-1]}{when}"
        return Observation(Outcome.CRASH, ": ".join([crashes.in_words(status) + when, *last]), signature, trail=trail)
    if raised := facts.get("raised"):
        return judge_exception(raised, is_scenario=kind == "checks")
    if any("No space left on device" in line for line in facts.get("said", ())):
        return Observation(Outcome.BROKEN, "the disk filled up during the run", "outside: the disk")
    detail = ": ".join(filter(None, [crashes.in_words(status), _said(facts)]))
    return Observation(Outcome.ERROR, detail, f"error exit {status}", trail=trail)


def _said(facts: Facts) -> str:
    """A usage error is followed by lines that say less."""
    lines: list[str] = facts.get("said", [])
    return "".join([line for line in lines if "error:" in line.lower()][-1:] or lines[-1:])


def _is_release(reported: str, intended: str) -> bool:
    try:
        # A post-release is a repackaging, and reports the version that it repackages.
        return Version(reported) in (Version(intended), Version(intended.partition(".post")[0]))
    except InvalidVersion:
        return False
