"""Where to look first. A prior orders the questions, and never answers one."""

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
        """How likely such a change is between each release of a path and the next. "changed" is any other failure."""
        kinds = ["introduced", "fixed"] if kind == "changed" else [kind]
        return [float(_UNSEEN + sum(self.changes.get((one, release), 0) for one in kinds)) for release in path[1:]]


def cheapest_split(weights: Sequence[float], costs: Sequence[float]) -> int:
    """Which point to try so that finding the change is expected to cost least. Point n follows edge n."""
    if len(costs) > LONGEST_WEIGHED:
        return (len(costs) - 1) // 2
    below = [0.0, *accumulate(weights)]

    @cache
    def best(low: int, high: int) -> tuple[float, float, int]:
        """For a change in the edges from `low` to `high`. Ties go to the middle."""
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
    """In proportion to the chance of one change before this point and another after it. Near ones are likelier."""
    before, after = range(point + 1), range(point + 1, len(second))
    return sum(first[came] * second[went] / (went - came) for came in before for went in after)
