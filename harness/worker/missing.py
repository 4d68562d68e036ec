"""Finds the name that an exception says does not exist, what lacked the name, and whose code asked for it."""

from __future__ import annotations

import dis
import gc
import re
from types import FunctionType, TracebackType
from typing import TYPE_CHECKING, Any

from . import owners

if TYPE_CHECKING:
    from .shapes import MissingName

# Before Python 3.10, these exceptions hold the name in their message alone.
_MESSAGES = (
    ("module", ImportError, r"No module named '(?P<name>(?P<module>[\w.]+))'"),
    ("member", ImportError, r"cannot import name '(?P<name>\w+)' from '(?P<module>[\w.]+)'"),
    ("member", AttributeError, r"module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'"),
    ("member", AttributeError, r"`tf\.(?P<module>keras)[\w.]*\.(?P<name>\w+)\S*` is not available with Keras 3"),
    ("attribute", AttributeError, r"'(?:[\w.]+\.)?(?P<holder>\w+)'(?: object)? has no attribute '(?P<name>\w+)'"),
    ("keyword", TypeError, r"(?P<holder>[\w.<>]+)\(\) got an unexpected keyword argument '(?P<name>\w+)'"),
    ("keyword", TypeError, r"(?:argument not understood:', |[Gg]ot an unexpected keyword argument )'(?P<name>\w+)'"),
    ("keyword", (TypeError, ValueError), r"Unrecognized keyword arguments passed to \w+: \{'(?P<name>\w+)'"),
    ("variable", NameError, r"name '(?P<name>\w+)' is not defined"),
)


def missing_name(error: BaseException, message: str) -> MissingName | None:
    for kind, expected, pattern in _MESSAGES:
        found = isinstance(error, expected) and re.search(pattern, message)
        if found:
            parts, steps = found.groupdict(), steps_of(error)
            asking = next((step for step in reversed(steps) if _spells(step, parts["name"])), None)
            if "module" in parts:
                holder = owners.of_module(parts["module"])
            elif "holder" in parts:
                holder = _owner_of(parts["holder"], type if kind == "attribute" else FunctionType)
            else:
                holder = owners.of_frame(steps[-1].tb_frame) if steps else ""
            asked_by = owners.of_frame(asking.tb_frame) if asking else ""
            return {"kind": kind, "name": parts["name"], "of": holder, "asked_by": asked_by}
    return None


def steps_of(error: BaseException) -> list[TracebackType]:
    steps, step = [], error.__traceback__
    while step:
        steps.append(step)
        step = step.tb_next
    return steps


def _spells(step: TracebackType, name: str) -> bool:
    """Whether this frame wrote the name. Decorators and lazy loaders only pass it on."""
    code = step.tb_frame.f_code
    reached = [instruction for instruction in dis.get_instructions(code) if instruction.offset <= step.tb_lasti]
    # Keywords, and the argument of getattr, are constants that were loaded on the way to the call.
    start = max(
        (index for index, instruction in enumerate(reached[:-1]) if _ends_a_statement(instruction.opname)), default=0
    )
    words = [reached[-1].argval] if reached else []
    for instruction in reached[start:]:
        if instruction.opname in ("LOAD_CONST", "KW_NAMES") and instruction.arg is not None:
            constant = code.co_consts[instruction.arg]
            words += constant if isinstance(constant, tuple) else [constant]
    return any(isinstance(word, str) and f"{word}.".startswith(f"{name}.") for word in words)


def _ends_a_statement(opname: str) -> bool:
    return opname == "POP_TOP" or opname.startswith("STORE_")


def _owner_of(name: str, kind: type) -> str:
    """Returns the owner of a class or function of this name: TensorFlow or Keras if it has one, the user last."""
    found = set()
    gc.unfreeze()
    for candidate in gc.get_objects():
        if issubclass(type(candidate), kind) and name in (candidate.__name__, candidate.__qualname__):
            lineage: Any = candidate.__mro__ if kind is type else [candidate]
            found |= {owners.of_module(ancestor.__module__) for ancestor in lineage if ancestor is not object}
    return min(
        found,
        key=lambda owner: ("tensorflow" not in owner and "keras" not in owner, owner == owners.USER, owner),
        default="",
    )
