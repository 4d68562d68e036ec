"""Adds to a variant's entry what the surveys saw with other dependencies than those of a release's day."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from packaging.version import Version

from harness.atlas import surveyed
from harness.atlas.entries import KerasHistory, PackageVersion, Result, Status, TodaysResults, VariantEntry
from harness.atlas.surveyed import KerasSurvey, LibrarySurvey, TodaysSurvey
from harness.releases.locks import locked_version
from harness.releases.recipes import in_range
from harness.search.tree import as_ranges
from harness.store.results import Store


@dataclass(frozen=True)
class _Run:
    release: str
    keras: str
    result: Result

    @property
    def status(self) -> Status:
        return self.result.status


@dataclass(frozen=True)
class Surveys:
    keras: KerasSurvey
    today: TodaysSurvey
    libraries: LibrarySurvey

    @classmethod
    def read(cls, store: Store) -> "Surveys":
        return cls(
            surveyed.read(store, KerasSurvey), surveyed.read(store, TodaysSurvey), surveyed.read(store, LibrarySurvey)
        )

    def added_to(self, variant: VariantEntry, case_id: str) -> VariantEntry:
        variant = replace(variant, today=self.today.cases.get(case_id, TodaysResults()))
        keras = self.keras.cases.get(case_id)
        if not keras:
            return variant
        runs = list(self._with_keras_3(variant))
        on_the_host, keras = keras, _without_the_hosts_own_changes(keras, runs, variant.today)
        broken_by = {
            release: PackageVersion("keras", install.keras)
            for release, install in self.today.installs.items()
            if keras.status(install.keras) == "unaffected" != on_the_host.status(install.keras)
            and variant.today.status(release) == on_the_host.status(install.keras)
        }
        variant = replace(variant, today=replace(variant.today, broken_by=broken_by))
        differing = {run.release for run in runs if keras.inferred_status(run.keras) not in (run.status, "no_verdict")}
        # Where most releases do otherwise, it is TensorFlow that decides.
        if not keras.decides or 2 * len(differing) > len({run.release for run in runs}):
            return variant
        affected = as_ranges(keras.judged, keras.releases("affected"))
        return replace(variant, keras=replace(keras, affected=affected, exceptions=sorted(differing, key=Version)))

    def _with_keras_3(self, variant: VariantEntry) -> Iterator[_Run]:
        """Yields the variant's verdicts on the releases from 2.16, on their own days and today."""
        for release in variant.judged:
            if in_range(release, ">=2.16") and (keras := locked_version(release, "keras")):
                yield _Run(release, keras, variant.by_release[release])
        for release in variant.today.judged:
            yield _Run(release, self.today.installs[release].keras, variant.today.by_release[release])


def _without_the_hosts_own_changes(keras: KerasHistory, runs: Sequence[_Run], today: TodaysResults) -> KerasHistory:
    """Undoes a failure that a Keras release has on the survey's TensorFlow, and not on the newest one that has it.

    The survey's TensorFlow needs NumPy 1, with which Keras 3.16.0 cannot save a model. That is another problem than
    the scenario's, and it still shows in the results of today's installs.
    """
    results = dict(keras.by_release)
    newest = {run.keras: run for run in sorted(runs, key=lambda run: Version(run.release))}
    for before, version in pairwise(keras.by_release):
        if in_range(version, ">=3.16") and version in newest and results[version].status != "unaffected":
            is_the_fix = PackageVersion("keras", version) in today.mended_by.values()
            if is_the_fix or newest[version].status == results[before].status:
                results[version] = newest[version].result
    return replace(keras, results=surveyed.grouped(results))
