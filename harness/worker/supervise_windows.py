"""Does on Windows what supervise.py does. A job object holds every descendant, and ends with this process."""

from __future__ import annotations

import ctypes
import os
import shutil
import struct
import subprocess
import sys
import threading

assert sys.platform == "win32"

NOT_FOUND = 127
_EXTENDED_LIMITS = 9
_KILL_ON_JOB_CLOSE, _DIE_ON_UNHANDLED_EXCEPTION = 0x2000, 0x400
# A dialog about a crash or a missing DLL would wait for a click, and look like a hang.
_NO_DIALOGS = 0x8003
_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.GetCurrentProcess.restype = ctypes.c_void_p


def _enter_a_job() -> ctypes.c_void_p:
    job = ctypes.c_void_p(_kernel.CreateJobObjectW(None, None))
    # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with only its flags set.
    limits = struct.pack("16xI124x", _KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION)
    if not (
        _kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, len(limits))
        and _kernel.AssignProcessToJobObject(job, ctypes.c_void_p(_kernel.GetCurrentProcess()))
    ):
        raise ctypes.WinError(ctypes.get_last_error())
    return job


def _run(argv: list[str]) -> None:
    job = _enter_a_job()
    _kernel.SetErrorMode(_NO_DIALOGS)

    def end_all(status: int) -> None:
        """Ends every process of the job, this one too. A crash's status is too large for `os._exit`."""
        _kernel.TerminateJobObject(job, ctypes.c_uint(status))

    def watch_lifeline() -> None:
        os.read(0, 1)
        end_all(1)

    try:
        # Left to itself, Windows looks beside this interpreter before it looks on PATH.
        child = subprocess.Popen([shutil.which(argv[0]) or argv[0], *argv[1:]], stdin=subprocess.DEVNULL)
    except OSError as error:
        os.write(2, f"cannot start {argv[0]}: {error.strerror}\n".encode())
        os._exit(NOT_FOUND)
    threading.Thread(target=watch_lifeline, daemon=True).start()
    end_all(child.wait())


if __name__ == "__main__":
    _run(sys.argv[1:])
