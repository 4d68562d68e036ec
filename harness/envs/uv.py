"""Calls uv with our cache and the user's indexes, and with no other setting of theirs that chooses versions."""

import json
import os
import re
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.envs.cache import UV, Cache
from harness.errors import BuildError, ConflictError, CredentialsError
from harness.model import name_of
from harness.processes import run_quietly
from harness.releases import index
from harness.releases.index_settings import IndexSettings, without_addresses

# Of uv's own variables, only those get through that cannot change what is installed.
_IGNORED = re.compile(
    r"VIRTUAL_ENV|CONDA_PREFIX|PYTHONPATH|PYTHONHOME|UV_(?!OFFLINE|HTTP_|CONCURRENT_|CREDENTIALS_DIR).*"
)
_REFUSED = re.compile("authentication credentials|401 Unauthorized|403 Forbidden")
_NOT_A_CONFLICT = ("network was disabled", "not found in the cache")
_ADVICE = "Check the network, the free disk and the index in your uv or pip settings, then repeat the command."
_HASHES = (
    "Find out why the index serves other bytes. If your hashes are only those of another Python's wheels, name that "
    "Python with --python."
)


class Uv:
    def __init__(self, cache: Cache, cancel: threading.Event) -> None:
        self.cache = cache
        self.cancel = cancel

    def __call__(self, folder: Path, settings: IndexSettings, *arguments: str | Path) -> str:
        """It runs in `folder`, where no project of the user's can be found."""
        from uv import find_uv_bin

        with self.cache.machine_shared(self.cancel), self.cache.installing(self.cancel):
            argv = [find_uv_bin(), *arguments, "--directory", folder, *(["--no-index"] if settings.no_index else [])]
            done = run_quietly(argv, self.cancel, self._environment(settings))
        if done.returncode == 0:
            return done.stdout
        said = _explanation(done.stderr.splitlines())
        if _REFUSED.search(done.stderr) or _is_refused(said, settings):
            raise CredentialsError
        if "Hash mismatch" in said:
            raise BuildError(f"A package is not the file that its hash names, so it was not installed. {said}", _HASHES)
        if "No solution found" in said and not any(hint in said for hint in _NOT_A_CONFLICT):
            raise ConflictError(said)
        raise BuildError(f"uv {' '.join(map(str, arguments[:2]))} failed: {said}", _ADVICE)

    def _environment(self, settings: IndexSettings) -> dict[str, str]:
        env = {name: value for name, value in os.environ.items() if not _IGNORED.fullmatch(name)}
        env.update(UV_CACHE_DIR=str(self.cache.root / UV), UV_LINK_MODE="hardlink", NO_COLOR="1", UV_NO_WRAP="1")
        return {**env, **settings.for_uv(), "UV_PYTHON_DOWNLOADS": "never"}


def _is_refused(said: str, settings: IndexSettings) -> bool:
    """uv can take a refusal for a package that is not there, so the index is asked once more."""
    absent = re.search(r"Because (\S+) was not found in the package registry", said)
    return bool(absent and index.is_refused(absent[1], settings))


def listing(folder: Path, name: str, lines: Iterable[str]) -> str:
    (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    # Some of uv's options split a path at spaces, so files are named from inside the folder.
    return name


def requirement_files(folder: Path, settings: IndexSettings, lines: Sequence[str]) -> list[str]:
    """Only a project's file can hold a package to one index, so such packages go into one."""
    held = {line: name for line in lines if ":" not in line and (name := name_of(line)) in settings.pinned}
    files = [listing(folder, "wanted.in", (line for line in lines if line not in held))]
    if held:
        rows = ['[project]\nname = "held"\nversion = "0"', f"dependencies = {json.dumps(list(held))}"]
        addresses = list(dict.fromkeys(settings.pinned[name] for name in held.values()))
        for number, address in enumerate(addresses):
            rows.append(f'[[tool.uv.index]]\nname = "i{number}"\nurl = {json.dumps(address)}\nexplicit = true')
        for name in {*held.values()}:
            rows.append(f'[tool.uv.sources.{name}]\nindex = "i{addresses.index(settings.pinned[name])}"')
        files.append(listing(folder, "pyproject.toml", rows))
    return files


def without_sources_for(lines: Iterable[str]) -> list[str]:
    """Options that let one local package need another. Each is built from a copy, whose sources lead nowhere."""
    return [f"--no-sources-package={found[1]}" for line in lines if (found := re.match(r"([\w.-]+)(\[.*\])? ?@", line))]


def _explanation(lines: Sequence[str]) -> str:
    noise = ("Downloading", "Downloaded", "Using ", "Resolved", "Building", "Built", "warning:")
    words = " ".join(line.strip(" \u00d7╰─▶├│") for line in lines if not line.strip().startswith(noise)).split()
    text = without_addresses(" ".join(words)).removeprefix("error: ").replace(" cause: ", ": ")
    return text if len(text) <= 1200 else f"{text[:700]} [...] {text[-500:]}"
