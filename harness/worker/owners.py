"""Tells whose code a file holds: the user's, Python's, the worker's, or an installed package's."""

from __future__ import annotations

import os
import sys
from functools import lru_cache
from types import FrameType
from typing import Any

USER, PYTHON, WORKER = "(user)", "(python)", "(worker)"
_HERE = os.path.dirname(os.path.abspath(__file__))
_STANDARD_LIBRARY = os.path.dirname(os.path.realpath(os.__file__))


@lru_cache(maxsize=None)
def of_file(filename: str) -> str:
    """Returns a file's owner. A package goes by the name that it is imported under."""
    path = os.path.realpath(filename)
    _, is_installed, inside = path.rpartition(f"{os.sep}site-packages{os.sep}")
    if filename.startswith(_HERE):
        return WORKER
    if is_installed:
        # `google` only holds other packages, such as protobuf.
        parts = inside.split(os.sep)
        return parts[1 if parts[0] == "google" and len(parts) > 1 else 0].partition(".")[0]
    is_pythons = filename.startswith("<") or path.startswith((_STANDARD_LIBRARY + os.sep, sys.prefix + os.sep))
    return PYTHON if is_pythons else USER


def of_frame(frame: FrameType) -> str:
    """Returns a frame's owner, by the frame's globals: AutoGraph runs converted code from a temporary file."""
    filename = frame.f_code.co_filename
    return of_file(filename if filename.startswith("<") else frame.f_globals.get("__file__") or filename)


def of_module(name: Any) -> str:
    """Returns a module's owner, or "" if the module was never imported."""
    module = sys.modules.get(str(name).partition(".")[0])
    if module is None:
        return ""
    fields = object.__getattribute__(module, "__dict__")
    location = fields.get("__file__") or next(iter(fields.get("__path__", ())), None)
    return of_file(location) if location else PYTHON
