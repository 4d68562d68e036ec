"""The result of `bisect --metric`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from harness.commands.bisect.answer import Bisection
from harness.commands.bisect.history import Standing, Transition
from harness.commands.common.ratio import Ratio
from harness.document import Command, Paragraph
from harness.search.stats import Metric


@dataclass(frozen=True)
class MetricStep(Transition, Ratio):
    pass


@dataclass(frozen=True, kw_only=True)
class SampledStanding(Standing):
    samples: tuple[float, ...] = ()


@dataclass(frozen=True, kw_only=True)
class MetricBisection(Bisection):
    metric: Metric
    min_effect: float
    transitions: tuple[MetricStep, ...] = ()
    # Pairs that looked like a step, and were still too noisy to call when their budget ran out.
    undecided: tuple[MetricStep, ...] = ()
    releases: Mapping[str, SampledStanding] = field(default_factory=dict)

    def _paragraphs(self) -> Iterator[Paragraph]:
        yield [f"{self.label} on {str(self.device).upper()}: {self.metric}"]
        headlines = {
            "unchanged": f"No step of {self.min_effect:.0%} or more between neighbouring releases.",
            "inconclusive": "No answer: too noisy, or too little could be measured.",
        }
        yield [headlines.get(self.status, ""), *map(_step, self.transitions)]
        yield [f"Undecided, {step.before} -> {step.after}: {step.summary}" for step in self.undecided]
        yield list(self._untested())
        measured = sum(standing.basis == "measured" for standing in self.releases.values())
        others = " Other patches are inferred from their line's first; --all measures them."
        largest = max(self.transitions, key=lambda step: max(step.ratio, 1 / step.ratio), default=None)
        yield [
            f"Measured {measured} releases in interleaved fresh processes, on {self.machine}."
            + (others if measured < len(self.releases) else ""),
            Command("To find the culprit of the largest step", (largest and largest.blame_command) or ""),
        ]
        yield [Command("To repeat", self.command)]


def _step(step: MetricStep) -> str:
    pythons = (change for change in step.also_changed if change.package == "python")
    aside = "".join(f"; Python also changes, {change.before} -> {change.after}" for change in pythons)
    return f"{step.before} -> {step.after}  {step.summary}{aside}"
