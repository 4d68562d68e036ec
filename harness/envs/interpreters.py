"""Finds a CPython of a given minor version: on the machine if one fits, from conda-forge otherwise."""

import os
import platform
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from harness import system
from harness.envs import conda
from harness.envs.cache import STAMP, Cache
from harness.log import log
from harness.progress import Progress

# Source builds often lack these modules, and TensorFlow or its neighbours import them.
_FITNESS = (
    "import sys, ssl, ctypes, zlib, bz2, sqlite3, platform\n"
    "if sys.version_info < (3, 12): import distutils.core\n"
    "assert platform.python_implementation() == 'CPython' and sys.maxsize > 2**32\n"
    "print('%d.%d' % sys.version_info[:2], platform.machine()); print(getattr(sys, '_base_executable', sys.executable))"
)


def _candidates(minor: str) -> Iterator[Path]:
    """Yields Pythons in a fixed order. Two builds in one cache would look like a step in a timing."""
    if minor == "{}.{}".format(*sys.version_info):
        yield Path(sys.executable)
    yield from system.installed_pythons(minor)


@cache
def on_this_machine(minor: str) -> Path | None:
    if os.environ.get("TENSORBISECT_PYTHONS") == "conda-forge":
        return None
    for candidate in _candidates(minor):
        try:
            done = subprocess.run(
                [candidate, "-I", "-S", "-X", "utf8", "-c", _FITNESS], capture_output=True, timeout=30, check=True
            )
        except (OSError, subprocess.SubprocessError) as error:
            log.info("Passed over %s, which does not start or lacks a module: %s", candidate, type(error).__name__)
            continue
        kind, _, executable = os.fsdecode(done.stdout).strip().partition(os.linesep)
        # A Mac may hold Intel interpreters beside its own, and the locks' wheels would not fit them.
        if kind == f"{minor} {platform.machine()}":
            return Path(executable).resolve()
    return None


def conda_specs(minor: str) -> list[str]:
    return [f"python={minor}"]


@contextmanager
def interpreter(minor: str, cache: Cache, cancel: threading.Event, progress: Progress) -> Iterator[Path]:
    if found := on_this_machine(minor):
        yield found
        return
    with cache.lease(conda.entry_name(conda_specs(minor))) as prefix:
        if not (prefix / STAMP).exists():
            with progress.activity(f"Downloading Python {minor} from conda-forge"):
                conda.ensure(cache, conda_specs(minor), cancel)
        yield system.python_installed_in(prefix)
