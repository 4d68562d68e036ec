"""Looks a name or an error up in the API index, and in the table of dependency breakages."""

from collections.abc import Iterator

from packaging.version import Version

from harness.atlas import api, api_lookup, breakages, lookup
from harness.atlas.api_history import ApiHistory, history_of
from harness.atlas.breakages import Measurement
from harness.commands.known.answer import Breakage, KnownApi
from harness.scan import advice
from harness.search.tree import in_words, line_of, runs


def known_apis(query: str) -> Iterator[KnownApi]:
    if not query:
        return
    index = api.shipped()
    for name in api_lookup.named(index, query):
        if history := history_of(index, name):
            yield KnownApi(**vars(history))
    for mention in api_lookup.mentioned(index, query):
        if history := history_of(index, mention.name):
            yield _explained(index, mention, history)


def _explained(index: api.ApiIndex, mention: api_lookup.Mention, history: ApiHistory) -> KnownApi:
    """Adds to a name's history the likely cause of the error, the version to pin, and what to write instead."""
    name, keyword, good = mention.name, mention.keyword, api_lookup.accepting(index, mention)
    last, newest = good[-1], index.releases[-1]
    does = f"takes {keyword}=" if keyword else "works"
    cause = f"{name} {does} only in {in_words([*index.shapes_of(name)], good)}."
    pin = f"tensorflow>={good[0]}" if last == newest else f"tensorflow<={last}"
    own, own_good = [*index.shapes_of(name, history.package)], api_lookup.accepting(index, mention, history.package)
    if history.package == "numpy" and own_good and own_good[-1] != own[-1]:
        cause, pin = f"{name} was last seen in NumPy {own_good[-1]}.", f"numpy=={own_good[-1]}.*"
    elif history.package == "keras" and 0 < len(own_good) < len(own):
        cause = f"From TensorFlow 2.16, {name} {does} only with Keras {in_words(own, own_good)}."
        pin = f"keras>={runs(own, own_good)[-1][0]}" if own_good[-1] == own[-1] else f"keras<={own_good[-1]}"
    old, new = index.shape(name, last), index.shape(name, newest)
    if last == newest:
        instead = ""
    elif keyword and old and new:
        instead = advice.for_argument(keyword, old, new)
    else:
        instead = advice.for_name(index, name, last, newest)
    return KnownApi(**vars(history), cause=cause, pin=pin, advice=instead)


def known_breakages(query: str, release: str | None) -> Iterator[Breakage]:
    """Yields the breakages of a release's line, of a package, or with an error like the pasted one."""
    groups: dict[tuple[str, str], list[tuple[Measurement, str]]] = {}
    for row in (row for rows in breakages.shipped().values() for row in rows):
        error = max(row.errors, key=lambda error: lookup.overlap(error, query))
        is_asked = query.lower().replace("_", "-") == row.package or lookup.overlap(error, query) if query else release
        if is_asked and (not release or line_of(release) == line_of(row.release)):
            groups.setdefault((row.package, row.fails), []).append((row, error))
    for (package, version), rows in sorted(groups.items(), key=lambda item: -len(item[1])):
        error = rows[-1][1]
        works = min((row.works for row, _ in rows), key=Version)
        untested = tuple(dict.fromkeys(version for row, _ in rows for version in row.untested))
        yield Breakage(
            package=package,
            version=version,
            releases=tuple(row.release for row, _ in rows),
            error=error,
            pin=breakages.ceiling(package, works, version, bool(untested)),
            works=works,
            untested=untested,
        )
