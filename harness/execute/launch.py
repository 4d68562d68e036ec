"""Two ways to start a worker: a fresh process, or a fork of one that has imported TensorFlow."""

import json
import os
import select
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Protocol

from harness import processes
from harness.envs.build import Environment
from harness.errors import CancelledError
from harness.execute import variables
from harness.execute.workspace import RunWorkspace, Workspace

IMPORT_LIMIT_SECONDS = 600
MAIN = processes.WORKER / "main.py"


class ForkLostError(Exception):
    """The fork server went away, which says nothing about the target."""


class Worker(Protocol):
    # The supervisor, whose descendants are the target's processes.
    pid: int
    streams: tuple[IO[bytes], IO[bytes]]

    def exit_status(self, wait_seconds: float) -> int | None: ...

    def stop(self) -> None: ...


class FreshWorker:
    def __init__(self, argv: Sequence[str | Path], env: Mapping[str, str], cwd: Path) -> None:
        self._process = processes.spawn(argv, env=env, cwd=cwd)
        assert self._process.stdout and self._process.stderr
        self.pid = self._process.pid
        self.streams = (self._process.stdout, self._process.stderr)

    def exit_status(self, wait_seconds: float) -> int | None:
        return processes.exit_status(self._process, wait_seconds)

    def stop(self) -> None:
        processes.stop(self._process)


class ForkedWorker:
    def __init__(self, control: socket.socket, workspace: RunWorkspace) -> None:
        self._link, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        (out, out_end), (err, err_end) = os.pipe(), os.pipe()
        self.streams: tuple[IO[bytes], IO[bytes]] = (os.fdopen(out, "rb"), os.fdopen(err, "rb"))
        request = {"job": str(workspace.job), "cwd": str(workspace.cwd), "plan": str(workspace.plan or "")}
        request |= variables.of_run(workspace)
        with suppress(OSError):
            if sys.platform != "win32":
                socket.send_fds(control, [json.dumps(request).encode()], [theirs.fileno(), out_end, err_end])
        theirs.close()
        os.close(out_end)
        os.close(err_end)
        self.pid = self._receive()

    def _receive(self) -> int:
        try:
            return int(self._link.recv(64))
        except (OSError, ValueError):
            raise ForkLostError("the fork server stopped answering") from None

    def exit_status(self, wait_seconds: float) -> int | None:
        return self._receive() if select.select([self._link], [], [], wait_seconds)[0] else None

    def stop(self) -> None:
        with suppress(OSError):
            self._link.shutdown(socket.SHUT_WR)
            while self._link.recv(64):
                pass
        self._link.close()


class ForkServer:
    def __init__(self, environment: Environment, workspace: Workspace) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = processes.spawn(
                [environment.python, MAIN, "--serve", str(theirs.fileno()), workspace.events],
                env=variables.usual(workspace, environment),
                cwd=workspace.cwd,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )

    def wait_until_ready(self, cancel: threading.Event) -> bool:
        deadline = time.monotonic() + IMPORT_LIMIT_SECONDS
        while not select.select([self._control], [], [], processes.POLL_SECONDS)[0]:
            if cancel.is_set():
                raise CancelledError
            if time.monotonic() > deadline:
                return False
        return self._control.recv(64) == b"ready"

    def fork(self, workspace: RunWorkspace) -> Worker:
        return ForkedWorker(self._control, workspace)

    def close(self) -> None:
        self._control.close()
        processes.stop(self._process)
