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
    """The user's hashes of the versions that are to be installed. A pin that moved has none."""
    pins = {_identity(pin): pin for pin in packages.pins}
    digests: dict[str, set[str]] = {}
    for one in given:
        if not allows_python(one.pythons, packages.python):
            progress.warn(
                f"Your lock is for Python {one.pythons}, so on {packages.python} only the index's hashes count."
            )
        elif pin := pins.get(_identity(one.pin)):
            digests.setdefault(pin, set()).update(one.digests)
    return tuple(Hashes(pin, tuple(sorted(found))) for pin, found in sorted(digests.items()))


def sources_of(packages: PackageSet, settings: IndexSettings, declared: Requirements) -> tuple[str, ...]:
    """Marks of the sources other than the machine's default index, so that no environment serves for another's."""
    marks = [without_credentials(" ".join(pair)) for pair in (*settings.pinned.items(), *declared.index_options)]
    for _, wheel in local_wheels(packages, settings):
        marks.append(f"{wheel.name} {wheel.stat().st_size} {wheel.stat().st_mtime_ns}")
    return tuple(sorted({digest(mark) for mark in marks}))


def local_wheels(packages: PackageSet, settings: IndexSettings) -> Iterator[tuple[str, Path]]:
    """The packages that have a wheel in a `find-links` folder, where one may be built again under the same version."""
    for folder in filter(None, map(local_path, settings.links)):
        for wheel in folder.glob("*-*.whl"):
            name, version = wheel.name.split("-")[:2]
            if packages.versions.get(canonicalize_name(name)) == version:
                yield name, wheel
