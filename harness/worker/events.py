"""Tells the controller what has happened so far. A line is on disk at once, so it survives a crash."""

from __future__ import annotations

import json
from typing import Any

_path = ""


def send_to(path: str) -> None:
    global _path
    _path = path


def emit(event: str, **fields: Any) -> None:
    if not _path:  # A scenario's code is being run by hand.
        return
    with open(_path, "a", encoding="utf-8") as file:
        file.write(json.dumps({"event": event, **fields}, default=_plain) + "\n")


def _plain(value: Any) -> Any:
    value = value.numpy() if hasattr(value, "numpy") else value
    return value.tolist() if hasattr(value, "tolist") else repr(value)
