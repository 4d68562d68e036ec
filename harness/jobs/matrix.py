"""Targets by releases by devices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from packaging.version import Version

from harness.jobs.common import measure_in_context, present_devices, register
from harness.jobs.lab import Ask, Cell, Lab
from harness.jobs.timing import Gauge, scan
from harness.model import Device, Outcome, digest
from harness.releases.selector import find_version, last_patches
from harness.scenario.case import Scenario
from harness.search.evidence import Criteria
from harness.search.stats import Metric
from harness.search.timeline import transitions
from harness.search.tree import Tree


@dataclass(frozen=True)
class Shard:
    number: int = 1
    count: int = 1

    def holds(self, release: str) -> bool:
        """By release, so that each environment is built once. The hash does not depend on what else was chosen."""
        return int(digest(release), 16) % self.count == self.number - 1


def claimed_releases(scenario: Scenario, versions: Sequence[str]) -> list[str]:
    claim = scenario.claim
    named = (*claim.introduced, *claim.fixed, *claim.bad, *claim.good, *claim.related)
    return list(filter(None, (find_version(text, versions) for text in named)))


def default_releases(lab: Lab, scenario: Scenario) -> list[str]:
    versions = lab.catalogue.installable
    return sorted({*last_patches(versions), *claimed_releases(scenario, versions)}, key=Version)


def matrix(
    lab: Lab,
    scenarios: Sequence[Scenario],
    releases: Sequence[str] | None,
    device: Device | None,
    *,
    shard: Shard | None = None,
    show_output: bool = False,
    fork: bool = True,
    confirm: bool = False,
) -> list[Cell]:
    asks = [
        Ask(case, release, on, fresh=not fork, show_output=show_output, machine=kind)
        for scenario in scenarios
        for release in releases or default_releases(lab, scenario)
        if shard is None or shard.holds(release)
        for case in scenario.cases
        for on in present_devices(lab, case, device)
        for kind in lab.executor.machines(on)
    ]
    for scenario in scenarios:
        register(lab, scenario)
    if show_output:
        # One at a time, so that each run's output stays in one piece.
        for ask in asks:
            lab.measure([ask])
    cells = measure_in_context(lab, asks)
    while confirm and (unconfirmed := _forked_beside_a_change(cells)):
        lab.measure(unconfirmed)
        cells = measure_in_context(lab, asks)
    return cells


def sample_benchmarks(lab: Lab, cells: Sequence[Cell]) -> None:
    """Time and memory of each benchmark, on the releases where it is correct."""
    paths: dict[object, list[Ask]] = {}
    for cell in sorted(cells, key=lambda cell: Version(cell.ask.release)):
        if cell.ask.case.benchmark and cell.outcome is Outcome.PASS:
            paths.setdefault(cell.ask.series, []).append(cell.ask)
    for asks in paths.values():
        case = asks[0].case
        scan(lab, asks, Gauge(Metric((case.benchmark or {})["metric"])).for_case(case))


def _forked_beside_a_change(cells: Sequence[Cell]) -> list[Ask]:
    series: dict[object, dict[str, Cell]] = {}
    for cell in cells:
        series.setdefault(cell.ask.series, {})[cell.ask.release] = cell
    wanted = []
    for by_release in series.values():
        labels = {release: Criteria().label(cell.observation) for release, cell in by_release.items()}
        changes = transitions(Tree(list(by_release)), labels)
        for cell in (by_release[side] for change in changes for side in (change.before, change.after)):
            if all(run.forked for run in cell.runs):
                wanted.append(replace(cell.ask, fresh=True))
    return wanted
