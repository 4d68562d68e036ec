"""Finds a CPython of a given minor version: on the machine if one fits, from conda-forge otherwise."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from harness.envs import conda
from harness.envs.cache import STAMP, Cache
from harness.progress import Progress

# Source builds often lack these modules, and TensorFlow or its neighbours import them.
_FITNESS = (
    "import sys, ssl, ctypes, zlib, bz2, sqlite3, platform\n"
    "if sys.version_info < (3, 12): import distutils.core\n"
    "assert platform.python_implementation() == 'CPython' and sys.maxsize > 2**32\n"
    "print('%d.%d' % sys.version_info[:2]); print(getattr(sys, '_base_executable', sys.executable))"
)


def _candidates(minor: str) -> Iterator[Path]:
    if minor == "{}.{}".format(*sys.version_info):
        yield Path(sys.executable)
    # pyenv's shims answer only for active versions, so look in its folder too.
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    yield from sorted(pyenv.glob(f"versions/{minor}.*/bin/python"), reverse=True)
    managed = Path(os.environ.get("UV_PYTHON_INSTALL_DIR") or Path.home() / ".local/share/uv/python")
    yield from sorted(managed.glob(f"cpython-{minor}.*/bin/python"), reverse=True)
    yield from filter(Path.exists, (Path(folder) / f"python{minor}" for folder in os.get_exec_path()))


@cache
def on_this_machine(minor: str) -> Path | None:
    if os.environ.get("TENSORBISECT_PYTHONS") == "conda-forge":
        return None
    for candidate in _candidates(minor):
        try:
            done = subprocess.run(
                [candidate, "-I", "-S", "-c", _FITNESS], capture_output=True, text=True, timeout=30, check=True
            )
        except (OSError, subprocess.SubprocessError):
            continue
        version, _, executable = done.stdout.strip().partition("\n")
        if version == minor:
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
        yield prefix / ("python.exe" if os.name == "nt" else "bin/python")
