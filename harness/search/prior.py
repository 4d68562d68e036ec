"""Chooses where to look first. A prior orders the probes, and never decides a verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate

# What a run costs where its environment is built, against one where it is not.
BUILT_COST = 0.25
# Beyond this many releases, a path is halved until the choice is quick to work out.
LONGEST_WEIGHED = 40
# Every edge counts as if this many changes had been seen on it, since the atlas is a small sample.
_UNSEEN = 2


@dataclass(frozen=True)
class Prior:
    # By kind of change and release: how many known bugs were "introduced" or "fixed", or "arrived" with their API.
    changes: Mapping[tuple[str, str], int] = field(default_factory=dict)

    def weights(self, path: Sequence[str], kind: str) -> list[float]:
        """Returns how likely such a change is between each release and the next. "changed" means either kind."""
        kinds = ["introduced", "fixed"] if kind == "changed" else [kind]
        return [float(_UNSEEN + sum(self.changes.get((other, release), 0) for other in kinds)) for release in path[1:]]


def cheapest_split(weights: Sequence[float], costs: Sequence[float]) -> int:
    """Returns the point to try that makes the expected cost of the search least. Point n follows edge n."""
    if len(costs) > LONGEST_WEIGHED:
        return (len(costs) - 1) // 2
    below = [0.0, *accumulate(weights)]

    @cache
    def best(low: int, high: int) -> tuple[float, float, int]:
        """Returns (cost, distance from the middle, point) for a change in the edges from `low` to `high`."""
        options = (
            (
                round(costs[n] * (below[high + 1] - below[low]) + best(low, n)[0] + best(n + 1, high)[0], 6),
                abs(2 * n + 1 - low - high),
                n,
            )
            for n in range(low, high)
        )
        return min(options, default=(0, 0, low))

    return best(0, len(costs))[2]


def chance_inside(first: Sequence[float], second: Sequence[float], point: int) -> float:
    """Returns a weight for one change before this point and another after it. Near pairs weigh more."""
    before, after = range(point + 1), range(point + 1, len(second))
    return sum(first[came] * second[went] / (went - came) for came in before for went in after)
