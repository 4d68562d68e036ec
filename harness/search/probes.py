"""Chooses the releases to try next. The search keeps no state: it is a function of what has been seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from harness.judge.criteria import GOOD, Label
from harness.model import Outcome
from harness.search.prior import BUILT_COST, LONGEST_WEIGHED, Prior, chance_inside, cheapest_split
from harness.search.timeline import Labels, inferred_labels, kind_of_change, transitions
from harness.search.tree import Tree

# For a bug with one transition, probes that are only a precaution stop at this many new environments.
BUDGET = 10
_UNSUPPORTED = Label("skip", Outcome.UNSUPPORTED)


@dataclass(frozen=True)
class Plan:
    # Tried first: the claimed boundary, and the user's bounds.
    hints: tuple[str, ...] = ()
    # Try both ends of every line.
    exhaustive: bool = False
    # A control is expected to pass, so when its hints and the newest release do, the search stops.
    control: bool = False
    # Releases whose labels cost nothing: declared unsupported, or stored.
    free: frozenset[str] = frozenset()
    # Releases whose environments exist, and so cost little.
    built: frozenset[str] = frozenset()
    # Where all that was tried agrees, look for a change that came and went.
    hunts: bool = True
    prior: Prior = field(default_factory=Prior)

    def cost(self, release: str) -> float:
        return BUILT_COST if release in self.built else 1


def next_probes(tree: Tree, labels: Labels, plan: Plan) -> list[str]:
    """Returns the releases to try now. It is empty when the search is over."""
    for wanted in _steps(tree, labels, plan):
        if untried := [release for release in dict.fromkeys(wanted) if release not in labels]:
            return untried
    return []


def likely_next(tree: Tree, labels: Labels, plan: Plan, trying: Sequence[str]) -> list[str]:
    """Returns the releases that may be wanted after `trying`, the likeliest first, so that they can be built early."""
    inferred = inferred_labels(tree, labels)
    guesses: dict[str, list[Label]] = {}
    for release in (release for release in trying if release not in labels):
        assumed = {other: guess[0] for other, guess in guesses.items()}
        guesses[release] = _guesses(tree, {**labels, **assumed}, plan, release, inferred)
    futures = ({**labels, **{release: guess[n] for release, guess in guesses.items()}} for n in (0, -1))
    return list(dict.fromkeys(release for future in futures for release in next_probes(tree, future, plan)))


def _guesses(tree: Tree, labels: Labels, plan: Plan, release: str, inferred: Labels) -> list[Label]:
    """Returns the labels that a release may turn out to have, the likeliest first."""
    path = tree.spine if release in tree.spine else tree.line[release]
    place, tried = path.index(release), [index for index, other in enumerate(path) if other in labels]
    low, high = max((n for n in tried if n < place), default=None), min((n for n in tried if n > place), default=None)
    if low is None or high is None:
        # People ask about things that changed, so the ends are taken to differ.
        return [inferred.get(release) or (Label("bad") if GOOD in labels.values() else GOOD)]
    weights = plan.prior.weights(path[low : high + 1], _kind(labels[path[low]], labels[path[high]]))
    sides = [labels[path[low]], labels[path[high]]]
    return sides[::-1] if sum(weights[: place - low]) > sum(weights[place - low :]) else sides


def _steps(tree: Tree, labels: Labels, plan: Plan) -> Iterator[Sequence[str]]:
    """Yields the releases that each stage of the search wants, in the order of the stages."""
    yield plan.hints
    ruled_out = {release for release in plan.free if labels.get(release) == _UNSUPPORTED}
    spine = [release for release in tree.spine if release not in ruled_out] or tree.spine
    yield [spine[0], spine[-1]]
    if plan.exhaustive:
        yield [release for line in tree.lines for release in (line[0], line[-1])]
    inferred = inferred_labels(tree, labels)
    for line in tree.lines[:-1]:
        # A patch that differs from its line's first release needs that release measured, not inferred.
        if any(release in labels and labels[release] != inferred.get(line[0]) for release in line):
            yield [line[0]]
    yield [
        *midpoints(tree.spine, labels, plan),
        *(middle for line in tree.lines[:-1] for middle in midpoints(line, labels, plan)),
    ]
    # A first release that cannot be tested says nothing about its patches, unless it is simply too old.
    yield [line[-1] for line in tree.lines if line[0] in labels and _is_obstacle(labels[line[0]])]
    kinds = {label.kind for label in labels.values()}
    if plan.hunts and not kinds >= {"good", "bad"} and not (plan.control and kinds == {"good"}):
        yield _likeliest_exception(tree.spine, labels, plan)
    yield from _branches(tree, labels, plan)


def _kind(before: Label, after: Label) -> str:
    return "arrived" if before == _UNSUPPORTED else kind_of_change(before, after)


def _is_obstacle(label: Label) -> bool:
    return not label.is_verdict and label != _UNSUPPORTED


def midpoints(path: Sequence[str], labels: Labels, plan: Plan | None = None) -> Iterator[str]:
    """Yields the release to try in each stretch of a path where behaviour may change. By default it is the middle."""
    plan = plan or Plan()
    tried = [index for index, release in enumerate(path) if release in labels]
    verdicts = [index for index in tried if labels[path[index]].is_verdict]
    # Between verdicts, untestable releases are stepped round. Beyond them, the edge of what can be tested is sought.
    ends = [index for index in tried if index in verdicts or not (verdicts and verdicts[0] < index < verdicts[-1])]
    for low, high in pairwise(ends):
        untried = [release for release in path[low + 1 : high] if release not in labels]
        if untried and labels[path[low]] != labels[path[high]]:
            kind = _kind(labels[path[low]], labels[path[high]])
            weights = plan.prior.weights([path[low], *untried, path[high]], kind)
            yield untried[cheapest_split(weights, list(map(plan.cost, untried)))]


def _likeliest_exception(path: Sequence[str], labels: Labels, plan: Plan) -> list[str]:
    """Returns the release that is likeliest, for its cost, to differ from the tried ones on both sides of it."""
    tried = [index for index, release in enumerate(path) if release in labels]
    gaps = [path[low : high + 1] for low, high in pairwise(tried)]
    if len(widest := max(gaps, key=len, default=path[:1])) > LONGEST_WEIGHED:
        return [widest[len(widest) // 2]]
    scores: dict[str, float] = {}
    for gap in reversed(gaps):
        kinds = ["fixed", "introduced"] if labels[gap[0]].kind == "bad" else ["introduced", "fixed"]
        first, second = (plan.prior.weights(gap, kind) for kind in kinds)
        for point, release in enumerate(gap[1:-1]):
            scores[release] = chance_inside(first, second, point) / plan.cost(release)
    return sorted(scores, key=lambda release: -round(scores[release], 6))[:1]


def _branches(tree: Tree, labels: Labels, plan: Plan) -> Iterator[list[str]]:
    """Yields the last patches of the lines before each change on the trunk, which may have been backported."""
    changes = transitions(tree, inferred_labels(tree, labels))
    precautions = []
    for change in changes:
        if change.after not in tree.trunk:
            continue
        misses = 0
        for line in reversed(tree.lines[: tree.trunk.index(change.after)]):
            if misses == 0:
                yield [line[-1]]
            elif line[-1] not in labels:
                precautions.append(line[-1])
                break
            backported = line[0] in labels and labels[line[0]] != labels[line[-1]]
            misses = 0 if backported else misses + 1
            if misses == 2:
                break
        precautions.append(tree.line[change.after][-1])
    untried = [release for release in dict.fromkeys(precautions) if release not in labels]
    yield untried if len(changes) > 1 else untried[: max(0, BUDGET - len(labels.keys() - plan.free - plan.built))]
