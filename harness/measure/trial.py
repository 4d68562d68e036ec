"""A case to try on a release, and what came of it."""

from dataclasses import dataclass
from functools import cached_property

from harness.judge.criteria import Criteria, Label
from harness.judge.repeats import summarise
from harness.model import Device, EnvironmentSpec, Machine, Observation, Outcome, PackageSet
from harness.store.record import Record
from harness.targets.case import Case


@dataclass(frozen=True)
class Trial:
    case: Case
    release: str
    device: Device = Device.CPU
    runs: int = 1
    # Forked runs neither happen nor count.
    fresh: bool = False
    # Takes the place of the packages that the case would get.
    swap: EnvironmentSpec | None = None
    # Names the interleaved group, for a timing.
    group: str = ""
    show_output: bool = False
    # Which kind of machine, where the executor has several.
    machine: Machine | None = None

    @property
    def series(self) -> tuple[object, ...]:
        """Equal for trials that differ only in the release."""
        return self.case.scenario, self.case.hash, self.device, self.machine


@dataclass(frozen=True)
class Cell:
    trial: Trial
    packages: PackageSet | None
    records: tuple[Record, ...]
    # "measured" by this command, "stored" by an earlier one, or "published" from elsewhere.
    source: str
    # What other releases show this one's runs to mean, where that differs.
    reading: Observation | None = None

    @property
    def runs(self) -> list[Observation]:
        return [record.observation for record in self.records]

    @cached_property
    def observation(self) -> Observation:
        return self.reading or summarise(self.runs)

    @property
    def outcome(self) -> Outcome:
        return self.observation.outcome

    def label(self, criteria: Criteria) -> Label:
        return criteria.overall(self.runs if self.outcome.is_verdict else [self.observation])
