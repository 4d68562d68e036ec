"""The parts that one question needs. They are built for it alone, so its failure cancels nothing else."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from harness.answers.base import Measured
from harness.command_line import CommandLine
from harness.envs.build import Builder, room_in
from harness.envs.cache import open_cache
from harness.envs.resolve import Resolver
from harness.envs.uv import Uv
from harness.errors import InputError
from harness.execute.local import LocalExecutor
from harness.execute.machine import cores
from harness.execute.run import Executor
from harness.jobs.compat import with_reference
from harness.measure.devices import Devices
from harness.measure.measurer import Measurer
from harness.measure.packages import PackageChooser
from harness.measure.prerequisites import Prerequisites
from harness.measure.trial import Trial
from harness.progress import Progress
from harness.releases import selector
from harness.releases.catalogue import Catalogue
from harness.session import parsing
from harness.session.folders import open_store, reports_folder
from harness.session.preparing import prepare
from harness.targets.adjust import for_timing
from harness.targets.case import Scenario
from harness.targets.loading import load_targets
from harness.targets.project.reading import Choice

AnswerType = TypeVar("AnswerType", bound=Measured)


class Workbench:
    """Only the session sees this. A job is handed single parts."""

    def __init__(
        self, command: CommandLine, scenarios: Sequence[Scenario], uv: Uv, executor: Executor, progress: Progress
    ) -> None:
        given: Mapping[str, Any] = command.shared
        self.command = command
        self.progress = progress
        self.jobs: int = given["jobs"] or cores()
        self.room = room_in(uv.cache)
        self.reports = reports_folder(given["reports"])
        self.store = open_store(given["results"], progress.warn)
        self.catalogue = Catalogue(uv.cache.root)
        self.scenarios = prepare(scenarios, given, self.catalogue, progress)
        if {*parsing.each(command.own.get("metric"))} - {"none"}:
            self.scenarios = list(map(for_timing, self.scenarios))
        self.devices = Devices(executor, given["device"])
        self.packages = PackageChooser(self.catalogue, Resolver(uv, progress))
        rerun = bool(given["rerun"])
        prerequisites = Prerequisites(uv.cache, executor, progress, self.packages, rerun)
        self.measurer = Measurer(self.packages, prerequisites, executor, self.store, progress, uv.cache.root, rerun)

    @property
    def scenario(self) -> Scenario:
        return self.scenarios[0]

    def trial(self, release: str = "") -> Trial:
        """The only target's primary case, on the device that a search follows."""
        return Trial(self.scenario.primary, release, self.devices.one(self.scenario))

    def release(self, text: str) -> str:
        return selector.one(parsing.text_of(text), self.catalogue)

    def releases(self, words: object) -> list[str]:
        return selector.many(",".join(parsing.each(words)), self.catalogue)

    def settle_references(self, prefer: Sequence[str] = ()) -> None:
        """Saved models are compared with a release that loads them, which takes runs to find."""
        parts = (self.measurer, self.devices, self.catalogue.installable)
        self.scenarios = [with_reference(*parts, scenario, prefer) for scenario in self.scenarios]

    def with_provenance(self, answer: AnswerType) -> AnswerType:
        return replace(
            answer,
            not_measured=self.devices.absent(case for scenario in self.scenarios for case in scenario.cases),
            run_counts=self.measurer.run_counts,
            moved_pins=answer.moved_pins or self.measurer.moved_pins,
            without_wheels=tuple(self.catalogue.without_wheels),
            notices=tuple(self.progress.notices),
            command=str(self.command),
        )


def choice_of(given: Mapping[str, Any]) -> Choice:
    return Choice((*given["extra"], *given["group"]), reads_project=not given["no_project"])


def targets_of(command: CommandLine, single: bool) -> list[Scenario]:
    if single and len(command.targets) + bool(command.command) != 1:
        raise InputError("Name one target.", "Give a scenario, a script, or a command after '--'.")
    scenarios = load_targets(command.targets, command.command, choice_of(command.shared))
    if single and len(scenarios) > 1:
        raise InputError(
            f"{command.targets[0]} holds {len(scenarios)} targets.", "This command takes one: name its file."
        )
    return scenarios


@contextmanager
def workbench(
    command: CommandLine, scenarios: Sequence[Scenario], progress: Progress, cancel: threading.Event
) -> Iterator[Workbench]:
    """On the way out, by an error or by Ctrl-C too, every worker is ended."""
    uv = Uv(open_cache(), cancel)
    executor, bench = _executor(command.shared, uv, progress), None
    try:
        yield (bench := Workbench(command, scenarios, uv, executor, progress))
    finally:
        cancel.set()
        executor.close()
        if bench and bench.measurer.run_counts["measured"]:
            uv.cache.trim()
        else:
            uv.cache.sweep()
        uv.cache.empty_trash()


def _executor(given: Mapping[str, Any], uv: Uv, progress: Progress) -> Executor:
    if given["scheduler"]:
        from harness.execute.cluster import ClusterExecutor

        return ClusterExecutor(given["scheduler"], progress)
    jobs = given["jobs"] or cores()
    return LocalExecutor(Builder(uv, progress, jobs), jobs, uv.cancel, progress)
