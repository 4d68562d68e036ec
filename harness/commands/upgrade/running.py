"""What an upgrade does break: the project's tests on both releases, joined to what reading it foresaw."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from harness.commands.common.switches import Switch, switched, switches_for
from harness.commands.compare.changes import changes_of_tests
from harness.commands.compare.unchecked import unchecked
from harness.commands.upgrade.answer import RequirementChange, TriedSwitch, Upgrade
from harness.commands.upgrade.findings import Finding, UncheckedCode, worst_first
from harness.commands.upgrade.reading import Foreseen, StaticCheck, requirement_finding
from harness.judge import suites
from harness.judge.criteria import Criteria
from harness.judge.exceptions import users_frames
from harness.measure.measurer import Measurer
from harness.measure.trial import Trial, TrialResult, tests_in
from harness.model import Observation, Outcome
from harness.scan.move import path_between
from harness.search.bisection import CONFIRMING_RUNS
from harness.search.boundary import Boundary, Side
from harness.search.narrowing import narrow
from harness.targets.case_secrets import shown_words
from harness.text import shorten

# Each is a run of the whole suite.
_MAX_STOPS_TRIED = 3
# Stands for a command that is no suite.
_WHOLE = "(the command)"


def _of(cell: TrialResult, test: str) -> Observation:
    return (cell if test == _WHOLE else cell.only(test)).observation


def began(measurer: Measurer, trial: Trial, path: Sequence[str], test: str = _WHOLE) -> Boundary[str]:
    """The first release with the last one's failure. One that fails in another way cannot tell."""
    last = _of(measurer.measure_one(trial), test)

    def side(release: str) -> Side:
        seen = _of(measurer.measure_one(replace(trial, release=release)), test)
        # Keras rewords its errors from version to version, so the same statement is enough.
        is_alike = seen.outcome.is_bad and (
            suites.reason(seen) == suites.reason(last) or seen.trail == last.trail != ()
        )
        return "before" if seen.outcome is Outcome.PASS else "after" if is_alike else None

    return narrow(path, side)


@dataclass(frozen=True)
class RunningCheck:
    measurer: Measurer
    reading: StaticCheck
    # On the release that is moved to.
    trial: Trial
    releases: Sequence[str]
    try_switches: bool

    def added_to(self, answer: Upgrade) -> Upgrade:
        answer = replace(answer, ran=tuple(shown_words(self.trial.case.command)))
        ends = [replace(self.trial, release=release) for release in self.reading.between]
        refused = next(filter(self.measurer.cannot_install, ends), None)
        for trial in [refused] if refused else ends:
            cell = self.measurer.measure_one(trial)
            passes = any(seen.outcome is Outcome.PASS for seen in (cell.observation, *cell.observation.tests.values()))
            if refused or not (passes or trial is ends[1]) or not cell.outcome.is_verdict:
                problem = f"on {trial.release}, {shorten(cell.observation.in_words, 700)}"
                return replace(answer, problem=problem)
        before, after = self.measurer.measure(ends)
        if self._broken(before, after):
            before, after = self.measurer.measure([replace(end, runs=CONFIRMING_RUNS) for end in ends])
        broken = self._broken(before, after)
        explained, unforeseen = self._joined(after, broken)
        findings = [
            replace(one, basis="measured", tests=tuple(explained[one])) if one in explained else one
            for one in answer.findings
        ]
        answer = replace(
            _with_moved_pins(replace(answer, findings=(*findings, *unforeseen)), after),
            tests=tuple(changes_of_tests(Criteria(), before, after)),
            unchecked=tuple(self._unchecked(before, after)),
            switches=tuple(self._switches(before, after, broken, {t for one in unforeseen for t in one.tests})),
        )
        return self._with_a_stop(answer, before)

    def _unchecked(self, before: TrialResult, after: TrialResult) -> Iterator[UncheckedCode]:
        reasons = [(one.test, one.reason) for one in unchecked(Criteria(), before, after)]
        for test in tests_in([before, after]) or [_WHOLE]:
            if (_of(before, test).outcome, _of(after, test).outcome) == (Outcome.PASS, Outcome.FLAKY):
                reasons.append((test, f"on {after.trial.release}, {_of(after, test).detail}"))
        for test, reason in reasons:
            yield UncheckedCode(self._file_of(test), None, f"{test}: {reason}" if test else reason)

    def _broken(self, before: TrialResult, after: TrialResult) -> list[str]:
        """A flaky test is not the upgrade's doing, unless it fails every time."""
        pairs = ((test, _of(before, test), _of(after, test)) for test in tests_in([before, after]) or [_WHOLE])
        return [
            t
            for t, old, new in pairs
            if old.outcome is Outcome.PASS and new.outcome.is_bad and new.outcome is not Outcome.FLAKY
        ]

    def _joined(self, after: TrialResult, broken: Sequence[str]) -> tuple[dict[Finding, list[str]], list[Finding]]:
        explained: dict[Finding, list[str]] = {}
        causes: dict[str, dict[tuple[str, int | None], list[str]]] = {}
        facts = after.records[-1].observation.facts
        for test in broken:
            seen, frames = _of(after, test), users_frames(facts, test)
            if foreseen := _explanation(self.reading.foreseen, frames, seen):
                explained.setdefault(foreseen, []).append(test)
            else:
                place = frames[-1] if frames else (self._file_of(test), None)
                causes.setdefault(suites.reason(seen), {}).setdefault(place, []).append(test)
        return explained, [one for cause in causes.items() for one in self._failures(after, *cause)]

    def _file_of(self, test: str) -> str:
        case = self.trial.case
        return next((name for name in (test.partition("::")[0], *case.command) if name in case.files), "")

    def _failures(
        self, after: TrialResult, cause: str, places: Mapping[tuple[str, int | None], Sequence[str]]
    ) -> Iterator[Finding]:
        lead = next(iter(places.values()))[0]
        edge = began(self.measurer, self.trial, path_between(self.releases, *self.reading.between), lead)
        for (file, line), tests in places.items():
            seen = _of(after, tests[0])
            yield Finding(
                file=file,
                line=line,
                kind="numbers" if seen.signature.startswith("wrong against") else "failure",
                release=edge.after,
                gap=edge.gap,
                basis="measured",
                detail=seen.detail,
                tests=tuple(test for test in tests if test != _WHOLE)
                or (" ".join(shown_words(self.trial.case.command)),),
                cause=cause,
            )

    def _switches(
        self, before: TrialResult, after: TrialResult, broken: Sequence[str], unforeseen: set[str]
    ) -> Iterator[TriedSwitch]:
        """A switch that installs nothing cannot bring a name back, so it waits for a failure that is not foreseen."""
        is_open = bool(unforeseen)
        for switch in switches_for(after.trial.release) if broken and self.try_switches else ():
            if switch.requirements or is_open:
                yield (tried := self._switch(switch, before, after, broken))
                is_open &= any(test in unforeseen or test == _WHOLE for test in tried.leaves)

    def _switch(self, switch: Switch, before: TrialResult, after: TrialResult, broken: Sequence[str]) -> TriedSwitch:
        cell = self.measurer.measure_one(switched(self.trial, switch))
        if not cell.outcome.is_verdict:
            return TriedSwitch(switch, (), tuple(broken), (), cell.observation.in_words)
        mends = tuple(test for test in broken if _of(cell, test).outcome is Outcome.PASS)
        harmed = (test for test in self._broken(before, cell) if _of(after, test).outcome is Outcome.PASS)
        return TriedSwitch(switch, mends, tuple(test for test in broken if test not in mends), tuple(harmed))

    def _with_a_stop(self, answer: Upgrade, before: TrialResult) -> Upgrade:
        for place, release in enumerate(islice(self.reading.stops(answer.findings), _MAX_STOPS_TRIED + 1)):
            if place == _MAX_STOPS_TRIED:
                return replace(answer, newest_unchanged=None)
            cell = self.measurer.measure_one(replace(self.trial, release=release))
            if cell.outcome.is_verdict and not (self._broken(before, cell) or any(self._unchecked(before, cell))):
                return replace(answer, newest_unchanged=release, newest_unchanged_basis="measured")
        return replace(answer, newest_unchanged=answer.from_, newest_unchanged_basis="measured")


def _explanation(foreseen: Sequence[Foreseen], frames: Sequence[tuple[str, int]], seen: Observation) -> Finding | None:
    """It must be on a statement that the error passed through, and the error must be about it."""
    for frame in reversed(frames):
        there = [one for one in foreseen if (one.finding.file, one.statement) == frame and one.finding.breaks]
        is_call = seen.signature.startswith(("error TypeError", "error ValueError"))
        is_name = seen.signature.startswith(("error ImportError", "error ModuleNotFoundError"))
        named = (one for one in there if one.word in seen.detail)
        fitting = (one for one in there if (is_call if one.finding.kind == "argument" else is_name))
        if found := next(named, None) or (next(fitting, None) if frame == frames[-1] else None):
            return found.finding
    return None


def _with_moved_pins(answer: Upgrade, after: TrialResult) -> Upgrade:
    """The resolver's versions take the place of the ranges that the index gave."""
    moved = after.packages.moved if after.packages else ()
    changes = {one.name: one for one in answer.requirements}
    foreseen = {one.api: one for one in answer.findings if one.kind == "requirement"}
    findings = dict(foreseen)
    for pin in moved:
        changes[pin.name] = RequirementChange(pin.name, pin.before, pin.after, pin.reason)
        release = foreseen[pin.name].release if pin.name in foreseen else answer.to
        findings[pin.name] = requirement_finding(changes[pin.name], pin.origin, release, "measured")
    others = (one for one in answer.findings if one.kind != "requirement")
    return replace(answer, requirements=tuple(changes.values()), findings=worst_first([*others, *findings.values()]))
