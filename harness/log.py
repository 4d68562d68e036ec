"""The log, which says what was run, and which errors were put up with. It is always kept, in the cache.

It must hold no secret: log a program's name and the text of an error, and never a run's variables or output.
"""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.secrecy import hide_in_addresses
from harness.text import printable

FILE_NAME = "tensorbisect.log"
_MOST_BYTES = 5 * 10**6

log = logging.getLogger("tensorbisect")
log.setLevel(logging.DEBUG)
# A program's own handlers would print it, and the package prints nothing.
log.propagate = False
log.addHandler(logging.NullHandler())

_lock = threading.Lock()


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(hide_in_addresses(super().format(record)))


@contextmanager
def tolerating(what: str, *errors: type[Exception]) -> Iterator[None]:
    """Works as `suppress` does, and logs the error. `what` follows "Could not", as in "read the stored listing"."""
    try:
        yield
    except errors as error:
        log.info("Could not %s: %s: %s", what, type(error).__name__, error, stacklevel=3)


def keep_in(folder: Path) -> None:
    """Appends the log to a file in this folder from now on. A full file is kept beside it, once."""
    from logging.handlers import RotatingFileHandler

    class LogFile(RotatingFileHandler):
        def handleError(self, record: logging.LogRecord) -> None:
            """A full disk is reported by the work that it stops, and not once for each line of the log."""

    with _lock, tolerating("open the log", OSError):
        for handler in [handler for handler in log.handlers if handler.name == FILE_NAME]:
            log.removeHandler(handler)
            handler.close()
        folder.mkdir(parents=True, exist_ok=True)
        handler = LogFile(folder / FILE_NAME, maxBytes=_MOST_BYTES, backupCount=1, encoding="utf-8")
        handler.name = FILE_NAME
        handler.setFormatter(_Formatter("%(asctime)s [%(process)d] %(module)s: %(message)s"))
        log.addHandler(handler)


@contextmanager
def shown() -> Iterator[None]:
    """Also writes the log to standard error."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter("%(asctime)s %(module)s: %(message)s", "%H:%M:%S"))
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
