"""Adds to a variant's entry what the surveys saw with other dependencies than those of a release's day."""

from dataclasses import dataclass, replace

from packaging.version import Version

from harness.atlas import surveyed
from harness.atlas.entries import KerasHistory, TodaysResults, VariantEntry
from harness.atlas.surveyed import KerasSurvey, LibrarySurvey, TodaysSurvey
from harness.releases.locks import locked_version
from harness.releases.recipes import in_range
from harness.search.tree import as_ranges
from harness.store.results import Store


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
        if not (keras and keras.decides):
            return variant
        affected = as_ranges(keras.judged, keras.releases("affected"))
        return replace(variant, keras=replace(keras, affected=affected, exceptions=self._exceptions(variant, keras)))

    def _exceptions(self, variant: VariantEntry, keras: KerasHistory) -> list[str]:
        """Returns the releases on which the variant did otherwise than the same Keras did in the survey."""
        with_keras_3 = (release for release in variant.judged if in_range(release, ">=2.16"))
        seen = [(release, locked_version(release, "keras"), variant.status(release)) for release in with_keras_3]
        installs = self.today.installs.items()
        seen += [(release, install.keras, variant.today.status(release)) for release, install in installs]
        differing = {
            release
            for release, version, status in seen
            if version and status != "no_verdict" and keras.inferred_status(version) not in (status, "no_verdict")
        }
        return sorted(differing, key=Version)
