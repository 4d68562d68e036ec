"""Decides whether one target accepts a release, given what the target did on the other releases."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from harness.judge.criteria import GOOD, OTHER_FAILURE, Criteria, Label
from harness.judge.suites import OUTSIDE, reason
from harness.measure.measurer import Measurer
from harness.measure.trial import Trial, TrialResult, labels_of, tests_in
from harness.releases.selector import last_patches


def _fails(label: Label) -> bool:
    return label.kind == "bad" or label == OTHER_FAILURE


class Acceptance:
    def __init__(
        self, measurer: Measurer, criteria: Criteria, releases: Sequence[str], trial_on: Callable[[str], Trial]
    ) -> None:
        """Takes the releases that could be pinned, oldest first, and a way to make the target's trial on each."""
        self._measurer = measurer
        self._criteria = criteria
        self._releases = releases
        self._trial_on = trial_on
        self.seen: dict[str, TrialResult] = {}
        # The tests that were ignored on the last accepted release, because they fail on every release that was tried.
        self.left_out: list[str] = []

    def measure(self, release: str) -> TrialResult:
        self.seen[release] = self._measurer.measure_one(self._trial_on(release))
        return self.seen[release]

    def is_good(self, trial: Trial, runs: int) -> bool:
        return not self.objection(self._measurer.measure_one(replace(trial, fresh=True, runs=runs)))

    def objection(self, result: TrialResult) -> TrialResult | None:
        """Returns the result, or the tests in it, that rule the release out. None means that it is accepted."""
        tests = tests_in([result, *self.seen.values()])
        if len(tests) < 2 or not result.observation.tests:
            return None if labels_of(self._criteria, [result, *self.seen.values()])[0] == GOOD else result
        while True:
            histories = {test: self._history(test, result) for test in tests}
            # A test that failed elsewhere and was skipped here has not been shown to pass.
            open_tests = [test for test, labels in histories.items() if labels[0] != GOOD and any(map(_fails, labels))]
            objections = [test for test in open_tests if GOOD in histories[test] or not _fails(histories[test][0])]
            if objections or not any(labels[0] == GOOD for test, labels in histories.items() if test != OUTSIDE):
                return result.only(*objections)
            is_progress = any(labels[0] == GOOD and any(map(_fails, labels)) for labels in histories.values())
            if not open_tests or not (witness := self._next_witness(open_tests, is_progress)):
                self.left_out = open_tests
                return None
            self.measure(witness)

    def _history(self, test: str, result: TrialResult) -> list[Label]:
        """Returns a test's label in this result, and then in each of the others that were seen."""
        return labels_of(self._criteria, (other.only(test) for other in (result, *self.seen.values())))

    def _next_witness(self, failing: Sequence[str], is_progress: bool) -> str | None:
        """Returns another release to try before the failing tests are ignored, or None.

        The ends of the range are enough if they fail alike, and some other test was mended.
        """
        ways = (
            {reason(seen) for result in self.seen.values() if (seen := result.only(test).observation).outcome.is_bad}
            for test in failing
        )
        are_ends_enough = is_progress and all(len(reasons) < 2 for reasons in ways)
        others = [] if are_ends_enough else last_patches(self._releases)[::-1]
        wanted = [self._releases[0], self._releases[-1], *others]
        return next((release for release in wanted if release not in self.seen), None)
