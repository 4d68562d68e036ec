"""Spares a run the copy of a large file that it only maps.

`np.memmap` opens its file for writing unless told otherwise, and an overlay answers that by copying the whole file.
So the file is first mapped privately. That is the same thing for as long as nothing is written to the map. If this
process cannot say at its end that nothing was, the controller repeats the run with a true map.
"""

from __future__ import annotations

import atexit
import functools
import os
import re
import sys
from typing import Any

from . import imports
from .events import emit

# The private maps stay open until the process ends, when the kernel is asked whether any was written to.
_maps: list[Any] = []
_has_forked = False


def install(least_bytes: int, except_below: list[str]) -> None:
    imports.after("numpy", lambda numpy: _map_privately(numpy.memmap, least_bytes, tuple(except_below)))


def _map_privately(memmap: Any, least_bytes: int, except_below: tuple[str, ...]) -> None:
    usual = memmap.__new__

    @functools.wraps(usual)
    def new(kind: Any, filename: Any, dtype: Any = "uint8", mode: str = "r+", *rest: Any, **options: Any) -> Any:
        path = os.path.realpath(filename) if isinstance(filename, (str, os.PathLike)) else ""
        is_large = os.path.isfile(path) and os.path.getsize(path) > least_bytes and not path.startswith(except_below)
        if is_large and mode in ("r+", "readwrite"):
            try:
                array = usual(kind, filename, dtype, "c", *rest, **options)
            except ValueError:  # The map is longer than the file, which only a true one can extend.
                return usual(kind, filename, dtype, mode, *rest, **options)
            array.mode = "r+"
            _keep(array, path)
            return array
        return usual(kind, filename, dtype, mode, *rest, **options)

    memmap.__new__ = staticmethod(new)


def _keep(array: Any, path: str) -> None:
    if not _maps:
        atexit.register(_report_if_untouched)
        if sys.platform != "win32":
            os.register_at_fork(before=_note_fork)
    _maps.append((array, path, os.stat(path).st_ctime_ns))
    emit({"mapped_privately": os.getpid()})


def _note_fork() -> None:
    """Remembers a fork, since a child's writes to its own private map cannot be seen from here."""
    global _has_forked
    _has_forked = True


def _report_if_untouched() -> None:
    with open("/proc/self/smaps", encoding="utf-8", errors="replace") as file:
        # A page of a private map becomes anonymous, or goes to swap, when it is written to.
        regions = re.findall(r"(?ms)^([0-9a-f]+)-([0-9a-f]+) .*?^Anonymous: +(\d+).*?^Swap: +(\d+)", file.read())
    unwritten = [range(int(start, 16), int(end, 16)) for start, end, *written in regions if written == ["0", "0"]]
    if not _has_forked and all(
        not array._mmap.closed
        and any(array.ctypes.data in region for region in unwritten)
        and os.path.exists(path)
        and os.stat(path).st_ctime_ns == changed
        for array, path, changed in _maps
    ):
        emit({"maps_untouched": os.getpid()})
