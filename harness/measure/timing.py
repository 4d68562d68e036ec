"""Samples time and memory in one process after another, interleaving the releases that are compared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from packaging.version import Version

from harness.errors import InputError
from harness.measure.measurer import Measurer
from harness.measure.trial import Trial, TrialResult
from harness.model import MIN_EFFECT, Metrics, Outcome, digest
from harness.search import steps
from harness.search.stats import Metric, SampleComparison, compare
from harness.targets.case import Case

# Environments that are interleaved must all be on disk at once.
MAX_INTERLEAVED = 12
# Raise this when worker/measure.py samples in another way, so that stored samples are not mixed with new ones.
_METHOD = 3

# Is told of a step between two neighbouring releases, after each round from the one that confirms it.
OnStep = Callable[[str, str, SampleComparison], object]


@dataclass(frozen=True)
class Gauge:
    metric: Metric
    min_effect: float = MIN_EFFECT

    def for_case(self, case: Case) -> "Gauge":
        if case.kind == "checks" and not case.benchmark:
            raise InputError(f"{case.label} marks nothing to measure.", "Add 'benchmark: EXPRESSION' to the scenario.")
        if case.kind in ("command", "pytest") and not self.metric.is_time:
            raise InputError("Memory cannot be measured for a command or a test file.", "Give a script as the target.")
        return replace(self, metric=Metric.of(case.benchmark, self.metric))


def usable_samples(result: TrialResult) -> list[Metrics]:
    """Returns each run's metrics, or none if the release fails: a fast wrong result is not a speed-up."""
    return [run.metrics for run in result.runs if run.metrics] if result.outcome is Outcome.PASS else []


class _Sampling:
    """One case's releases, sampled until each step between neighbours is decided or has had its budget."""

    def __init__(
        self, trials: Sequence[Trial], gauge: Gauge, *, settle: bool, fork: bool = False, on_step: OnStep | None = None
    ) -> None:
        names = [digest([trial.case.hash, trial.release, trial.swap and trial.swap.identity]) for trial in trials]
        group = digest([_METHOD, *names, "forked"] if fork else [_METHOD, *names])
        # A release compared with itself needs two separate sets of processes.
        self._trials = {
            str(index): replace(trial, fresh=not fork, group=group + "'" * names[:index].count(names[index]))
            for index, trial in enumerate(trials)
        }
        self._gauge, self._settle, self._on_step = gauge, settle, on_step
        self._results: dict[str, TrialResult] = {}
        self._is_stuck = False

    def next_round(self) -> dict[str, Trial]:
        so_far = (self._gauge.metric, list(self._trials), self._samples, self._gauge.min_effect)
        wanted = (steps.next_lead(*so_far) if self._on_step else []) or steps.next_round(*so_far, self._settle)
        return {
            key: replace(self._trials[key], runs=len(self._results[key].runs) + 1 if key in self._results else 1)
            for key in ([] if self._is_stuck else wanted)
        }

    def take(self, results: dict[str, TrialResult]) -> None:
        known = self._samples
        self._is_stuck = all(known.get(key) == usable_samples(result) for key, result in results.items())
        self._results |= results
        if self._on_step:
            self._tell(self._on_step)

    def _tell(self, on_step: OnStep) -> None:
        keys = list(self._trials)
        compared = steps.compare_adjacent(self._gauge.metric, keys, self._samples, self._gauge.min_effect)
        for (old, new), comparison in compared.items():
            if comparison.is_step and all(key in self._results for key in keys[int(old) : int(new)]):
                on_step(self._trials[old].release, self._trials[new].release, comparison)

    @property
    def _samples(self) -> dict[str, list[Metrics]]:
        return {key: usable_samples(result) for key, result in self._results.items()}

    @property
    def results(self) -> list[TrialResult]:
        return [self._results[key] for key in self._trials]


def _interleave(measurer: Measurer, samplings: Sequence[_Sampling]) -> None:
    """Takes rounds of samples. Several cases go in step, release by release, to share each round's imports."""
    forward = True
    while wanted := [(owner, key, trial) for owner in samplings for key, trial in owner.next_round().items()]:
        if len(samplings) > 1:
            wanted.sort(key=lambda item: Version(item[2].release))
        # Alternating the order cancels a steady drift in the machine.
        wanted = wanted if forward else wanted[::-1]
        forward = not forward
        measured = list(zip(wanted, measurer.measure([trial for _, _, trial in wanted]), strict=True))
        for sampling in samplings:
            sampling.take({key: result for (owner, key, _), result in measured if owner is sampling})


def compare_pair(
    measurer: Measurer, before: Trial, after: Trial, gauge: Gauge
) -> tuple[SampleComparison | None, list[TrialResult]]:
    gauge = gauge.for_case(before.case)
    sampling = _Sampling([before, after], gauge, settle=True)
    _interleave(measurer, [sampling])
    results = sampling.results
    return compare(gauge.metric, usable_samples(results[0]), usable_samples(results[1]), gauge.min_effect), results


Scan = tuple[dict[tuple[str, str], SampleComparison], dict[str, TrialResult]]


def scan(measurer: Measurer, trials: Sequence[Trial], gauge: Gauge, room: int, on_step: OnStep) -> Scan:
    """Compares every pair of neighbours along a path of releases, the likeliest large steps first."""
    return scan_together(measurer, [(trials, gauge)], room, fork=False, on_step=on_step)[0]


def scan_together(
    measurer: Measurer,
    paths: Sequence[tuple[Sequence[Trial], Gauge]],
    room: int,
    *,
    fork: bool,
    on_step: OnStep | None = None,
) -> list[Scan]:
    """Scans several paths, each in version order, in overlapping windows of at most `room` environments."""
    width = max(2, min(MAX_INTERLEAVED, room))
    scans: list[Scan] = [({}, {}) for _ in paths]
    carried: list[list[Trial]] = [[] for _ in paths]
    remaining = sorted({trial.release for trials, _ in paths for trial in trials}, key=Version)
    while remaining:
        taken = max(1, width - len({trial.release for trials in carried for trial in trials}))
        window, remaining = remaining[:taken], remaining[taken:]
        samplings = {
            index: _Sampling([*carried[index], *new], gauge, settle=False, fork=fork, on_step=on_step)
            for index, (trials, gauge) in enumerate(paths)
            if (new := [trial for trial in trials if trial.release in window])
        }
        _interleave(measurer, list(samplings.values()))
        for index, sampling in samplings.items():
            (trials, gauge), (compared, results) = paths[index], scans[index]
            sampled = {result.trial.release: result for result in sampling.results}
            samples = {release: usable_samples(result) for release, result in sampled.items()}
            compared |= steps.compare_adjacent(gauge.metric, list(sampled), samples, gauge.min_effect)
            results |= sampled
            goes_on = trials[-1].release in remaining
            carried[index] = [trial for trial in trials if goes_on and samples.get(trial.release)][-1:]
    return scans
