"""Which releases to try next. The search keeps no state: it is a function of what has been seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from harness.judge.criteria import Label
from harness.model import Outcome
from harness.search.timeline import Labels, inferred_labels, transitions
from harness.search.tree import Tree

# Probes that are only a precaution stop here, so that a bug with one transition never takes more.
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
    # Releases whose environments exist. One of them is tried when that cannot lengthen the search.
    built: frozenset[str] = frozenset()
    # Where all that was tried agrees, look for a change that came and went.
    hunts: bool = True


def next_probes(tree: Tree, labels: Labels, plan: Plan) -> list[str]:
    """Releases that all need trying; none when the search is over."""
    for wanted in _steps(tree, labels, plan):
        if untried := [release for release in dict.fromkeys(wanted) if release not in labels]:
            return untried
    return []


def _steps(tree: Tree, labels: Labels, plan: Plan) -> Iterator[Sequence[str]]:
    yield plan.hints
    spine = [r for r in tree.spine if not (r in plan.free and labels.get(r) == _UNSUPPORTED)] or tree.spine
    yield [spine[0], spine[-1]]
    if plan.exhaustive:
        yield [release for line in tree.lines for release in (line[0], line[-1])]
    inferred = inferred_labels(tree, labels)
    for line in tree.lines:
        # A patch that differs from its line's first release needs that release measured, not inferred.
        if any(release in labels and labels[release] != inferred.get(line[0]) for release in line):
            yield [line[0]]
    yield [
        *midpoints(tree.spine, labels, plan.built),
        *(middle for line in tree.lines[:-1] for middle in midpoints(line, labels)),
    ]
    # A first release that cannot be tested says nothing about its patches, unless it is simply too old.
    yield [line[-1] for line in tree.lines if line[0] in labels and _is_obstacle(labels[line[0]])]
    kinds = {label.kind for label in labels.values()}
    if plan.hunts and not kinds >= {"good", "bad"} and not (plan.control and kinds == {"good"}):
        yield _widest_gap(tree.spine, labels)
    yield from _branches(tree, labels, plan)


def _is_obstacle(label: Label) -> bool:
    return not label.is_verdict and label != _UNSUPPORTED


def midpoints(path: Sequence[str], labels: Labels, built: frozenset[str] = frozenset()) -> Iterator[str]:
    """The middle of the untried releases in each stretch of a path where behaviour may change."""
    tried = [index for index, release in enumerate(path) if release in labels]
    verdicts = [index for index in tried if labels[path[index]].is_verdict]
    # Between verdicts, untestable releases are stepped round. Beyond them, the edge of what can be tested is sought.
    ends = [index for index in tried if index in verdicts or not (verdicts and verdicts[0] < index < verdicts[-1])]
    for low, high in pairwise(ends):
        untried = [release for release in path[low + 1 : high] if release not in labels]
        if untried and labels[path[low]] != labels[path[high]]:
            yield _split(untried, built)


def _split(untried: Sequence[str], built: frozenset[str]) -> str:
    def probes_left(index: int) -> int:
        return max(index, len(untried) - 1 - index).bit_length()

    middle = (len(untried) - 1) // 2
    cheap = [index for index, release in enumerate(untried) if release in built]
    as_good = [index for index in cheap if probes_left(index) <= probes_left(middle)]
    return untried[min(as_good, key=lambda index: abs(index - middle), default=middle)]


def _widest_gap(path: Sequence[str], labels: Labels) -> list[str]:
    tried = [index for index, release in enumerate(path) if release in labels]
    low, high = max(pairwise(tried), key=lambda gap: (gap[1] - gap[0], gap[0]), default=(0, 0))
    return [path[(low + high) // 2]]


def _branches(tree: Tree, labels: Labels, plan: Plan) -> Iterator[list[str]]:
    """A change on the trunk may have been backported, so look at the last patches of the lines below it."""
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
    for release in precautions:
        if len(changes) > 1 or len(labels.keys() - plan.free) < BUDGET:
            yield [release]
