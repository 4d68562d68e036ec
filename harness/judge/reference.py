"""Compares a run's numbers with the reference release's: those that it printed, returned, or had Keras compute."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from harness.judge.printed_numbers import NumberDifference, PrintedReference
from harness.worker import arrays


@dataclass(frozen=True)
class ComputedValues:
    printed: str
    arrays: Mapping[str, Any]
    # By `fit` and `evaluate`. Releases report different sets of these, so only the loss must be there.
    computed: Mapping[str, Any] = field(default_factory=dict)


class Reference:
    """The numbers to compare with. They come from two runs, so that whatever does not repeat is left out."""

    def __init__(self, first: ComputedValues, second: ComputedValues, rtol: float, atol: float) -> None:
        self._tolerance = (rtol, atol)
        self._printed = PrintedReference(first.printed, second.printed, rtol, atol)
        self._arrays = {}
        self.kept, self.left_out = self._printed.kept, self._printed.left_out
        self._optional = {name for name in first.computed if not name.startswith("loss ")}
        for name, array in {**first.arrays, **first.computed}.items():
            again = {**second.arrays, **second.computed}.get(name)
            repeated = 0
            if again is not None and again.shape == array.shape:
                repeats = ~arrays.mismatches(again, array, rtol, atol, equal_nan=True)
                self._arrays[name] = (array, repeats)
                repeated = int(repeats.sum())
            self.kept += repeated
            self.left_out += array.size - repeated

    def difference(self, output: ComputedValues) -> NumberDifference | None:
        differences = [*self._differing_arrays(output), *filter(None, [self._printed.difference(output.printed)])]
        places = tuple(place for difference in differences for place in difference.places)
        return NumberDifference(differences[0].detail, places) if differences else None

    def _differing_arrays(self, output: ComputedValues) -> Iterator[NumberDifference]:
        for name, (expected, repeats) in self._arrays.items():
            actual = {**output.arrays, **output.computed}.get(name)
            if actual is None:
                if name not in self._optional:
                    yield NumberDifference(f"{name} was not returned", (name,))
            elif actual.shape != expected.shape:
                yield NumberDifference(f"{name} has shape {actual.shape}, expected {expected.shape}", (name,))
            elif (wrong := arrays.mismatches(actual, expected, *self._tolerance, equal_nan=True) & repeats).any():
                yield NumberDifference(f"{name}: {arrays.describe(actual, expected, wrong)}", (name,))
