"""Where two runs of a Keras model first part, by more than rounding would explain."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

# A difference counts when it is this many times what a rounding error in the starting weights grew to,
_TIMES_THE_NOISE = 30
# and also more than this share of the values' size.
_LEAST = {"float16": 1e-2, "bfloat16": 5e-2}
_LEAST_OTHERWISE = {"layers": 1e-4, "weights": 1e-5}
_TINY = 1e-7

Entry = Mapping[str, Any]


@dataclass(frozen=True)
class Recording:
    # As worker/keras_layers.py writes them.
    moments: Sequence[Mapping[str, Any]]
    values: Mapping[str, Any]

    def entry(self, when: str, part: str, key: str) -> Entry | None:
        return next((e for one in self.moments if one["when"] == when for e in one[part] if e["key"] == key), None)


@dataclass(frozen=True)
class TensorDifference:
    """Of one layer's output, or one weight."""

    name: str
    kind: str
    # The largest difference of an element, the largest element, and the largest that rounding explains.
    size: float | None
    scale: float
    allowed: float
    # The models and layers that hold it.
    inside: tuple[str, ...] = ()

    @property
    def counts(self) -> bool:
        """A size of None is another shape, or a NaN on one side."""
        return self.size is None or self.size > self.allowed


@dataclass(frozen=True)
class Parting:
    # "layers" or "weights"; or "inputs", if the first layer to differ was given other values.
    part: str
    when: str
    first: TensorDifference
    along: tuple[TensorDifference, ...]
    # By name, each side's.
    settings: Mapping[str, tuple[str, str]]


def _distance(names: Sequence[Sequence[str]], runs: Sequence[Recording]) -> float | None:
    if [name.split(" ", 2)[2] for name in names[0]] != [name.split(" ", 2)[2] for name in names[1]]:
        return None
    largest = 0.0
    for first, second in zip(
        *([run.values[name] for name in some] for some, run in zip(names, runs, strict=True)), strict=True
    ):
        finite = np.isfinite(first) & np.isfinite(second)
        if not np.array_equal(first[~finite], second[~finite], equal_nan=True):
            return None
        largest = max(largest, float(np.abs(first[finite] - second[finite]).max(initial=0)))
    return largest


def _difference(entries: Sequence[Entry], runs: Sequence[Recording], part: str, field: str) -> TensorDifference:
    first, second, twin = (entry[field] for entry in entries)
    own = [runs[0].values[name] for name in first]
    scale = max((float(np.abs(one[np.isfinite(one)]).max(initial=0)) for one in own), default=0)
    least = max((_LEAST.get(name.split()[1], 0) for name in first), default=0) or _LEAST_OTHERWISE[part]
    noise = _distance((first, twin), (runs[0], runs[2])) or 0
    allowed = max(_TIMES_THE_NOISE * noise, least * scale, _TINY)
    about = entries[1]
    size = _distance((first, second), runs[:2])
    return TensorDifference(about["name"], about["kind"], size, scale, allowed, tuple(about.get("inside", ())))


def _matched(runs: Sequence[Recording], when: str, part: str, entries: Sequence[Entry]) -> Iterator[list[Entry]]:
    for entry in entries:
        if second := runs[1].entry(when, part, entry["key"]):
            yield [entry, second, runs[2].entry(when, part, entry["key"]) or {"values": [], "inputs": []}]


def _differing(first: Mapping[str, str], second: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    return {name: (first[name], second[name]) for name in first if second.get(name, first[name]) != first[name]}


def walk(first: Recording, second: Recording, twin: Recording) -> tuple[Parting | None, tuple[TensorDifference, ...]]:
    """`twin` is the first release again, nudged. With the parting come the layers as they were last compared."""
    runs, last = (first, second, twin), tuple[TensorDifference, ...]()
    for moment in first.moments:
        when = moment["when"]
        for part in ("weights", "layers"):
            matched = list(_matched(runs, when, part, moment[part]))
            along = tuple(_difference(entries, runs, part, "values") for entries in matched)
            last = along if along and part == "layers" else last
            for entries, found in zip(matched, along, strict=True):
                if found.counts:
                    settings = _differing(entries[0]["settings"], entries[1]["settings"])
                    other = next(one for one in second.moments if one["when"] == when)
                    if part == "weights":
                        optimizer = _differing(moment["optimizer"], other["optimizer"])
                        settings |= {f"the optimizer's {name}": pair for name, pair in optimizer.items()}
                    is_given = part == "layers" and _is_given_other_values(entries, runs)
                    return Parting("inputs" if is_given else part, when, found, along, settings), last
    return None, last


def _is_given_other_values(entries: Sequence[Entry], runs: Sequence[Recording]) -> bool:
    given = _difference(entries, runs, "layers", "inputs")
    return given.size is not None and given.counts
