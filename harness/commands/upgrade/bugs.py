"""The atlas's bugs that a move brings to the calls that a project makes."""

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
    """The names and constants that it spells."""
    for one in ast.walk(node):
        yield from (getattr(one, field, None) for field in ("id", "attr", "arg", "name", "module"))
        if isinstance(one, ast.Constant):
            yield one.value


def _may_apply(apis: Sequence[str], used: Set[str], words: Callable[[], Set[object]]) -> bool:
    tails, triggers = {_tail(name) for name in apis if "." in name}, {name for name in apis if "." not in name}
    if not tails or len(tails & used) * 2 < len(tails):
        return False
    return bool(triggers & words()) if triggers else _tail(apis[0]) not in _EVERYWHERE


def _brought_in(seen: VariantEntry, move: Move) -> str | None:
    def shows(release: str) -> bool:
        return seen.status(seen.witness(release)) == "affected"

    judged = [one for one in move.path if seen.status(seen.witness(one)) != "no_verdict"]
    has_both_ends = len(judged) > 1 and judged[0] == move.before and line_of(judged[-1]) == line_of(move.after)
    is_brought = has_both_ends and not shows(judged[0]) and shows(judged[-1])
    return first_of_the_last_stretch(judged, shows) if is_brought else None


def known_bugs(entries: Sequence[Entry], move: Move, uses: Sequence[ApiUse]) -> Iterator[Finding]:
    """Where the project uses a scenario's first API, at least half of its dotted ones, and any of its plain words."""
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
