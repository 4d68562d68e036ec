"""Sums up a release's runs as one outcome."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from harness.judge import suites
from harness.model import Observation, Outcome

Runs = Sequence[Observation]


def counted(runs: Runs) -> list[Observation]:
    """Returns the runs that decide. Verdicts outrank their absence, and a fresh process outranks a forked one."""
    verdicts = [run for run in runs if run.outcome.is_verdict]
    return [run for run in verdicts if not run.forked] or verdicts or list(runs[-1:])


def summarise(runs: Runs) -> Observation:
    runs = counted(runs)
    if len(runs) > 1 and (ids := suites.ids_in(runs)):
        return suites.with_tests(
            runs[-1], {test: summarise([suites.of_test(run, test) for run in runs]) for test in ids}
        )
    failures = [run for run in runs if run.outcome.is_bad]
    if not failures:
        return runs[-1]
    usual = Counter(run.signature for run in failures).most_common(1)[0][0]
    typical = next(run for run in reversed(failures) if run.signature == usual)
    if len(failures) == len(runs):
        return typical
    detail = f"{len(failures)} of {len(runs)} runs failed: {typical.detail}"
    return replace(typical, outcome=Outcome.FLAKY, detail=detail)
