"""Decides whether time or memory changed, from one sample per process.

Samples within a process share its memory layout and its moment, so only processes count as independent.
"""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from harness.model import MIN_EFFECT, Metrics
from harness.search.disturbance import handicap, undisturbed
from harness.search.pauses import differ_in_pauses, on_average

MIN_PROCESSES = 3
# A side's budget at the usual minimum effect, and the most that a smaller effect can raise it to.
MAX_PROCESSES = 12
_MOST_PROCESSES = 96
# The test is repeated as samples arrive, so each look is held to 99% to keep the whole near 95%.
LEVEL = 0.99
# A smaller effect than the usual one gets more looks, and noise reaches its size more often.
_LEVEL_FOR_SMALL_EFFECTS = 0.999
# Two one-sided tests at 5% each, the usual test of equivalence.
_LEVEL_FOR_SAME = 0.90
# An estimate above this share of the minimum effect is "same" only at LEVEL, or a true step would often pass for it.
_SUSPICIOUS_SHARE = 0.25
# A step of exactly the minimum effect is measured as smaller half of the time. After MAX_PROCESSES, this much will do.
_NEAR_SHARE = 0.7
# A few processes can agree by luck. No spread is believed to be smaller than this.
_LEAST_SPREAD = 0.01


class Metric(StrEnum):
    TIME = "time"
    MEMORY = "memory"
    PEAK = "peak"
    FIRST_CALL = "first_call"
    IMPORT = "import"

    @classmethod
    def of(cls, benchmark: Mapping[str, Any] | None, asked: str = "") -> "Metric":
        """Returns the metric that is `asked` for, or else the benchmark's own. Its phase says which time is meant."""
        benchmark = benchmark or {}
        metric, phase = asked or benchmark.get("metric", "time"), benchmark.get("phase", "steady")
        return cls(phase if metric == "time" and phase != "steady" else metric)

    @property
    def is_time(self) -> bool:
        return self not in (Metric.MEMORY, Metric.PEAK)

    def figure(self, metrics: Metrics) -> float | None:
        """Returns one process's figure, in seconds or bytes."""
        if self is Metric.TIME:
            # Whatever else the machine does can only add time, so the quickest window repeats best.
            return min(metrics["samples"]) if metrics.get("samples") else None
        value: float | None = metrics.get("growth" if self is Metric.MEMORY else self)
        return value

    def shown(self, value: float) -> str:
        units = (
            [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")]
            if self.is_time
            else [(2**30, "GiB"), (2**20, "MiB"), (2**10, "KiB"), (1, "B")]
        )
        size, unit = next((pair for pair in units if abs(value) >= pair[0]), units[-1])
        return f"{float(f'{value / size:.3g}'):g} {unit}" + ("/call" if self is Metric.MEMORY else "")


@dataclass(frozen=True)
class SampleComparison:
    # "slower", "faster", "larger", "smaller", "same" or "unknown"
    verdict: str
    # After over before, with its interval.
    ratio: float
    low: float
    high: float
    before: float
    after: float
    processes: tuple[int, int]
    # One side's growth is too small to measure, so the true ratio is further from 1.
    bounded: bool = False
    # The sides differ in pauses that come now and then, so the times are averages over all calls.
    has_pauses: bool = False

    @property
    def is_step(self) -> bool:
        return self.verdict not in ("same", "unknown")

    @property
    def ratio_in_words(self) -> str:
        if self.bounded:
            bound = f"at most {self.high:.3g}" if self.ratio < 1 else f"at least {self.low:.3g}"
            return f"{bound}, since one side is too small to measure"
        return f"{self.ratio:.3g}, 99% interval {self.low:.3g} to {self.high:.3g}"

    @property
    def is_worse(self) -> bool:
        return self.verdict in ("slower", "larger")


def _t_quantile(level: float, freedom: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, (1 + level) / 2))


def _trimmed(logs: list[float]) -> tuple[float, float, int]:
    """Returns Yuen's 20% trimmed mean, which survives a disturbed process, its squared error, and the count kept."""
    ordered, cut = sorted(logs), len(logs) // 5
    kept = ordered[cut : len(logs) - cut]
    winsorised = [kept[0]] * cut + kept + [kept[-1]] * cut
    variance = max(statistics.variance(winsorised), _LEAST_SPREAD**2)
    return statistics.fmean(kept), variance * (len(logs) - 1) / (len(kept) * (len(kept) - 1)), len(kept)


def values(metric: Metric, processes: Sequence[Metrics]) -> list[float]:
    return [value for value in map(metric.figure, processes) if value is not None]


def best_values(metric: Metric, processes: Sequence[Metrics]) -> list[float]:
    """Returns the figures, without the times of processes that met a slow machine."""
    return values(metric, undisturbed(processes) if metric is Metric.TIME else processes)


def floor_of(metric: Metric, processes: Sequence[Metrics]) -> float:
    """Returns the least value that these processes could tell from zero."""
    floors = [process.get("growth_floor", 0) for process in processes] if metric is Metric.MEMORY else []
    return float(max([1e-12, *floors]))


def budget(min_effect: float) -> int:
    """Returns how many processes a side may get. Half the effect takes four times the samples."""
    return min(_MOST_PROCESSES, round(MAX_PROCESSES * max(1, MIN_EFFECT / min_effect) ** 2))


def compare(
    metric: Metric, before: Sequence[Metrics], after: Sequence[Metrics], min_effect: float = MIN_EFFECT
) -> SampleComparison | None:
    """Compares two sides' samples. Returns None if either side has no figure for the metric."""
    has_pauses = metric is Metric.TIME and differ_in_pauses([before, after])
    if has_pauses:
        before, after = list(map(on_average, before)), list(map(on_average, after))
    sides = [values(metric, before), values(metric, after)]
    if not all(sides):
        return None
    counts, skew = (len(sides[0]), len(sides[1])), 0.0
    if metric is Metric.TIME:
        calm = [values(metric, undisturbed(before, after)), values(metric, undisturbed(after, before))]
        if min(map(len, calm)) >= MIN_PROCESSES:
            sides = calm
        elif min(counts) < MAX_PROCESSES:
            # After that many turns it is no bad luck. A release's own threads may be what slows the machine.
            skew = handicap(before, after)
    floor = floor_of(metric, [*before, *after])
    logs = [[math.log(max(value, floor)) for value in side] for side in sides]
    shift = _Shift.between(logs[0], logs[1], min(counts))
    middles = [statistics.median(side) for side in sides]
    verdict = shift.verdict(metric, min_effect)
    if verdict != replace(shift, size=shift.size - skew).verdict(metric, min_effect):
        verdict = "unknown"
    low, high = (math.exp(max(-50, min(50, shift.size + sign * shift.margin(LEVEL)))) for sign in (-1, 1))
    return SampleComparison(
        verdict, math.exp(shift.size), low, high, middles[0], middles[1], counts, min(middles) < floor, has_pauses
    )


@dataclass(frozen=True)
class _Shift:
    """The difference between two sides' logarithms."""

    size: float
    # How many were run for the side that had fewer.
    processes: int
    error: float = math.inf
    freedom: float = 1

    @classmethod
    def between(cls, before: list[float], after: list[float], processes: int) -> "_Shift":
        if processes < 2:
            return cls(statistics.fmean(after) - statistics.fmean(before), processes)
        (mean_a, error_a, kept_a), (mean_b, error_b, kept_b) = _trimmed(before), _trimmed(after)
        freedom = (error_a + error_b) ** 2 / (error_a**2 / (kept_a - 1) + error_b**2 / (kept_b - 1))
        return cls(mean_b - mean_a, processes, math.sqrt(error_a + error_b), freedom)

    def verdict(self, metric: Metric, min_effect: float) -> str:
        if self.reaches(min_effect):
            decrease, increase = ("faster", "slower") if metric.is_time else ("smaller", "larger")
            return increase if self.size > 0 else decrease
        return "same" if self.is_within(min_effect) else "unknown"

    def margin(self, level: float) -> float:
        return _t_quantile(level, self.freedom) * self.error

    def reaches(self, min_effect: float) -> bool:
        """Whether the shift is real, and is as large as the minimum effect or cannot be told from that."""
        size, effect = abs(self.size), math.log1p(min_effect)
        is_real = size > self.margin(LEVEL if min_effect >= MIN_EFFECT else _LEVEL_FOR_SMALL_EFFECTS)
        is_near = size >= _NEAR_SHARE * effect and not self.is_within(min_effect)
        is_large = size >= effect or (self.processes >= MAX_PROCESSES and is_near)
        return self.processes >= MIN_PROCESSES and is_real and is_large

    def is_within(self, min_effect: float) -> bool:
        size, effect = abs(self.size), math.log1p(min_effect)
        level = _LEVEL_FOR_SAME if size < _SUSPICIOUS_SHARE * effect else LEVEL
        return self.processes >= MIN_PROCESSES and size + self.margin(level) < effect


def interval(samples: Sequence[float], floor: float) -> tuple[float, float, float]:
    """Returns the geometric mean, and the two ends of its 95% interval."""
    logs = [math.log(max(sample, floor)) for sample in samples]
    if len(logs) == 1:
        return (math.exp(logs[0]),) * 3
    mean, error, kept = _trimmed(logs)
    margin = _t_quantile(0.95, kept - 1) * math.sqrt(error)
    return math.exp(mean), math.exp(mean - margin), math.exp(mean + margin)
