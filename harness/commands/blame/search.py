"""Finds the package behind a difference; for a suite, behind each group of tests that differ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness.commands.blame.answer import Blame, Culpability, End
from harness.commands.blame.mixing import Mixer
from harness.commands.common.switches import working_switch
from harness.errors import NoAnswer
from harness.judge.criteria import Criteria
from harness.measure.contrast import Contrast, MetricContrast, VerdictContrast, differing_tests, measure_ends
from harness.measure.measurer import Measurer
from harness.measure.packages import PackageChooser
from harness.measure.timing import Gauge
from harness.measure.trial import Trial, TrialResult, tests_in
from harness.progress import Progress
from harness.store.results import Store

# Each search for a cause runs the whole suite several times.
MAX_SEARCHES = 8


@dataclass(frozen=True)
class BlameRequest:
    ends: tuple[Trial, Trial]
    # As they were typed.
    names: tuple[str, str]
    # All that can be installed.
    releases: Sequence[str]
    criteria: Criteria
    gauge: Gauge | None
    try_switches: bool


def blame(
    measurer: Measurer, packages: PackageChooser, store: Store, progress: Progress, request: BlameRequest
) -> Blame:
    search = _BlameSearch(measurer, packages, store, progress, request)
    before, after = request.ends
    if request.gauge:
        return search.whole(MetricContrast(measurer, request.gauge, before, after))
    ends = measure_ends(measurer, before, after, request.releases)
    # The user's own environment may be one that does not import, and then that is the question.
    is_own = any(end.trial.swap and end.observation.signature.startswith("import ") for end in ends)
    criteria = replace(request.criteria, follows_imports=is_own)
    if len(tests_in(ends)) > 1 and all(end.outcome.is_verdict for end in ends):
        return search.by_test(criteria, ends)
    return search.whole(VerdictContrast(measurer, criteria, ends, request.names))


@dataclass(frozen=True)
class _BlameSearch:
    measurer: Measurer
    packages: PackageChooser
    store: Store
    progress: Progress
    request: BlameRequest

    def whole(self, contrast: Contrast) -> Blame:
        label, ends = self.request.ends[0].case.label, tuple(map(End, self.request.names, contrast.ends))
        if not contrast.differs:
            return Blame(status="unchanged", label=label, ends=ends)
        mixer = self._mixer(contrast)
        return Blame(**vars(self._completed(mixer.find(), mixer, [contrast])), label=label)

    def by_test(self, criteria: Criteria, ends: Sequence[TrialResult]) -> Blame:
        """A cause is found for one test, and then takes with it every other test that flips at the same place."""
        names, label = self.request.names, self.request.ends[0].case.label
        waiting = {
            test: VerdictContrast(self.measurer, criteria, [end.only(test) for end in ends], names)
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
                unsettled[lead] = error
                continue
            alike = [test for test, other in waiting.items() if mixer.separates(other)]
            contrasts = [contrast, *map(waiting.pop, alike)]
            groups.append(replace(self._completed(found, mixer, contrasts), tests=(lead, *alike)))
        if not groups:
            raise next(iter(unsettled.values()))
        return Blame(**vars(groups[0]), label=label, groups=tuple(groups), unexplained=(*unsettled, *waiting))

    def _mixer(self, contrast: Contrast) -> Mixer:
        request = self.request
        return Mixer(self.packages, contrast, self.progress, request.ends, request.names, request.releases)

    def _completed(self, found: Culpability, mixer: Mixer, contrasts: Sequence[Contrast]) -> Culpability:
        self._keep(found, mixer)
        side = contrasts[0].worse_side
        worse = self.request.ends[side == "after"]

        def is_good(trial: Trial) -> bool:
            return all(contrast.is_good(trial) for contrast in contrasts if contrast.worse_side == side)

        return replace(
            found,
            ends=tuple(map(End, self.request.names, contrasts[0].ends)),
            switch=working_switch([worse], is_good) if self.request.try_switches else None,
        )

    def _keep(self, found: Culpability, mixer: Mixer) -> None:
        """For the scenario's page."""
        (before, after), gauge = mixer.ends, self.request.gauge
        question = {"case": before.case.hash, "device": before.device, "releases": [before.release, after.release]}
        status = "inseparable" if found.inseparable_from else found.status
        others = [change.package for change in (*found.together_with, *found.inseparable_from)]
        self.store.add_cause(
            before.case.scenario,
            [question, [self.packages(end).id for end in mixer.ends], gauge and gauge.metric],
            {**question, **vars(found.cause), "status": status, "others": others},
        )
