"""Decides the exact packages for a release: its lock, or the dependencies of its day."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from harness.envs import provenance
from harness.envs.local_sources import with_copies
from harness.envs.project_pins import ResolverInput, keep_pins, moved_pins
from harness.envs.solver import Solution, Solver
from harness.envs.uv import Uv
from harness.errors import BuildError, ConflictError, Error, InputError, NoAnswer, SourceBuildError
from harness.files import read_json, write_json
from harness.log import log, tolerating
from harness.model import Device, EnvironmentSpec, PackageSet, RequirementLine, Requirements, digest, name_of
from harness.progress import Progress
from harness.releases.catalogue import Release
from harness.releases.index import IndexFile, list_files
from harness.releases.index_settings import index_settings, offline
from harness.releases.locks import lock_for
from harness.releases.recipes import TENSORFLOW_DISTRIBUTIONS, behind_a_stub, floors, gpu_recipe, recipes
from harness.targets.adjust import shown_requirement
from harness.targets.requirements import applying
from harness.text import listed

# (cut-off, preferred versions, required versions)
_Attempt = tuple[str, list[str], list[str]]


def cut_off(release: Release, distribution: str) -> str:
    """Returns the wheel's upload time plus a day, or "" where the index gives no dates."""
    real = behind_a_stub(release.version, release.platform)
    uploaded = max(release.uploaded.get(name, "") for name in (distribution, real))
    return (datetime.fromisoformat(uploaded) + timedelta(days=1)).isoformat() if uploaded else ""


class Resolver:
    def __init__(self, uv: Uv, progress: Progress) -> None:
        self._uv = uv
        self._progress = progress
        self._known: dict[tuple[str, Device, EnvironmentSpec], PackageSet | BuildError] = {}
        self._listings: dict[str, list[IndexFile]] = {}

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
            raise ConflictError(f"TensorFlow {release.version} has no {device} wheel for {python}{release.platform}.")
        python = spec.python or release.default_python(distribution)
        distribution = spec.distribution or distribution
        shipped = lock_for(release.version, release.platform)
        lock, named = shipped.pins, {*map(name_of, spec.requirements + spec.forced)}
        if overruled := [pin for pin in shipped.overruled if name_of(pin) not in named]:
            self._progress.warn(
                f"TensorFlow {release.version} gets {listed(overruled)}, which it does not ask for, since what it asks "
                f"for has no wheel for {release.platform}. A failure on it may come from that."
            )
        roots = [f"{distribution}=={release.version}"]
        system: tuple[str, ...] = ()
        if device is Device.GPU:
            recipe = gpu_recipe(release.version)
            extra = f"[{recipe.extra}]" if recipe.extra else ""
            roots = [f"{distribution}{extra}=={release.version}", *(recipe.packages or ())]
            system = tuple(recipe.system or ())
        spec = spec if spec.declared else replace(spec, declared=Requirements())
        is_plain = spec in (EnvironmentSpec(), EnvironmentSpec(python=release.default_python(distribution)))
        if is_plain and set(roots) <= set(lock):
            return PackageSet(release.version, distribution, python, lock, system)

        if not lock and spec != EnvironmentSpec() and not spec.as_of:
            # With no shipped lock, the release's own packages are still what additions should stay close to.
            lock = self.resolve(release, Device.CPU, EnvironmentSpec()).pins
        declared = with_copies(spec.declared, self._uv.cache).without(named)
        spec = replace(spec, declared=declared)
        settings = index_settings().with_options(declared.index_options)
        solver = Solver(self._uv, self._progress, settings, python, distribution, roots, spec.forced, overruled)
        solver = replace(solver, newest=_newest_allowed(settings.newest, cut_off(release, distribution)))
        question = [roots, python, spec.identity, lock, release.platform, _floors(release, spec), settings.public]
        question += [recipes()["too_slow_to_build"] if spec.forced else [], settings.only_binary, solver.newest]
        remembered = self._uv.cache.root / "resolutions" / f"{digest(question)}.json"
        with self._uv.cache.lock(f"resolving-{release.version}", self._uv.cancel):
            if not (found := read_json(remembered)) or (_follows_a_branch(spec) and not offline()):
                with self._progress.activity(f"Resolving packages for TensorFlow {release.version}"):
                    found = self._solve(solver, release, spec, lock)
                write_json(remembered, found)
        if found["notice"]:
            self._progress.warn(found["notice"])
        packages = PackageSet(release.version, distribution, python, tuple(found["pins"]), system)
        return replace(
            packages,
            hashes=provenance.hashes_for(packages, declared.hashes, self._progress),
            sources=provenance.sources_of(packages, settings, declared),
            moved=moved_pins(declared, packages, found["reasons"]),
            index_options=declared.index_options,
        )

    def _solve(self, solver: Solver, release: Release, spec: EnvironmentSpec, lock: Sequence[str]) -> dict[str, Any]:
        day = cut_off(release, solver.distribution)
        is_for_today = spec.as_of and not _end_of(spec.as_of)
        notice = "" if is_for_today else self._notice_about_dates(solver, spec, bool(lock), day)

        def finish(asked: ResolverInput) -> Solution:
            wanted = [*spec.requirements, *asked.requirements]
            limits = [*asked.constraints, *_floors(release, spec)]
            return _first_that_resolves(solver, wanted, limits, asked, _attempts("" if notice else day, spec, lock))

        try:
            solution, reasons = keep_pins(solver, self._files, spec, lock, finish)
        except ConflictError as error:
            raise _explained(error, solver, spec) from None
        return {"pins": solution.pins, "reasons": reasons, "notice": notice}

    def _files(self, project: str, solver: Solver) -> list[IndexFile]:
        """Returns a project's files, or none if the index cannot be listed. uv may still reach that index."""
        if project not in self._listings:
            with tolerating(f"list the files of {project}", BuildError):
                self._listings[project] = list_files(project, solver.settings)
        return self._listings.get(project, [])

    def _notice_about_dates(self, solver: Solver, spec: EnvironmentSpec, has_lock: bool, day: str) -> str:
        """Returns a notice if the dependencies of the release's day cannot be had, and otherwise ""."""
        files = self._files(solver.distribution, solver)
        has_dates = not files or any(file.uploaded for file in files)
        if spec.as_of and not has_dates:
            raise NoAnswer(
                f"The index gives no upload times, so the dependencies of {spec.as_of} cannot be found.",
                "Use an index that gives them, or name the versions with --with or a `pip freeze` file.",
            )
        if spec.as_of or (has_dates and day):
            return ""
        if not has_lock:
            return f"The index gives no upload times and {solver.release} has no lock, so it gets today's dependencies."
        is_adding = spec.requirements or spec.declared
        return "The index gives no upload times, so added packages get today's versions." if is_adding else ""


def _first_that_resolves(
    solver: Solver, wanted: Sequence[str], limits: Sequence[str], asked: ResolverInput, attempts: Iterable[_Attempt]
) -> Solution:
    failures: list[BuildError] = []
    for before, preferred, constraints in attempts:
        held = [pin for pin in constraints if name_of(pin) not in asked.bounded]
        try:
            return solver.solve(
                wanted, before, preferred, [*held, *limits], of_any_date=asked.bounded, as_wheels=asked.as_wheels
            )
        except (ConflictError, SourceBuildError) as error:
            # An added package of that day may need source that no longer builds, where a later one has a wheel.
            if isinstance(error, SourceBuildError) and not wanted:
                raise
            log.info("%s did not resolve with packages from before %s", solver.release, before or "today")
            failures.append(error)
    raise next((error for error in failures if not isinstance(error, ConflictError)), failures[-1])


def _explained(conflict: ConflictError, solver: Solver, spec: EnvironmentSpec) -> Error:
    """Returns an error that names the user's own lines first, since the resolver's account is long."""
    own = [*map(RequirementLine, spec.requirements), *applying(spec.declared, solver.python)]
    for line in own:
        if line.name == conflict.unknown_package:
            return InputError(
                f"{line.origin + ': ' if line.origin else ''}The package index has no package named '{line.name}'.",
                "Check the requirement's name. If it is a private package, name its index in your uv or pip settings.",
            )
    for line in own:
        if line.name == conflict.package_without_version and line.origin:
            return InputError(
                f"{line.origin}: The package index has '{line.name}', but not {shown_requirement(line.requirement)}. "
                "It may be a stranger's package.",
                "If yours is private, name its index in your uv or pip settings. Otherwise correct the version.",
            )
    blamed = [(shown_requirement(line.requirement), line.origin) for line in own if line.name in conflict.names]
    lines = listed(f"{text} ({origin})" if origin else text for text, origin in blamed[:4])
    is_pinned = spec.declared.are_binding and any(origin for _, origin in blamed)
    step = "Leave out --keep-pins" if is_pinned else "Loosen or remove that, or choose another --python"
    advice = f" See {lines}. {step}." if blamed else ""
    return ConflictError(
        f"The requirements conflict on TensorFlow {solver.release}, Python {solver.python}.{advice} {conflict.message}"
    )


def _follows_a_branch(spec: EnvironmentSpec) -> bool:
    """Whether a package comes from a repository, by a name that may stand for another commit tomorrow."""
    texts = (*spec.requirements, *spec.declared.addresses, *(line.requirement for line in spec.declared.lines))
    return any("git+" in text and not re.search(r"@[0-9a-f]{40}\b", text) for text in texts)


def _newest_allowed(users_limit: str, release_day: str) -> str:
    """Returns the user's limit on dates, moved up to the release's day: a release needs its own packages."""
    return max(users_limit, release_day) if re.match(r"\d{4}-", users_limit) else users_limit


def _end_of(day: str) -> str:
    """Returns the day's last second, or "" for today, which needs no cut-off."""
    is_today = date.fromisoformat(day) >= datetime.now(UTC).date()
    return "" if is_today else datetime.combine(date.fromisoformat(day), time.max, UTC).isoformat(timespec="seconds")


def _floors(release: Release, spec: EnvironmentSpec) -> list[str]:
    """Returns the lowest versions that work with the release. An exact pin or a date overrules them."""
    binding = spec.declared.lines if spec.declared.are_binding and not spec.declared.tensorflow else ()
    asked = map(Requirement, (*spec.requirements, *spec.forced, *(line.requirement for line in binding)))
    pinned = {canonicalize_name(wanted.name) for wanted in asked if wanted.url or "==" in str(wanted.specifier)}
    return [] if spec.as_of else [floor for floor in floors(release.version) if name_of(floor) not in pinned]


def _attempts(release_day: str, spec: EnvironmentSpec, lock: Sequence[str]) -> Iterator[_Attempt]:
    """Yields the ways to resolve, beginning with the one that stays closest to the release's day."""
    if spec.as_of:
        yield _end_of(spec.as_of), [], []
        return
    named = {*map(name_of, spec.requirements + spec.forced), *TENSORFLOW_DISTRIBUTIONS}
    rest = [pin for pin in lock if name_of(pin) not in named]
    if release_day:
        yield release_day, list(lock), []
    if rest:
        yield "", list(lock), rest
    yield "", list(lock), []
