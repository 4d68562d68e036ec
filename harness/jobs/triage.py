"""A maintainer's first questions of a report: does it reproduce, and is it already fixed?"""

from dataclasses import dataclass

from harness.errors import BuildError
from harness.jobs.common import measure_in_context, one_device, register
from harness.jobs.lab import Ask, Cell, Lab
from harness.model import Device
from harness.scenario.case import Scenario
from harness.search.bisection import CONFIRMING_RUNS
from harness.search.evidence import Criteria


@dataclass(frozen=True)
class Triage:
    scenario: Scenario
    # By role: "reported", "newest" and, where the index has one, "nightly".
    cells: dict[str, Cell]
    # "good", "bad" or "skip" for each role.
    kinds: dict[str, str]

    @property
    def status(self) -> str:
        reported, newest, nightly = (self.kinds.get(role, "skip") for role in ("reported", "newest", "nightly"))
        if newest == "bad":
            return "fixed only in nightly" if nightly == "good" else "still present"
        if nightly == "bad":
            return "back in nightly" if reported == "bad" else "only in nightly"
        if "skip" in (reported, newest):
            return "inconclusive"
        return "fixed" if reported == "bad" else "not reproduced"


def triage(lab: Lab, scenario: Scenario, reported: str, device: Device | None, criteria: Criteria) -> Triage:
    releases = {"reported": reported, "newest": lab.catalogue.installable[-1]}
    try:
        releases.update(("nightly", version) for version in lab.catalogue.nightlies()[-1:])
    except BuildError as error:
        lab.progress.warn(error.message)
    on = one_device(lab, scenario, device)
    register(lab, scenario)
    asks = [Ask(scenario.primary, release, on, runs=CONFIRMING_RUNS, fresh=True) for release in releases.values()]
    cells = dict(zip(releases, measure_in_context(lab, asks), strict=True))
    return Triage(scenario, cells, {role: cell.label(criteria).kind for role, cell in cells.items()})
