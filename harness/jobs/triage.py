"""A maintainer's first questions of a report: does it reproduce, and is it already fixed?"""

from dataclasses import replace

from harness.answers.triage import Triage, TriageRun
from harness.errors import BuildError
from harness.judge.criteria import Criteria
from harness.measure.context import measure_in_context
from harness.measure.measurer import Measurer
from harness.measure.trial import Trial
from harness.progress import Progress
from harness.releases.catalogue import Catalogue
from harness.search.bisection import CONFIRMING_RUNS

_REPRODUCES = {"bad": "yes", "good": "no", "skip": "not tested"}


def triage(measurer: Measurer, catalogue: Catalogue, progress: Progress, reported: Trial, criteria: Criteria) -> Triage:
    releases = {"reported": reported.release, "newest": catalogue.installable[-1]}
    try:
        releases.update(("nightly", version) for version in catalogue.nightlies()[-1:])
    except BuildError as error:
        progress.warn(error.message)
    trials = [replace(reported, release=release, runs=CONFIRMING_RUNS, fresh=True) for release in releases.values()]
    cells = dict(zip(releases, measure_in_context(measurer, trials, catalogue.installable), strict=True))
    shows = {role: _REPRODUCES[cell.label(criteria).kind] for role, cell in cells.items()}
    runs = tuple(TriageRun.of(cell, role=role, reproduces=shows[role]) for role, cell in cells.items())
    return Triage(status=_status(**shows), runs=runs)


def _status(reported: str, newest: str, nightly: str = "not tested") -> str:
    if newest == "yes":
        return "fixed only in nightly" if nightly == "no" else "still present"
    if nightly == "yes":
        return "back in nightly" if reported == "yes" else "only in nightly"
    if "not tested" in (reported, newest):
        return "inconclusive"
    return "fixed" if reported == "yes" else "not reproduced"
