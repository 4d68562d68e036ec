"""A difference in time or memory, as an answer shows it."""

from dataclasses import dataclass
from typing import Any, Self

from harness.search.stats import Metric, SampleComparison


@dataclass(frozen=True, kw_only=True)
class Ratio:
    verdict: str
    # After over before, with its 99% interval.
    ratio: float
    interval: tuple[float, float]
    # Each side's median, in seconds or bytes, and how many processes each side had.
    values: tuple[float, float]
    processes: tuple[int, int]
    summary: str

    @classmethod
    def of(cls, metric: Metric, comparison: SampleComparison, **more: Any) -> Self:
        summary = f"{comparison.verdict}: {metric.shown(comparison.before)} -> {metric.shown(comparison.after)}"
        if comparison.bounded and not comparison.is_step:
            summary += ", near or below what can be measured"
        else:
            summary += f" (ratio {comparison.ratio_in_words})"
        return cls(
            verdict=comparison.verdict,
            ratio=comparison.ratio,
            interval=(comparison.low, comparison.high),
            values=(comparison.before, comparison.after),
            processes=comparison.processes,
            summary=summary,
            **more,
        )
