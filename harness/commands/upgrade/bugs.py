"""Finds the atlas's bugs that a move brings into the calls that a project makes."""

import ast
from collections.abc import Callable, Iterator, Sequence, Set
from functools import cache

from harness.atlas.entries import Entry, VariantEntry
from harness.commands.upgrade.findings import Finding
from harness.scan.move import Move, first_of_the_last_stretch
from harness.scan.uses import ApiUse
from harness.search.tree import line_of

# Nearly every project calls these, so a call says nothing of whether a bug applies.
_EVERYWHERE = {
    *("compile", "fit", "evaluate", "predict", "function", "constant", "convert_to_tensor", "zeros", "reshape"),
    *("Model", "Sequential", "Input", "Layer", "Dense", "Adam", "SGD"),
}


def _tail(name: str) -> str:
    return name.rpartition(".")[2]


def _words(node: ast.AST) -> Iterator[object]:
    """Yields every name and constant in the code."""
    for part in ast.walk(node):
        yield from (getattr(part, field, None) for field in ("id", "attr", "arg", "name", "module"))
        if isinstance(part, ast.Constant):
            yield part.value


def _may_apply(apis: Sequence[str], used: Set[str], words: Callable[[], Set[object]]) -> bool:
    """Whether the project uses at least half of a bug's dotted names, and any of its plain words."""
    tails, triggers = {_tail(name) for name in apis if "." in name}, {name for name in apis if "." not in name}
    if not tails or len(tails & used) * 2 < len(tails):
        return False
    return bool(triggers & words()) if triggers else _tail(apis[0]) not in _EVERYWHERE


def _brought_in(seen: VariantEntry, move: Move) -> str | None:
    """Returns the release that brings the bug in during the move, or None if the move does not."""
    later = [(release, seen.status_with(release, move.to(release).end.keras)) for release in move.path[1:]]
    statuses = {release: status for release, status in later if status != "no_verdict"}
    was_clear = seen.status_with(move.before, move.start.keras) in ("unaffected", "other_failure")
    last = next(reversed(statuses), None)
    if not (was_clear and last and line_of(last) == line_of(move.after) and statuses[last] == "affected"):
        return None
    return first_of_the_last_stretch([move.before, *statuses], lambda release: statuses[release] == "affected")


def known_bugs(entries: Sequence[Entry], move: Move, uses: Sequence[ApiUse]) -> Iterator[Finding]:
    """Yields a finding for each use of a bug's first API, where the bug may apply to the project."""
    used = {_tail(use.apis[0].name) for use in uses}
    words = cache(lambda: {word for tree in {use.module.tree for use in uses} for word in _words(tree)})
    for entry in entries:
        is_spared = move.uses_legacy_keras and "keras" in " ".join([entry.name, *entry.apis])
        if is_spared or entry.kind == "compatibility" or not _may_apply(entry.apis, used, words):
            continue
        if not (release := _brought_in(entry.headline, move)):
            continue
        first = entry.apis[0]
        for use in uses:
            name = use.apis[0].name
            if not use.call and _tail(name) == _tail(first) and move.old_shape(name) == move.old_shape(first):
                cell, line = use.module.place(use.line)
                yield Finding(
                    file=use.module.name,
                    line=line,
                    cell=cell,
                    kind="known_bug",
                    api=name,
                    release=release,
                    detail=f"A known bug may apply: {entry.title}",
                    advice=f"To see when: tensorbisect known {entry.name}",
                    breaks=False,
                    cause=entry.name,
                )
