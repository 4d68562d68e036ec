"""Turns outcomes into the labels that a search compares."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from harness.judge.repeats import Runs, counted, summarise
from harness.judge.suites import reason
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


_CLEAN = (Outcome.WRONG, Outcome.ERROR)


def _is_beyond(run: Observation, bug: Observation) -> bool:
    """Whether a run got further than the bug. At the bug's own statement, a clean error in place of a crash counts."""
    depth = min(len(run.trail), len(bug.trail))
    if run.trail[:depth] == bug.trail[:depth]:
        return run.outcome in _CLEAN and bug.outcome not in _CLEAN
    return run.trail > bug.trail


@dataclass(frozen=True)
class Criteria:
    """Which failures are the bug."""

    # Failures that do not match have no verdict.
    match: str = ""
    # A failure with another outcome is good if it got as far as the bug, and otherwise has no verdict.
    bad_if: frozenset[Outcome] = frozenset()
    # Runs that showed the bug. Their trails say how far a run must get to be past it.
    showings: tuple[Observation, ...] = ()
    # A failure to import TensorFlow is the bug, as it may be in an environment of the user's own.
    follows_imports: bool = False

    def knowing(self, runs: Iterable[Observation]) -> "Criteria":
        """Returns these criteria with the runs that showed the bug, which `bad_if` needs."""
        if not self.bad_if:
            return self
        return replace(self, showings=tuple(run for run in runs if run.outcome in self.bad_if))

    def _got_past_the_bug(self, run: Observation) -> bool:
        if run.lacks or not run.trail:
            return False
        # A crash at interpreter exit, for one, has no trail.
        known = [bug for bug in self.showings if bug.trail]
        return all(_is_beyond(run, bug) for bug in known) if known else run.reached_the_end and run.outcome in _CLEAN

    def label(self, run: Observation) -> Label:
        if self.follows_imports and run.failed_on_import:
            # Mixed environments fail to import in many ways, so the message must agree too.
            return Label("bad", f"{run.signature}: {reason(run)}")
        if not run.outcome.is_verdict:
            return Label("skip", run.outcome)
        if run.outcome is Outcome.PASS:
            return GOOD
        if self.bad_if and run.outcome not in self.bad_if:
            return GOOD if self._got_past_the_bug(run) else OTHER_FAILURE
        if self.match:
            matches = re.search(self.match, f"{run.signature}\n{run.detail}\n{run.evidence}")
            return Label("bad", self.match) if matches else OTHER_FAILURE
        return Label("bad", run.signature)

    def tally(self, runs: Runs) -> tuple[int, int]:
        """Returns how many runs were bad, and how many good."""
        kinds = [self.label(run).kind for run in counted(runs)]
        return kinds.count("bad"), kinds.count("good")

    def overall(self, runs: Runs) -> Label:
        """Returns one label for a release's runs. One failure makes a release bad, however often it passed."""
        labels = Counter(map(self.label, counted(runs)))
        if Outcome.FLAKY in self.bad_if and summarise(runs).outcome is Outcome.FLAKY:
            return Label("bad", summarise(runs).signature)
        return max(labels, key=lambda label: (label.kind == "bad", label.kind == "skip", labels[label]))

    def labels(self, seen: Mapping[str, Runs]) -> dict[str, Label]:
        criteria = self.knowing(run for runs in seen.values() for run in runs)
        summaries = {release: summarise(runs) for release, runs in seen.items()}
        excused = excuse_too_old(summaries)
        labels = {
            release: criteria.overall(runs if excused[release] is summaries[release] else [excused[release]])
            for release, runs in seen.items()
        }
        # Signatures that one release gives in turn are one failure: a bad pointer may abort or segfault.
        for runs in seen.values():
            same = {label for label in map(self.label, counted(runs)) if label.kind == "bad"}
            if len(same) > 1:
                first = min(same, key=lambda label: label.key)
                labels = {release: first if label in same else label for release, label in labels.items()}
        return labels
