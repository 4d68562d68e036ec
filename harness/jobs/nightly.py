"""Narrows a boundary between two releases to release candidates, and then to two adjacent nightlies."""

import re
from dataclasses import dataclass, replace

from packaging.version import Version

from harness.errors import NoAnswerError
from harness.jobs.bisect import Bisection
from harness.jobs.judge import VerdictJudge
from harness.jobs.lab import Ask, Lab
from harness.search.evidence import Criteria
from harness.search.sequence import Step, narrow
from harness.search.timeline import Transition

COMPARE_URL = "https://github.com/tensorflow/tensorflow/compare/{}...{}"
# How many nightlies to try at each end of the range before giving up on finding one that runs.
_TRIES_AT_AN_END = 4


@dataclass(frozen=True)
class Narrowed:
    before: str
    after: str
    compare_url: str | None
    # "nightly", "candidate" or "release": the finest builds that hold the change between them.
    resolution: str
    note: str = ""
    commits: tuple[str, ...] = ()
    gap: tuple[str, ...] = ()
    candidates: Step | None = None


def tag(version: str) -> str:
    parsed = Version(version)
    return f"v{parsed.base_version}" + (f"-rc{parsed.pre[1]}" if parsed.pre else "")


def commit_of(git_version: str) -> str:
    found = re.search(r"-g([0-9a-f]{7,})", git_version)
    return found[1] if found else ""


def narrow_each(lab: Lab, result: Bisection) -> list[Narrowed]:
    """Changes on the main branch; or, where there are none, those between patches."""
    changes = [
        change for change in result.finding.transitions if change.kind != "changed"
    ] or result.finding.transitions
    chosen = [change for change in changes if change.after in result.span.tree.trunk] or changes
    ask = Ask(result.request.scenario.primary, "", result.device)
    return [_narrow(lab, ask, result.request.criteria, change) for change in chosen]


def _narrow(lab: Lab, ask: Ask, criteria: Criteria, transition: Transition) -> Narrowed:
    def at(version: str) -> Ask:
        return replace(ask, release=version)

    before, after = transition.before, transition.after
    judge = VerdictJudge(lab, criteria, at(before), at(after))
    candidates = [version for version in lab.catalogue.candidates() if Version(version).base_version == after]
    step = narrow([before, *candidates, after], lambda version: judge.side(at(version)))
    judge.confirm(at(step.before), at(step.after))
    by_tags = Narrowed(
        step.before,
        step.after,
        COMPARE_URL.format(tag(step.before), tag(step.after)),
        "candidate" if candidates else "release",
        gap=step.gap,
        candidates=step if candidates else None,
    )
    if Version(before).release[:2] == Version(after).release[:2]:
        return replace(by_tags, note="Nightlies follow the main branch, so none lies between two patches.")
    if step.before != before:
        return replace(by_tags, note="The change came in on the release branch, which has no nightlies.")

    nightlies = _covering(lab.catalogue.nightlies(), before, after)
    if len(nightlies) < 2:
        return replace(by_tags, note="The index no longer holds nightlies from between these releases.")
    first = _first_with_a_side(judge, [at(version) for version in nightlies])
    last = _first_with_a_side(judge, [at(version) for version in reversed(nightlies)])
    if not (first and last and (first[1], last[1]) == ("before", "after")):
        span = f"{nightlies[0]} to {nightlies[-1]}"
        return replace(by_tags, note=f"The nightlies that the index still holds ({span}) do not span the change.")
    between = nightlies[nightlies.index(first[0]) : nightlies.index(last[0]) + 1]
    found = narrow(between, lambda version: judge.side(at(version)))
    try:
        judge.confirm(at(found.before), at(found.after))
    except NoAnswerError as error:
        return replace(by_tags, note=error.message)
    cells = lab.measure([replace(at(version), fresh=True) for version in (found.before, found.after)])
    commits = tuple(commit_of(cell.observation.git_version) for cell in cells)
    url, note = COMPARE_URL.format(*commits), ""
    if not all(commits):
        url, note = by_tags.compare_url or "", "A nightly does not name its commit, so the link is between the tags."
    elif commits[0] == commits[1]:
        note = "Both nightlies are of one commit, so a dependency or the build changed. `blame` can say which."
    return Narrowed(found.before, found.after, url, "nightly", note, commits, found.gap, by_tags.candidates)


def _covering(nightlies: list[str], before: str, after: str) -> list[str]:
    """A nightly is named for the release after the last branch cut. One more at each end covers the cuts."""
    names = [Version(Version(version).base_version) for version in nightlies]
    inside = [index for index, name in enumerate(names) if Version(before) < name <= Version(after)]
    return nightlies[max(0, inside[0] - 1) : inside[-1] + 2] if inside else []


def _first_with_a_side(judge: VerdictJudge, asks: list[Ask]) -> tuple[str, str] | None:
    return next(((ask.release, side) for ask in asks[:_TRIES_AT_AN_END] if (side := judge.side(ask))), None)
