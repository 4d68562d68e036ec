"""Watches a worker until it ends: drains its output, and enforces the limits on time and memory."""

import codecs
import json
import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

import psutil

from harness import system
from harness.crashes import STATUS_OF
from harness.errors import CancelledError
from harness.execute import memory
from harness.execute.launch import IMPORT_LIMIT_SECONDS, Worker
from harness.model import Outcome
from harness.processes import POLL_SECONDS
from harness.text import printable
from harness.worker.shapes import Raised, WorkerEvent

KEPT_BYTES = 8 * 2**20
TAIL_BYTES = 32 * 2**10
_FIND_CHILDREN_SECONDS = 0.25
_START_SECONDS = 10


class MemoryShortError(Exception):
    """The machine ran short of memory while the run was within its own limit. That says nothing about the target."""


@dataclass(frozen=True)
class ProcessExit:
    """How one worker process ended, with all that it reported and printed."""

    status: int
    # TIMEOUT or OOM, where the worker was stopped.
    exceeded: Outcome | None
    seconds: float
    events: list[WorkerEvent]
    stdout: bytes
    stdout_tail: str
    stderr_tail: str
    # The first line that matched the pattern for bad output.
    bad_output: str = ""
    # faulthandler's account of where Python was when it died or was stopped.
    stacks: str = ""
    ended_at: float = 0

    @cached_property
    def latest(self) -> WorkerEvent:
        """Returns the last event of each kind, all in one."""
        latest: WorkerEvent = {}
        for event in self.events:
            latest.update(event)
        return latest


def events_in(exits: Sequence[ProcessExit]) -> Iterator[WorkerEvent]:
    return (event for process in exits for event in process.events)


def errors_in(exits: Sequence[ProcessExit]) -> Iterator[Raised]:
    """Yields every exception that was reported, each followed by those that led to it."""
    for event in events_in(exits):
        if raised := event.get("raised") or event.get("import_failed") or event.get("test_ended", {}).get("raised"):
            yield from (raised, *raised["chain"])


class _Drain(threading.Thread):
    """Reads a stream to its end, however long, and keeps its beginning and its tail."""

    def __init__(self, stream: IO[bytes], show: Callable[[str], None] | None, pattern: str) -> None:
        super().__init__(daemon=True)
        self._pattern = pattern
        self.matched = ""
        self._stream = stream
        self._show = show
        self.head = bytearray()
        self.tail = b""
        self.start()

    def run(self) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        with self._stream:
            while chunk := self._stream.read1(1 << 16):  # type: ignore[attr-defined]
                self._look_for_pattern(self.tail.rpartition(b"\n")[2] + chunk)
                self.tail = (self.tail + chunk)[-TAIL_BYTES:]
                if len(self.head) < KEPT_BYTES:
                    self.head += chunk
                    if self._show:
                        cut = "\n[further output is not shown]\n" if len(self.head) >= KEPT_BYTES else ""
                        self._show(decoder.decode(chunk).replace(os.linesep, "\n") + cut)

    def _look_for_pattern(self, lines: bytes) -> None:
        if self._pattern and not self.matched:
            text = printable(lines.decode(errors="replace").replace("\r", "\n"))
            if found := re.search(self._pattern, text, re.MULTILINE):
                start = text.rfind("\n", 0, found.start()) + 1
                self.matched = text[max(start, found.start() - 200) :].partition("\n")[0][:500] or "an empty line"


def read_events(path: Path) -> list[WorkerEvent]:
    events = []
    with suppress(OSError), path.open("rb") as file:
        for line in file:
            with suppress(ValueError):
                events.append(json.loads(line))
    return events


def is_importing(events: list[WorkerEvent]) -> bool:
    ended = sum("imported" in event or "import_failed" in event for event in events)
    return sum("importing" in event for event in events) > ended


def import_seconds(events: list[WorkerEvent]) -> float:
    return float(next((event["imported"]["seconds"] for event in events if "imported" in event), 0))


class _Memory:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._processes: list[psutil.Process] = []
        self._found_at = time.monotonic()

    def crowds_the_machine(self) -> bool:
        """Whether little memory is left, and this run holds more than that."""
        return (left := memory.available()) < memory.reserve() and self.exceeds(left)

    def exceeds(self, limit: int) -> bool:
        if not self._processes or time.monotonic() - self._found_at > _FIND_CHILDREN_SECONDS:
            with suppress(psutil.Error):
                self._processes = psutil.Process(self._pid).children(recursive=True)
            self._found_at = time.monotonic()
        if self._total(lambda process: process.memory_info().rss) <= limit:
            return False
        # Resident sizes count shared pages once for each process, so confirm with the slower exact figure.
        return self._total(system.unshared_memory) > limit

    def _total(self, size: Callable[[psutil.Process], int]) -> int:
        total = 0
        for process in self._processes:
            with suppress(psutil.Error):
                total += size(process)
        return total


def watch(
    worker: Worker,
    events_path: Path,
    stacks_path: Path,
    *,
    timeout: float,
    memory_limit: int,
    cancel: threading.Event,
    forked: bool = False,
    bad_output: str = "",
    show: Callable[[str], None] | None = None,
) -> ProcessExit:
    started = time.monotonic()
    out, err = (_Drain(stream, show, bad_output) for stream in worker.streams)
    usage, kills_before = _Memory(worker.pid), memory.kills()

    def own_seconds(events: list[WorkerEvent]) -> float:
        """Returns the time so far without TensorFlow's import, which does not count against the target."""
        return time.monotonic() - started - (0 if forked else import_seconds(events))

    def is_late() -> bool:
        if time.monotonic() - started < timeout:
            return False
        events = read_events(events_path)
        grace = IMPORT_LIMIT_SECONDS if is_importing(events) else 0 if events else _START_SECONDS
        return own_seconds(events) > timeout + grace

    exceeded = None
    try:
        while (status := worker.exit_status(POLL_SECONDS)) is None and not exceeded:
            if cancel.is_set():
                raise CancelledError
            exceeded = Outcome.OOM if usage.exceeds(memory_limit) else Outcome.TIMEOUT if is_late() else None
            if exceeded:
                _ask_for_stacks(worker.pid)
            elif usage.crowds_the_machine():
                raise MemoryShortError(f"it was stopped with {memory.available() // 2**20} MB left on the machine")
    finally:
        worker.stop()
    if cancel.is_set():
        raise CancelledError
    # A shell reports its child's signal as 128 plus the number.
    if status in (STATUS_OF["SIGKILL"], 128 - STATUS_OF["SIGKILL"]) and memory.kills() > kills_before:
        raise MemoryShortError("the kernel killed it for want of memory")
    events = read_events(events_path)
    seconds = own_seconds(events)
    for drain in (out, err):
        drain.join(timeout=5)
    out_tail, err_tail = (drain.tail.decode(errors="replace").replace(os.linesep, "\n") for drain in (out, err))
    stacks = stacks_path.read_text("utf-8", "replace") if stacks_path.exists() else ""
    return ProcessExit(
        status=system.portable_status(status or 0, stacks),
        exceeded=exceeded if status is None else None,
        seconds=seconds,
        events=events,
        stdout=bytes(out.head),
        stdout_tail=out_tail,
        stderr_tail=err_tail,
        bad_output=out.matched or err.matched,
        stacks=stacks,
        ended_at=time.time(),
    )


def _ask_for_stacks(supervisor: int) -> None:
    with suppress(psutil.Error):
        for process in psutil.Process(supervisor).children(recursive=True):
            system.ask_for_stacks(process)
