"""Runs the scenarios that use Keras with the Keras 3 releases, while TensorFlow is held fixed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from harness.atlas import surveyed
from harness.atlas.entries import KerasHistory, Result
from harness.atlas.surveyed import KerasSurvey
from harness.judge.too_old import excuse_too_old
from harness.maintenance.bench import FOR_EVERY_KERAS, SurveyBench
from harness.maintenance.published import on_its_day
from harness.measure.switches import legacy_keras, switched
from harness.measure.trial import Trial
from harness.model import Device, Observation
from harness.releases.recipes import in_range
from harness.releases.selector import last_patches
from harness.search.bisection import CONFIRMING_RUNS
from harness.store.results import Store
from harness.targets.case import Case

# Every case runs with one in so many of Keras's minor lines. A case whose result ever changes runs with each release.
_SCREENING_STEP = 4


def _uses_keras(case: Case) -> bool:
    """Whether Keras could decide the case. One with requirements of its own may have chosen its Keras already."""
    code = " ".join([*(source.text for source in case.sources), case.write, str(case.checks)])
    return "keras" in code and not case.requirements_on(FOR_EVERY_KERAS)


def _trial(case: Case) -> Trial:
    # The range of releases in such a case says when Keras gained an API, which the runs themselves will show.
    return Trial(case if case.applies_to(FOR_EVERY_KERAS) else replace(case, releases=""), FOR_EVERY_KERAS)


class EveryKeras:
    def __init__(
        self, bench: SurveyBench, published: Store, symptoms: Sequence[tuple[Case, str]], earlier: KerasSurvey
    ) -> None:
        """Takes each case with its scenario's symptom. What `earlier` holds is not measured again."""
        ends = (FOR_EVERY_KERAS, bench.catalogue.installable[-1])
        self._bench = bench
        self._published = published
        self._cases = {case.hash: case for case, _ in symptoms if _uses_keras(case) and any(map(case.applies_to, ends))}
        self._symptoms = {case.hash: symptom for case, symptom in symptoms}
        self._earlier = {name: earlier.cases.get(name, KerasHistory(FOR_EVERY_KERAS, [])) for name in self._cases}
        self._seen: dict[str, dict[str, Observation]] = {name: {} for name in self._cases}
        self._machine = str(bench.executor.machine(Device.CPU))

    def run(self, versions: Sequence[str]) -> KerasSurvey:
        screening = {versions[0], *last_patches(versions)[_SCREENING_STEP - 1 :: _SCREENING_STEP], versions[-1]}
        self._measure((name, keras) for name in self._cases for keras in screening)
        varying = list(filter(self._varies, self._cases))
        self._measure((name, keras) for name in varying for keras in versions)
        edges = {(name, keras) for name in varying for keras in self._beside_a_change(name, versions)}
        self._measure(sorted(edges), CONFIRMING_RUNS)
        return KerasSurvey(self._with_legacy_keras({name: self._history(name) for name in self._cases}))

    def _measure(self, pairs: Iterable[tuple[str, str]], runs: int = 1) -> None:
        wanted = [(name, keras) for name, keras in pairs if keras not in self._earlier[name].by_release]
        trials = []
        for name, keras in wanted:
            swap = replace(self._cases[name].spec, requirements=(f"keras=={keras}",))
            trials.append(replace(_trial(self._cases[name]), runs=runs, swap=swap))
        for (name, keras), result in zip(wanted, self._bench.measurer.measure(trials), strict=True):
            self._seen[name][keras] = result.observation

    def _results(self, name: str) -> dict[str, Result]:
        excused = excuse_too_old(self._seen[name]).items()
        new = {keras: surveyed.result_of(seen, self._symptoms[name], self._machine) for keras, seen in excused}
        return self._earlier[name].by_release | new

    def _history(self, name: str) -> KerasHistory:
        return replace(self._earlier[name], results=surveyed.grouped(self._results(name)))

    def _varies(self, name: str) -> bool:
        """Whether the case's status differs between two Keras releases, or two TensorFlows that have Keras 3."""
        published = on_its_day(self._published, self._cases[name]).items()
        with_keras_3 = (seen for release, seen in published if in_range(release, ">=2.16") and seen.outcome.is_verdict)
        statuses = {surveyed.status_of(seen, self._symptoms[name]) for seen in with_keras_3}
        return len(statuses | {result.status for result in self._results(name).values()}) > 1

    def _beside_a_change(self, name: str, versions: Sequence[str]) -> set[str]:
        results = self._results(name)
        pairs = (pair for pair in pairwise(versions) if results[pair[0]].status != results[pair[1]].status)
        return {keras for pair in pairs for keras in pair}

    def _with_legacy_keras(self, found: dict[str, KerasHistory]) -> dict[str, KerasHistory]:
        """Tries legacy Keras where no Keras 3 is unaffected. That tells Keras's doing from TensorFlow's."""
        open_cases = [
            name
            for name, history in found.items()
            if self._seen[name] and history.releases("affected") and not history.decides
        ]
        trials = [switched(_trial(self._cases[name]), legacy_keras(FOR_EVERY_KERAS)) for name in open_cases]
        for name, result in zip(open_cases, self._bench.measurer.measure(trials), strict=True):
            status = surveyed.status_of(result.observation, self._symptoms[name])
            found[name] = replace(found[name], with_legacy_keras=status)
        return found
