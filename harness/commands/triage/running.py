"""Finds whether a reported bug reproduces, and whether it is already fixed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from harness.atlas.entries import PackageVersion
from harness.commands.common.workbench import Workbench
from harness.commands.triage.answer import TODAY, Triage, TriageRun
from harness.errors import BuildError
from harness.judge.criteria import GOOD, OTHER_FAILURE, Criteria
from harness.measure.context import measure_in_context
from harness.measure.one_package import PackageSearch, with_requirements
from harness.measure.today import installed_on, python_for
from harness.measure.trial import Trial, TrialResult, labels_of
from harness.scan.foresight import MainVersions
from harness.search.bisection import CONFIRMING_RUNS
from harness.targets.requirements import projects_python

_REPRODUCES = {"bad": "yes", "good": "no", "skip": "not tested"}
_DIFFERENT = "fails differently"


def triage(bench: Workbench, reported: Trial, criteria: Criteria, day: str) -> Triage:
    """Tries the report with the dependencies of `day`, or with each release's own if that is empty."""
    catalogue = bench.catalogue
    releases = {"reported": reported.release, "newest": catalogue.installable[-1]}
    try:
        releases.update(("nightly", version) for version in catalogue.nightlies()[-1:])
    except BuildError as error:
        bench.progress.warn(error.message)
    own_day = replace(reported, runs=CONFIRMING_RUNS, fresh=True)
    trials = [_as_installed(bench, replace(own_day, release=release), day) for release in releases.values()]
    results = dict(zip(releases, measure_in_context(bench.measurer, trials, catalogue.installable), strict=True))
    now, fixed_by = results["reported"], None
    # The reporter may have older dependencies, so a pass with today's is not yet "does not reproduce".
    if day and now.label(criteria).kind != "bad":
        (then,) = measure_in_context(bench.measurer, [own_day], catalogue.installable)
        if then.label(criteria).kind == "bad":
            results = {**results, "reported": then, TODAY: now}
            fixed_by = _package_that_mends(bench, criteria, then, now)
    # The report is about the tests that fail on its release.
    failing = [test for test, seen in results["reported"].observation.tests.items() if seen.outcome.is_bad]
    shows = _reproduces(criteria, results, failing)
    if len(failing) > 1:
        # The bug reproduces on a release if any one of those tests still fails in the same way.
        for test in failing:
            shows |= {role: "yes" for role, shown in _reproduces(criteria, results, [test]).items() if shown == "yes"}
    runs = tuple(_run(results[role].only(*failing), role, shows[role]) for role in results)
    return Triage(
        status=_status(shows["reported"], shows["newest"], shows.get("nightly", "not tested")),
        runs=runs,
        machine=bench.devices.in_words(reported.device),
        as_of=day or None,
        environment=runs[0].environment,
        pins=runs[0].environment.pins if runs[0].environment else (),
        fixed_by=fixed_by,
    )


def _as_installed(bench: Workbench, trial: Trial, day: str) -> Trial:
    """Returns the trial as an install on that day gives it, on the user's Python or the nearest that has a wheel."""
    spec = trial.case.spec
    python = spec.python or python_for(bench.catalogue[trial.release], projects_python(spec.declared), trial.device)
    return installed_on(trial, day, python) if day else trial


def _package_that_mends(
    bench: Workbench, criteria: Criteria, then: TrialResult, now: TrialResult
) -> PackageVersion | None:
    def passes_with(requirements: Sequence[str]) -> bool | None:
        result = bench.measurer.measure_one(replace(with_requirements(then.trial, requirements), runs=1))
        label = labels_of(criteria, [result, then])[0]
        return label == GOOD if label.is_verdict else None

    if labels_of(criteria, [now, then])[0] != GOOD:
        return None
    return PackageSearch(bench.packages, then.trial, passes_with).package_from(now.trial)


def _run(result: TrialResult, role: str, reproduces: str) -> TriageRun:
    environment = MainVersions.of(result.packages) if result.packages else None
    return TriageRun.of(result, role=role, reproduces=reproduces, environment=environment)


def _reproduces(criteria: Criteria, results: Mapping[str, TrialResult], tests: Sequence[str]) -> dict[str, str]:
    """Says, for each role, whether these tests fail as they do on the reported release."""
    labels = dict(zip(results, labels_of(criteria, (result.only(*tests) for result in results.values())), strict=True))
    reported, shows = labels["reported"], {}
    for role, label in labels.items():
        is_another = label == OTHER_FAILURE or (label.kind == reported.kind == "bad" and label != reported)
        shows[role] = _DIFFERENT if is_another else _REPRODUCES[label.kind]
    return shows


def _status(reported: str, newest: str, nightly: str) -> str:
    if newest == "yes":
        return "fixed only in nightly" if nightly == "no" else "still present"
    if nightly == "yes":
        return "back in nightly" if reported == "yes" else "only in nightly"
    if (reported, newest) == ("yes", _DIFFERENT):
        return _DIFFERENT
    if {reported, newest} & {"not tested", _DIFFERENT}:
        return "inconclusive"
    return "fixed" if reported == "yes" else "not reproduced"
