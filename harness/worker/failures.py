"""Reports an exception with what the controller needs to tell it from other failures."""

from __future__ import annotations

import os
import sys
import traceback
from typing import Any

from .events import emit

_HERE = os.path.dirname(os.path.abspath(__file__))


class CheckFailed(AssertionError):
    """A declarative check found a wrong result."""


class Unsupported(BaseException):
    """The target does not apply here. Not an Exception, so that a target's own handlers let it through."""


class Unavailable(BaseException):
    """A device that the target needs is missing."""


def report(error: BaseException, stage: str = "") -> None:
    frames = traceback.extract_tb(error.__traceback__)
    emit(
        "raised",
        type=type(error).__name__,
        ancestry=[kind.__name__ for kind in type(error).__mro__],
        message=message_of(error),
        frames=[[frame.filename, frame.lineno] for frame in frames if not frame.filename.startswith(_HERE)][:100],
        stage=stage,
    )


def message_of(error: BaseException) -> str:
    try:
        text = str(error)
    except Exception:
        return ""
    return text if len(text) < 8000 else f"{text[:4000]}\n{text[-4000:]}"


def show(error: BaseException) -> None:
    """Prints the traceback as Python would have, had the target been run directly."""
    start = error.__traceback__
    while start and start.tb_frame.f_code.co_filename.startswith(_HERE):
        start = start.tb_next
    traceback.print_exception(type(error), error, start)


def report_uncaught() -> None:
    usual = sys.excepthook

    def hook(kind: Any, error: BaseException, trace: Any) -> None:
        report(error)
        usual(kind, error, trace)

    sys.excepthook = hook
