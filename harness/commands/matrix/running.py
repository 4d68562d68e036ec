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
    cells = measure_in_context(measurer, trials, releases)
    while confirm and (unconfirmed := _forked_beside_a_change(cells)):
        measurer.measure(unconfirmed)
        cells = measure_in_context(measurer, trials, releases)
    return cells


def sample_benchmarks(
    measurer: Measurer, cells: Sequence[TrialResult], min_effect: float, room: int, fork: bool
) -> None:
    """Time and memory of each benchmark, on the releases where it is correct."""
    paths: dict[object, list[Trial]] = {}
    for cell in sorted(cells, key=lambda cell: Version(cell.trial.release)):
        if cell.trial.case.benchmark and cell.outcome is Outcome.PASS:
            paths.setdefault(cell.trial.series, []).append(cell.trial)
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


def _forked_beside_a_change(cells: Sequence[TrialResult]) -> list[Trial]:
    series: dict[object, dict[str, TrialResult]] = {}
    for cell in cells:
        series.setdefault(cell.trial.series, {})[cell.trial.release] = cell
    wanted = []
    for by_release in series.values():
        changes = observed_transitions(by_release, {release: cell.observation for release, cell in by_release.items()})
        for cell in (by_release[side] for change in changes for side in (change.before, change.after)):
            if all(run.forked for run in cell.runs):
                wanted.append(replace(cell.trial, fresh=True))
    return wanted
