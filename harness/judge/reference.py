"""Whether a run gave the reference release's numbers: those that it printed, and the arrays that it returned."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from harness.judge.printed_numbers import PrintedReference
from harness.worker import arrays


@dataclass(frozen=True)
class Output:
    printed: str
    arrays: Mapping[str, Any]


class Reference:
    """Made from two runs, so that whatever does not repeat is left out."""

    def __init__(self, first: Output, second: Output, rtol: float, atol: float) -> None:
        self._tolerance = (rtol, atol)
        self._printed = PrintedReference(first.printed, second.printed, rtol, atol)
        self._arrays = {}
        self.kept, self.left_out = self._printed.kept, self._printed.left_out
        for name, array in first.arrays.items():
            again = second.arrays.get(name)
            repeated = 0
            if again is not None and again.shape == array.shape:
                repeats = ~arrays.mismatches(again, array, rtol, atol, equal_nan=True)
                self._arrays[name] = (array, repeats)
                repeated = int(repeats.sum())
            self.kept += repeated
            self.left_out += array.size - repeated

    def difference(self, output: Output) -> str:
        for name, (expected, repeats) in self._arrays.items():
            actual = output.arrays.get(name)
            if actual is None:
                return f"{name} was not returned"
            if actual.shape != expected.shape:
                return f"{name} has shape {actual.shape}, expected {expected.shape}"
            wrong = arrays.mismatches(actual, expected, *self._tolerance, equal_nan=True) & repeats
            if wrong.any():
                return f"{name}: {arrays.describe(actual, expected, wrong)}"
        return self._printed.difference(output.printed)
