"""Narrows a boundary between two releases to release candidates, and then to two adjacent nightlies."""

import re
from dataclasses import replace

from packaging.version import Version

from harness.commands.bisect.answer import Bisection, NightlyBoundary
from harness.commands.common.workbench import Workbench
from harness.errors import NoAnswer
from harness.judge.criteria import Criteria
from harness.measure.contrast import Contrast, VerdictContrast, differing_tests, measure_ends
from harness.measure.trial import Trial
from harness.search.boundary import Boundary
from harness.search.narrowing import narrow
from harness.search.tree import Tree

COMPARE_URL = "https://github.com/tensorflow/tensorflow/compare/{}...{}"
# How many nightlies to try at each end of the range before giving up on finding one that runs.
_TRIES_AT_AN_END = 4


def tag(version: str) -> str:
    parsed = Version(version)
    return f"v{parsed.base_version}" + (f"-rc{parsed.pre[1]}" if parsed.pre else "")


def commit_of(git_version: str) -> str:
    found = re.search(r"-g([0-9a-f]{7,})", git_version)
    return found[1] if found else ""


def with_nightlies(bench: Workbench, criteria: Criteria, found: Bisection) -> Bisection:
    """Narrows the changes on the main branch; or, where there are none, those between patches."""
    changes = [change for change in found.transitions if change.kind != "changed"] or found.transitions
    chosen = [change for change in changes if change.after in Tree(list(found.releases)).trunk] or changes
    narrowed = tuple(_narrow(bench, criteria, change) for change in chosen)
    finest = max(reversed(narrowed), key=lambda boundary: boundary.resolution == "nightly", default=None)
    return replace(found, nightly=finest, nightlies=narrowed)


def _narrow(bench: Workbench, criteria: Criteria, transition: Boundary[str]) -> NightlyBoundary:
    measurer, catalogue, at = bench.measurer, bench.catalogue, bench.trial
    before, after = transition.before, transition.after
    ends = measure_ends(measurer, at(before), at(after), catalogue.installable)
    focus = differing_tests(criteria, ends)[:1]
    contrast = VerdictContrast(measurer, criteria, [result.only(*focus) for result in ends])
    candidates = [version for version in catalogue.candidates() if Version(version).base_version == after]
    step = narrow([before, *candidates, after], lambda version: contrast.likeness(at(version)).side)
    contrast.confirm(at(step.before), at(step.after))
    by_tags = NightlyBoundary(
        transition.kind,
        step.before,
        step.after,
        COMPARE_URL.format(tag(step.before), tag(step.after)),
        "candidate" if candidates else "release",
        gap=step.gap,
        candidates=step if candidates else None,
        test="".join(focus) or None,
    )
    if Version(before).release[:2] == Version(after).release[:2]:
        return replace(by_tags, note="Nightlies follow the main branch, so none lies between two patches.")
    if step.before != before:
        return replace(by_tags, note="The change came in on the release branch, which has no nightlies.")

    nightlies = _covering(catalogue.nightlies(), before, after)
    if len(nightlies) < 2:
        return replace(by_tags, note="The index no longer holds nightlies from between these releases.")
    first = _first_with_a_side(contrast, [at(version) for version in nightlies])
    last = _first_with_a_side(contrast, [at(version) for version in reversed(nightlies)])
    if not (first and last and (first[1], last[1]) == ("before", "after")):
        span = f"{nightlies[0]} to {nightlies[-1]}"
        return replace(by_tags, note=f"The nightlies that the index still holds ({span}) do not span the change.")
    between = nightlies[nightlies.index(first[0]) : nightlies.index(last[0]) + 1]
    found = narrow(between, lambda version: contrast.likeness(at(version)).side)
    try:
        contrast.confirm(at(found.before), at(found.after))
    except NoAnswer as error:
        return replace(by_tags, note=error.message)
    results = measurer.measure([replace(at(version), fresh=True) for version in (found.before, found.after)])
    commits = tuple(commit_of(result.observation.git_version) for result in results)
    url, note = COMPARE_URL.format(*commits), ""
    if not all(commits):
        url, note = by_tags.compare_url, "A nightly does not name its commit, so the link is between the tags."
    elif commits[0] == commits[1]:
        note = "Both nightlies are of one commit, so a dependency or the build changed. `blame` can say which."
    sides = (transition.kind, found.before, found.after)
    return NightlyBoundary(*sides, url, "nightly", note, commits, by_tags.candidates, by_tags.test, gap=found.gap)


def _covering(nightlies: list[str], before: str, after: str) -> list[str]:
    """Returns the nightlies between two releases.

    A nightly is named for the release after the last branch cut, so one more is taken at each end.
    """
    names = [Version(Version(version).base_version) for version in nightlies]
    inside = [index for index, name in enumerate(names) if Version(before) < name <= Version(after)]
    return nightlies[max(0, inside[0] - 1) : inside[-1] + 2] if inside else []


def _first_with_a_side(contrast: Contrast, trials: list[Trial]) -> tuple[str, str] | None:
    """Returns the first release that behaves like one of the two ends, and which end that is."""
    for trial in trials[:_TRIES_AT_AN_END]:
        if side := contrast.likeness(trial).side:
            return trial.release, side
    return None
