"""Finds where two runs of a Keras model first differ by more than rounding would explain."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from harness.commands.why.layer_difference import LayerDifference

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
        entries = (entry for moment in self.moments if moment["when"] == when for entry in moment[part])
        return next((entry for entry in entries if entry["key"] == key), None)


@dataclass(frozen=True)
class Parting:
    """The first place where the two runs differ."""

    # "layers" or "weights"; or "inputs", if the first layer to differ was given other values.
    part: str
    when: str
    first: LayerDifference
    along: tuple[LayerDifference, ...]
    # By name: each side's value of a setting that differs.
    settings: Mapping[str, tuple[str, str]]


def _distance(names: Sequence[Sequence[str]], runs: Sequence[Recording]) -> float | None:
    """Returns the largest difference of an element. None means another shape, or a NaN on one side."""
    if [name.split(" ", 2)[2] for name in names[0]] != [name.split(" ", 2)[2] for name in names[1]]:
        return None
    largest = 0.0
    arrays = ([run.values[name] for name in some] for some, run in zip(names, runs, strict=True))
    for first, second in zip(*arrays, strict=True):
        finite = np.isfinite(first) & np.isfinite(second)
        if not np.array_equal(first[~finite], second[~finite], equal_nan=True):
            return None
        largest = max(largest, float(np.abs(first[finite] - second[finite]).max(initial=0)))
    return largest


def _difference(entries: Sequence[Entry], runs: Sequence[Recording], part: str, field: str) -> LayerDifference:
    first, second, twin = (entry[field] for entry in entries)
    own = [runs[0].values[name] for name in first]
    scale = max((float(np.abs(array[np.isfinite(array)]).max(initial=0)) for array in own), default=0)
    least = max((_LEAST.get(name.split()[1], 0) for name in first), default=0) or _LEAST_OTHERWISE[part]
    noise = _distance((first, twin), (runs[0], runs[2])) or 0
    allowed = max(_TIMES_THE_NOISE * noise, least * scale, _TINY)
    about = entries[1]
    size = _distance((first, second), runs[:2])
    return LayerDifference(about["name"], about["kind"], size, scale, allowed, tuple(about.get("inside", ())))


def _matched(runs: Sequence[Recording], when: str, part: str, entries: Sequence[Entry]) -> Iterator[list[Entry]]:
    for entry in entries:
        if second := runs[1].entry(when, part, entry["key"]):
            yield [entry, second, runs[2].entry(when, part, entry["key"]) or {"values": [], "inputs": []}]


def _differing(first: Mapping[str, str], second: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    return {name: (first[name], second[name]) for name in first if second.get(name, first[name]) != first[name]}


def walk(first: Recording, second: Recording, twin: Recording) -> tuple[Parting | None, tuple[LayerDifference, ...]]:
    """Returns where the runs first differ, if they do, and the layers as they were last compared.

    `twin` is the first release again, with its starting weights nudged, and shows how far rounding errors grow.
    """
    runs, last = (first, second, twin), tuple[LayerDifference, ...]()
    for moment in first.moments:
        when = moment["when"]
        for part in ("weights", "layers"):
            matched = list(_matched(runs, when, part, moment[part]))
            along = tuple(_difference(entries, runs, part, "values") for entries in matched)
            last = along if along and part == "layers" else last
            for entries, found in zip(matched, along, strict=True):
                if found.exceeds_rounding:
                    settings = _differing(entries[0]["settings"], entries[1]["settings"])
                    other = next(candidate for candidate in second.moments if candidate["when"] == when)
                    if part == "weights":
                        optimizer = _differing(moment["optimizer"], other["optimizer"])
                        settings |= {f"the optimizer's {name}": pair for name, pair in optimizer.items()}
                    is_given = part == "layers" and _is_given_other_values(entries, runs)
                    return Parting("inputs" if is_given else part, when, found, along, settings), last
    return None, last


def _is_given_other_values(entries: Sequence[Entry], runs: Sequence[Recording]) -> bool:
    given = _difference(entries, runs, "layers", "inputs")
    return given.size is not None and given.exceeds_rounding
