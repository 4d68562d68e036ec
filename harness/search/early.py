"""What an unfinished search has already measured."""

from dataclasses import replace

from harness.search.bisection import Conclusion
from harness.search.boundary import Boundary
from harness.search.suites import Suite


def measured_changes(finding: Conclusion) -> list[Boundary[str]]:
    """Those with nothing left to try between their sides. A pass proves too little where repeats disagree."""

    def is_measured(release: str) -> bool:
        return release in finding.releases and finding.releases[release].measured

    changes = () if finding.confidence is not None else finding.transitions
    return [change for change in changes if all(map(is_measured, (change.before, *change.gap, change.after)))]


def so_far(finding: Conclusion) -> Conclusion:
    """Without the changes that are still being narrowed."""
    changes = measured_changes(finding)
    return replace(finding, transitions=changes, status="changed" if changes else "inconclusive")


def boundaries(suite: Suite) -> dict[Boundary[str], tuple[str, ...]]:
    """Between a good release and a bad one next to it. For a suite, each has the tests that change there."""
    own = suite.findings() if suite.changing else {}
    findings: dict[tuple[str, ...], Conclusion] = {(name,): own[name] for name in suite.changing}
    found: dict[Boundary[str], tuple[str, ...]] = {}
    for tests, finding in (findings or {(): suite.conclude()}).items():
        for change in measured_changes(finding):
            if change.kind != "changed" and not change.gap:
                found[change] = found.get(change, ()) + tests
    return found
