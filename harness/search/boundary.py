"""A place where behaviour changes: between two releases, two versions of a package, or two parameter values."""

from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

Point = TypeVar("Point")
# Which of two known behaviours a point shows; None if neither, or if it cannot be tested.
Side = Literal["before", "after"] | None


@dataclass(frozen=True)
class Boundary(Generic[Point]):
    kind: str
    before: Point
    after: Point
    # Points between the two that could not be tested. The change may be at any of them.
    gap: tuple[Point, ...] = field(default=(), kw_only=True)
