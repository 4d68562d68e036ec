"""Requirements as people give them: one by one, in a file, in a project, or inside a script (PEP 723)."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from harness.errors import ScenarioError
from harness.releases.index import without_credentials
from harness.releases.recipes import TENSORFLOW_DISTRIBUTIONS
from harness.targets.text import read_text

_INLINE_BLOCK = re.compile(r"(?m)^# /// script[ \t]*\n((?:#(?: .*)?\n)+?)# ///[ \t]*$")
_COME_WITH_TENSORFLOW = (
    "tensorflow-estimator",
    "tensorflow-intel",
    "tensorboard-data-server",
    "tensorboard-plugin-wit",
)
_IN_STEP = ("keras", "tf-keras", "tensorboard", "tensorflow-text")
_INCLUDE = re.compile(r"(?:-r|--requirement)[\s=]*(.+)")


def is_tensorflow(requirement: str) -> bool:
    return canonicalize_name(Requirement(requirement).name) in TENSORFLOW_DISTRIBUTIONS


def parsed(text: str) -> str:
    """A requirement in normal form, so that it can never be read as an installer's option."""
    try:
        if not text.isprintable():
            raise InvalidRequirement
        return str(Requirement(text))
    except InvalidRequirement:
        raise ValueError(
            f"{without_credentials(text)!r} is not a requirement. Write one such as 'numpy<2' or 'keras==3.3.0'."
        ) from None


def checked_requirement(text: str) -> str:
    if is_tensorflow(parsed(text)):
        raise ValueError(f"'{text}' would fix TensorFlow's version. Choose releases with --tf or the 'releases' key.")
    return parsed(text)


def without_tensorflow(requirements: Iterable[str], origin: str, notices: list[str]) -> list[str]:
    """Drops a pin of TensorFlow, and frees the packages that are released in step with it."""
    listed = list(map(Requirement, requirements))
    pins = [item for item in listed if is_tensorflow(str(item)) and item.specifier]
    notices += [f"{origin} asks for {pin}; the release under test takes its place." for pin in pins]
    lines = {line for pin in pins for line in _exact_lines(pin)}
    kept: list[str] = []
    freed: list[str] = []
    for item in (item for item in listed if not is_tensorflow(str(item))):
        name = canonicalize_name(item.name)
        if lines and (name in _COME_WITH_TENSORFLOW or (name in _IN_STEP and lines & _exact_lines(item))):
            freed.append(name)
            kept += [] if name in _COME_WITH_TENSORFLOW else [name]
        else:
            kept.append(str(item))
    notices += [f"{origin}: the versions of {', '.join(freed)} follow the release too."] if freed else []
    return kept


def _exact_lines(requirement: Requirement) -> set[str]:
    exact = (clause.version for clause in requirement.specifier if clause.operator in ("==", "~="))
    return {".".join(version.split(".")[:2]) for version in exact}


def from_file(path: Path, notices: list[str], _including: tuple[Path, ...] = ()) -> list[str]:
    if path.resolve() in _including:
        raise ScenarioError(f"{path} includes itself.", "Remove the -r line that leads back to it.")
    found, pending = [], ""
    for number, row in enumerate(read_text(path).split("\n"), 1):
        pending += re.sub(r"(^|\s)#.*", "", row)
        if pending.endswith("\\"):
            pending = pending[:-1]
            continue
        line, pending = re.sub(r"\s--hash[=\s]\S+", "", pending).strip(), ""
        if included := _INCLUDE.fullmatch(line):
            found += from_file(path.parent / included[1], notices, (*_including, path.resolve()))
        elif line.startswith(("-", ".")):
            notices.append(f"{path}:{number}: left out '{re.split('[ =]', line)[0]}': only requirements are read.")
        elif line:
            found += _parse_all([line], f"{path}:{number}")
    return found


def from_project(folder: Path, notices: list[str]) -> list[str]:
    if (listed := folder / "requirements.txt").is_file():
        return without_tensorflow(from_file(listed, notices), listed.name, notices)
    if (project := folder / "pyproject.toml").is_file():
        declared = _toml(read_text(project), project).get("project", {}).get("dependencies", [])
        if declared:
            return without_tensorflow(_parse_all(declared, str(project)), project.name, notices)
    notices.append("No requirements.txt, and no dependencies in pyproject.toml. -r and --with add packages.")
    return []


def from_script(text: str, path: Path, notices: list[str]) -> list[str]:
    block = _INLINE_BLOCK.search(text)
    if not block:
        return []
    metadata = _toml(re.sub(r"(?m)^# ?", "", block[1]), path)
    if "requires-python" in metadata:
        notices.append(f"{path.name}: requires-python is not applied; each release has its own Python. See --python.")
    return without_tensorflow(_parse_all(metadata.get("dependencies", []), str(path)), path.name, notices)


def _toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ScenarioError(f"{path}: not valid TOML: {error}.", "Correct it, and try again.") from None


def _parse_all(lines: object, where: str) -> list[str]:
    if not isinstance(lines, list):
        raise ScenarioError(f"{where}: 'dependencies' is not a list.", 'Write dependencies = ["name"].')
    try:
        return [parsed(str(line)) for line in lines]
    except ValueError as error:
        raise ScenarioError(f"{where}: {error}") from None
