"""A run's scratch folder, and what the run can see and change from there."""

import json
import os
import re
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness import system
from harness.envs.cache import DOWNLOADS, Cache
from harness.execute.guard import Guard, guard_for, landlock_plan, overlay_plan
from harness.execute.mirror import Mirror
from harness.execute.overlay import View
from harness.execute.run import RunRequest
from harness.execute.spares import Spares
from harness.files import UNREAD, writing
from harness.log import tolerating
from harness.targets.case import Case
from harness.targets.named_places import named_places
from harness.targets.nearby import SMALL_FILE_BYTES, Nearby, entries_of, is_an_environment, nearby
from harness.worker.shapes import Job

# Places in a home folder where libraries keep what they download. These last from run to run.
_DOWNLOADS = (".keras/datasets", ".keras/models", ".cache", "tensorflow_datasets")


class Workspace:
    """A home and a temporary folder for a process of our own, such as a fork server."""

    def __init__(self, root: Path, downloads: Path) -> None:
        self.root = root
        self.downloads = downloads
        self.events = root / "events.jsonl"
        self.home, self.tmp, self.cwd = root / "home", root / "tmp", root / "home"

    def furnish(self, home: Path, tmp: Path) -> None:
        """Makes the home and temporary folders. The paths are the controller's, which an overlay may show elsewhere."""
        for folder in (home / ".keras", tmp):
            folder.mkdir(parents=True)
        for name in _DOWNLOADS:
            kept = self.downloads / name.strip(".").replace("/", "-")
            kept.mkdir(parents=True, exist_ok=True)
            # Where links are refused, downloads are not kept.
            system.link(home / name, kept)


class RunWorkspace(Workspace):
    """A target's workspace, which adds copies of the files around it and a plan for the guard."""

    def __init__(self, root: Path, downloads: Path, run: RunRequest, guard: Guard) -> None:
        super().__init__(root, downloads)
        self.artifacts = root / "artifacts"
        self.job = root / "job.json"
        self.bytecode = root / "bytecode"
        self.stacks = root / "stacks.txt"
        self.guard = guard
        self.plan = None if guard is Guard.COPIES else root / "guard.json"
        self._run = run
        self._folder = run.case.folder.resolve()
        # The user's own places that the run may really change.
        self.shared = [*filter(Path.exists, run.case.shared), *([self._folder] if run.in_place else [])]
        self.mirror = Mirror(root / "work", Nearby() if run.in_place else _copied(run.case, guard))
        self.cwd = self._folder if run.in_place or guard is Guard.OVERLAY else self.mirror.inside(self._folder)
        self.mirror.withheld.update(
            self.cwd.joinpath(os.path.relpath(path, self._folder)).resolve() for path in run.case.held_back
        )
        self.artifacts.mkdir()
        for name, content in run.artifacts.items():
            (self.artifacts / name).parent.mkdir(parents=True, exist_ok=True)
            (self.artifacts / name).write_bytes(content)
        for source in run.case.sources if run.case.kind != "checks" else ():
            # A script that is a link keeps its place, which is where Python looks for its modules.
            script = self.mirror.inside((self._folder / source.name).resolve())
            script.parent.mkdir(parents=True, exist_ok=True)
            script.unlink(missing_ok=True)
            script.write_bytes(source.text.encode())
        for path, content in run.rewritten.items():
            # A file that was not copied is the user's own.
            if (copy := self.mirror.inside(path.resolve())).is_file() and not copy.is_symlink():
                mode = copy.stat().st_mode
                copy.unlink()
                copy.write_bytes(content)
                copy.chmod(mode)

    def lay_over_the_real_folders(self, cache: Cache) -> None:
        self.mirror.hide_originals()
        usual = (Path.home(), Path(tempfile.gettempdir()), Path("/tmp"), Path("/var/tmp"), cache.root)
        named = (place if place.is_dir() else place.parent for place in named_places(self._run.case))
        view = View(self.mirror, self.cwd, (Path(os.path.realpath(folder)) for folder in (*usual, *named)))
        beside = (Path(entry) for folder in self.shared for entry in entries_of(folder) if not entry.is_symlink())
        protected = [cache.root.resolve(), *filter(is_an_environment, beside)]
        view.open_up([self.root, self.downloads.resolve(), *self.shared], except_for=protected)
        tree = view.tree_of_cwd
        if tree and tree not in self.mirror.nearby.tops and not self._run.in_place:
            # A file can be renamed only within one mount, and programs move theirs from the temporary folder.
            self.home, self.tmp = (tree / f".{self.root.name}" / name for name in ("home", "tmp"))
            self._furnish_home(self.mirror.inside(self.home), self.mirror.inside(self.tmp))
        else:
            self._furnish_home(self.home, self.tmp)
        self._save_plan(overlay_plan(view, self.mirror, self.root, self.cwd))

    def link_what_was_not_copied(self) -> None:
        self.mirror.link_the_rest(self._may_link)
        self._furnish_home(self.home, self.tmp)
        if self.guard is Guard.LANDLOCK:
            self._save_plan(landlock_plan(self._writable))

    @property
    def _writable(self) -> list[Path]:
        return [self.root, self.downloads.resolve(), *self.shared]

    def is_shared(self, path: Path) -> bool:
        return any(path.is_relative_to(place) for place in self.shared)

    def _may_link(self, target: Path) -> bool:
        """Whether a run may get a link to this. Without the kernel's help, only if it is shared or read-only."""
        is_read_only = os.path.isfile(target) and not os.access(target, os.W_OK)
        return self.guard is not Guard.COPIES or self.is_shared(target) or is_read_only

    def _furnish_home(self, home: Path, tmp: Path) -> None:
        """Makes a home with links to the user's own data. Hidden entries, which hold credentials, are left out."""
        self.furnish(home, tmp)
        for entry in entries_of(Path.home()):
            if not entry.name.startswith(".") and entry.name not in (*_DOWNLOADS, "AppData"):
                real = Path(os.path.realpath(entry))
                if self.guard is not Guard.OVERLAY and os.path.lexists(self.mirror.inside(real)):
                    self.mirror.link(home / entry.name, self.mirror.inside(real), is_allowed=True)
                else:
                    self.mirror.link(home / entry.name, real, self._may_link(real))

    def _save_plan(self, plan: dict[str, object]) -> None:
        assert self.plan
        self.plan.write_text(json.dumps(plan), encoding="utf-8")

    def locate(self, name: str) -> Path:
        """Returns where the controller finds the file that the run knows by this name."""
        path = self.cwd / name
        is_covered = self.guard is Guard.OVERLAY and not path.is_relative_to(self.root)
        return self.mirror.inside(path) if is_covered and os.path.lexists(self.mirror.inside(path)) else path

    def real(self, path: Path) -> Path:
        """Returns the user's own path that a path of the run's stands for."""
        if path.is_relative_to(self.mirror.root):
            return self.mirror.real(path)
        return Path.home() / path.relative_to(self.home) if path.is_relative_to(self.home) else path

    def is_ours(self, path: Path) -> bool:
        """Whether a path of the run's stands for nothing of the user's."""
        own_entries = tuple(f"{self.home}{os.sep}{name}" for name in (".", *_DOWNLOADS))
        return str(path).startswith(own_entries) or any(path.is_relative_to(place) for place in self._own_places)

    @property
    def _own_places(self) -> list[Path]:
        return [self.tmp, self.artifacts, self.bytecode, self.downloads, self.job, self.events, self.stacks]

    def command(self) -> list[str]:
        """Returns the case's command, in which a path into the project leads into its copy."""
        project = re.compile(rf"(?<![^=]){re.escape(str(self._run.case.folder))}(?=$|[/\\])")
        return [project.sub(lambda _: str(self.cwd), word) for word in self._run.case.command]

    def write_job(self, kind: str, tests_done: Collection[str]) -> None:
        """Describes the run for its next process, whose reports then start afresh."""
        run, case = self._run, self._run.case
        is_overlay = self.guard is Guard.OVERLAY
        job: Job = {
            "kind": kind,
            "sources": [{"name": code.name, "text": code.text, "first_line": code.first_line} for code in case.sources],
            "prelude": case.prelude,
            "after_import": case.after_import,
            "params": case.params,
            "seed": case.seed,
            "checks": case.checks,
            "write": case.write,
            "benchmark": case.benchmark,
            "device": run.device,
            "measure": run.measure,
            "keep_values": run.keep_values,
            "phase": run.phase,
            "probe": run.probe,
            "events": str(self.events),
            "artifacts": str(self.artifacts),
            "stacks": str(self.stacks),
            # Where a sample needs an import of its own, more windows cost little beside it.
            "windows": 8 if run.may_fork else 20,
            "tests_done": list(tests_done),
            "needs_output": run.keep_values or bool(case.bad_output),
            "near": list(map(str, [self.home, *(self.mirror.nearby.tops if is_overlay else [self.mirror.root])])),
            "not_inputs": list(map(str, self._own_places)),
            "writable": None if is_overlay else list(map(str, self._writable)),
            "shared": list(map(str, self.shared)),
            "map_privately_above": SMALL_FILE_BYTES if self.plan and not (run.true_maps or run.in_place) else None,
        }
        self.job.write_text(json.dumps(job), encoding="utf-8")
        os.utime(self.job, (UNREAD, UNREAD + 2))
        for reports in (self.events, self.stacks):
            reports.unlink(missing_ok=True)

    def collect_artifacts(self) -> dict[str, bytes]:
        files = filter(Path.is_file, self.artifacts.rglob("*"))
        return {path.relative_to(self.artifacts).as_posix(): path.read_bytes() for path in files}


def _copied(case: Case, guard: Guard) -> Nearby:
    copied = nearby(case)
    if guard is not Guard.OVERLAY:
        # A script may commit, and even `git status` writes.
        for repository in copied.repositories():
            copied.add_if_small(repository)
        for path in case.shared:
            copied.add_folder(path.parent)
    for paths in (copied.folders, copied.small_files, copied.large_files):
        paths -= {path for path in paths if any(map(path.is_relative_to, case.shared))}
    return copied


@contextmanager
def open_workspace(cache: Cache) -> Iterator[Workspace]:
    with cache.scratch() as root, cache.lease(DOWNLOADS) as downloads:
        workspace = Workspace(root, downloads)
        with writing(root):
            workspace.furnish(workspace.home, workspace.tmp)
        yield workspace


@contextmanager
def workspace_for(run: RunRequest, cache: Cache, spares: Spares) -> Iterator[RunWorkspace]:
    guard = guard_for(run.case.folder, cache)
    with cache.scratch() as root, cache.lease(DOWNLOADS) as downloads:
        with ExitStack() as loans:
            with writing(root):
                workspace = RunWorkspace(root, downloads, run, guard)
                mirror = workspace.mirror
                if guard is Guard.OVERLAY:
                    workspace.lay_over_the_real_folders(cache)
                    loans.enter_context(spares.lent_to(mirror, [] if run.in_place else spares.copied_up()))
                else:
                    loans.enter_context(spares.lent_to(mirror, mirror.nearby.large_files))
                    workspace.link_what_was_not_copied()
                mirror.start_watching()
            yield workspace
        if guard is Guard.OVERLAY:
            with tolerating("keep the copies that the overlay made", OSError):
                spares.keep_those_copied_up(mirror)
