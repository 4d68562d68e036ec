"""Calls uv with our cache and the user's indexes, and with no other setting of theirs that chooses versions."""

import json
import os
import re
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.envs.cache import UV, Cache
from harness.errors import BuildError, ConflictError, CredentialsError, SourceBuildError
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
        """Runs uv and returns its output. It runs in `folder`, where uv can find no project of the user's."""
        from uv import find_uv_bin

        with self.cache.machine_shared(self.cancel), self.cache.installing(self.cancel):
            argv = [find_uv_bin(), *arguments, "--directory", folder, *(["--no-index"] if settings.no_index else [])]
            done = run_quietly(argv, self.cancel, self._environment(settings))
        if done.returncode == 0:
            return done.stdout
        raise _error_for(done.stderr, " ".join(map(str, arguments[:2])), settings)

    def _environment(self, settings: IndexSettings) -> dict[str, str]:
        env = {name: value for name, value in os.environ.items() if not _IGNORED.fullmatch(name)}
        env.update(UV_CACHE_DIR=str(self.cache.root / UV), UV_LINK_MODE="hardlink", NO_COLOR="1", UV_NO_WRAP="1")
        return {**env, **settings.for_uv(), "UV_PYTHON_DOWNLOADS": "never"}


def _error_for(stderr: str, command: str, settings: IndexSettings) -> BuildError:
    """Returns the kind of error that uv's words describe. uv tells its failures apart in no other way."""
    said = _explanation(stderr.splitlines())
    unknown = re.search(r"Because (\S+) was not found in the package registry", said)
    # uv can take a refusal for a package that is not there, so the index is asked once more.
    if _REFUSED.search(stderr) or (unknown and index.is_refused(unknown[1], settings)):
        return CredentialsError()
    if "Hash mismatch" in said:
        return BuildError(f"A package is not the file that its hash names, so it was not installed. {said}", _HASHES)
    if "No solution found" not in said or any(hint in said for hint in _NOT_A_CONFLICT):
        kind = SourceBuildError if "Failed to build" in said else BuildError
        return kind(f"uv {command} failed: {said}", _ADVICE)
    absent = re.search(r"Because there is no version of ([\w.-]+)", said)
    conflict = ConflictError(said, names=re.findall(r"[\w-]+", said))
    conflict.unknown_package = unknown[1] if unknown else ""
    conflict.package_without_version = absent[1] if absent else ""
    return conflict


def listing(folder: Path, name: str, lines: Iterable[str]) -> str:
    """Writes the lines to a file, and returns its bare name: some of uv's options split a path at spaces."""
    (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return name


def requirement_files(folder: Path, settings: IndexSettings, lines: Sequence[str]) -> list[str]:
    """Writes the lines for uv. Those held to one index go into a pyproject.toml, since only that can say so."""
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
    """Returns options that let one local package need another. The sources in their copies lead nowhere."""
    return [f"--no-sources-package={found[1]}" for line in lines if (found := re.match(r"([\w.-]+)(\[.*\])? ?@", line))]


def _explanation(lines: Sequence[str]) -> str:
    noise = ("Downloading", "Downloaded", "Using ", "Resolved", "Building", "Built", "warning:")
    words = " ".join(line.strip(" \u00d7╰─▶├│") for line in lines if not line.strip().startswith(noise)).split()
    text = without_addresses(" ".join(words)).removeprefix("error: ").replace(" cause: ", ": ")
    return text if len(text) <= 1200 else f"{text[:700]} [...] {text[-500:]}"
