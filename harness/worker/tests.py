"""What the two test runners' hooks share."""

from __future__ import annotations

import os
import time
from typing import Any

from .events import emit

# Set while a test runs, so that the runners which it starts in turn report nothing.
_INSIDE = "TENSORBISECT_IN_A_TEST"
# Tests that an earlier process finished or died in.
done: set[str] = set()
# For pytest. "sys" lets native messages through, which a crash would take with it; "no" lets everything through.
capture = "sys"


def is_nested() -> bool:
    return _INSIDE in os.environ


def enter() -> None:
    os.environ[_INSIDE] = "1"


def leave() -> None:
    os.environ.pop(_INSIDE, None)


def started(test: str) -> None:
    emit("test_started", id=test, at=time.time())


def ended(test: str, **facts: Any) -> None:
    """`facts` may hold `raised`, `failed` or `skipped`."""
    emit("test_ended", id=test, **facts)


def is_tensorflows_own(function: Any) -> bool:
    """tf.test.TestCase has a helper named test_session, which runners take for a test."""
    return getattr(function, "__name__", "") == "test_session" and "tensorflow" in getattr(function, "__module__", "")
