"""Steps in time and memory."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from harness.cli.present.answer import NO_ANSWER, Answer, paragraphs
from harness.jobs.bisect_metric import MetricBisection
from harness.jobs.common import changes_between
from harness.jobs.judge import in_words as cell_in_words
from harness.jobs.timing import usable_samples
from harness.model import Machine
from harness.search import stats
from harness.search.stats import Comparison, Metric
from harness.search.tree import as_ranges, in_words
from harness.text import markdown, markdown_table


def change_in_words(metric: Metric, found: Comparison) -> str:
    values = f"{metric.shown(found.before)} -> {metric.shown(found.after)}"
    if found.bounded and not found.is_step:
        return f"{found.verdict}: {values}, near or below what can be measured"
    return f"{found.verdict}: {values} (ratio {found.ratio_in_words})"


def _worse_releases(result: MetricBisection) -> list[str]:
    """Those that a step for the worse has left above their earlier level, or that a later step improves on."""
    tree, threshold = result.span.tree, 1 + result.gauge.min_effect
    step_into = {after: found.ratio for (_, after), found in result.steps.items()}
    level: dict[str, float] = {}
    for release in tree.versions:
        level[release] = level.get(tree.parent.get(release, ""), 1.0) * step_into.get(release, 1.0)
    measurable = [release for release in tree.versions if usable_samples(result.cells[_witness(result, release)])]
    best = min((level[release] for release in measurable), default=1.0)
    return [release for release in measurable if level[release] >= best * threshold]


def _witness(result: MetricBisection, release: str) -> str:
    return next(r for r in (release, *result.span.tree.ancestors(release)) if r in result.cells)


def metric_answer(result: MetricBisection, machine: Machine | None, command: Callable[..., str]) -> Answer:
    metric, versions = result.gauge.metric, result.span.tree.versions
    lines = []
    for (before, after), found in result.steps.items():
        old, new = result.cells[before].packages, result.cells[after].packages
        python = (
            f"; Python also changes, {old.python} -> {new.python}" if old and new and old.python != new.python else ""
        )
        lines.append(f"{before} -> {after}  {change_in_words(metric, found)}{python}")
    failing = [release for release, cell in result.cells.items() if not usable_samples(cell)]
    headline = {
        "unchanged": f"No step of {result.gauge.min_effect:.0%} or more between neighbouring releases.",
        "inconclusive": "No answer: too noisy, or too little could be measured.",
    }.get(result.status, "")
    largest = max(result.steps, key=lambda pair: max(r := result.steps[pair].ratio, 1 / r), default=None)
    rows = [(*pair, change_in_words(metric, found)) for pair, found in result.steps.items()]
    text = paragraphs(
        f"{result.request.scenario.primary.label} on {result.device.upper()}: {metric}",
        [headline, *lines],
        [f"Undecided, {a} -> {b}: {change_in_words(metric, found)}" for (a, b), found in result.undecided.items()],
        f"Not measured on {in_words(sorted(result.cells, key=versions.index), failing)}: "
        f"{cell_in_words(result.cells[failing[-1]])}"
        if failing
        else "",
        [
            f"Measured {len(result.cells)} releases in interleaved fresh processes."
            + (
                " Other patches are inferred from their line's first; --all measures them."
                * (len(result.cells) < len(versions))
            ),
            f"To find the culprit of the largest step: {command('blame', '--between', *largest)}" if largest else "",
        ],
        "For a bug report:" if rows else "",
        [markdown_table(("From", "To", metric), rows), f"\n{markdown(f'Found with tensorbisect on {machine}.')}"]
        if rows
        else "",
        f"To repeat: {command()}",
    )
    data = {
        "scenario": result.request.scenario.name,
        "device": result.device,
        "metric": metric,
        "status": result.status,
        "transitions": [_step_json(result, pair, found) for pair, found in result.steps.items()],
        "undecided": [_step_json(result, pair, found) for pair, found in result.undecided.items()],
        "releases": {release: _release_json(result, release) for release in versions},
        "affected": as_ranges(versions, _worse_releases(result)),
        "command": command(),
    }
    return Answer(text, data, NO_ANSWER if result.status == "inconclusive" else 0)


def comparison_json(found: Comparison) -> dict[str, Any]:
    return {
        "verdict": found.verdict,
        "ratio": found.ratio,
        "interval": [found.low, found.high],
        "values": [found.before, found.after],
        "processes": found.processes,
    }


def _step_json(result: MetricBisection, pair: tuple[str, str], found: Comparison) -> dict[str, Any]:
    old, new = (result.cells[release].packages for release in pair)
    others = [change for change in changes_between(old, new) if change.package != "tensorflow"] if old and new else []
    return {
        "kind": found.verdict,
        "before": pair[0],
        "after": pair[1],
        **comparison_json(found),
        "also_changed": list(map(asdict, others)),
    }


def _release_json(result: MetricBisection, release: str) -> dict[str, Any]:
    cell = result.cells[_witness(result, release)]
    if release not in result.cells:
        return {"outcome": cell.outcome, "basis": "inferred"}
    samples = stats.values(result.gauge.metric, usable_samples(cell))
    return {"outcome": cell.outcome, "basis": "measured", "source": cell.source, "samples": samples}
