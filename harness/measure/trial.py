"""A case to try on a release, and what came of it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from harness.judge import suites
from harness.judge.criteria import Criteria, Label
from harness.judge.repeats import summarise
from harness.model import Device, EnvironmentSpec, Machine, Observation, Outcome, PackageSet, name_of
from harness.store.record import Record
from harness.targets.case import Case


@dataclass(frozen=True)
class Trial:
    case: Case
    release: str
    device: Device = Device.CPU
    runs: int = 1
    # Each run gets a new process, and stored runs that were forked do not count.
    fresh: bool = False
    # Takes the place of the packages that the case would get.
    swap: EnvironmentSpec | None = None
    # Names the interleaved group, for a timing.
    group: str = ""
    show_output: bool = False
    in_place: bool = False
    # Which kind of machine, where the executor has several.
    machine: Machine | None = None

    @property
    def is_an_experiment(self) -> bool:
        """Whether packages were exchanged in order to find a cause. What an install gave on some day is no such mix."""
        return bool(self.swap and not self.swap.as_of)

    @property
    def series(self) -> tuple[object, ...]:
        """Equal for trials that differ only in the release."""
        return self.case.scenario, self.case.hash, self.device, self.machine


@dataclass(frozen=True)
class TrialResult:
    trial: Trial
    packages: PackageSet | None
    records: tuple[Record, ...]
    # "measured" by this command, "stored" by an earlier one, or "published" from elsewhere.
    source: str
    # Takes the place of the runs' own observation, where other releases show that this one is too old.
    reading: Observation | None = None
    # The tests of a suite that count. Empty for all of them.
    focus: tuple[str, ...] = ()

    @cached_property
    def runs(self) -> list[Observation]:
        return [suites.of_tests(record.observation, self.focus) for record in self.records]

    @cached_property
    def observation(self) -> Observation:
        return suites.of_tests(self.reading, self.focus) if self.reading else summarise(self.runs)

    def only(self, *tests: str) -> "TrialResult":
        return replace(self, focus=tests)

    @property
    def added(self) -> dict[str, str]:
        """The versions that were installed of the packages that were asked for by name."""
        installed = self.packages.versions if self.packages else {}
        names = map(name_of, self.trial.case.spec.requirements)
        return {name: installed[name] for name in names if name in installed}

    @property
    def outcome(self) -> Outcome:
        return self.observation.outcome

    def label(self, criteria: Criteria) -> Label:
        return criteria.overall(self.runs if self.outcome.is_verdict else [self.observation])


def tests_in(results: Iterable[TrialResult]) -> list[str]:
    return suites.ids_in(run for result in results for run in result.runs)


def labels_of(criteria: Criteria, results: Iterable[TrialResult]) -> list[Label]:
    """Labels each result in the light of the others, which may show how far a run must get to pass the bug."""
    results = list(results)
    knowing = criteria.knowing(run for result in results for run in result.runs)
    return [result.label(knowing) for result in results]
