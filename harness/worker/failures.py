"""Describes an exception: its type, message and chain, and whose code it passed through."""

from __future__ import annotations

import dis
import os
import sys
import traceback
from typing import TYPE_CHECKING, Any, Callable

from . import owners, two_kerases
from .events import emit
from .missing import missing_name, steps_of

if TYPE_CHECKING:
    from .shapes import Frame, Raised

_MAX_CHAIN = 6
# Each listener is called with every exception that is described.
listeners: list[Callable[[BaseException], None]] = []


class CheckFailed(AssertionError):
    """A declarative check found a wrong result."""


class Unsupported(BaseException):
    """The target does not apply here. Not an Exception, so that a target's own handlers let it through."""


class Unavailable(BaseException):
    """A device that the target needs is missing."""


def report(error: BaseException, stage: str = "") -> None:
    emit({"raised": {**describe(error), "stage": stage}})


def describe(error: BaseException) -> Raised:
    for listener in listeners:
        listener(error)
    chain = [error]
    while len(chain) < _MAX_CHAIN:
        earlier = chain[-1].__cause__ or chain[-1].__context__
        if earlier is None:
            break
        chain.append(earlier)
    # AutoGraph raises a copy, whose traceback stops at the call to the converted function.
    original = next((cause for cause in reversed(chain) if hasattr(cause, "ag_error_metadata")), error)
    return {
        **_identity(error),
        "search_path": _users_search_path() if isinstance(original, ImportError) else [],
        "chain": list(map(_identity, chain[1:])),
        "frames": frames_of(error),
        "missing": missing_name(original, message_of(original)),
        "importing": _package_being_imported(error),
        "mixes_kerases": two_kerases.are_mixed(error),
        "unparsed": owners.of_file(error.filename or "") if isinstance(error, SyntaxError) else "",
    }


def _package_being_imported(error: BaseException) -> str:
    """Returns the innermost package that was being imported, or "".

    NumPy counts last, since it raises on behalf of a package that was built for another NumPy.
    """
    modules = (step.tb_frame for step in steps_of(error) if step.tb_frame.f_code.co_name == "<module>")
    found = [
        owner for owner in map(owners.of_frame, modules) if owner not in (owners.USER, owners.PYTHON, owners.WORKER)
    ]
    return min(reversed(found), key="numpy".__eq__, default="")


def _identity(error: BaseException) -> Raised:
    return {
        "type": type(error).__name__,
        "ancestry": [
            kind.__name__ for kind in type(error).__mro__[1:] if kind not in (Exception, BaseException, object)
        ],
        "message": message_of(error),
        "errno": error.errno if isinstance(error, OSError) and isinstance(error.errno, int) else None,
        "is_users_own": isinstance(error, OSError) and _is_raised_by_the_user(error),
        "output": _captured_output(error),
    }


def _is_raised_by_the_user(error: BaseException) -> bool:
    """Whether it began at a `raise` statement in the user's code, and not in a call to the system."""
    last = steps_of(error)[-1:]
    return any(
        owners.of_frame(step.tb_frame) == owners.USER
        and dis.opname[step.tb_frame.f_code.co_code[step.tb_lasti]] == "RAISE_VARARGS"
        for step in last
    )


def _captured_output(error: BaseException) -> str:
    """Returns the end of a failed program's output, where `subprocess` captured it."""
    output = vars(error).get("stderr") or vars(error).get("output") or ""
    return (output.decode(errors="replace") if isinstance(output, bytes) else str(output))[-2000:]


def _users_search_path() -> list[str]:
    folders = (folder for folder in sys.path if isinstance(folder, str) and not folder.endswith(".zip"))
    return [folder for folder in folders if owners.of_file(os.path.join(folder, "module.py")) == owners.USER]


def frames_of(error: BaseException) -> list[Frame]:
    """Returns the frames that an exception passed through, outermost first, without the worker's own."""
    frames = [
        (owners.of_frame(step.tb_frame), step.tb_frame.f_code.co_filename, step.tb_lineno) for step in steps_of(error)
    ]
    return [frame for frame in frames if frame[0] != owners.WORKER][:200]


def message_of(error: BaseException) -> str:
    try:
        text = str(error)
    except Exception:
        return ""
    return text if len(text) < 8000 else f"{text[:4000]}\n{text[-4000:]}"


def show(error: BaseException) -> None:
    """Prints the traceback as Python would have, had the target been run directly."""
    start = error.__traceback__
    while start and owners.of_frame(start.tb_frame) == owners.WORKER:
        start = start.tb_next
    traceback.print_exception(type(error), error, start)


def report_uncaught() -> None:
    usual = sys.excepthook

    def hook(kind: Any, error: BaseException, trace: Any) -> None:
        report(error)
        usual(kind, error, trace)

    sys.excepthook = hook
