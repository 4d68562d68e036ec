"""Reads what an environment holds: its packages, and the hashes that their wheels give of their own files."""

import csv
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from harness.model import PackageSet

_DIRECT = "from an address"


def departures(site_packages: Path, packages: PackageSet) -> list[str]:
    """Returns, in words, each way in which the installed packages differ from the lock."""
    locked = {name: _DIRECT if "+direct." in version else version for name, version in packages.versions.items()}
    installed: dict[str, str] = {}
    for folder in site_packages.glob("*.dist-info"):
        name, _, version = folder.stem.rpartition("-")
        is_direct = (folder / "direct_url.json").exists()
        if not is_direct and locked.get(canonicalize_name(name)) != version:
            version = next(iter(metadata.PathDistribution(folder).metadata.get_all("Version", [])), version)
        installed[canonicalize_name(name)] = _DIRECT if is_direct else version
    return [
        f"{name} is {installed.get(name, 'absent')}, and should be {locked.get(name, 'absent')}"
        for name in sorted({*locked, *installed})
        if not _agree(installed.get(name), locked.get(name))
    ]


def _agree(installed: str | None, locked: str | None) -> bool:
    if installed == locked or not (installed and locked) or _DIRECT in (installed, locked):
        return installed == locked
    return SpecifierSet(f"=={locked}").contains(installed, prereleases=True)


def hashes_of(dist_info: Path, ending: str = "") -> dict[str, str]:
    """Returns the hash of each file of one installed wheel, by its path."""
    with suppress(OSError, ValueError, csv.Error), (dist_info / "RECORD").open(encoding="utf-8", newline="") as lines:
        rows = csv.reader(line for line in lines if f"{ending}," in line)
        return {row[0]: row[1] for row in rows if len(row) == 3 and row[1]}
    return {}


def hashes_in(site_packages: Path, ending: str = "") -> dict[str, str]:
    """Returns each installed file's hash, by its path. A path with other contents in two packages is left out."""
    found: dict[str, str] = {}
    disputed = set()
    for dist_info in site_packages.glob("*.dist-info"):
        own = hashes_of(dist_info, ending)
        disputed |= {name for name in own.keys() & found.keys() if own[name] != found[name]}
        found |= own
    return {name: digest for name, digest in found.items() if name not in disputed}
