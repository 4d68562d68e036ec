"""Records the values that a rewritten project reports: their types, or their numbers. See scan/instrument.py.

A value is only looked at through its class, so that no `__getattr__` or property of the project's is run.
"""

from __future__ import annotations

import builtins
import itertools
import json
import os
import pathlib
import sys
import types
from typing import TYPE_CHECKING, Any, Callable

from . import tests

if TYPE_CHECKING:
    from .shapes import SeenValue

REPORT = "__tensorbisect_report__"
FILE = "observed.jsonl"
# After this many values, an expression reports only one of a new type.
_DESCRIBED = 40
# After this many, it reports nothing more.
_MAX_VISITS = 20_000
_MAX_ITEMS = 30
_MAX_DEPTH = 3
_MAX_TEXT = 200
_MAX_ELEMENTS = 10**6
_NAMED = (type, types.ModuleType)
# Tests often replace these.
_write, _as_json = os.write, json.dumps


class _Reporters(dict):  # type: ignore[type-arg]
    """By an expression's number, the function that is given its value, in a list of one, and returns the value."""

    def __init__(self, folder: str, record: Callable[[_Reporters, int, Any], None]) -> None:
        super().__init__()
        self._file = os.open(os.path.join(folder, FILE), os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        self._record = record
        self._written: set[str] = set()

    def __missing__(self, site: int) -> Callable[[list[Any]], Any]:
        visits = itertools.count()

        def report(holder: list[Any]) -> Any:
            self._record(self, site, holder[0])
            if next(visits) > _MAX_VISITS:
                # The same result at the speed of C, so that a hot loop is not slowed for long.
                self[site] = list.pop
            return holder[0]

        # AutoGraph calls a function that has this as it is.
        vars(report)["autograph_info__"] = None
        self[site] = report
        return report

    def emit(self, record: object) -> None:
        line = _as_json(record)
        if line not in self._written:
            self._written.add(line)
            _write(self._file, f"{line}\n".encode())


def watch_types(folder: str) -> None:
    counts: dict[tuple[int, int], int] = {}

    def record(reporters: _Reporters, site: int, value: Any) -> None:
        kind = type(value)
        key = site, id(value if issubclass(kind, _NAMED) else kind)
        counts[key] = counts.get(key, 0) + 1
        if counts[key] <= _DESCRIBED:
            reporters.emit([site, _described(value, _MAX_DEPTH)])

    setattr(builtins, REPORT, _Reporters(folder, record))


def watch_numbers(folder: str) -> None:
    done: set[tuple[str, int]] = set()

    def record(reporters: _Reporters, site: int, value: Any) -> None:
        summary = None if (tests.current, site) in done else _summary(value)
        if summary:
            done.add((tests.current, site))
            reporters.emit([tests.current, site, summary])

    setattr(builtins, REPORT, _Reporters(folder, record))


def _described(value: Any, depth: int) -> SeenValue:
    kind = type(value)
    if value is None or kind in (bool, int, float):
        # Only whether a number is 0 matters, and there is no end to the others.
        return {"kind": "constant", "constant": value and kind(1)}
    if kind is str or issubclass(kind, pathlib.PurePath):
        return {"kind": "constant", "constant": str(value)[-_MAX_TEXT:]}
    if kind is dict and depth:
        keys = [key for key in list(value)[:_MAX_ITEMS] if type(key) is str]
        return {"kind": "dict", "keys": keys, "items": [_described(value.get(key), depth - 1) for key in keys]}
    for sequence in (list, tuple):
        if issubclass(kind, sequence) and depth:
            items = sequence.__getitem__(value, slice(_MAX_ITEMS))
            return {"kind": sequence.__name__, "items": [_described(item, depth - 1) for item in items]}
    if issubclass(kind, types.ModuleType):
        name = str(object.__getattribute__(value, "__dict__").get("__name__", ""))
        return {"kind": "module", "names": [name] if "." in name or name in ("tensorflow", "keras", "numpy") else []}
    if kind in (types.FunctionType, types.MethodType):
        return {"kind": "function", "names": _exported(value) if kind is types.FunctionType else []}
    return _of_class(value, "class") if issubclass(kind, type) else _of_class(kind, "instance")


def _of_class(kind: type, role: str) -> SeenValue:
    module = sys.modules.get(str(kind.__module__))
    file = str(object.__getattribute__(module, "__dict__").get("__file__", "")) if module else ""
    names: list[str] = []
    for base in kind.__mro__ if role == "instance" else (kind,):
        is_unexported = base.__name__ in ("KerasTensor", "Node") and _is_keras(base)
        names = names or ([base.__name__] if is_unexported else _exported(base))
    return {"kind": role, "names": names, "file": file, "own_name": kind.__name__}


def _is_keras(thing: Any) -> bool:
    """Whether it belongs to `tf.keras`, and not to `tf_keras` or to the copy that TensorFlow has kept since 2.6."""
    module = str(thing.__module__)
    return module.startswith("keras.") or (".python.keras." in module and "keras" not in sys.modules)


def _exported(thing: Any) -> list[str]:
    """Returns the public names of a class or a function, which TensorFlow and Keras note on each."""
    notes = vars(thing)
    of_keras = notes.get("_keras_api_names") or notes.get("_api_export_path") or ()
    if of_keras:
        paths = [of_keras] if isinstance(of_keras, str) else list(of_keras)
        return [f"tensorflow.{path}" for path in paths if _is_keras(thing) and "__internal__" not in path]
    usual = [f"tensorflow.{path}" for path in notes.get("_tf_api_names", ()) if "__internal__" not in path]
    return usual or [f"tensorflow.compat.v1.{path}" for path in notes.get("_tf_api_names_v1", ())]


def _summary(value: Any) -> list[float] | None:
    """Returns a number, or an array's mean magnitude, a mean that depends on the order, and its size."""
    kind, np = type(value), sys.modules.get("numpy")
    if kind is float:
        return [value]
    if np is None:
        return None
    if kind.__name__ == "EagerTensor" and (value.dtype.is_floating or value.dtype.is_integer):
        value = value.numpy()
    elif kind in (list, tuple) and value and all(type(item) is float for item in value):
        value = np.asarray(value)
    elif not (kind is np.ndarray or issubclass(kind, np.generic)):
        return None
    if value.dtype.kind not in "fiu" or not 0 < value.size <= _MAX_ELEMENTS:
        return None
    with np.errstate(all="ignore"):
        flat = np.asarray(value, "float64").ravel()
        weighted = np.abs(flat) * np.linspace(1, 2, flat.size)
        return [float(flat[0])] if flat.size == 1 else [float(np.abs(flat).mean()), float(weighted.mean()), flat.size]
