"""Whether one target lets a release be pinned, in the light of what it did on the others."""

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
        """`releases` are those that could be pinned, oldest first."""
        self._measurer = measurer
        self._criteria = criteria
        self._releases = releases
        self._trial_on = trial_on
        self.seen: dict[str, TrialResult] = {}
        # The tests that the release last accepted fails, as did every other that was tried.
        self.left_out: list[str] = []

    def measure(self, release: str) -> TrialResult:
        self.seen[release] = self._measurer.measure_one(self._trial_on(release))
        return self.seen[release]

    def is_good(self, trial: Trial, runs: int) -> bool:
        return not self.objection(self._measurer.measure_one(replace(trial, fresh=True, runs=runs)))

    def objection(self, cell: TrialResult) -> TrialResult | None:
        """The cell, or that part of it, which stands in the way."""
        tests = tests_in([cell, *self.seen.values()])
        if len(tests) < 2 or not cell.observation.tests:
            return None if labels_of(self._criteria, [cell, *self.seen.values()])[0] == GOOD else cell
        while True:
            histories = {test: self._history(test, cell) for test in tests}
            # A test that failed elsewhere and was skipped here has not been shown to pass.
            open_tests = [test for test, labels in histories.items() if labels[0] != GOOD and any(map(_fails, labels))]
            objections = [test for test in open_tests if GOOD in histories[test] or not _fails(histories[test][0])]
            if objections or not any(labels[0] == GOOD for test, labels in histories.items() if test != OUTSIDE):
                return cell.only(*objections)
            is_progress = any(labels[0] == GOOD and any(map(_fails, labels)) for labels in histories.values())
            if not open_tests or not (witness := self._next_witness(open_tests, is_progress)):
                self.left_out = open_tests
                return None
            self.measure(witness)

    def _history(self, test: str, cell: TrialResult) -> list[Label]:
        """The cell's own label comes first."""
        return labels_of(self._criteria, (one.only(test) for one in (cell, *self.seen.values())))

    def _next_witness(self, failing: Sequence[str], is_progress: bool) -> str | None:
        """Before tests are given up on. The range's ends are enough if they fail alike, and other tests were mended."""
        ways = (
            {reason(seen) for cell in self.seen.values() if (seen := cell.only(test).observation).outcome.is_bad}
            for test in failing
        )
        are_ends_enough = is_progress and all(len(reasons) < 2 for reasons in ways)
        wanted = [
            self._releases[0],
            self._releases[-1],
            *([] if are_ends_enough else last_patches(self._releases)[::-1]),
        ]
        return next((release for release in wanted if release not in self.seen), None)
