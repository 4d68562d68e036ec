"""From a release's runs to one outcome, and from outcomes to the labels that a search compares."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from packaging.version import Version

from harness.model import Observation, Outcome

Runs = Sequence[Observation]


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


def counted(runs: Runs) -> list[Observation]:
    """The runs that decide. Verdicts outrank their absence, and a fresh process outranks a forked one."""
    verdicts = [run for run in runs if run.outcome.is_verdict]
    return [run for run in verdicts if not run.forked] or verdicts or list(runs[-1:])


def summarise(runs: Runs) -> Observation:
    runs = counted(runs)
    failures = [run for run in runs if run.outcome.is_bad]
    if not failures:
        return runs[-1]
    usual = Counter(run.signature for run in failures).most_common(1)[0][0]
    typical = next(run for run in reversed(failures) if run.signature == usual)
    if len(failures) == len(runs):
        return typical
    detail = f"{len(failures)} of {len(runs)} runs failed: {typical.detail}"
    return replace(typical, outcome=Outcome.FLAKY, detail=detail)


def _gets_past(other: Observation, stopped: Observation) -> bool:
    if stopped.lacks == "syntax" and not stopped.line:
        return other.outcome.is_verdict and other.lacks != "syntax"
    if other.outcome is Outcome.ERROR:
        return other.line > stopped.line > 0
    return other.outcome.is_verdict and not 0 < other.line < stopped.line


def may_be_too_old(observation: Observation) -> bool:
    return observation.outcome is Outcome.ERROR and observation.lacks in ("api", "module", "syntax")


def excuse_too_old(outcomes: Mapping[str, Observation]) -> dict[str, Observation]:
    """A script that stopped for want of something that only later releases have is unsupported, not broken.

    If an earlier release got past the same statement, the thing was removed, and that is a real failure.
    """
    excused = dict(outcomes)
    for release, stopped in outcomes.items():
        if may_be_too_old(stopped):
            passing = [Version(other) for other, seen in outcomes.items() if _gets_past(seen, stopped)]
            if passing and min(passing) > Version(release):
                detail = f"not in this release yet: {stopped.detail}"
                excused[release] = Observation(Outcome.UNSUPPORTED, detail, seconds=stopped.seconds)
    return excused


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
