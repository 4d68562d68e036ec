"""Chooses which of a project's files to read, and how."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import yaml
from packaging.utils import canonicalize_name

from harness.errors import ScenarioError
from harness.model import Requirements
from harness.releases.index_settings import ONLY_INDEX_FOR
from harness.targets.project import locks, pip_files
from harness.targets.project.conda_file import from_conda_file
from harness.targets.project.declared import declared_in, sections_in, with_required_python
from harness.targets.project.sources import with_own_sources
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
_FILES_FOR_DEVELOPERS = ("requirements[-_]dev*.txt", "dev*[-_]requirements.txt", "requirements/dev*.txt")


@dataclass(frozen=True)
class ProjectChoice:
    """What the options say about a project's requirements."""

    # Extras and dependency groups.
    sections: tuple[str, ...] = ()
    reads_project: bool = True


def from_path(path: Path, chosen: Collection[str], notices: list[str], root: Path = Path()) -> Requirements:
    """Reads one file of requirements, or an installed environment. TensorFlow is left among the lines."""
    if path.is_dir() or (path.name.startswith("python") and path.parent.name in ("bin", "Scripts")):
        return locks.installed_in(path if path.is_dir() else path.parents[1], notices)
    parts, chosen = {*re.split(r"[._-]", path.name.lower())}, list(map(canonicalize_name, chosen))
    try:
        if path.suffix == ".txt":
            return pip_files.from_file(path, notices, root)
        if "pipfile" in parts:
            return locks.from_pipfile_lock(path, chosen)
        if "pylock" in parts or ("lock" in parts and "requirements" not in parts):
            return locks.from_toml_lock(path, chosen)
        if parts & {"yml", "yaml"}:
            return from_conda_file(path, notices, root)
        if path.suffix == ".toml" or path.name in ("setup.py", "setup.cfg"):
            read_text(path)
            return declared_in(path.parent, chosen, notices, path if path.suffix == ".toml" else None)
        return pip_files.from_file(path, notices, root)
    except (LookupError, TypeError, ValueError, AttributeError, yaml.YAMLError) as error:
        raise ScenarioError(
            f"{path} is not in the form that its name suggests ({type(error).__name__}).",
            "Write it again with its own tool, or give the output of `pip freeze` in a .txt file.",
        ) from None


def from_project(folder: Path, choice: ProjectChoice, runs_tests: bool, notices: list[str]) -> Requirements:
    return without_tensorflow(as_written(folder, choice, runs_tests, notices), notices)


def as_written(folder: Path, choice: ProjectChoice, runs_tests: bool, notices: list[str]) -> Requirements:
    """Reads a project's requirements from whichever files it has. TensorFlow is left among the lines."""
    if not choice.reads_project:
        return Requirements()
    sections = sections_in(folder)
    for name in choice.sections if sections else ():
        if canonicalize_name(name) not in sections:
            origin, known = next(iter(sections.values()))[0], listed(filter(None, sections)) or "none"
            raise ScenarioError(f"{origin} has no extra or group named '{name}'.", f"It has {known}.")
    for_tests, file_for_tests = _for_tests(folder, sections) if runs_tests else ([], None)
    chosen = [*choice.sections, *for_tests]
    # Its name says only which reader to use: all three files of declarations are read.
    declaration = next((folder / origin for origin, _ in sections.values()), None)
    if (folder / "requirements.txt").is_file():
        found = from_path(folder / "requirements.txt", chosen, notices, folder)
        if declaration and sections.keys() & set(map(canonicalize_name, chosen)):
            found += from_path(declaration, chosen, notices).without({line.name for line in found.lines})
    elif declaration and not (folder / "Pipfile.lock").is_file():
        found = _with_lock(from_path(declaration, chosen, notices), folder, chosen, notices)
    elif other := next(filter(Path.is_file, map(folder.joinpath, _WITHOUT_A_DECLARATION)), None):
        found = from_path(other, chosen, notices, folder)
    else:
        found = Requirements()
        notices.append("No requirements.txt, and no dependencies in pyproject.toml. -r and --with add packages.")
    if file_for_tests:
        found += from_path(file_for_tests, chosen, notices, folder)
    found = with_required_python(with_own_sources(found, folder / "pyproject.toml"), folder)
    return replace(found, index_options=tuple(dict.fromkeys(found.index_options)))


def _for_tests(folder: Path, sections: Collection[str]) -> tuple[list[str], Path | None]:
    """Returns the extras or groups, and the file, that are named for tests; or else those for developers."""

    def first(patterns: tuple[str, ...]) -> Path | None:
        return min((path for pattern in patterns for path in folder.glob(pattern)), default=None)

    named, file = [name for name in _FOR_TESTS if name in sections], first(_FILES_FOR_TESTS)
    return named or ["dev"], file or (None if named else first(_FILES_FOR_DEVELOPERS))


def _with_lock(declared: Requirements, folder: Path, chosen: Collection[str], notices: list[str]) -> Requirements:
    """Adds the lock's versions as constraints, so that what only the locked TensorFlow needed drops away."""
    path = next(filter(Path.is_file, map(folder.joinpath, _LOCKS)), None)
    if not path:
        return declared
    locked = from_path(path, chosen, notices)
    # The resolver would look for these on the usual index, unless they are asked for by name.
    by_address = {line.name for line in locked.lines if " @ " in line.requirement}
    on_own_index = {value.partition(" ")[0] for option, value in locked.index_options if option == ONLY_INDEX_FOR}
    pins = tuple(replace(line, is_needed=line.name in by_address | on_own_index) for line in locked.lines)
    return replace(locked, lines=pins) + declared.without(by_address)
