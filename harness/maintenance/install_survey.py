"""Runs every scenario on each minor line from 2.16, with the dependencies that an install gets now."""

from collections.abc import Sequence
from dataclasses import replace

from harness.atlas import surveyed
from harness.atlas.entries import Install, PackageVersion, Result, TodaysResults
from harness.atlas.surveyed import KerasSurvey, TodaysSurvey
from harness.judge.too_old import excuse_too_old
from harness.maintenance.bench import SurveyBench
from harness.maintenance.published import on_its_day
from harness.measure.one_package import PackageSearch, with_requirements
from harness.measure.today import today
from harness.measure.trial import Trial
from harness.model import Device, EnvironmentSpec
from harness.releases.locks import locked_version
from harness.releases.recipes import in_range
from harness.releases.selector import last_patches
from harness.search.bisection import CONFIRMING_RUNS
from harness.store.results import Store
from harness.targets.adjust import Adjustments, adjust_case
from harness.targets.case import Case


class InstallSurvey:
    def __init__(self, bench: SurveyBench, published: Store, symptoms: Sequence[tuple[Case, str]]) -> None:
        """Takes each case with its scenario's symptom."""
        self._bench = bench
        self._published = published
        self._cases = [case for case, _ in symptoms]
        self._symptoms = {case.hash: symptom for case, symptom in symptoms}
        self._keras = surveyed.read(published, KerasSurvey)
        self._day = today()

    def run(self, earlier: TodaysSurvey) -> TodaysSurvey:
        """Measures the releases whose Keras or NumPy has changed since `earlier`, and the cases that it lacks."""
        releases = [patch for patch in last_patches(self._bench.catalogue.installable) if in_range(patch, ">=2.16")]
        installs: dict[str, Install] = {}
        results: dict[str, dict[str, Result]] = {case.hash: {} for case in self._cases}
        mended: dict[str, dict[str, PackageVersion]] = {case.hash: {} for case in self._cases}
        for release in releases:
            now, known = self._install(release), earlier.installs.get(release)
            is_current = known is not None and replace(known, date=now.date) == now
            installs[release] = known if known and is_current else now
            for name, found in earlier.cases.items() if is_current else ():
                if name in results and release in found.by_release:
                    results[name][release] = found.by_release[release]
                    mended[name] |= {release: found.mended_by[release]} if release in found.mended_by else {}
            waiting = [case for case in self._cases if release not in results[case.hash]]
            for case, result in zip(waiting, self._measure(waiting, release), strict=True):
                results[case.hash][release] = result
                is_mended = result.status == "unaffected" and self._is_affected_on_its_day(case, release)
                if is_mended and (package := self._other_than_keras(case, release, now)):
                    mended[case.hash][release] = package
        cases = {name: TodaysResults(surveyed.grouped(results[name]), mended[name]) for name in results}
        return TodaysSurvey(installs, cases)

    def _install(self, release: str) -> Install:
        packages = self._bench.packages(Trial(self._cases[0], release, swap=EnvironmentSpec(as_of=self._day)))
        return Install(self._day, packages.python, packages.versions["keras"], packages.versions["numpy"])

    def _trial(self, case: Case, release: str) -> Trial:
        return Trial(adjust_case(case, Adjustments(as_of=self._day)), release)

    def _is_affected_on_its_day(self, case: Case, release: str) -> bool:
        seen = on_its_day(self._published, case).get(release)
        return bool(seen and surveyed.status_of(seen, self._symptoms[case.hash]) == "affected")

    def _measure(self, cases: Sequence[Case], release: str) -> list[Result]:
        """Runs the cases. One that does otherwise than on the release's day is run again, in a fresh process."""
        measurer, machine = self._bench.measurer, str(self._bench.executor.machine(Device.CPU))
        trials = [self._trial(case, release) for case in cases]
        for place, (case, result) in enumerate(zip(cases, measurer.measure(trials), strict=True)):
            before = on_its_day(self._published, case).get(release)
            if before and before.outcome is not result.outcome and result.outcome.is_verdict:
                trials[place] = replace(trials[place], runs=CONFIRMING_RUNS)
        seen = (
            excuse_too_old(on_its_day(self._published, case) | {release: result.observation})[release]
            for case, result in zip(cases, measurer.measure(trials), strict=True)
        )
        symptoms = (self._symptoms[case.hash] for case in cases)
        return [surveyed.result_of(run, symptom, machine) for run, symptom in zip(seen, symptoms, strict=True)]

    def _other_than_keras(self, case: Case, release: str, now: Install) -> PackageVersion | None:
        """Returns the package that mends the case, unless the survey of Keras already shows that Keras does."""
        keras, had = self._keras.cases.get(case.hash), locked_version(release, "keras") or ""
        if keras and (keras.status(had), keras.status(now.keras)) == ("affected", "unaffected"):
            return None
        bad = Trial(case, release)

        def passes_with(requirements: Sequence[str]) -> bool | None:
            seen = self._bench.measurer.measure_one(with_requirements(bad, requirements)).observation
            return {"affected": False, "unaffected": True}.get(surveyed.status_of(seen, self._symptoms[case.hash]))

        # A bug that depends on the CPU may be absent here with any packages.
        if passes_with([]) is not False:
            return None
        return PackageSearch(self._bench.packages, bad, passes_with).package_from(self._trial(case, release))
