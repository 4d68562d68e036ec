"""The least that trying some releases can take here: their download, unpacking and import, spread over the cores."""

import os
import subprocess
import tempfile
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from harness.envs.build import Builder
from harness.envs.cache import Cache
from harness.envs.resolve import Resolver
from harness.envs.uv import Uv
from harness.execute.machine import cores
from harness.model import Device, EnvironmentSpec
from harness.progress import Progress
from harness.releases.catalogue import Catalogue

BARE_IMPORT = "import gc, os; gc.disable(); import tensorflow; os._exit(0)"
ROOMY = 10**12


@dataclass(frozen=True)
class Cost:
    """In CPU seconds, each part alone on the machine."""

    install: float
    # With no bytecode, and with all of it.
    first_import: float
    later_import: float


def _spent() -> float:
    return sum(os.times()[:4])


def cost_of(release: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        uv = Uv(Cache(Path(folder), ROOMY), threading.Event())
        packages = Resolver(uv, Progress()).resolve(Catalogue(Path(folder))[release], Device.CPU, EnvironmentSpec())
        marks = [_spent()]
        with Builder(uv, Progress()).use(packages) as environment:
            for _ in range(2):
                marks.append(_spent())
                subprocess.run([environment.python, "-c", BARE_IMPORT], env={}, capture_output=True, check=True)
            marks.append(_spent())
    return Cost(marks[1] - marks[0], marks[2] - marks[1], marks[3] - marks[2])


def limit(costs: Iterable[Cost], *, installing: bool = True, compiling: bool = False) -> float:
    return sum(c.install * installing + (c.first_import if compiling else c.later_import) for c in costs) / cores()
