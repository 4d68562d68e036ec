"""Builds what the search box looks through: a record for each bug, release, breakage and group of changed APIs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from harness.atlas import breakages, lookup
from harness.atlas.entries import Atlas
from harness.maintenance.site.moves import ReleasePair
from harness.text import shorten

# Pagefind would take a word's beginning for the word. This closes each one, and joins a pair.
_END = "zq"


def _parts(text: str) -> list[str]:
    return [word.replace("_", "") for word in re.findall(r"\w+", text)]


@dataclass(frozen=True)
class SearchRecord:
    page: str
    title: str
    # Shown under the title.
    answer: str
    text: Sequence[str] = ()
    section: str = ""
    errors: Sequence[str] = ()
    # Dotted names that were removed.
    gone: Sequence[str] = ()

    @property
    def link(self) -> str:
        return self.page.removesuffix(".md") + ".html" + (f"#{self.section}" if self.section else "")

    @property
    def words(self) -> str:
        """The words to index, spelt as search.js spells them. Names and versions are also kept whole."""
        text = " ".join([self.title, *self.text, *self.errors, *self.gone])
        words = [*re.findall(r"[^\W_]+", text), *_parts(" ".join(re.findall(r"\w*_\w*", text)))]
        words += [version.replace(".", "v") for version in re.findall(r"\d+(?:\.\d+)+", self.title)]
        words += sorted({_END.join(pair) for error in self.errors for pair in pairwise(_parts(error))})
        words += [_END.join(["gone", *_parts(name)[-2:]]) for name in self.gone]
        return " ".join(word + _END for word in words)


def _of_a_move(move: ReleasePair) -> Iterator[SearchRecord]:
    yield SearchRecord(move.page, f"Upgrading from {move.name}", f"{len(move.gained)} gained, {len(move.lost)} lost")
    if not move.apis:
        return
    when = f"Gone between {move.before} and {move.after}"
    for module, names in move.apis.removed.items():
        title, gone = shorten(f"{module}: {', '.join(names)}", 120), [f"{module}.{name}" for name in names]
        yield SearchRecord(move.page, title, when, section="apis-removed", gone=gone)
    for method, classes in move.apis.members.items():
        gone = [f"{name}.{method}" for name in classes]
        yield SearchRecord(move.page, gone[0], when, section="methods-removed", gone=gone)
    for section, changes in (("arguments-removed", move.apis.arguments), ("defaults-changed", move.apis.defaults)):
        for change, names in changes.items():
            yield SearchRecord(move.page, f"{names[0]}: {change}", f"From {move.name}", names, section)


def records(atlas: Atlas, moves: Sequence[ReleasePair]) -> Iterator[SearchRecord]:
    for entry in atlas.scenarios:
        title, text = entry.title or entry.name, [entry.name, *entry.apis, *entry.tags, entry.summary]
        yield SearchRecord(entry.page, title, f"Affected: {entry.verdict}", text, errors=lookup.messages(entry))
    for release in atlas.releases:
        yield SearchRecord(f"versions/{release}.md", f"TensorFlow {release}", "What is wrong in it")
    errors: dict[tuple[str, str], set[str]] = {}
    for row in (row for rows in breakages.shipped().values() for row in rows):
        errors.setdefault((row.package, row.fails), set()).update(row.errors)
    for (package, version), said in errors.items():
        title = f"{package} {version} stops TensorFlow importing"
        yield SearchRecord("breakages.md", title, "What to pin", errors=sorted(said))
    for library in dict.fromkeys(pairing.library for pairing in atlas.libraries):
        yield SearchRecord("libraries.md", library, "Which version works with which TensorFlow", section=library)
    for move in moves:
        yield from _of_a_move(move)
