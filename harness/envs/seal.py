"""Notices when anything has changed an installed file.

Every installed file is given one fixed time. Environments share files with each other and with uv's cache by hard
link, so a write through any of them shows in all.
"""

import base64
import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from harness.envs.installed import hashes_in, hashes_of

# Python trusts bytecode whose source has the same size and time, so equal sources are given one time.
SHARED_TIME = 1_600_000_000
# TensorFlow's C++ headers are half of an environment's files, and Python never reads them.
_HEADERS = "tensorflow/include"
# Threads that walk at once pass the interpreter's lock back and forth at every file, and all finish later.
_walking = threading.Lock()


def _files(folder: Path) -> Iterator[os.DirEntry[str]]:
    """Lists the files in an environment's folders, without headers, and without bytecode, which runs add."""
    left_out = (f"{os.sep}__pycache__", os.sep + os.path.normpath(_HEADERS))
    waiting = [entry.path for entry in os.scandir(folder) if entry.is_dir(follow_symlinks=False)]
    while waiting:
        with os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield entry
                elif not entry.path.endswith(left_out):
                    waiting.append(entry.path)


def fingerprint(environment: Path) -> str:
    """Returns a text that changes when a file is written, added or removed."""
    with _walking, suppress(OSError):
        stats = [entry.stat(follow_symlinks=False) for entry in _files(environment)]
        return f"{len(stats)} {sum(stat.st_size for stat in stats)} {sum(stat.st_mtime_ns for stat in stats)}"
    return ""


def edited_wheels(site_packages: Path) -> list[str]:
    """Returns the dist-info names of the wheels that were once sealed in uv's cache, and have changed since."""
    edited = []
    for info in site_packages.glob("*.dist-info"):
        if _is_sealed(info / "METADATA"):
            watched = (name for name in hashes_of(info) if not name.startswith(f"{_HEADERS}/"))
            suspects = [name for name in watched if not _is_sealed(f"{site_packages}/{name}")]
            # An installer writes some files afresh, and two wheels may hold one path.
            claimed = hashes_in(site_packages) if any(".dist-info/" not in name for name in suspects) else {}
            if any(name in claimed and not _has_hash(site_packages / name, claimed[name]) for name in suspects):
                edited.append(info.name)
    return edited


def seal(site_packages: Path) -> None:
    """Gives every file the fixed time. Each wheel's METADATA comes last, since it says that the rest is sealed."""
    own = (entry for entry in os.scandir(site_packages) if entry.is_file(follow_symlinks=False))
    for entry in sorted((*own, *_files(site_packages)), key=lambda entry: entry.name == "METADATA"):
        if not entry.is_symlink():
            os.utime(entry, (SHARED_TIME, SHARED_TIME))


def _is_sealed(path: str | Path) -> bool:
    with suppress(OSError):
        return os.stat(path).st_mtime == SHARED_TIME
    return False


def _has_hash(path: Path, recorded: str) -> bool:
    algorithm, _, expected = recorded.partition("=")
    with suppress(OSError, ValueError), path.open("rb") as file:
        found = hashlib.file_digest(file, algorithm).digest()
        return expected.rstrip("=") in (base64.urlsafe_b64encode(found).decode().rstrip("="), found.hex())
    return False
