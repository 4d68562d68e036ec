"""Finds what goes wrong with one call when its function's parameters change."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from harness.atlas.api import Shape, defaults_differ


@dataclass(frozen=True)
class Trouble:
    # "removed", "argument", "default" or "behaviour".
    kind: str
    # The missing name, or the parameter.
    subject: str
    detail: str
    breaks: bool = True
    # The call leaves out a parameter that no longer has a default.
    is_newly_required: bool = False
    # What it raises, by which an `except` may be seen to handle it.
    errors: tuple[str, ...] = ("TypeError", "ValueError")


def troubles(
    api: str, call: ast.Call, unpacked: Sequence[str], old: Shape, new: Shape, skips_self: bool
) -> Iterator[Trouble]:
    if new.is_unusable and not old.is_unusable:
        yield Trouble("removed", api, f"{api} raises ImportError when it is called", errors=("ImportError",))
        return
    if not new.is_signed:
        return
    keywords = [keyword.arg for keyword in call.keywords if keyword.arg]
    for name in dict.fromkeys([*keywords, *unpacked]):
        if old.takes(name) is not False and new.takes(name) is False:
            yield Trouble("argument", name, f"{api} no longer takes {name}=")
        elif new.tried.get(name) == "~" and old.tried.get(name) != "~":
            yield Trouble("argument", name, f"{api} ignores {name}=, with a warning", breaks=False, errors=())
    if not old.is_signed:
        return
    unstarred = list(takewhile(lambda argument: not isinstance(argument, ast.Starred), call.args))
    count = len(unstarred) - 1 if skips_self else len(unstarred)
    yield from _positional(api, max(count, 0), old, new)
    if len(keywords) == len(call.keywords) and len(unstarred) == len(call.args):
        given = {*keywords, *old.positional[:count], *new.positional[:count]}
        yield from _left_out(api, given, old, new)


def _positional(api: str, count: int, old: Shape, new: Shape) -> Iterator[Trouble]:
    for place, name in enumerate(old.positional[:count]):
        if place >= len(new.positional):
            if not new.takes_more:
                yield Trouble("argument", name, f"{api} no longer takes {name} as argument {place + 1}")
            return
        # A parameter that was only renamed still gets the same value.
        if (now := new.positional[place]) != name and (name in new.defaults or now in old.defaults):
            yield Trouble("argument", name, f"argument {place + 1} of {api} was {name}, and is now {now}")
            return


def _left_out(api: str, given: set[str], old: Shape, new: Shape) -> Iterator[Trouble]:
    # Where a keyword was renamed, its new name is no second finding.
    is_renaming = any(new.takes(name) is False for name in given & old.defaults.keys())
    for name, default in new.defaults.items():
        before = old.defaults.get(name)
        if name in given:
            continue
        was_optional = before != "" and not (old.takes_more or (before is None and old.takes_keywords))
        if not default and was_optional and not is_renaming:
            yield Trouble("argument", name, f"{api} now needs {name}=", is_newly_required=True)
        elif before is not None and defaults_differ(name, before, default):
            yield Trouble(
                "default", name, f"the default of {name}= in {api} goes from {before} to {default}", False, errors=()
            )
