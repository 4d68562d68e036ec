"""Reads a run in the light of other releases, which alone can tell "not there yet" from "removed"."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from harness.judge.too_old import excuse_too_old, may_be_too_old, needs_a_later_release
from harness.measure.measurer import Measurer
from harness.measure.trial import Trial, TrialResult
from harness.model import Observation


def measure_in_context(measurer: Measurer, trials: Sequence[Trial], releases: Sequence[str]) -> list[TrialResult]:
    """Measures the trials, and marks the releases that are too old for the target.

    `releases` are all that can be installed. The newest is tried where no stored result settles the matter.
    """
    results = measurer.measure(trials)
    series: dict[object, list[TrialResult]] = defaultdict(list)
    for result in results:
        series[result.trial.series].append(result)
    readings = {key: _read_together(measurer, group, releases) for key, group in series.items()}
    return [replace(result, reading=readings[result.trial.series].get(result.trial.release)) for result in results]


def _read_together(measurer: Measurer, results: list[TrialResult], releases: Sequence[str]) -> dict[str, Observation]:
    if not any(may_be_too_old(result.observation) for result in results):
        return {}
    trial = replace(results[0].trial, runs=1, show_output=False, in_place=False, swap=None)
    stored = (measurer.stored(replace(trial, release=release)) for release in releases)
    known = {result.trial.release: result.observation for result in (*filter(None, stored), *results)}
    # A project's whole suite takes too long to run on a release that nobody asked about.
    is_a_suite = trial.case.kind == "command" and any(seen.tests for seen in known.values())
    if not is_a_suite and needs_a_later_release(known) and releases[-1] not in known:
        known[releases[-1]] = measurer.measure_one(replace(trial, release=releases[-1])).observation
    return excuse_too_old(known)
