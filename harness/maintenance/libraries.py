"""Measures which version of each library works with each minor line: `nox -s libraries -- [NAME...] [--all]`."""

import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.version import Version

from harness.atlas import surveyed, versions
from harness.atlas.breakages import limits_for_import
from harness.atlas.libraries import Attempt, Pairing
from harness.atlas.surveyed import LibrarySurvey
from harness.errors import BuildError, NoAnswer
from harness.judge.exceptions import ending_of
from harness.log import tolerating
from harness.maintenance.bench import SurveyBench, newest_python, survey_bench
from harness.measure.one_package import with_requirements
from harness.measure.switches import legacy_keras, switched
from harness.measure.today import installed_on, today
from harness.measure.trial import Trial, TrialResult
from harness.model import Observation, Outcome, digest, name_of
from harness.releases.index import list_files
from harness.releases.recipes import in_range
from harness.releases.selector import last_patches
from harness.search.newest import next_to_try
from harness.store.results import Store
from harness.targets.case import Case
from harness.targets.loading import LIBRARIES, load_targets
from harness.text import one_line, shorten

_LINES = ">=2.10"
# Of a library with more versions than this, only the last patch of each of its minor lines is tried.
_MANY_VERSIONS = 60
# The part of the installer's message that is worth showing in a table.
_CONFLICT = re.compile(r"\S+ depends on .*?(?=, we can conclude)")
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")


@dataclass
class _Search:
    """The search for one pairing. A scenario in the folder `libraries` has its library's name."""

    trial: Trial
    pairing: Pairing
    versions: list[str]
    guesses: list[str]
    # What worked on the line before. Someone who upgrades has that version, so it is always tried.
    earlier: list[str]
    attempts: dict[str, Attempt] = field(default_factory=dict)

    def next_version(self) -> str | None:
        works = {version: attempt.outcome == Outcome.PASS for version, attempt in self.attempts.items()}
        untried = (version for version in self.earlier if version in self.versions and version not in works)
        return next_to_try(self.versions, works, [*self.guesses, *self.earlier]) or next(untried, None)

    def note(self, version: str, seen: Observation) -> None:
        reason = _CONFLICT.search(seen.detail) if seen.outcome is Outcome.UNSUPPORTED else None
        detail = reason[0] if reason else seen.detail
        detail = shorten(one_line(_ADDRESS.sub("", detail)), surveyed.MAX_DETAIL)
        is_unusable = seen.outcome is Outcome.UNSUPPORTED or ending_of(seen.facts).get("raised", {}).get("importing")
        self.attempts[version] = Attempt(version, seen.outcome.value, detail, bool(is_unusable))

    def result(self) -> Pairing:
        newest_first = sorted(self.attempts, key=Version, reverse=True)
        return replace(self.pairing, attempts=[self.attempts[version] for version in newest_first])


def _name(pairing: Pairing) -> str:
    return f"{pairing.library} {pairing.release}{' legacy' if pairing.legacy_keras else ''}"


def _published_on(library: str, python: str) -> dict[str, str]:
    """Returns the day of each version that has a wheel for the Python, oldest version first."""
    files = (file for file in list_files(library) if file.is_wheel_for(python) and not file.yanked)
    days = {file.version: file.uploaded[:10] for file in files if not Version(file.version).is_prerelease}
    if not days:
        raise NoAnswer(f"{library} has no wheel for Python {python}.", "Name its scenario as the index names it.")
    ordered = sorted(days, key=Version)
    return {version: days[version] for version in (last_patches(ordered) if len(days) > _MANY_VERSIONS else ordered)}


def _search(bench: SurveyBench, case: Case, release: str, is_legacy: bool, known: Iterable[Pairing]) -> _Search:
    library, python = case.scenario, newest_python(bench.catalogue[release])
    trial = installed_on(Trial(case, release, fresh=True), today(), python)
    trial = switched(trial, legacy_keras(release)) if is_legacy else trial
    days, by_default = _published_on(library, python), ""
    with tolerating(f"resolve {library} on {release}", BuildError):
        by_default = bench.packages(trial).versions[library]
    companions = [text for text in case.requirements_on(release) if name_of(text) != library]
    keras = versions.shipped()["keras"][-1].version if in_range(release, ">=2.16") else ""
    question = digest([case.hash, list(days)[-1], keras])
    pairing = Pairing(library, release, is_legacy, python, today(), by_default, [], companions, question)
    pairing = replace(pairing, companions=[*companions, *limits_for_import(release)])
    of_its_day = [version for version, day in days.items() if day <= bench.catalogue[release].day][-1:]
    older = [row for row in known if row.library == library and Version(row.release) < Version(release)]
    # Legacy Keras carries on from the last line that had Keras 2.
    alike = [row for row in older if row.works and (row.legacy_keras == is_legacy or in_range(row.release, "<2.16"))]
    earlier = [str(row.works) for row in sorted(alike, key=lambda row: Version(row.release))[-1:]]
    # An install gets a pre-release where no other version fits.
    to_try = sorted({*days, by_default} - {""}, key=Version)
    return _Search(trial, pairing, to_try, [by_default, *of_its_day], earlier)


def _with_the_usual_build(bench: SurveyBench, result: TrialResult) -> Observation:
    """Tries again with `tensorflow` where a library's compiled operations do not load in `tensorflow-cpu`."""
    raised, trial = ending_of(result.observation.facts).get("raised", {}), result.trial
    if not (trial.swap and raised.get("importing") and raised.get("type") == "NotFoundError"):
        return result.observation
    return bench.measurer.measure_one(replace(trial, swap=replace(trial.swap, distribution="tensorflow"))).observation


def _run(bench: SurveyBench, searches: Sequence[_Search]) -> None:
    """Runs the searches side by side, a version of each at a time."""
    while wanted := [(search, version) for search in searches if (version := search.next_version())]:
        trials = [
            with_requirements(search.trial, [f"{search.pairing.library}=={version}"]) for search, version in wanted
        ]
        for (search, version), result in zip(wanted, bench.measurer.measure(trials), strict=True):
            search.note(version, _with_the_usual_build(bench, result))


def survey(words: Sequence[str]) -> None:
    """Measures the libraries that are named, or all. A pairing whose question is unchanged is kept, without --all."""
    cases = [scenario.primary for scenario in load_targets([word for word in words if word != "--all"] or [LIBRARIES])]
    with survey_bench() as bench:
        published = Store(Path("results"), bench.progress.warn)
        table = surveyed.read(published, LibrarySurvey).cases
        releases = [patch for patch in last_patches(bench.catalogue.installable) if in_range(patch, _LINES)]
        for release in releases:
            modes = (False, True) if in_range(release, ">=2.16") else (False,)
            searches = [_search(bench, case, release, mode, table.values()) for case in cases for mode in modes]
            asked = {} if "--all" in words else {name: row.question for name, row in table.items()}
            searches = [search for search in searches if asked.get(_name(search.pairing)) != search.pairing.question]
            _run(bench, searches)
            table |= {_name(search.pairing): search.result() for search in searches}
            # A new patch takes the place of its line's earlier one.
            current = (row for row in table.values() if row.release in releases)
            rows = sorted(current, key=lambda row: (row.library, Version(row.release), row.legacy_keras))
            surveyed.write(published, LibrarySurvey({_name(row): row for row in rows}))


if __name__ == "__main__":
    survey(sys.argv[1:])
