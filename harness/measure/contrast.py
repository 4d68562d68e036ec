"""Two environments that behave differently, and which of them a third one behaves like."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from harness.errors import NoAnswer
from harness.judge.criteria import GOOD, Criteria
from harness.judge.likeness import has_words, steady_words
from harness.judge.suites import of_tests, reason
from harness.judge.too_old import refuse_faulty_target
from harness.measure.context import measure_in_context
from harness.measure.measurer import Measurer
from harness.measure.timing import Gauge, compare_pair, usable_samples
from harness.measure.trial import Trial, TrialResult, labels_of, tests_in
from harness.model import Metrics, Observation, Outcome
from harness.search.bisection import CONFIRMING_RUNS
from harness.search.boundary import Side
from harness.search.stats import SampleComparison


@dataclass(frozen=True)
class Likeness:
    side: Side
    result: TrialResult


class Contrast(Protocol):
    differs: bool
    # The two behaviours, in words.
    ends: tuple[str, str]
    worse_side: Side

    def likeness(self, trial: Trial) -> Likeness: ...

    def confirm(self, before: Trial, after: Trial) -> None:
        """Raises NoAnswer unless a second look at both sides of a boundary agrees with the first."""

    def is_good(self, trial: Trial) -> bool: ...


def measure_ends(measurer: Measurer, before: Trial, after: Trial, releases: Sequence[str]) -> list[TrialResult]:
    trials = [replace(trial, fresh=True) for trial in (before, after)]
    results = measurer.measure(trials) if before.swap or after.swap else measure_in_context(measurer, trials, releases)
    refuse_faulty_target(before.case.scenario, [result.observation for result in results])
    return results


class VerdictContrast:
    """A contrast between two outcomes. Of a suite, only the tests that its ends are focused on count."""

    def __init__(
        self, measurer: Measurer, criteria: Criteria, ends: Sequence[TrialResult], names: Sequence[str] = ()
    ) -> None:
        self._measurer = measurer
        self._criteria = criteria.knowing(run for result in ends for run in result.runs)
        self._focus = ends[0].focus
        self._labels = [result.label(self._criteria) for result in ends]
        for result, label, name in zip(ends, self._labels, names or [end.trial.release for end in ends], strict=True):
            if not label.is_verdict:
                raise NoAnswer(
                    f"{result.trial.case.label} has no verdict on {name}, so there is nothing to compare "
                    f"with. {result.observation.in_words}",
                    "Choose another starting point.",
                )
        self._seen = [result.observation for result in ends]
        # By end: the words of its message that stay, where others were seen to change from run to run.
        self._steady_words: dict[int, list[str]] = {}
        self.differs = self._labels[0] != self._labels[1]
        self.ends = (ends[0].observation.in_words, ends[1].observation.in_words)
        self.worse_side: Side = "after" if self._labels[1] != GOOD else "before"

    def _measure(self, trials: Sequence[Trial], runs: int) -> list[TrialResult]:
        results = self._measurer.measure([replace(trial, fresh=True, runs=runs) for trial in trials])
        return [result.only(*self._focus) for result in results]

    def likeness(self, trial: Trial) -> Likeness:
        (result,) = self._measure([trial], 1)
        label = result.label(self._criteria)
        return Likeness("before" if label == self._labels[0] else "after" if label == self._labels[1] else None, result)

    def side_of(self, run: Observation) -> Side:
        """Returns the end that a run behaves like. This is stricter than a label: an error's reason must match too."""
        seen = of_tests(run, self._focus)
        return "before" if self._is_like(seen, 0) else "after" if self._is_like(seen, 1) else None

    def _is_like(self, seen: Observation, end: int) -> bool:
        if self._criteria.label(seen) != self._labels[end]:
            return False
        if Outcome.ERROR not in (seen.outcome, self._seen[end].outcome) or reason(seen) == reason(self._seen[end]):
            return True
        return end in self._steady_words and has_words(seen, self._steady_words[end])

    def learn_from_repeats(self, runs: Sequence[Observation]) -> None:
        """Takes one more run of each end. Words that change in the same exception at the same line stop counting."""
        for end, (run, first) in enumerate(zip(runs, self._seen, strict=True)):
            again = of_tests(run, self._focus)
            if again.signature == first.signature and not self._is_like(again, end):
                self._steady_words[end] = steady_words(first, again)

    def confirm(self, before: Trial, after: Trial) -> None:
        for result in self._measure([before, after], CONFIRMING_RUNS):
            if all(self._criteria.tally(result.runs)):
                raise NoAnswer(
                    f"{result.trial.case.label} is flaky on {result.trial.release}, so this boundary cannot be "
                    f"trusted. {result.observation.detail}",
                    "Make the target repeat its test in a loop, or use `bisect --flaky`.",
                )

    def is_good(self, trial: Trial) -> bool:
        return all(self._measure([trial], runs)[0].label(self._criteria) == GOOD for runs in (1, CONFIRMING_RUNS))


def differing_tests(criteria: Criteria, ends: Sequence[TrialResult]) -> list[str]:
    """Returns a suite's tests that differ between the ends: those that broke first, by the commonest reason."""
    kinds: dict[tuple[bool, bool, str], list[str]] = {}
    tests = tests_in(ends)
    for test in tests if len(tests) > 1 else ():
        sides = [result.only(test) for result in ends]
        old, new = labels_of(criteria, sides)
        if old != new and old.is_verdict and new.is_verdict:
            kinds.setdefault((old != GOOD, new != GOOD, reason(sides[new != GOOD].observation)), []).append(test)
    return [test for kind in sorted(kinds, key=lambda kind: (kind[:2], -len(kinds[kind]))) for test in kinds[kind]]


def measured_step(
    measurer: Measurer, before: Trial, after: Trial, gauge: Gauge
) -> tuple[SampleComparison, list[list[Metrics]]]:
    """Compares two sides, and returns their samples too. Raises NoAnswer if either cannot be measured."""
    step, results = compare_pair(measurer, before, after, gauge)
    if step is None:
        failed = next((result for result in results if result.outcome is not Outcome.PASS), results[0])
        raise NoAnswer(
            f"{before.case.label} cannot be measured on {failed.trial.release}. {failed.observation.in_words}",
            "Both sides must pass before their speed is compared.",
        )
    return step, list(map(usable_samples, results))


class MetricContrast:
    """A contrast between two times, or two amounts of memory."""

    def __init__(self, measurer: Measurer, gauge: Gauge, before: Trial, after: Trial) -> None:
        self._measurer = measurer
        self._gauge = gauge
        self._before = before
        step, _ = measured_step(measurer, before, after, gauge)
        if step.verdict == "unknown":
            raise NoAnswer(
                f"The difference is too noisy to call: ratio {step.ratio:.2f} ({step.low:.2f} to {step.high:.2f}).",
                "Use a quieter machine, or a larger --min-effect.",
            )
        self._step = step
        self.differs = step.is_step
        shown = gauge.for_case(before.case).metric.shown
        self.ends = (shown(step.before), f"{shown(step.after)} ({step.verdict})")
        self.worse_side: Side = "after" if step.is_worse else "before"

    def likeness(self, trial: Trial) -> Likeness:
        """Returns the end that the trial is nearer to, if its whole interval lies on that side of half way."""
        half = math.sqrt(self._step.ratio)
        decisive = replace(self._gauge, min_effect=max(half, 1 / half) - 1)
        found, results = compare_pair(self._measurer, self._before, trial, decisive)
        if found is None or found.verdict == "unknown":
            return Likeness(None, results[1])
        return Likeness("after" if found.verdict == self._step.verdict else "before", results[1])

    def confirm(self, before: Trial, after: Trial) -> None:
        found, _ = compare_pair(self._measurer, before, after, self._gauge)
        if found is None or found.verdict != self._step.verdict:
            raise NoAnswer(
                "The two sides of the boundary did not differ when they were measured together.",
                "The change may be gradual. `bisect --metric` shows every step.",
            )

    def is_good(self, trial: Trial) -> bool:
        return self.likeness(trial).side not in (None, self.worse_side)
