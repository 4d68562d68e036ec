"""Finds which of the packages that differ between two environments flips the verdict."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from harness.search.boundary import Side
from harness.search.smallest import shrink

USUAL_SUSPECTS = ("tensorflow", "keras", "python", "numpy", "protobuf")

# How the first environment behaves with these packages taken from the second.
Swap = Callable[[frozenset[str]], Side]


@dataclass(frozen=True)
class Culprit:
    package: str
    # Taken from the second environment while `package` was shown to flip the verdict.
    background: frozenset[str] = frozenset()
    # The change also needs these.
    together_with: tuple[str, ...] = ()
    # No working environment separates these from `package`, so any of them may be the cause.
    inseparable_from: tuple[str, ...] = ()


def find_culprit(changed: Sequence[str], swap: Swap) -> Culprit:
    everything = frozenset(changed)

    @cache
    def side(taken: frozenset[str]) -> Side:
        return "before" if not taken else "after" if taken == everything else swap(taken)

    suspects = [package for package in USUAL_SUSPECTS if package in everything]
    for package in suspects:
        alone = side(frozenset([package]))
        if alone == "after":
            return Culprit(package)
        # It cannot move forward alone, but moving it back alone undoes the change.
        if alone is None and side(everything - {package}) == "before":
            return Culprit(package, everything - {package})

    ordered = [*sorted(everything - {*suspects}), *reversed(suspects)]
    smallest = shrink(ordered, lambda kept: side(frozenset(kept)) == "after")[::-1]
    needed = [package for package in smallest if side(frozenset(smallest) - {package}) == "before"]
    lead = (needed or smallest)[0]
    carried = tuple(package for package in smallest if package != lead and package not in needed)
    return Culprit(lead, frozenset(smallest) - {lead}, tuple(needed[1:]), carried)
