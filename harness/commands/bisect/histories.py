"""What a search found, joined with the runs behind it."""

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
    finding: Conclusion, tree: Tree, cells: Mapping[str, TrialResult], package: str, command: CommandLine | None
) -> History:
    """`package` is the one whose versions were searched. With `command`, each transition offers a `blame`."""

    def transition(change: Boundary[str]) -> Transition:
        label = finding.releases[change.before].label
        alike = (release for release, standing in finding.releases.items() if standing.label == label)
        return Transition(
            **vars(change),
            newest_before=max((one for one in alike if Version(one) < Version(change.after)), key=Version),
            also_changed=changes_between(cells[change.before].packages, cells[change.after].packages, but=package),
            why_command=command.follow_up(why, between=(change.before, change.after)) if command else None,
            blame_command=command.follow_up(blame, between=(change.before, change.after)) if command else None,
        )

    return History(
        status=finding.status,
        transitions=tuple(map(transition, finding.transitions)),
        releases={release: _standing(finding, release, cells.get(release)) for release in tree.versions},
        affected=tuple(as_ranges(tree.versions, finding.of_kind("bad"))),
        failures=_grouped(finding, "bad"),
        untested=_grouped(finding, "skip"),
    )


def histories_of_tests(
    suite: Suite, tree: Tree, cells: Mapping[str, TrialResult], partial: bool = False
) -> tuple[dict[str, HistoryOfTest], tuple[GroupOfTests, ...]]:
    """Each test's, and those of the tests that changed in the same releases for the same reason, most first."""
    findings = {test: so_far(found) if partial else found for test, found in suite.findings().items()}
    tests = {
        test: HistoryOfTest(
            found.status, tuple(found.transitions), tuple(as_ranges(tree.versions, found.of_kind("bad")))
        )
        for test, found in findings.items()
    }
    alike: dict[object, list[str]] = {}
    for test in suite.changing:
        failures = (one.observation for one in findings[test].releases.values() if one.observation.outcome.is_bad)
        alike.setdefault((tests[test], frozenset(map(reason, failures))), []).append(test)
    groups = (
        GroupOfTests(tests=tuple(ids), **vars(history(findings[ids[0]], tree, cells, "", None)))
        for ids in sorted(alike.values(), key=len, reverse=True)
    )
    return tests, tuple(groups)


def _standing(finding: Conclusion, release: str, cell: TrialResult | None) -> Standing:
    if not (found := finding.releases.get(release)):
        return Standing(outcome=Outcome.UNSUPPORTED, basis="inferred", detail="not reached")
    return Standing(
        outcome=found.observation.outcome,
        basis="measured" if cell else "inferred",
        verdict=found.label.kind if found.label.is_verdict else None,
        detail=found.observation.detail if cell else "",
        runs=len(cell.runs) if cell else 0,
        source=cell.source if cell else None,
        python=cell.packages.python if cell and cell.packages else None,
        added=cell.added if cell else {},
    )


def _grouped(finding: Conclusion, kind: str) -> tuple[Failure, ...]:
    groups: dict[str, Failure] = {}
    for release in finding.of_kind(kind):
        seen, label = finding.releases[release].observation, finding.releases[release].label
        key, outcome = (seen.signature, label.key) if label == OTHER_FAILURE else (label.key, seen.outcome.value)
        groups[key] = Failure(key, outcome, seen.detail, (*(groups[key].releases if key in groups else ()), release))
    return tuple(groups.values())
