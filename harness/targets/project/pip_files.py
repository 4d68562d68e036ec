"""Files in pip's requirements format."""

import os
import re
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from harness.errors import ScenarioError
from harness.model import Hashes, RequirementLine, Requirements
from harness.releases.index_settings import as_address, local_path
from harness.secrecy import hide_in_addresses
from harness.targets.project.declared import declared_in
from harness.targets.project.sources import is_the_public_index
from harness.targets.requirements import exact_version, lines_in, origin_of, parsed
from harness.targets.text import read_text

_INDEX_OPTIONS = {
    "index_url": "--index-url",
    "extra_index_urls": "--extra-index-url",
    "find_links": "--find-links",
    "trusted_hosts": "--trusted-host",
}
# The parser does not know these, and they do not bear on versions.
_BUILD_OPTIONS = re.compile(r"""[ \t](--config-settings|-C)[= ]("[^"]*"|'[^']*'|\S+)""")
# Where conda's builders make their packages. `pip freeze` names these folders in a conda environment.
_CONDA_BUILD = re.compile(r"_\d{10,}/work|conda-bld|feedstock_root|/croot/|/tmp/build/")


class LineWithoutVersion(RequirementLine):
    """A line of a freeze that names the folder where conda built a package, and so gives no version."""


def from_file(path: Path, notices: list[str], root: Path, including: tuple[Path, ...] = ()) -> Requirements:
    """Reads a requirements file, and those that it includes. Each line's origin is its file's path below `root`."""
    if path.resolve() in including:
        raise ScenarioError(f"{path} includes itself.", "Remove the -r line that leads back to it.")
    return from_text(read_text(path), path, notices, root, including)


def from_text(text: str, path: Path, notices: list[str], root: Path, including: tuple[Path, ...] = ()) -> Requirements:
    from pip_requirements_parser import RequirementsFile

    # As pip does, in any line, and only where the variable is set.
    expanded = re.sub(r"\$\{([A-Z0-9_]+)\}", lambda found: os.environ.get(found[1]) or found[0], text)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "lines.txt").write_text(_BUILD_OPTIONS.sub("", expanded), encoding="utf-8-sig")
        file = RequirementsFile.from_file(str(Path(folder, "lines.txt")))
    for line in file.invalid_lines:
        as_typed = "".join(text.splitlines()[line.line_number - 1 : line.line_number]).strip()
        raise ScenarioError(
            f"{path}:{line.line_number}: {hide_in_addresses(as_typed)!r} is not a requirement.",
            "Set the variable that it names."
            if "${" in line.line
            else "Write one such as 'numpy<2' or 'keras==3.3.0'.",
        )
    found, name = Requirements(), origin_of(path, root)
    for line in file.options:
        for option, given in line.options.items():
            for value in given if isinstance(given, list) else [given]:
                if option in ("requirements", "constraints") and not value.startswith("http"):
                    other = path.parent / (local_path(value) or value)
                    included = from_file(other, notices, root, (*including, path.resolve()))
                    constraints = tuple(replace(needed, is_needed=False) for needed in included.lines)
                    found += replace(included, lines=constraints) if option == "constraints" else included
                else:
                    found += _option(option, value, path.parent, f"{name}:{line.line_number}", notices)
    for line in file.requirements:
        found += _with_hashes(_requirement(line, path, f"{name}:{line.line_number}", notices), line.hash_options)
    return found


def _option(option: str, value: Any, folder: Path, origin: str, notices: list[str]) -> Requirements:
    if option == "only_binary":
        return Requirements(index_options=(("--only-binary", value),))
    if option not in _INDEX_OPTIONS:
        notices.append(f"{origin}: left out this option.")
        return Requirements()
    address = value if option == "trusted_hosts" else as_address(value, folder)
    is_usual = option == "index_url" and is_the_public_index(address)
    return Requirements(index_options=() if is_usual else ((_INDEX_OPTIONS[option], address),))


def _with_hashes(declared: Requirements, digests: list[str]) -> Requirements:
    if not digests or len(declared.lines) != 1:
        return declared
    (line,) = declared.lines
    address, version = Requirement(line.requirement).url, exact_version(line.requirement)
    if not (address or version):
        raise ScenarioError(f"{line.origin}: {line.name} has a hash and no exact version.", "Pin it with ==.")
    pin = f"{line.name} @ {address}" if address else f"{line.name}=={version}"
    return replace(declared, hashes=(Hashes(pin, tuple(digests)),))


def _requirement(line: Any, path: Path, origin: str, notices: list[str]) -> Requirements:
    marker = f" ; {line.marker}" if line.marker else ""
    extras = f"[{','.join(sorted(line.extras))}]" if line.extras else ""
    if not line.link:
        return Requirements(lines_in([f"{line.name}{extras}{line.req.specifier}{marker}"], origin))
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
        return Requirements((RequirementLine(f"{line.name}{extras} @ {address}{marker}", origin),))
    return Requirements(addresses=(address + extras + marker,))


def _is_installable(address: str) -> bool:
    path = local_path(address)
    return not path or any(file.is_file() for file in (path, path / "pyproject.toml", path / "setup.py"))


def _from_elsewhere(line: Any, origin: str, marker: str, notices: list[str]) -> Requirements:
    """Handles a package whose folder is not here. Only conda's are taken from the index: others may be private."""
    if not (line.name and line.link.url.startswith("file:") and _CONDA_BUILD.search(line.link.url)):
        notices.append(f"{origin}: left out, since there is no package at {line.link.url} on this machine.")
        return Requirements()
    with suppress(InvalidWheelFilename):
        return Requirements(lines_in([f"{line.name}=={parse_wheel_filename(line.link.filename)[1]}{marker}"], origin))
    notices.append(f"{origin}: {line.name} was installed from a folder that is not here, so its version is not known.")
    return Requirements((LineWithoutVersion(parsed(line.name + marker), origin),))
