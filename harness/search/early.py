"""Reads from an unfinished search the changes that it has already measured."""

from dataclasses import replace

from harness.search.bisection import Conclusion
from harness.search.boundary import Boundary
from harness.search.suites import Suite


def measured_changes(conclusion: Conclusion) -> list[Boundary[str]]:
    """Returns the changes with nothing left to try between their sides; none, if repeats disagree."""

    def is_measured(release: str) -> bool:
        return release in conclusion.releases and conclusion.releases[release].measured

    changes = () if conclusion.confidence is not None else conclusion.transitions
    return [change for change in changes if all(map(is_measured, (change.before, *change.gap, change.after)))]


def so_far(conclusion: Conclusion) -> Conclusion:
    """Returns the conclusion without the changes that are still being narrowed."""
    changes = measured_changes(conclusion)
    return replace(conclusion, transitions=changes, status="changed" if changes else "inconclusive")


def boundaries(suite: Suite) -> dict[Boundary[str], tuple[str, ...]]:
    """Returns each change between a good release and a bad one next to it, with the tests that change there."""
    own = suite.conclusions() if suite.changing else {}
    conclusions: dict[tuple[str, ...], Conclusion] = {(name,): own[name] for name in suite.changing}
    found: dict[Boundary[str], tuple[str, ...]] = {}
    for tests, conclusion in (conclusions or {(): suite.conclude()}).items():
        for change in measured_changes(conclusion):
            if change.kind != "changed" and not change.gap:
                found[change] = found.get(change, ()) + tests
    return found
