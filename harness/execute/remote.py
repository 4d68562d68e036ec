"""What runs on a Dask worker: the local executor, on that worker's own cache."""

import os
import pickle
import re
import threading
from collections.abc import Collection, Mapping, Sequence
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
from harness.execute.run import Finished, RunRequest
from harness.model import Device, EnvironmentSpec, Machine
from harness.progress import Progress
from harness.releases.index_settings import without_credentials
from harness.secrecy import HIDDEN, Secrets, hide_in_addresses, is_secret
from harness.targets.case import Case, UsedFile
from harness.targets.case_secrets import own_secrets
from harness.targets.from_command import ignored_by_git
from harness.targets.named_files import LARGE_BYTES
from harness.targets.nearby import nearby

# A batch uses all of a worker's threads, so batches take turns.
_ONE_BATCH = threading.Lock()
_NAMED_LIKE_A_SECRET = re.compile(
    r"\.env(rc|\..*)?|.*\.env|[._]netrc|\.(pypirc|npmrc|git-credentials)|id_(rsa|dsa|ecdsa|ed25519)|.*\.(p12|pfx)"
    r"|(kaggle|credentials|secrets?|token)\.(json|ya?ml|toml)"
)
# A private key, or an address with a password.
_SECRET_CONTENT = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY|https?://[\w.%-]+:[\w.%~+-]+@")


@dataclass(frozen=True)
class Inventory:
    machines: Mapping[Device, Machine]
    built: frozenset[str]
    version: int


@dataclass(frozen=True)
class Parcel:
    """Runs with the files that they use, since workers share no disk with the controller."""

    runs: Sequence[RunRequest]
    folders: frozenset[Path]
    # By real path: the content and the mode.
    files: Mapping[Path, tuple[bytes, int]]
    # Each link, with the real path that it leads to.
    links: Mapping[Path, Path]
    # For each run, the variables that hold secrets. The worker has to have its own.
    secret_variables: Sequence[Sequence[str]]
    # Real paths that were not sent, since they may hold secrets.
    held_back: frozenset[Path]

    @classmethod
    def of(cls, runs: Sequence[RunRequest]) -> "Parcel":
        cases = {run.case.hash: run.case for run in runs}.values()
        layouts = [nearby(case) for case in cases]
        paths = {path for near in layouts for path in near.files}
        paths |= {file.path.resolve() for run in runs for file in _movable(run).values()}
        ignored = {top / name for top in {top for near in layouts for top in near.tops} for name in ignored_by_git(top)}
        # What a script's own code names is data that it needs. A command's files are just those of its project.
        named = {file.path.resolve() for case in cases for file in case.files.values()}
        held_back = {path for path in paths - named if not ignored.isdisjoint((path, *path.parents))}
        paths -= held_back
        if sum(path.stat().st_size for path in paths) > LARGE_BYTES:
            raise InputError(
                "These targets use more than 256 MB of files, which is too much to send to a worker.",
                "Put the data where the workers can read it, and give its path in a variable with --env.",
            )
        values = (*own_secrets(), *(value for case in cases for value in case.secrets.values))
        secrets = {value.encode(errors="replace") for value in values if len(value) >= 8}
        contents = {path: path.read_bytes() for path in paths}
        held_back |= {path for path, content in contents.items() if _holds_a_secret(path, content, secrets)}
        files = {path: (contents[path], path.stat().st_mode) for path in paths - held_back}
        folders = frozenset(folder for near in layouts for folder in near.folders)
        entries = (path for folder in folders for path in folder.glob("*") if path.is_symlink())
        links = {path: target for path in entries if (target := Path(os.path.realpath(path))) in {*files, *folders}}
        variables = [_secret_variables(run.case) for run in runs]
        # A file that is held back must not travel as its rewritten copy.
        runs = [
            replace(run, rewritten={path: text for path, text in run.rewritten.items() if path in files})
            for run in runs
        ]
        return cls(list(map(_without_secrets, runs)), folders, files, links, variables, frozenset(held_back))

    def unpack(self, root: Path) -> list[RunRequest]:
        """Writes the files below `root`, and returns the runs as they are there.

        Each file keeps its whole path, so that files above a target's folder stay where its code expects them.
        """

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
        for run, variables in zip(self.runs, self.secret_variables, strict=True):
            folder = inside(run.case.folder)
            files = {name: UsedFile(folder / name, file.digest) for name, file in _movable(run).items()}
            files = {name: file for name, file in files.items() if file.path.exists()}
            for name in (name for name in variables if name not in os.environ):
                raise InputError(
                    f"{name} holds a secret, so it is not sent to the cluster, and a worker has none of its own.",
                    f"Set {name} where the workers are started.",
                )
            env = {**run.case.env, **{name: os.environ[name] for name in variables}}
            case = replace(run.case, folder=folder, files=files, env=env, held_back=tuple(map(inside, self.held_back)))
            rewritten = {inside(path): text for path, text in run.rewritten.items()}
            runs.append(replace(run, case=case, rewritten=rewritten, show_output=False, in_place=False))
        return runs


def _holds_a_secret(path: Path, content: bytes, secrets: Collection[bytes]) -> bool:
    if _NAMED_LIKE_A_SECRET.fullmatch(path.name) or any(secret in content for secret in secrets):
        return True
    return len(content) < 2**20 and bool(_SECRET_CONTENT.search(content))


def _secret_variables(case: Case) -> list[str]:
    return [name for name, value in case.env.items() if is_secret(name, value)]


def _without_secrets(run: RunRequest) -> RunRequest:
    """Returns a run as it may be sent. Raises InputError for a secret that cannot be taken out.

    Packages are resolved by now, so the project's requirements stay here. Workers sign in to indexes themselves.
    """
    case = run.case
    env = {name: value for name, value in case.env.items() if name not in _secret_variables(case)}
    options = tuple((option, without_credentials(value)) for option, value in run.packages.index_options)
    texts = [*case.command, *map(str, case.params.values()), *(source.text for source in case.sources)]
    addresses = [*run.packages.pins, *(value for _, value in options)]
    secrets = Secrets(dict.fromkeys([*own_secrets(), *case.secrets.values], HIDDEN))
    has_secret = any(secrets.hide_those_known(text) != text for text in texts)
    if has_secret or any(hide_in_addresses(address) != address for address in addresses):
        raise InputError(
            f"{case.label} has a secret in its code, its arguments or a package's address, so it is not sent.",
            "Set it as a variable on the workers, and name it here with --env NAME. Workers have their own passwords "
            "for indexes.",
        )
    case = replace(case, folder=case.folder.resolve(), env=env, spec=EnvironmentSpec(), extras=(), baseline=None)
    return replace(run, case=case, packages=replace(run.packages, index_options=options))


def _movable(run: RunRequest) -> dict[str, UsedFile]:
    return {name: file for name, file in run.case.files.items() if not Path(name).is_absolute()}


def inventory() -> Inventory:
    machines = {Device.CPU: machine.cpu_machine()}
    if cards := machine.gpus():
        machines[Device.GPU] = machine.gpu_machine(cards[0])
    return Inventory(machines, frozenset(open_cache().entries()), worker.VERSION)


def run_parcel(parcel: Parcel, topic: str) -> dict[int, Finished]:
    """Runs a parcel. Each result is also sent on `topic` at once, so that losing the worker loses little."""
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
    """Sets `cancel` once the task's client has gone. Dask cannot stop a running task, and only marks it."""
    while not cancel.wait(0.2):
        if getattr(host.state.tasks.get(key), "state", "cancelled") == "cancelled":
            cancel.set()
