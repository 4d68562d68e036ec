"""Finds the smallest set of grafts that flips a verdict, where some grafts only break the run in a new way."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

Item = TypeVar("Item", bound=Hashable)


@dataclass(frozen=True)
class Effect(Generic[Item]):
    kind: Literal["flips", "none", "spoils"]
    # For a spoilt run: the graft in which it went wrong, if that is known.
    at: Item | None = None


@dataclass(frozen=True)
class Smallest(Generic[Item]):
    # Empty if nothing flipped it.
    needed: tuple[Item, ...]
    # Never part of a run that kept the same failure, and so not ruled out.
    untested: tuple[Item, ...]


def shrink(items: Sequence[Item], still_flips: Callable[[list[Item]], bool]) -> list[Item]:
    """Drops ever smaller chunks of the items, until no single item can go."""
    items = list(items)
    size = max(1, len(items) // 2)
    while True:
        count, start = len(items), 0
        while start < len(items):
            rest = items[:start] + items[start + size :]
            if still_flips(rest):
                items = rest
            else:
                start += size
        if size == 1 and len(items) == count:
            return items
        size = max(1, min(size, len(items)) // 2)


def _shrink_groups(
    items: Sequence[Item], group_of: Callable[[Item], Hashable], still_flips: Callable[[list[Item]], bool]
) -> list[Item]:
    def members(groups: Sequence[Hashable]) -> list[Item]:
        return [item for item in items if group_of(item) in groups]

    return members(shrink(list(dict.fromkeys(map(group_of, items))), lambda groups: still_flips(members(groups))))


def smallest(
    items: Sequence[Item],
    attempt: Callable[[Sequence[Item]], Effect[Item]],
    budget: int,
    groupings: Sequence[Callable[[Item], Hashable]] = (),
) -> Smallest[Item]:
    """Finds the fewest items that flip the verdict. `budget` limits the attempts to find a flip, but not to shrink it.

    Whole groups are dropped first, coarse to fine: the parts of an unrelated rewrite can only go together.
    """
    known: dict[frozenset[Item], Effect[Item]] = {frozenset(): Effect("none")}

    def effect(some: Sequence[Item]) -> Effect[Item]:
        if (key := frozenset(some)) not in known:
            known[key] = attempt(some)
        return known[key]

    # What is harmless stays in, since the flip may need some of it.
    harmless: list[Item] = []
    waiting, put_off = [list(items)], list[Item]()
    while waiting and len(known) <= budget:
        group = waiting.pop(0)
        found = effect([*harmless, *group])
        if found.kind == "flips":
            # The likeliest are at the front, and are dropped last.
            flipping = sorted([*harmless, *group], key=items.index, reverse=True)
            for group_of in (*groupings, lambda item: item):
                flipping = _shrink_groups(flipping, group_of, lambda some: effect(some).kind == "flips")
            return Smallest(tuple(flipping[::-1]), ())
        if found.kind == "none":
            harmless += group
        elif len(group) > 1 and found.at in group and found.at is not None:
            waiting = [[item for item in group if item != found.at], *waiting, [found.at]]
        elif len(group) > 1:
            waiting = [group[: len(group) // 2], group[len(group) // 2 :], *waiting]
        else:
            put_off += group
            # Those that spoil a run alone may need each other.
            if not waiting and len(put_off) > 1 and frozenset([*harmless, *put_off]) not in known:
                waiting.append(put_off)
    return Smallest((), tuple(item for item in items if item not in harmless))
