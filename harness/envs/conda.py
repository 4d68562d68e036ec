"""Installs conda-forge packages with py-rattler, in a child process so that its memory is given back."""

import os
import re
import shutil
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from harness import system
from harness.envs.cache import STAMP, Cache
from harness.errors import BuildError
from harness.files import write_json
from harness.processes import run_quietly
from harness.releases.index_settings import offline, without_addresses


def entry_name(specs: Sequence[str]) -> str:
    return "conda/" + re.sub(r"[^\w.]+", "-", " ".join(specs))


def ensure(cache: Cache, specs: Sequence[str], cancel: threading.Event) -> Path:
    """Returns the prefix that holds `specs`, and installs it if need be. The caller leases `entry_name(specs)`."""
    name = entry_name(specs)
    prefix = cache.root / name
    with cache.lease(name), cache.lock(name, cancel):
        if (prefix / STAMP).exists():
            return prefix
        if offline():
            raise BuildError(
                f"{' '.join(specs)} is not in the cache, and UV_OFFLINE is set.", "Unset it and try again."
            )
        system.remove_tree(prefix)
        package_root = str(Path(__file__).parents[2])
        done = run_quietly(
            [sys.executable, "-P", "-m", __name__, prefix, *specs], cancel, {**os.environ, "PYTHONPATH": package_root}
        )
        if done.returncode:
            raise BuildError(
                f"Cannot install {' '.join(specs)} from conda-forge: {without_addresses(done.stderr.strip()[-400:])}",
                "Check the network, or name a mirror in TENSORBISECT_CONDA_CHANNEL.",
            )
        installed = sorted(path.stem for path in prefix.glob("conda-meta/*.json"))
        write_json(prefix / STAMP, {"packages": installed})
    cache.rebuilt(name)
    return prefix


async def _install(prefix: Path, specs: list[str]) -> None:
    import rattler

    downloads = prefix / ".downloads"
    records = await rattler.solve(
        [os.environ.get("TENSORBISECT_CONDA_CHANNEL", "conda-forge")],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads, show_progress=False)
    shutil.rmtree(downloads)


if __name__ == "__main__":
    import asyncio

    try:
        asyncio.run(_install(Path(sys.argv[1]), sys.argv[2:]))
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    # rattler's threads can crash an ordinary interpreter shutdown.
    os._exit(0)
