"""Infers the rest of the release tree from the measured releases, and finds where behaviour changes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from harness.judge.criteria import Criteria, Label
from harness.model import Observation
from harness.search.boundary import Boundary
from harness.search.tree import Tree

Labels = Mapping[str, Label]


def _along(path: Sequence[str], labels: Labels) -> Iterator[tuple[str, str]]:
    """Yields each unmeasured release on a path whose label can be inferred, with the release that gives it."""
    for index, release in enumerate(path):
        if release in labels:
            continue
        before = [other for other in path[:index][::-1] if other in labels]
        after = [other for other in path[index + 1 :] if other in labels]
        earlier, later = (next((other for other in side if labels[other].is_verdict), None) for side in (before, after))
        if before and (not after or labels[before[0]] == labels[after[0]]):
            yield release, before[0]
        elif earlier and later and labels[earlier] == labels[later]:
            yield release, earlier


def witnesses(tree: Tree, labels: Labels) -> dict[str, str]:
    """Returns, for each release that is measured or can be inferred, the measured release that stands for it."""
    found = {release: release for release in labels}
    found.update(_along(tree.spine, labels))
    for line in tree.lines[:-1]:
        known = {release: labels[found[release]] for release in line if release in found}
        found.update((release, found[witness]) for release, witness in list(_along(line, known)))
    return found


def kind_of_change(before: Label, after: Label) -> str:
    return "introduced" if before.kind == "good" else "fixed" if after.kind == "good" else "changed"


def transitions(tree: Tree, labels: Labels) -> list[Boundary[str]]:
    """Returns each change of verdict along the tree. Releases without a verdict form the change's gap."""
    found = []
    for after in tree.versions:
        if after not in labels or not labels[after].is_verdict:
            continue
        ancestors = tree.ancestors(after)
        before = next((release for release in ancestors if release in labels and labels[release].is_verdict), None)
        if before and labels[before] != labels[after]:
            gap = tuple(reversed(ancestors[: ancestors.index(before)]))
            found.append(Boundary(kind_of_change(labels[before], labels[after]), before, after, gap=gap))
    return found


def observed_transitions(releases: Iterable[str], seen: Mapping[str, Observation]) -> list[Boundary[str]]:
    """Returns the changes by the default criteria, so that the matrix confirms what the reports show."""
    return transitions(Tree(list(releases)), {release: Criteria().label(run) for release, run in seen.items()})


def inferred_labels(tree: Tree, labels: Labels) -> dict[str, Label]:
    return {release: labels[witness] for release, witness in witnesses(tree, labels).items()}
