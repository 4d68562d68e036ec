"""The release search along a single path whose ends are known to differ: a package's versions, or nightlies."""

from collections.abc import Callable, Sequence

from harness.judge.criteria import GOOD, Label
from harness.search.boundary import Boundary, Side
from harness.search.probes import midpoints

_LABELS: dict[Side, Label] = {"before": GOOD, "after": Label("bad"), None: Label("skip")}


def narrow(path: Sequence[str], side: Callable[[str], Side]) -> Boundary[str]:
    """Finds the change on a path whose first item is known to be "before", and whose last is "after"."""
    labels = {path[0]: _LABELS["before"], path[-1]: _LABELS["after"]}
    while probe := next(midpoints(path, labels), None):
        labels[probe] = _LABELS[side(probe)]
    low = max(index for index, item in enumerate(path) if labels.get(item) == _LABELS["before"])
    high = min(index for index, item in enumerate(path) if labels.get(item) == _LABELS["after"])
    return Boundary("changed", path[low], path[high], gap=tuple(path[low + 1 : high]))
