"""The first operation that two releases answer differently, given the same inputs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

# Each call, as its operation's name and a digest of its inputs, in order, to what it gave.
Calls = Mapping[str, Any]
_ROUNDING = 1e-5


@dataclass(frozen=True)
class Operation:
    name: str
    detail: str
    is_rounding: bool = False


def first_difference(calls: tuple[Calls, Calls], sides: tuple[str, str]) -> Operation | None:
    """One that differs only by rounding is named where no other differs."""
    found = []
    for call, first in calls[0].items():
        if first and (second := calls[1].get(call)) and _identity(first) != _identity(second):
            found.append(_compared(call.split()[0], (first, second), sides))
    return min(found, key=lambda one: one.is_rounding, default=None)


def _identity(gave: Any) -> object:
    return gave if isinstance(gave, str) else gave["identity"]


def _compared(name: str, gave: tuple[Any, Any], sides: tuple[str, str]) -> Operation:
    def told(first: object, second: object) -> str:
        return f"{first} on {sides[0]}, and {second} on {sides[1]}"

    if any(isinstance(one, str) for one in gave):
        return Operation(name, told(*(one if isinstance(one, str) else "returned" for one in gave)))
    shapes = [[f"{dtype}{shape}" for dtype, shape, _ in one["identity"]] for one in gave]
    if shapes[0] != shapes[1]:
        return Operation(name, "gave " + told(*(", ".join(one) for one in shapes)))
    pairs = [pair for pair in zip(gave[0]["sample"], gave[1]["sample"], strict=True) if repr(pair[0]) != repr(pair[1])]
    if not pairs:
        return Operation(name, "gave other values", is_rounding=True)
    worst = max(pairs, key=lambda pair: abs(pair[0] - pair[1]) if math.isfinite(sum(pair)) else math.inf)
    return Operation(name, "gave " + told(*(f"{one:.9g}" for one in worst)), math.isclose(*worst, rel_tol=_ROUNDING))
