"""From outcomes to the labels that a search compares."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from harness.judge.repeats import Runs, counted, summarise
from harness.judge.too_old import excuse_too_old
from harness.model import Observation, Outcome


@dataclass(frozen=True)
class Label:
    kind: Literal["good", "bad", "skip"]
    # Which failure, or why there is no verdict.
    key: str = ""

    @property
    def is_verdict(self) -> bool:
        return self.kind != "skip"


GOOD = Label("good")
OTHER_FAILURE = Label("skip", "another failure")


@dataclass(frozen=True)
class Criteria:
    """Which failures are the bug."""

    # Failures that do not match have no verdict.
    match: str = ""
    # Failures with other outcomes are good.
    bad_if: frozenset[Outcome] = frozenset()

    def label(self, run: Observation) -> Label:
        if not run.outcome.is_verdict:
            return Label("skip", run.outcome)
        if run.outcome is Outcome.PASS or (self.bad_if and run.outcome not in self.bad_if):
            return GOOD
        if self.match:
            matches = re.search(self.match, f"{run.signature}\n{run.detail}\n{run.evidence}")
            return Label("bad", self.match) if matches else OTHER_FAILURE
        return Label("bad", run.signature)

    def tally(self, runs: Runs) -> tuple[int, int]:
        """(bad runs, good runs)"""
        kinds = [self.label(run).kind for run in counted(runs)]
        return kinds.count("bad"), kinds.count("good")

    def overall(self, runs: Runs) -> Label:
        """One failure makes a release bad, however often it passed."""
        labels = Counter(map(self.label, counted(runs)))
        if Outcome.FLAKY in self.bad_if and summarise(runs).outcome is Outcome.FLAKY:
            return Label("bad", summarise(runs).signature)
        return max(labels, key=lambda label: (label.kind == "bad", label.kind == "skip", labels[label]))

    def labels(self, seen: Mapping[str, Runs]) -> dict[str, Label]:
        summaries = {release: summarise(runs) for release, runs in seen.items()}
        excused = excuse_too_old(summaries)
        labels = {
            release: self.overall(runs if excused[release] is summaries[release] else [excused[release]])
            for release, runs in seen.items()
        }
        # Signatures that one release gives in turn are one failure: a bad pointer may abort or segfault.
        for runs in seen.values():
            same = {label for label in map(self.label, counted(runs)) if label.kind == "bad"}
            if len(same) > 1:
                first = min(same, key=lambda label: label.key)
                labels = {release: first if label in same else label for release, label in labels.items()}
        return labels
