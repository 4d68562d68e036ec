"""Keeps the copies of large files from one run for the next, so that a command copies each only once."""

import filecmp
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from harness.envs.cache import Cache
from harness.execute.mirror import Mirror, copy
from harness.targets.nearby import SMALL_FILE_BYTES

State = tuple[int, int, int, int]


def _state(path: Path) -> State | None:
    """Returns what changes with any write to the file: the kernel sets `st_ctime`, and no program can set it back."""
    with suppress(OSError):
        stat = path.lstat()
        return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
    return None


class Spares:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._lock = threading.Lock()
        self._stack = ExitStack()
        self._folder: Path | None = None
        # By original: the copies that no run is using, each with the state of the original that it was made from.
        self._idle: dict[Path, list[tuple[Path, State | None]]] = {}

    def close(self) -> None:
        self._stack.close()

    @contextmanager
    def lent_to(self, mirror: Mirror, originals: Iterable[Path]) -> Iterator[None]:
        """Puts a copy of each original into the mirror, and afterwards keeps those that the run left unchanged."""
        lent = {}
        for original in originals:
            place, made_from = mirror.inside(original), _state(original)
            if not place.exists() and (self._take(original, place) or copy(original, place)):
                lent[original] = (made_from, _state(place))
        yield
        for original, (made_from, as_lent) in lent.items():
            if _state(mirror.inside(original)) == as_lent:
                self._keep(original, mirror.inside(original), made_from)

    def copied_up(self) -> list[Path]:
        """Returns the originals of which there is a spare copy."""
        with self._lock:
            return [original for original, copies in self._idle.items() if copies]

    def keep_those_copied_up(self, mirror: Mirror) -> None:
        """Keeps the unchanged copies that an overlay made. It copies a file that is so much as opened for writing."""
        for place in list(mirror.files()):
            with suppress(OSError):
                original, made = mirror.real(place), place.stat()
                if made.st_size > SMALL_FILE_BYTES and made.st_nlink == 1:
                    made_from, stat = _state(original), original.stat()
                    is_alike = (made.st_mtime_ns, made.st_mode) == (stat.st_mtime_ns, stat.st_mode)
                    if is_alike and filecmp.cmp(place, original, shallow=False):
                        self._keep(original, place, made_from)

    def _take(self, original: Path, place: Path) -> bool:
        with self._lock:
            while self._idle.get(original):
                spare, made_from = self._idle[original].pop()
                if made_from == _state(original):
                    place.parent.mkdir(parents=True, exist_ok=True)
                    spare.rename(place)
                    return True
                spare.unlink()
        return False

    def _keep(self, original: Path, place: Path, made_from: State | None) -> None:
        with self._lock, suppress(OSError):
            self._folder = self._folder or self._stack.enter_context(self._cache.scratch())
            self._idle.setdefault(original, []).append((place.rename(self._folder / uuid.uuid4().hex), made_from))
