"""Runs cases in one built environment."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from harness.envs.build import Environment
from harness.envs.cache import GB, Cache
from harness.execute.launch import MAIN, ForkLostError, ForkServer, FreshWorker, Worker
from harness.execute.machine import memory_bytes
from harness.execute.run import Finished, Run
from harness.execute.scrub import Scrubber
from harness.execute.verdict import judge
from harness.execute.watch import watch
from harness.execute.workspace import open_workspace
from harness.model import Device, Outcome
from harness.processes import WORKER
from harness.progress import Progress
from harness.targets.case import Case, Source

DEFAULT_MEMORY_SHARE = 0.5
# A shutdown or a batch system sends these, so they are the target's own only if they happen twice.
_SENT_FROM_OUTSIDE = ("crash SIGKILL", "crash SIGTERM", "crash SIGHUP", "crash SIGINT")


@dataclass(frozen=True)
class Runner:
    environment: Environment
    cache: Cache
    cancel: threading.Event
    progress: Progress

    def run(self, run: Run, server: ForkServer | None = None, variables: Mapping[str, str] | None = None) -> Finished:
        with suppress(ForkLostError):
            result = self._run(run, server, variables or {})
            # A lock that was held at the moment of the fork would hang the child, so a hang is confirmed fresh.
            hung_in_a_fork = server and result.observation.outcome is Outcome.TIMEOUT
            if not hung_in_a_fork and result.observation.signature not in _SENT_FROM_OUTSIDE:
                return result
        return self._run(run, None, variables or {})

    def warm_up(self, run: Run) -> None:
        """Import TensorFlow once in a new environment, so that compiling its bytecode is not part of a measurement."""
        marker = self.environment.folder / "imported-once"
        if not marker.exists():
            source = Source("warm_up.py", "import tensorflow as tf\ntf.keras.layers.Layer\n")
            self.run(Run(Case("warm_up", "script", run.case.folder, sources=(source,)), Device.CPU, run.packages))
            marker.touch()

    def _run(self, run: Run, server: ForkServer | None, variables: Mapping[str, str]) -> Finished:
        case = run.case
        with open_workspace(self.cache, run) as workspace:
            worker: Worker
            if server:
                worker = server.fork(workspace)
            else:
                env = {**workspace.variables(self.environment), **variables, **workspace.variables_for(run)}
                worker = FreshWorker(case.command or [self.environment.python, MAIN, workspace.job], env, workspace.cwd)
            ending = watch(
                worker,
                workspace.events,
                timeout=case.timeout,
                memory=int(case.memory_gb * GB if case.memory_gb else memory_bytes() * DEFAULT_MEMORY_SHARE),
                cancel=self.cancel,
                forked=server is not None,
                show=self.progress.output if run.show_output else None,
            )
            places = {
                self.environment.folder: "<environment>/",
                workspace.downloads: "<downloads>/",
                WORKER: "_tensorbisect/",
                workspace.root: "<scratch>/",
                workspace.cwd: "",
                case.folder: "",
            }
            observation = judge(run, ending, self.environment.folder, workspace.cwd, Scrubber(places, case.env))
            artifacts = workspace.collect_artifacts() if run.keep_values or run.phase == "write" else {}
        if run.keep_values:
            artifacts["stdout"] = ending.stdout
        return Finished(replace(observation, forked=server is not None), artifacts)
