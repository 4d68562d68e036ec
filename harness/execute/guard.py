"""Finds the strongest guard that this machine has for keeping a run from changing the user's files."""

import json
import os
import sys
import threading
from collections.abc import Collection
from enum import StrEnum
from pathlib import Path

from harness import system
from harness.envs.cache import Cache
from harness.errors import InputError
from harness.execute.mirror import Mirror
from harness.execute.overlay import View
from harness.log import log
from harness.processes import run_quietly
from harness.targets.nearby import Nearby

# Names the plan for the supervisor, which sets up the guard before it starts a run.
PLAN_VARIABLE = "TENSORBISECT_GUARD_PLAN"
# Opening these for writing changes nobody's files.
SYSTEM_PLACES = (Path("/dev"), Path("/proc"))

# Deleting a folder and making it again needs extended attributes, which not every disk has.
_TRIAL = """
import os, shutil, sys
try:
    shutil.rmtree(sys.argv[1])
    os.mkdir(sys.argv[1])
except PermissionError:
    sys.exit(sys.argv[2] != "landlock")
"""


class Guard(StrEnum):
    """The ways to protect the user's files, strongest first. docs/limits.md says what each holds."""

    # Every write succeeds, and lands in the run's scratch folder.
    OVERLAY = "overlay"
    # The kernel refuses every write outside the scratch folder.
    LANDLOCK = "landlock"
    # The kernel gives no help, so a run is given nothing but copies.
    COPIES = "copies"


_lock = threading.Lock()
_chosen: dict[object, Guard] = {}


def guard_for(folder: Path, cache: Cache) -> Guard:
    """Returns the guard for targets in this folder. An overlay cannot cover every kind of disk."""
    allowed = list(Guard)
    if strongest := os.environ.get("TENSORBISECT_GUARD"):
        if strongest not in allowed:
            raise InputError(f"TENSORBISECT_GUARD is '{strongest}'.", f"Unset it, or use one of {', '.join(Guard)}.")
        allowed = allowed[allowed.index(Guard(strongest)) :]
    if not system.IS_LINUX:
        return Guard.COPIES
    key = (allowed[0], folder.stat().st_dev, os.environ.get("TMPDIR", ""))
    with _lock:
        if key not in _chosen:
            _chosen[key] = next(guard for guard in allowed if guard is Guard.COPIES or _works(guard, folder, cache))
            log.info("Chose the guard '%s' for the disk of %s, out of: %s", _chosen[key], folder, ", ".join(allowed))
        return _chosen[key]


def overlay_plan(view: View, mirror: Mirror, scratch: Path, cwd: Path) -> dict[str, object]:
    (scratch / "view").mkdir()
    places = {"view": scratch / "view", "upper": mirror.root, "work": scratch / "layers", "cwd": cwd}
    mounts = [(how, str(path)) for how, path in view.mounts]
    return {"guard": Guard.OVERLAY, "mounts": mounts, **{name: str(path) for name, path in places.items()}}


def landlock_plan(writable: Collection[Path]) -> dict[str, object]:
    return {"guard": Guard.LANDLOCK, "writable": list(map(str, (*SYSTEM_PLACES, *writable)))}


def _works(guard: Guard, folder: Path, cache: Cache) -> bool:
    """Whether a process starts under the guard, and then fails to delete a file of ours. If not, logs why."""
    folder = folder.resolve()
    with cache.scratch() as scratch:
        (bait := scratch / "bait" / "file").parent.mkdir()
        bait.touch()
        if guard is Guard.OVERLAY:
            try:
                mirror = Mirror(scratch / "mirror", Nearby())
                plan = overlay_plan(View(mirror, folder, [scratch]), mirror, scratch, folder)
            except OSError as error:
                log.info("The guard '%s' does not work here: %s", guard, error)
                return False
        else:
            plan = landlock_plan([])
        (scratch / "plan.json").write_text(json.dumps(plan), encoding="utf-8")
        argv: list[str | Path] = [sys.executable, "-I", "-S", "-c", _TRIAL, bait.parent, guard]
        done = run_quietly(argv, threading.Event(), {PLAN_VARIABLE: str(scratch / "plan.json")})
        if done.returncode == 0 and bait.exists():
            return True
    why = done.stderr.strip().rpartition("\n")[2] or f"its trial exited {done.returncode}"
    log.info("The guard '%s' does not work here: %s", guard, why if done.returncode else "it let a file be deleted")
    return False
