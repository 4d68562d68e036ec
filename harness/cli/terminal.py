"""Progress on standard error: spinners on a terminal, and plain lines in a log."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from harness.progress import Progress
from harness.text import one_line, printable


class Terminal(Progress):
    def __init__(self, output_to_stdout: bool = False) -> None:
        self._output_to_stdout = output_to_stdout
        self._lock = threading.RLock()
        self._warned: set[str] = set()
        self._live: Any = None
        self._can_animate = sys.stderr.isatty() and not output_to_stdout

    def _write(self, text: str, to_stdout: bool = False) -> None:
        with self._lock, suppress(BrokenPipeError):
            print(text, end="", file=sys.stdout if to_stdout else sys.stderr, flush=True)

    def say(self, message: str) -> None:
        self._write(f"  {one_line(message)}\n")

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._write(f"Note: {one_line(message)}\n")

    def output(self, text: str) -> None:
        self._write(printable(text.replace("\r", "\n")), self._output_to_stdout)

    @contextmanager
    def activity(self, description: str) -> Iterator[None]:
        if not self._can_animate:
            # A run's own line follows when it ends.
            if not description.startswith("Running"):
                self.say(f"{description}...")
            yield
            return
        with self._lock:
            live = self._live = self._live or _spinners()
            task = live.add_task(one_line(description), total=None)
        try:
            yield
        finally:
            live.remove_task(task)

    def close(self) -> None:
        if self._live:
            self._live.stop()


def _spinners() -> Any:
    from rich import console, progress

    live = progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True, markup=False, highlight=False, emoji=False),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
    )
    live.start()
    return live
