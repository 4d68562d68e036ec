"""Drives the pure bisection with real runs, over TensorFlow's releases or another package's."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from packaging.utils import canonicalize_name
from packaging.version import Version

from harness.commands.bisect.answer import Bisection
from harness.commands.bisect.conclusions import histories_of_tests, history
from harness.commands.bisect.prior import prior_for
from harness.commands.bisect.span import Bounds, Span, span_of
from harness.commands.common.workbench import Workbench, find_versions
from harness.errors import InputError, Interrupted
from harness.events import BoundaryFound
from harness.judge.criteria import OTHER_FAILURE, Criteria
from harness.judge.repeats import Runs
from harness.judge.too_old import refuse_faulty_target, refuse_unknown_api
from harness.measure.trial import Trial, TrialResult
from harness.model import Observation, Outcome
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
    criteria: Criteria
    exhaustive: bool
    flaky: bool


def bisect(bench: Workbench, request: BisectRequest, span: Span) -> Bisection:
    """Searches TensorFlow's releases."""
    bench.measurer.describe(bench.scenario)
    search = _ReleaseSearch(bench, request, span, bench.trial)
    search.recall()
    return search.run(_claimed_boundary(bench.scenario, span.tree))


def bisect_package(bench: Workbench, request: BisectRequest, bounds: Bounds, package: str, release: str) -> Bisection:
    """Searches another package's versions, with TensorFlow held at `release`."""
    trial, package = bench.trial(release), canonicalize_name(package)
    spec, versions = spec_on(trial.case, release), installable_versions(package, bench.packages(trial).python)
    if not versions:
        raise InputError(f"The package index has no package named '{package}'.", "Check the name after --package.")

    def find(text: str) -> str:
        if found := selector.find_version(text, versions):
            return found
        raise selector.no_such_version(text, versions, package)

    def trial_with(version: str) -> Trial:
        return replace(trial, swap=replace(spec, requirements=overlay(spec.requirements, [f"{package}=={version}"])))

    return _ReleaseSearch(bench, request, span_of(versions, bounds, find), trial_with, package, release).run()


def _claimed_boundary(scenario: Scenario, tree: Tree) -> tuple[str, ...]:
    """Returns the releases to try first: both sides of each change that the scenario's source claims."""
    claim, versions = scenario.claim, tree.versions
    changed = find_versions(claim.introduced + claim.fixed, versions)
    edges = [side for after in changed for side in (tree.parent.get(after), after) if side]
    bad, good = find_versions(claim.bad + claim.related, versions), find_versions(claim.good, versions)
    return tuple(edges or bad[:1] + good[:1])


@dataclass
class _ReleaseSearch:
    bench: Workbench
    request: BisectRequest
    span: Span
    trial_for: Callable[[str], Trial]
    package: str = "tensorflow"
    # The release that is held fixed, where another package's versions are searched.
    tensorflow: str | None = None

    def __post_init__(self) -> None:
        self.results: dict[str, TrialResult] = {}
        self.ruled_out: dict[str, Runs] = {}
        self.built: frozenset[str] = frozenset()
        self.announced: list[Boundary[str]] = []
        # The bug is claimed on another device, so this one is expected to pass.
        is_claimed_elsewhere = self.bench.scenario.claim.device not in (None, self.bench.trial().device)
        self.is_control = is_claimed_elsewhere and not self.tensorflow

    def recall(self) -> None:
        """Takes in what costs nothing: stored results, and the releases that the scenario rules out."""
        case = self.bench.scenario.primary
        for release in self.span.tree.versions:
            if not case.applies_to(release):
                reason = f"the scenario applies to releases {case.releases}"
                self.ruled_out[release] = [Observation(Outcome.UNSUPPORTED, reason)]
            elif result := self.bench.measurer.stored(self.trial_for(release)):
                self.results[release] = result
        self.built = self.bench.measurer.built_releases()

    @property
    def seen(self) -> dict[str, Runs]:
        return {**self.ruled_out, **{release: result.runs for release, result in self.results.items()}}

    def run(self, claimed: tuple[str, ...] = ()) -> Bisection:
        request, span, case = self.request, self.span, self.bench.scenario.primary
        bounds = tuple(filter(None, (span.good, span.bad)))
        control = self.is_control and not request.exhaustive
        plan = Plan(bounds + claimed, request.exhaustive, control, frozenset(self.seen), self.built)
        question = Question(span.tree, plan, request.criteria, request.flaky)
        if not self.tensorflow and Suite(question, self.seen).next_runs():
            question = replace(question, plan=replace(plan, prior=prior_for(case.scenario)))
        try:
            suite = self._search(question)
        except KeyboardInterrupt:
            if not self.announced:
                raise
            raise Interrupted(self._answer(Suite(question, self.seen), partial=True)) from None
        self._refuse_faulty_target()
        return self._answer(suite)

    def _search(self, question: Question) -> Suite:
        while wanted := (suite := Suite(question, self.seen)).next_runs():
            if self._contradiction(suite, final=False) or self._is_cut_off():
                break
            self._refuse_faulty_target()
            self._announce(suite)
            self._prefetch(question, wanted)
            trials = [replace(self.trial_for(version), runs=runs, fresh=True) for version, runs in wanted.items()]
            self.results.update(zip(wanted, self.bench.measurer.measure(trials), strict=True))
        return suite

    def _announce(self, suite: Suite) -> None:
        for change, tests in early.boundaries(suite).items():
            if change not in self.announced:
                self.announced.append(change)
                self.bench.progress.send(BoundaryFound(change.kind, change.before, change.after, tests))

    def _answer(self, suite: Suite, partial: bool = False) -> Bisection:
        request, span, scenario = self.request, self.span, self.bench.scenario
        conclusion = early.so_far(suite.conclude()) if partial else suite.conclude()
        labels = request.criteria.labels(self.seen)
        bound_fails_otherwise = any(labels.get(bound) == OTHER_FAILURE for bound in (span.good, span.bad) if bound)
        if conclusion.status == "unchanged" and not suite.has_several and bound_fails_otherwise:
            conclusion = replace(conclusion, status="inconclusive")
        judged = [verdict.observation for verdict in conclusion.releases.values() if verdict.label.is_verdict]
        refuse_unknown_api(scenario.primary.scenario, judged)
        # `blame` and `why` take releases, and not another package's versions.
        command = None if self.tensorflow else self.bench.command_line
        found, rate = history(conclusion, span.tree, self.results, self.package, command), conclusion.rate
        tests, groups = histories_of_tests(suite, span.tree, self.results, partial)
        if problem := self._contradiction(suite, final=True):
            tests, groups = {}, ()
            reached = {release: found.releases[release] for release in conclusion.releases}
            found = replace(found, status="inconclusive", transitions=(), releases=reached, affected=())
        final = [*found.transitions, *(change for test in tests.values() for change in test.transitions)]
        for change in self.announced:
            if not any(other.after == change.after for other in final):
                self.bench.progress.warn(f"Later runs did not bear out '{change.kind.title()} in {change.after}'.")
        return Bisection(
            **vars(found),
            package=self.package,
            tensorflow=self.tensorflow,
            control=self.is_control,
            claim=scenario.claim,
            checks_nothing=checks_nothing(scenario.primary),
            failure_rate=rate.estimate if rate else None,
            failure_runs=(rate.failures, rate.failures + rate.passes) if rate else None,
            confidence=conclusion.confidence,
            problem=problem,
            partial=partial,
            tests=tests,
            groups=groups,
            always_failing=tuple(suite.always_failing),
            flaky_tests=tuple(suite.flaky),
            match=request.criteria.match,
        )

    def _contradiction(self, suite: Suite, final: bool) -> str | None:
        """Returns why --good or --bad does not hold. With --flaky, a --bad that passes is judged only at the end."""
        for flag, release in (("good", self.span.good), ("bad", self.span.bad)):
            patient = flag == "bad" and self.request.flaky and not final
            if release and release in self.results and not patient:
                kinds = suite.kinds_on(release) - {"skip"}
                is_bad_outside = flag == "bad" and suite.has_several and self.results[release].outcome.is_bad
                if kinds and flag not in kinds and not is_bad_outside:
                    return f"--{flag} {release} is not {flag} here: {self.results[release].observation.in_words}"
        return None

    def _is_cut_off(self) -> bool:
        """Whether the network, the disk or a permission stopped every run. No other release would do better."""
        return len(self.results) > 1 and all(result.observation.is_cut_off for result in self.results.values())

    def _refuse_faulty_target(self) -> None:
        tried = sorted(self.results, key=Version)
        spine = [release for release in self.span.tree.spine if release not in self.ruled_out]
        if len(tried) > 1 and spine and {spine[0], spine[-1]} <= {*tried}:
            refuse_faulty_target(self.bench.scenario.name, [self.results[release].observation for release in tried])

    def _prefetch(self, question: Question, wanted: dict[str, int]) -> None:
        likely = likely_next(question.tree, question.criteria.labels(self.seen), question.plan, list(wanted))
        trials = map(self.trial_for, likely[: self.bench.jobs // 2])
        self.bench.measurer.prefetch([trial for trial in trials if not trial.swap])
