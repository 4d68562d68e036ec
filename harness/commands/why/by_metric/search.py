"""Measures a step in time or memory, profiles its two sides, and tries to verify and to mend what they point to."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from harness.commands.blame.answer import End
from harness.commands.common.ratio import Ratio
from harness.commands.common.speed_remedies import try_remedies
from harness.commands.common.workbench import Workbench
from harness.commands.why.by_metric import pointing, tables
from harness.commands.why.by_metric.answer import MetricWhy
from harness.commands.why.by_metric.profiles import Difference, Profile
from harness.commands.why.by_metric.verifying import MOST, Verification, Verifier
from harness.commands.why.sources import Sources
from harness.errors import InputError
from harness.measure.contrast import MetricContrast, measured_step
from harness.measure.recovery import Entrant, run_measured
from harness.measure.timing import Gauge, compare_pair
from harness.measure.trial import Trial
from harness.model import Metrics, Outcome
from harness.releases.recipes import in_range
from harness.search.narrowing import narrow
from harness.search.stats import Metric, SampleComparison
from harness.search.steps import may_be_a_step
from harness.search.tree import ends_of_lines_between
from harness.text import counted
from harness.worker.shapes import ProfileKind

# Earlier releases' profilers write no trace that can be read here.
_PROFILES_OPERATIONS = ">=2.3"

_Span = Literal["calls", "first_call", "run", "import"]


@dataclass(frozen=True)
class _Step:
    ends: tuple[Trial, Trial]
    names: tuple[str, str]
    comparison: SampleComparison

    @property
    def slow(self) -> int:
        """The index of the side that takes more time or memory."""
        return int(self.comparison.is_worse)

    @property
    def figures(self) -> tuple[float, float]:
        """The quick side's median, and the slow side's."""
        quick, slow = sorted(max(0.0, value) for value in (self.comparison.before, self.comparison.after))
        return quick, slow


@dataclass(frozen=True)
class MetricExplainer:
    bench: Workbench
    gauge: Gauge
    try_switches: bool

    def why(self, ends: tuple[Trial, Trial], names: tuple[str, str]) -> MetricWhy:
        metric = self.gauge.metric
        if metric is Metric.PEAK:
            raise InputError(
                "why cannot explain --metric peak.", "Use --metric memory for growth, or `blame --metric peak`."
            )
        comparison, samples = measured_step(self.bench.measurer, *ends, self.gauge)
        typed = _Step(ends, names, comparison)
        ratio = Ratio.of(metric, comparison)
        headline = f"{names[0]} -> {names[1]}  {ratio.summary}."
        if not comparison.is_step or ends[0] == ends[1]:
            found = self._without_a_step(typed, headline)
            self._keep(typed, replace(found, summary=f"Measured again, the step did not show: {ratio.summary}."))
            return replace(found, step=ratio)
        step = self._narrowed(typed)
        found = self._explained(step, _span_of(metric, samples[0]))
        if step is not typed:
            narrowed = Ratio.of(metric, step.comparison)
            headline += f" Most of that comes with {step.names[0]} -> {step.names[1]}  {narrowed.summary}."
            found = replace(found, narrowed_step=narrowed)
        if self.try_switches:
            remedies = try_remedies(self.bench, self.gauge, ends[typed.slow], ends[1 - typed.slow])
            found = replace(found, remedies=remedies, remedies_on=names[typed.slow])
        self._keep(step, found if step is typed else replace(found, remedies=()))
        return replace(found, step=ratio, attribution=headline)

    def _ends(self, step: _Step) -> tuple[End, ...]:
        return tuple(
            map(End, step.names, map(self.gauge.metric.shown, (step.comparison.before, step.comparison.after)))
        )

    def _without_a_step(self, step: _Step, headline: str) -> MetricWhy:
        is_undecided = may_be_a_step(step.comparison, self.gauge.min_effect)
        summary = f"No change of {self.gauge.min_effect:.0%} or more was shown, so nothing is named."
        if step.comparison.is_step:
            summary = "The two sides are one and the same, so that is this machine's noise. Nothing is named."
        elif step.comparison.verdict == "unknown":
            summary += " One is not ruled out: the samples were too noisy. Use a quieter machine."
        return MetricWhy(
            metric=self.gauge.metric,
            attribution=headline,
            summary=summary,
            ends=self._ends(step),
            is_undecided=is_undecided,
        )

    def _narrowed(self, step: _Step) -> _Step:
        """Returns the step between two neighbouring lines that holds most of this one, or this one if none does."""
        (before, after), measurer = step.ends, self.bench.measurer
        between = ends_of_lines_between(self.bench.catalogue.installable, before.release, after.release)
        if before.swap or after.swap or before.case != after.case or not between:
            return step
        contrast = MetricContrast(measurer, self.gauge, before, after)
        path = [before.release, *between, after.release]
        found = narrow(path, lambda release: contrast.likeness(replace(before, release=release)).side)
        ends = (replace(before, release=found.before), replace(before, release=found.after))
        comparison, _ = compare_pair(measurer, *ends, self.gauge)
        if ends == step.ends or not comparison or comparison.verdict != step.comparison.verdict:
            return step
        narrowed = _Step(ends, (found.before, found.after), comparison)
        return narrowed if _loss(narrowed) >= MOST * _loss(step) else step

    def _profiled(self, step: _Step, span: _Span, has_two_kerases: bool) -> Difference:
        kinds: list[ProfileKind] = ["objects", "heap"] if span == "calls" else ["objects"]
        if self.gauge.metric.is_time:
            has_operations = span != "import" and all(in_range(end.release, _PROFILES_OPERATIONS) for end in step.ends)
            kinds = ["python", "operations"] if has_operations else ["python"]
        self.bench.progress.say(f"Profiling {step.names[0]} and {step.names[1]}.")
        wanted = [(side, kind) for kind in kinds for side in (0, 1)]
        runs = run_measured(
            self.bench.measurer, [Entrant(step.ends[side], {"profile": kind, "span": span}) for side, kind in wanted]
        )
        sides = [
            Profile.of(
                [
                    json.loads(content)
                    for (place, _), run in zip(wanted, runs, strict=True)
                    if place == side and run.observation.outcome is Outcome.PASS
                    for name, content in run.artifacts.items()
                    if name.startswith("profile-")
                ]
            )
            for side in (0, 1)
        ]
        if not all(side.functions for side in sides):
            # Against a profile that is missing, every function would seem to have grown.
            sides = [replace(side, functions={}, runtime=0) for side in sides]
        return Difference(sides[1 - step.slow], sides[step.slow], _loss(step), has_two_kerases)

    def _explained(self, step: _Step, span: _Span) -> MetricWhy:
        packages = (self.bench.packages(step.ends[0]), self.bench.packages(step.ends[1]))
        sources = Sources(self.bench.measurer, step.ends, packages, step.names, step.slow)
        metric, difference = self.gauge.metric, self._profiled(step, span, sources.has_two_kerases)
        lead = pointing.lead_for_time(difference) if metric.is_time else pointing.lead_for_memory(difference)
        found = MetricWhy(
            metric=metric,
            ends=self._ends(step),
            cause=lead.cause,
            summary=f"On {step.names[step.slow]}, {lead.words[0].lower()}{lead.words[1:]}",
            profile=tables.profile_rows(difference, metric, step.slow),
            work=tables.work_rows(difference, step.slow) if metric.is_time else (),
            objects=tables.object_rows(difference),
        )
        if step.ends[0].case != step.ends[1].case:
            mixed = packages[0] != packages[1]
            caveat = "The sides differ in your code and in their packages, and either may have caused this."
            return replace(found, caveats=(*([caveat] if mixed else []), *_pointed(found)))
        verifier = Verifier(
            sources, self.gauge, difference, step.figures, self.bench.progress, step.comparison.has_pauses
        )
        proof = verifier.search(lead.cause)
        found = replace(found, functions_changed=proof.changed, not_grafted=proof.not_grafted)
        if proof.recovery:
            return self._verified(found, step, proof)
        pythons = [side.python for side in packages]
        caveats = [
            *_pointed(found),
            "Keras 2 and 3 are different code bases, so no function of Keras was grafted."
            if proof.crosses_keras_3
            else "",
            f"Grafting did not win back most of the loss. It began with {counted(proof.tried, 'suspect')}."
            if proof.tried
            else "No installed function that could be the cause differs, so nothing was grafted.",
            f"Python also changes, from {pythons[0]} to {pythons[1]}." if pythons[0] != pythons[1] else "",
        ]
        return replace(found, caveats=tuple(filter(None, caveats)))

    def _verified(self, found: MetricWhy, step: _Step, proof: Verification) -> MetricWhy:
        assert proof.recovery and proof.recovery.values and proof.recovery.share
        (first, *others), share = proof.causes, min(1.0, proof.recovery.share)
        without, grafted = map(self.gauge.metric.shown, proof.recovery.values)
        quick, slow = step.names[1 - step.slow], step.names[step.slow]
        more = f", together with {counted(len(others), 'other definition')}" if others else ""
        summary = (
            f"The cause is {first.name} in {first.file}{more}. Verified: given that source from {quick}, {slow} goes "
            f"from {without} to {grafted}, which wins back {share:.0%} of the loss."
        )
        return replace(
            found,
            cause=first,
            together_with=tuple(others),
            summary=summary,
            won_back=share,
            caveats=(f"The profiles say: {found.summary}",) if found.cause.kind != "none" else (),
        )

    def _keep(self, step: _Step, found: MetricWhy) -> None:
        """Stores the cause, for the pages. A side that is the user's own file or revision is never published."""
        if {*step.names} <= {*self.bench.catalogue.installable}:
            case = step.ends[0].case
            question = {
                "case": case.hash,
                "between": step.names,
                "metric": self.gauge.metric,
                "device": step.ends[0].device,
            }
            self.bench.store.add_cause(case.scenario, question, {**question, **tables.for_the_pages(found)}, "step")


def _loss(step: _Step) -> float:
    return step.figures[1] - step.figures[0]


def _pointed(found: MetricWhy) -> list[str]:
    return [] if found.cause.kind == "none" else ["That is read from the profiles, and is not verified."]


def _span_of(metric: Metric, samples: Sequence[Metrics]) -> _Span:
    """Returns the part of a run that the metric measures. A target with no benchmark gives one sample, of all of it."""
    if metric is Metric.IMPORT:
        return "import"
    if len(samples[0]["samples"]) == 1:
        return "run"
    return "first_call" if metric is Metric.FIRST_CALL else "calls"
