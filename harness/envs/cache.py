"""The cache folder: who is using what, how big it is, and what to drop.

Environments are hard links into uv's cache, so deleting one frees little by itself. An eviction also removes
the unpacked wheels that no environment links to any more.
"""

import os
import shutil
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from harness import system
from harness.envs.usage import INSTALLED_METADATA, UNPACKED_WHEELS, Usage, is_unlinked
from harness.errors import CancelledError, InputError
from harness.files import read_json, write_json, writing
from harness.log import log
from harness.model import GB

DEFAULT_CAP_GB = 25.0
STAMP = "tensorbisect-ready.json"
UV = "uv"
DOWNLOADS = "downloads/kept"
_BUSY = "busy"
# Folders whose children are each built, leased and evicted as one.
EVICTABLE = ("envs", "conda", "downloads", "artifacts")
_LISTINGS = ("resolutions", "index")
_TRASH = "trash"
_BUILDING, _EVICTING = "building", "evicting"
# A cache of format 1 may hold wheels whose hashes were never checked, and files that a run has edited.
_FORMAT = 2
_LOW_DISK = 2 * GB


def _remove_scratch(note: Path) -> None:
    folder = read_json(note)
    if isinstance(folder, str) and Path(folder).name == note.name:
        system.remove_tree(folder)
        # Windows holds a folder for a moment after its last process has ended. A later sweep tries again.
        if os.path.exists(folder):
            return
    note.unlink(missing_ok=True)


def _remove_lock(path: Path) -> None:
    """Deletes a lock's file if it can. Windows refuses while another command is looking at it."""
    with suppress(FileNotFoundError, PermissionError):
        path.unlink()


class Cache:
    def __init__(self, root: Path, cap: int) -> None:
        self.root = root
        self.cap = cap
        self._timing_thread: int | None = None
        self._claim_folder()

    def _claim_folder(self) -> None:
        """Marks the folder as a cache. Refuses one that holds somebody's own files, which eviction could delete."""
        tag = self.root / "tensorbisect-cache.json"
        if read_json(tag) == {"format": _FORMAT}:
            return
        if any((self.root / name).exists() for name in (*EVICTABLE, UV, _TRASH, *_LISTINGS)) and not tag.exists():
            raise InputError(
                f"{self.root} holds other files, which cleaning the cache could delete.",
                "Set TENSORBISECT_CACHE to a new or empty folder.",
            )
        if read_json(tag) == {"format": 1}:
            log.info("Deleting the environments of an older cache, whose files were never checked")
            self._remove_all(name for name in self.entries() if name.startswith("envs/"))
        write_json(tag, {"format": _FORMAT})

    def file_lock(self, name: str) -> FileLock:
        folder = self.root / "locks"
        with writing(folder):
            folder.mkdir(exist_ok=True)
        return FileLock(folder / f"{name.replace('/', '+')}.lock", thread_local=False)

    @contextmanager
    def lock(self, name: str, cancel: threading.Event) -> Iterator[None]:
        """Holds a lock among all commands. It may be held for minutes, so waiting for it yields to Ctrl-C."""
        lock = self.file_lock(name)
        while not lock.is_locked:
            if cancel.is_set():
                raise CancelledError
            with writing(self.root), suppress(Timeout):
                lock.acquire(timeout=0.2, poll_interval=0.005)
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def machine_shared(self, cancel: threading.Event) -> Iterator[None]:
        """Keeps timings from starting. Every install and ordinary run of every command on this cache holds this."""
        with ExitStack() as stack:
            # The thread that takes the timings may install something between two of them.
            with nullcontext() if self._timing_thread == threading.get_ident() else self.lock("timing", cancel):
                stack.enter_context(self.lease(_BUSY))
            yield

    @contextmanager
    def machine_alone(self, cancel: threading.Event) -> Iterator[None]:
        """Has the machine to itself, for timings: waits for installs and runs to end, and lets no new one start."""
        with self.lock("timing", cancel):
            self._wait_until_unused(_BUSY, cancel)
            self._timing_thread = threading.get_ident()
            try:
                yield
            finally:
                self._timing_thread = None

    @contextmanager
    def lease(self, name: str) -> Iterator[Path]:
        """Keeps an entry from eviction. The lock dies with the process, so a killed command holds nothing."""
        lock = self.file_lock(f"{name}.lease-{uuid.uuid4().hex}")
        with writing(self.root), nullcontext() if name == _BUSY else self.file_lock("cache"):
            lock.acquire()
        try:
            yield self.root / name
        finally:
            with suppress(OSError):
                os.utime(self.root / name)
            lock.release()
            _remove_lock(Path(lock.lock_file))

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Lends a temporary folder. A note in the cache lets a later command remove it if this one is killed.

        The folder itself is not in the cache, because a socket's path must be short.
        """
        name = f"tensorbisect-{uuid.uuid4().hex[:12]}"
        folder = Path(tempfile.gettempdir()).resolve() / name
        with self.lease(f"scratch/{name}") as note:
            write_json(note, str(folder))
            try:
                with writing(folder):
                    folder.mkdir(mode=0o700)
                yield folder
            finally:
                _remove_scratch(note)

    @contextmanager
    def installing(self, cancel: threading.Event) -> Iterator[None]:
        """Keeps evictions away while uv runs, since its new wheels are not linked yet and would look unused."""
        with ExitStack() as stack:
            with self.lock(_EVICTING, cancel):
                stack.enter_context(self.lease(UV))
            yield

    @contextmanager
    def room_for(self, size: int, cancel: threading.Event) -> Iterator[None]:
        """Makes room for a build, and as much for each other build that is under way."""
        with self.lease(_BUILDING):
            with self.file_lock("cache"):
                builds = self._users_of(_BUILDING)
            self.trim(size * builds, cancel)
            yield

    def _wait_until_unused(self, name: str, cancel: threading.Event) -> None:
        while self._in_use(name):
            if cancel.wait(0.1):
                raise CancelledError

    def _in_use(self, name: str) -> bool:
        return self._users_of(name) > 0

    def _users_of(self, name: str) -> int:
        users = 0
        for path in (self.root / "locks").glob(f"{name.replace('/', '+')}.lease-*"):
            try:
                with FileLock(path, timeout=0):
                    pass
                _remove_lock(path)
            except Timeout:
                users += 1
        return users

    def entries(self) -> list[str]:
        """Returns the names of what can be evicted, least recently used first."""
        used = {}
        for path in (path for kind in EVICTABLE for path in self.root.glob(f"{kind}/*")):
            with suppress(OSError):
                used[f"{path.parent.name}/{path.name}"] = path.stat().st_mtime
        return sorted(used, key=used.__getitem__)

    def size(self) -> int:
        with self.file_lock("cache"):
            return Usage(self.root).total(self.entries())

    def rebuilt(self, name: str) -> None:
        """Forgets an entry's size, which may have been taken while it was half built."""
        with self.file_lock("cache"):
            Usage(self.root).forget(name)

    def sweep(self) -> None:
        """Removes the scratch folders of commands that were killed."""
        with self.file_lock("cache"):
            for note in self.root.glob("scratch/tensorbisect-*"):
                if not self._in_use(f"scratch/{note.name}"):
                    log.info("Removing %s, which an earlier command left behind", note.name)
                    _remove_scratch(note)

    def trim(self, room: int = 0, cancel: threading.Event | None = None) -> None:
        """Evicts until `room` more bytes fit under the cap and on the disk."""
        self.sweep()
        cancel, usage = cancel or threading.Event(), Usage(self.root)

        def is_full(roughly: bool = False) -> bool:
            low_on_disk = room > 0 and shutil.disk_usage(self.root).free < room + _LOW_DISK
            return low_on_disk or usage.total(self.entries(), roughly=roughly) + room > self.cap

        with self.file_lock("cache"):
            if not (is_full(roughly=True) and is_full()):
                return
        with self._without_installs(cancel):
            usage = Usage(self.root)
            self._evict(is_full)

    def discard(self, names: Iterable[str]) -> None:
        """Moves environments that turned out not to be wanted to the trash, with the wheels that only they held."""
        with self.file_lock("cache"):
            for name in names:
                if (self.root / name).exists() and not self._in_use(name):
                    log.info("Discarding %s, which turned out not to be needed", name)
                    # A wheel counts as in use for as long as its METADATA has another link.
                    for metadata in self._to_trash(self.root / name).glob(INSTALLED_METADATA):
                        metadata.unlink()
            if not self._in_use(UV):
                self._trash_wheels(list(filter(is_unlinked, self.root.glob(UNPACKED_WHEELS))))

    def empty_trash(self) -> None:
        """Deletes what is in the trash. This takes seconds for an environment, and needs no lock."""
        for folder in self.root.glob(f"{_TRASH}/*"):
            system.remove_tree(folder)

    def _to_trash(self, folder: Path) -> Path:
        (self.root / _TRASH).mkdir(exist_ok=True)
        return folder.rename(self.root / _TRASH / uuid.uuid4().hex)

    def forget_wheels(self, dist_infos: Iterable[str], cancel: threading.Event) -> None:
        """Deletes these wheels from uv's cache, so that uv fetches them again."""
        with self._without_installs(cancel):
            found = (path for name in dist_infos for path in self.root.glob(f"{UNPACKED_WHEELS}/{name}"))
            self._trash_wheels([path.parent for path in found])
        self.empty_trash()

    @contextmanager
    def _without_installs(self, cancel: threading.Event) -> Iterator[None]:
        """Locks the cache once no install is running. It waits unlocked, since an install may need the lock to end."""
        with self.lock(_EVICTING, cancel):
            self._wait_until_unused(UV, cancel)
            with self.file_lock("cache"):
                yield

    def _evict(self, is_full: Callable[[], bool]) -> None:
        self._remove_unlinked_wheels()
        for name in self.entries():
            if not is_full():
                return
            if self._remove(name):
                log.info("Evicted %s to make room", name)
                self._remove_unlinked_wheels()
        # What is left of uv's cache is listings and build trees, which it can make again.
        for folder in self.root.glob(f"{UV}/*") if is_full() else ():
            if not folder.name.startswith("archive-v"):
                system.remove_tree(folder)

    def _remove(self, name: str) -> bool:
        if self._in_use(name):
            return False
        (self.root / name / STAMP).unlink(missing_ok=True)
        system.remove_tree(self.root / name)
        return True

    def _remove_unlinked_wheels(self) -> None:
        self._trash_wheels(list(filter(is_unlinked, self.root.glob(UNPACKED_WHEELS))))
        self.empty_trash()

    def _trash_wheels(self, wheels: list[Path]) -> None:
        """Moves wheels, and what a stopped install left, to the trash. uv must never see half of a wheel's folder."""
        for folder in (*wheels, *self.root.glob(f"{UV}/.tmp*")):
            self._to_trash(folder)
        # For a wheel from a local index, uv believes its own note of the folder without looking.
        for note in list(self.root.glob(f"{UV}/wheels-v*/*/*/*/*.rev")):
            link = note.with_suffix("")
            # On Windows, that link is a file which holds the folder's name.
            if not (self.root / UV / link.read_text("utf-8") if link.is_file() else link).exists():
                note.unlink()

    def clear(self) -> None:
        """Removes everything that no running command is using."""
        self.sweep()
        self._remove_all([*self.entries(), *_LISTINGS])

    def _remove_all(self, names: Iterable[str]) -> None:
        """Removes these entries unless they are in use, and all of uv's that no environment then holds."""
        with self.file_lock("cache"):
            for name in names:
                self._remove(name)
            if not self._in_use(UV):
                self._remove_unlinked_wheels()
                if not any(self.root.glob(UNPACKED_WHEELS)):
                    self._remove(UV)


def open_cache() -> Cache:
    text = os.environ.get("TENSORBISECT_CACHE_GB") or str(DEFAULT_CAP_GB)
    try:
        cap = int(float(text) * GB)
    except (ValueError, OverflowError):
        cap = 0
    if cap <= 0:
        raise InputError(f"TENSORBISECT_CACHE_GB is '{text}'.", "Set it to a positive number of gigabytes, such as 25.")
    return Cache(system.cache_folder(), cap)
