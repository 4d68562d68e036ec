"""How lower layers say what is going on, without printing."""

import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from harness.events import ActivityEnded, ActivityStarted, Event, Notice, Output, Status
from harness.log import log
from harness.text import one_line

Listener = Callable[[Event], object]
_activity_ids = itertools.count(1)


class Progress:
    """Events come from several threads, and reach the listener one at a time."""

    def __init__(self, listener: Listener | None = None) -> None:
        self._listener = listener
        self._lock = threading.RLock()
        self.notices: list[str] = []

    def send(self, event: Event) -> None:
        if not isinstance(event, Output):
            log.info("%s", event)
        if self._listener:
            with self._lock:
                self._listener(event)

    def say(self, message: str) -> None:
        self.send(Status(one_line(message)))

    def warn(self, message: str) -> None:
        if (line := one_line(message)) not in self.notices:
            self.notices.append(line)
            self.send(Notice(line))

    def output(self, text: str) -> None:
        self.send(Output(text))

    @contextmanager
    def activity(self, description: str, *, is_run: bool = False) -> Iterator[None]:
        started = ActivityStarted(next(_activity_ids), one_line(description), is_run)
        self.send(started)
        try:
            yield
        finally:
            self.send(ActivityEnded(started.id, started.description))
