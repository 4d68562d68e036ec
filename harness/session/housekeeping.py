"""Questions that run no target."""

from pathlib import Path
from typing import Literal, overload

from harness.answers.authoring import NewScenario, Scenarios, Validation
from harness.answers.doctor import CudaExamination, Examination
from harness.answers.housekeeping import CacheState, Merged, Packed, Releases, Report
from harness.envs.cache import open_cache
from harness.jobs import authoring, doctor, housekeeping
from harness.releases.catalogue import Catalogue
from harness.session import parsing
from harness.session.base import SessionBase
from harness.session.folders import folders_for_report, open_store
from harness.session.options import StrPath, Words


class Housekeeping(SessionBase):
    def report(self, *, results: StrPath | None = None, reports: StrPath | None = None, check: bool = False) -> Report:
        """Build the Markdown reports from stored results."""
        named = (results or self._options.get("results"), reports or self._options.get("reports"))
        results, folder = folders_for_report(*named, check)
        with self._working() as progress:
            return housekeeping.report(open_store(results, progress.warn), folder, check)

    def merge(self, *folders: StrPath, results: StrPath | None = None) -> Merged:
        """Add other results folders to `results`. Doing it twice changes nothing."""
        with self._working() as progress:
            store = open_store(results or self._options.get("results"), progress.warn)
            return housekeeping.merge(store, [*map(Path, folders)])

    def pack(self, *, results: StrPath | None = None, prune: bool = False) -> Packed:
        """Move each scenario's runs into one file, to commit or to send."""
        with self._working() as progress:
            return housekeeping.pack(open_store(results or self._options.get("results"), progress.warn), prune)

    def list(self, *, tag: str = "") -> Scenarios:
        """List the bundled scenarios, and those in ./scenarios."""
        with self._working():
            return authoring.list_scenarios(tag)

    def new(self, name: StrPath) -> NewScenario:
        """Write a new scenario to start from."""
        with self._working():
            return authoring.new(parsing.text_of(name))

    def validate(self, *targets: StrPath, schema: bool = False) -> Validation:
        """Check scenarios and scripts for mistakes, without running them."""
        with self._working():
            return authoring.validate(parsing.each(targets), schema)

    @overload
    def doctor(self, *, cuda: Literal[""] = "") -> Examination: ...

    @overload
    def doctor(self, *, cuda: str) -> Examination | CudaExamination: ...

    def doctor(self, *, cuda: str = "") -> Examination | CudaExamination:
        """Say what this machine can run. With `cuda`, check those releases' GPU environments."""
        with self._working() as progress:
            return doctor.check_cuda(open_cache(), cuda, progress) if cuda else doctor.examine(open_cache())

    def releases(self, *, tf: Words = "all", refresh: bool = False) -> Releases:
        """List TensorFlow's releases, and how each is installed here."""
        with self._working():
            return housekeeping.releases(Catalogue(open_cache().root), ",".join(parsing.each(tf)), refresh)

    def cache(self, action: str = "list") -> CacheState:
        """Show the cache; or `trim` it to its cap; or `clean` out all that is not in use."""
        with self._working():
            return housekeeping.cache(open_cache(), action)
