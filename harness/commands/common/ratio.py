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
    # Each side's median, in seconds or bytes, and how many processes it is of.
    values: tuple[float, float]
    processes: tuple[int, int]
    summary: str

    @classmethod
    def of(cls, metric: Metric, found: SampleComparison, **more: Any) -> Self:
        values = f"{found.verdict}: {metric.shown(found.before)} -> {metric.shown(found.after)}"
        is_lost = found.bounded and not found.is_step
        return cls(
            verdict=found.verdict,
            ratio=found.ratio,
            interval=(found.low, found.high),
            values=(found.before, found.after),
            processes=found.processes,
            summary=values
            + (", near or below what can be measured" if is_lost else f" (ratio {found.ratio_in_words})"),
            **more,
        )
