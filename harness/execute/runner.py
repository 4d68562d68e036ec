"""Runs cases in one built environment."""

import json
import threading
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import cast

from harness.envs import bytecode
from harness.envs.build import Environment
from harness.envs.cache import Cache
from harness.execute import memory, stops, variables
from harness.execute.facts import Gatherer, interrupted_test
from harness.execute.guard import PLAN_VARIABLE, Guard
from harness.execute.launch import MAIN, ForkLostError, ForkServer, FreshWorker, Worker
from harness.execute.run import Finished, RunRequest
from harness.execute.scrub import Scrubber
from harness.execute.spares import Spares
from harness.execute.used_files import inputs_of
from harness.execute.watch import ProcessExit, is_importing, watch
from harness.execute.workspace import RunWorkspace, workspace_for
from harness.judge.facts import Facts, FactsOfTest, as_facts
from harness.judge.verdict import ran_a_test
from harness.log import log, tolerating
from harness.model import GB, Device, Observation, Obstacle, Outcome, SignatureKind
from harness.processes import WORKER
from harness.progress import Progress
from harness.targets.case import Case, Source
from harness.targets.inputs import key_of
from harness.targets.nearby import is_everyones
from harness.text import listed

DEFAULT_MEMORY_SHARE = 0.5
# A suite goes on in a new process after each test that kills one, up to this many.
MAX_PROCESSES = 25
# A shutdown or a batch system sends these, so they are the target's own only if they happen twice.
_SENT_FROM_OUTSIDE = {
    SignatureKind.CRASH.signature(name) for name in ("SIGKILL", "SIGTERM", "SIGHUP", "SIGINT", "STATUS_CONTROL_C_EXIT")
}


class _WroteToAPrivateMap(Exception):
    """The run may have needed a true map of a large file. See worker/large_maps.py."""


@dataclass
class _SoFar:
    """How each of a run's processes ended, and each of its tests."""

    exits: list[ProcessExit] = field(default_factory=list)
    tests: list[FactsOfTest] = field(default_factory=list)

    def add(self, process: ProcessExit, gatherer: Gatherer, timeout: float) -> bool:
        """Takes in one more process. Returns whether it died in a test, and another should go on from there."""
        self.exits.append(process)
        self.tests += gatherer.tests(process)
        if not (interrupted := interrupted_test(process)) or is_importing(process.events):
            return False
        test, started_at = interrupted
        # The time limit is for one test, so a test that had less than half of it starts again.
        was_late = process.exceeded is Outcome.TIMEOUT and process.ended_at - started_at < timeout / 2
        if not (was_late and "test_ended" in process.latest):
            self.tests.append(cast(FactsOfTest, {"id": test, **gatherer.how_it_ended(process)}))
        return len(self.exits) < MAX_PROCESSES


@dataclass(frozen=True)
class Runner:
    environment: Environment
    cache: Cache
    spares: Spares
    cancel: threading.Event
    progress: Progress

    def run(
        self, run: RunRequest, server: ForkServer | None = None, for_device: dict[str, str] | None = None
    ) -> Finished:
        with tolerating(f"run {run.title} in a fork", ForkLostError):
            result = self._run(run, server, for_device or {})
            # A lock that was held at the moment of the fork would hang the child, so a hang is confirmed fresh.
            hung_in_a_fork = server and result.observation.outcome is Outcome.TIMEOUT
            if run.in_place or not (hung_in_a_fork or result.observation.signature in _SENT_FROM_OUTSIDE):
                return result
        log.info("Repeating %s in a fresh process", run.title)
        return self._run(run, None, for_device or {})

    def warm_up(self, run: RunRequest) -> None:
        """Imports TensorFlow once in a new environment, so that compiling its bytecode is no part of a measurement."""
        marker = self.environment.folder / "imported-once"
        if not marker.exists():
            source = Source("warm_up.py", "import tensorflow as tf\ntf.keras.layers.Layer\n")
            with self.cache.scratch() as empty:
                self.run(RunRequest(Case("warm_up", "checks", empty, sources=(source,)), Device.CPU, run.packages))
            marker.touch()

    def _run(self, run: RunRequest, server: ForkServer | None, for_device: dict[str, str]) -> Finished:
        """Runs a case. A file of tests is also run as a script if it has a main program, or no test that can run."""

        def run_as(kind: str, server: ForkServer | None = None) -> Finished:
            with tolerating(f"run {run.title} with private maps", _WroteToAPrivateMap):
                return self._run_as(kind, run, server, for_device)
            if run.show_output:
                self.progress.warn("That run may have changed a large file that it mapped. Running again on a copy.")
            return self._run_as(kind, replace(run, true_maps=True), server, for_device)

        if run.case.kind != "pytest":
            return run_as(run.case.kind, server)
        as_script = cache(lambda: run_as("script"))
        if run.case.has_main and (as_script().observation.outcome is not Outcome.PASS or as_script().observation.tests):
            return as_script()
        as_tests = run_as("pytest")
        return as_tests if ran_a_test(as_facts(as_tests.observation.facts)) else as_script()

    def _run_as(
        self,
        kind: str,
        run: RunRequest,
        server: ForkServer | None,
        for_device: dict[str, str],
        so_far: _SoFar | None = None,
    ) -> Finished:
        case, so_far = run.case, so_far or _SoFar()
        with workspace_for(run, self.cache, self.spares) as workspace:
            scrub = self._scrubber(case, workspace)
            if place := stops.within_reach(case, workspace):
                log.info("Refused %s: it names a place that no guard here can protect", run.title)
                return Finished(_refusal(scrub(_shown(place, case))))
            gatherer = Gatherer(run, self.environment.folder, workspace.locate, scrub)
            while True:
                workspace.write_job(kind, {test["id"] for test in so_far.tests})
                has_tests_left = so_far.add(self._process(run, workspace, server, for_device), gatherer, case.timeout)
                if run.in_place or not has_tests_left:
                    break
            bytecode.adopt(workspace.bytecode, self.environment.folder)
            if run.in_place and workspace.guard is Guard.OVERLAY and (lost := stops.thrown_away(workspace)):
                self.progress.warn(
                    f"What the command wrote outside this folder was thrown away: {listed(lost[:3])}. "
                    "To keep it, name its folder with --share."
                )
            if not has_tests_left:
                finished = _finished(kind, run, workspace, gatherer, so_far)
                inputs = {scrub.name(key): state for key, state in finished.observation.inputs.items()}
                observation = replace(finished.observation, forked=server is not None, inputs=inputs)
                log.info("Outcome of %s: %s", run.title, observation.outcome)
                return replace(finished, observation=observation)
        # A command runs only once in the user's own folder, so the rest of its tests run in a copy.
        return self._run_as(kind, replace(run, in_place=False, true_maps=True), server, for_device, so_far)

    def _process(
        self, run: RunRequest, workspace: RunWorkspace, server: ForkServer | None, for_device: dict[str, str]
    ) -> ProcessExit:
        case, secrets = run.case, run.case.secrets
        how = f"{'forked' if server else 'fresh'}, {run.device}, guard {workspace.guard}"
        log.info("Starting %s (%s)", run.title, how)
        worker: Worker
        if server:
            worker = server.fork(workspace)
        else:
            env = variables.for_run(run, workspace, self.environment, for_device)
            env |= {PLAN_VARIABLE: str(workspace.plan)} if workspace.plan else {}
            argv = workspace.command() or [str(self.environment.python), str(MAIN), str(workspace.job)]
            worker = FreshWorker(argv, env, workspace.cwd)
        process = watch(
            worker,
            workspace.events,
            workspace.stacks,
            timeout=case.timeout,
            memory_limit=int(case.memory_gb * GB if case.memory_gb else memory.total() * DEFAULT_MEMORY_SHARE),
            cancel=self.cancel,
            forked=server is not None,
            bad_output=case.bad_output,
            show=(lambda text: self.progress.output(secrets.hide(text))) if run.show_output else None,
        )
        ended = f"stopped for {process.exceeded}" if process.exceeded else f"status {process.status}"
        log.info("Ended %s (%s): %s after %.2f s", run.title, how, ended, process.seconds)
        return process

    def _scrubber(self, case: Case, workspace: RunWorkspace) -> Scrubber:
        above = (folder for folder in workspace.cwd.parents if not is_everyones(folder))
        places = {
            **{folder: "../" * height for height, folder in enumerate(above, 1)},
            self.environment.folder: "<environment>/",
            workspace.downloads: "<downloads>/",
            WORKER: "_tensorbisect/",
            workspace.root: "<scratch>/",
            workspace.tmp: "<scratch>/tmp/",
            workspace.home: "~/",
            case.folder: "",
            workspace.cwd: "",
        }
        return Scrubber(places, case.secrets)


def _finished(kind: str, run: RunRequest, workspace: RunWorkspace, gatherer: Gatherer, so_far: _SoFar) -> Finished:
    case, exits = run.case, so_far.exits
    if any(map(_wrote_to_a_private_map, exits)):
        raise _WroteToAPrivateMap("it may have written to one")
    of_the_guard: Facts = {"stopped": stops.stopped(workspace, exits)}
    if withheld := stops.withheld_but_needed(case, workspace, exits):
        of_the_guard["not_sent" if withheld in case.held_back else "unlinked"] = _shown(withheld, case)
    observation = gatherer.observation(kind, exits, so_far.tests, of_the_guard)
    passed = all(seen.outcome is Outcome.PASS for seen in (observation, *observation.tests.values()))
    artifacts = workspace.collect_artifacts() if run.keep_values or run.probe or run.phase == "write" else {}
    if run.keep_values:
        artifacts["stdout"] = b"".join(process.stdout for process in exits)
        computed = {name: value for event in exits[-1].events for name, value in event.get("computed", {}).items()}
        artifacts["computed.json"] = json.dumps(computed).encode()
    return Finished(replace(observation, inputs=inputs_of(case, workspace, exits, passed)), artifacts)


def _shown(path: Path, case: Case) -> str:
    """Returns a path as the user would give it to --share."""
    folder = case.folder.resolve()
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else key_of(path, folder)


def _refusal(place: str) -> Observation:
    return Observation(
        Outcome.BROKEN,
        f"not run: the target names {place} by its full path, and this machine has no guard that could keep it from "
        "changing that. If it may, name it with --share",
        Obstacle.GUARD.signature,
    )


def _wrote_to_a_private_map(process: ProcessExit) -> bool:
    untouched = {event.get("maps_untouched") for event in process.events}
    return any(event["mapped_privately"] not in untouched for event in process.events if "mapped_privately" in event)
