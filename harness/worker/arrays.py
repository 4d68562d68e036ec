"""Compares and stores array values. NumPy only, so the controller uses it too."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np


def to_array(value: Any) -> Any:
    kind = type(value).__name__
    if kind in ("IndexedSlices", "SparseTensor"):
        import tensorflow as tf

        value = tf.sparse.to_dense(tf.sparse.reorder(value)) if kind == "SparseTensor" else tf.convert_to_tensor(value)
    array = np.asarray(value.numpy() if hasattr(value, "numpy") else value)
    # bfloat16 and the 8-bit floats are not NumPy's own types.
    return array.astype(np.float64) if "float" in array.dtype.name and array.dtype.type.__module__ != "numpy" else array


def flatten(value: Any, name: str = "") -> dict[str, Any]:
    """Returns arrays by their place in nested dicts and lists. A list of same-shaped values is one array."""
    if type(value).__name__ == "RaggedTensor":
        value = value.to_list()
    if isinstance(value, Mapping):
        parts = [flatten(value[key], f"{name}[{key!r}]") for key in sorted(value, key=str)]
    elif isinstance(value, (list, tuple)):
        if all(isinstance(item, (int, float)) for item in value):
            return {name: np.asarray(value)}
        parts = [flatten(item, f"{name}[{index}]") for index, item in enumerate(value)]
        leaves = [part.get(f"{name}[{index}]") for index, part in enumerate(parts)]
        if all(leaf is not None and leaf.shape == leaves[0].shape for leaf in leaves):  # type: ignore[union-attr]
            return {name: np.stack(leaves)}  # type: ignore[arg-type]
    else:
        return {name: to_array(value)}
    return {place: array for part in parts for place, array in part.items()}


def is_numeric(array: Any) -> bool:
    return array.dtype.kind in "biufc"


def mismatches(actual: Any, expected: Any, rtol: float, atol: float, equal_nan: bool) -> Any:
    """Returns a mask of the elements that differ. The shapes must be equal."""
    integers = actual.dtype.kind in "biu" and expected.dtype.kind in "biu"
    if not (is_numeric(actual) and is_numeric(expected)) or (integers and not rtol and not atol):
        return np.asarray(actual.astype(object) != expected.astype(object))
    with np.errstate(all="ignore"):
        return ~np.isclose(_widen(actual), _widen(expected), rtol=rtol, atol=atol, equal_nan=equal_nan)


def _widen(array: Any) -> Any:
    return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64)


def position(shape: tuple[int, ...], flat_index: int) -> str:
    return str([int(axis) for axis in np.unravel_index(flat_index, shape)]) if shape else ""


def _shown(element: Any) -> str:
    return str(element) if isinstance(element, np.generic) else repr(element)


def describe(actual: Any, expected: Any, wrong: Any) -> str:
    """Says where two arrays differ, and by how much. `wrong` is the mask from `mismatches`."""
    first = int(np.argmax(wrong))
    pair = f"got {_shown(actual.flat[first])}, expected {_shown(expected.flat[first])}"
    if actual.size > 1:
        pair = f"{int(wrong.sum())} of {actual.size} values differ; first at {position(actual.shape, first)}: {pair}"
    if not (is_numeric(actual) and is_numeric(expected)):
        return pair
    with np.errstate(all="ignore"):
        errors = np.where(wrong, np.abs(_widen(actual) - _widen(expected)), 0)
    if np.isnan(errors.flat[first]):
        both = np.isnan(_widen(actual).flat[first]) and np.isnan(_widen(expected).flat[first])
        return f"{pair} (NaN equals NaN only with equal_nan: true)" if both else pair
    worst = int(np.nanargmax(errors))
    where = f" at {position(actual.shape, worst)}" if actual.size > 1 else ""
    return f"{pair}; {'largest error' if where else 'off by'} {errors.flat[worst]:.3g}{where}"


def difference(actual: Any, expected: Any, rtol: float, atol: float, equal_nan: bool = False) -> str:
    """Returns the first difference between two nested values, in words, or "" if there is none."""
    ours, theirs = flatten(actual), flatten(expected)
    if ours.keys() != theirs.keys():
        return f"the structures differ: got parts {list(ours)}, expected {list(theirs)}"
    for place, array in ours.items():
        prefix, wanted = f"{place}: " if place else "", theirs[place]
        # Never broadcast: a (3, 1) result would match a (3,) reference by accident.
        if array.shape != wanted.shape:
            return f"{prefix}shape {array.shape}, expected {wanted.shape}"
        wrong = mismatches(array, wanted, rtol, atol, equal_nan)
        if wrong.any():
            return prefix + describe(array, wanted, wrong)
    return ""


def first_non_finite(value: Any) -> str:
    for place, array in flatten(value).items():
        if array.dtype.kind in "fc" and not np.isfinite(array).all():
            bad = ~np.isfinite(array)
            first = int(np.argmax(bad))
            if array.size == 1:
                return f"{place or 'the value'} is {array.flat[0]}"
            where = place + position(array.shape, first)
            return f"{int(bad.sum())} of {array.size} values are not finite, first {array.flat[first]} at {where}"
    return ""


def summary(value: Any) -> str:
    parts = []
    for place, array in list(flatten(value).items())[:3]:
        shown = np.array2string(array.ravel()[:6], precision=4, separator=", ", max_line_width=999)[1:-1]
        if is_numeric(array) and array.size > 1 and not array.any():
            shown = "all zeros"
        elif array.size > 6:
            shown += ", ..."
        parts.append(f"{place} shape {array.shape}: {shown}".strip() if array.ndim else f"{place} {shown}".strip())
    return "; ".join(parts)[:300]


def numbers_in(values: dict[str, Any]) -> dict[str, Any]:
    """Returns those of these values that are numbers, each as an array."""
    numbers = {}
    for name, value in values.items():
        with suppress(ValueError, TypeError):
            numbers[name] = np.asarray(value, dtype=np.float64)
    return numbers


def save(path: str, values: dict[str, Any]) -> None:
    arrays = {place: array for name, value in values.items() for place, array in flatten(value, name).items()}
    # Objects would need pickle; None, which work() returns by default, is no value at all.
    kept = {
        place: array if array.dtype.kind != "O" else array.astype(str)
        for place, array in arrays.items()
        if array.dtype.kind != "O" or all(isinstance(item, (str, bytes)) for item in array.flat)
    }
    np.savez(path, *kept.values(), names=np.array(list(kept), dtype=str))


def load(file: Any) -> dict[str, Any]:
    with np.load(file, allow_pickle=False) as stored:
        return {str(name): stored[f"arr_{index}"] for index, name in enumerate(stored["names"])}


def save_json(path: str, value: Any) -> None:
    """Saves a value as JSON, because pickles do not travel between NumPy versions."""
    with open(path, "w", encoding="utf-8") as file:
        json.dump(value, file, default=lambda item: to_array(item).tolist())


def load_json(path: str) -> Any:
    with open(path, encoding="utf-8") as file:
        return json.load(file)
