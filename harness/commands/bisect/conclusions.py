"""Builds the histories that an answer shows, from a search's conclusions and the runs behind them."""

from collections.abc import Mapping

from packaging.version import Version

from harness.commands.bisect.history import Failure, GroupOfTests, History, HistoryOfTest, Standing, Transition
from harness.commands.blame import blame
from harness.commands.common.command_line import CommandLine
from harness.commands.why import why
from harness.judge.criteria import OTHER_FAILURE
from harness.judge.suites import reason
from harness.measure.trial import TrialResult
from harness.model import Outcome, changes_between
from harness.search.bisection import Conclusion
from harness.search.boundary import Boundary
from harness.search.early import so_far
from harness.search.suites import Suite
from harness.search.tree import Tree, as_ranges


def history(
    conclusion: Conclusion, tree: Tree, results: Mapping[str, TrialResult], package: str, command: CommandLine | None
) -> History:
    """Builds the history of `package`'s versions. With `command`, each transition offers a `blame` and a `why`."""

    def transition(change: Boundary[str]) -> Transition:
        label = conclusion.releases[change.before].label
        alike = (release for release, standing in conclusion.releases.items() if standing.label == label)
        return Transition(
            **vars(change),
            newest_before=max((release for release in alike if Version(release) < Version(change.after)), key=Version),
            also_changed=changes_between(results[change.before].packages, results[change.after].packages, but=package),
            why_command=command.follow_up(why, between=(change.before, change.after)) if command else None,
            blame_command=command.follow_up(blame, between=(change.before, change.after)) if command else None,
        )

    return History(
        status=conclusion.status,
        transitions=tuple(map(transition, conclusion.transitions)),
        releases={release: _standing(conclusion, release, results.get(release)) for release in tree.versions},
        affected=tuple(as_ranges(tree.versions, conclusion.of_kind("bad"))),
        failures=_grouped(conclusion, "bad"),
        untested=_grouped(conclusion, "skip"),
    )


def histories_of_tests(
    suite: Suite, tree: Tree, results: Mapping[str, TrialResult], partial: bool = False
) -> tuple[dict[str, HistoryOfTest], tuple[GroupOfTests, ...]]:
    """Builds each test's history, and the groups of tests that changed alike, with the largest first."""
    conclusions = {test: so_far(found) if partial else found for test, found in suite.conclusions().items()}
    tests = {
        test: HistoryOfTest(
            found.status, tuple(found.transitions), tuple(as_ranges(tree.versions, found.of_kind("bad")))
        )
        for test, found in conclusions.items()
    }
    alike: dict[object, list[str]] = {}
    for test in suite.changing:
        runs = (verdict.observation for verdict in conclusions[test].releases.values())
        reasons = frozenset(reason(run) for run in runs if run.outcome.is_bad)
        alike.setdefault((tests[test], reasons), []).append(test)
    groups = (
        GroupOfTests(tests=tuple(ids), **vars(history(conclusions[ids[0]], tree, results, "", None)))
        for ids in sorted(alike.values(), key=len, reverse=True)
    )
    return tests, tuple(groups)


def _standing(conclusion: Conclusion, release: str, result: TrialResult | None) -> Standing:
    if not (found := conclusion.releases.get(release)):
        return Standing(outcome=Outcome.UNSUPPORTED, basis="inferred", detail="not reached")
    return Standing(
        outcome=found.observation.outcome,
        basis="measured" if result else "inferred",
        verdict=found.label.kind if found.label.is_verdict else None,
        detail=found.observation.detail if result else "",
        runs=len(result.runs) if result else 0,
        source=result.source if result else None,
        python=result.packages.python if result and result.packages else None,
        added=result.added if result else {},
    )


def _grouped(conclusion: Conclusion, kind: str) -> tuple[Failure, ...]:
    """Groups the releases of one kind, "bad" or "skip", by the way in which they failed."""
    groups: dict[str, Failure] = {}
    for release in conclusion.of_kind(kind):
        seen, label = conclusion.releases[release].observation, conclusion.releases[release].label
        key, outcome = (seen.signature, label.key) if label == OTHER_FAILURE else (label.key, seen.outcome.value)
        groups[key] = Failure(key, outcome, seen.detail, (*(groups[key].releases if key in groups else ()), release))
    return tuple(groups.values())
