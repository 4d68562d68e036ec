"""Runs on a second release that a case depends on: its --same-as reference, and the writer of its files.

What they produce is too large for results/, so it is kept in the cache.
"""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from harness import system, worker
from harness.envs.cache import Cache
from harness.errors import InputError, NoAnswer
from harness.execute.run import Executor, Finished, RunRequest
from harness.execute.scrub import Scrubber
from harness.files import read_json, write_atomically, write_json
from harness.judge import verdict
from harness.judge.facts import ReferenceDifference
from harness.log import log
from harness.measure.packages import PackageChooser
from harness.measure.trial import Trial
from harness.model import Device, Observation, Outcome, digest
from harness.progress import Progress
from harness.targets.case import Case
from harness.targets.inputs import Inputs

if TYPE_CHECKING:
    from harness.judge.reference import ComputedValues, Reference


class Prerequisites:
    def __init__(
        self, cache: Cache, executor: Executor, progress: Progress, packages: PackageChooser, rerun: bool
    ) -> None:
        self._cache = cache
        self._executor = executor
        self._progress = progress
        self._packages = packages
        self._rerun = rerun
        self._references: dict[tuple[str, Device], Reference] = {}
        self._written: dict[tuple[str, Device], Finished] = {}

    def prepared(self, run: RunRequest) -> RunRequest | Observation:
        """Returns the run with what it needs from other releases, or an observation that says why it cannot happen."""
        case = run.case
        if case.same_as:
            self._reference(case, run.device)
        run = replace(run, keep_values=bool(case.same_as) or case.keeps_values)
        if not case.writer:
            return run
        written = self._write(case, run.device)
        if (failure := written.observation).outcome is not Outcome.PASS:
            outcome = Outcome.UNSUPPORTED if failure.outcome.is_verdict else failure.outcome
            return Observation(outcome, f"{case.writer} could not write it: {failure.detail}")
        return replace(run, phase="read", artifacts=written.artifacts)

    def judged(self, run: RunRequest, result: Finished) -> Observation:
        """Returns the run's observation, made wrong if its numbers differ from the reference's."""
        observation, same_as = result.observation, run.case.same_as
        if not same_as or observation.outcome is not Outcome.PASS:
            return observation
        difference = self._reference(run.case, run.device).difference(output_of(run.case, result))
        if not difference:
            return observation
        places, scrub = difference.places, Scrubber({run.case.folder: ""}, run.case.secrets)
        where = ", ".join(places) if len(places) < 4 else f"{places[0]} and others {digest(sorted(places))[:6]}"
        differs: ReferenceDifference = {
            "release": same_as.release,
            "detail": scrub(difference.detail),
            "where": scrub(where),
        }
        return verdict.judged(replace(observation, facts={**observation.facts, "differs": differs}))

    def _plain_run(self, case: Case, release: str, device: Device) -> RunRequest:
        """Returns a run on the reference or writer release, on its usual Python if it lacks the one asked for."""
        case = case.baseline or case
        if not self._packages.has_wheel(Trial(case, release, device)):
            self._progress.warn(f"{release} has no wheel for Python {case.spec.python}, so it runs on its usual one.")
            case = replace(case, spec=replace(case.spec, python=""))
        return RunRequest(case, device, self._packages(Trial(case, release, device)))

    def _write(self, case: Case, device: Device) -> Finished:
        if (case.hash, device) not in self._written:
            run = replace(self._plain_run(case, case.writer, device), phase="write")
            self._written[case.hash, device] = self._run_or_reuse([run])[0]
        return self._written[case.hash, device]

    def _reference(self, case: Case, device: Device) -> "Reference":
        from harness.judge.reference import Reference

        assert case.same_as
        if (case.hash, device) in self._references:
            return self._references[case.hash, device]
        release = case.same_as.release
        results = self._run_or_reuse([replace(self._plain_run(case, release, device), keep_values=True)] * 2)
        for result in results:
            if (failure := result.observation).outcome is not Outcome.PASS:
                raise NoAnswer(
                    f"{release} cannot be the reference: {case.label} is {failure.outcome} there: {failure.detail}",
                    "Name a release on which the target runs to its end.",
                )
        first, second = (output_of(case, result) for result in results)
        reference = Reference(first, second, case.same_as.rtol, case.same_as.atol)
        if not reference.kept:
            raise InputError(
                f"{case.label} gave no number on {release} that repeats, so there is nothing to compare.",
                "Print the numbers that matter, or return them from work(). Timings are ignored.",
            )
        left_out = f"; {reference.left_out} that did not repeat are left out" if reference.left_out else ""
        self._progress.say(f"Reference {release}: {reference.kept} numbers{left_out}.")
        self._references[case.hash, device] = reference
        return reference

    def _run_or_reuse(self, runs: Sequence[RunRequest]) -> list[Finished]:
        run, machine = runs[0], self._executor.machine(runs[0].device)
        name = digest([run.case.hash, run.packages.id, run.device, run.phase, machine and machine.id, worker.VERSION])
        with self._cache.lease(f"artifacts/{name}") as folder:
            paths = [folder / f"{index}.zip" for index in range(len(runs))]
            used = read_json(folder / "inputs.json")
            is_current = used is not None and Inputs(run.case).are_unchanged(used)
            if not self._rerun and is_current and all(map(zipfile.is_zipfile, paths)):
                log.debug("%s on %s: reuses the files of an earlier run", run.case.label, run.packages.release)
                return [Finished(Observation(Outcome.PASS), _load(path)) for path in paths]
            system.remove_tree(folder)
            results: dict[int, Finished] = {}
            self._executor.run(runs, results.__setitem__)
            if all(result.observation.outcome is Outcome.PASS for result in results.values()):
                for index, path in enumerate(paths):
                    _save(path, results[index].artifacts)
                write_json(folder / "inputs.json", results[0].observation.inputs)
            return [results[index] for index in range(len(runs))]


def output_of(case: Case, result: Finished) -> "ComputedValues":
    from harness.judge.reference import ComputedValues
    from harness.worker import arrays

    returned = arrays.load(io.BytesIO(result.artifacts["values.npz"])) if "values.npz" in result.artifacts else {}
    # A same_as check names its value, so what the scenario happens to print is beside the point.
    names_its_values = any("same_as" in check for check in case.checks)
    printed = "" if names_its_values else result.artifacts["stdout"].decode(errors="replace")
    return ComputedValues(printed, returned, arrays.numbers_in(json.loads(result.artifacts["computed.json"])))


def _save(path: Path, artifacts: Mapping[str, bytes]) -> None:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in artifacts.items():
            archive.writestr(name, content)
    write_atomically(path, buffer.getvalue())


def _load(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
