"""Finds the release, or the dependency, in which a failure began."""

from collections.abc import Callable, Sequence

from harness.atlas.entries import PackageVersion
from harness.commands.common.workbench import Workbench
from harness.commands.upgrade.sides import Sides
from harness.judge import suites
from harness.measure.one_package import PackageSearch, with_requirements
from harness.measure.trial import Trial, TrialResult
from harness.model import Observation, Outcome
from harness.scan.move import path_between
from harness.search.boundary import Boundary, Side
from harness.search.narrowing import narrow

# Stands for a command that is no suite.
WHOLE = "(the command)"


def result_of(result: TrialResult, test: str) -> Observation:
    return (result if test == WHOLE else result.only(test)).observation


def first_failing(bench: Workbench, sides: Sides, trial_on: Callable[[str], Trial], test: str = WHOLE) -> Boundary[str]:
    """Finds the first release on the way that fails as the new side does. Any other failure is no verdict."""
    if sides.before == sides.after:
        return Boundary("changed", sides.before, sides.after)
    last = result_of(bench.measurer.measure_one(trial_on(sides.after)), test)

    def side(release: str) -> Side:
        seen = result_of(bench.measurer.measure_one(trial_on(release)), test)
        # Keras rewords its errors from version to version, so the same statement is enough.
        is_alike = seen.outcome.is_bad and (
            suites.reason(seen) == suites.reason(last) or seen.trail == last.trail != ()
        )
        return "before" if seen.outcome is Outcome.PASS else "after" if is_alike else None

    return narrow(path_between(bench.catalogue.installable, sides.before, sides.after), side)


def undated(bench: Workbench, sides: Sides) -> Boundary[str]:
    """Returns the whole move as the place where a failure began."""
    between = path_between(bench.catalogue.installable, sides.before, sides.after)[1:-1]
    return Boundary("changed", sides.before, sides.after, gap=tuple(between))


def package_behind(bench: Workbench, sides: Sides, trial: Trial, test: str) -> PackageVersion | None:
    """Returns the newer dependency that breaks a test, if the test passes with those of the release's own day."""
    measurer = bench.measurer
    now, then = sides.on(trial, sides.after), sides.on_its_day(trial, sides.after)

    def fails_with(requirements: Sequence[str]) -> bool | None:
        outcome = result_of(measurer.measure_one(with_requirements(then, requirements)), test).outcome
        return outcome.is_bad if outcome.is_verdict else None

    if measurer.cannot_install(then) or bench.packages(then) == bench.packages(now):
        return None
    if fails_with([]) is not False:
        return None
    return PackageSearch(bench.packages, then, fails_with).package_from(now)
