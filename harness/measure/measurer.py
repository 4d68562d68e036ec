"""Answers "what does this case do on that release?" from the store where it can, and by running it otherwise."""

import threading
import uuid
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from packaging.version import Version

from harness import worker
from harness.errors import BuildError, ConflictError, NoAnswer
from harness.events import RunFinished
from harness.execute.run import Executor, Finished, RunRequest
from harness.execute.scrub import Scrubber
from harness.log import log
from harness.measure.packages import PackageChooser
from harness.measure.prerequisites import Prerequisites
from harness.measure.trial import Trial, TrialResult
from harness.model import NO_GPU, Device, Machine, MovedPin, Observation, Outcome, PackageSet, digest
from harness.progress import Progress
from harness.store.record import Key, Record, standing
from harness.store.results import Store
from harness.targets.case import Scenario
from harness.targets.description import description
from harness.targets.inputs import Inputs
from harness.worker.shapes import Probe

_RESOLVERS = 4


class Measurer:
    """Measures trials for one question, and remembers which results its answer rests on."""

    def __init__(
        self,
        packages: PackageChooser,
        prerequisites: Prerequisites,
        executor: Executor,
        store: Store,
        progress: Progress,
        cache_folder: Path,
        rerun: bool,
    ) -> None:
        self._packages = packages
        self._prerequisites = prerequisites
        self._executor = executor
        self._store = store
        self._progress = progress
        self._cache_folder = cache_folder
        self._rerun = rerun
        self._lock = threading.Lock()
        self._inputs: dict[tuple[Path, str], Inputs] = {}
        self._described: set[Machine | PackageSet] = set()
        self._moved: dict[str, dict[MovedPin, None]] = {}
        # Ids of the records behind the answer, by source.
        self._used: dict[str, set[str]] = {"measured": set(), "stored": set(), "published": set()}

    @property
    def run_counts(self) -> dict[str, int]:
        return {source: len(ids) for source, ids in self._used.items()}

    @property
    def moved_pins(self) -> dict[str, tuple[MovedPin, ...]]:
        return {release: tuple(self._moved[release]) for release in sorted(self._moved, key=Version)}

    def cannot_install(self, trial: Trial) -> bool:
        """Whether the trial cannot be run here, as far as resolving its packages can tell."""
        return not isinstance(self._packages_or_refusal(trial), PackageSet)

    def describe(self, *scenarios: Scenario) -> None:
        """Stores the scenarios' descriptions, so that their runs show in reports."""
        for scenario in scenarios:
            self._store.describe(description(scenario))

    def built_releases(self) -> frozenset[str]:
        return self._executor.built_releases()

    def _packages_or_refusal(self, trial: Trial) -> PackageSet | Observation:
        """Returns the packages to run with, or an observation that says why there will be no run."""
        if not trial.case.applies_to(trial.release):
            return Observation(Outcome.UNSUPPORTED, f"the scenario applies to releases {trial.case.releases}")
        if self._executor.machine(trial.device) is None:
            return Observation(Outcome.UNAVAILABLE, NO_GPU)
        try:
            return self._packages(trial)
        except ConflictError as error:
            return Observation(Outcome.UNSUPPORTED, error.message)
        except BuildError as error:
            return Observation(Outcome.BROKEN, f"{error.message} {error.advice}".strip())

    def _machine(self, trial: Trial) -> Machine:
        machine = trial.machine or self._executor.machine(trial.device) or self._executor.machine(Device.CPU)
        assert machine
        return machine

    def _key(self, trial: Trial, packages: PackageSet | Observation) -> Key:
        # Two swaps that cannot be installed are refused for different reasons, so they share no record.
        refusal = digest(packages.detail) if trial.swap and isinstance(packages, Observation) else ""
        environment = packages.id if isinstance(packages, PackageSet) else refusal
        where = (trial.release, trial.device, environment, self._machine(trial).id)
        return Key(trial.case.hash, *where, worker.VERSION, swapped=trial.swap is not None, group=trial.group)

    def _records(self, trial: Trial, key: Key) -> list[Record]:
        """Returns the records that count as runs of this trial."""
        return [record for record in self._standing(trial, key) if not self._why_not_reused(trial, record)]

    def _why_not_reused(self, trial: Trial, record: Record) -> str:
        seen = record.observation
        if record.id in self._used["measured"]:
            return ""
        # A command in the user's own folder is run for the files that it writes, too.
        if self._rerun or trial.in_place:
            return "a new run was asked for"
        if any(part.outcome in (Outcome.BROKEN, Outcome.UNAVAILABLE) for part in (seen, *seen.tests.values())):
            return "its environment or the network failed"
        inputs = self._inputs.setdefault((trial.case.folder, trial.case.hash), Inputs(trial.case))
        return "" if inputs.are_unchanged(seen.inputs) else "something that it used has changed"

    def _standing(self, trial: Trial, key: Key) -> list[Record]:
        records = self._store.records(trial.case.scenario, trial.release)
        return standing(record for record in records if record.key == key)

    def _runs_missing(self, trial: Trial, key: Key) -> int:
        """Returns how many more runs the trial needs, and logs which stored ones it can use."""
        where, usable = f"{trial.case.label} on {trial.release}", []
        for record in self._standing(trial, key):
            if reason := self._why_not_reused(trial, record):
                log.info("%s: result %s is not reused, since %s", where, record.id, reason)
            elif not (trial.fresh and record.observation.forked):
                usable.append(record.id)
        log.debug("%s: wants %d run(s), and reuses %s", where, trial.runs, " ".join(usable[-5:]) or "none")
        return trial.runs - len(usable)

    def stored(self, trial: Trial) -> TrialResult | None:
        """Returns the trial's stored result, if it has one. Runs nothing."""
        records = self._store.records(trial.case.scenario, trial.release)
        if not any(record.key.case == trial.case.hash for record in records):
            return None
        packages = self._packages_or_refusal(trial)
        return self._result_of(trial, packages) if self._records(trial, self._key(trial, packages)) else None

    def prefetch(self, trials: Sequence[Trial]) -> None:
        chosen = [self._packages_or_refusal(trial) for trial in trials]
        self._executor.prefetch([packages for packages in chosen if isinstance(packages, PackageSet)])

    def measure_one(self, trial: Trial) -> TrialResult:
        return self.measure([trial])[0]

    def measure(self, trials: Sequence[Trial]) -> list[TrialResult]:
        with ThreadPoolExecutor(_RESOLVERS) as pool:
            try:
                chosen = list(pool.map(self._packages_or_refusal, trials))
            except BaseException:
                self._executor.close()
                raise
        pending: list[tuple[Trial, RunRequest]] = []
        pairs = zip(trials, chosen, strict=True)
        for trial, packages in {(pair[0].case.scenario, self._key(*pair)): pair for pair in pairs}.values():
            missing = self._runs_missing(trial, self._key(trial, packages))
            if missing <= 0:
                continue
            self._store.prepare()
            run = self._run_for(trial, packages) if isinstance(packages, PackageSet) else packages
            for _ in range(missing):
                if isinstance(run, RunRequest):
                    pending.append((trial, run))
                else:
                    self._record(trial, packages, run)
        finished = 0

        def on_result(index: int, result: Finished) -> None:
            nonlocal finished
            trial, run = pending[index]
            observation = self._prerequisites.judged(run, result)
            with self._lock:
                self._record(trial, run.packages, observation)
                finished += 1
                self._announce(trial, observation, finished, len(pending))

        if pending:
            self._executor.run([run for _, run in pending], on_result)
        return [self._result_of(trial, packages) for trial, packages in zip(trials, chosen, strict=True)]

    def probe(
        self,
        probes: Sequence[tuple[Trial, Probe, Mapping[str, bytes]]],
        packages_of: Trial | None = None,
        rewritten: Mapping[Path, bytes] | None = None,
    ) -> list[Finished]:
        """Runs trials with instruments and their files. Such runs say nothing of a release, so none is stored."""
        runs = []
        for trial, probe, given in probes:
            run = self._run_for(replace(trial, fresh=True), self._packages(packages_of or trial))
            if not isinstance(run, RunRequest):
                raise NoAnswer(f"{trial.case.label} cannot be run on {trial.release}: {run.detail}")
            runs.append(replace(run, probe=probe, artifacts={**run.artifacts, **given}, rewritten=rewritten or {}))
        results: dict[int, Finished] = {}
        self._executor.run(runs, results.__setitem__)
        in_order = ((run, results[index]) for index, run in enumerate(runs))
        return [replace(result, observation=self._prerequisites.judged(run, result)) for run, result in in_order]

    def _run_for(self, trial: Trial, packages: PackageSet) -> RunRequest | Observation:
        run = RunRequest(
            trial.case,
            trial.device,
            packages,
            trial.machine,
            may_fork=not trial.fresh,
            measure=bool(trial.group),
            show_output=trial.show_output,
            in_place=trial.in_place,
        )
        try:
            return self._prerequisites.prepared(run)
        except BuildError as error:
            raise NoAnswer(f"{trial.case.label} needs another release first. {error.message}", error.advice) from None

    def _announce(self, trial: Trial, observation: Observation, number: int, total: int) -> None:
        where = (trial.case.label, trial.release, trial.device)
        self._progress.send(RunFinished(*where, observation.outcome, trial.is_an_experiment, number, total))
        if observation.outcome is Outcome.TIMEOUT:
            self._progress.warn(f"Each hang costs {trial.case.timeout:g} s. --timeout sets the limit.")

    def _record(self, trial: Trial, packages: PackageSet | Observation, observation: Observation) -> None:
        key, case = self._key(trial, packages), trial.case
        if not observation.outcome.is_verdict and not observation.facts:
            # An installer's message has not been through a worker's scrubbing, and may name the user's folders.
            scrub = Scrubber({self._cache_folder: "<cache>/"}, case.secrets)
            observation = replace(observation, detail=scrub(observation.detail))
        if (machine := self._machine(trial)) not in self._described:
            self._store.add_machine(machine)
            self._described.add(machine)
        if isinstance(packages, PackageSet) and packages not in self._described:
            self._store.add_environment(packages)
            self._described.add(packages)
        earlier, counting = (
            any(record.observation.outcome.is_verdict for record in records)
            for records in (self._standing(trial, key), self._records(trial, key))
        )
        record = Record(
            id=uuid.uuid4().hex[:12],
            time=datetime.now(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z"),
            scenario=case.scenario,
            variant=case.variant,
            key=key,
            observation=observation,
            params=case.shown_params,
            context=case.context,
            # A failed install must not retire the verdicts that it was meant to replace.
            restart=earlier and not counting and observation.outcome.is_verdict,
        )
        if record.restart:
            log.info("%s on %s: result %s retires the earlier ones", case.label, trial.release, record.id)
        self._used["measured"].add(record.id)
        self._store.add(record)

    def _result_of(self, trial: Trial, packages: PackageSet | Observation) -> TrialResult:
        records = self._records(trial, self._key(trial, packages))
        sources = set()
        for record in records:
            is_new = record.id in self._used["measured"]
            source = "measured" if is_new else "published" if self._store.is_published(record) else "stored"
            self._used[source].add(record.id)
            sources.add(source)
        installed = packages if isinstance(packages, PackageSet) else None
        if installed and installed.moved and not trial.is_an_experiment:
            self._moved.setdefault(trial.release, {}).update(dict.fromkeys(installed.moved))
        return TrialResult(trial, installed, tuple(records), next(name for name in self._used if name in sources))
