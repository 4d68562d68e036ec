"""A target that stopped for want of something: is the release too old, was the thing removed, or is it a typo?"""

from collections.abc import Mapping, Sequence

from packaging.version import Version

from harness.errors import InputError
from harness.model import Observation, Outcome


def _gets_past(other: Observation, stopped: Observation) -> bool:
    if stopped.lacks == "syntax" and not stopped.line:
        return other.outcome.is_verdict and other.lacks != "syntax"
    if other.outcome is Outcome.ERROR:
        return other.line > stopped.line > 0
    return other.outcome.is_verdict and not 0 < other.line < stopped.line


def may_be_too_old(observation: Observation) -> bool:
    return observation.outcome is Outcome.ERROR and observation.lacks in ("api", "module", "syntax")


def excuse_too_old(outcomes: Mapping[str, Observation]) -> dict[str, Observation]:
    """A script that stopped for want of something that only later releases have is unsupported, not broken.

    If an earlier release got past the same statement, the thing was removed, and that is a real failure.
    """
    excused = dict(outcomes)
    for release, stopped in outcomes.items():
        if may_be_too_old(stopped):
            passing = [Version(other) for other, seen in outcomes.items() if _gets_past(seen, stopped)]
            if passing and min(passing) > Version(release):
                detail = f"not in this release yet: {stopped.detail}"
                excused[release] = Observation(Outcome.UNSUPPORTED, detail, seconds=stopped.seconds)
    return excused


def needs_a_later_release(outcomes: Mapping[str, Observation]) -> bool:
    """Whether some release lacks something, and no other has shown yet if it comes later or was there before."""
    works_on = [Version(release) for release, seen in outcomes.items() if seen.outcome.is_verdict and not seen.lacks]
    return any(
        may_be_too_old(seen) and not any(version < Version(release) for version in works_on)
        for release, seen in excuse_too_old(outcomes).items()
    )


def refuse_faulty_target(name: str, oldest_first: Sequence[Observation]) -> None:
    """A target that cannot start on two releases has a fault of its own, and trying the rest would find nothing."""
    newest = oldest_first[-1]
    if newest.lacks in ("module", "name", "syntax") and all(s.lacks or not s.outcome.is_verdict for s in oldest_first):
        advice = "Add the package with --with NAME." if newest.lacks == "module" else "Correct the code."
        place = newest.signature.partition(" at ")[2] or name
        raise InputError(f"{place}: the target fails for a reason of its own: {newest.detail}", advice)


def refuse_unknown_api(name: str, verdicts: Sequence[Observation]) -> None:
    """After a whole search."""
    if verdicts and all(verdict.lacks for verdict in verdicts):
        raise InputError(
            f"No release in range has all that {name} uses: {verdicts[-1].detail}",
            "Check the spelling, or widen the range.",
        )
