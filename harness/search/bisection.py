"""A whole bisection as two pure functions: which runs are still wanted, and what the runs show."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from harness.judge.criteria import GOOD, OTHER_FAILURE, Criteria, Label
from harness.judge.repeats import Runs, summarise
from harness.judge.too_old import excuse_too_old
from harness.model import Observation, Outcome
from harness.search.boundary import Boundary
from harness.search.flaky import MAX_RUNS, Rate
from harness.search.probes import Plan, next_probes
from harness.search.timeline import Labels, inferred_labels, transitions, witnesses
from harness.search.tree import Tree

CONFIRMING_RUNS = 2
# With --flaky and no failure yet: enough passes to catch a bug that shows one time in five, 97 times in 100.
BLIND_RUNS = 16
BLIND_RATE = 0.2
_FLAKY_FIRST_LOOK = 4
_FAILURES_FOR_A_RATE = 6

Seen = Mapping[str, Runs]


@dataclass(frozen=True)
class Question:
    tree: Tree
    plan: Plan = field(default_factory=Plan)
    criteria: Criteria = field(default_factory=Criteria)
    flaky: bool = False


@dataclass(frozen=True)
class ReleaseVerdict:
    """What a search knows of one release, whether measured or inferred."""

    observation: Observation
    label: Label
    measured: bool


@dataclass(frozen=True)
class Conclusion:
    status: str
    transitions: list[Boundary[str]]
    releases: dict[str, ReleaseVerdict]
    rate: Rate | None = None
    confidence: float | None = None

    def of_kind(self, kind: str) -> list[str]:
        return [release for release, verdict in self.releases.items() if verdict.label.kind == kind]


def _with_informed_criteria(question: Question, seen: Seen) -> Question:
    """Returns the question with criteria that know, from all the runs, how far a run must get to pass the bug."""
    return replace(question, criteria=question.criteria.knowing(run for runs in seen.values() for run in runs))


def repeats_disagree(question: Question, seen: Seen) -> bool:
    criteria = _with_informed_criteria(question, seen).criteria
    return any(all(criteria.tally(runs)) for runs in seen.values())


def _is_flaky(question: Question, seen: Seen) -> bool:
    return question.flaky or repeats_disagree(question, seen)


def _sides(question: Question, labels: Labels, adjacent: bool = False) -> list[str]:
    """Returns the measured releases on either side of each change."""
    changes = transitions(question.tree, inferred_labels(question.tree, labels))
    changes = [change for change in changes if not (adjacent and change.gap)]
    return list(dict.fromkeys(side for change in changes for side in (change.before, change.after) if side in labels))


def _load_bearing_goods(question: Question, labels: Labels) -> list[str]:
    """Returns the good releases that the answer rests on: those beside a change, and those with no good one beyond."""
    goods = [release for release, label in labels.items() if label == GOOD]
    good_ancestors = {release: {*question.tree.ancestors(release)} & {*goods} for release in goods}
    enclosed = {release for above in good_ancestors.values() for release in above if good_ancestors[release]}
    sides = _sides(question, labels)
    return [release for release in goods if release in sides or release not in enclosed]


def _rate(question: Question, seen: Seen, labels: Labels) -> Rate:
    """Returns the failure rate on the bad sides of the changes. The rate may differ on other releases."""
    beside_a_boundary = [release for release in _sides(question, labels) if labels[release].kind == "bad"]
    return Rate.of(question.criteria.tally(seen[release]) for release in beside_a_boundary or seen)


def next_runs(question: Question, seen: Seen) -> dict[str, int]:
    """Returns how many fresh runs each release needs before the next call. It is empty when the search is over."""
    question = _with_informed_criteria(question, seen)
    labels = question.criteria.labels(seen)
    flaky = _is_flaky(question, seen)

    def short_of(releases: list[str], runs: int, step: int = MAX_RUNS) -> dict[str, int]:
        had = {release: sum(not run.forked for run in seen[release]) for release in releases}
        return {release: min(runs, count + step) for release, count in had.items() if count < runs}

    goods = [release for release, label in labels.items() if label == GOOD]
    if flaky and (wanted := short_of([good for good in goods if good not in question.plan.free], _FLAKY_FIRST_LOOK, 2)):
        return wanted
    if probes := next_probes(question.tree, labels, question.plan):
        # A second run needs no install, so it has a core to itself while the probes' environments are built.
        return dict.fromkeys(probes, 1) | short_of(_sides(question, labels, adjacent=True), CONFIRMING_RUNS)
    sides = _sides(question, labels)
    if (wanted := short_of(sides, CONFIRMING_RUNS)) or not flaky:
        return wanted
    rate = _rate(question, seen, labels)
    if not rate.failures:
        return short_of(goods, BLIND_RUNS, 4)
    relied_on = _load_bearing_goods(question, labels)
    # Cheap passes come first: one failure among them moves the boundary, and the rate is measured there.
    if wanted := short_of(relied_on, 2 * _FLAKY_FIRST_LOOK, 2):
        return wanted
    bad_sides = [release for release in sides if labels[release].kind == "bad"]
    if rate.failures - rate.releases < _FAILURES_FOR_A_RATE and (wanted := short_of(bad_sides, MAX_RUNS // 2, 2)):
        return wanted
    return short_of(relied_on, rate.passes_needed(len(relied_on)), 2)


def conclude(question: Question, seen: Seen) -> Conclusion:
    question = _with_informed_criteria(question, seen)
    tree, labels = question.tree, question.criteria.labels(seen)
    outcomes = excuse_too_old({release: summarise(runs) for release, runs in seen.items()})
    witness = witnesses(tree, labels)
    releases = {
        release: ReleaseVerdict(outcomes[witness[release]], labels[witness[release]], release in seen)
        for release in tree.versions
        if release in witness
    }
    changes = transitions(tree, inferred_labels(tree, labels))
    status = "changed" if changes else "inconclusive" if _is_blind(tree, labels) else "unchanged"
    if not _is_flaky(question, seen):
        return Conclusion(status, changes, releases)
    rate = _rate(question, seen, labels)
    if not rate.failures:
        return Conclusion(status, changes, releases, None, 1 - (1 - BLIND_RATE) ** BLIND_RUNS)
    passes = [question.criteria.tally(seen[release])[1] for release in _load_bearing_goods(question, labels)]
    return Conclusion(status, changes, releases, rate, rate.confidence(passes))


def _is_blind(tree: Tree, labels: Labels) -> bool:
    """Whether a change could be hiding among the releases that could not be tested."""
    kinds = {label.kind for label in labels.values()}
    if kinds == {"skip"} or (OTHER_FAILURE in labels.values() and "bad" not in kinds):
        return True
    obstacles = (Label("skip", Outcome.BROKEN), Label("skip", Outcome.UNAVAILABLE))
    return any(labels.get(end) in obstacles for end in (tree.spine[0], tree.spine[-1]))
