"""Records, test by test, which of a patch's changes run and what the models compute. See patching/patch.py."""

from __future__ import annotations

import builtins
import json
import os
from typing import Any, Callable

from . import tests

MARK = "__tensorbisect_ran__"
FILE = "proof.jsonl"
# Tests often replace these.
_write, _as_json = os.write, json.dumps


class _Marks:
    """`marks[7]` reports that change 7 is about to run. It gives a function that takes a value out of a list."""

    def __init__(self, record: Callable[[str, object], None]) -> None:
        self._record = record
        self._reported: set[tuple[str, int]] = set()

    def __getitem__(self, number: int) -> Callable[[list[Any]], Any]:
        if (tests.current, number) not in self._reported:
            self._reported.add((tests.current, number))
            self._record("ran", number)
        return list.pop


def watch(folder: str, nudged: bool) -> None:
    file = os.open(os.path.join(folder, FILE), os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    def record(kind: str, value: object) -> None:
        _write(file, f"{_as_json([tests.current, kind, value])}\n".encode())

    setattr(builtins, MARK, _Marks(record))
    # These import NumPy, which the controller has no need of when it reads this module's names.
    from . import model_uses, same_start

    start = same_start.SameStart(nudged)
    start.install()
    model_uses.Recorder(start, lambda moment: record("moment", moment)).install()
