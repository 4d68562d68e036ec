"""Which of a project's files to read, and how."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import yaml
from packaging.utils import canonicalize_name

from harness.errors import ScenarioError
from harness.model import Wishes
from harness.targets.project import locks, pip_files
from harness.targets.project.declared import declared_in, sections_in
from harness.targets.requirements import without_tensorflow
from harness.targets.text import read_text
from harness.text import listed

_LOCKS = ("uv.lock", "poetry.lock", "pylock.toml")
_WITHOUT_A_DECLARATION = ("Pipfile.lock", *_LOCKS, "environment.yml", "environment.yaml")
_FOR_TESTS = ("test", "tests", "testing")
_FILES_FOR_TESTS = (
    "requirements[-_]test*.txt",
    "test*[-_]requirements.txt",
    "requirements/test*.txt",
    "test*/requirements.txt",
)


@dataclass(frozen=True)
class Choice:
    """What the options say about a project's requirements."""

    # Extras and dependency groups.
    sections: tuple[str, ...] = ()
    reads_project: bool = True


def from_path(path: Path, chosen: Collection[str], notices: list[str]) -> Wishes:
    """Any one file of requirements, or an installed environment. TensorFlow is still among them."""
    if path.is_dir() or (path.name.startswith("python") and path.parent.name in ("bin", "Scripts")):
        return locks.installed_in(path if path.is_dir() else path.parents[1], notices)
    parts, chosen = {*re.split(r"[._-]", path.name.lower())}, list(map(canonicalize_name, chosen))
    try:
        if path.suffix == ".txt":
            return pip_files.from_file(path, notices)
        if "pipfile" in parts:
            return locks.from_pipfile_lock(path, chosen)
        if "pylock" in parts or ("lock" in parts and "requirements" not in parts):
            return locks.from_toml_lock(path, chosen)
        if parts & {"yml", "yaml"}:
            return locks.from_conda_file(path, notices)
        if path.suffix == ".toml" or path.name in ("setup.py", "setup.cfg"):
            read_text(path)
            return declared_in(path.parent, chosen, notices, path if path.suffix == ".toml" else None)
        return pip_files.from_file(path, notices)
    except (LookupError, TypeError, ValueError, AttributeError, StopIteration, yaml.YAMLError) as error:
        raise ScenarioError(
            f"{path} is not in the form that its name suggests ({type(error).__name__}).",
            "Write it again with its own tool, or give the output of `pip freeze` in a .txt file.",
        ) from None


def from_project(folder: Path, choice: Choice, runs_tests: bool, notices: list[str]) -> Wishes:
    return without_tensorflow(as_written(folder, choice, runs_tests, notices), notices)


def as_written(folder: Path, choice: Choice, runs_tests: bool, notices: list[str]) -> Wishes:
    if not choice.reads_project:
        return Wishes()
    origin, sections = sections_in(folder)
    for name in choice.sections if origin else ():
        if canonicalize_name(name) not in sections:
            known = listed(filter(None, sections)) or "none"
            raise ScenarioError(f"{origin} has no extra or group named '{name}'.", f"It has {known}.")
    for_tests = [name for name in _FOR_TESTS if name in sections] or ["dev"]
    chosen = [*choice.sections, *(for_tests if runs_tests else [])]
    if (folder / "requirements.txt").is_file():
        found = from_path(folder / "requirements.txt", chosen, notices)
        if choice.sections:
            found += from_path(folder / origin, choice.sections, notices).without({wish.name for wish in found.lines})
    elif origin and not (folder / "Pipfile.lock").is_file():
        found = _with_lock(from_path(folder / origin, chosen, notices), folder, chosen, notices)
    elif other := next(filter(Path.is_file, map(folder.joinpath, _WITHOUT_A_DECLARATION)), None):
        found = from_path(other, chosen, notices)
    else:
        found = Wishes()
        notices.append("No requirements.txt, and no dependencies in pyproject.toml. -r and --with add packages.")
    for path in sorted(path for pattern in _FILES_FOR_TESTS if runs_tests for path in folder.glob(pattern))[:1]:
        found += from_path(path, chosen, notices)
    return found


def _with_lock(declared: Wishes, folder: Path, chosen: Collection[str], notices: list[str]) -> Wishes:
    """The declaration says what is needed, and the lock which versions. So an old release's own needs drop away."""
    path = next(filter(Path.is_file, map(folder.joinpath, _LOCKS)), None)
    if not path:
        return declared
    locked = from_path(path, chosen, notices).lines
    direct = {wish.name for wish in locked if " @ " in wish.requirement}
    pins = tuple(replace(wish, is_needed=wish.name in direct) for wish in locked)
    return Wishes(pins) + replace(declared, lines=tuple(w for w in declared.lines if w.name not in direct))
