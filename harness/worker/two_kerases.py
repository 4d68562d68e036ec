"""Notices when an error comes from handing an object of `keras` to `tf_keras`, or the other way round."""

from __future__ import annotations

import sys
from typing import Iterator

from . import owners
from .missing import steps_of

_BOTH = frozenset(("keras", "tf_keras"))
# Only the first few items of a list or a dictionary are looked at.
_MAX_ITEMS = 20


def are_mixed(error: BaseException) -> bool:
    """Whether the library frames that the error passed through hold code or objects of both packages."""
    if not all(name in sys.modules for name in _BOTH):
        return False
    found = set()
    for step in steps_of(error):
        owner = owners.of_frame(step.tb_frame)
        if owner not in (owners.USER, owners.WORKER, owners.PYTHON) and step.tb_frame.f_code.co_name != "<module>":
            found.add(owner)
            found.update(_packages_of(list(step.tb_frame.f_locals.values()), 3))
    return found >= _BOTH


def _packages_of(value: object, depth: int) -> Iterator[str]:
    """Yields the packages that define a value's class and its bases, and those of the values that it holds."""
    if type(value) is dict:
        value = list(value.values())
    if type(value) is list or type(value) is tuple:
        for item in value[:_MAX_ITEMS] if depth else ():
            yield from _packages_of(item, depth - 1)
    else:
        for kind in type(value).__mro__:
            yield str(kind.__module__).partition(".")[0]
