"""Reads this process's own memory use, in bytes. An environment has no psutil."""

from __future__ import annotations

import os
import sys
from contextlib import suppress


def resident_bytes() -> int:
    """Returns the resident memory, or 0 if it cannot be read. On Linux, mapped files are left out."""
    if sys.platform == "win32":
        return _working_set()[1]
    if sys.platform == "darwin":
        with os.popen(f"/bin/ps -o rss= -p {os.getpid()}") as said:
            return int(said.read().strip() or 0) * 1024
    return _status("RssAnon") or _status("VmRSS")


def peak_bytes() -> int:
    if sys.platform == "win32":
        return _working_set()[0]
    import resource

    return _status("VmHWM") or resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _status(field: str) -> int:
    with suppress(OSError), open("/proc/self/status", encoding="utf-8", errors="replace") as status:
        return next((int(line.split()[1]) * 1024 for line in status if line.startswith(field)), 0)
    return 0


if sys.platform == "win32":

    def _working_set() -> tuple[int, int]:
        """Returns the working set's peak size and its present size."""
        import ctypes

        # PROCESS_MEMORY_COUNTERS: two 32-bit fields, then eight sizes.
        counters, this_process = (ctypes.c_uint64 * 9)(), ctypes.c_void_p(-1)
        ctypes.windll.kernel32.K32GetProcessMemoryInfo(this_process, counters, ctypes.sizeof(counters))
        return counters[1], counters[2]
