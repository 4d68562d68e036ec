"""The versions of Keras 3 and NumPy that exist, so that an install's can be foreseen without a package index."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path

from packaging.version import Version

from harness.releases.index import IndexFile
from harness.releases.locks import FULL_PLATFORM

PATH = Path(__file__).parent / "data" / "versions.json"
# Each package that is listed, and from which version.
OLDEST = {"keras": "3", "numpy": "1.16"}
_PYTHONS = [f"3.{minor}" for minor in range(7, 20)]


@dataclass(frozen=True)
class Published:
    version: str
    day: str
    # The oldest and the newest Python that it has a wheel for.
    pythons: tuple[str, str]

    def runs_on(self, python: str) -> bool:
        return Version(self.pythons[0]) <= Version(python) <= Version(self.pythons[1])


def from_files(package: str, files: Iterable[IndexFile]) -> list[Published]:
    """Returns the stable versions among a package's files, oldest first."""
    by_version: dict[Version, list[IndexFile]] = {}
    for file in files:
        if not file.yanked and file.uploaded:
            by_version.setdefault(Version(file.version), []).append(file)
    found = []
    for version, own in sorted(by_version.items()):
        pythons = [python for python in _PYTHONS if any(file.is_wheel_for(python, FULL_PLATFORM) for file in own)]
        if pythons and version >= Version(OLDEST[package]) and not version.is_prerelease:
            found.append(Published(str(version), min(file.uploaded for file in own)[:10], (pythons[0], pythons[-1])))
    return found


@cache
def shipped() -> dict[str, list[Published]]:
    stored = json.loads(PATH.read_bytes())
    return {
        name: [Published(version, day, tuple(pythons)) for version, day, pythons in stored[name]] for name in stored
    }


def as_json(found: Mapping[str, Sequence[Published]]) -> str:
    """Returns the JSON with a line for each version."""
    rows = {name: ",\n".join(json.dumps(astuple(version)) for version in found[name]) for name in found}
    return "{" + ",\n".join(f'"{name}": [\n{text}\n]' for name, text in rows.items()) + "}\n"
