"""Every step in time or memory across releases."""

from dataclasses import dataclass

from harness.jobs.bisect import Request, Span, release_span
from harness.jobs.common import one_device, refuse_faulty_target, register
from harness.jobs.lab import Ask, Cell, Lab
from harness.jobs.timing import Gauge, scan, usable_samples
from harness.model import Device
from harness.search.stats import Comparison
from harness.search.steps import may_be_a_step


@dataclass(frozen=True)
class MetricBisection:
    request: Request
    device: Device
    span: Span
    gauge: Gauge
    compared: dict[tuple[str, str], Comparison]
    cells: dict[str, Cell]

    @property
    def steps(self) -> dict[tuple[str, str], Comparison]:
        return {pair: comparison for pair, comparison in self.compared.items() if comparison.is_step}

    @property
    def undecided(self) -> dict[tuple[str, str], Comparison]:
        """Pairs that looked like a step, and were still too noisy to call when their budget ran out."""
        return {pair: found for pair, found in self.compared.items() if may_be_a_step(found, self.gauge.min_effect)}

    @property
    def status(self) -> str:
        return "changed" if self.steps else "inconclusive" if self.undecided or not self.compared else "unchanged"


def bisect_metric(lab: Lab, request: Request, gauge: Gauge) -> MetricBisection:
    """A step may be undone later, so no stretch can be skipped: every line's first release is sampled."""
    case = request.scenario.primary
    span, device = release_span(lab, request.bounds), one_device(lab, request.scenario, request.device)
    gauge = gauge.for_case(case)
    register(lab, request.scenario)
    tree = span.tree
    ends = lab.measure([Ask(case, release, device, fresh=True) for release in (tree.spine[0], tree.spine[-1])])
    refuse_faulty_target(case, ends[0].observation, ends[1].observation)
    compared, cells = scan(lab, [Ask(case, release, device) for release in tree.spine], gauge)
    for line in tree.lines[:-1]:
        holds_a_bound = bool({span.good, span.bad} & {*line[1:]})
        if len(line) > 1 and (request.exhaustive or holds_a_bound) and usable_samples(cells[line[0]]):
            within, sampled = scan(lab, [Ask(case, release, device) for release in line], gauge)
            compared, cells = compared | within, sampled | cells
    return MetricBisection(request, device, span, gauge, compared, cells)
