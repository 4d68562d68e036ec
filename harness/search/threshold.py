"""Finds the value of a parameter at which a verdict flips."""

import math
from collections.abc import Callable

from harness.search.boundary import Boundary, Side

_MAX_STEPS = 200
# Where to try instead when the middle of the interval cannot be tested.
_FRACTIONS = (0.5, 0.25, 0.75, 0.1, 0.9)


def _between(low: float, high: float, fraction: float, integer: bool) -> float:
    # Across orders of magnitude, halve the ratio instead of the difference.
    if not integer and low * high > 0 and max(low / high, high / low) > 4:
        value = low * (high / low) ** fraction
    elif integer:
        return int(low) + int(high - low) * round(fraction * 100) // 100
    else:
        value = low + (high - low) * fraction
    # The shortest number close by, which is what people want to read and type.
    rounded = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return next(near for near in rounded if abs(near - value) <= min(value - low, high - value) / 10)


def find_flip(
    low: float, high: float, side: Callable[[float], Side], *, integer: bool, precision: float
) -> Boundary[float]:
    """Finds the flip between `low`, known to be "before", and `high`. `precision` is relative, for real numbers."""
    floor = (high - low) * 1e-12
    untestable: set[float] = set()
    for _ in range(_MAX_STEPS):
        if high - low <= 1 if integer else math.isclose(low, high, rel_tol=precision, abs_tol=floor):
            return Boundary("changed", low, high)
        values = (_between(low, high, fraction, integer) for fraction in _FRACTIONS)
        value = next((value for value in values if low < value < high and value not in untestable), None)
        if value is None:
            break
        answer = side(value)
        if answer is None:
            untestable.add(value)
        low, high = (value if answer == "before" else low), (value if answer == "after" else high)
    return Boundary("changed", low, high, gap=tuple(sorted(value for value in untestable if low < value < high)))
