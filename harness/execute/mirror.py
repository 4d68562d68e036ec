"""Copies of the files around a target, which a run may change. Each has its original's path, below the mirror's root.

Under the overlay guard the mirror is laid over the real folders. Otherwise the run works in the mirror itself.
"""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from harness import system
from harness.files import UNREAD
from harness.targets.nearby import Nearby, entries_of


class Mirror:
    def __init__(self, root: Path, nearby: Nearby) -> None:
        """Makes the folders, and copies the small files."""
        self.root = root
        self.nearby = nearby
        # Places in the mirror that stay empty, though the user has something there.
        self.withheld: set[Path] = set()
        # Links that stand where the user has a file or a folder.
        self.links: set[Path] = set()
        root.mkdir(exist_ok=True)
        for folder in sorted(nearby.folders):
            self.inside(folder).mkdir(parents=True, exist_ok=True)
        self._copied = {path for path in nearby.small_files if copy(path, self.inside(path))}

    def inside(self, real: Path) -> Path:
        """Returns the place in the mirror for a real path. A Windows drive becomes a folder."""
        return self.root.joinpath(quote(real.drive, safe=""), *real.parts[1:])

    def real(self, place: Path) -> Path:
        parts = place.relative_to(self.root).parts
        return Path(unquote(parts[0]), os.sep, *parts[1:]) if place.drive and parts else Path(os.sep, *parts)

    def link_the_rest(self, may_link: Callable[[Path], bool]) -> None:
        """Stands in for each entry of the folders that has no copy: by a link to it where allowed, else by nothing."""
        for entry in (entry for folder in self.nearby.folders for entry in entries_of(folder)):
            place = self.inside(Path(entry))
            if not os.path.lexists(place):
                target = Path(os.path.realpath(entry))
                is_mirrored = entry.is_symlink() and os.path.lexists(self.inside(target))
                self.link(place, self.inside(target) if is_mirrored else target, is_mirrored or may_link(target))
                if entry.is_symlink():
                    self.links.discard(place)

    def link(self, place: Path, target: Path, is_allowed: bool) -> None:
        (self.links if is_allowed and system.link(place, target) else self.withheld).add(place)

    def hide_originals(self) -> None:
        """Has the overlay show only the copy of each folder that was copied whole. No other can be renamed."""
        if sys.platform != "linux":
            raise OSError("An overlay needs Linux.")
        whole = set(self._copied)
        for folder in sorted(self.nearby.folders, reverse=True):
            entries = entries_of(folder)
            if os.access(folder, os.R_OK) and all(Path(entry) in whole or entry.is_symlink() for entry in entries):
                for link in (Path(entry) for entry in entries if entry.is_symlink()):
                    self.inside(link).symlink_to(link.readlink())
                os.setxattr(self.inside(folder), "user.overlay.opaque", b"y")
                whole.add(folder)

    def start_watching(self) -> None:
        """Marks the folders as never listed. The copies of files are marked as they are made."""
        for place in map(self.inside, self.nearby.folders):
            os.utime(place, (UNREAD, place.stat().st_mtime))

    def accessed(self, keeps_access_times: bool) -> Iterator[Path]:
        """Yields the real files whose copies were read, and the folders that were listed.

        Where the disk keeps no access times, yields every file that was copied.
        """
        for path in (*self._copied, *self.nearby.folders):
            try:
                is_touched = self.inside(path).lstat().st_atime > UNREAD + 1
            except OSError:
                is_touched = True
            if is_touched or (not keeps_access_times and path in self._copied):
                yield path

    def files(self) -> Iterable[Path]:
        """Returns every plain file that the mirror now holds."""
        places = (Path(folder, name) for folder, _, names in os.walk(self.root) for name in names)
        return (place for place in places if os.path.isfile(place) and not os.path.islink(place))


def copy(original: Path, place: Path) -> bool:
    """Copies a file with its mode and its time of change, marked as never read. False if it cannot be read."""
    with suppress(PermissionError, FileNotFoundError):
        shutil.copy(original, place)
        os.utime(place, ns=(UNREAD * 10**9, original.stat().st_mtime_ns))
        return True
    return False
