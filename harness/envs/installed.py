"""Checks what an environment holds against its lock."""

from importlib import metadata
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from harness.model import PackageSet

_DIRECT = "from an address"


def departures(site_packages: Path, packages: PackageSet) -> list[str]:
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
