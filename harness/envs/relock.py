"""Regenerates the shipped catalogue and locks from the index: `nox -s lock`."""

import sys
import threading

from harness.envs.cache import open_cache
from harness.envs.resolve import cut_off
from harness.envs.solver import Solver
from harness.envs.uv import Uv
from harness.errors import BuildError
from harness.files import write_atomically
from harness.progress import Progress
from harness.releases import catalogue
from harness.releases.index import this_platform
from harness.releases.index_settings import index_settings
from harness.releases.recipes import LOCKED_PLATFORM, lock_path


def relock(everything: bool) -> None:
    """Locks that exist are kept unless `everything` is set: stored results depend on them."""
    if this_platform() != LOCKED_PLATFORM:
        raise BuildError(f"Locks are for {LOCKED_PLATFORM}.", "Run this there.")
    uv = Uv(open_cache(), threading.Event())
    releases = catalogue.fetch(catalogue.STABLE_PROJECTS, catalogue.is_stable)
    releases = [release for release in releases if release.distribution()]
    for release in releases:
        distribution = release.distribution() or ""
        if not (before := cut_off(release, distribution)):
            raise BuildError("This index gives no upload dates.", "Regenerate the locks from one that does.")
        if everything or not lock_path(release.version).exists():
            wanted = [f"{distribution}=={release.version}"]
            solver = Solver(
                uv, Progress(), index_settings(), release.default_python(distribution), distribution, wanted
            )
            pins = solver.solve(before=before).pins
            write_atomically(lock_path(release.version), "\n".join(pins) + "\n")
            print(f"{release.version}: {len(pins)} packages", flush=True)
    catalogue.save(catalogue.SHIPPED, releases)


if __name__ == "__main__":
    relock(everything="--all" in sys.argv)
