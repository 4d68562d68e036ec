"""Packages that are installed from the user's own disk are built from a copy, which is named for its content.

So a build leaves nothing in their folder, and a changed file gives a new environment.
"""

import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

from harness import system
from harness.envs.cache import Cache
from harness.files import writing
from harness.log import tolerating
from harness.model import Requirements, digest
from harness.releases.index_settings import local_path
from harness.targets.named_files import files_below, fingerprints

_LOCAL = re.compile(r"file:[^\s\[#]+")
_COPIES = "resolutions/sources"
# Stands for the colon of a drive, which no folder's name may hold.
_DRIVE = "_drive"


def with_copies(declared: Requirements, cache: Cache) -> Requirements:
    """Returns the requirements with each local path replaced by that of a copy."""

    def copied(text: str) -> str:
        return _LOCAL.sub(lambda found: _copy(local_path(found[0]) or Path(), cache).as_uri(), text)

    lines = tuple(replace(line, requirement=copied(line.requirement)) for line in declared.lines)
    hashes = tuple(replace(hashed, pin=copied(hashed.pin)) for hashed in declared.hashes)
    return replace(declared, lines=lines, hashes=hashes, addresses=tuple(map(copied, declared.addresses)))


def with_original(pin: str) -> str:
    """Returns the pin with the user's own path in place of the copy's."""
    copied = rf"file://\S*/{_COPIES}/[0-9a-f]+(?:(/[A-Za-z]){_DRIVE}(?=/))?"
    return re.sub(copied, lambda found: f"file://{found[1]}:" if found[1] else "file://", pin)


def _copy(original: Path, cache: Cache) -> Path:
    files = fingerprints(files_below(original), original.parent)
    top = cache.root / _COPIES / digest([str(original), {name: file.digest for name, file in files.items()}])
    copy = top.joinpath(original.drive.replace(":", _DRIVE).lstrip("\\"), *original.parts[1:])
    with cache.file_lock(f"source-{top.name}"), writing(top):
        if not (top / "copied").exists():
            system.remove_tree(top)
            for name, file in files.items():
                (copy.parent / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file.path, copy.parent / name)
            # Some builds take their version from git. They get a repository of their own, which borrows the objects.
            if (original / ".git").exists() and shutil.which("git"):
                _share_history(original, copy)
            (top / "copied").touch()
    return copy


def _share_history(original: Path, copy: Path) -> None:
    clone = ["clone", "--shared", "--bare", str(original), str(copy / ".git")]
    with tolerating("give the copy its git history", subprocess.CalledProcessError):
        for command in (clone, ["config", "core.bare", "false"], ["reset"]):
            subprocess.run(["git", "-C", copy, *command], capture_output=True, check=True)
