"""Keeps each of a project's pins that can be kept on a release, and moves the rest by as little as works."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from harness.envs import unstated
from harness.envs.solver import Solution, Solver
from harness.errors import ConflictError
from harness.model import EnvironmentSpec, MovedPin, PackageSet, Requirements, name_of
from harness.releases.index import IndexFile
from harness.targets.requirements import applying
from harness.text import shorten

_LISTERS = 8


@dataclass(frozen=True)
class ResolverInput:
    """What to ask the resolver for."""

    requirements: Sequence[str] = ()
    constraints: Sequence[str] = ()
    # The packages whose versions are the project's choice, and not the release's.
    bounded: frozenset[str] = frozenset()
    as_wheels: frozenset[str] = frozenset()


Lister = Callable[[str, Solver], list[IndexFile]]
Finisher = Callable[[ResolverInput], Solution]


def specifiers(declared: Requirements, python: str) -> dict[str, SpecifierSet]:
    found: dict[str, SpecifierSet] = {}
    for line in applying(declared, python):
        if specifier := Requirement(line.requirement).specifier:
            found[line.name] = found.get(line.name, SpecifierSet()) & specifier
    return found


def moved_pins(declared: Requirements, packages: PackageSet, reasons: Mapping[str, str]) -> tuple[MovedPin, ...]:
    origins = {line.name: line.origin for line in applying(declared, packages.python)[::-1]}
    installed = packages.versions
    return tuple(
        MovedPin(name, str(specifier), origins[name], installed[name], reasons[name])
        for name, specifier in specifiers(declared, packages.python).items()
        if name in reasons and name in installed and not specifier.contains(installed[name], prereleases=True)
    )


def keep_pins(
    solver: Solver, lister: Lister, spec: EnvironmentSpec, lock: Sequence[str], finish: Finisher
) -> tuple[Solution, dict[str, str]]:
    """Returns the solution, and the reason for each pin that moved. `finish` picks the versions that are left open."""
    if not spec.declared:
        return finish(ResolverInput()), {}
    keeper = _PinKeeper(solver, lister, spec, lock)
    if spec.declared.are_binding:
        return finish(keeper.resolver_input({})), keeper.reasons
    solution = keeper.solve(finish)
    while keeper.adds_limit_for_numpy_2(solution):
        solution = keeper.solve(finish)
    keeper.refuse_strangers(solution)
    return solution, keeper.reasons


class _PinKeeper:
    def __init__(self, solver: Solver, lister: Lister, spec: EnvironmentSpec, lock: Sequence[str]) -> None:
        self._solver = solver
        self._binding = spec.requirements
        self._lock = lock
        self._wanted = specifiers(spec.declared, solver.python)
        needed = (line.requirement for line in applying(spec.declared, solver.python) if line.is_needed)
        self._needed = [*map(_unbounded, needed), *spec.declared.addresses]
        # These follow the release, so they have no version of the project's to stay near.
        self.reasons = unstated.in_step(self._wanted, spec.declared.tensorflow, solver.release)
        self._wanted = {name: specifier for name, specifier in self._wanted.items() if name not in self.reasons}
        self._files: dict[str, list[IndexFile]] = {}
        self._limits: dict[str, str] = {}
        self._as_wheels: frozenset[str] = frozenset()
        if not spec.declared.are_binding:
            with ThreadPoolExecutor(_LISTERS) as pool:
                self._files = dict(zip(self._wanted, pool.map(lister, self._wanted, repeat(solver)), strict=True))
            self._rule_out({*map(name_of, spec.requirements + spec.forced)})

    def _rule_out(self, overruled: set[str]) -> None:
        """Notes the pins that must move, and the limits that must hold, for reasons that the resolver cannot see."""
        python, release = self._solver.python, self._solver.release
        for name, files in self._files.items():
            if files and not unstated.is_on_the_index(self._wanted[name], files):
                # The index's package of that name is probably another one, so the pin must not move to it.
                self._limits[f"{name}{self._wanted[name]}"] = "the index has no such version"
                continue
            if reason := unstated.why_not_installable(self._wanted[name], files, python):
                self.reasons[name] = reason
            matching = [file for file in files if self._wanted[name].contains(file.version, prereleases=True)]
            if any(file.is_wheel_for(python) for file in (files if reason else matching)):
                self._as_wheels |= {name}
        for limit in unstated.ceilings(release):
            if (name := name_of(limit)) not in overruled:
                self._limits[limit] = f"TensorFlow {release} does not import unless {limit}"
                self._note_if_excluded(name, limit)

    def _note_if_excluded(self, name: str, limit: str) -> None:
        both = self._wanted.get(name, SpecifierSet()) & Requirement(limit).specifier
        if self._files.get(name) and not any(both.contains(file.version) for file in self._files[name]):
            self.reasons[name] = self._limits[limit]

    @property
    def _kept(self) -> dict[str, str]:
        return {name: str(specifier) for name, specifier in self._wanted.items() if name not in self.reasons}

    def resolver_input(self, moved: Mapping[str, str]) -> ResolverInput:
        bounds = {**self._kept, **moved}
        constraints = [*(name + specifier for name, specifier in bounds.items()), *self._limits]
        return ResolverInput(self._needed, constraints, frozenset(bounds), self._as_wheels)

    def solve(self, finish: Finisher) -> Solution:
        if not self.reasons.keys() & self._wanted.keys():
            with suppress(ConflictError):
                return finish(self.resolver_input({}))
        solution = self._keep_what_can_be()
        # Most others follow NumPy, so it comes first and moves least.
        moving = sorted(self.reasons.keys() & self._wanted.keys() & solution.versions.keys())
        moving.sort(key=lambda name: name != "numpy")
        sides = {name: _side_of_pin(self._wanted[name], solution.versions[name]) for name in moving}
        moved: dict[str, str] = {}
        for operator in (">=", "<="):
            names = [name for name in moving if sides[name].startswith(operator)]
            # uv takes a preferred version before the lowest or the highest, so these must have none.
            preferred = [pin for pin in solution.exact_pins if name_of(pin) not in names]
            with suppress(ConflictError):
                first = [name + sides[name] for name in names]
                solution = self._try({**self._kept, **moved}, preferred, first, operator == ">=") if names else solution
            moved |= {name: f"=={solution.versions[name]}" for name in names if name in solution.versions}
        return finish(self.resolver_input(moved))

    def _try(
        self, bounds: Mapping[str, str], preferred: Iterable[str], first: Sequence[str] = (), lowest: bool = False
    ) -> Solution:
        constraints = [*(name + specifier for name, specifier in bounds.items()), *self._limits]
        wanted = [*first, *self._binding, *self._needed]
        return self._solver.solve(wanted, "", list(preferred), constraints, as_wheels=self._as_wheels, lowest=lowest)

    def _keep_what_can_be(self) -> Solution:
        """Resolves with every pin only preferred, which keeps most. The rest are then required in turn."""
        wanted = self._kept
        preferred = {name_of(pin): pin for pin in self._lock}
        for name in wanted:
            fitting = self._wanted[name].filter(Version(file.version) for file in self._files[name] if not file.yanked)
            preferred |= {name: f"{name}=={newest}"} if (newest := max(fitting, default=None)) else {}
        solution = self._try({}, preferred.values())
        versions = solution.versions
        held = {name: wanted[name] for name in wanted if self._wanted[name].contains(versions.get(name, "0"), True)}
        for name in sorted(wanted.keys() - held.keys(), key=lambda name: (name not in solution.versions, name)):
            try:
                if name in solution.versions:
                    solution = self._try({**held, name: wanted[name]}, solution.exact_pins)
                held[name] = wanted[name]
            except ConflictError as error:
                self.reasons[name] = _who_forbids(name, error.message)
        return solution

    def refuse_strangers(self, solution: Solution) -> None:
        """Raises if a pin moved to a version on an index that lacks the pinned one."""
        settings = self._solver.settings
        for name in self.reasons.keys() & self._files.keys() & solution.versions.keys() - settings.pinned.keys():
            files, landed = self._files[name], Version(solution.versions[name])
            own = {file.index for file in files if unstated.is_on_the_index(self._wanted[name], [file])}
            offering = {file.index for file in files if Version(file.version) == landed}
            if (settings.extras or settings.links) and own.isdisjoint(offering):
                raise ConflictError(
                    f"{name}{self._wanted[name]} cannot stay: {self.reasons[name]}. {name} {landed} would do, "
                    "but it is on another index, and may be a stranger's package.",
                    names=[name],
                )

    def adds_limit_for_numpy_2(self, solution: Solution) -> bool:
        """Adds a limit that keeps wheels built for NumPy 1 away from NumPy 2. Returns False if none is needed."""
        floors = unstated.floors_for_numpy_2(solution.versions, solution.use_numpy, self._files)
        floors = {name: floor for name, floor in floors.items() if floor not in self._limits}
        floors = {name: floor for name, floor in floors.items() if name not in map(name_of, self._binding)}
        if not floors:
            return False
        built_for_1 = {name: f"{name} {solution.versions[name]} was built for NumPy 1" for name in floors}
        with suppress(ConflictError):
            self._try({**self._kept, "numpy": ",".join(filter(None, [self._kept.get("numpy"), "<2"]))}, self._lock)
            self._limits["numpy<2"] = next(iter(built_for_1.values()))
            return True
        for name, floor in floors.items():
            self._limits[floor] = f"{built_for_1[name]}, and NumPy is {solution.versions['numpy']} here"
            self._note_if_excluded(name, floor)
        return True


def _unbounded(text: str) -> str:
    requirement = Requirement(text)
    requirement.specifier, requirement.marker = SpecifierSet(), None
    return str(requirement)


def _side_of_pin(specifier: SpecifierSet, landed: str) -> str:
    """Returns the range on that side of the pin where a working version was found."""
    named = sorted(Version(clause.version.removesuffix(".*")) for clause in specifier)
    below = [version for version in named if version <= Version(landed)]
    return f">={below[-1].public}" if below else f"<={named[0].public}"


def _who_forbids(name: str, conflict: str) -> str:
    """Returns the part of uv's account of a conflict that says what rules this package out."""
    named = rf"{re.escape(name)}(?:\{{.*?\}})?[<>=!~]"
    found = re.search(rf"[\w.-]+[<>=]\S+ depends on {named}\S*[\w*]|{named}\S+ depends on (\S*[\w*])", conflict)
    if not found:
        return shorten(conflict.partition("Because ")[2] or conflict, 200)
    parts = [found[0]]
    if found[1]:
        # The package needs a third one, so the account also says who holds that one back.
        third = re.escape(re.split(r"[\[{<>=!~]", found[1])[0])
        others = re.findall(rf"(?!{named})\b[\w.-]+[<>=]\S+ depends on {third}[{{<>=!~]\S*[\w*]", conflict)
        parts += [other for other in others if not found[0].endswith(other)][:1]
    return re.sub(r"\{.*?\}", "", ", and ".join(parts))
