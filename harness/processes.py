"""Child processes that cannot outlive the controller.

Each runs under a supervisor, which ends the whole process tree when its standard input closes.
The kernel closes that pipe even when the controller is killed.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from harness import system
from harness.errors import CancelledError
from harness.log import log
from harness.secrecy import HIDDEN, Secrets, is_secret, is_secret_name, secrets_in_words
from harness.text import one_line, shorten

WORKER = Path(__file__).parent / "worker"
POLL_SECONDS = 0.05
# Characters of a command, and of its standard error.
_MOST_LOGGED = 3000


def spawn(
    argv: Sequence[str | Path],
    *,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    stdout: int | IO[bytes] = subprocess.PIPE,
    stderr: int | IO[bytes] = subprocess.PIPE,
    pass_fds: Sequence[int] = (),
) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-I", "-S", str(WORKER / system.SUPERVISOR), *map(str, argv)],
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=stderr,
        env=None if env is None else {**system.vital_variables(), **env},
        cwd=cwd,
        pass_fds=pass_fds,
        # Ctrl-C must reach the controller alone, and never be read as a crash.
        **system.out_of_reach_of_ctrl_c(),
    )


def stop(process: subprocess.Popen[bytes]) -> None:
    if process.stdin:
        process.stdin.close()
    process.wait()


def exit_status(process: subprocess.Popen[bytes], wait_seconds: float) -> int | None:
    try:
        return process.wait(wait_seconds)
    except subprocess.TimeoutExpired:
        return None


def run_quietly(
    argv: Sequence[str | Path], cancel: threading.Event, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """Runs a helper program to its end, logs it, and returns its output. This is never for a target's own code."""
    started = time.monotonic()
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        process = spawn(argv, env=env, stdout=out, stderr=err)
        try:
            while exit_status(process, POLL_SECONDS) is None:
                if cancel.is_set():
                    log.info("Stopped %s after %.2f s", argv[0], time.monotonic() - started)
                    raise CancelledError
        finally:
            stop(process)
        out.seek(0)
        err.seek(0)
        stdout, stderr = (stream.read().decode(errors="replace") for stream in (out, err))
    seconds, words = time.monotonic() - started, list(map(str, argv))
    secrets = _secrets_given_to(words, env or {})
    command = shorten(one_line(secrets.hide_whole(" ".join(words), least=1)), _MOST_LOGGED)
    said = f"\n{secrets.hide(stderr)[-_MOST_LOGGED:].rstrip()}" if process.returncode else ""
    log.info("Exit status %d after %.2f s: %s%s", process.returncode, seconds, command, said)
    return subprocess.CompletedProcess(words, process.returncode, stdout, stderr)


def _secrets_given_to(words: Sequence[str], env: Mapping[str, str]) -> Secrets:
    """Finds the secrets that a program could print. A package's build may print a password without its address."""
    variables = {*os.environ.items(), *env.items()}
    found = [value for name, value in variables if is_secret_name(name) and is_secret(name, value)]
    found += secrets_in_words([*words, *(value for _, value in variables if "://" in value)])
    return Secrets(dict.fromkeys([*found, *map(unquote, found)], HIDDEN))
