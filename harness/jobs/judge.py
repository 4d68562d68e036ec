"""Given two environments that behave differently, says which of them a third one behaves like."""

import math
from dataclasses import replace
from typing import Protocol

from harness.errors import NoAnswerError
from harness.jobs.common import measure_in_context, refuse_faulty_target
from harness.jobs.lab import Ask, Cell, Lab
from harness.jobs.timing import Gauge, compare_pair
from harness.search.bisection import CONFIRMING_RUNS
from harness.search.evidence import GOOD, Criteria
from harness.search.sequence import Side


class Judge(Protocol):
    differs: bool
    # The two behaviours, in words.
    ends: tuple[str, str]
    worse_side: Side
    # The last cell looked at, for explaining an answer of None.
    last: Cell

    def side(self, ask: Ask) -> Side: ...

    def confirm(self, before: Ask, after: Ask) -> None:
        """Raises NoAnswerError unless a second look at both sides of a boundary agrees with the first."""

    def is_good(self, ask: Ask) -> bool: ...


def in_words(cell: Cell) -> str:
    return ": ".join(filter(None, [cell.outcome, cell.observation.detail]))


class VerdictJudge:
    def __init__(self, lab: Lab, criteria: Criteria, before: Ask, after: Ask) -> None:
        self._lab = lab
        self._criteria = criteria
        asks = [replace(ask, fresh=True) for ask in (before, after)]
        cells = lab.measure(asks) if before.swap or after.swap else measure_in_context(lab, asks)
        refuse_faulty_target(before.case, cells[0].observation, cells[1].observation)
        self._labels = [cell.label(criteria) for cell in cells]
        for cell, label in zip(cells, self._labels, strict=True):
            if not label.is_verdict:
                raise NoAnswerError(
                    f"{cell.ask.case.label} has no verdict on {cell.ask.release}, so there is nothing to compare with. "
                    f"{in_words(cell)}",
                    "Choose another starting point.",
                )
        self.differs = self._labels[0] != self._labels[1]
        self.ends = (in_words(cells[0]), in_words(cells[1]))
        self.worse_side: Side = "after" if self._labels[1] != GOOD else "before"
        self.last = cells[1]

    def side(self, ask: Ask) -> Side:
        self.last = self._lab.measure_one(replace(ask, fresh=True))
        label = self.last.label(self._criteria)
        return "before" if label == self._labels[0] else "after" if label == self._labels[1] else None

    def confirm(self, before: Ask, after: Ask) -> None:
        for cell in self._lab.measure([replace(ask, fresh=True, runs=CONFIRMING_RUNS) for ask in (before, after)]):
            if all(self._criteria.tally(cell.runs)):
                raise NoAnswerError(
                    f"{cell.ask.case.label} is flaky on {cell.ask.release}, so this boundary cannot be trusted. "
                    f"{cell.observation.detail}",
                    "Make the target repeat its test in a loop, or use `bisect --flaky`.",
                )

    def is_good(self, ask: Ask) -> bool:
        return is_confirmed_good(self._lab, self._criteria, ask)


def is_confirmed_good(lab: Lab, criteria: Criteria, ask: Ask) -> bool:
    looks = (lab.measure_one(replace(ask, fresh=True, runs=runs)) for runs in (1, CONFIRMING_RUNS))
    return all(cell.label(criteria) == GOOD for cell in looks)


class MetricJudge:
    def __init__(self, lab: Lab, gauge: Gauge, before: Ask, after: Ask) -> None:
        self._lab = lab
        self._gauge = gauge
        self._before = before
        step, cells = compare_pair(lab, before, after, gauge)
        if step is None:
            failed = next((cell for cell in cells if cell.outcome != "pass"), cells[0])
            raise NoAnswerError(
                f"{before.case.label} cannot be measured on {failed.ask.release}. {in_words(failed)}",
                "Both sides must pass before their speed is compared.",
            )
        if step.verdict == "unknown":
            raise NoAnswerError(
                f"The difference is too noisy to call: ratio {step.ratio:.2f} ({step.low:.2f} to {step.high:.2f}).",
                "Use a quieter machine, or a larger --min-effect.",
            )
        self._step = step
        self.differs = step.is_step
        shown = gauge.for_case(before.case).metric.shown
        self.ends = (shown(step.before), f"{shown(step.after)} ({step.verdict})")
        self.worse_side: Side = "after" if step.is_worse else "before"
        self.last = cells[1]

    def side(self, ask: Ask) -> Side:
        """Nearer to which end, with the whole interval on that side of half way."""
        half = math.sqrt(self._step.ratio)
        decisive = replace(self._gauge, min_effect=max(half, 1 / half) - 1)
        found, cells = compare_pair(self._lab, self._before, ask, decisive)
        self.last = cells[1]
        if found is None or found.verdict == "unknown":
            return None
        return "after" if found.verdict == self._step.verdict else "before"

    def confirm(self, before: Ask, after: Ask) -> None:
        found, _ = compare_pair(self._lab, before, after, self._gauge)
        if found is None or found.verdict != self._step.verdict:
            raise NoAnswerError(
                "The two sides of the boundary did not differ when they were measured together.",
                "The change may be gradual. `bisect --metric` shows every step.",
            )

    def is_good(self, ask: Ask) -> bool:
        return self.side(ask) not in (None, self.worse_side)


def make_judge(lab: Lab, criteria: Criteria, gauge: Gauge | None, before: Ask, after: Ask) -> Judge:
    return MetricJudge(lab, gauge, before, after) if gauge else VerdictJudge(lab, criteria, before, after)
