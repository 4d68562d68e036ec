"""Tells why a target lacked something: the release is too old, the thing was removed, or the name is mistyped."""

from collections.abc import Mapping, Sequence

from packaging.version import Version

from harness.errors import InputError
from harness.judge import suites
from harness.model import Observation, Outcome


def _gets_past(other: Observation, stopped: Observation) -> bool:
    if stopped.lacks == "syntax" and not stopped.line:
        return other.outcome.is_verdict and other.lacks != "syntax"
    # Results of format 1's first worker have a line and no trail.
    theirs, ours = (seen.trail or ((seen.line,) if seen.line else ()) for seen in (other, stopped))
    depth = min(len(theirs), len(ours))
    if other.outcome is Outcome.ERROR:
        return theirs[:depth] > ours[:depth]
    return other.outcome.is_verdict and theirs[:depth] >= ours[:depth]


def may_be_too_old(observation: Observation) -> bool:
    if observation.tests:
        return any(map(may_be_too_old, observation.tests.values()))
    return observation.outcome is Outcome.ERROR and observation.lacks in ("api", "attribute", "module", "syntax")


def _by_test(outcomes: Mapping[str, Observation]) -> dict[str, dict[str, Observation]]:
    ids = suites.ids_in(outcomes.values())
    return {test: {release: suites.of_test(seen, test) for release, seen in outcomes.items()} for test in ids}


def excuse_too_old(outcomes: Mapping[str, Observation]) -> dict[str, Observation]:
    """Returns the outcomes, with `unsupported` for each release that lacked something that only later ones have.

    If an earlier release got past the same statement, the thing was removed, and that is a real failure.
    """
    excused = dict(outcomes)
    if any(seen.tests and may_be_too_old(seen) for seen in outcomes.values()):
        tests = {test: excuse_too_old(history) for test, history in _by_test(outcomes).items()}
        for release, seen in outcomes.items():
            if may_be_too_old(seen):
                excused[release] = suites.with_tests(seen, {test: tests[test][release] for test in tests})
        return excused
    for release, stopped in outcomes.items():
        if may_be_too_old(stopped):
            passing = [Version(other) for other, seen in outcomes.items() if _gets_past(seen, stopped)]
            if passing and min(passing) > Version(release):
                detail = f"not in this release yet: {stopped.detail}"
                excused[release] = Observation(Outcome.UNSUPPORTED, detail, seconds=stopped.seconds)
    return excused


def needs_a_later_release(outcomes: Mapping[str, Observation]) -> bool:
    """Whether some release lacks something, and no other has shown yet if it comes later or was there before."""
    if tests := _by_test(outcomes):
        return any(map(needs_a_later_release, tests.values()))
    works_on = [Version(release) for release, seen in outcomes.items() if seen.outcome.is_verdict and not seen.lacks]
    return any(
        may_be_too_old(seen) and not any(version < Version(release) for version in works_on)
        for release, seen in excuse_too_old(outcomes).items()
    )


def refuse_faulty_target(name: str, oldest_first: Sequence[Observation]) -> None:
    """Raises InputError if the target has a fault of its own, since trying more releases would find nothing."""
    newest = oldest_first[-1]
    if newest.lacks == "call":
        raise InputError(
            f"{name}: {newest.detail}.", "Call it at the script's end. --metric and --same-as call work()."
        )
    if newest.lacks in ("module", "name", "syntax") and all(
        seen.lacks or not seen.outcome.is_verdict for seen in oldest_first
    ):
        advice = "Add the package with --with NAME." if newest.lacks == "module" else "Correct the code."
        place = newest.place or name
        raise InputError(f"{place}: the target fails for a reason of its own: {newest.detail}", advice)


def refuse_unknown_api(name: str, verdicts: Sequence[Observation]) -> None:
    """Raises InputError if a whole search found no release with all that the target uses.

    A missing attribute does not count: the object may be the wrong one, which is a real failure.
    """
    if verdicts and all(verdict.lacks not in ("", "attribute") for verdict in verdicts):
        raise InputError(
            f"No release in range has all that {name} uses: {verdicts[-1].detail}",
            "Check the spelling, or widen the range.",
        )
