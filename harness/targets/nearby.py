"""The files around a target: those that a run gets copies of, and those that are too many or too large."""

import os
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from harness.processes import WORKER
from harness.targets.case import Case
from harness.targets.named_files import LARGE_BYTES

_MB = 2**20
# (entries, bytes) that are taken of a script's folder, of a command's, and of a scenario's or the project around any.
_OWN, _COMMANDS, _AROUND = (5_000, 200 * _MB), (20_000, 500 * _MB), (1_000, 50 * _MB)
# Of what is taken, this much is cheap enough to copy afresh for every run.
SMALL_FILE_BYTES, _SMALL_IN_ALL_BYTES = 8 * _MB, 32 * _MB
_TOOLS_FOLDERS = (".git", ".hg", ".tox", ".nox", "node_modules", ".mypy_cache", ".ruff_cache", ".pytest_cache")
_MARKS_AN_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}
_MARKS_A_TOOLS_FOLDER = {*_MARKS_AN_ENVIRONMENT, ".tensorbisect", "tensorbisect-cache.json"}
_MARKS_A_PROJECT = (".git", "pyproject.toml", "setup.py")


@dataclass
class Nearby:
    """The files and folders around a target. Every path here is real: it passes through no link."""

    # The top of each tree that was looked through.
    tops: set[Path] = field(default_factory=set)
    # The folders that hold what was taken, with all above them.
    folders: set[Path] = field(default_factory=set)
    small_files: set[Path] = field(default_factory=set)
    large_files: set[Path] = field(default_factory=set)
    # Files and folders that were past the allowance.
    left_out: set[Path] = field(default_factory=set)
    _small_bytes: int = 0

    @property
    def files(self) -> set[Path]:
        return self.small_files | self.large_files

    def add_folder(self, folder: Path) -> None:
        if folder not in self.folders:
            self.folders.update((folder, *folder.parents))

    def add_file(self, path: Path, size: int) -> None:
        self.add_folder(path.parent)
        if path in self.small_files or path in self.large_files:
            return
        if size <= SMALL_FILE_BYTES and self._small_bytes + size <= _SMALL_IN_ALL_BYTES:
            self._small_bytes += size
            self.small_files.add(path)
        else:
            self.large_files.add(path)

    def add_tree(self, top: Path, entries: int, size: int) -> None:
        """Takes files and folders, nearest first, for as long as the allowance lasts."""
        self.tops.add(top)
        waiting, seen = deque([top]), {top}
        while waiting:
            folder = waiting.popleft()
            found = entries_of(folder)
            if folder != top and _MARKS_A_TOOLS_FOLDER & {entry.name for entry in found}:
                continue
            if folder != top and folder not in self.tops and len(found) > entries:
                self.left_out.add(folder)
                continue
            self.add_folder(folder)
            if folder == top and is_everyones(top):
                # Settings, credentials and other runs' scratch folders.
                found = [entry for entry in found if not entry.name.startswith((".", "tensorbisect-"))]
            for entry in found:
                path = Path(os.path.realpath(entry) if entry.is_symlink() else entry)
                with suppress(OSError):
                    if entry.is_dir():
                        is_wanted = entry.name not in _TOOLS_FOLDERS and path != WORKER and not is_everyones(path)
                        if is_wanted and path not in seen:
                            seen.add(path)
                            waiting.append(path)
                            entries -= 1
                    elif entry.is_file() and path not in self.small_files and path not in self.large_files:
                        if entries > 0 and entry.stat().st_size <= size // 2:
                            self.add_file(path, entry.stat().st_size)
                            entries, size = entries - 1, size - entry.stat().st_size
                        else:
                            self.left_out.add(path)

    def repositories(self) -> Iterator[Path]:
        return (top / ".git" for top in self.tops if (top / ".git").is_dir() and not (top / ".git").is_symlink())

    def add_if_small(self, top: Path) -> None:
        """Takes a whole tree, or none of it. Half of a repository would look like a damaged one."""
        tree = Nearby()
        tree.add_tree(top, *_AROUND)
        if not tree.left_out:
            self.folders |= tree.folders
            self.small_files |= tree.small_files
            self.large_files |= tree.large_files


def entries_of(folder: Path) -> list[os.DirEntry[str]]:
    """Returns a folder's entries in order, without Python's bytecode; none if it cannot be listed."""
    with suppress(OSError), os.scandir(folder) as entries:
        wanted = (entry for entry in entries if entry.name != "__pycache__")
        return sorted(wanted, key=lambda entry: entry.name)
    return []


def is_a_tools_folder(path: Path) -> bool:
    """Whether a folder belongs to git, a virtual environment, tensorbisect or the like, and so is no input."""
    return path.name in _TOOLS_FOLDERS or any(os.path.exists(path / mark) for mark in _MARKS_A_TOOLS_FOLDER)


def is_an_environment(path: Path) -> bool:
    return any(os.path.exists(path / mark) for mark in _MARKS_AN_ENVIRONMENT)


def is_everyones(folder: Path) -> bool:
    """Whether a folder is the home or the temporary folder, or above one, and so belongs to no one project."""
    return any(Path(os.path.realpath(top)).is_relative_to(folder) for top in (Path.home(), tempfile.gettempdir()))


def nearby(case: Case) -> Nearby:
    found, folder = Nearby(), case.folder.resolve()
    found.add_folder(folder)
    named = [file.path for name, file in case.files.items() if case.kind != "command" and not os.path.isabs(name)]
    for path in (*named, *(folder / source.name for source in case.sources)):
        found.add_folder(path.parent.resolve())
        if path.is_file() and path.stat().st_size <= LARGE_BYTES:
            found.add_file(path.resolve(), path.stat().st_size)
    if case.kind == "checks":
        # A scenario names most of its files, and a matrix runs thousands of them.
        found.add_tree(folder, *_AROUND)
        return found
    found.add_tree(folder, *_COMMANDS if case.kind == "command" else _OWN)
    above = [parent for parent in folder.parents[:4] if not is_everyones(parent)]
    projects = [parent for parent in (folder, *above) if any((parent / name).exists() for name in _MARKS_A_PROJECT)]
    for top in sorted({*above[:1], *projects[:1]} - {folder}, reverse=True):
        found.add_tree(top, *_AROUND)
    return found
