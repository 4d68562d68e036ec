"""The shipped locks: a file for each release on Linux x86-64, and for each other platform one of differences."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness.files import read_json, write_atomically, write_json_rows
from harness.model import name_of
from harness.releases.recipes import DATA

# The only platform with a wheel of every release. The atlas is measured on it.
FULL_PLATFORM = "linux-x86_64"
_FOLDER = DATA / "locks"


@dataclass(frozen=True)
class Lock:
    pins: tuple[str, ...] = ()
    # Those of the pins that TensorFlow's own bounds rule out, taken because no version within them has a wheel.
    overruled: tuple[str, ...] = ()


def _path(version: str) -> Path:
    return _FOLDER / f"{version}.txt"


@cache
def _differences(platform: str) -> dict[str, dict[str, str]]:
    return {row["release"]: row for row in read_json(_FOLDER / f"{platform}.json") or ()}


def lock_for(version: str, platform: str) -> Lock:
    """Returns the shipped lock of a release on a platform. It is empty if none is shipped."""
    full = _path(version).read_text("utf-8").split() if _path(version).is_file() else []
    if platform == FULL_PLATFORM:
        return Lock(tuple(full))
    if not (row := _differences(platform).get(version)):
        return Lock()
    own, overruled = row["with"].split(), row.get("overruled", "").split()
    replaced = {*row["without"].split(), *(pin.partition("==")[0] for pin in own)}
    return Lock(tuple(sorted([*own, *(pin for pin in full if pin.partition("==")[0] not in replaced)])), (*overruled,))


def shipped_lock(version: str) -> tuple[str, ...]:
    """Returns the packages that the atlas was measured with."""
    return lock_for(version, FULL_PLATFORM).pins


@cache
def locked_version(release: str, package: str) -> str | None:
    """Returns the version of a package that a release had on its own day."""
    return next((pin.partition("==")[2] for pin in shipped_lock(release) if pin.startswith(f"{package}==")), None)


def save(platform: str, locks: Mapping[str, Lock]) -> None:
    """Writes all of a platform's locks. Those of the full platform must be written first."""
    if platform == FULL_PLATFORM:
        for version, lock in locks.items():
            write_atomically(_path(version), "\n".join(lock.pins) + "\n")
        return
    rows = []
    for version, lock in locks.items():
        full, names = shipped_lock(version), {*map(name_of, lock.pins)}
        row = {
            "release": version,
            "with": " ".join(pin for pin in lock.pins if pin not in full),
            "without": " ".join(name for name in map(name_of, full) if name not in names),
        }
        rows.append(row | ({"overruled": " ".join(lock.overruled)} if lock.overruled else {}))
    write_json_rows(_FOLDER / f"{platform}.json", rows)
    _differences.cache_clear()
