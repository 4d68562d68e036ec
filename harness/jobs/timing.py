"""Samples time and memory in fresh processes, interleaving the releases that are compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness.envs.build import ROOM_FOR_ONE
from harness.errors import UsageError
from harness.jobs.lab import Ask, Cell, Lab
from harness.model import Outcome, digest
from harness.scenario.case import Case
from harness.search import steps
from harness.search.stats import MIN_EFFECT, Comparison, Metric, Metrics, compare

# Environments that are interleaved must all be on disk at once.
MAX_INTERLEAVED = 12


@dataclass(frozen=True)
class Gauge:
    metric: Metric
    min_effect: float = MIN_EFFECT

    def for_case(self, case: Case) -> "Gauge":
        if case.kind == "checks" and not case.benchmark:
            raise UsageError(f"{case.label} marks nothing to measure.", "Add 'benchmark: EXPRESSION' to the scenario.")
        if case.kind in ("command", "pytest") and not self.metric.is_time:
            raise UsageError("Memory cannot be measured for a command or a test file.", "Give a script as the target.")
        phase = (case.benchmark or {}).get("phase", "steady")
        return replace(self, metric=Metric(phase)) if self.metric is Metric.TIME and phase != "steady" else self


def usable_samples(cell: Cell) -> list[Metrics]:
    """None from a release that fails: a fast wrong result is not a speed-up."""
    return [run.metrics for run in cell.runs if run.metrics] if cell.outcome is Outcome.PASS else []


def interleave(lab: Lab, asks: Sequence[Ask], gauge: Gauge, *, settle: bool) -> list[Cell]:
    """Sample in rounds, until each step between neighbours in `asks` is decided or has had its budget."""
    names = [digest([ask.case.hash, ask.release, ask.swap and vars(ask.swap)]) for ask in asks]
    group = digest(names)
    # A release compared with itself needs two separate sets of processes.
    grouped = {
        str(index): replace(ask, fresh=True, group=group + "'" * names[:index].count(names[index]))
        for index, ask in enumerate(asks)
    }
    cells: dict[str, Cell] = {}
    forward = True
    while wanted := steps.next_round(
        gauge.metric,
        list(grouped),
        {key: usable_samples(cell) for key, cell in cells.items()},
        gauge.min_effect,
        settle,
    ):
        # Alternating the order cancels a steady drift in the machine.
        wanted = wanted if forward else wanted[::-1]
        forward = not forward
        more = [replace(grouped[key], runs=len(cells[key].runs) + 1 if key in cells else 1) for key in wanted]
        before = {key: usable_samples(cells[key]) for key in wanted if key in cells}
        cells.update(zip(wanted, lab.measure(more), strict=True))
        if all(before.get(key) == usable_samples(cells[key]) for key in wanted):
            break
    return [cells[key] for key in grouped]


def compare_pair(lab: Lab, before: Ask, after: Ask, gauge: Gauge) -> tuple[Comparison | None, list[Cell]]:
    gauge = gauge.for_case(before.case)
    cells = interleave(lab, [before, after], gauge, settle=True)
    return compare(gauge.metric, usable_samples(cells[0]), usable_samples(cells[1]), gauge.min_effect), cells


def scan(lab: Lab, asks: Sequence[Ask], gauge: Gauge) -> tuple[dict[tuple[str, str], Comparison], dict[str, Cell]]:
    """Every pair of neighbours along a path of releases, in overlapping windows that fit the cache."""
    width = max(2, min(MAX_INTERLEAVED, lab.cache.cap // ROOM_FOR_ONE))
    compared: dict[tuple[str, str], Comparison] = {}
    cells: dict[str, Cell] = {}
    carried: list[Ask] = []
    remaining = list(asks)
    while remaining:
        taken = width - len(carried)
        window, remaining = carried + remaining[:taken], remaining[taken:]
        sampled = {cell.ask.release: cell for cell in interleave(lab, window, gauge, settle=False)}
        samples = {release: usable_samples(cell) for release, cell in sampled.items()}
        compared |= steps.neighbours(gauge.metric, list(sampled), samples, gauge.min_effect)
        cells |= sampled
        carried = [ask for ask in window if samples[ask.release]][-1:]
    return compared, cells
