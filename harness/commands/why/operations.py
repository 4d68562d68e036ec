"""Finds the first operation whose result differs between two releases, given the same inputs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

# What each call returned, in order. The key is the operation's name and a digest of its inputs.
Calls = Mapping[str, Any]
_ROUNDING = 1e-5


@dataclass(frozen=True)
class Operation:
    name: str
    detail: str
    is_rounding: bool = False


def first_difference(calls: tuple[Calls, Calls], sides: tuple[str, str]) -> Operation | None:
    """Returns the first operation that differs. A difference of rounding counts only if there is no other."""
    found = []
    for call, first in calls[0].items():
        if first and (second := calls[1].get(call)) and _identity(first) != _identity(second):
            found.append(_compared(call.split()[0], (first, second), sides))
    return min(found, key=lambda operation: operation.is_rounding, default=None)


def _identity(gave: Any) -> object:
    return gave if isinstance(gave, str) else gave["identity"]


def _compared(name: str, gave: tuple[Any, Any], sides: tuple[str, str]) -> Operation:
    def told(first: object, second: object) -> str:
        return f"{first} on {sides[0]}, and {second} on {sides[1]}"

    if any(isinstance(side, str) for side in gave):
        return Operation(name, told(*(side if isinstance(side, str) else "returned" for side in gave)))
    shapes = [[f"{dtype}{shape}" for dtype, shape, _ in side["identity"]] for side in gave]
    if shapes[0] != shapes[1]:
        return Operation(name, "gave " + told(*(", ".join(side) for side in shapes)))
    pairs = [pair for pair in zip(gave[0]["sample"], gave[1]["sample"], strict=True) if repr(pair[0]) != repr(pair[1])]
    if not pairs:
        return Operation(name, "gave other values", is_rounding=True)
    worst = max(pairs, key=lambda pair: abs(pair[0] - pair[1]) if math.isfinite(sum(pair)) else math.inf)
    values = told(f"{worst[0]:.9g}", f"{worst[1]:.9g}")
    return Operation(name, f"gave {values}", math.isclose(*worst, rel_tol=_ROUNDING))
