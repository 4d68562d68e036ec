"""A maintainer's first questions of a report: does it reproduce, and is it already fixed?"""

from dataclasses import replace

from harness.commands.triage.answer import Triage, TriageRun
from harness.errors import BuildError
from harness.judge.criteria import OTHER_FAILURE, Criteria, Label
from harness.measure.context import measure_in_context
from harness.measure.measurer import Measurer
from harness.measure.trial import Trial, labels_of
from harness.progress import Progress
from harness.releases.catalogue import Catalogue
from harness.search.bisection import CONFIRMING_RUNS

_REPRODUCES = {"bad": "yes", "good": "no", "skip": "not tested"}
_DIFFERENT = "fails differently"


def triage(measurer: Measurer, catalogue: Catalogue, progress: Progress, reported: Trial, criteria: Criteria) -> Triage:
    releases = {"reported": reported.release, "newest": catalogue.installable[-1]}
    try:
        releases.update(("nightly", version) for version in catalogue.nightlies()[-1:])
    except BuildError as error:
        progress.warn(error.message)
    trials = [replace(reported, release=release, runs=CONFIRMING_RUNS, fresh=True) for release in releases.values()]
    cells = dict(zip(releases, measure_in_context(measurer, trials, catalogue.installable), strict=True))
    # The report is about the tests that fail on its release.
    failing = [test for test, seen in cells["reported"].observation.tests.items() if seen.outcome.is_bad]
    cells = {role: cell.only(*failing) for role, cell in cells.items()}
    labels = dict(zip(cells, labels_of(criteria, cells.values()), strict=True))
    shows = {role: _reproduces(label, labels["reported"]) for role, label in labels.items()}
    if len(failing) > 1:
        own = [
            dict(zip(cells, labels_of(criteria, (c.only(test) for c in cells.values())), strict=True))
            for test in failing
        ]
        shows |= {role: "yes" for role in cells for one in own if _reproduces(one[role], one["reported"]) == "yes"}
    runs = tuple(TriageRun.of(cell, role=role, reproduces=shows[role]) for role, cell in cells.items())
    return Triage(status=_status(**shows), runs=runs)


def _reproduces(label: Label, reported: Label) -> str:
    is_another = label == OTHER_FAILURE or (label.kind == reported.kind == "bad" and label != reported)
    return _DIFFERENT if is_another else _REPRODUCES[label.kind]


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
