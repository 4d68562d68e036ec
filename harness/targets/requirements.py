"""Requirements as people give them: one by one, or inside a script (PEP 723)."""

import os
import re
import sys
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet

from harness import system
from harness.errors import ScenarioError
from harness.model import BEHIND_A_STUB, RequirementLine, Requirements, name_of
from harness.releases.recipes import TENSORFLOW_DISTRIBUTIONS, recipes
from harness.secrecy import hide_in_addresses

_INLINE_BLOCK = re.compile(r"(?m)^# /// script[ \t]*\n((?:#(?: .*)?\n)+?)# ///[ \t]*$")
# A freeze lists these only because its TensorFlow, or its kind of machine, needed them.
INCIDENTAL = re.compile(r"tensorflow-(estimator|io-gcs-filesystem)|tensorboard-(data-server|plugin-wit)")
OTHER_PLATFORM = re.compile("tensorflow-metal|appnope|pkg-resources" + ("" if system.IS_WINDOWS else "|pywin.*"))
CUDA = re.compile(r"nvidia-.*-cu\d+|tensorrt.*")


def is_tensorflow(requirement: str) -> bool:
    return name_of(requirement) in TENSORFLOW_DISTRIBUTIONS


def parsed(text: str) -> str:
    """Returns a requirement in normal form, so that it can never be read as an installer's option."""
    try:
        if not text.isprintable():
            raise InvalidRequirement
        return str(Requirement(text))
    except InvalidRequirement:
        raise ValueError(
            f"{hide_in_addresses(text)!r} is not a requirement. Write one such as 'numpy<2' or 'keras==3.3.0'."
        ) from None


def checked_requirement(text: str) -> str:
    if is_tensorflow(parsed(text)):
        raise ValueError(f"'{text}' would fix TensorFlow's version. Choose releases with --tf or the 'releases' key.")
    return parsed(text)


def applying(declared: Requirements, python: str) -> list[RequirementLine]:
    """Returns the lines whose markers hold on this platform with that Python."""
    environment = {"python_version": python, "python_full_version": f"{python}.99", "extra": ""}
    markers = ((line, Requirement(line.requirement).marker) for line in declared.lines)
    return [line for line, marker in markers if not marker or marker.evaluate(environment)]


def users_python() -> str:
    """Returns the active virtual environment's Python version. tensorbisect may be installed under another."""
    with suppress(KeyError, OSError):
        settings = (Path(os.environ["VIRTUAL_ENV"]) / "pyvenv.cfg").read_text("utf-8", "replace")
        if found := re.search(r"(?m)^version(?:_info)? *= *(3\.\d+)", settings):
            return found[1]
    return "{}.{}".format(*sys.version_info)


def allows_python(specifier: str, python: str) -> bool:
    """Whether a range holds some patch of that minor version."""
    return any(SpecifierSet(specifier).contains(f"{python}.{patch}") for patch in range(30))


def projects_python(declared: Requirements) -> str:
    """Returns the Python that a project's files name; else the user's, or the nearest that the project allows."""
    own, required = users_python(), declared.required_python
    nearest = sorted(range(6, 20), key=lambda minor: abs(minor - int(own.partition(".")[2])))
    allowed = str(Requirement(required.requirement).specifier) if required else ""
    return declared.python or next((f"3.{minor}" for minor in nearest if allows_python(allowed, f"3.{minor}")), own)


def minor_version(text: str) -> str:
    found = re.search(r"3\.\d+", text)
    return found[0] if found else ""


def origin_of(path: Path, root: Path) -> str:
    """Returns a file's name as it is shown: by its path in the project, if it lies there."""
    for inside, top in ((Path(os.path.abspath(path)), root.absolute()), (path.resolve(), root.resolve())):
        if inside.is_relative_to(top):
            return inside.relative_to(top).as_posix()
    return path.name


def exact_version(requirement: str) -> str:
    versions = (clause.version for clause in Requirement(requirement).specifier if clause.operator in ("==", "==="))
    return next((version for version in versions if "*" not in version), "")


def without_tensorflow(declared: Requirements, notices: list[str]) -> Requirements:
    """Drops the project's own TensorFlow, and what came only with it. The release under test takes its place."""
    pinned = ""
    for line in applying(declared, projects_python(declared)):
        if is_tensorflow(line.requirement):
            clauses = Requirement(line.requirement).specifier
            exact = (clause.version.removesuffix(".*") for clause in clauses if clause.operator in ("==", "~="))
            pinned = next(exact, pinned)
            if clauses and line.is_needed and line.name not in BEHIND_A_STUB:
                notices.append(f"{line.origin} asks for {line.name}{clauses}; the release under test takes its place.")
    unwanted = (OTHER_PLATFORM, INCIDENTAL, CUDA) if pinned else (OTHER_PLATFORM,)
    dropped = {line.name for line in declared.lines if any(pattern.fullmatch(line.name) for pattern in unwanted)}
    return replace(declared.without({*dropped, *TENSORFLOW_DISTRIBUTIONS}), tensorflow=pinned)


def from_script(text: str, path: Path, notices: list[str]) -> list[str]:
    """Returns a script's inline requirements. Versions that are tied to the TensorFlow it names are dropped."""
    block = _INLINE_BLOCK.search(text)
    if not block:
        return []
    metadata = toml(re.sub(r"(?m)^# ?", "", block[1]), path)
    if "requires-python" in metadata:
        notices.append(f"{path.name}: requires-python is not applied; each release has its own Python. See --python.")
    declared = without_tensorflow(Requirements(lines_in(metadata.get("dependencies", []), path.name)), notices)
    minor = ".".join(declared.tensorflow.split(".")[:2])
    same_number = {line.name for line in declared.lines if minor and re.search(rf"[=~]={minor}\b", line.requirement)}
    if in_step := same_number & {*recipes()["in_step"]}:
        notices.append(f"{path.name}: the versions of {', '.join(sorted(in_step))} follow the release too.")
    return [line.name if line.name in in_step else line.requirement for line in declared.lines]


def toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ScenarioError(f"{path}: not valid TOML: {error}.", "Correct it, and try again.") from None


def lines_in(lines: Iterable[object], origin: str) -> tuple[RequirementLine, ...]:
    if not isinstance(lines, list):
        raise ScenarioError(f"{origin}: 'dependencies' is not a list.", 'Write dependencies = ["name"].')
    try:
        return tuple(RequirementLine(parsed(str(line)), origin) for line in lines)
    except ValueError as error:
        raise ScenarioError(f"{origin}: {error}") from None
