"""Decides the exact packages for a release: its lock, or the dependencies of its day."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from harness.envs.interpreters import interpreter
from harness.envs.uv import Uv
from harness.errors import BuildError, ConflictError, InputError
from harness.files import read_json, write_json
from harness.model import Device, EnvironmentSpec, PackageSet, digest, name_of
from harness.progress import Progress
from harness.releases.catalogue import Release
from harness.releases.index import this_platform
from harness.releases.recipes import (
    LOCKED_PLATFORM,
    TENSORFLOW_DISTRIBUTIONS,
    floors,
    gpu_recipe,
    recipes,
    shipped_lock,
)


def cut_off(release: Release, distribution: str) -> str:
    """The wheel's upload time plus a day, or nothing where the index gives no dates."""
    uploaded = release.uploaded.get(distribution)
    return (datetime.fromisoformat(uploaded) + timedelta(days=1)).isoformat() if uploaded else ""


class Resolver:
    def __init__(self, uv: Uv, progress: Progress) -> None:
        self._uv = uv
        self._progress = progress
        self._known: dict[tuple[str, Device, EnvironmentSpec], PackageSet | BuildError] = {}

    def resolve(self, release: Release, device: Device, spec: EnvironmentSpec) -> PackageSet:
        key = (release.version, device, spec)
        if key not in self._known:
            try:
                self._known[key] = self._resolve(release, device, spec)
            except BuildError as error:
                self._known[key] = error
        if isinstance(known := self._known[key], BuildError):
            raise known
        return known

    def _resolve(self, release: Release, device: Device, spec: EnvironmentSpec) -> PackageSet:
        distribution = release.distribution(device, spec.python)
        if distribution is None:
            python = f"Python {spec.python} on " if spec.python else ""
            raise ConflictError(f"TensorFlow {release.version} has no {device} wheel for {python}{this_platform()}.")
        python = spec.python or release.default_python(distribution)
        distribution = spec.distribution or distribution
        lock = shipped_lock(release.version) if this_platform() == LOCKED_PLATFORM else ()
        roots = [f"{distribution}=={release.version}"]
        system: tuple[str, ...] = ()
        if device is Device.GPU:
            recipe = gpu_recipe(release.version)
            extra = f"[{recipe.extra}]" if recipe.extra else ""
            roots = [f"{distribution}{extra}=={release.version}", *(recipe.packages or ())]
            system = tuple(recipe.system or ())
        is_plain = spec in (EnvironmentSpec(), EnvironmentSpec(python=release.default_python(distribution)))
        if is_plain and set(roots) <= set(lock):
            return PackageSet(release.version, distribution, python, lock, system)

        if not lock and spec != EnvironmentSpec() and not spec.as_of:
            # With no shipped lock, the release's own packages are still what additions should stay close to.
            lock = self.resolve(release, Device.CPU, EnvironmentSpec()).pins
        question = [roots, python, vars(spec), lock, this_platform(), _floors(release, spec)]
        remembered = self._uv.cache.root / "resolutions" / f"{digest(question)}.json"
        with self._uv.cache.turn(f"resolving-{release.version}", self._uv.cancel):
            if not (pins := read_json(remembered)):
                with self._progress.activity(f"Resolving packages for TensorFlow {release.version}"):
                    pins = self._first_that_resolves(release, distribution, python, roots, spec, lock)
                write_json(remembered, pins)
        return PackageSet(release.version, distribution, python, tuple(pins), system)

    def _first_that_resolves(
        self,
        release: Release,
        distribution: str,
        python: str,
        roots: list[str],
        spec: EnvironmentSpec,
        lock: Sequence[str],
    ) -> list[str]:
        wanted = [*roots, *spec.requirements, *spec.forced]
        conflict = ""
        unbuilt: BuildError | None = None
        if not (lock or spec.as_of or cut_off(release, distribution)):
            self._progress.warn(
                f"The index gives no upload dates and {release.version} has no lock, so it gets today's dependencies."
            )
        for before, preferred, constraints in _attempts(cut_off(release, distribution), spec, lock):
            limits = [*constraints, *_floors(release, spec)]
            try:
                return self.compile(python, distribution, wanted, before, preferred, limits, spec.forced)
            except ConflictError as error:
                conflict = error.message
            except BuildError as error:
                # An added package of that day may need source that no longer builds, where a later one has a wheel.
                if not (spec.requirements and "Failed to build" in error.message):
                    raise
                unbuilt = unbuilt or error
        if unbuilt:
            raise unbuilt
        unknown = re.search(r"Because (\S+) was not found in the package registry", conflict)
        if unknown and unknown[1] in map(name_of, spec.requirements):
            raise InputError(f"The package index has no package named '{unknown[1]}'.", "Check the requirement's name.")
        raise ConflictError(f"The requirements conflict on TensorFlow {release.version}, Python {python}. {conflict}")

    def compile(
        self,
        python: str,
        distribution: str,
        wanted: Sequence[str],
        before: str,
        preferred: Sequence[str] = (),
        constraints: Sequence[str] = (),
        forced: Sequence[str] = (),
    ) -> list[str]:
        """One run of uv's resolver. `wanted` starts with TensorFlow, and no other distribution of it gets in."""
        version = wanted[0].partition("==")[2]
        # On macOS, `tensorflow` may be a stub that needs `tensorflow-macos`.
        excluded = {*TENSORFLOW_DISTRIBUTIONS, *recipes()["never_install"]} - {distribution, "tensorflow-macos"}
        # A swap overrules every package's wishes, and no package's wishes admit a nightly.
        overruled = bool(forced) or Version(version).is_prerelease
        overrides = [*forced, *(pin for pin in wanted[:1] if overruled and "[" not in pin)]
        needs_stand_in = "tensorflow" in excluded and not overruled and len(wanted) > 1
        with (
            self._uv.cache.scratch() as scratch,
            interpreter(python, self._uv.cache, self._uv.cancel, self._progress) as executable,
        ):

            def listing(name: str, lines: Iterable[str]) -> str:
                (scratch / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
                # Some of uv's options split a path at spaces, so name files from inside the folder.
                return name

            if needs_stand_in:
                wanted = [*wanted, f"tensorflow @ {_empty_wheel(scratch, 'tensorflow', version).as_uri()}"]
                excluded.remove("tensorflow")
            self._uv(
                *("pip", "compile", listing("wanted.in", wanted), "--directory", scratch, "--python", executable),
                *("--constraints", listing("constraints.txt", constraints)),
                *("--overrides", listing("overrides.txt", overrides)),
                *("--excludes", listing("excludes.txt", sorted(excluded))),
                # uv prefers the versions that its output file already holds.
                *("--output-file", listing("pins.txt", preferred)),
                *("--no-header", "--no-annotate", "--quiet"),
                *(("--exclude-newer", before) if before else ()),
            )
            lines = (scratch / "pins.txt").read_text(encoding="utf-8").splitlines()
        return sorted(line for line in lines if line and not line.startswith(("#", "-", "tensorflow @")))


def _empty_wheel(folder: Path, name: str, version: str) -> Path:
    """Lets the resolver hold packages to the `tensorflow` that they ask for, while `tensorflow-cpu` is installed."""
    path = folder / f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        wheel.writestr(f"{name}-{version}.dist-info/METADATA", metadata)
    return path


def _floors(release: Release, spec: EnvironmentSpec) -> list[str]:
    """An exact pin or a date asks for what pip would install, whether it works or not."""
    asked = map(Requirement, spec.requirements + spec.forced)
    pinned = {canonicalize_name(one.name) for one in asked if one.url or "==" in str(one.specifier)}
    return [] if spec.as_of else [floor for floor in floors(release.version) if name_of(floor) not in pinned]


def _attempts(
    release_day: str, spec: EnvironmentSpec, lock: Sequence[str]
) -> Iterator[tuple[str, list[str], list[str]]]:
    """(cut-off, preferred versions, required versions), staying as close to the release's day as will resolve."""
    if spec.as_of:
        day = date.fromisoformat(spec.as_of)
        is_today = day >= datetime.now(UTC).date()
        yield "" if is_today else datetime.combine(day, time.max, UTC).isoformat(timespec="seconds"), [], []
        return
    named = {*map(name_of, spec.requirements + spec.forced), *TENSORFLOW_DISTRIBUTIONS}
    rest = [pin for pin in lock if name_of(pin) not in named]
    if release_day:
        yield release_day, list(lock), []
    if rest:
        yield "", list(lock), rest
    yield "", list(lock), []
