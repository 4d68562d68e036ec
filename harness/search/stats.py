"""Decides whether time or memory changed, from one sample per process.

Samples within a process share its memory layout and its moment, so only processes count as independent.
"""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from harness.model import MIN_EFFECT

MIN_PROCESSES = 3
MAX_PROCESSES = 12
# The test is repeated as samples arrive, so each look is held to 99% to keep the whole near 95%.
LEVEL = 0.99
# Two one-sided tests at 5% each, the usual test of equivalence.
_LEVEL_FOR_SAME = 0.90
# A few processes can agree by luck. No spread is believed to be smaller than this.
_LEAST_SPREAD = 0.01

Metrics = Mapping[str, Any]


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


def floor_of(metric: Metric, processes: Sequence[Metrics]) -> float:
    """Returns the least value that these processes could tell from zero."""
    floors = [process.get("growth_floor", 0) for process in processes] if metric is Metric.MEMORY else []
    return float(max([1e-12, *floors]))


def compare(
    metric: Metric, before: Sequence[Metrics], after: Sequence[Metrics], min_effect: float = MIN_EFFECT
) -> SampleComparison | None:
    """Compares two sides' samples. Returns None if either side has no figure for the metric."""
    sides = [values(metric, before), values(metric, after)]
    if not all(sides):
        return None
    floor = floor_of(metric, [*before, *after])
    logs = [[math.log(max(value, floor)) for value in side] for side in sides]
    middles = [statistics.median(side) for side in sides]
    shift = statistics.fmean(logs[1]) - statistics.fmean(logs[0])
    margin = margin_for_same = math.inf
    if min(map(len, logs)) > 1:
        (mean_a, error_a, kept_a), (mean_b, error_b, kept_b) = map(_trimmed, logs)
        freedom = (error_a + error_b) ** 2 / (error_a**2 / (kept_a - 1) + error_b**2 / (kept_b - 1))
        shift, error = mean_b - mean_a, math.sqrt(error_a + error_b)
        margin, margin_for_same = (_t_quantile(level, freedom) * error for level in (LEVEL, _LEVEL_FOR_SAME))
    effect = math.log1p(min_effect)
    verdict = "unknown"
    if min(map(len, logs)) >= MIN_PROCESSES and abs(shift) >= effect and abs(shift) > margin:
        decrease, increase = ("faster", "slower") if metric.is_time else ("smaller", "larger")
        verdict = increase if shift > 0 else decrease
    elif min(map(len, logs)) >= MIN_PROCESSES and abs(shift) + margin_for_same < effect:
        verdict = "same"
    low, high = (math.exp(max(-50, min(50, bound))) for bound in (shift - margin, shift + margin))
    counts = (len(sides[0]), len(sides[1]))
    return SampleComparison(verdict, math.exp(shift), low, high, middles[0], middles[1], counts, min(middles) < floor)


def interval(samples: Sequence[float], floor: float) -> tuple[float, float, float]:
    """Returns the geometric mean, and the two ends of its 95% interval."""
    logs = [math.log(max(sample, floor)) for sample in samples]
    if len(logs) == 1:
        return (math.exp(logs[0]),) * 3
    mean, error, kept = _trimmed(logs)
    margin = _t_quantile(0.95, kept - 1) * math.sqrt(error)
    return math.exp(mean), math.exp(mean - margin), math.exp(mean + margin)
