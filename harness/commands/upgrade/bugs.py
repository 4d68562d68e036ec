"""Finds the atlas's bugs that a move brings into the calls that a project makes."""

import ast
from collections.abc import Iterator, Sequence, Set
from itertools import islice

from harness.atlas.api import Shape
from harness.atlas.entries import Atlas, Entry, VariantEntry
from harness.atlas.today import todays_install
from harness.commands.upgrade.findings import Finding, location_of
from harness.scan.guards import Reach
from harness.scan.move import Move, first_of_the_last_stretch
from harness.scan.spots import ApiUse
from harness.scan.uses import Project
from harness.search.tree import line_of
from harness.targets.analysis import tree_of
from harness.targets.loading import known_scenarios, load_file

_MAX_PLACES = 3
_SAVES = ("save", "save_weights", "save_model", "ModelCheckpoint")
_COSMETIC = {"name", "verbose", "epochs", "batch_size"}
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


def _given(call: ast.Call, shape: Shape | None) -> set[str]:
    """Returns the parameters that a call gives a value."""
    return {*(shape.positional[: len(call.args)] if shape else ()), *(word.arg for word in call.keywords if word.arg)}


def _options_in(entry: Entry, shape: Shape | None) -> set[str]:
    """Returns the optional parameters that each of the scenario's own calls of its first API gives."""
    case = load_file(known_scenarios()[entry.name]).primary
    checks = (text for check in case.checks for value in check.values() for text in _texts(value))
    nodes = (node for text in (*(source.text for source in case.sources), *checks) for node in ast.walk(tree_of(text)))
    calls = [
        node for node in nodes if isinstance(node, ast.Call) and _tail(ast.unparse(node.func)) == _tail(entry.apis[0])
    ]
    optional = {name for name, default in shape.defaults.items() if default} - _COSMETIC if shape else set()
    return optional.intersection(*(_given(call, shape) for call in calls)) if calls else set()


def _texts(value: object) -> list[str]:
    return [text for text in (value.values() if isinstance(value, dict) else [value]) if isinstance(text, str)]


def _has_evidence(entry: Entry, use: ApiUse, options: Set[str], shape: Shape | None) -> bool:
    """Whether a call looks like the scenario's, by its arguments and by the bug's other names in the code near it."""
    assert use.call
    tails = {_tail(name) for name in entry.apis[1:] if "." in name}
    plain_words = {name for name in entry.apis if "." not in name}
    around = set(_words(use.place.scope.node)) if tails or plain_words else set()
    if not options <= _given(use.call, shape) or len(tails & around) * 2 < len(tails):
        return False
    return bool(plain_words & around) if plain_words else _tail(entry.apis[0]) not in _EVERYWHERE


def _brought_in(seen: VariantEntry, move: Move) -> str | None:
    """Returns the release that brings the bug in during the move, or None if the move does not."""
    later = [(release, seen.status_with(release, move.to(release).end.keras)) for release in move.path[1:]]
    statuses = {release: status for release, status in later if status != "no_verdict"}
    was_clear = seen.status_with(move.before, move.start.keras) in ("unaffected", "other_failure")
    last = next(reversed(statuses), None)
    if not (was_clear and last and line_of(last) == line_of(move.after) and statuses[last] == "affected"):
        return None
    return first_of_the_last_stretch([move.before, *statuses], lambda release: statuses[release] == "affected")


def known_bugs(entries: Sequence[Entry], move: Move, uses: Sequence[ApiUse], project: Project) -> Iterator[Finding]:
    """Yields a hint for the first few calls of a bug's first API that look like the bug's own."""
    calls: dict[str, list[ApiUse]] = {}
    for use in uses:
        if use.call and not use.guessed_from and getattr(use.call.func, "attr", "") != "__init__":
            calls.setdefault(_tail(use.apis[0].name), []).append(use)
    for entry in entries:
        is_spared = move.uses_legacy_keras and "keras" in " ".join([entry.name, *entry.apis])
        first = entry.apis[0] if entry.apis else ""
        # An intended change has a rule, which looks at the arguments.
        if is_spared or entry.kind not in ("bug", "benchmark") or _tail(first) not in calls:
            continue
        if not (release := _brought_in(entry.headline, move)):
            continue
        shape = move.old.shape(first)
        options = _options_in(entry, shape)
        alike = (use for use in calls[_tail(first)] if move.old.shape(use.apis[0].name) == shape)
        likely = (use for use in alike if _has_evidence(entry, use, options, shape))
        places = {(use.module, use.line): use for use in likely if project.reach(use.place) != Reach.NEVER}
        for use in islice(places.values(), _MAX_PLACES):
            yield Finding(
                **location_of(use.module, use.line),
                kind="known_bug",
                api=use.apis[0].name,
                release=release,
                detail=f"A known bug may apply: {entry.title}",
                advice=f"To see when: tensorbisect known {entry.name}",
                breaks=False,
                cause=entry.name,
            )


def saving_with_a_misfit(atlas: Atlas, move: Move, uses: Sequence[ApiUse]) -> Iterator[Finding]:
    """Yields the calls that save a model, if the new side has a Keras that was measured not to save on that release."""
    today = todays_install(atlas, move.after)
    misfit = today.to_avoid(atlas.scenarios) if today else None
    if not (misfit and move.new.keras == misfit.avoid.version):
        return
    if not any(entry.area == "saving" for entry in atlas.scenarios if entry.name in misfit.scenarios):
        return
    for use in uses:
        if use.call and "keras" in (name := use.apis[0].name) and _tail(name) in _SAVES:
            yield Finding(
                **location_of(use.module, use.line),
                kind="behaviour",
                api=name,
                release=move.after,
                brought_by=misfit.avoid,
                basis="published",
                detail=f"{misfit.avoid} cannot save a model on this release: {misfit.error}",
                advice=f"Pin {misfit.requirement}.",
                cause=misfit.requirement,
            )
