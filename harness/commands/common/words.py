"""Checks single arguments, which may come from a shell or from Python."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

from harness.errors import InputError, did_you_mean

Value = TypeVar("Value")


def text_of(value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise InputError(
            f"{value!r} is not text.", 'Put quotes round it: as a number, the version "2.10" would be 2.1.'
        )
    return str(os.fspath(value))


def each(value: object) -> tuple[str, ...]:
    """Returns one value or several, as they would be typed."""
    if isinstance(value, Mapping):
        return tuple(f"{name}={item}" for name, item in value.items())
    items = value if isinstance(value, Sequence) and not isinstance(value, str) else [value]
    return tuple(text_of(item) for item in items if item not in (None, ""))


def pair(flag: str, values: Sequence[Value]) -> tuple[Value, Value]:
    if isinstance(values, str) or len(values) != 2:
        raise InputError(f"{flag} takes two values.", f"Write {flag.lstrip('-')}=(A, B).")
    return values[0], values[1]


def positive(flag: str, value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise InputError(f"{flag} is {value:g}.", "Give a number above zero.")
    # 60 and 60.0 must give a run the same key.
    return value and float(value)


def choice(flag: str, word: str, choices: Sequence[str]) -> str:
    if word not in choices:
        raise InputError(
            f"{flag} does not take '{word}'.", did_you_mean(word, choices) or f"It takes {', '.join(choices)}."
        )
    return word


def pattern(flag: str, text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise InputError(
            f"{flag} is not a regular expression: {error}.", "Put a backslash before ( [ * or +."
        ) from None
    return text
