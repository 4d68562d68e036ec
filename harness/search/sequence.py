"""Finds a change along a plain sequence: one package's versions, or nightlies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

# Which of two known behaviours a candidate shows; None if neither, or if it cannot be tested.
Side = Literal["before", "after"] | None


@dataclass(frozen=True)
class Step:
    before: str
    after: str
    gap: tuple[str, ...] = ()


def narrow(items: Sequence[str], side: Callable[[str], Side]) -> Step:
    """The first item is known to be "before" and the last "after". Untestable items are stepped round."""
    low, high = 0, len(items) - 1
    untestable: set[int] = set()
    while candidates := [index for index in range(low + 1, high) if index not in untestable]:
        middle = candidates[(len(candidates) - 1) // 2]
        answer = side(items[middle])
        if answer is None:
            untestable.add(middle)
        elif answer == "before":
            low = middle
        else:
            high = middle
    return Step(items[low], items[high], tuple(items[low + 1 : high]))
