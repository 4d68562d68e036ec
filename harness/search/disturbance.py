"""Tells which timed processes ran while the machine itself was slow.

A shared machine can run at little over half its speed for seconds on end, which is all of one process's timing. So each
process also reports its pace: the time of a fixed loop, at its best. A process is judged by that alone, and never by
its result, so a release that is slow in only some of its processes still shows it.
"""

import math
import statistics
from collections.abc import Sequence

from harness.model import Metrics

# Clock speeds move the pace by about a tenth. A neighbour on the same core doubles it.
_DISTURBED = 1.25


def _slowness(process: Metrics, everyone: Sequence[Metrics]) -> float:
    """Returns a process's pace over the best that was seen with the same Python, or 1 if it reported none."""
    if not process.get("pace"):
        return 1.0
    best = min(other["pace"] for other in everyone if other.get("pace") and other["python"] == process["python"])
    return float(process["pace"] / best)


def undisturbed(processes: Sequence[Metrics], others: Sequence[Metrics] = ()) -> list[Metrics]:
    """Returns the processes that had the machine at its best. `others` took turns with them."""
    everyone = [*processes, *others]
    return [process for process in processes if _slowness(process, everyone) <= _DISTURBED]


def handicap(before: Sequence[Metrics], after: Sequence[Metrics]) -> float:
    """Returns the logarithm of how much slower the machine was for the second side, on average."""
    everyone = [*before, *after]
    first, second = (statistics.fmean(math.log(_slowness(one, everyone)) for one in side) for side in (before, after))
    return second - first
