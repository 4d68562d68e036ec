"""How much disk the cache takes.

Environments are hard links into uv's unpacked wheels, so a linked file is counted once, with its wheel. A walk of a
full cache takes many seconds, so each folder's size is remembered until the folder is next used.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from harness import system
from harness.files import read_json, write_json

UNPACKED_WHEELS = "uv/archive-v*/*"
INSTALLED_METADATA = "lib/python*/site-packages/*.dist-info/METADATA"
# The most bytecode that an environment or an interpreter gains by being used.
_GROWTH_BOUND = 300 * 10**6
# A file's last block, and a folder to hold it.
_MOST_SLACK_PER_FILE = 2 * 4096


def _walk(folder: Path, skip: str = "") -> Iterator[tuple[str, os.stat_result, bool]]:
    pending = [str(folder)]
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                with suppress(OSError):
                    is_folder = entry.is_dir(follow_symlinks=False)
                    # On Windows, `entry.stat` does not count links.
                    yield entry.name, os.lstat(entry), is_folder
                    if is_folder and not (skip and entry.name.startswith(skip)):
                        pending.append(entry.path)


def _measure(folder: Path) -> int:
    is_linked = folder.parent.name == "envs"
    # Bytecode may be shared too, but with other environments and not with a wheel.
    return sum(
        system.bytes_on_disk(stat)
        for name, stat, is_folder in _walk(folder)
        if not is_linked or is_folder or stat.st_nlink == 1 or name.endswith(".pyc")
    )


def _upper_bound(folder: Path) -> int | None:
    """Bounds the size of an unpacked wheel or a linked environment without walking it. None for any other folder."""
    with suppress(OSError, ValueError):
        if folder.parent.name == "envs":
            links = [metadata.stat().st_nlink for metadata in folder.glob(INSTALLED_METADATA)]
            return _GROWTH_BOUND if links and min(links) > 1 else None
        if folder.parent.name.startswith("archive-v"):
            (record,) = folder.glob("*.dist-info/RECORD")
            rows = record.read_bytes().splitlines()
            return sum(int(row.rpartition(b",")[2] or 0) + _MOST_SLACK_PER_FILE for row in rows)
    return None


def is_unlinked(wheel: Path) -> bool:
    """Whether no environment holds this unpacked wheel."""
    return all(metadata.stat().st_nlink == 1 for metadata in wheel.glob("*.dist-info/METADATA"))


class Usage:
    """The sizes of the cache's folders. The caller holds the cache's lock."""

    def __init__(self, root: Path) -> None:
        self._root = root
        stored = read_json(root / "sizes.json")
        # Folder -> [when it was last changed or used, bytes].
        self._known: dict[str, list[int]] = stored if isinstance(stored, dict) else {}
        self._current: dict[str, list[int]] = {}

    def _size(self, folder: Path, roughly: bool) -> int:
        name = folder.relative_to(self._root).as_posix()
        try:
            changed = folder.stat().st_mtime_ns
        except OSError:
            return 0
        known = self._known.get(name)
        if known and known[0] != changed and roughly and name.startswith(("envs/", "conda/")):
            self._current[name] = known
            return known[1] + _GROWTH_BOUND
        if not known and roughly and (bound := _upper_bound(folder)):
            return bound
        if not known or known[0] != changed:
            known = self._known[name] = [changed, _measure(folder)]
        self._current[name] = known
        return known[1]

    def total(self, entries: Sequence[str], *, roughly: bool = False) -> int:
        """Returns the cache's size in bytes, or more. With `roughly` it walks less, and may be well over."""
        self._current = {}
        folders = [*(self._root / name for name in entries), *self._root.glob(UNPACKED_WHEELS)]
        rest = (_walk(self._root / name, skip="archive-v") for name in ("uv", "resolutions", "index"))
        total = sum(self._size(folder, roughly) for folder in folders)
        write_json(self._root / "sizes.json", self._current)
        return total + sum(system.bytes_on_disk(stat) for found in rest for _, stat, _ in found)

    def forget(self, name: str) -> None:
        self._known.pop(name, None)
        write_json(self._root / "sizes.json", self._known)
