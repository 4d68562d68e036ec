"""Tells the controller what has happened so far. A line is on disk at once, so it survives a crash."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .shapes import WorkerEvent

_path = ""
_open = os.open


def send_to(path: str) -> None:
    global _path
    _path = path


def emit(event: WorkerEvent) -> None:
    if not _path:  # A scenario's code is being run by hand.
        return
    line = json.dumps(event, default=_plain) + "\n"
    # Not `open`, which tests often replace.
    descriptor = _open(_path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    try:
        os.write(descriptor, line.encode())
    finally:
        os.close(descriptor)


def _plain(value: Any) -> Any:
    value = value.numpy() if hasattr(value, "numpy") else value
    return value.tolist() if hasattr(value, "tolist") else repr(value)
