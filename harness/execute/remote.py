"""What runs on a Dask worker: the local executor, on that worker's own cache."""

import os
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
from harness.execute.mirror import layout_of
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
    folders: frozenset[Path]
    # By real path: the content and the mode.
    files: Mapping[Path, tuple[bytes, int]]
    # Each link, with the real path that it leads to.
    links: Mapping[Path, Path]

    @classmethod
    def of(cls, runs: Sequence[Run]) -> "Parcel":
        layouts = [layout_of(case) for case in {run.case.hash: run.case for run in runs}.values()]
        paths = {path for layout in layouts for path in layout.files}
        paths |= {file.path.resolve() for run in runs for file in _movable(run).values()}
        if sum(path.stat().st_size for path in paths) > LARGE_BYTES:
            raise InputError(
                "These targets use more than 256 MB of files, which is too much to send to a worker.",
                "Put the data where the workers can read it, and give its path in a variable with --env.",
            )
        folders = frozenset(folder for layout in layouts for folder in layout.folders)
        entries = (path for folder in folders for path in folder.glob("*") if path.is_symlink())
        links = {path: target for path in entries if (target := Path(os.path.realpath(path))) in paths | folders}
        runs = [replace(run, case=replace(run.case, folder=run.case.folder.resolve())) for run in runs]
        return cls(runs, folders, {path: (path.read_bytes(), path.stat().st_mode) for path in paths}, links)

    def unpack(self, root: Path) -> list[Run]:
        """The whole path is kept, so that files above a target's folder stay where its code expects them."""

        def inside(path: Path) -> Path:
            return root.joinpath(*path.parts[1:])

        for folder in (*self.folders, *(path.parent for path in self.files)):
            inside(folder).mkdir(parents=True, exist_ok=True)
        for path, (content, mode) in self.files.items():
            inside(path).write_bytes(content)
            inside(path).chmod(mode)
        for path, target in self.links.items():
            inside(path).symlink_to(inside(target))
        runs = []
        for run in self.runs:
            folder = inside(run.case.folder)
            files = {name: UsedFile(folder / name, file.digest) for name, file in _movable(run).items()}
            case = replace(run.case, folder=folder, files=files)
            runs.append(replace(run, case=case, show_output=False, in_place=False))
        return runs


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
