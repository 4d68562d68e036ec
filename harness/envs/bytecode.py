"""Gives an environment its bytecode. Compiling it is most of a first import's time."""

import os
import shutil
import threading
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from harness.envs.installed import hashes_in
from harness.envs.uv import listing
from harness.log import tolerating
from harness.processes import WORKER, run_quietly

# Fewer modules than this are left for the import to compile.
_WORTH_A_PROCESS = 50


def _compiled(site_packages: Path, source: str, python: str) -> str:
    folder, _, name = source.rpartition("/")
    return f"{site_packages}/{folder}/__pycache__/{name[:-3]}.cpython-{python.replace('.', '')}.pyc"


def borrow(site_packages: Path, python: str, neighbours: Sequence[Path]) -> list[Path]:
    """Links the bytecode of equal modules. Returns the others that the nearest neighbour in use has imported."""
    sources = hashes_in(site_packages, ".py")
    imported: list[str] = []
    for neighbour in neighbours:
        theirs = hashes_in(neighbour, ".py")
        used = [name for name in sources if name in theirs and os.path.exists(_compiled(neighbour, name, python))]
        imported = imported or used
        for name in (name for name in used if theirs[name] == sources[name]):
            with suppress(OSError):
                os.makedirs(os.path.dirname(place := _compiled(site_packages, name, python)), exist_ok=True)
                os.link(_compiled(neighbour, name, python), place)
                del sources[name]
    return [site_packages / name for name in imported if name in sources]


def compile_ahead(python: Path, sources: Sequence[Path], scratch: Path, jobs: int, cancel: threading.Event) -> None:
    """Compiles modules on several cores, where an import would use one. A failure is left to the import."""
    processes = min(jobs, len(sources) // _WORTH_A_PROCESS)
    by_size = sorted(sources, key=lambda source: source.stat().st_size if source.exists() else 0)

    def compile_share(number: int) -> None:
        share = scratch / listing(scratch, f"modules{number}", map(str, by_size[number::processes]))
        run_quietly([python, "-I", "-S", "-X", "utf8", "-m", "compileall", "-qq", "-i", share], cancel, env={})

    if processes > 1:
        with ThreadPoolExecutor(processes, "compile") as pool:
            list(pool.map(compile_share, range(processes)))


def adopt(handed_over: Path, environment: Path) -> None:
    """Moves into place the bytecode that a run compiled. See worker/bytecode.py."""
    for name, top in (("environment", environment), ("worker", WORKER)):
        for folder, _, files in os.walk(handed_over / name):
            place = top / os.path.relpath(folder, handed_over / name)
            # Our own folder may be read-only, and a killed run may have left half a file under another name.
            with tolerating("keep a run's bytecode", OSError):
                for file in (file for file in files if file.endswith(".pyc") and place.name == "__pycache__"):
                    place.mkdir(exist_ok=True)
                    # Another run may be reading there, and a move between disks is not instant.
                    os.replace(shutil.move(f"{folder}/{file}", f"{place}/{uuid.uuid4().hex}"), f"{place}/{file}")
