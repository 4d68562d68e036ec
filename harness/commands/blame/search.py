"""Finds the package behind a difference; for a suite, behind each group of tests that differ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness.commands.blame.answer import Blame, Culpability, End
from harness.commands.blame.mixing import Mixer
from harness.commands.common.workbench import Workbench
from harness.errors import NoAnswer
from harness.judge.criteria import Criteria
from harness.log import log
from harness.measure.contrast import Contrast, MetricContrast, VerdictContrast, differing_tests, measure_ends
from harness.measure.switches import working_switch
from harness.measure.timing import Gauge
from harness.measure.trial import Trial, TrialResult, tests_in

# Each search for a cause runs the whole suite several times.
MAX_SEARCHES = 8


@dataclass(frozen=True)
class BlameRequest:
    ends: tuple[Trial, Trial]
    # The two sides, as they were typed.
    names: tuple[str, str]
    criteria: Criteria
    gauge: Gauge | None
    try_switches: bool


def blame(bench: Workbench, request: BlameRequest) -> Blame:
    search, measurer = _BlameSearch(bench, request), bench.measurer
    before, after = request.ends
    if request.gauge:
        return search.whole(MetricContrast(measurer, request.gauge, before, after))
    ends = measure_ends(measurer, before, after, bench.catalogue.installable)
    # The user's own environment may be one that does not import, and then that is the question.
    is_own = any(end.trial.swap and end.observation.failed_on_import for end in ends)
    criteria = replace(request.criteria, follows_imports=is_own)
    if len(tests_in(ends)) > 1 and all(end.outcome.is_verdict for end in ends):
        return search.by_test(criteria, ends)
    return search.whole(VerdictContrast(measurer, criteria, ends, request.names))


@dataclass(frozen=True)
class _BlameSearch:
    bench: Workbench
    request: BlameRequest

    def whole(self, contrast: Contrast) -> Blame:
        label, ends = self.request.ends[0].case.label, tuple(map(End, self.request.names, contrast.ends))
        if not contrast.differs:
            return Blame(status="unchanged", label=label, ends=ends)
        mixer = self._mixer(contrast)
        return Blame(**vars(self._completed(mixer.find(), mixer, [contrast])), label=label)

    def by_test(self, criteria: Criteria, ends: Sequence[TrialResult]) -> Blame:
        """Finds a cause for one test at a time. Every other test that flips at the same place joins its group."""
        names, label = self.request.names, self.request.ends[0].case.label
        waiting = {
            test: VerdictContrast(self.bench.measurer, criteria, [end.only(test) for end in ends], names)
            for test in differing_tests(criteria, ends)
        }
        if not waiting:
            behaviours = (end.observation.in_words for end in ends)
            return Blame(status="unchanged", label=label, ends=tuple(map(End, names, behaviours)))
        groups: list[Culpability] = []
        unsettled: dict[str, NoAnswer] = {}
        while waiting and len(groups) + len(unsettled) < MAX_SEARCHES:
            lead = next(iter(waiting))
            contrast = waiting.pop(lead)
            try:
                found = (mixer := self._mixer(contrast)).find()
            except NoAnswer as error:
                log.info("No cause was found for one test. Tests still to try: %d", len(waiting))
                unsettled[lead] = error
                continue
            alike = [test for test, other in waiting.items() if mixer.separates(other)]
            contrasts = [contrast, *map(waiting.pop, alike)]
            groups.append(replace(self._completed(found, mixer, contrasts), tests=(lead, *alike)))
        if not groups:
            raise next(iter(unsettled.values()))
        return Blame(**vars(groups[0]), label=label, groups=tuple(groups), unexplained=(*unsettled, *waiting))

    def _mixer(self, contrast: Contrast) -> Mixer:
        return Mixer(self.bench, contrast, self.request.ends, self.request.names)

    def _completed(self, found: Culpability, mixer: Mixer, contrasts: Sequence[Contrast]) -> Culpability:
        """Stores the cause, and adds to it the two behaviours and a switch that mends the worse one."""
        self._keep(found, mixer)
        (before, after), side = self.request.ends, contrasts[0].worse_side
        worse = after if side == "after" else before

        def is_good(trial: Trial) -> bool:
            return all(contrast.is_good(trial) for contrast in contrasts if contrast.worse_side == side)

        return replace(
            found,
            ends=tuple(map(End, self.request.names, contrasts[0].ends)),
            switch=working_switch([worse], is_good) if self.request.try_switches else None,
        )

    def _keep(self, found: Culpability, mixer: Mixer) -> None:
        """Stores the cause, for the scenario's page in the reports."""
        (before, after), gauge = mixer.ends, self.request.gauge
        question = {"case": before.case.hash, "device": before.device, "releases": [before.release, after.release]}
        status = "inseparable" if found.inseparable_from else found.status
        others = [change.package for change in (*found.together_with, *found.inseparable_from)]
        self.bench.store.add_cause(
            before.case.scenario,
            [question, [self.bench.packages(end).id for end in mixer.ends], gauge and gauge.metric],
            {**question, **vars(found.cause), "status": status, "others": others},
        )
