"""Imports some modules from text that the controller gives, and not from their files, which are never changed."""

from __future__ import annotations

import importlib.util
import json
import linecache
import os
import sys
import sysconfig
from importlib.machinery import SourceFileLoader
from types import FrameType
from typing import Any

from . import failures, owners
from .events import emit
from .missing import steps_of

# What code raises when it does not fit its surroundings.
_MISFITS = (TypeError, AttributeError, NameError, ImportError, LookupError)


def _installed(name: str) -> str:
    return os.path.normpath(os.path.join(sysconfig.get_paths()["purelib"], name))


def install(texts: dict[str, str]) -> None:
    """Has these texts imported in place of installed files. `texts` is keyed by path under site-packages."""
    names = {_installed(name): name for name in texts}
    usual = SourceFileLoader.get_code

    def get_code(loader: Any, module: str) -> Any:
        if loader.path not in names:
            return usual(loader, module)
        text = texts[names[loader.path]]
        # AutoGraph and tracebacks read the source. With no time, the entry is never checked against the file.
        linecache.cache[loader.path] = (len(text), None, text.splitlines(True), loader.path)
        return compile(text, loader.path, "exec", dont_inherit=True)

    def report(error: BaseException) -> None:
        frames = (step for cause in (error, error.__context__) if cause for step in steps_of(cause))
        places = [(names.get(step.tb_frame.f_code.co_filename), step.tb_lineno) for step in frames]
        emit({"note": {"raised_through": [place for place in places if place[0]][-8:]}})

    type.__setattr__(SourceFileLoader, "get_code", get_code)
    sys.meta_path.append(_NewModules(set(names)))
    failures.listeners.append(report)


def report_misfits() -> None:
    """Reports each of the `_MISFITS` that reaches the user's code, which may catch the exception and still pass."""
    seen: set[str] = set()

    def in_users_code(frame: FrameType, event: str, value: Any) -> Any:
        if event == "exception" and issubclass(value[0], _MISFITS) and value[0].__name__ not in seen:
            seen.add(value[0].__name__)
            emit({"note": {"misfits": sorted(seen)}})
        return in_users_code

    def on_call(frame: FrameType, event: str, value: Any) -> Any:
        if owners.of_file(frame.f_code.co_filename) != owners.USER:
            return None
        frame.f_trace_lines = False
        return in_users_code

    sys.settrace(on_call)


class _NewModules:
    def __init__(self, paths: set[str]) -> None:
        self._paths = paths

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        stem = _installed(name.replace(".", os.sep))
        found = next((file for file in (f"{stem}.py", os.path.join(stem, "__init__.py")) if file in self._paths), None)
        return found and importlib.util.spec_from_file_location(name, found)


def save_sources(names: list[str], folder: str) -> None:
    sources = {}
    for name in filter(lambda name: os.path.isfile(_installed(name)), names):
        with open(_installed(name), "rb") as file:
            sources[name] = importlib.util.decode_source(file.read())
    with open(os.path.join(folder, "sources.json"), "w", encoding="utf-8") as saved:
        json.dump(sources, saved)
