"""Builds environments in the cache, and lends them out."""

import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from harness.envs import bytecode, conda, interpreters
from harness.envs.cache import GB, STAMP, Cache
from harness.envs.installed import departures
from harness.envs.uv import Uv, requirement_files
from harness.errors import BuildError, ConflictError
from harness.files import read_json, write_json
from harness.model import PackageSet
from harness.progress import Progress
from harness.releases.index_settings import LIKE_PIP, IndexSettings, index_settings
from harness.text import listed

# The largest CPU environment, with its bytecode.
ROOM_FOR_ONE = int(1.7 * GB)
_RETRY_PAUSE_SECONDS = 1


@dataclass(frozen=True)
class Environment:
    packages: PackageSet
    folder: Path
    # The conda-forge prefix with CUDA and cuDNN, where the release needs one.
    system_prefix: Path | None = None

    @property
    def python(self) -> Path:
        return self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    @property
    def site_packages(self) -> Path:
        return self.folder / ("Lib" if os.name == "nt" else f"lib/python{self.packages.python}") / "site-packages"


def room_in(cache: Cache) -> int:
    """How many environments fit under the cap."""
    return max(1, cache.cap // ROOM_FOR_ONE)


def entry_name(packages: PackageSet) -> str:
    return f"envs/{packages.release}-{packages.id}"


def releases_in(entries: Iterable[str]) -> frozenset[str]:
    return frozenset(name.removeprefix("envs/").rpartition("-")[0] for name in entries if name.startswith("envs/"))


class Builder:
    def __init__(self, uv: Uv, progress: Progress) -> None:
        self._uv = uv
        self._progress = progress
        self.cache = uv.cache

    def is_built(self, packages: PackageSet) -> bool:
        environment = Environment(packages, self.cache.root / entry_name(packages))
        stamp = read_json(environment.folder / STAMP)
        # `exists` follows the link, so this also notices a deleted interpreter. A moved cache has stale script paths.
        is_whole = bool(stamp) and stamp.get("folder") == str(environment.folder) and environment.python.exists()
        return is_whole and not departures(environment.site_packages, packages)

    @contextmanager
    def use(self, packages: PackageSet) -> Iterator[Environment]:
        name = entry_name(packages)
        with ExitStack() as leases:
            folder = leases.enter_context(self.cache.lease(name))
            leases.enter_context(self.cache.lease(conda.entry_name(interpreters.conda_specs(packages.python))))
            system_prefix = None
            if packages.system:
                leases.enter_context(self.cache.lease(conda.entry_name(packages.system)))
                with self._progress.activity(f"Preparing {' and '.join(packages.system)}"):
                    system_prefix = conda.ensure(self.cache, packages.system, self._uv.cancel)
            environment = Environment(packages, folder, system_prefix)
            with self.cache.turn(name, self._uv.cancel):
                if not self.is_built(packages):
                    self._build(environment)
            yield environment

    def _build(self, environment: Environment) -> None:
        packages = environment.packages
        self.cache.trim(ROOM_FOR_ONE)
        try:
            with (
                interpreters.interpreter(packages.python, self.cache, self._uv.cancel, self._progress) as python,
                self._progress.activity(f"Installing TensorFlow {packages.release} on Python {packages.python}"),
            ):
                (environment.folder / STAMP).unlink(missing_ok=True)
                shutil.rmtree(environment.folder, ignore_errors=True)
                self._install(environment, python)
                if wrong := departures(environment.site_packages, packages):
                    raise BuildError(
                        f"What was installed for {packages.release} is not what its lock says: {listed(wrong[:5])}.",
                        "Check that your index serves these packages unchanged.",
                    )
                self._borrow_bytecode(environment)
        except BaseException:
            shutil.rmtree(environment.folder, ignore_errors=True)
            raise
        self.cache.rebuilt(entry_name(packages))
        # Written last: an environment without its stamp is never used.
        write_json(environment.folder / STAMP, {"folder": str(environment.folder), "python": packages.python})

    def _borrow_bytecode(self, environment: Environment) -> None:
        siblings = [name for name in self.cache.entries() if name.startswith(f"envs/{environment.packages.release}-")]
        for name in reversed(siblings):
            site_packages = replace(environment, folder=self.cache.root / name).site_packages
            if (self.cache.root / name / STAMP).exists() and site_packages.exists():
                bytecode.share(site_packages, environment.site_packages)
                return

    def _install(self, environment: Environment, python: Path) -> None:
        settings = index_settings().with_options(environment.packages.index_options)
        # Each pin is exact, so it may come from whichever index has it.
        settings = replace(settings, strategy=LIKE_PIP if settings.strategy == LIKE_PIP else "unsafe-first-match")
        with self.cache.scratch() as scratch:
            self._uv(
                scratch, IndexSettings(), "venv", "--python", python, "--no-project", "--quiet", environment.folder
            )
            files = (
                f"--requirements={name}" for name in requirement_files(scratch, settings, environment.packages.pins)
            )
            install = ("pip", "install", "--no-deps", "--python", str(environment.python), *files)
            try:
                self._uv(scratch, settings, *install)
            except ConflictError as error:
                # The pins were already resolved, so it is this index that lacks one of them.
                raise BuildError(error.message, "Use an index that mirrors these packages.") from None
            except BuildError:
                time.sleep(_RETRY_PAUSE_SECONDS)
                self._uv(scratch, settings, *install)
