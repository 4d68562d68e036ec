"""Finds whether a reported bug reproduces, and whether it is already fixed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from harness.commands.common.workbench import Workbench
from harness.commands.triage.answer import Triage, TriageRun
from harness.errors import BuildError
from harness.judge.criteria import OTHER_FAILURE, Criteria
from harness.measure.context import measure_in_context
from harness.measure.trial import Trial, TrialResult, labels_of
from harness.search.bisection import CONFIRMING_RUNS

_REPRODUCES = {"bad": "yes", "good": "no", "skip": "not tested"}
_DIFFERENT = "fails differently"


def triage(bench: Workbench, reported: Trial, criteria: Criteria) -> Triage:
    catalogue = bench.catalogue
    releases = {"reported": reported.release, "newest": catalogue.installable[-1]}
    try:
        releases.update(("nightly", version) for version in catalogue.nightlies()[-1:])
    except BuildError as error:
        bench.progress.warn(error.message)
    trials = [replace(reported, release=release, runs=CONFIRMING_RUNS, fresh=True) for release in releases.values()]
    results = dict(zip(releases, measure_in_context(bench.measurer, trials, catalogue.installable), strict=True))
    # The report is about the tests that fail on its release.
    failing = [test for test, seen in results["reported"].observation.tests.items() if seen.outcome.is_bad]
    shows = _reproduces(criteria, results, failing)
    if len(failing) > 1:
        # The bug reproduces on a release if any one of those tests still fails in the same way.
        for test in failing:
            shows |= {role: "yes" for role, shown in _reproduces(criteria, results, [test]).items() if shown == "yes"}
    runs = tuple(TriageRun.of(results[role].only(*failing), role=role, reproduces=shows[role]) for role in results)
    return Triage(status=_status(**shows), runs=runs, machine=bench.devices.in_words(reported.device))


def _reproduces(criteria: Criteria, results: Mapping[str, TrialResult], tests: Sequence[str]) -> dict[str, str]:
    """Says, for each role, whether these tests fail as they do on the reported release."""
    labels = dict(zip(results, labels_of(criteria, (result.only(*tests) for result in results.values())), strict=True))
    reported, shows = labels["reported"], {}
    for role, label in labels.items():
        is_another = label == OTHER_FAILURE or (label.kind == reported.kind == "bad" and label != reported)
        shows[role] = _DIFFERENT if is_another else _REPRODUCES[label.kind]
    return shows


def _status(reported: str, newest: str, nightly: str = "not tested") -> str:
    if newest == "yes":
        return "fixed only in nightly" if nightly == "no" else "still present"
    if nightly == "yes":
        return "back in nightly" if reported == "yes" else "only in nightly"
    if (reported, newest) == ("yes", _DIFFERENT):
        return _DIFFERENT
    if {reported, newest} & {"not tested", _DIFFERENT}:
        return "inconclusive"
    return "fixed" if reported == "yes" else "not reproduced"
