"""Runs the project's tests on both releases, and matches each failure to what reading the code foresaw."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from harness.atlas import two_kerases
from harness.commands.common.workbench import Workbench
from harness.commands.compare.changes import changes_of_tests
from harness.commands.compare.unchecked import unchecked
from harness.commands.upgrade.answer import RequirementChange, TriedSwitch, Upgrade
from harness.commands.upgrade.dating import WHOLE, first_failing, package_behind, result_of, undated
from harness.commands.upgrade.findings import Finding, UncheckedCode, worst_first
from harness.commands.upgrade.foreseeing import Foreseen
from harness.commands.upgrade.observing import Divergence, divergences
from harness.commands.upgrade.reading import StaticCheck, requirement_finding
from harness.judge import suites
from harness.judge.criteria import Criteria
from harness.judge.exceptions import ending_of, users_frames
from harness.measure.switches import Switch, switched, switches_for
from harness.measure.trial import Trial, TrialResult, tests_in
from harness.model import Observation, Outcome
from harness.search.bisection import CONFIRMING_RUNS
from harness.targets.case_secrets import shown_words
from harness.text import shorten

# Each is a run of the whole suite.
_MAX_STOPS_TRIED = 3


@dataclass(frozen=True)
class RunningCheck:
    bench: Workbench
    reading: StaticCheck
    # The tests, on no release yet.
    trial: Trial
    try_switches: bool
    # Other releases may be installed, to find where a failure began and where the project could stop.
    dates: bool

    def _on(self, release: str) -> Trial:
        return self.reading.sides.on(self.trial, release)

    def added_to(self, answer: Upgrade) -> Upgrade:
        answer = replace(answer, ran=tuple(shown_words(self.trial.case.command)))
        ends = [self.reading.sides.start(self.trial), self._on(answer.to)]
        refused = next(filter(self.bench.measurer.cannot_install, ends), None)
        for trial in [refused] if refused else ends:
            seen = self.bench.measurer.measure_one(trial).observation
            passes = any(run.outcome is Outcome.PASS for run in (seen, *seen.tests.values()))
            if refused or not (passes or trial is ends[1]) or not seen.outcome.is_verdict:
                return replace(answer, problem=f"on {trial.release}, {shorten(seen.in_words, 700)}")
        before, after = self.bench.measurer.measure(ends)
        if self._broken(before, after):
            before, after = self.bench.measurer.measure([replace(end, runs=CONFIRMING_RUNS) for end in ends])
        broken = self._broken(before, after)
        explained, unforeseen = self._joined(after, broken)
        findings = [
            replace(finding, basis="measured", tests=tuple(explained[finding])) if finding in explained else finding
            for finding in answer.findings
        ]
        answer = replace(
            _with_moved_pins(replace(answer, findings=(*findings, *unforeseen)), after),
            tests=tuple(changes_of_tests(Criteria(), before, after)),
            unchecked=tuple(self._unchecked(before, after)),
            switches=tuple(self._switches(before, after, broken, unforeseen)),
        )
        if self.dates:
            return self._with_a_stop(answer, before)
        if any(finding.kind in ("failure", "numbers", "model") for finding in answer.findings):
            return replace(answer, newest_unchanged=None)
        is_verified = answer.newest_unchanged == answer.to and not answer.unchecked
        return replace(answer, newest_unchanged_basis="measured") if is_verified else answer

    def _unchecked(self, before: TrialResult, after: TrialResult) -> Iterator[UncheckedCode]:
        reasons = [(item.test, item.reason) for item in unchecked(Criteria(), before, after)]
        for test in tests_in([before, after]) or [WHOLE]:
            if (result_of(before, test).outcome, result_of(after, test).outcome) == (Outcome.PASS, Outcome.FLAKY):
                reasons.append((test, f"on {after.trial.release}, {result_of(after, test).detail}"))
        for test, reason in reasons:
            yield UncheckedCode(self._file_of(test), None, f"{test}: {reason}" if test else reason)

    def _broken(self, before: TrialResult, after: TrialResult) -> list[str]:
        """Returns the tests that pass before and fail after. A flaky test is not the upgrade's doing."""
        tests = tests_in([before, after]) or [WHOLE]
        passed = (test for test in tests if result_of(before, test).outcome is Outcome.PASS)
        outcomes = {test: result_of(after, test).outcome for test in passed}
        return [test for test, outcome in outcomes.items() if outcome.is_bad and outcome is not Outcome.FLAKY]

    def _joined(self, after: TrialResult, broken: Sequence[str]) -> tuple[dict[Finding, list[str]], list[Finding]]:
        """Returns the foreseen findings with the tests that each explains, and new findings for the other tests."""
        explained: dict[Finding, list[str]] = {}
        causes: dict[str, dict[tuple[str, int | None], list[str]]] = {}
        facts = after.records[-1].observation.facts
        for test in broken:
            seen, frames = result_of(after, test), users_frames(facts, test)
            if foreseen := _explanation(self.reading.foresight.foreseen, frames, seen):
                explained.setdefault(foreseen, []).append(test)
            else:
                place = frames[-1] if frames else (self._file_of(test), None)
                causes.setdefault(suites.reason(seen), {}).setdefault(place, []).append(test)
        unexplained = (test for places in causes.values() for tests in places.values() for test in tests)
        parted = self._divergences([test for test in unexplained if result_of(after, test).outcome is Outcome.WRONG])
        return explained, [finding for cause in causes.items() for finding in self._failures(after, *cause, parted)]

    def _divergences(self, tests: Sequence[str]) -> dict[str, Divergence]:
        """Returns the first value that differs, for those of the tests where one can be seen."""
        if not tests:
            return {}
        self.bench.progress.say("Looking for the first value that differs.")
        ends = [self.reading.sides.start(self.trial), self._on(self.reading.sides.after)]
        found = divergences(self.bench, self.reading.modules, ends, [test for test in tests if test != WHOLE])
        return {test or WHOLE: divergence for test, divergence in found.items()}

    def _file_of(self, test: str) -> str:
        case = self.trial.case
        return next((name for name in (test.partition("::")[0], *case.command) if name in case.files), "")

    def _failures(
        self,
        after: TrialResult,
        cause: str,
        places: Mapping[tuple[str, int | None], Sequence[str]],
        parted: Mapping[str, Divergence],
    ) -> Iterator[Finding]:
        lead = next(iter(places.values()))[0]
        sides = self.reading.sides
        edge = first_failing(self.bench, sides, self._on, lead) if self.dates else undated(self.bench, sides)
        package = package_behind(self.bench, sides, self.trial, lead) if self.dates else None
        advice = f"It passes with {package.package}<{package.version}." if package else ""
        if ending_of(after.records[-1].observation.facts, lead).get("raised", {}).get("mixes_kerases"):
            advice = f"{two_kerases.EXPLANATION} {two_kerases.ADVICE}"
        for (file, line), tests in places.items():
            seen = result_of(after, tests[0])
            finding = Finding(
                file=file,
                line=line,
                kind="numbers" if seen.differs_from_reference else "failure",
                release=edge.after,
                gap=edge.gap,
                brought_by=package,
                advice=advice,
                basis="measured",
                detail=seen.detail,
                tests=tuple(test for test in tests if test != WHOLE)
                or (" ".join(shown_words(self.trial.case.command)),),
                cause=cause,
            )
            if first := parted.get(tests[0]):
                where = f"{first.in_words} The check that fails is at {finding.place}."
                finding = replace(
                    finding, file=first.module.name, line=first.node.lineno, advice=f"{where} {advice}".strip()
                )
            yield finding

    def _switches(
        self, before: TrialResult, after: TrialResult, broken: Sequence[str], findings: Sequence[Finding]
    ) -> Iterator[TriedSwitch]:
        """Tries the switches on the broken tests.

        A switch that installs nothing cannot bring a name back, so it is tried only while one of the unforeseen
        `findings` is not mended.
        """
        if not (broken and self.try_switches):
            return
        unforeseen = {test for finding in findings for test in finding.tests}
        is_open = bool(unforeseen)
        for switch in switches_for(after.trial.release):
            if switch.requirements or is_open:
                yield (tried := self._switch(switch, before, after, broken))
                is_open = is_open and any(test in unforeseen or test == WHOLE for test in tried.leaves)

    def _switch(self, switch: Switch, before: TrialResult, after: TrialResult, broken: Sequence[str]) -> TriedSwitch:
        result = self.bench.measurer.measure_one(switched(self._on(after.trial.release), switch))
        if not result.outcome.is_verdict:
            return TriedSwitch(switch, (), tuple(broken), (), result.observation.in_words)
        mends = tuple(test for test in broken if result_of(result, test).outcome is Outcome.PASS)
        harmed = (test for test in self._broken(before, result) if result_of(after, test).outcome is Outcome.PASS)
        return TriedSwitch(switch, mends, tuple(test for test in broken if test not in mends), tuple(harmed))

    def _with_a_stop(self, answer: Upgrade, before: TrialResult) -> Upgrade:
        """Adds the newest release on which a run shows that nothing breaks."""
        for place, release in enumerate(islice(self.reading.stops(answer.findings), _MAX_STOPS_TRIED + 1)):
            if place == _MAX_STOPS_TRIED:
                return replace(answer, newest_unchanged=None)
            result = self.bench.measurer.measure_one(self._on(release))
            if result.outcome.is_verdict and not (self._broken(before, result) or any(self._unchecked(before, result))):
                return replace(answer, newest_unchanged=release, newest_unchanged_basis="measured")
        return replace(answer, newest_unchanged=answer.from_, newest_unchanged_basis="measured")


def _explanation(foreseen: Sequence[Foreseen], frames: Sequence[tuple[str, int]], seen: Observation) -> Finding | None:
    """Returns the foreseen finding that is on a statement which the error passed through, and fits the error."""
    for frame in reversed(frames):
        there = [place for place in foreseen if (place.finding.file, place.statement) == frame and place.finding.breaks]
        named = (place for place in there if place.word in seen.detail)
        fitting = (place for place in there if _fits(place, seen))
        if found := next(named, None) or (next(fitting, None) if frame == frames[-1] else None):
            return found.finding
    return None


def _fits(foreseen: Foreseen, seen: Observation) -> bool:
    """Whether an error may be the one that was foreseen on its line, though it does not name it."""
    # A rule's example shows only one of the errors that it can give.
    if foreseen.finding.rule:
        return not foreseen.finding.is_silent and seen.outcome is Outcome.ERROR
    return seen.exception_name in foreseen.errors and seen.exception_name != "AttributeError"


def _with_moved_pins(answer: Upgrade, after: TrialResult) -> Upgrade:
    """Replaces the ranges that the index gave by the versions that the resolver chose."""
    moved = after.packages.moved if after.packages else ()
    changes = {change.name: change for change in answer.requirements}
    foreseen = {finding.api: finding for finding in answer.findings if finding.kind == "requirement"}
    findings = dict(foreseen)
    for pin in moved:
        changes[pin.name] = RequirementChange(pin.name, pin.before, pin.after, pin.reason)
        release = foreseen[pin.name].release if pin.name in foreseen else answer.to
        findings[pin.name] = requirement_finding(changes[pin.name], pin.origin, release, "measured")
    others = (finding for finding in answer.findings if finding.kind != "requirement")
    return replace(answer, requirements=tuple(changes.values()), findings=worst_first([*others, *findings.values()]))
