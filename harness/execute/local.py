"""Schedules runs on this machine: release by release, with the next install overlapping the current runs."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, nullcontext
from functools import cache
from itertools import groupby
from queue import SimpleQueue

from packaging.version import Version

from harness import system
from harness.envs.build import Builder, releases_in, room_in
from harness.envs.cache import DOWNLOADS
from harness.errors import BuildError, CancelledError
from harness.execute import cuda, machine
from harness.execute.guard import Guard, guard_for
from harness.execute.launch import ForkServer
from harness.execute.prefetch import Prefetcher
from harness.execute.run import Finished, OnResult, RunRequest
from harness.execute.runner import Runner
from harness.execute.spares import Spares
from harness.execute.watch import MemoryShortError
from harness.execute.workspace import open_workspace
from harness.log import log, tolerating
from harness.model import Device, Machine, Observation, Outcome, PackageSet
from harness.progress import Progress
from harness.targets.analysis import safe_to_fork

_SHORT_OF_MEMORY = (
    "the machine ran short of memory before the run reached its own limit. Close other programs, or lower --memory"
)
_SPOILED = "the environment's files changed during the run, so it has no verdict. A target must not edit a package"

# Environments that may go unused must not evict others, so building ahead needs a roomy cache.
_PREFETCH_ROOM = 8

Batch = list[tuple[int, RunRequest]]


class _SpoiledError(Exception):
    """An installed file changed while a run was using it."""


class LocalExecutor:
    def __init__(self, builder: Builder, jobs: int, cancel: threading.Event, progress: Progress) -> None:
        self._builder = builder
        self._cancel = cancel
        self._progress = progress
        self._cores = ThreadPoolExecutor(jobs, "run")
        self._environments = ThreadPoolExecutor(min(jobs + 1, room_in(builder.cache)), "environment")
        # Builds for one Python take turns: the first is ready sooner, and the next can borrow its bytecode.
        self._turn_to_build = cache(lambda python: threading.Semaphore(max(1, jobs // 2)))
        self._room, self._jobs = room_in(builder.cache), jobs
        self._prefetcher = Prefetcher(builder, max(1, jobs // 2))
        # Of the batches in hand, those that wait for their environment, and the runs that have not ended.
        self._building: set[PackageSet] = set()
        self._unfinished: set[int] = set()
        self._spares = Spares(builder.cache)
        # A project's commands may share a port or a file outside its folder, so they take turns.
        self._project = threading.Lock()
        self._gpu_refusals: dict[str, Observation | None] = {}
        self._free_gpus: SimpleQueue[machine.Gpu] | None = None

    def machine(self, device: Device) -> Machine | None:
        if device is Device.CPU:
            return machine.cpu_machine()
        if self._free_gpus is None:
            self._free_gpus = SimpleQueue()
            for gpu in machine.gpus():
                self._free_gpus.put(gpu)
        return machine.gpu_machine(machine.gpus()[0]) if machine.gpus() else None

    def machines(self, device: Device) -> list[Machine]:
        return list(filter(None, [self.machine(device)]))

    def built_releases(self) -> frozenset[str]:
        return releases_in(self._builder.cache.entries())

    def prefetch(self, packages: Sequence[PackageSet]) -> None:
        if self._room >= _PREFETCH_ROOM:
            self._prefetcher.expect(packages)

    def close(self) -> None:
        self._cancel.set()
        for pool in (self._environments, self._cores):
            pool.shutdown(cancel_futures=pool is not self._cores)
        self._prefetcher.close()
        self._spares.close()

    def run(self, runs: Sequence[RunRequest], on_result: OnResult) -> None:
        batches: dict[PackageSet, Batch] = defaultdict(list)
        timings: Batch = []
        for index, run in enumerate(runs):
            if run.device is Device.GPU and (reason := self._gpu_obstacle(run)):
                on_result(index, Finished(Observation(Outcome.UNAVAILABLE, reason)))
            else:
                (timings if run.measure else batches[run.packages]).append((index, run))
        if timings:
            self._prefetcher.expect(())
        self._prefetcher.settle({run.packages for run in runs})
        self._building, self._unfinished = set(batches), {index for batch in batches.values() for index, _ in batch}
        # Built environments go first, before a later install can evict them. Then the newest, which take longest.
        is_built = self._builder.is_built
        order = sorted(batches, key=lambda packages: (is_built(packages), Version(packages.release)), reverse=True)
        self._wait([self._environments.submit(self._run_batch, batches[packages], on_result) for packages in order])
        if timings:
            self._run_timings(timings, on_result)

    def _use_a_free_core(self) -> None:
        if not self._building and len(self._unfinished) < self._jobs:
            self._prefetcher.start()

    def _gpu_obstacle(self, run: RunRequest) -> str:
        has_gpu = self.machine(Device.GPU)
        return cuda.why_not(machine.gpus()[0], run.packages.release) if has_gpu else "no GPU is present"

    def _wait(self, futures: Sequence[Future[None]]) -> None:
        try:
            wait(futures, return_when=FIRST_EXCEPTION)
            failures = [error for future in futures if future.done() and (error := future.exception())]
            if failures:
                raise min(failures, key=lambda error: isinstance(error, CancelledError))
        except BaseException:
            self._cancel.set()
            raise

    def _runner(self, packages: PackageSet, stack: ExitStack) -> Runner | BuildError:
        """Builds the environment if need be, and keeps it in use until `stack` closes."""
        if self._cancel.is_set():
            raise CancelledError
        try:
            with nullcontext() if self._builder.is_built(packages) else self._turn_to_build(packages.python):
                environment = stack.enter_context(self._builder.use(packages))
        except BuildError as error:
            return error
        return Runner(environment, self._builder.cache, self._spares, self._cancel, self._progress)

    def _run_batch(self, batch: Batch, on_result: OnResult) -> None:
        def run_one(runner: Runner, index: int, run: RunRequest, server: ForkServer | None) -> None:
            on_result(index, self._run_one(runner, run, server))
            self._unfinished.discard(index)
            if self._unfinished:
                self._use_a_free_core()

        with ExitStack() as stack:
            runner = self._runner(batch[0][1].packages, stack)
            if isinstance(runner, BuildError):
                for index, _ in batch:
                    on_result(index, _broken(runner))
                return
            self._building.discard(batch[0][1].packages)
            self._use_a_free_core()
            forkable = {index for index, run in batch if _can_fork(run)}
            server = None
            if len(forkable) > 1:
                with self._builder.cache.machine_shared(self._cancel):
                    server = self._start_server(runner, stack)
            # Fresh runs are the long ones, so they start first.
            futures = [
                self._cores.submit(run_one, runner, index, run, server if index in forkable else None)
                for index, run in sorted(batch, key=lambda item: item[0] in forkable)
            ]
            stack.callback(wait, futures)
            self._wait(futures)

    def _start_server(self, runner: Runner, stack: ExitStack) -> ForkServer | None:
        """Returns a fork server, or None if TensorFlow does not import in it. Fresh runs then each say why."""
        server = ForkServer(runner.environment, stack.enter_context(open_workspace(runner.cache)))
        stack.callback(server.close)
        if server.wait_until_ready(self._cancel):
            return server
        log.info("The fork server for %s did not start, so each run is fresh", runner.environment.packages.release)
        return None

    def _run_timings(self, timings: Batch, on_result: OnResult) -> None:
        """Runs timings alone on the machine. Every install is over before the first clock starts."""
        with ExitStack() as stack:
            needed = dict.fromkeys(run.packages for _, run in timings)
            runners = {packages: self._runner(packages, stack) for packages in needed}
            stack.enter_context(self._builder.cache.machine_alone(self._cancel))
            for packages, stretch in groupby(timings, lambda item: item[1].packages):
                self._time_in_turn(runners[packages], list(stretch), on_result)

    def _time_in_turn(self, runner: Runner | BuildError, batch: Batch, on_result: OnResult) -> None:
        if isinstance(runner, BuildError):
            for index, _ in batch:
                on_result(index, _broken(runner))
            return
        with tolerating("import TensorFlow before a timing", MemoryShortError):
            runner.warm_up(batch[0][1])
        # Two samples of one case must not share a parent, whose memory layout they would both inherit.
        forkable = {run.case.hash: index for index, run in batch if _can_fork(run)}.values()
        with ExitStack() as stack:
            server = self._start_server(runner, stack) if len(forkable) > 1 else None
            for index, run in batch:
                on_result(index, self._run_one(runner, run, server if index in forkable else None))

    def _run_one(self, runner: Runner, run: RunRequest, server: ForkServer | None) -> Finished:
        """Runs once, and again alone if other runs may have starved this one of memory or edited its packages."""
        shared, alone = self._builder.cache.machine_shared, self._builder.cache.machine_alone
        # A timing is alone already, and a command in the user's own folder runs only once.
        turns = [None] if run.measure else [shared] if run.in_place else [shared, alone]
        for turn in turns:
            if self._cancel.is_set():
                raise CancelledError
            if turn is alone:
                log.info("Repeating %s alone on the machine", run.title)
            try:
                with (
                    self._project if run.case.kind == "command" else nullcontext(),
                    turn(self._cancel) if turn else nullcontext(),
                    self._progress.activity(f"Running {run.title}", is_run=True),
                ):
                    return self._attempt(runner, run, server)
            except MemoryShortError as error:
                log.info("No verdict from %s: %s", run.title, error)
                reason = _SHORT_OF_MEMORY
            except _SpoiledError:
                log.info("No verdict from %s: its environment's files changed", run.title)
                reason, server = _SPOILED, None
                try:
                    if not run.measure:
                        self._builder.make_ready(runner.environment)
                except BuildError as error:
                    return _broken(error)
        return Finished(Observation(Outcome.BROKEN, reason))

    def _attempt(self, runner: Runner, run: RunRequest, server: ForkServer | None) -> Finished:
        environment = runner.environment
        build = environment.build
        # Looking at every file takes as long as a forked run, and under the kernel's guard no run can change one.
        is_checked = not server or guard_for(run.case.folder, runner.cache) is Guard.COPIES
        finished = self._run_on_gpu(runner, run) if run.device is Device.GPU else runner.run(run, server)
        if is_checked and not environment.is_as_built(build):
            raise _SpoiledError
        return finished

    def _run_on_gpu(self, runner: Runner, run: RunRequest) -> Finished:
        assert self._free_gpus is not None
        with ExitStack() as stack:
            gpu = self._free_gpus.get()
            stack.callback(self._free_gpus.put, gpu)
            # Other commands and workers on this cache may want the same card.
            stack.enter_context(self._builder.cache.lock(gpu.address, self._cancel))
            variables = cuda.variables(runner.environment, gpu.address, runner.cache.root / DOWNLOADS)
            if run.packages.id not in self._gpu_refusals:
                proof = runner.run(cuda.proof_run(run), for_device=variables)
                self._gpu_refusals[run.packages.id] = cuda.refusal(proof.observation)
            refusal = self._gpu_refusals[run.packages.id]
            return Finished(refusal) if refusal else runner.run(run, for_device=variables)


def _can_fork(run: RunRequest) -> bool:
    return run.may_fork and run.device is Device.CPU and system.CAN_FORK and safe_to_fork(run.case)


def _broken(error: BuildError) -> Finished:
    return Finished(Observation(Outcome.BROKEN, f"{error.message} {error.advice}".strip()))
