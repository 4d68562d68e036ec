"""Imports TensorFlow once, then forks a child for each job. Linux and CPU only."""

from __future__ import annotations

import array
import atexit
import ctypes
import gc
import json
import os
import signal
import socket
import sys
import tempfile
import threading
from contextlib import suppress
from typing import Any

from . import bytecode, events, guard, startup, supervise

assert sys.platform == "linux"

_MESSAGE_BYTES = 1 << 16


def serve(control_fd: int, events_path: str) -> str:
    """Serves requests until the controller goes. Returns only in a forked child, with the path of the child's job."""
    control = socket.socket(fileno=control_fd)
    events.send_to(events_path)
    startup.watch_import(startup.report)
    gc.disable()
    import tensorflow  # noqa: F401

    # Children then neither copy nor collect the parent's objects.
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    control.send(b"ready")
    while True:
        descriptors = array.array("i")
        message, ancillary, _, _ = control.recvmsg(_MESSAGE_BYTES, socket.CMSG_LEN(3 * descriptors.itemsize))
        if not message:
            os._exit(0)
        descriptors.frombytes(ancillary[0][2])
        sys.stdout.flush()
        sys.stderr.flush()
        if os.fork() == 0:
            control.close()
            return _supervised_child(json.loads(message), *descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


def _supervised_child(request: dict[str, str], link: int, stdout: int, stderr: int) -> str:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    mark = supervise.prepare()
    child = os.fork()
    if child:
        try:
            os.write(link, b"%d\n" % os.getpid())
        finally:
            status = supervise.watch(child, link, mark)
            try:
                os.write(link, b"%d\n" % status)
            finally:
                os._exit(0)
    os.setpgid(0, 0)
    os.dup2(stdout, 1)
    os.dup2(stderr, 2)
    for descriptor in (link, stdout, stderr):
        os.close(descriptor)
    job = request.pop("job")
    os.chdir(request.pop("cwd"))
    plan = request.pop("plan")
    if plan:
        guard.enter(plan)
    os.environ.update(request)
    tempfile.tempdir = None
    bytecode.divert()
    return job


def leave(code: Any) -> None:
    """Shuts down all that the target made, as the interpreter would, so that a crash at exit still shows.

    The thousands of modules that came from the parent are left standing: freeing them takes longer than most targets.
    """
    if code is not None and not isinstance(code, int):
        print(code, file=sys.stderr)
        code = 1
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    del sys.modules["__main__"]
    gc.collect()
    modules = sys.modules
    context = modules.get("tensorflow.python.eager.context") or modules.get("tensorflow_core.python.eager.context")
    if context:
        context._context = None  # type: ignore[attr-defined]
    gc.collect()
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
    # C's exit, unlike os._exit, runs the destructors of TensorFlow's libraries.
    ctypes.PyDLL(None).exit(code or 0)
