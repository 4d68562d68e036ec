"""Arguments as they would be typed."""

import os
from collections.abc import Mapping, Sequence

from harness.errors import InputError


def text_of(value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise InputError(
            f"{value!r} is not text.", 'Put quotes round it: as a number, the version "2.10" would be 2.1.'
        )
    return str(os.fspath(value))


def each(value: object) -> list[str]:
    """One value or several, as they would be typed."""
    if isinstance(value, Mapping):
        return [f"{name}={item}" for name, item in value.items()]
    several = isinstance(value, Sequence) and not isinstance(value, str)
    return [text_of(item) for item in (value if several else [value]) if item not in (None, "")]  # type: ignore[attr-defined]
