"""Chooses the releases that a bisection searches."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from packaging.version import Version

from harness.errors import InputError
from harness.releases import selector
from harness.search.tree import Tree, line_of
from harness.targets.requirements import is_tensorflow


@dataclass(frozen=True)
class Bounds:
    """The values of --good, --bad and --tf, as they were typed."""

    good: str = ""
    bad: str = ""
    within: str = ""


@dataclass(frozen=True)
class Span:
    tree: Tree
    good: str | None
    bad: str | None


def span_of(versions: Sequence[str], bounds: Bounds, find: Callable[[str], str]) -> Span:
    """Returns the versions to search. --good alone starts them. --bad alone does not end them: a fix may follow."""
    good, bad = (find(text) if text else None for text in (bounds.good, bounds.bad))
    if good and good == bad:
        raise InputError(f"--good and --bad both name {good}.", "Give two different releases.")
    versions = sorted({*versions, *filter(None, (good, bad))}, key=Version)
    ends = [good, bad] if good and bad else [good or versions[0], versions[-1]]
    if bounds.within and not (good and bad):
        if not selector.is_range(bounds.within):
            raise InputError("For bisect, --tf takes a range.", "Write --tf '>=2.10', or use --good and --bad.")
        chosen = selector.matching(bounds.within, versions)
        ends = [good or chosen[0], chosen[-1], bad or chosen[-1]]
    low, high = min(ends, key=Version), max(ends, key=Version)
    # A later line descends from this line's first release, not from its patches.
    low_line = [version for version in versions if line_of(version) == line_of(low)]
    first = low if high in low_line else low_line[0]
    return Span(Tree(versions[versions.index(first) : versions.index(high) + 1]), good, bad)


def other_package(text: str) -> str:
    """Checks the name after --package. Returns "" for TensorFlow itself."""
    if text and not re.fullmatch(r"[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?", text):
        raise InputError(f"--package '{text}' is not a package's name.", "Give the name alone, with --good and --bad.")
    return "" if not text or is_tensorflow(text) else text
