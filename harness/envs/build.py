"""Builds environments in the cache, and lends them out."""

import os
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from harness import system
from harness.envs import bytecode, conda, interpreters, no_installer, provenance, seal
from harness.envs.cache import STAMP, Cache
from harness.envs.installed import departures, hashes_in
from harness.envs.uv import Uv, listing, requirement_files, without_sources_for
from harness.errors import BuildError, ConflictError
from harness.files import read_json, write_json, writing
from harness.log import log
from harness.model import GB, PackageSet
from harness.progress import Progress
from harness.releases.index_settings import LIKE_PIP, IndexSettings, index_settings
from harness.search.tree import nearest_first
from harness.text import listed

# The largest CPU environment, with its bytecode.
ROOM_FOR_ONE = int(1.7 * GB)
_RETRY_PAUSE_SECONDS = 1
_NEIGHBOURS = 4
_HAS_BYTECODE = "has-bytecode"


@dataclass(frozen=True)
class Environment:
    packages: PackageSet
    folder: Path
    # The conda-forge prefix with CUDA and cuDNN, where the release needs one.
    system_prefix: Path | None = None

    @property
    def python(self) -> Path:
        return system.python_in(self.folder)

    @property
    def site_packages(self) -> Path:
        return system.site_packages_in(self.folder, self.packages.python)

    @property
    def stamp(self) -> dict[str, str]:
        """What was noted when the environment was built. Empty while it is not built."""
        return read_json(self.folder / STAMP) or {}

    @property
    def search_path(self) -> list[Path]:
        """The folders for the front of a run's PATH."""
        made_from = self.stamp.get("interpreter")
        return [self.python.parent, *(system.library_folders(Path(made_from)) if made_from else ())]

    @property
    def build(self) -> str:
        """An id that tells one build of this environment from the next. Empty while it is not built."""
        return self.stamp.get("build", "")

    def is_as_built(self, build: str) -> bool:
        """Whether the environment is still that build, with no installed file changed."""
        return self.build == build and self.stamp.get("files") == seal.fingerprint(self.folder)


def room_in(cache: Cache) -> int:
    """Returns how many environments fit under the cache's cap."""
    return max(1, cache.cap // ROOM_FOR_ONE)


def entry_name(packages: PackageSet) -> str:
    return f"envs/{packages.release}-{packages.id}"


def _release_of(entry: str) -> str:
    return entry.removeprefix("envs/").rpartition("-")[0]


def releases_in(entries: Iterable[str]) -> frozenset[str]:
    return frozenset(_release_of(name) for name in entries if name.startswith("envs/"))


class Builder:
    def __init__(self, uv: Uv, progress: Progress, jobs: int = 1) -> None:
        self._uv = uv
        self._jobs = jobs
        self._progress = progress
        self.cache = uv.cache

    def stopped_by(self, cancel: threading.Event) -> "Builder":
        return Builder(Uv(self.cache, cancel), self._progress, self._jobs)

    def is_built(self, packages: PackageSet) -> bool:
        environment = Environment(packages, self.cache.root / entry_name(packages))
        stamp = environment.stamp
        # A moved cache has stale script paths.
        is_whole = stamp.get("folder") == str(environment.folder) and environment.python.exists()
        # On Windows an environment's Python is no link, and outlives the interpreter that it starts.
        is_whole = is_whole and os.path.exists(stamp.get("interpreter", ""))
        return is_whole and not departures(environment.site_packages, packages)

    @contextmanager
    def use(self, packages: PackageSet) -> Iterator[Environment]:
        """Lends an environment that is ready to run, with its bytecode."""
        with self.installed(packages) as environment:
            # Not sooner: by now the run before has ended, and has left its bytecode to be borrowed.
            with self.cache.lock(entry_name(packages), self._uv.cancel):
                if not (marker := environment.folder / _HAS_BYTECODE).exists():
                    with self.cache.machine_shared(self._uv.cancel), writing(marker):
                        self._borrow_bytecode(environment)
                        marker.touch()
            yield environment

    @contextmanager
    def installed(self, packages: PackageSet) -> Iterator[Environment]:
        """Lends an environment without preparing its bytecode, since it may never be run."""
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
            self.make_ready(environment)
            yield environment

    def make_ready(self, environment: Environment) -> None:
        """Builds the environment, unless it is there and unchanged. The caller holds its lease."""
        packages = environment.packages
        with self.cache.lock(entry_name(packages), self._uv.cancel):
            if self.is_built(packages):
                if environment.is_as_built(environment.build):
                    return
                self._progress.warn(f"Something changed the files of {packages.release}, so it is installed again.")
            with self.cache.room_for(ROOM_FOR_ONE, self._uv.cancel):
                self._build(environment)

    def _build(self, environment: Environment) -> None:
        packages = environment.packages
        try:
            with (
                interpreters.interpreter(packages.python, self.cache, self._uv.cancel, self._progress) as python,
                self._progress.activity(f"Installing TensorFlow {packages.release} on Python {packages.python}"),
            ):
                self._install(environment, python)
                if edited := seal.edited_wheels(environment.site_packages):
                    log.info("Fetching these wheels again, since their cached files were edited: %s", listed(edited))
                    self.cache.forget_wheels(edited, self._uv.cancel)
                    self._install(environment, python)
                if wrong := departures(environment.site_packages, packages):
                    raise BuildError(
                        f"What was installed for {packages.release} is not what its lock says: {listed(wrong[:5])}.",
                        "Check that your index serves these packages unchanged.",
                    )
                _refuse_long_paths(environment.site_packages)
                with self.cache.machine_shared(self._uv.cancel), writing(environment.folder):
                    no_installer.put_into(environment.site_packages, environment.python)
                    seal.seal(environment.site_packages)
        except BaseException:
            system.remove_tree(environment.folder)
            raise
        self.cache.rebuilt(entry_name(packages))
        # Written last: an environment without its stamp is never used.
        stamp = {"folder": str(environment.folder), "interpreter": str(python)}
        stamp |= {"build": uuid.uuid4().hex, "files": seal.fingerprint(environment.folder)}
        write_json(environment.folder / STAMP, stamp)

    def _borrow_bytecode(self, environment: Environment) -> None:
        packages = environment.packages
        folders = (replace(environment, folder=self.cache.root / name) for name in self.cache.entries())
        # The most recently used of each release, among those with this Python.
        alike = {
            _release_of(other.folder.name): other.site_packages
            for other in folders
            if other != environment and (other.folder / _HAS_BYTECODE).exists() and other.site_packages.exists()
        }
        neighbours = [alike[release] for release in nearest_first(alike, packages.release)[:_NEIGHBOURS]]
        likely = bytecode.borrow(environment.site_packages, packages.python, neighbours)
        with self.cache.scratch() as scratch:
            bytecode.compile_ahead(environment.python, likely, scratch, self._jobs, self._uv.cancel)

    def _install(self, environment: Environment, python: Path) -> None:
        """Installs the pins. uv checks each file against the index's hash, and against the user's if there is one."""
        packages, settings = environment.packages, _settings(environment.packages)
        (environment.folder / STAMP).unlink(missing_ok=True)
        system.remove_tree(environment.folder)
        with self.cache.scratch() as scratch:
            self._uv(scratch, IndexSettings(), "venv", "--python", python, "--no-project", "-q", environment.folder)
            hashes = (" --hash=".join([hashed.pin, *hashed.digests]) for hashed in packages.hashes)
            install = [
                *("pip", "install", "--no-deps", "--python", str(environment.python), *settings.build_options),
                *(f"--requirements={name}" for name in requirement_files(scratch, settings, packages.pins)),
                f"--constraints={listing(scratch, 'hashes.txt', hashes)}",
                *without_sources_for(packages.pins),
                *(f"--refresh-package={name}" for name, _ in provenance.local_wheels(packages, settings)),
            ]
            try:
                self._uv(scratch, settings, *install)
            except ConflictError as error:
                # The pins were already resolved, so it is this index that lacks one of them.
                raise BuildError(error.message, "Use an index that mirrors these packages.") from None
            except BuildError as error:
                log.info("Installing %s once more, after a %s", packages.release, type(error).__name__)
                time.sleep(_RETRY_PAUSE_SECONDS)
                self._uv(scratch, settings, *install)


def _settings(packages: PackageSet) -> IndexSettings:
    settings = index_settings().with_options(packages.index_options)
    # Each pin is exact, so it may come from whichever index has it.
    return replace(settings, strategy=LIKE_PIP if settings.strategy == LIKE_PIP else "unsafe-first-match")


def _refuse_long_paths(site_packages: Path) -> None:
    """Raises if a module's path is too long for Python to open, which would look like a missing API."""
    if limit := system.path_limit():
        longest = max((len(str(site_packages / name)) for name in hashes_in(site_packages, ".py")), default=0)
        if longest > limit:
            raise BuildError(
                f"A module's path in the cache has {longest} characters, and this system allows {limit}.",
                "Set TENSORBISECT_CACHE to a folder with a shorter path, or turn on long paths in Windows.",
            )
