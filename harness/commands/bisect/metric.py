"""Every step in time or memory across releases."""

from collections.abc import Mapping

from harness.commands.bisect.history import Failure
from harness.commands.bisect.metric_answer import MetricBisection, MetricStep, SampledStanding
from harness.commands.bisect.search import BisectRequest
from harness.commands.bisect.span import Span
from harness.commands.blame import blame
from harness.commands.common.command_line import CommandLine
from harness.judge.too_old import refuse_faulty_target
from harness.measure.measurer import Measurer
from harness.measure.timing import Gauge, Scan, scan, usable_samples
from harness.measure.trial import Trial, TrialResult
from harness.model import changes_between
from harness.search import stats
from harness.search.steps import may_be_a_step, worse_releases
from harness.search.tree import as_ranges


def bisect_metric(
    measurer: Measurer, request: BisectRequest, span: Span, gauge: Gauge, room: int, command: CommandLine
) -> MetricBisection:
    case, tree = request.scenario.primary, span.tree
    gauge = gauge.for_case(case)
    measurer.describe(request.scenario)
    compared, cells = _sample(measurer, request, span, gauge, room)

    def step(before: str, after: str) -> MetricStep:
        return MetricStep.of(
            gauge.metric,
            compared[before, after],
            kind=compared[before, after].verdict,
            before=before,
            after=after,
            also_changed=changes_between(cells[before].packages, cells[after].packages, but="tensorflow"),
            blame_command=command.follow_up(blame, between=(before, after)),
        )

    steps = tuple(step(*pair) for pair, found in compared.items() if found.is_step)
    undecided = tuple(step(*pair) for pair, found in compared.items() if may_be_a_step(found, gauge.min_effect))
    witness = {r: next(cells[other] for other in (r, *tree.ancestors(r)) if other in cells) for r in tree.versions}
    measurable = [release for release in tree.versions if usable_samples(witness[release])]
    worse = worse_releases(tree, {one.after: one.ratio for one in steps}, measurable, gauge.min_effect)
    failing = tuple(release for release in tree.versions if release in cells and release not in measurable)
    examples = [cells[release].observation for release in failing[-1:]]
    return MetricBisection(
        **{name: getattr(case, name) for name in ("scenario", "variant", "label", "context")},
        params=case.shown_params,
        device=request.device,
        metric=gauge.metric,
        min_effect=gauge.min_effect,
        exhaustive=request.exhaustive,
        status="changed" if steps else "inconclusive" if undecided or not compared else "unchanged",
        transitions=steps,
        undecided=undecided,
        releases={release: _standing(release, witness, gauge) for release in tree.versions},
        affected=tuple(as_ranges(tree.versions, worse)),
        untested=tuple(Failure(seen.signature, seen.outcome, seen.detail, failing) for seen in examples),
    )


def _sample(measurer: Measurer, request: BisectRequest, span: Span, gauge: Gauge, room: int) -> Scan:
    """A step may be undone later, so no stretch can be skipped: every line's first release is sampled."""
    case, device, tree = request.scenario.primary, request.device, span.tree
    ends = measurer.measure([Trial(case, release, device, fresh=True) for release in (tree.spine[0], tree.spine[-1])])
    refuse_faulty_target(case.scenario, [cell.observation for cell in ends])
    compared, cells = scan(measurer, [Trial(case, release, device) for release in tree.spine], gauge, room)
    for line in tree.lines[:-1]:
        holds_a_bound = bool({span.good, span.bad} & {*line[1:]})
        if len(line) > 1 and (request.exhaustive or holds_a_bound) and usable_samples(cells[line[0]]):
            within, sampled = scan(measurer, [Trial(case, release, device) for release in line], gauge, room)
            compared, cells = compared | within, sampled | cells
    return compared, cells


def _standing(release: str, witness: Mapping[str, TrialResult], gauge: Gauge) -> SampledStanding:
    cell = witness[release]
    if cell.trial.release != release:
        return SampledStanding(outcome=cell.outcome, basis="inferred")
    samples = tuple(stats.values(gauge.metric, usable_samples(cell)))
    return SampledStanding(
        outcome=cell.outcome, basis="measured", source=cell.source, runs=len(cell.runs), samples=samples
    )
