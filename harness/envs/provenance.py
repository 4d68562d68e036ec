"""What tells an environment's packages from others of the same names and versions: their hashes and their sources."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, canonicalize_version

from harness.model import Hashes, PackageSet, Requirements, digest
from harness.progress import Progress
from harness.releases.index_settings import IndexSettings, local_path, without_credentials
from harness.targets.requirements import allows_python, exact_version


def _identity(pin: str) -> tuple[str, str]:
    requirement = Requirement(pin)
    return canonicalize_name(requirement.name), requirement.url or canonicalize_version(exact_version(pin))


def hashes_for(packages: PackageSet, given: Iterable[Hashes], progress: Progress) -> tuple[Hashes, ...]:
    """Returns the user's hashes of the versions that are to be installed. A pin that moved has none."""
    pins = {_identity(pin): pin for pin in packages.pins}
    digests: dict[str, set[str]] = {}
    for hashed in given:
        if not allows_python(hashed.pythons, packages.python):
            progress.warn(
                f"Your lock is for Python {hashed.pythons}, so on {packages.python} only the index's hashes count."
            )
        elif pin := pins.get(_identity(hashed.pin)):
            digests.setdefault(pin, set()).update(hashed.digests)
    return tuple(Hashes(pin, tuple(sorted(found))) for pin, found in sorted(digests.items()))


def sources_of(packages: PackageSet, settings: IndexSettings, declared: Requirements) -> tuple[str, ...]:
    """Returns a digest of each source but the default index, so that other sources get another environment."""
    marks = [without_credentials(" ".join(pair)) for pair in (*settings.pinned.items(), *declared.index_options)]
    for _, wheel in local_wheels(packages, settings):
        marks.append(f"{wheel.name} {wheel.stat().st_size} {wheel.stat().st_mtime_ns}")
    return tuple(sorted({digest(mark) for mark in marks}))


def local_wheels(packages: PackageSet, settings: IndexSettings) -> Iterator[tuple[str, Path]]:
    """Yields the packages with a wheel in a `find-links` folder, where it may be rebuilt under the same version."""
    for folder in filter(None, map(local_path, settings.links)):
        for wheel in folder.glob("*-*.whl"):
            name, version = wheel.name.split("-")[:2]
            if packages.versions.get(canonicalize_name(name)) == version:
                yield name, wheel
