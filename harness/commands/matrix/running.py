"""Runs a matrix's trials, confirms its changes, and samples its benchmarks."""

from collections.abc import Sequence
from dataclasses import replace

from packaging.version import Version

from harness.measure.context import measure_in_context
from harness.measure.measurer import Measurer
from harness.measure.timing import Gauge, scan_together
from harness.measure.trial import Trial, TrialResult
from harness.model import Outcome
from harness.search.stats import Metric
from harness.search.timeline import observed_transitions


def matrix(
    measurer: Measurer, trials: Sequence[Trial], releases: Sequence[str], fork: bool, confirm: bool
) -> list[TrialResult]:
    trials = [replace(trial, fresh=trial.fresh or not fork) for trial in trials]
    results = measure_in_context(measurer, trials, releases)
    while confirm and (unconfirmed := _forked_beside_a_change(results)):
        measurer.measure(unconfirmed)
        results = measure_in_context(measurer, trials, releases)
    return results


def sample_benchmarks(
    measurer: Measurer, results: Sequence[TrialResult], min_effect: float, room: int, fork: bool
) -> None:
    """Samples the time or memory of each benchmark, on the releases where it passes."""
    paths: dict[object, list[Trial]] = {}
    for result in sorted(results, key=lambda result: Version(result.trial.release)):
        if result.trial.case.benchmark and result.outcome is Outcome.PASS:
            paths.setdefault(result.trial.series, []).append(result.trial)
    sharing: list[tuple[list[Trial], Gauge]] = []
    for trials in paths.values():
        case = trials[0].case
        gauge = Gauge(Metric.of(case.benchmark), min_effect)
        # The import, the first call and the peak belong to a whole process. Extra packages need room of their own.
        if fork and gauge.metric in (Metric.TIME, Metric.MEMORY) and not case.extras:
            sharing.append((trials, gauge))
        else:
            scan_together(measurer, [(trials, gauge)], room, fork=False)
    scan_together(measurer, sharing, room, fork=len(sharing) > 1)


def _forked_beside_a_change(results: Sequence[TrialResult]) -> list[Trial]:
    """Returns fresh trials for the sides of each change that have been run only in a forked process."""
    series: dict[object, dict[str, TrialResult]] = {}
    for result in results:
        series.setdefault(result.trial.series, {})[result.trial.release] = result
    wanted = []
    for by_release in series.values():
        seen = {release: result.observation for release, result in by_release.items()}
        changes = observed_transitions(by_release, seen)
        for result in (by_release[side] for change in changes for side in (change.before, change.after)):
            if all(run.forked for run in result.runs):
                wanted.append(replace(result.trial, fresh=True))
    return wanted
