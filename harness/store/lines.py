"""Files of one JSON record to a line."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from harness.log import log
from harness.model import parsed_version
from harness.store.record import Record

# In a scenario's folder, this file holds runs on any release. The others are each named for one.
PACKED = "packed.jsonl"


def parse(path: Path, warn: Callable[[str], None]) -> list[tuple[Record, bytes]]:
    """Returns each record with its line. A damaged line is reported and skipped."""
    try:
        lines = path.read_bytes().splitlines()
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        warn(f"Skipped {path}: {error.strerror}.")
        return []
    records, damaged = {}, []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                record = Record.from_json(json.loads(line))
                if path.name != PACKED and record.key.release != path.stem:
                    raise ValueError("it is for another release")
                parsed_version(record.key.release)
                records[record.id] = record, line
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            damaged.append(f"{path}:{number} ({type(error).__name__}: {error})")
    if damaged:
        log.info("Skipped damaged results: %s", ", ".join(damaged[:20]))
        warn(f"Skipped {len(damaged)} damaged result(s) and kept the rest. The first: {damaged[0]}.")
    return list(records.values())


def append(path: Path, line: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        # A line torn by a crash must not swallow the next one.
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            line = line if file.read(1) == b"\n" else f"\n{line}"
        file.write(f"{line}\n".encode())
