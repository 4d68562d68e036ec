"""How much one layer's output, or one weight, differs. It stands apart so that the answer need not import NumPy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LayerDifference:
    name: str
    kind: str
    # The largest difference of an element; None for another shape, or a NaN on one side.
    size: float | None
    # The largest element, and the largest difference that rounding explains.
    scale: float
    allowed: float
    # The models and layers that hold it.
    inside: tuple[str, ...]

    @property
    def exceeds_rounding(self) -> bool:
        return self.size is None or self.size > self.allowed
