"""Finds scenarios by an API's name, a few words, or a pasted error message."""

import re
from collections.abc import Iterable, Sequence, Set
from functools import lru_cache
from itertools import pairwise

from harness.atlas.entries import Entry

# How much of a stored message a pasted text must hold, or the other way round.
_ENOUGH = 0.75
# Fewer words than this do not identify an error.
_LEAST_WORDS = 4
# A short message is about the name that it quotes. A longer one tells enough without it, if the rest is there.
_SHORT = 12
# The class here is the user's own.
_OWNER = re.compile(r" of '\w+' object(?= has no setter)")
_RAISED = re.compile(r"(Error|Exception): ")
_COMMON = frozenset(("tf", "tensorflow", "a", "an", "and", "in", "is", "of", "on", "the", "to", "with"))


def _in_order(text: str) -> list[str]:
    """Returns a text's words, in order. Numbers are left out, since shapes and line numbers vary."""
    return [word for word in re.findall(r"[^\W\d]\w*", text.lower()) if word not in _COMMON]


@lru_cache(maxsize=16)
def _words(text: str) -> set[str]:
    return set(_in_order(text))


@lru_cache(maxsize=16)
def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(_in_order(text)))


def _with_parts(texts: Iterable[str]) -> set[str]:
    words = _words(" ".join(texts))
    return words | {part for word in words for part in word.split("_")}


def _wanted(query: str) -> set[str]:
    """Returns a query's words. Of a dotted name only the last part counts, since an API has many paths."""
    query = query.strip().removesuffix("()")
    return _words(query.rpartition(".")[2] if re.fullmatch(r"\w+(\.\w+)+", query) else query)


def overlap(message: str, pasted: str) -> float:
    """Returns how much of a stored message a pasted text holds, or the other way round; 0 if it is too little."""
    message, pasted = _OWNER.sub("", message), _OWNER.sub("", pasted)
    # A long text holds a short message's words by chance, but not side by side.
    if 2 * len(_pairs(message) & _pairs(pasted)) < min(len(_pairs(message)), len(_pairs(pasted))):
        return 0
    words, wanted = _words(message), _words(pasted)
    quoted = _words(" ".join(re.findall(r"'([\w.]+)'", message)))
    is_otherwise_whole = len(words - quoted) > _SHORT and words - quoted <= wanted
    return _overlap(words, wanted) if quoted <= wanted or is_otherwise_whole else 0


def _overlap(words: Set[str], wanted: Set[str]) -> float:
    common = len(words & wanted)
    # A short message must be there whole.
    is_telling = common >= _LEAST_WORDS or (common == _LEAST_WORDS - 1 and (words <= wanted or wanted <= words))
    share = common / min(len(words), len(wanted)) if is_telling else 0
    return share if share >= _ENOUGH else 0


def messages(entry: Entry) -> list[str]:
    """Returns the bug's own error messages, and not those of releases that failed in another way."""
    results = (result for variant in entry.failures for result in variant.results)
    return list(dict.fromkeys(result.detail for result in results if result.status == "affected"))


def is_an_error(query: str) -> bool:
    return bool(_RAISED.search(query))


def _likeness(entry: Entry, query: str) -> float:
    """Scores how like the scenario's errors a query is; 0 if unlike. Naming the API at fault adds to the score."""
    wanted = _words(query)
    alike = [(overlap(message, query) or float(message == query), _words(message)) for message in messages(entry)]
    scores = [share + len(words & wanted) / len(words | wanted) for share, words in alike if share]
    is_named = any(name.rpartition(".")[2].lower() in wanted for name in entry.apis)
    return max(scores) + is_named / 2 if scores else 0


def _score(entry: Entry, query: str, wanted: set[str]) -> float:
    # An error's words may all be somewhere in a scenario by chance.
    if is_an_error(query):
        return _likeness(entry, query)
    names = [entry.name, *entry.apis]
    labels = [*names, entry.title, entry.area, *entry.tags]
    prose = [*labels, entry.summary, entry.cause, *messages(entry)]
    tiers = (_words(" ".join(names)), _with_parts(labels), _with_parts(prose))
    in_tier = next((len(tiers) - rank for rank, words in enumerate(tiers) if wanted <= words), 0)
    return in_tier + _likeness(entry, query) / 3


def find(entries: Sequence[Entry], query: str) -> list[Entry]:
    """Returns the scenarios that match the query, best first."""
    wanted = _wanted(query)
    scores = [(_score(entry, query, wanted) if wanted else 0, entry) for entry in entries]
    return [entry for score, entry in sorted(scores, key=lambda pair: -pair[0]) if score]
