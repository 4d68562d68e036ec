"""Files in pip's requirements format."""

import os
import re
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from harness.errors import ScenarioError
from harness.model import Wish, Wishes
from harness.releases.index_settings import as_address, local_path, without_credentials
from harness.targets.project.declared import declared_in
from harness.targets.requirements import wishes_in
from harness.targets.text import read_text

_INDEX_OPTIONS = {
    "index_url": "--index-url",
    "extra_index_urls": "--extra-index-url",
    "find_links": "--find-links",
    "trusted_hosts": "--trusted-host",
}
# The parser does not know these, and they do not bear on versions.
_BUILD_OPTIONS = re.compile(r"""[ \t](--config-settings|-C)[= ]("[^"]*"|'[^']*'|\S+)""")


def from_file(path: Path, notices: list[str], including: tuple[Path, ...] = ()) -> Wishes:
    if path.resolve() in including:
        raise ScenarioError(f"{path} includes itself.", "Remove the -r line that leads back to it.")
    return from_text(read_text(path), path, notices, including)


def from_text(text: str, path: Path, notices: list[str], including: tuple[Path, ...] = ()) -> Wishes:
    from pip_requirements_parser import RequirementsFile

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "lines.txt").write_text(_BUILD_OPTIONS.sub("", text), encoding="utf-8-sig")
        parsed = RequirementsFile.from_file(str(Path(folder, "lines.txt")))
    for line in parsed.invalid_lines:
        raise ScenarioError(
            f"{path}:{line.line_number}: {without_credentials(line.line)!r} is not a requirement.",
            "Write one such as 'numpy<2' or 'keras==3.3.0'.",
        )
    found = Wishes()
    for line in parsed.options:
        for option, given in line.options.items():
            for value in given if isinstance(given, list) else [given]:
                found += _option(option, value, path, line.line_number, notices, (*including, path.resolve()))
    for line in parsed.requirements:
        found += _requirement(line, path, notices)
    return found


def _option(option: str, value: Any, path: Path, line: int, notices: list[str], including: tuple[Path, ...]) -> Wishes:
    if option in ("requirements", "constraints") and "://" not in value:
        found = from_file(path.parent / value, notices, including)
        is_needed = option == "requirements"
        return replace(found, lines=tuple(replace(one, is_needed=is_needed and one.is_needed) for one in found.lines))
    if option in _INDEX_OPTIONS:
        value = os.path.expandvars(value)
        return Wishes(
            index_options=(
                (_INDEX_OPTIONS[option], value if option == "trusted_hosts" else as_address(value, path.parent)),
            )
        )
    notices.append(f"{path.name}:{line}: left out this option.")
    return Wishes()


def _requirement(line: Any, path: Path, notices: list[str]) -> Wishes:
    origin, marker = f"{path.name}:{line.line_number}", f" ; {line.marker}" if line.marker else ""
    extras = f"[{','.join(sorted(line.extras))}]" if line.extras else ""
    if not line.link:
        return Wishes(wishes_in([f"{line.name}{extras}{line.req.specifier}{marker}"], origin))
    # pip starts from the folder that it is run in, which is the file's own or the project's.
    bases = (path.parent.resolve(), path.resolve().parent.parent, Path.cwd().resolve())
    addresses = [as_address(re.sub(r"^file:(?!//)", "", line.link.url), base) for base in bases]
    address = next(filter(_is_installable, addresses), None)
    if address is None:
        return _from_elsewhere(line, origin, marker, notices)
    if (project := local_path(address)) and project in bases:
        # The project itself is on the path of a command, so only its dependencies are installed.
        return declared_in(project, line.extras, notices)
    if line.name:
        return Wishes((Wish(f"{line.name}{extras} @ {address}{marker}", origin),))
    return Wishes(addresses=(address + extras + marker,))


def _is_installable(address: str) -> bool:
    path = local_path(address)
    return not path or any(one.is_file() for one in (path, path / "pyproject.toml", path / "setup.py"))


def _from_elsewhere(line: Any, origin: str, marker: str, notices: list[str]) -> Wishes:
    """In a conda environment, `pip freeze` names the folders in which the packages were built."""
    if not (line.name and line.link.url.startswith("file:")):
        notices.append(f"{origin}: left out, since there is no package at {line.link.url} on this machine.")
        return Wishes()
    with suppress(InvalidWheelFilename):
        return Wishes(wishes_in([f"{line.name}=={parse_wheel_filename(line.link.filename)[1]}{marker}"], origin))
    notices.append(f"{origin}: {line.name} was installed from a folder that is not here, so its version is not known.")
    return Wishes(wishes_in([line.name + marker], origin))
