"""Gives an environment its bytecode. Compiling it is most of a first import's time."""

import os
import shutil
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from harness.envs.records import hashes_in
from harness.processes import WORKER


def _compiled(site_packages: Path, source: str, python: str) -> str:
    folder, _, name = source.rpartition("/")
    return f"{site_packages}/{folder}/__pycache__/{name[:-3]}.cpython-{python.replace('.', '')}.pyc"


def borrow(site_packages: Path, python: str, neighbours: Sequence[Path]) -> None:
    """Links the bytecode of the modules that are equal in other environments. Both sides must be sealed."""
    sources = hashes_in(site_packages, ".py")
    for neighbour in neighbours:
        theirs = hashes_in(neighbour, ".py")
        for name in [name for name, digest in sources.items() if theirs.get(name) == digest]:
            if os.path.exists(compiled := _compiled(neighbour, name, python)):
                with suppress(OSError):
                    os.makedirs(os.path.dirname(place := _compiled(site_packages, name, python)), exist_ok=True)
                    os.link(compiled, place)
                    del sources[name]


def adopt(handed_over: Path, environment: Path) -> None:
    """Moves into place the bytecode that a run compiled. See worker/bytecode.py."""
    for name, top in (("environment", environment), ("worker", WORKER)):
        for folder, _, files in os.walk(handed_over / name):
            place = top / os.path.relpath(folder, handed_over / name)
            # Our own folder may be read-only, and a killed run may have left half a file under another name.
            with suppress(OSError):
                for file in (file for file in files if file.endswith(".pyc") and place.name == "__pycache__"):
                    place.mkdir(exist_ok=True)
                    # Another run may be reading there, and a move between disks is not instant.
                    os.replace(shutil.move(f"{folder}/{file}", f"{place}/{uuid.uuid4().hex}"), f"{place}/{file}")
