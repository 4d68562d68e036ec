"""Lists a release's names and their shapes, for the API index. atlas/api.py says how a shape is written."""

from __future__ import annotations

import glob
import importlib
import inspect
import os
import pkgutil
import re
import sys
from collections import deque
from contextlib import suppress
from typing import Any

from . import api_keywords

_ROOTS = {"tf": "tensorflow", "keras": "keras", "np": "numpy"}
_GENERATED = re.compile(r"\._api\b|keras\.api\b|\._tf_keras\b|\.summary\._tf\b")
_NOT_LISTED = re.compile(
    r"(_test|_pb2|_pb2_grpc|\.tests?|\.benchmarks?|\.tools|\.setup|\.conftest|\.distutils|\.f2py|\.examples)$"
    r"|^tf\.(core|compiler|tsl|security|include|\w+\.python)$|compat\.v[12]\.compat\.v[12]$"
)
# Projects do import from these. Only their names are kept.
_PRIVATE = re.compile(r"(tf\.python|keras\.src|np)\b")
_STARS = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**"}
_MISSING = object()


def survey(earlier: dict[str, list[str]], keywords: dict[str, dict[str, str]], package: str = "") -> dict[str, Any]:
    """Returns each name's shape, and TensorFlow's requirements.

    `earlier` holds other releases' names by parent. Each is asked for, since `dir` leaves some out.
    With a `package`, "keras" or "numpy", only the names that it supplies are listed.
    """
    import tensorflow as tf

    walk = _Walk(earlier, keywords)
    if package == "keras":
        walk.shapes["tf"] = "module"
        walk.add_child("tf", tf, "keras")
    walk.run([root for root, name in _ROOTS.items() if package in ("", name)])
    site_packages = os.path.dirname(os.path.dirname(importlib.import_module("numpy").__file__ or ""))
    requires = []
    for path in glob.glob(os.path.join(site_packages, f"tensorflow*-{tf.version.VERSION}*.dist-info", "METADATA")):
        if re.match(r"tensorflow(_cpu)?-", os.path.basename(os.path.dirname(path))):
            with open(path, encoding="utf-8") as file:
                requires += re.findall(r"(?m)^Requires-Dist: (?!.*extra ==)(.*)", file.read())
    return {"names": walk.shapes, "requires": requires}


class _Walk:
    def __init__(self, earlier: dict[str, list[str]], keywords: dict[str, dict[str, str]]) -> None:
        self.shapes: dict[str, str] = {}
        self._earlier = earlier
        self._keywords = keywords
        self._classes: dict[int, tuple[str, Any]] = {}
        # Each entry keeps its function alive, so that the id is not used again.
        self._signatures: dict[tuple[int, bool], tuple[str, Any]] = {}
        # Usual names come first, so that a class's members are listed under one of those.
        self._waiting: list[deque[tuple[str, Any]]] = [deque() for _ in range(4)]

    def run(self, roots: list[str]) -> None:
        for name in roots:
            module = _imported(name)
            if module is not _MISSING:
                self._waiting[_turn(name)].append((name, module))
        while any(self._waiting):
            path, module = next(filter(None, self._waiting)).popleft()
            self.shapes[path] = "module"
            for name in sorted({*_listed(path, module), *self._earlier.get(path, ())}):
                self.add_child(path, module, name)

    def add_child(self, parent: str, module: Any, name: str) -> None:
        path = f"{parent}.{name}"
        value = _attribute(module, name)
        if value is _MISSING and not _NOT_LISTED.search(path):
            value = _imported(path)
        if value is _MISSING:
            return
        if inspect.ismodule(value):
            if _belongs(path, module, value):
                self._waiting[_turn(path)].append((path, value))
            else:
                self.shapes[path] = "value"
        elif _PRIVATE.match(path) and id(value) not in self._classes:
            self.shapes[path] = "value"
        elif inspect.isclass(value):
            self._class(path, value)
        else:
            self.shapes[path] = f"function{self._signature(value)}" if callable(value) else "value"

    def _class(self, path: str, kind: Any) -> None:
        first, _ = self._classes.setdefault(id(kind), (path, kind))
        if first != path:
            self.shapes[path] = f"={first}"
            return
        tried, instance = api_keywords.of_class(path, kind, self._keywords.get(path, {}))
        signature = self._signature(kind.__init__, True) if inspect.isfunction(kind.__init__) else self._signature(kind)
        self.shapes[path] = f"{'class' if instance is None else 'built class'}{signature}{tried}"
        own = {*_names(kind), *getattr(instance, "__dict__", ()), *self._earlier.get(path, ())}
        for name in sorted(name for name in own if not name.startswith("_")):
            member = _attribute(kind, name)
            if inspect.isroutine(member):
                is_plain = inspect.isfunction(member) and not _is_static(kind, name)
                tried = api_keywords.of_method(path, name, instance, self._keywords.get(f"{path}.{name}", {}))
                self.shapes[f"{path}.{name}"] = f"function{self._signature(member, is_plain)}{tried}"
            elif member is not _MISSING or (instance is not None and _attribute(instance, name) is not _MISSING):
                self.shapes[f"{path}.{name}"] = "value"

    def _signature(self, function: Any, takes_self: bool = False) -> str:
        key = (id(function), takes_self)
        if key not in self._signatures:
            self._signatures[key] = (_signature(function, takes_self), function)
        return self._signatures[key][0]


def _turn(path: str) -> int:
    """Returns which queue a module waits in. Lower numbers are walked first."""
    if _PRIVATE.match(path) or ".compat" in path:
        return 3
    return 0 if path.startswith("tf.keras") else 1 if path.startswith("tf") else 2


def _signature(function: Any, takes_self: bool) -> str:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except Exception:
        return ""
    if takes_self and parameters and parameters[0].kind != parameters[0].VAR_POSITIONAL:
        del parameters[0]
    words: list[str] = []
    for parameter in parameters:
        if parameter.kind == parameter.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        default = "" if parameter.default is parameter.empty else f"={_literal(parameter.default)}"
        words.append(_STARS.get(parameter.kind.name, "") + parameter.name + default)
    return f"({', '.join(words)})"


def _literal(value: Any) -> str:
    if type(value).__name__ == "DType":
        return repr(value.name)
    if type(value) in (tuple, list):
        return f"[{', '.join(map(_literal, value))}]"
    is_plain = value is None or type(value) in (bool, int, str) or (type(value) is float and abs(value) < 1e308)
    return repr(value) if is_plain and len(repr(value)) < 60 else "..."


def _is_static(kind: Any, name: str) -> bool:
    return isinstance(inspect.getattr_static(kind, name, None), staticmethod)


def _attribute(holder: Any, name: str) -> Any:
    try:
        value = getattr(holder, name)
        if "LazyLoader" in type(value).__name__:
            # Keras 3's loader raises on `__name__`, and any loader may have nothing to load.
            getattr(value, "layers", None)
            dir(value)
        return value
    except Exception:
        return _MISSING


def _imported(path: str) -> Any:
    root, dot, rest = path.partition(".")
    try:
        return importlib.import_module(_ROOTS[root] + dot + rest)
    except (Exception, SystemExit):
        return _MISSING


def _names(holder: Any) -> list[str]:
    with suppress(Exception):
        return dir(holder)
    return list(getattr(holder, "__dict__", ()))


def _listed(path: str, module: Any) -> list[str]:
    names = _names(module)
    if path == "tf":
        names += ["python", "keras"]
    elif path == "tf.python":
        # Importing more of its modules could register an operation twice, which aborts.
        names.append("keras")
    elif path.startswith(("keras", "tf.python.keras")) and not path.startswith("keras.src"):
        folders = _attribute(module, "__path__")
        names += [child.name for child in pkgutil.iter_modules([] if folders is _MISSING else list(folders))]
    return [name for name in names if not name.startswith("_") and name.isidentifier()]


def _belongs(path: str, parent: Any, module: Any) -> bool:
    """Whether to list a module's names. A module that its parent only imports for its own use is left out."""
    if _NOT_LISTED.search(path) or path.count(".") > (1 if path.startswith("np") else 7):
        return False
    is_usual = not _PRIVATE.match(path) and path.rpartition(".")[2] not in path.split(".")[:-1]
    if "LazyLoader" in type(module).__name__:
        return is_usual
    name, above = (
        str(_attribute(holder, "__name__")).replace("tensorflow_core", "tensorflow") for holder in (module, parent)
    )
    root, _, rest = path.partition(".")
    if name == f"{_ROOTS[root]}.{rest}" or name == f"{above}.{path.rpartition('.')[2]}":
        return True
    is_api = bool(_GENERATED.search(name)) or (name.startswith(("tensorflow.", "keras.")) and _is_generated(module))
    return is_usual and (is_api or sys.modules.get(f"{_ROOTS[root]}.{rest}") is module)


def _is_generated(module: Any) -> bool:
    return bool(re.search(r"Public API for|AUTOGENERATED|autogenerated", str(_attribute(module, "__doc__"))))
