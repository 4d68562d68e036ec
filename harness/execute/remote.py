"""What runs on a Dask worker: the local executor, on that worker's own cache."""

import pickle
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness import worker
from harness.envs.build import Builder
from harness.envs.cache import open_cache
from harness.envs.uv import Uv
from harness.errors import InputError
from harness.execute import machine
from harness.execute.local import LocalExecutor
from harness.execute.run import Finished, Run
from harness.model import Device, Machine
from harness.progress import Progress
from harness.targets.case import UsedFile
from harness.targets.named_files import LARGE_BYTES

# A batch uses all of a worker's threads, so batches take turns.
_ONE_BATCH = threading.Lock()


@dataclass(frozen=True)
class Inventory:
    machines: Mapping[Device, Machine]
    built: frozenset[str]
    version: int


@dataclass(frozen=True)
class Parcel:
    """Runs with the files that they use, since workers share no disk with the controller."""

    runs: Sequence[Run]
    contents: Mapping[str, bytes]

    @classmethod
    def of(cls, runs: Sequence[Run]) -> "Parcel":
        files = {file.digest: file.path for run in runs for file in _movable(run).values()}
        if sum(path.stat().st_size for path in files.values()) > LARGE_BYTES:
            raise InputError(
                "These targets use more than 256 MB of files, which is too much to send to a worker.",
                "Put the data where the workers can read it, and give its path in a variable with --env.",
            )
        return cls(runs, {name: path.read_bytes() for name, path in files.items()})

    def unpack(self, root: Path) -> list[Run]:
        return [self._unpack(run, root / run.case.hash) for run in self.runs]

    def _unpack(self, run: Run, root: Path) -> Run:
        # The whole path is kept, so that files above the target's folder stay where its code expects them.
        folder = root.joinpath(*run.case.folder.resolve().parts[1:])
        folder.mkdir(parents=True, exist_ok=True)
        files = {}
        for name, file in _movable(run).items():
            path = (folder / name).resolve()
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(self.contents[file.digest])
                path.chmod(0o700)
            files[name] = UsedFile(path, file.digest)
        return replace(run, case=replace(run.case, folder=folder, files=files), show_output=False)


def _movable(run: Run) -> dict[str, UsedFile]:
    return {name: file for name, file in run.case.files.items() if not Path(name).is_absolute()}


def inventory() -> Inventory:
    machines = {Device.CPU: machine.cpu_machine()}
    if cards := machine.gpus():
        machines[Device.GPU] = machine.gpu_machine(cards[0])
    return Inventory(machines, frozenset(open_cache().entries()), worker.VERSION)


def run_parcel(parcel: Parcel, topic: str) -> dict[int, Finished]:
    """Each result is also sent on `topic` as it finishes, so that losing the worker loses only what was running."""
    import distributed

    host: Any = distributed.get_worker()
    cache, cancel, progress = open_cache(), threading.Event(), Progress()
    threading.Thread(target=_cancel_when_unwanted, args=(host, host.get_current_task(), cancel), daemon=True).start()
    results: dict[int, Finished] = {}

    def on_result(index: int, result: Finished) -> None:
        results[index] = result
        # Timings count only as a whole round, and artifacts are too large for an event.
        if not (parcel.runs[index].measure or result.artifacts):
            host.log_event(topic, (index, pickle.dumps(result)))

    executor = LocalExecutor(Builder(Uv(cache, cancel), progress), host.state.nthreads, cancel, progress)
    with _ONE_BATCH, cache.scratch() as root:
        try:
            executor.run(parcel.unpack(root), on_result)
        finally:
            executor.close()
            cache.trim()
    return results


def _cancel_when_unwanted(host: Any, key: str, cancel: threading.Event) -> None:
    """Dask cannot stop a running task. It only marks it, when its client has gone."""
    while not cancel.wait(0.2):
        if getattr(host.state.tasks.get(key), "state", "cancelled") == "cancelled":
            cancel.set()
