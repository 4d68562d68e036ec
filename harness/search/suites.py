"""Searches for every test of a suite in one pass over the releases."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from packaging.version import Version

from harness.judge import suites
from harness.judge.criteria import GOOD, OTHER_FAILURE, Criteria, Label
from harness.judge.repeats import summarise
from harness.model import Observation, Outcome
from harness.search import bisection
from harness.search.bisection import Conclusion, Question, Seen


@dataclass(frozen=True)
class _Test:
    seen: Seen
    labels: Mapping[str, Label]

    @property
    def passes(self) -> bool:
        return GOOD in self.labels.values()

    @property
    def fails(self) -> bool:
        return any(label.kind == "bad" or label == OTHER_FAILURE for label in self.labels.values())

    def leaves_doubt_on(self, release: str) -> bool:
        """Whether this release may hide the test's failure. Having no verdict after failing is no sign of a fix."""
        earlier = (label for other, label in self.labels.items() if Version(other) < Version(release))
        label = self.labels[release]
        return label == OTHER_FAILURE or (not label.is_verdict and any(other.kind == "bad" for other in earlier))


class Suite:
    """The runs so far, test by test. A target that is not a suite of several tests is searched as a whole."""

    def __init__(self, question: Question, seen: Seen) -> None:
        self._question = question
        self._seen = seen
        self._tests: dict[str, _Test] = {}
        # Most tests pass everywhere, and need to be thought about only once.
        alike: dict[object, _Test] = {}
        for test in suites.ids_in(run for runs in seen.values() for run in runs):
            own = {release: [suites.of_test(run, test) for run in runs] for release, runs in seen.items()}
            key = tuple((run.outcome, run.signature, run.detail, run.trail) for runs in own.values() for run in runs)
            if key not in alike:
                alike[key] = _Test(own, question.criteria.labels(own))
            self._tests[test] = alike[key]
        self.has_several = len(self._tests) > 1
        failing = {name: test for name, test in self._tests.items() if test.fails and self.has_several}
        # Settling one of these can take a hundred runs of the whole suite, so that waits for --flaky.
        candidates = {} if question.flaky else failing
        self.flaky = [name for name, test in candidates.items() if bisection.repeats_disagree(question, test.seen)]
        self.always_failing = [name for name, test in failing.items() if not test.passes and name not in self.flaky]
        self.changing = [name for name, test in failing.items() if test.passes and name not in self.flaky]

    def next_runs(self) -> dict[str, int]:
        question = replace(self._question, plan=replace(self._question.plan, hunts=False))
        followed = {id(test): test for test in map(self._tests.__getitem__, self.changing + self.always_failing)}
        wanted: dict[str, int] = {}
        for test in followed.values():
            for release, runs in bisection.next_runs(question, test.seen).items():
                wanted[release] = max(runs, wanted.get(release, 0))
        return wanted or bisection.next_runs(*self._overall())

    def conclusions(self) -> dict[str, Conclusion]:
        distinct = {id(test): test for test in self._tests.values()}
        found = {key: bisection.conclude(self._question, test.seen) for key, test in distinct.items()}
        unsettled = {
            name: replace(found[id(self._tests[name])], status="inconclusive", transitions=[]) for name in self.flaky
        }
        return {name: found[id(test)] for name, test in self._tests.items()} | unsettled

    def conclude(self) -> Conclusion:
        """Concludes for the suite as a whole, without the tests that fail on every release tried."""
        found = bisection.conclude(*self._overall())
        if not self.has_several:
            return found
        own = [bisection.conclude(self._question, self._tests[name].seen) for name in self.changing]
        if found.status == "unchanged" and (own or self.flaky):
            found = replace(found, status="changed" if any(test.transitions for test in own) else "inconclusive")
        weakest = min((test for test in own if test.rate), key=lambda test: test.confidence or 0, default=found)
        return replace(found, rate=weakest.rate, confidence=weakest.confidence)

    def kinds_on(self, release: str) -> set[str]:
        if not self.has_several:
            return {self._question.criteria.labels(self._seen)[release].kind}
        return {test.labels[release].kind for name, test in self._tests.items() if name != suites.OUTSIDE}

    def _overall(self) -> tuple[Question, Seen]:
        """Returns the question and the runs with the tests summed up, as if the suite were one target."""
        if not self.has_several:
            return self._question, self._seen
        passing = [name for name, test in self._tests.items() if not test.fails and name != suites.OUTSIDE]
        passing = [name for name in passing if self._tests[name].passes]
        counted = self.changing or passing or self.always_failing or list(self._tests)
        plan = replace(self._question.plan, hunts=not self.changing)
        question = Question(self._question.tree, plan, Criteria(), self._question.flaky and not self.changing)
        summed = {}
        for release, runs in self._seen.items():
            total = self._sum(counted, release)
            summed[release] = [replace(total, forked=run.forked) for run in runs]
        return question, summed

    def _sum(self, names: list[str], release: str) -> Observation:
        tests = {name: self._tests[name] for name in names}
        bad = {name: test for name, test in tests.items() if test.labels[release].kind == "bad"}
        if bad:
            failures = {name: summarise(test.seen[release]) for name, test in bad.items()}
            name, first = next(iter(failures.items()))
            several = f"{len(bad)} tests failed; first, {name}: " if len(bad) > 1 else ""
            return replace(suites.combined(failures), detail=several + first.detail, lacks="", tests={})
        doubtful = [test for test in tests.values() if test.leaves_doubt_on(release)]
        if not doubtful and any(test.labels[release] == GOOD for test in tests.values()):
            return Observation(Outcome.PASS)
        seen = summarise((doubtful or list(tests.values()))[0].seen[release])
        return Observation(Outcome.UNSUPPORTED, seen.detail) if seen.outcome.is_verdict else seen
