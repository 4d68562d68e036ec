"""Builds the history of one name in the API index."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from harness.atlas.api import ApiIndex, Shape, defaults_differ, package_of
from harness.search.tree import Tree, as_ranges, in_words

# How a shape changes. "gained" and "lost" are about parameters.
ChangeKind = Literal["added", "removed", "gained", "lost", "default"]


@dataclass(frozen=True)
class ApiChange:
    release: str
    # "added", "removed", "argument" or "default".
    kind: str
    detail: str


@dataclass(frozen=True)
class ApiHistory:
    name: str
    # The first release that has it, and the first after the last that has it.
    added: str
    removed: str | None
    changes: tuple[ApiChange, ...]
    # The releases that have it: as PEP 440 ranges, and in words.
    releases: tuple[str, ...]
    in_words: str
    # For a name of Keras's or NumPy's: that package, the versions of it that have the name, and its changes by them.
    package: str = "tensorflow"
    in_package: str = ""
    package_changes: tuple[ApiChange, ...] = ()


def having(index: ApiIndex, name: str, package: str = "tensorflow") -> list[str]:
    return [release for release, shape in index.shapes_of(name, package).items() if shape]


def _changes(shapes: Mapping[str, Shape | None], edges: Iterable[tuple[str, str]]) -> tuple[ApiChange, ...]:
    changes: dict[tuple[str, str], ApiChange] = {}
    for before, after in edges:
        for kind, detail in changes_between(shapes[before], shapes[after]):
            shown = "argument" if kind in ("gained", "lost") else kind
            changes.setdefault((kind, detail), ApiChange(after, shown, detail))
    return tuple(changes.values())


def history_of(index: ApiIndex, name: str) -> ApiHistory | None:
    if not (present := having(index, name)):
        return None
    shapes = index.shapes_of(name)
    listed = list(shapes)
    parents = Tree(listed).parent
    changes = _changes(shapes, ((parents[release], release) for release in listed if release in parents))
    later = listed[listed.index(present[-1]) + 1 :]
    ranges, words = as_ranges(listed, present), in_words(listed, present)
    history = ApiHistory(name, present[0], next(iter(later), None), changes, tuple(ranges), words)
    if (package := package_of(name)) == "tensorflow":
        return history
    own = index.shapes_of(name, package)
    in_package = in_words(list(own), having(index, name, package))
    return replace(history, package=package, in_package=in_package, package_changes=_changes(own, pairwise(own)))


def changes_between(old: Shape | None, new: Shape | None) -> Iterator[tuple[ChangeKind, str]]:
    """Yields each change from one shape to the next, with its words."""
    if not (old and new):
        if old or new:
            yield ("added", "added") if new else ("removed", "removed")
    elif new.is_unusable and not old.is_unusable:
        yield "removed", "raises ImportError when it is called"
    elif old.is_signed and new.is_signed and not new.is_unusable:
        gained = [name for name in new.defaults if not old.takes(name) and not old.takes_more]
        if gained:
            yield "gained", f"takes {', '.join(gained)}"
        tried = (name for name in old.tried if old.takes(name) and not old.takes("*"))
        if lost := [name for name in sorted({*old.defaults, *tried} - {"*"}) if new.takes(name) is False]:
            yield "lost", f"no longer takes {', '.join(lost)}"
        for name, after in new.defaults.items():
            if name in old.defaults and defaults_differ(name, old.defaults[name], after):
                yield "default", f"the default of {name} goes from {old.defaults[name]} to {after}"
