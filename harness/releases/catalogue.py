"""Which TensorFlow builds exist, and which wheels each has."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.version import Version

from harness import system
from harness.errors import BuildError
from harness.files import read_json, write_json_rows
from harness.log import log
from harness.model import Device, digest
from harness.releases import index
from harness.releases.index_settings import index_settings
from harness.releases.recipes import DATA, STABLE_DISTRIBUTIONS, behind_a_stub, gpu_recipe, preferred_python, recipes
from harness.search.tree import in_words

SHIPPED = DATA / "catalogue.json"
STABLE_PROJECTS = STABLE_DISTRIBUTIONS
OLDEST = Version("2.0.0.dev0")
REFRESH_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Release:
    version: str
    # Platform -> distribution -> upload time of its last wheel; empty where the index gives none.
    uploads: dict[str, dict[str, str]]
    # Platform -> distribution -> Python versions, with spaces between.
    wheels: dict[str, dict[str, str]]
    platform: str = field(default_factory=lambda: system.this_platform())

    def on(self, platform: str) -> "Release":
        return replace(self, platform=platform)

    @property
    def uploaded(self) -> dict[str, str]:
        return {**self.uploads.get(index.ANY, {}), **self.uploads.get(self.platform, {})}

    @property
    def day(self) -> str:
        """The day that it came out on this platform; if it never did, the day that it came out anywhere."""
        if real := self.uploaded.get(behind_a_stub(self.version, self.platform)):
            return real[:10]
        anywhere = (time for times in self.uploads.values() for time in times.values())
        return min(self.uploaded.values() or anywhere, default="")[:10]

    def pythons(self, distribution: str) -> list[str]:
        by_platform = (self.wheels.get(platform, {}) for platform in (self.platform, index.ANY))
        return [python for wheels in by_platform for python in wheels.get(distribution, "").split()]

    def distribution(self, device: Device = Device.CPU, python: str = "") -> str | None:
        """Returns the distribution to install on this platform, if there is one."""
        choices: list[str] = recipes()["distributions"][("nightly_" if Version(self.version).dev else "") + device]
        if device is Device.GPU and (special := gpu_recipe(self.version).distribution):
            choices = [special]
        elif not Version(self.version).dev and (real := behind_a_stub(self.version, self.platform)):
            choices = [real]
        for name in choices:
            pythons = self.pythons(name)
            if pythons and (not python or python in pythons or index.ANY in pythons):
                return name
        return None

    def default_python(self, distribution: str) -> str:
        preferred, available = preferred_python(self.version), self.pythons(distribution)
        if index.ANY in available:
            return preferred
        return min(available, key=lambda python: abs(Version(python).minor - Version(preferred).minor - 0.25))


def fetch(projects: Sequence[str], wanted: Callable[[Version], bool], *, patient: bool = True) -> list[Release]:
    """Reads builds from the index, in version order."""
    found: dict[str, Release] = {}
    # An index need not hold nightlies.
    is_listed = "tensorflow" not in projects
    for project in projects:
        files = index.list_files(project) if patient else index.list_files(project, timeout=3, retries=0)
        is_listed = is_listed or bool(files)
        for file in files:
            if file.yanked or Version(file.version) < OLDEST or not wanted(Version(file.version)):
                continue
            for platform in file.platforms:
                release = found.setdefault(file.version, Release(file.version, {}, {}))
                wheels = release.wheels.setdefault(platform, {})
                pythons = {*wheels.get(project, "").split(), *file.pythons}
                wheels[project] = " ".join(sorted(pythons, key=lambda python: (len(python), python)))
                times = release.uploads.setdefault(platform, {})
                times[project] = max(times.get(project, ""), file.uploaded)
    if not is_listed:
        raise BuildError("The package index lists no TensorFlow.", "Check its address, which often ends in /simple.")
    return sorted(found.values(), key=lambda release: Version(release.version))


def is_stable(version: Version) -> bool:
    return not version.is_prerelease and not version.local


def save(path: Path, releases: Iterable[Release]) -> None:
    keys = ("version", "uploads", "wheels")
    write_json_rows(path, ({key: getattr(release, key) for key in keys} for release in releases))


def _load(path: Path) -> list[Release]:
    return [Release(**entry) for entry in read_json(path) or []]


def shipped_releases() -> dict[str, Release]:
    return {release.version: release for release in _load(SHIPPED)}


def shipped_versions() -> list[str]:
    return list(shipped_releases())


class Catalogue:
    """The shipped releases, plus those that the index has gained since. The index is asked at most once a day."""

    def __init__(self, cache: Path) -> None:
        self._newer = cache / "index" / f"releases-{digest(index_settings().public)}.json"
        self._shipped = _load(SHIPPED)
        self._by_version = {release.version: release for release in self._shipped + _load(self._newer)}
        self._refreshed = False
        if not self._newer.exists() or time.time() - self._newer.stat().st_mtime > REFRESH_SECONDS:
            self.refresh()

    def refresh(self) -> bool:
        """Looks for releases that the catalogue lacks. Returns False if the index could not be reached."""
        if self._refreshed:
            return True
        shipped = {Version(release.version) for release in self._shipped}
        try:
            newer = fetch(STABLE_PROJECTS[:2], lambda v: is_stable(v) and v not in shipped, patient=False)
            self._refreshed = True
        except BuildError as error:
            log.info("Keeping to the releases that are already known. %s", error.message)
            newer = _load(self._newer)
        save(self._newer, newer)
        self._newer.touch()
        self._add(newer)
        return self._refreshed

    def _add(self, releases: list[Release]) -> list[str]:
        self._by_version.update((release.version, release) for release in releases)
        return [release.version for release in releases if release.distribution()]

    def __getitem__(self, version: str) -> Release:
        return self._by_version[version]

    def __contains__(self, version: str) -> bool:
        return version in self._by_version

    @property
    def stable(self) -> list[str]:
        return sorted((version for version in self._by_version if is_stable(Version(version))), key=Version)

    @property
    def installable(self) -> list[str]:
        return [version for version in self.stable if self[version].distribution()]

    @property
    def without_wheels(self) -> list[str]:
        return [version for version in self.stable if not self[version].distribution()]

    @property
    def reach(self) -> str:
        """Sentences that say what can be searched on this platform, and how to get at the rest."""
        here, elsewhere = self.installable, "The Dockerfile reaches all of them: see docs/platforms.md."
        if not here:
            return elsewhere
        gaps = [gap for gap in self.without_wheels if Version(here[0]) < Version(gap) < Version(here[-1])]
        but = f", without {in_words(self.stable, gaps)}" if gaps else ""
        span = f"{here[0]} to {here[-1]}{but}: {len(here)} of {len(self.stable)} releases"
        return f"What can be searched on {system.this_platform()} is {span}. {elsewhere}"

    def candidates(self) -> list[str]:
        """Returns the release candidates that the index holds now."""
        real = recipes()["behind_a_stub"].get(system.this_platform(), {}).get("name")
        return self._add(fetch([*STABLE_PROJECTS[:2], *filter(None, [real])], lambda version: version.pre is not None))

    def nightlies(self) -> list[str]:
        """Returns the nightlies that the index holds now. Old ones get deleted, so this is never cached."""
        return self._add(fetch(recipes()["distributions"]["nightly_cpu"], lambda version: version.dev is not None))
