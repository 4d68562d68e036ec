"""On Linux and macOS: runs a command, and ends its process tree when it exits or the controller's lifeline closes."""

from __future__ import annotations

import os
import signal
import sys

assert sys.platform != "win32"

PR_SET_CHILD_SUBREAPER = 36
NOT_FOUND = 127


def prepare() -> str:
    """Turns off core files, and adopts orphans so that even a daemon can be found.

    macOS and qemu cannot adopt. There, descendants inherit a variable to be found by, and its name is returned.
    """
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if _adopt_orphans():
        return ""
    mark = f"TENSORBISECT_RUN_{os.urandom(8).hex()}"
    os.environ[mark] = "1"
    return mark


def _adopt_orphans() -> bool:
    try:
        import ctypes

        return not ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    except (ImportError, AttributeError):
        return False


def watch(child: int, lifeline: int, mark: str) -> int:
    """Waits for `child`, a group leader, ends what it left running, and returns its status as `subprocess` would."""
    import select

    exited, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    while True:
        finished, status = os.waitpid(child, os.WNOHANG)
        if finished:
            break
        if lifeline in select.select([lifeline, exited], [], [])[0]:
            _kill(child)
            status = os.waitpid(child, 0)[1]
            break
        os.read(exited, 512)
    _kill(-child)
    _end_orphans()
    if mark:
        _end_marked(mark)
    return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


def _kill(pid: int) -> None:
    try:  # noqa: SIM105 (contextlib would slow the start of every process)
        os.kill(pid, signal.SIGKILL)
    except OSError:
        pass


def _end_orphans() -> None:
    while True:
        try:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
        except ChildProcessError:
            return
        orphans = _children()
        if not orphans:
            return
        for pid in orphans:
            _kill(pid)
        os.waitpid(-1, 0)


def _end_marked(mark: str) -> None:
    import subprocess
    from contextlib import suppress

    with suppress(OSError):
        listing = subprocess.run(["/bin/ps", "axeww", "-o", "pid=", "-o", "command="], env={}, capture_output=True)
        for pid in (int(line.split()[0]) for line in listing.stdout.splitlines() if f"{mark}=".encode() in line):
            if pid != os.getpid():
                _kill(pid)


def _children() -> list[int]:
    children = []
    for name in filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else []):
        try:
            with open(f"/proc/{name}/stat", "rb") as stat:
                parent = int(stat.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):
            continue
        if parent == os.getpid():
            children.append(int(name))
    return children


def _enter_guard(plan: str) -> None:
    # This file is run by path, and with no folder of its own on sys.path.
    sys.path.append(os.path.dirname(__file__))
    __import__("guard").enter(plan)


def _run(argv: list[str]) -> int:
    mark, plan = prepare(), os.environ.pop("TENSORBISECT_GUARD_PLAN", "")
    child = os.fork()
    if child == 0:
        os.setpgid(0, 0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        if plan:
            _enter_guard(plan)
        try:
            os.execvp(argv[0], argv)
        except OSError as error:
            os.write(2, f"cannot start {argv[0]}: {error.strerror}\n".encode())
            os._exit(NOT_FOUND)
    status = watch(child, 0, mark)
    if status < 0:
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    return status


if __name__ == "__main__":
    os._exit(_run(sys.argv[1:]))
