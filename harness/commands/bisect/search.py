"""Drives the pure bisection with real runs, over TensorFlow's releases or another package's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from packaging.utils import canonicalize_name
from packaging.version import Version

from harness.commands.bisect.answer import Bisection
from harness.commands.bisect.histories import histories_of_tests, history
from harness.commands.bisect.prior import prior_for
from harness.commands.bisect.span import Bounds, Span, span_of
from harness.commands.common.command_line import CommandLine
from harness.errors import InputError, Interrupted
from harness.events import BoundaryFound
from harness.judge.criteria import OTHER_FAILURE, Criteria
from harness.judge.repeats import Runs
from harness.judge.too_old import refuse_faulty_target, refuse_unknown_api
from harness.measure.measurer import Measurer
from harness.measure.packages import PackageChooser
from harness.measure.trial import Trial, TrialResult
from harness.model import Device, Observation, Outcome
from harness.progress import Progress
from harness.releases import selector
from harness.releases.index import installable_versions
from harness.search import early
from harness.search.bisection import Question
from harness.search.boundary import Boundary
from harness.search.probes import Plan, likely_next
from harness.search.suites import Suite
from harness.search.tree import Tree
from harness.targets.adjust import overlay, spec_on
from harness.targets.analysis import checks_nothing
from harness.targets.case import Scenario


@dataclass(frozen=True)
class BisectRequest:
    scenario: Scenario
    device: Device
    criteria: Criteria
    exhaustive: bool
    flaky: bool
    jobs: int
    progress: Progress


def bisect(measurer: Measurer, request: BisectRequest, span: Span, command: CommandLine) -> Bisection:
    scenario = request.scenario
    measurer.describe(scenario)
    search = _ReleaseSearch(measurer, request, span, lambda release: Trial(scenario.primary, release, request.device))
    search.recall()
    is_control = scenario.claim.device not in (None, request.device)
    return search.run("tensorflow", _claimed_boundary(scenario, span.tree), is_control, command)


def bisect_package(
    measurer: Measurer, packages: PackageChooser, request: BisectRequest, bounds: Bounds, package: str, release: str
) -> Bisection:
    """Another package's versions, with TensorFlow fixed."""
    trial, package = Trial(request.scenario.primary, release, request.device), canonicalize_name(package)
    spec, versions = spec_on(trial.case, release), installable_versions(package, packages(trial).python)
    if not versions:
        raise InputError(f"The package index has no package named '{package}'.", "Check the name after --package.")

    def find(text: str) -> str:
        if found := selector.find_version(text, versions):
            return found
        raise selector.no_such_version(text, versions, package)

    def trial_with(version: str) -> Trial:
        return replace(trial, swap=replace(spec, requirements=overlay(spec.requirements, [f"{package}=={version}"])))

    search = _ReleaseSearch(measurer, request, span_of(versions, bounds, find), trial_with, release)
    return search.run(package)


def _claimed_boundary(scenario: Scenario, tree: Tree) -> tuple[str, ...]:
    def found(texts: Sequence[str]) -> list[str]:
        return list(filter(None, (selector.find_version(text, tree.versions) for text in texts)))

    claim = scenario.claim
    edges = [
        side for after in found(claim.introduced + claim.fixed) for side in (tree.parent.get(after), after) if side
    ]
    return tuple(edges or found(claim.bad + claim.related)[:1] + found(claim.good)[:1])


class _ReleaseSearch:
    def __init__(
        self,
        measurer: Measurer,
        request: BisectRequest,
        span: Span,
        trial_for: Callable[[str], Trial],
        fixed: str | None = None,
    ) -> None:
        """`fixed` is the TensorFlow release, where another package's versions are searched."""
        self.fixed = fixed
        self.measurer = measurer
        self.request = request
        self.span = span
        self.trial_for = trial_for
        self.cells: dict[str, TrialResult] = {}
        self.declared: dict[str, Runs] = {}
        self.built: frozenset[str] = frozenset()
        self.announced: list[Boundary[str]] = []

    def recall(self) -> None:
        """Start from what costs nothing: stored results, and the releases that the scenario rules out."""
        case = self.request.scenario.primary
        for release in self.span.tree.versions:
            if not case.applies_to(release):
                reason = f"the scenario applies to releases {case.releases}"
                self.declared[release] = [Observation(Outcome.UNSUPPORTED, reason)]
            elif cell := self.measurer.stored(self.trial_for(release)):
                self.cells[release] = cell
        self.built = self.measurer.built_releases()

    @property
    def seen(self) -> dict[str, Runs]:
        return {**self.declared, **{release: cell.runs for release, cell in self.cells.items()}}

    def run(
        self, package: str, claimed: tuple[str, ...] = (), is_control: bool = False, command: CommandLine | None = None
    ) -> Bisection:
        request, span, case = self.request, self.span, self.request.scenario.primary
        bounds = tuple(filter(None, (span.good, span.bad)))
        control = is_control and not request.exhaustive
        plan = Plan(bounds + claimed, request.exhaustive, control, frozenset(self.seen), self.built)
        question = Question(span.tree, plan, request.criteria, request.flaky)
        if package == "tensorflow" and Suite(question, self.seen).next_runs():
            question = replace(question, plan=replace(plan, prior=prior_for(case.scenario)))
        try:
            suite = self._search(question)
        except KeyboardInterrupt:
            if not self.announced:
                raise
            raise Interrupted(self._answer(Suite(question, self.seen), package, is_control, command, True)) from None
        self._refuse_faulty_target()
        return self._answer(suite, package, is_control, command)

    def _search(self, question: Question) -> Suite:
        while wanted := (suite := Suite(question, self.seen)).next_runs():
            if self._contradiction(suite, final=False) or self._is_cut_off():
                break
            self._refuse_faulty_target()
            self._announce(suite)
            self._prefetch(question, wanted)
            trials = [replace(self.trial_for(version), runs=runs, fresh=True) for version, runs in wanted.items()]
            self.cells.update(zip(wanted, self.measurer.measure(trials), strict=True))
        return suite

    def _announce(self, suite: Suite) -> None:
        for change, tests in early.boundaries(suite).items():
            if change not in self.announced:
                self.announced.append(change)
                self.request.progress.send(BoundaryFound(change.kind, change.before, change.after, tests))

    def _answer(
        self, suite: Suite, package: str, is_control: bool, command: CommandLine | None, partial: bool = False
    ) -> Bisection:
        request, span, case = self.request, self.span, self.request.scenario.primary
        bounds = (span.good, span.bad)
        finding = early.so_far(suite.conclude()) if partial else suite.conclude()
        labels = request.criteria.labels(self.seen)
        if (
            finding.status == "unchanged"
            and not suite.has_several
            and OTHER_FAILURE in map(labels.get, filter(None, bounds))
        ):
            finding = replace(finding, status="inconclusive")
        refuse_unknown_api(
            case.scenario, [one.observation for one in finding.releases.values() if one.label.is_verdict]
        )
        found, rate = history(finding, span.tree, self.cells, package, command), finding.rate
        tests, groups = histories_of_tests(suite, span.tree, self.cells, partial)
        if problem := self._contradiction(suite, final=True):
            tests, groups = {}, ()
            reached = {release: found.releases[release] for release in finding.releases}
            found = replace(found, status="inconclusive", transitions=(), releases=reached, affected=())
        standing = {
            one.after for changes in (found.transitions, *(t.transitions for t in tests.values())) for one in changes
        }
        for change in self.announced:
            if change.after not in standing:
                request.progress.warn(f"Later runs did not bear out '{change.kind.title()} in {change.after}'.")
        return Bisection(
            **vars(found),
            **{name: getattr(case, name) for name in ("scenario", "variant", "label", "context")},
            params=case.shown_params,
            package=package,
            tensorflow=self.fixed,
            device=request.device,
            control=is_control,
            claim=request.scenario.claim,
            exhaustive=request.exhaustive,
            checks_nothing=checks_nothing(case),
            failure_rate=rate.estimate if rate else None,
            failure_runs=(rate.failures, rate.failures + rate.passes) if rate else None,
            confidence=finding.confidence,
            problem=problem,
            partial=partial,
            tests=tests,
            groups=groups,
            always_failing=tuple(suite.always_failing),
            flaky_tests=tuple(suite.flaky),
            match=request.criteria.match,
        )

    def _contradiction(self, suite: Suite, final: bool) -> str | None:
        """A passing --bad may be a flaky bug's lucky run, so with --flaky it is judged only at the end."""
        for flag, release in (("good", self.span.good), ("bad", self.span.bad)):
            patient = flag == "bad" and self.request.flaky and not final
            if release and release in self.cells and not patient:
                kinds = suite.kinds_on(release) - {"skip"}
                is_bad_outside = flag == "bad" and suite.has_several and self.cells[release].outcome.is_bad
                if kinds and flag not in kinds and not is_bad_outside:
                    return f"--{flag} {release} is not {flag} here: {self.cells[release].observation.in_words}"
        return None

    def _is_cut_off(self) -> bool:
        """By the network, the disk or a permission, which no other release will mend."""
        signatures = [cell.observation.signature for cell in self.cells.values()]
        return len(signatures) > 1 and all(signature.startswith("outside: ") for signature in signatures)

    def _refuse_faulty_target(self) -> None:
        tried = sorted(self.cells, key=Version)
        spine = [release for release in self.span.tree.spine if release not in self.declared]
        if len(tried) > 1 and spine and {spine[0], spine[-1]} <= {*tried}:
            refuse_faulty_target(self.request.scenario.name, [self.cells[release].observation for release in tried])

    def _prefetch(self, question: Question, wanted: dict[str, int]) -> None:
        likely = likely_next(question.tree, question.criteria.labels(self.seen), question.plan, list(wanted))
        trials = map(self.trial_for, likely[: self.request.jobs // 2])
        self.measurer.prefetch([trial for trial in trials if not trial.swap])
