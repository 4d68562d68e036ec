"""The result of `bisect`."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from harness.atlas.entries import PackageVersion
from harness.commands.bisect.history import GroupOfTests, History, HistoryOfTest
from harness.commands.common.answer import NO_ANSWER, Measured
from harness.commands.common.runs import SUGGEST_SAME_AS
from harness.document import Command, Paragraph, Part
from harness.model import NO_GPU, Device
from harness.search.bisection import BLIND_RUNS
from harness.search.boundary import Boundary
from harness.search.culprit import USUAL_SUSPECTS
from harness.search.tree import line_of
from harness.targets.case import Claim
from harness.text import counted, listed, shorten, some_tests

_MAX_GROUPS = 12
_PARTIAL = "A partial answer. Second runs, patches and other changes may be missing; the same command finishes it."
_SUGGEST_BAD_OUTPUT = (
    "--match looks only at runs that fail. To follow a message that a passing run prints: --bad-output."
)


@dataclass(frozen=True)
class NightlyBoundary(Boundary[str]):
    compare_url: str
    # "nightly", "candidate" or "release": the finest builds that hold the change between them.
    resolution: str
    note: str = ""
    commits: tuple[str, ...] = ()
    candidates: Boundary[str] | None = None
    # For a suite: the test that was followed.
    test: str | None = None


@dataclass(frozen=True)
class TodaysCheck:
    """What a bad release did with the dependencies that an install gets now."""

    release: str
    # None where the run gave no verdict.
    is_mended: bool | None
    # The one package that is enough, and its first version that is.
    fixed_by: PackageVersion | None
    keras: str | None
    detail: str

    def parts(self) -> Paragraph:
        subject = f"today's dependencies{f' (Keras {self.keras})' if self.keras else ''}"
        if self.is_mended is None:
            return [f"With {subject}, {self.release} gave no verdict: {shorten(self.detail, 200)}"]
        if not self.is_mended:
            return [f"With {subject}, {self.release} still fails."]
        if not self.fixed_by:
            return [f"With {subject}, {self.release} passes. No one package was found that is enough alone."]
        return [
            f"You can stay on {self.release}: it passes with {subject}. {self.fixed_by} is the first that mends it.",
            Command("To mend it", shlex.join(["pip", "install", self.fixed_by.requirement])),
        ]


@dataclass(frozen=True, kw_only=True)
class Bisection(History, Measured):
    scenario: str = ""
    variant: str = ""
    params: Mapping[str, Any] = field(default_factory=dict)
    label: str = ""
    # The options that changed the runs, in words.
    context: tuple[str, ...] = ()
    # The package whose versions were searched. If that is not TensorFlow, the release that was held fixed.
    package: str = "tensorflow"
    tensorflow: str | None = None
    device: Device | None = None
    machine: str = ""
    # The claim is about another device, so these runs only show that this one is unaffected.
    control: bool = False
    claim: Claim = field(default_factory=Claim)
    exhaustive: bool = False
    checks_nothing: bool = False
    # Only where repeats disagreed, or with --flaky. `failure_runs` is (failed, all).
    failure_rate: float | None = None
    failure_runs: tuple[int, int] | None = None
    confidence: float | None = None
    # Why the bounds that were given do not hold, if they do not.
    problem: str | None = None
    # The search was interrupted: there may be more transitions, and these may lack their second runs.
    partial: bool = False
    nightly: NightlyBoundary | None = None
    nightlies: tuple[NightlyBoundary, ...] = ()
    match: str = ""
    # For a suite. The fields above leave out the tests that fail on every release tried, and the flaky ones.
    tests: Mapping[str, HistoryOfTest] = field(default_factory=dict)
    groups: tuple[GroupOfTests, ...] = ()
    always_failing: tuple[str, ...] = ()
    flaky_tests: tuple[str, ...] = ()
    # None where nothing is bad, or today's dependencies are those that were already tried.
    today: TodaysCheck | None = None

    def _status(self) -> int:
        return NO_ANSWER if self.status == "inconclusive" else 0

    def _rows(self) -> Iterable[object]:
        return [{"release": release, **vars(standing)} for release, standing in self.releases.items()]

    def _names_unmeasured_devices(self) -> bool:
        return self.control

    def _paragraphs(self) -> Iterator[Paragraph]:
        subject = f", {self.package} versions on TensorFlow {self.tensorflow}" if self.tensorflow else ""
        yield [f"{self.label} on {str(self.device).upper()}{subject}"]
        yield [_PARTIAL if self.partial else ""]
        if self.problem:
            yield [f"No answer: {self.problem}", "Correct that bound, or leave it out: bisect needs none."]
        elif self.groups:
            yield from self._groups()
        else:
            needs_a_reference = self.checks_nothing and self.status == "unchanged" and not self.affected
            sentences = self._control() if self.control else self._sentences()
            yield [*sentences, SUGGEST_SAME_AS if needs_a_reference else ""]
            yield list(self._failures())
            yield list(self._untested())
            yield [_SUGGEST_BAD_OUTPUT if self.match and not self.affected else ""]
        yield self.today.parts() if self.today else []
        yield list(self._left_out())
        yield list(self._added())
        yield from map(_narrowed, self.nightlies)
        yield list(self._what_else_changed())
        yield list(self._basis())
        commands = (change.why_command for change in self.transitions if change.why_command and not change.gap)
        yield [Command("To repeat", self.command), Command("To find the function", next(commands, ""))]

    def _groups(self) -> Iterator[Paragraph]:
        changed = sum(len(group.tests) for group in self.groups)
        yield [f"{changed} of {len(self.tests)} tests passed on some releases and failed on others."]
        for group in self.groups[:_MAX_GROUPS]:
            yield [f"{some_tests(group.tests)}:", *group._sentences(), *group._failures(), *group._untested()]
        if rest := [test for group in self.groups[_MAX_GROUPS:] for test in group.tests]:
            yield [f"--json has the histories of the rest: {some_tests(rest)}."]

    def _left_out(self) -> Iterator[str]:
        if self.always_failing and not self.problem:
            yield f"Failing on every release tried: {some_tests(self.always_failing)}."
        if self.flaky_tests:
            yield f"Flaky, so without an answer: {some_tests(self.flaky_tests)}. --flaky repeats until there is one."

    def _added(self) -> Iterator[str]:
        """Yields, for each package that --with named, its versions on the releases beside a change."""
        sides = {side for change in self.transitions for side in (change.before, change.after)}
        used: dict[str, dict[str, list[str]]] = {}
        for release, standing in self.releases.items():
            if release in sides or not sides:
                for name, version in standing.added.items():
                    used.setdefault(name, {}).setdefault(version, []).append(release)
        if len(used) > _MAX_GROUPS:
            return
        for name, versions in used.items():
            parts = (f"{version} on {listed(releases)}" for version, releases in versions.items())
            yield f"With {name} {'; '.join(parts)}."

    def _control(self) -> Iterator[str]:
        """Yields the sentences for a bug that is claimed on another device than the one that was measured."""
        passing = [release for release in self._with_verdict("good") if self.releases[release].basis == "measured"]
        shown = listed(passing) if len(passing) < 6 else f"{len(passing)} releases, {passing[0]} to {passing[-1]}"
        other, here = str(self.claim.device).upper(), str(self.device).upper()
        why = NO_GPU if self.not_measured else f"--device {self.device} was given"
        yield f"The {other} was not measured here: {why}."
        if passing:
            yield f"The {here} control passes on {shown}. That says nothing about the {other}."
        if bad := self._with_verdict("bad"):
            yield f"The {here} control itself fails on {self._span(bad)}."
        if self.claim.text:
            yield f"The source claims, unverified here: {self.claim.text}"
        if self.claim.hardware:
            yield f"To see it takes {self.claim.hardware}"

    def _what_else_changed(self) -> Iterator[Part]:
        changes = [change for change in self.transitions if change.kind != "changed" and change.also_changed]
        # A patch release changes the fewest packages, but the trunk's edge is the one that people cross.
        on_trunk = [change for change in changes if line_of(change.before) != line_of(change.after)]
        for change in on_trunk or changes:
            others = change.also_changed
            named = [other for other in others if other.package in (*USUAL_SUSPECTS, "cudatoolkit")] or others[:3]
            rest = [counted(len(others) - len(named), "other package")] if len(others) > len(named) else []
            yield f"Also changed from {change.before} to {change.after}: {listed([*named, *rest])}."
            yield Command("To find the culprit", change.blame_command or "")

    def _basis(self) -> Iterator[str]:
        """Yields the sentences that say what was measured, and what could have been missed."""
        tried = {release: standing.source for release, standing in self.releases.items() if standing.source}
        for heading, is_published in (("Measured", False), ("From published results, not run here", True)):
            if group := [release for release, source in tried.items() if (source == "published") == is_published]:
                yield f"{heading}: {', '.join(group) if len(group) < 22 else counted(len(group), 'release')}."
        yield f"On {self.machine} ({'; '.join(self.context) or 'each release with the dependencies of its day'})."
        if self.failure_runs:
            shown = "{} of {} runs".format(*self.failure_runs) + f" ({self.failure_rate:.0%})"
            yield f"Bad releases failed {shown}. Confidence that no good release is bad: {self.confidence:.1%}."
        elif self.confidence is not None:
            yield (
                f"No failure in {BLIND_RUNS} runs of each. A bug that shows one time in five would have been seen "
                f"with {self.confidence:.0%} confidence."
            )
        elif self.transitions and not self.partial:
            yield "Both sides of each change were confirmed by a second fresh run."
        inferred = sum(standing.basis == "inferred" and bool(standing.verdict) for standing in self.releases.values())
        if inferred and not self.problem:
            missed = (
                "Only a change that is made and undone within one line's patches could have been missed."
                if self.exhaustive
                else "A bug that came and went between measured releases, or a fix in a patch release that was not "
                "tried, could have been missed; --all tries both ends of every line."
            )
            yield f"Inferred from their neighbours: {inferred} more. {missed}"


def _narrowed(found: NightlyBoundary) -> Paragraph:
    what = {"nightly": "adjacent nightlies", "candidate": "builds", "release": "releases"}[found.resolution]
    return [
        f"The change lies between the {what} {found.before} and {found.after}.",
        f"Between them, {listed(found.gap)} could not be tested or behaved like neither." if found.gap else "",
        found.note,
        f"The test that was followed is {found.test}." if found.test else "",
        Command("Commits", found.compare_url),
    ]
