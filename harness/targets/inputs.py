"""The state of what a run used, by which a later question can tell whether its result still holds.

Most keys are a path, relative to the target's folder where it can be. It ends in "/" for a folder's list of names,
in "/**" for all below it, and in "?" where only its presence and size were looked at. The others are named here.
"""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from harness.errors import ScenarioError
from harness.model import digest
from harness.targets.case import Case
from harness.targets.named_files import MAX_FILES, files_below, fingerprint
from harness.targets.nearby import Nearby, nearby

# The names of the files around the target.
NAMES = "(names nearby)"
# The sizes and times of those that are not copied for each run, since native code's reads of them cannot be seen.
UNTRACKED = "(large files nearby)"
# The names of all programs on PATH. PROGRAM is followed by the name of one.
PROGRAMS, PROGRAM = "(programs)", "(program) "
# Only Python reads these, and it says when it does. So a new script beside the others retires none of their results.
SOURCES = (".py", ".ipynb", ".yaml", ".yml", ".md")
# Beyond this many, whole folders stand for the files in them.
_MAX_KEYS = 200


class Inputs:
    """The states of a case's inputs. Each is read once, so a file that changes cannot undo a search's steps."""

    def __init__(self, case: Case, around: Nearby | None = None) -> None:
        self._case = case
        self._folder = case.folder.resolve()
        self._given = around
        self._known: dict[str, str] = {}

    def states(self, keys: Iterable[str]) -> dict[str, str]:
        chosen = set(keys)
        for depth in range(max((key.count("/") for key in chosen), default=0), 0, -1):
            if len(chosen) > _MAX_KEYS:
                chosen = {_cut(key, depth) for key in chosen}
        return {key: self._state(key) for key in sorted(chosen)}

    def are_unchanged(self, states: Mapping[str, str]) -> bool:
        return all(self._state(key) == state for key, state in states.items())

    @cached_property
    def _nearby(self) -> Nearby:
        return self._given or nearby(self._case)

    def _state(self, key: str) -> str:
        if key not in self._known:
            self._known[key] = self._look_at(key)
        return self._known[key]

    def _look_at(self, key: str) -> str:
        if key == NAMES:
            files = (*self._nearby.files, *self._nearby.left_out)
            names = (path for path in files if path.suffix not in (*SOURCES, ".log", ".pyc"))
            folders = (path for path in self._nearby.folders if any(map(path.is_relative_to, self._nearby.tops)))
            ours = (path for path in (*names, *folders) if ".git" not in path.parts)
            return digest(sorted(key_of(path, self._folder) for path in ours))
        if key == UNTRACKED:
            return _sizes_and_times(untracked(self._case, self._nearby, in_full=True), self._folder)
        if key == PROGRAMS:
            folders_on_path = filter(os.path.isdir, os.get_exec_path())
            return digest(sorted({name for folder in folders_on_path for name in _names_in(Path(folder))}))
        if key.startswith(PROGRAM):
            return "present" if shutil.which(key.removeprefix(PROGRAM)) else "absent"
        return _state_of_path(key, self._folder)


def untracked(case: Case, around: Nearby, in_full: bool = False) -> list[Path]:
    """Returns the data near the target that is too large to watch. With `in_full`, folders give way to files."""
    hashed = {file.path for file in case.files.values()}
    paths: Iterator[Path] = iter(sorted({*around.large_files, *around.left_out}))
    if in_full:
        paths = islice((file for path in paths for file in files_below(path)), MAX_FILES)
    return [path for path in paths if path.suffix not in SOURCES and path not in hashed and ".git" not in path.parts]


def key_of(path: Path, folder: Path) -> str:
    """Returns the key for a path. It never holds the home folder's own name, which is the user's."""
    # Two Windows drives have nothing in common.
    home, shared = Path.home(), Path(os.path.commonpath([path, folder]) if path.drive == folder.drive else path.anchor)
    if path.is_relative_to(home) and not shared.is_relative_to(home):
        return f"~/{path.relative_to(home).as_posix()}"
    return path.as_posix() if shared == shared.parent else Path(os.path.relpath(path, folder)).as_posix()


def _cut(key: str, depth: int) -> str:
    parts = key.split("/")
    is_a_folder_above = parts[depth - 1 : depth] in ([".."], [""], ["~"], ["."])
    return key if len(parts) <= depth or is_a_folder_above else "/".join([*parts[:depth], "**"])


def _names_in(folder: Path) -> list[str]:
    with suppress(OSError):
        return os.listdir(folder)
    return []


def _sizes_and_times(files: Iterable[Path], folder: Path) -> str:
    found = {}
    for file in files:
        with suppress(OSError, ValueError):
            found[os.path.relpath(file, folder)] = ((stat := file.stat()).st_size, stat.st_mtime_ns)
    return digest(found)


def _state_of_path(key: str, folder: Path) -> str:
    path = folder / os.path.expanduser(key.removesuffix("**").removesuffix("?"))
    with suppress(OSError, ValueError, ScenarioError):
        if not path.is_dir():
            return fingerprint(path).digest if path.is_file() and not key.endswith("?") else f"{path.stat().st_size} B"
        if key.endswith("**"):
            return _sizes_and_times(islice(files_below(path), MAX_FILES), path)
        if key.endswith("/"):
            names = {*os.listdir(path)} - {"__pycache__"}
            return digest(sorted(name for name in names if not os.path.exists(path / name / ".tensorbisect")))
        return "folder"
    return "absent"
