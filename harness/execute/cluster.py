"""Spreads runs over the workers of a Dask cluster, an environment at a time."""

import pickle
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

from harness import system, worker
from harness.envs.build import entry_name, releases_in
from harness.errors import Error, InputError, NoAnswer
from harness.execute import remote
from harness.execute.run import Finished, OnResult, RunRequest
from harness.log import log
from harness.model import Device, Machine, PackageSet
from harness.progress import Progress
from harness.releases.index_settings import without_credentials

WAIT_FOR_WORKERS_SECONDS = 120
# Work that takes this many workers down with it is not tried on yet another.
MAX_ATTEMPTS = 3
_POLL_SECONDS = 0.2


@dataclass(eq=False)
class _Batch:
    # By index in the caller's list. A run leaves when its result is in.
    runs: dict[int, RunRequest]
    attempts: int = 0

    @property
    def first(self) -> RunRequest:
        return next(iter(self.runs.values()))


@dataclass(frozen=True)
class _Flight:
    """A batch that was sent to a worker, and is not back yet."""

    batch: _Batch
    indices: list[int]
    topic: str
    future: Any


class ClusterExecutor:
    def __init__(self, address: str, progress: Progress) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError("--scheduler needs Dask.", "Install tensorbisect with its 'cluster' extra.") from None
        self._progress = progress
        self._workers: dict[str, remote.Inventory] = {}
        self._built: dict[str, set[str]] = {}
        self._events: SimpleQueue[tuple[str, int, bytes]] = SimpleQueue()
        try:
            self._client: Any = distributed.Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, RuntimeError) as error:
            raise NoAnswer(
                without_credentials(f"Cannot reach the scheduler at {address}: {error}"),
                "Check the address, and for tls:// the certificates in your Dask settings.",
            ) from None
        deadline = time.monotonic() + WAIT_FOR_WORKERS_SECONDS
        while not self._look_at_workers():
            self._wait_for_workers(deadline)
        # Fixed now, since every result is keyed by its kind of machine.
        self._kinds = {device: self._most_common_first(device) for device in Device}
        if len(self._kinds[Device.CPU]) > 1:
            progress.warn(f"The workers are of several kinds. CPU runs use the commonest: {self.machine(Device.CPU)}.")

    def _most_common_first(self, device: Device) -> list[Machine]:
        counts = Counter(
            inventory.machines[device] for inventory in self._workers.values() if device in inventory.machines
        )
        return sorted(counts, key=lambda kind: (-counts[kind], kind.id))

    def machine(self, device: Device) -> Machine | None:
        return next(iter(self._kinds[device]), None)

    def machines(self, device: Device) -> list[Machine]:
        return self._kinds[device][: None if device is Device.GPU else 1]

    def built_releases(self) -> frozenset[str]:
        return releases_in(name for built in self._built.values() for name in built)

    def prefetch(self, packages: Sequence[PackageSet]) -> None:
        """Does nothing: a worker builds only what it is about to run."""

    def close(self) -> None:
        self._client.close()

    def _look_at_workers(self) -> list[str]:
        """Returns the addresses of the workers that are present, after checking those that are new."""
        try:
            present = sorted(self._client.nthreads())
            new = [address for address in present if address not in self._workers]
            found = self._client.run(remote.inventory, workers=new, on_error="return") if new else {}
        except Exception as error:
            raise NoAnswer(f"Lost the scheduler: {error}", "Finished runs are kept. Repeat the command.") from None
        for address, inventory in found.items():
            # A worker that died a moment ago is still listed, and cannot be reached.
            if isinstance(inventory, OSError):
                log.info("Could not reach the worker %s: %r", address, inventory)
            else:
                _refuse_unfit(address, inventory)
                self._workers[address], self._built[address] = inventory, set(inventory.built)
        return [address for address in present if address in self._workers]

    def _wait_for_workers(self, deadline: float) -> None:
        if time.monotonic() > deadline:
            raise NoAnswer(
                f"No suitable worker joined the cluster in {WAIT_FOR_WORKERS_SECONDS} s.",
                "Start one with `dask worker ADDRESS`, then repeat the command. Finished runs are kept.",
            )
        self._progress.warn("Waiting for a suitable worker to join the cluster.")
        time.sleep(_POLL_SECONDS)

    def run(self, runs: Sequence[RunRequest], on_result: OnResult) -> None:
        groups: dict[object, dict[int, RunRequest]] = defaultdict(dict)
        for index, run in enumerate(runs):
            groups[run.measure, run.device, run.machine, run.measure or run.packages][index] = run
        batches = [_Batch(group) for group in groups.values()]
        self._dispatch([batch for batch in batches if not batch.first.measure], on_result)
        for batch in batches:
            if batch.runs:
                self._dispatch([batch], on_result)

    def _dispatch(self, waiting: list[_Batch], on_result: OnResult) -> None:
        flights: dict[str, _Flight] = {}
        deadline = time.monotonic() + WAIT_FOR_WORKERS_SECONDS
        while waiting or flights:
            present = self._look_at_workers()
            self._assign(waiting, present, flights)
            if not flights:
                self._wait_for_workers(deadline)
                continue
            self._receive(flights, on_result)
            for address, flight in list(flights.items()):
                if flight.future.done() or address not in present:
                    del flights[address]
                    waiting += self._land(address, flight, on_result)
            deadline = time.monotonic() + WAIT_FOR_WORKERS_SECONDS

    def _assign(self, waiting: list[_Batch], present: list[str], flights: dict[str, _Flight]) -> None:
        def cost(batch: _Batch, address: str) -> int:
            """Prefers a worker that has the environment, and builds last what another worker has already."""
            having = [other for other in present if entry_name(batch.first.packages) in self._built[other]]
            return 0 if address in having else 2 if having else 1

        pairs = [(batch, address) for batch in waiting for address in self._suitable(batch.first, present)]
        for batch, address in sorted(pairs, key=lambda pair: cost(*pair)):
            if address not in flights and batch in waiting:
                waiting.remove(batch)
                flights[address] = self._send(batch, address)

    def _suitable(self, run: RunRequest, present: list[str]) -> list[str]:
        kind = run.machine or self.machine(run.device)
        suitable = [address for address in present if self._workers[address].machines.get(run.device) == kind]
        # Every round of a timing goes to the same worker: the one that has been here longest.
        return [address for address in self._workers if address in suitable][:1] if run.measure else suitable

    def _send(self, batch: _Batch, address: str) -> _Flight:
        topic = f"tensorbisect-{uuid.uuid4().hex}"
        self._client.subscribe_topic(topic, lambda event: self._events.put((topic, event[1][0], event[1][1])))
        parcel = remote.Parcel.of(list(batch.runs.values()))
        self._progress.say(f"{len(batch.runs)} runs on {batch.first.packages.release} sent to {address}")
        self._built[address].update(entry_name(run.packages) for run in parcel.runs)
        future = self._client.submit(remote.run_parcel, parcel, topic, workers=[address], pure=False)
        return _Flight(batch, list(batch.runs), topic, future)

    def _receive(self, flights: dict[str, _Flight], on_result: OnResult) -> None:
        by_topic = {flight.topic: flight for flight in flights.values()}
        with suppress(Empty):
            while True:
                topic, position, pickled = self._events.get(timeout=_POLL_SECONDS)
                if (flight := by_topic.get(topic)) and flight.batch.runs.pop(flight.indices[position], None):
                    on_result(flight.indices[position], pickle.loads(pickled))

    def _land(self, address: str, flight: _Flight, on_result: OnResult) -> list[_Batch]:
        """Takes in a flight's results, and returns what must be done again."""
        batch, why = flight.batch, "it left the cluster"
        results: dict[int, Finished] = {}
        try:
            # The worker may die between finishing and handing over, and then the result never comes.
            results = flight.future.result(timeout=60) if flight.future.done() else {}
        except Error:
            raise
        except Exception as error:
            why = repr(error)
        flight.future.cancel()
        self._client.unsubscribe_topic(flight.topic)
        for position, result in results.items():
            if batch.runs.pop(flight.indices[position], None):
                on_result(flight.indices[position], result)
        if not batch.runs:
            return []
        batch.attempts += 1
        log.info("Attempt %d at %s failed on %s: %s", batch.attempts, batch.first.title, address, why)
        if batch.attempts == MAX_ATTEMPTS:
            raise NoAnswer(
                f"{MAX_ATTEMPTS} workers failed on {batch.first.packages.release}; last, {why}.", "See their logs."
            )
        self._progress.warn(f"Lost {address} ({why}). Its {len(batch.runs)} unfinished runs will be done again.")
        return [batch]


def _refuse_unfit(address: str, inventory: remote.Inventory | Exception) -> None:
    advice = "Install the same tensorbisect, with its 'cluster' extra, for every worker."
    if isinstance(inventory, Exception):
        raise NoAnswer(f"The worker {address} cannot run tensorbisect: {inventory!r}", advice)
    if inventory.version != worker.VERSION:
        raise NoAnswer(f"The worker {address} has another version of tensorbisect.", advice)
    if (theirs := inventory.machines[Device.CPU].system) != system.this_platform():
        raise NoAnswer(
            f"The worker {address} is {theirs}.", f"Packages are resolved here, for {system.this_platform()}."
        )
