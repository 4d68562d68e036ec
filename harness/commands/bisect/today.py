"""Checks whether a bad release passes with the dependencies that an install gets now."""

from collections.abc import Sequence
from dataclasses import replace

from packaging.version import Version

from harness.commands.bisect.answer import Bisection, TodaysCheck
from harness.commands.common.workbench import Workbench
from harness.errors import BuildError
from harness.judge.criteria import GOOD, Criteria
from harness.log import tolerating
from harness.measure.one_package import PackageSearch, with_requirements
from harness.measure.today import installed_on, today
from harness.measure.trial import Trial, labels_of
from harness.search.bisection import CONFIRMING_RUNS


def with_todays_check(bench: Workbench, criteria: Criteria, found: Bisection, named: str | None) -> Bisection:
    """Adds the check of the release that --bad names, or else of the newest bad one that was run."""
    standings = found.releases.items()
    bad = [release for release, standing in standings if standing.verdict == "bad" and standing.basis == "measured"]
    # One pass says little of a bug that comes and goes.
    if not bad or found.problem or found.failure_rate is not None or bench.scenario.primary.spec.as_of:
        return found
    then = replace(bench.trial(named if named and named in bad else max(bad, key=Version)), fresh=True)
    now = installed_on(then, today())
    if bench.measurer.cannot_install(now) or bench.packages(now) == bench.packages(then):
        return found
    bench.progress.say(f"Checking whether today's dependencies mend {then.release}.")
    failed = bench.measurer.measure_one(then)
    left_out = {*found.always_failing, *found.flaky_tests}
    tests = [test for test, seen in failed.observation.tests.items() if seen.outcome.is_bad and test not in left_out]

    def passes(trial: Trial) -> bool | None:
        for runs in (1, CONFIRMING_RUNS):
            result = bench.measurer.measure_one(replace(trial, runs=runs)).only(*tests)
            if (label := labels_of(criteria, [result, failed.only(*tests)])[0]) != GOOD:
                return False if label.is_verdict else None
        return True

    def passes_with(requirements: Sequence[str]) -> bool | None:
        return passes(with_requirements(then, requirements))

    is_mended, package = passes(now), None
    if is_mended:
        with tolerating("find the package that mends it", BuildError):
            package = PackageSearch(bench.packages, then, passes_with).package_from(now)
    seen = bench.measurer.measure_one(now).only(*tests).observation
    keras = bench.packages(now).versions.get("keras")
    return replace(found, today=TodaysCheck(then.release, is_mended, package, keras, seen.detail))
