"""Decides whether something that a project does sets a rule off."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from harness.scan import rule_files
from harness.scan.meanings import UNREAD, Api, Foreign, Meaning, Meanings, Own, Plain, within
from harness.scan.rule_files import Rule
from harness.targets.schema import ArgumentTest, Trigger

KindsOf = Callable[[Meaning], Sequence[str]]
_NOT_SET = ("False", "0", "0.0")


@cache
def triggers_for(action: str, names: tuple[str, ...]) -> list[tuple[Rule, Trigger]]:
    """Returns the triggers about an action, such as "calls", on something that has one of these names."""
    every = ((rule, trigger) for rule in rule_files.shipped() for trigger in rule.section.when)
    if action == "branches":
        return [(rule, trigger) for rule, trigger in every if trigger.branches]
    return [(rule, trigger) for rule, trigger in every if is_any_of(getattr(trigger, action), names)]


def is_any_of(pattern: str | None, names: Iterable[str]) -> bool:
    return pattern is not None and any(re.fullmatch(pattern, name) for name in names)


@dataclass(frozen=True)
class Match:
    # False where a text could not be read, and all else holds.
    is_sure: bool = True
    # The variable from whose name an argument's type was guessed.
    guessed_from: str = ""


def match(trigger: Trigger, arguments: Mapping[str, Meanings], kinds_of: KindsOf) -> Match | None:
    found = []
    for pattern, test in trigger.given.items():
        given = [meanings for name, meanings in arguments.items() if re.fullmatch(pattern, name)]
        matches = [one for meanings in given for one in _matches(test, meanings, kinds_of)]
        if not given and test.is_set is False:
            continue
        if not matches:
            return None
        found.append(min(matches, key=lambda one: (not one.is_sure, bool(one.guessed_from))))
    return Match(all(one.is_sure for one in found), max((one.guessed_from for one in found), default=""))


def _matches(test: ArgumentTest, meanings: Meanings, kinds_of: KindsOf) -> Iterator[Match]:
    """Yields a match for each value that the argument may have and that passes the test."""

    def kinds(meaning: Meaning) -> Sequence[str]:
        if isinstance(meaning, Plain):
            return [meaning.kind]
        is_a_function = isinstance(meaning, Own) and meaning.scope.parent and not meaning.scope.is_class
        return ["function"] if is_a_function else kinds_of(meaning)

    def first_of(patterns: Sequence[str], candidates: Iterable[Meaning]) -> Meaning:
        return next((meaning for meaning in candidates if is_any_of("|".join(patterns), kinds(meaning))), None)

    # A parameter's default says more about a flag than the unknown values that it may also get.
    known = [meaning for meaning in meanings if meaning is not None]
    for meaning in known if test.is_set is not None and known else meanings:
        items = meaning.items if isinstance(meaning, Plain) else None
        searches = [
            (test.kind, [meaning]),
            (test.holds, within((meaning,))),
            (test.has_item, (one for item in items or () for one in item)),
        ]
        evidence = [first_of(patterns, candidates) for patterns, candidates in searches if patterns]
        is_set = not (isinstance(meaning, Plain) and (meaning.kind == "None" or meaning.text in _NOT_SET))
        if None in evidence or test.is_set not in (None, is_set) or (test.is_empty and items != ()):
            continue
        has_text = _has_text(test.text, meaning) if test.text else True
        if has_text is not False:
            guesses = (one.guessed_from for one in evidence if isinstance(one, Api))
            yield Match(has_text is not None, max(guesses, default=""))


def _has_text(pattern: str, meaning: Meaning) -> bool | None:
    """Returns None where the part of the text that matters is not known."""
    if not isinstance(meaning, Plain):
        return None if meaning is None or isinstance(meaning, Foreign) else False
    if meaning.kind != "str":
        return False
    if meaning.text is None or (meaning.text.endswith(UNREAD) and pattern.endswith("$")):
        return None
    return bool(re.search(pattern, meaning.text))
