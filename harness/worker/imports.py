"""Acts when a module is imported, without causing the import, since a script may act before its own."""

from __future__ import annotations

import sys
from importlib.machinery import PathFinder
from typing import Any, Callable

Execute = Callable[[Any], None]


def around(name: str, wrapper: Callable[[Execute, Any], None]) -> None:
    """Calls `wrapper` at a module's first import, with the function that executes the module, and the module."""
    sys.meta_path.insert(0, _ImportHook(name, wrapper))


def after(name: str, then: Callable[[Any], object]) -> None:
    def wrapper(execute: Execute, module: Any) -> None:
        execute(module)
        then(module)

    if name in sys.modules:
        then(sys.modules[name])
    else:
        around(name, wrapper)


class _ImportHook:
    def __init__(self, name: str, wrapper: Callable[[Execute, Any], None]) -> None:
        self._name = name
        self._wrapper = wrapper
        self._is_spent = False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != self._name or self._is_spent:
            return None
        # Another hook may be waiting for the same module.
        later = [hook for hook in sys.meta_path[sys.meta_path.index(self) + 1 :] if isinstance(hook, _ImportHook)]
        specs = (hook.find_spec(name, path) for hook in later)
        spec: Any = next(filter(None, specs), None) or PathFinder.find_spec(name, path)
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module
            spec.loader.exec_module = lambda module: self._import(execute, module)
        return spec

    def _import(self, execute: Execute, module: Any) -> None:
        was_spent, self._is_spent = self._is_spent, True
        if was_spent:
            execute(module)
        else:
            self._wrapper(execute, module)
