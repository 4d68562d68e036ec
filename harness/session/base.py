"""What all of a session's questions share: its options, its listener, and the way that a question ends."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Self, Unpack

from harness.command_line import CommandLine
from harness.errors import CancelledError, NoAnswer, NoDeviceError, StorageError
from harness.progress import Listener, Progress
from harness.session import parsing
from harness.session.options import Options, StrPath
from harness.session.workbench import AnswerType, Workbench, targets_of, workbench
from harness.targets.case import Scenario


class SessionBase:
    def __init__(self, *, on_event: Listener | None = None, **options: Unpack[Options]) -> None:
        """`options` apply to every question that does not give its own. `on_event` may be called from any thread."""
        parsing.flags(options)
        self._options = options
        self._on_event = on_event
        self._in_flight: set[threading.Event] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stops the questions that other threads are still asking. Between questions a session holds nothing."""
        for cancel in list(self._in_flight):
            cancel.set()

    def _flags(self, options: Options) -> dict[str, Any]:
        return parsing.flags(self._options | options)

    def _command(
        self, name: str, targets: Sequence[StrPath], options: Options, own: Mapping[str, object]
    ) -> CommandLine:
        given = self._flags(options)
        return CommandLine(name, parsing.each(targets), own, given, given["command"])

    @contextmanager
    def _working(self) -> Iterator[Progress]:
        try:
            yield Progress(self._on_event)
        except CancelledError:
            raise NoAnswer("The session was closed.", "Finished runs are kept. Ask again to carry on.") from None
        except OSError as error:
            cause = f"{error.strerror or error}" + f" ({error.filename})" * bool(error.filename)
            raise StorageError(f"{cause}.", "Check the free disk and the permissions.") from error

    def _measure(
        self,
        command: CommandLine,
        kind: type[AnswerType],
        job: Callable[[Workbench], AnswerType],
        *,
        single: bool = False,
    ) -> AnswerType:
        with self._working() as progress, self._bench(command, targets_of(command, single), progress) as bench:
            try:
                return bench.with_provenance(job(bench))
            except NoDeviceError as error:
                return bench.with_provenance(kind(not_run=str(error)))

    @contextmanager
    def _bench(self, command: CommandLine, scenarios: Sequence[Scenario], progress: Progress) -> Iterator[Workbench]:
        cancel = threading.Event()
        self._in_flight.add(cancel)
        try:
            with workbench(command, scenarios, progress, cancel) as bench:
                yield bench
        finally:
            self._in_flight.remove(cancel)
