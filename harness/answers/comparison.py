"""The result of `compare`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from harness.answers.base import GATE_FAILED, NO_ANSWER, Measured
from harness.answers.metrics import Ratio
from harness.answers.runs import SUGGEST_SAME_AS, Run
from harness.document import Paragraph, Quote
from harness.model import Device, Outcome
from harness.search.stats import Metric
from harness.text import shorten

CHANGES = ("newly broken", "failing differently", "newly fixed", "not comparable", "still failing", "still passing")


@dataclass(frozen=True, kw_only=True)
class Change:
    scenario: str
    variant: str
    params: Mapping[str, Any]
    device: Device
    # One of CHANGES.
    change: str
    regression: bool
    # It could hide a regression: an environment failed, or what passed before can no longer be tested.
    unanswered: bool
    before: Run
    after: Run
    metrics: Mapping[Metric, Ratio]

    @property
    def details(self) -> list[str]:
        runs = [run for run in (self.before, self.after) if run.outcome is not Outcome.PASS]
        return [
            *(f"{run.release}: {shorten(run.in_words, 240)}" for run in runs),
            *(f"{metric} {found.summary}" for metric, found in self.metrics.items()),
        ]


@dataclass(frozen=True, kw_only=True)
class Comparison(Measured):
    before: str = ""
    after: str = ""
    regressed: bool = False
    # A regression fails the command.
    check: bool = False
    changes: tuple[Change, ...] = ()

    def _status(self) -> int:
        if self.check and self.regressed:
            return GATE_FAILED
        is_blind = {row.change for row in self.changes} == {"not comparable"}
        return NO_ANSWER if is_blind or any(row.unanswered for row in self.changes) else 0

    def _rows(self) -> Iterable[object]:
        return [{**vars(row), "before": row.before.outcome, "after": row.after.outcome} for row in self.changes]

    def _paragraphs(self) -> Iterator[Paragraph]:
        counts = Counter(row.change for row in self.changes)
        summary = ", ".join(f"{counts[change]} {change}" for change in CHANGES if counts[change]) or "nothing was run"
        yield [f"{self.before} -> {self.after}: {summary}."]
        sections = {change: [row for row in self.changes if row.change == change] for change in CHANGES[:4]}
        for heading, rows in {**sections, "time and memory": [row for row in self.changes if row.metrics]}.items():
            entries = [Quote("\n  ".join([row.after.label, *row.details])) for row in rows]
            yield [f"{heading.capitalize()}:", *entries] if rows else []
        if {(row.change, row.after.checks_nothing, not row.metrics) for row in self.changes} == {
            ("still passing", True, True)
        }:
            yield [SUGGEST_SAME_AS]
