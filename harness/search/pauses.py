"""Finds costs that come only now and then, which the quickest stretch of calls passes over."""

import statistics
from collections.abc import Sequence

from harness.model import Metrics

# Sides differ in their pauses if those multiply one's time by this much more than another's.
_DIFFERENT = 1.5


def on_average(process: Metrics) -> Metrics:
    """Returns a process's metrics, with its time over all calls as the only sample."""
    return {**process, "samples": [process["average"]]} if "average" in process else process


def differ_in_pauses(sides: Sequence[Sequence[Metrics]]) -> bool:
    """Whether most of one side's processes paused, and lost far more by it than another side's."""
    timed = [side for side in sides if side and all("average" in process for process in side)]
    factors = [statistics.median(process["average"] / min(process["samples"]) for process in side) for side in timed]
    return any(
        factor >= _DIFFERENT * min(factors) and statistics.median_low(process["has_pauses"] for process in side)
        for side, factor in zip(timed, factors, strict=True)
    )


def comparable(sides: Sequence[Sequence[Metrics]]) -> Sequence[Sequence[Metrics]]:
    """Returns the sides as they are or, if they differ in their pauses, with those counted in."""
    return [list(map(on_average, side)) for side in sides] if differ_in_pauses(sides) else sides
