"""Regenerates the API index and the table of dependency breakages: `nox -s survey -- [apis] [breakages] [--all]`."""

import sys
import threading
from collections.abc import Sequence

from packaging.version import Version

from harness.atlas import api, breakages
from harness.envs.build import Builder
from harness.envs.cache import open_cache
from harness.envs.resolve import Resolver
from harness.envs.uv import Uv
from harness.events import RunFinished, Status
from harness.execute.local import LocalExecutor
from harness.execute.machine import cores
from harness.files import write_atomically
from harness.maintenance.api_survey import survey_apis
from harness.maintenance.breakage_survey import BreakageSurvey
from harness.measure.measurer import Measurer
from harness.measure.packages import PackageChooser
from harness.measure.prerequisites import Prerequisites
from harness.progress import Progress
from harness.releases.catalogue import Catalogue, Release
from harness.releases.selector import last_patches
from harness.store.results import Store


def _python_with_the_newest_packages(release: Release) -> str:
    """Returns the Python to survey on, up to 3.11. Python 3.7 has no NumPy or protobuf that breaks anything."""
    distribution = release.distribution() or ""
    usual = Version(release.default_python(distribution))
    ceiling = max(usual, Version("3.11"))
    return max((python for python in release.pythons(distribution) if Version(python) <= ceiling), key=Version)


def survey(words: Sequence[str]) -> None:
    """Runs the surveys that are named, or both. What the shipped files hold is kept, unless --all is given."""
    progress = Progress(lambda event: print(event, flush=True) if isinstance(event, Status | RunFinished) else None)
    uv = Uv(open_cache(), threading.Event())
    catalogue, again, kept = Catalogue(uv.cache.root), "--all" in words, uv.cache.root / "index" / "survey"
    packages = PackageChooser(catalogue, Resolver(uv, progress))
    executor = LocalExecutor(Builder(uv, progress), cores(), uv.cancel, progress)
    try:
        if "apis" in words or "breakages" not in words:
            index = survey_apis(executor, packages, progress, catalogue.installable, kept, again)
            write_atomically(api.PATH, api.packed(index))
        if "breakages" in words or "apis" not in words:
            (kept / "work").mkdir(parents=True, exist_ok=True)
            prerequisites = Prerequisites(uv.cache, executor, progress, packages, False)
            store = Store(kept / "results", progress.warn)
            measurer = Measurer(packages, prerequisites, executor, store, progress, uv.cache.root, False)
            found = {} if again or not breakages.PATH.exists() else dict(breakages.shipped())
            wanted = last_patches(catalogue.installable)
            for release in (patch for patch in wanted if patch not in found):
                python = _python_with_the_newest_packages(catalogue[release])
                hints = [row for rows in found.values() for row in rows]
                found[release] = BreakageSurvey(measurer, packages, kept / "work", release, python).run(hints)
                in_order = [(patch, found[patch]) for patch in wanted if patch in found]
                write_atomically(breakages.PATH, breakages.as_json(in_order))
    finally:
        executor.close()


if __name__ == "__main__":
    survey(sys.argv[1:])
