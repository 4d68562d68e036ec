"""Regenerates the shipped catalogue and every platform's locks from the index: `nox -s lock`."""

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from packaging.version import Version

from harness.envs.cache import open_cache
from harness.envs.resolve import cut_off
from harness.envs.solver import Solver
from harness.envs.uv import Uv
from harness.errors import BuildError, ConflictError
from harness.model import name_of, parsed_version
from harness.progress import Progress
from harness.releases import catalogue, locks
from harness.releases.catalogue import Release
from harness.releases.index import IndexFile, list_files
from harness.releases.index_settings import index_settings
from harness.releases.locks import Lock
from harness.releases.recipes import TENSORFLOW_DISTRIBUTIONS, recipes

_files = cache(list_files)


@cache
def _files_of(pin: str) -> list[IndexFile]:
    name, version = pin.split("==")
    return [file for file in _files(name) if parsed_version(file.version) == parsed_version(version)]


def lacking_wheels(pins: Sequence[str], python: str, platform: str) -> list[str]:
    """Returns the pins that would need a compiler."""

    def installs(pin: str, file: IndexFile) -> bool:
        needs_no_compiler = file.is_source and name_of(pin) in recipes()["needs_no_compiler"]
        return needs_no_compiler or file.is_wheel_for(python, platform)

    return [pin for pin in pins if not any(installs(pin, file) for file in _files_of(pin))]


def _next_with_a_wheel(pin: str, python: str, platform: str) -> str:
    name, version = pin.split("==")
    usable = (Version(file.version) for file in _files(name) if file.is_wheel_for(python, platform) and not file.yanked)
    if later := [other for other in usable if other >= Version(version) and not other.is_prerelease]:
        return f"{name}=={min(later)}"
    raise BuildError(f"No {name} from {version} on has a wheel for Python {python} on {platform}.")


def _arrived_late(release: Release, python: str, before: str) -> Iterator[str]:
    """Yields a pin for each of the release's packages that this platform got only after the release's day."""
    platform = release.platform
    for pin in locks.shipped_lock(release.version):
        usable = [file for file in _files(name_of(pin)) if file.is_source or file.is_wheel_for(python, platform)]
        if usable and all(file.uploaded > before for file in usable) and name_of(pin) not in TENSORFLOW_DISTRIBUTIONS:
            yield _next_with_a_wheel(pin, python, platform)


def resolve_lock(uv: Uv, release: Release) -> Lock:
    """Resolves a release as of its day.

    A package with no wheel gets another version that TensorFlow allows, or else the next version that has one.
    """
    distribution, platform = release.distribution() or "", release.platform
    if not (before := cut_off(release, distribution)):
        raise BuildError("This index gives no upload dates.", "Regenerate the locks from one that does.")
    python, root = release.default_python(distribution), f"{distribution}=={release.version}"
    as_wheels: list[str] = []

    def solve(late: Sequence[str], overruled: Sequence[str]) -> Lock:
        solver = Solver(uv, Progress(), index_settings(), python, distribution, [root], (), overruled, platform)
        found = solver.solve((), before, (), late, of_any_date=[*map(name_of, late)], as_wheels=as_wheels)
        return Lock(tuple(found.pins), tuple(overruled))

    late = list(_arrived_late(release, python, before))
    lock = solve(late, ())
    while lacking := lacking_wheels(lock.pins, python, platform):
        pin = lacking[0]
        if name_of(pin) in as_wheels or all(file.is_source for file in _files_of(pin)):
            raise BuildError(
                f"{pin} has no wheel for {platform}.", "If it is pure Python, add it to needs_no_compiler."
            )
        as_wheels.append(name_of(pin))
        with suppress(ConflictError):
            lock = solve(late, lock.overruled)
            continue
        late.append(_next_with_a_wheel(pin, python, platform))
        try:
            lock = solve(late, lock.overruled)
        except ConflictError:
            lock = solve(late, (*lock.overruled, late[-1]))
    if "numpy" not in map(name_of, lock.pins):
        raise BuildError(f"{root} is a stub on {platform}.", "Name its real wheel under behind_a_stub in recipes.yaml.")
    print(f"{release.version} on {platform}: {len(lock.pins)} packages", flush=True)
    return lock


def relock(everything: bool) -> list[str]:
    """Locks the releases, and returns why any failed. Results depend on old locks, so only `everything` redoes them."""
    uv, failures = Uv(open_cache(), threading.Event()), []
    listed = catalogue.fetch(catalogue.STABLE_PROJECTS, catalogue.is_stable)
    releases = [release for release in listed if release.on(locks.FULL_PLATFORM).distribution()]
    # Read before any is saved, since the other platforms' are stored as differences from the full one's.
    versions = [release.version for release in releases]
    kept = {name: {version: locks.lock_for(version, name) for version in versions} for name in recipes()["platforms"]}
    for platform, found in kept.items():
        for release in (entry.on(platform) for entry in releases):
            if release.distribution() and (everything or not found[release.version].pins):
                try:
                    found[release.version] = resolve_lock(uv, release)
                except BuildError as error:
                    failures.append(f"{release.version} was not locked for {platform}: {error.message} {error.advice}")
        locks.save(platform, {version: lock for version, lock in found.items() if lock.pins})
        releases = [release for release in releases if locks.shipped_lock(release.version)]
    catalogue.save(catalogue.SHIPPED, releases)
    return failures


if __name__ == "__main__":
    sys.exit("\n".join(relock(everything="--all" in sys.argv)) or 0)
