"""Reads how much memory this machine or container has in all, and has left."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_MB = 2**20


@dataclass(frozen=True)
class _Cgroup:
    folder: Path
    limit: int
    # The two versions of cgroups name their files and figures differently.
    usage_file: str
    prefix: str

    def available(self) -> int:
        """Returns the bytes left. Cached files count as free, since the kernel drops them before it kills anything."""
        figures = _figures(self.folder / "memory.stat")
        cached = sum(figures.get(self.prefix + name, 0) for name in ("active_file", "inactive_file"))
        return self.limit - int(_read(self.folder / self.usage_file) or 0) + cached


def _read(path: Path) -> str:
    with suppress(OSError):
        return path.read_text().strip()
    return ""


def _figures(path: Path) -> dict[str, int]:
    return {name: int(value) for name, value in map(str.split, _read(path).splitlines())}


@cache
def _cgroups() -> list[_Cgroup]:
    """Returns this process's cgroup and those above it, where they set a limit. A container's own is the top one."""
    groups = []
    for row in _read(_OWN_CGROUPS).splitlines():
        _, controllers, own = row.split(":", 2)
        if not controllers:
            top, limit_file, names = _CGROUPS, "memory.max", ("memory.current", "")
        elif "memory" in controllers.split(","):
            top, limit_file, names = _CGROUPS / "memory", "memory.limit_in_bytes", ("memory.usage_in_bytes", "total_")
        else:
            continue
        for folder in (top / path.relative_to("/") for path in (Path(own), *Path(own).parents)):
            limit = _read(folder / limit_file)
            if limit.isdigit() and int(limit) < psutil.virtual_memory().total:
                groups.append(_Cgroup(folder, int(limit), *names))
    return groups


def total() -> int:
    return min([psutil.virtual_memory().total, *(group.limit for group in _cgroups())])


def available() -> int:
    return min([psutil.virtual_memory().available, *(group.available() for group in _cgroups())])


def reserve() -> int:
    """Returns the bytes that runs must leave free, which is more than they can take between two looks."""
    return min(max(total() // 10, 256 * _MB), 1536 * _MB)


def kills() -> int:
    """Returns how many processes the kernel has killed for want of memory since it started."""
    return _figures(Path("/proc/vmstat")).get("oom_kill", 0)
