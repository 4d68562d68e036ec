"""The cache folder: who is using what, how big it is, and what to drop.

Environments are hard links into uv's cache, so size is counted by inode, and an eviction also removes the
unpacked wheels that no environment links to any more.
"""

import os
import shutil
import tempfile
import threading
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from harness.errors import CancelledError, UsageError
from harness.files import read_json, write_json, writing

GB = 10**9
DEFAULT_CAP_GB = 25.0
STAMP = "tensorbisect-ready.json"
UV = "uv"
_BUSY = "busy"
# Folders whose children are each built, leased and evicted as one.
EVICTABLE = ("envs", "conda", "downloads", "artifacts")
_OWN = (*EVICTABLE, UV, "resolutions", "index")
# Bytecode is written later, and where hard links fail every file is held twice.
_GROWTH_BOUND = 2.3
_LOW_DISK = 2 * GB


def cache_folder() -> Path:
    named = os.environ.get("TENSORBISECT_CACHE")
    return Path(named).expanduser().resolve() if named else user_cache_path("tensorbisect", appauthor=False)


def cache_cap() -> int:
    text = os.environ.get("TENSORBISECT_CACHE_GB") or str(DEFAULT_CAP_GB)
    with suppress(ValueError, OverflowError):
        if (cap := int(float(text) * GB)) > 0:
            return cap
    raise UsageError(f"TENSORBISECT_CACHE_GB is '{text}'.", "Set it to a positive number of gigabytes, such as 25.")


def inodes(folder: Path) -> dict[int, int]:
    """Bytes on disk by inode, for everything below a folder."""
    found, pending = {}, [str(folder)]
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                with suppress(OSError):
                    stat = entry.stat(follow_symlinks=False)
                    found[entry.inode()] = stat.st_blocks * 512 if os.name == "posix" else stat.st_size
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
    return found


def _remove_scratch(note: Path) -> None:
    folder = read_json(note)
    if isinstance(folder, str) and Path(folder).name == note.name:
        shutil.rmtree(folder, ignore_errors=True)
    note.unlink(missing_ok=True)


class Cache:
    def __init__(self, root: Path, cap: int) -> None:
        self.root = root
        self.cap = cap
        self._claim_folder()

    def _claim_folder(self) -> None:
        """Eviction deletes folders with ordinary names, so never adopt somebody's own."""
        tag = self.root / "tensorbisect-cache.json"
        if tag.exists():
            return
        if any((self.root / name).exists() for name in (*EVICTABLE, UV)) and not tag.exists():
            raise UsageError(
                f"{self.root} holds other files, which cleaning the cache could delete.",
                "Set TENSORBISECT_CACHE to a new or empty folder.",
            )
        write_json(tag, {"format": 1})

    def lock(self, name: str) -> FileLock:
        folder = self.root / "locks"
        with writing(folder):
            folder.mkdir(exist_ok=True)
        return FileLock(folder / f"{name.replace('/', '+')}.lock", thread_local=False)

    @contextmanager
    def turn(self, name: str, cancel: threading.Event) -> Iterator[None]:
        """A lock that may be held for minutes, so waiting for it must yield to Ctrl-C."""
        lock = self.lock(name)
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
        """Held by every install and ordinary run of every command on this cache."""
        with ExitStack() as stack:
            with self.turn("timing", cancel):
                stack.enter_context(self.lease(_BUSY))
            yield

    @contextmanager
    def machine_alone(self, cancel: threading.Event) -> Iterator[None]:
        """Held by timings: waits for those installs and runs to end, and lets no new one start."""
        with self.turn("timing", cancel):
            while self._in_use(_BUSY):
                if cancel.wait(0.2):
                    raise CancelledError
            yield

    @contextmanager
    def lease(self, name: str) -> Iterator[Path]:
        """Keeps an entry from eviction. The lock dies with the process, so a killed command holds nothing."""
        lock = self.lock(f"{name}.lease-{uuid.uuid4().hex}")
        with writing(self.root), nullcontext() if name == _BUSY else self.lock("cache"):
            lock.acquire()
        try:
            yield self.root / name
        finally:
            with suppress(OSError):
                os.utime(self.root / name)
            lock.release()
            Path(lock.lock_file).unlink(missing_ok=True)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary folder, with a note in the cache by which a later command removes it if this one is killed.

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

    def _in_use(self, name: str) -> bool:
        for path in (self.root / "locks").glob(f"{name.replace('/', '+')}.lease-*"):
            try:
                with FileLock(path, timeout=0):
                    pass
            except Timeout:
                return True
            path.unlink(missing_ok=True)
        return False

    def entries(self) -> list[str]:
        """Least recently used first."""
        used = {}
        for path in (path for kind in EVICTABLE for path in self.root.glob(f"{kind}/*")):
            with suppress(OSError):
                used[f"{path.parent.name}/{path.name}"] = path.stat().st_mtime
        return sorted(used, key=used.__getitem__)

    def size(self) -> int:
        return sum(inodes(self.root).values())

    def note_growth(self, folder: Path) -> None:
        """Keeps an upper bound on the size, so that the slow exact count is needed only near the cap."""
        added = int(sum(inodes(folder).values()) * _GROWTH_BOUND)
        with self.lock("cache"):
            write_json(self.root / "size.json", self._size_bound() + added)

    def _size_bound(self) -> int:
        bound = read_json(self.root / "size.json")
        return bound if isinstance(bound, int) else self.size()

    def trim(self, room: int = 0) -> None:
        """Evict until `room` more bytes fit under the cap and on the disk."""
        with self.lock("cache"):
            for note in self.root.glob("scratch/tensorbisect-*"):
                if not self._in_use(f"scratch/{note.name}"):
                    _remove_scratch(note)
            short_of_disk = room + _LOW_DISK - shutil.disk_usage(self.root).free if room else 0
            # Targets add to the downloads without telling.
            bound = self._size_bound() + sum(inodes(self.root / "downloads").values())
            if short_of_disk <= 0 and bound + room <= self.cap:
                return
            size = self.size()
            target = self.cap - room if short_of_disk <= 0 else min(self.cap - room, size - short_of_disk)
            if size > target:
                size = self._evict(size, target)
            # Trimming before an install leaves that install's growth to be added, so the count stays a bound.
            write_json(self.root / "size.json", size if room else int(size * 1.1))

    def _evict(self, size: int, target: int) -> int:
        held = {name: inodes(self.root / name) for name in self.entries()}
        holders = Counter(inode for files in held.values() for inode in files)
        for name, files in held.items():
            if size <= target:
                break
            if self._remove(name):
                holders.subtract(files.keys())
                size -= sum(length for inode, length in files.items() if not holders[inode])
        self._remove_unlinked_wheels()
        size = self.size()
        # Dropping uv's cache is always safe, since environments keep their own links to the files.
        if size > target and self._remove(UV):
            size = self.size()
        return size

    def _remove(self, name: str) -> bool:
        if self._in_use(name):
            return False
        (self.root / name / STAMP).unlink(missing_ok=True)
        shutil.rmtree(self.root / name, ignore_errors=True)
        return True

    def _remove_unlinked_wheels(self) -> None:
        if self._in_use(UV):
            return
        for leftover in self.root.glob(f"{UV}/.tmp*"):
            shutil.rmtree(leftover, ignore_errors=True)
        for metadata in list(self.root.glob(f"{UV}/archive-v*/*/*.dist-info/METADATA")):
            if metadata.exists() and metadata.stat().st_nlink == 1:
                # Renamed first: uv trusts an archive that exists, so it must never see half of one.
                doomed = metadata.parents[1].rename(self.root / UV / f".tmp{uuid.uuid4().hex}")
                shutil.rmtree(doomed, ignore_errors=True)

    def clear(self) -> None:
        """Remove everything that no running command is using."""
        with self.lock("cache"):
            for name in (*self.entries(), *(name for name in _OWN if name not in EVICTABLE)):
                self._remove(name)
            (self.root / "size.json").unlink(missing_ok=True)
