"""Calls uv with our cache and the user's index."""

import os
import re
import threading
from collections.abc import Sequence
from pathlib import Path

from harness.envs.cache import UV, Cache
from harness.errors import BuildError, ConflictError
from harness.processes import run_quietly
from harness.releases.index import configured_index, without_addresses

# Settings that would change what gets installed, or where.
_IGNORED = re.compile(
    r"VIRTUAL_ENV|CONDA_PREFIX|PYTHONPATH|PYTHONHOME|UV_(PYTHON|SYSTEM_PYTHON|EXCLUDE.*|CONSTRAINT|OVERRIDE|RESOLUTION"
    r"|PRERELEASE|NO_CACHE|CACHE_DIR|LINK_MODE|REQUIRE_HASHES|COMPILE_BYTECODE|INDEX_URL|VENV_SEED)"
)
_NOT_A_CONFLICT = ("authentication credentials", "403 Forbidden", "network was disabled", "not found in the cache")
_ADVICE = "Check the network, the free disk and the index in your uv or pip settings, then repeat the command."


class Uv:
    def __init__(self, cache: Cache, cancel: threading.Event) -> None:
        self.cache = cache
        self.cancel = cancel

    def __call__(self, *arguments: str | Path) -> str:
        from uv import find_uv_bin

        with self.cache.machine_shared(self.cancel), self.cache.lease(UV):
            done = run_quietly([find_uv_bin(), *arguments], self.cancel, self._environment())
        if done.returncode == 0:
            return done.stdout
        said = _explanation(done.stderr.splitlines())
        if "No solution found" in said and not any(hint in said for hint in _NOT_A_CONFLICT):
            raise ConflictError(said)
        raise BuildError(f"uv {' '.join(map(str, arguments[:2]))} failed: {said}", _ADVICE)

    def _environment(self) -> dict[str, str]:
        env = {name: value for name, value in os.environ.items() if not _IGNORED.fullmatch(name)}
        env.update(UV_CACHE_DIR=str(self.cache.root / UV), UV_LINK_MODE="hardlink", NO_COLOR="1", UV_NO_WRAP="1")
        env.setdefault("UV_PYTHON_DOWNLOADS", "never")
        # In the environment, not in an argument, since it may hold a password.
        if address := configured_index():
            env["UV_DEFAULT_INDEX"] = address
        if "PIP_CERT" in env:
            env.setdefault("SSL_CERT_FILE", env["PIP_CERT"])
        return env


def _explanation(lines: Sequence[str]) -> str:
    noise = ("Downloading", "Downloaded", "Using ", "Resolved", "Building", "Built", "warning:")
    words = " ".join(line.strip(" \u00d7╰─▶├│") for line in lines if not line.strip().startswith(noise)).split()
    text = without_addresses(" ".join(words)).removeprefix("error: ").replace(" cause: ", ": ")
    return text if len(text) <= 1200 else f"{text[:700]} [...] {text[-500:]}"
