"""Plans the view that a run gets under the overlay guard: the whole file system, with its changes kept apart.

Each folder tree is covered by an overlay, whose upper layer is the tree's place in the run's mirror. The kernel lets an
ordinary user cover only a tree that has no other mount inside it. A folder that has one is put together entry by entry
if the run is likely to write there, and is otherwise read-only.
"""

import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from harness.execute.mirror import Mirror

How = Literal["overlay", "overlay or read-only", "read-only", "writable"]

_ROOT = Path("/")
# These hold no files of the user's.
_KERNELS_OWN = (Path("/proc"), Path("/sys"))
# Devices and sockets work on a read-only mount, and not through an overlay.
_DEVICES, _SOCKETS = Path("/dev"), Path("/run")
_SHARED_MEMORY = Path("/dev/shm")


def _mount_points() -> list[Path]:
    fields = (row.split()[4] for row in Path("/proc/self/mountinfo").read_bytes().splitlines())
    # The kernel writes a space in a name as \040.
    return [Path(os.fsdecode(re.sub(rb"\\(\d{3})", lambda code: bytes([int(code[1], 8)]), name))) for name in fields]


class View:
    def __init__(self, mirror: Mirror, cwd: Path, likely: Iterable[Path]) -> None:
        """Makes the mount points in `mirror`. `likely` are the folders in which the run may well write."""
        self._mirror = mirror
        self._cwd = cwd
        self._above_a_mount = {parent for point in _mount_points() for parent in point.parents}
        existing = (folder for folder in (cwd, _SHARED_MEMORY, *likely) if os.path.isdir(folder))
        self._likely = {path for folder in existing for path in (folder, *folder.parents)}
        # In a user namespace, an overlay cannot itself copy a folder that is somebody else's, as /var/tmp is.
        for folder in self._likely:
            mirror.inside(folder).mkdir(parents=True, exist_ok=True)
        self.mounts: list[tuple[How, Path]] = []
        self._assemble(_ROOT)

    @property
    def tree_of_cwd(self) -> Path | None:
        """Returns the top of the overlay that holds the working folder, if one does."""
        return next((path for how, path in self.mounts if how == "overlay"), None)

    def open_up(self, writable: Collection[Path], except_for: Collection[Path]) -> None:
        """Lets the run change the real `writable` paths, but not those of `except_for` that lie inside them."""
        closed = [path for path in except_for if any(parent in writable for parent in path.parents)]
        for path in sorted({*writable, *closed}):
            self.mounts.append(("writable" if path in writable else "read-only", path))

    def _assemble(self, folder: Path) -> None:
        entries = {path for path in self._likely if path.parent == folder != path}
        with suppress(PermissionError):
            entries.update(folder.iterdir())
        for path in sorted(entries):
            # What the user cannot reach, such as another's network drive, is left out.
            with suppress(PermissionError, FileNotFoundError):
                self._add(path)

    def _add(self, path: Path) -> None:
        place = self._mirror.inside(path)
        if path.is_symlink():
            if not place.is_symlink():
                place.symlink_to(path.readlink())
        elif os.path.isdir(path):
            place.mkdir(exist_ok=True)
            self._cover(path)
        elif os.path.exists(path) and not place.exists():
            place.touch()
            self.mounts.append(("read-only", path))

    def _cover(self, folder: Path) -> None:
        if folder in _KERNELS_OWN:
            self.mounts.append(("writable", folder))
        elif folder == _DEVICES:
            self.mounts.append(("read-only", folder))
            if _SHARED_MEMORY in self._likely:
                self._cover(_SHARED_MEMORY)
        elif folder in self._likely and folder in self._above_a_mount:
            self._assemble(folder)
        elif self._cwd.is_relative_to(folder):
            self.mounts.append(("overlay", folder))
        elif folder in self._above_a_mount or folder == _SOCKETS:
            self.mounts.append(("read-only", folder))
        else:
            self.mounts.append(("overlay or read-only", folder))
