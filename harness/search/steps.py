"""Finds every step in time or memory along a path of releases, sampling more only where a step may be."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

from harness.model import Metrics
from harness.search.stats import MIN_PROCESSES, Metric, SampleComparison, budget, compare
from harness.search.tree import Tree

# Every release gets this many processes before any pair of neighbours is judged flat.
SCREENING_PROCESSES = 2
# Two single processes that differ by this factor are worth following up before the rest are screened.
_STRIKING = 1.5

Samples = Mapping[str, Sequence[Metrics]]


def compare_adjacent(
    metric: Metric, path: Sequence[str], samples: Samples, min_effect: float
) -> dict[tuple[str, str], SampleComparison]:
    """Compares each release with the nearest earlier one that has samples."""
    pairs = pairwise(release for release in path if samples.get(release))
    compared = {(old, new): compare(metric, samples[old], samples[new], min_effect) for old, new in pairs}
    return {pair: comparison for pair, comparison in compared.items() if comparison}


def may_be_a_step(comparison: SampleComparison, min_effect: float) -> bool:
    return comparison.verdict == "unknown" and abs(math.log(comparison.ratio)) >= math.log1p(min_effect)


def next_round(metric: Metric, path: Sequence[str], samples: Samples, min_effect: float, settle: bool) -> list[str]:
    """Returns the releases that need one more process. In `samples`, a failed one is empty and an untried one absent.

    With `settle`, sampling goes on until each pair is decided. Without, only while a pair looks like a step.
    """
    usable = [release for release in path if release not in samples or samples[release]]
    if unscreened := [release for release in usable if len(samples.get(release, ())) < SCREENING_PROCESSES]:
        return unscreened
    wanted: set[str] = set()
    for pair, comparison in compare_adjacent(metric, path, samples, min_effect).items():
        fewest = min(len(samples[release]) for release in pair)
        undecided = comparison.verdict == "unknown" if settle else may_be_a_step(comparison, min_effect)
        if undecided and fewest < budget(min_effect):
            wanted.update(release for release in pair if len(samples[release]) < budget(min_effect))
    return [release for release in path if release in wanted]


def next_lead(metric: Metric, path: Sequence[str], samples: Samples, min_effect: float) -> list[str]:
    """Returns the releases to sample next in order to confirm a large step early. Empty once none is left to follow.

    It bisects between releases whose figures differ strikingly, and otherwise halves the widest stretch. It asks only
    for processes that `next_round` would want later.
    """
    usable = [release for release in path if release not in samples or samples[release]]
    if ends := [release for release in dict.fromkeys([*usable[:1], *usable[-1:]]) if release not in samples]:
        return ends
    stretches = []
    for (old, new), comparison in compare_adjacent(metric, usable, samples, min_effect).items():
        inner, size = usable[usable.index(old) + 1 : usable.index(new)], abs(math.log(comparison.ratio))
        is_striking = size >= math.log(max(_STRIKING, 1 + min_effect))
        lacking = [release for release in (old, new) if is_striking and len(samples[release]) < MIN_PROCESSES]
        if wanted := [inner[len(inner) // 2]] if inner else lacking:
            stretches.append((size if is_striking else 0, len(inner), wanted))
    return max(stretches)[2] if stretches else []


def worse_releases(tree: Tree, step_into: Mapping[str, float], among: Sequence[str], min_effect: float) -> list[str]:
    """Returns the releases whose level, multiplied along the steps, is worse than the best by `min_effect`."""
    level: dict[str, float] = {}
    for release in tree.versions:
        level[release] = level.get(tree.parent.get(release, ""), 1.0) * step_into.get(release, 1.0)
    best = min((level[release] for release in among), default=1.0)
    return [release for release in among if level[release] >= best * (1 + min_effect)]
