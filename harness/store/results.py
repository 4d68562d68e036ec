"""The results folder: one appended line for each run, in a file for each scenario and release."""

import json
import os
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock
from packaging.version import Version

from harness.files import read_json, write_atomically, write_json, writing
from harness.model import FORMAT, Machine, PackageSet, digest
from harness.store.record import Record

# Marks a folder as ours, so that it is not taken for a project's input.
MARKER = ".tensorbisect"
MARKER_TEXT = "Written by tensorbisect.\n"


def slug(name: str) -> str:
    """A file name that stays inside its folder, and that no other name shares."""
    safe = re.sub(r"[^\w-]+", "_", name).encode()[:100].decode(errors="ignore")
    return name if safe == name and name else f"{safe}-{digest(name)[:6]}"


class Store:
    def __init__(self, root: Path, warn: Callable[[str], None] = lambda message: None) -> None:
        self.root = root
        self._warn = warn
        self._files: dict[Path, list[Record]] = {}
        self._lock = threading.RLock()
        self._prepared = False

    def _folder(self, scenario: str) -> Path:
        return self.root / "runs" / slug(scenario)

    def _path(self, scenario: str, release: str) -> Path:
        return self._folder(scenario) / f"{Version(release)}.jsonl"

    def prepare(self) -> None:
        """Fails early, before anything is measured, if the folder cannot be written."""
        if not self._prepared:
            write_atomically(self.root / MARKER, MARKER_TEXT)
            write_atomically(self.root / ".local" / ".gitignore", "*\n")
            with writing(self.root), self.file_lock():
                self._prepared = True

    def file_lock(self) -> FileLock:
        return FileLock(self.root / ".local" / "lock")

    @cached_property
    def _written_here(self) -> set[str]:
        ledger = self.root / ".local" / "measured"
        return set(ledger.read_text(errors="replace").split()) if ledger.is_file() else set()

    def is_published(self, record: Record) -> bool:
        """True for a record that came from elsewhere. Git ignores the ledger, so a clone starts without one."""
        return record.id not in self._written_here

    def add(self, record: Record, *, measured_here: bool = True) -> None:
        self.prepare()
        path = self._path(record.scenario, record.key.release)
        with self._lock, writing(path), self.file_lock():
            known = self._read(path)
            if measured_here:
                self._written_here.add(record.id)
                _append(self.root / ".local" / "measured", record.id)
            _append(path, json.dumps(record.to_json(), separators=(",", ":")))
            known.append(record)

    def records(self, scenario: str, release: str) -> list[Record]:
        with self._lock:
            return list(self._read(self._path(scenario, release)))

    def releases(self, scenario: str) -> list[str]:
        return [path.stem for path in self._folder(scenario).glob("*.jsonl")]

    def everything(self) -> Iterator[Record]:
        for path in sorted(self.root.glob("runs/*/*.jsonl")):
            yield from self._parse(path)

    def _read(self, path: Path) -> list[Record]:
        if path not in self._files:
            self._files[path] = self._parse(path)
        return self._files[path]

    def _parse(self, path: Path) -> list[Record]:
        try:
            lines = path.read_bytes().splitlines()
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            self._warn(f"Skipped {path}: {error.strerror}.")
            return []
        records, damaged = {}, []
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    record = Record.from_json(json.loads(line))
                    if record.key.release != path.stem:
                        raise ValueError("it is for another release")
                    records[record.id] = record
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
                damaged.append(f"{path}:{number} ({type(error).__name__}: {error})")
        if damaged:
            self._warn(f"Skipped {len(damaged)} damaged result(s) and kept the rest. The first: {damaged[0]}.")
        return list(records.values())

    def add_environment(self, packages: PackageSet) -> None:
        described = {"python": packages.python, "packages": packages.versions, "system": packages.system}
        write_json(self.root / "environments" / f"{packages.id}.json", {"format": FORMAT, **described})

    def add_machine(self, machine: Machine) -> None:
        write_json(self.root / "machines" / f"{machine.id}.json", {"format": FORMAT, **vars(machine)})

    def environment(self, identifier: str) -> dict[str, Any]:
        return self._object(self.root / "environments" / f"{slug(identifier)}.json")

    def machine(self, identifier: str) -> str:
        """In words."""
        stored = self._object(self.root / "machines" / f"{slug(identifier)}.json")
        try:
            return str(Machine(**{key: stored[key] for key in Machine.__dataclass_fields__}))
        except KeyError:
            return f"machine {identifier}"

    def _object(self, path: Path) -> dict[str, Any]:
        value = read_json(path)
        if not isinstance(value, dict) and path.exists():
            self._warn(f"Skipped {path}, which is damaged.")
        return value if isinstance(value, dict) else {}

    def about(self, scenario: str) -> dict[str, Any]:
        return self._object(self._folder(scenario) / "about.json")

    def describe(self, about: Mapping[str, Any]) -> None:
        """Keep what reports need to know of a scenario. Cases of its earlier texts stop being shown."""
        self.prepare()
        with self._lock, writing(self.root), self.file_lock():
            stored = self.about(about["name"])
            earlier = stored.get("cases", {}) if stored.get("revision") == about["revision"] else {}
            earlier = {key: case for key, case in earlier.items() if case.get("adjusted")}
            merged = {**about, "format": FORMAT, "cases": {**earlier, **about["cases"]}}
            write_json(self._folder(about["name"]) / "about.json", merged)

    def merge(self, other: "Store") -> int:
        """Copy in every record that this folder lacks, and return how many there were."""
        added = 0
        for record in other.everything():
            if all(record.id != known.id for known in self.records(record.scenario, record.key.release)):
                self.add(record, measured_here=False)
                added += 1
        for path in (*other.root.glob("environments/*.json"), *other.root.glob("machines/*.json")):
            if read_json(self.root / path.relative_to(other.root)) is None:
                write_atomically(self.root / path.relative_to(other.root), path.read_bytes())
        for path in sorted(other.root.glob("runs/*/about.json")):
            about = other._object(path)
            if {"name", "revision", "cases"} <= about.keys() and self._is_newest(about):
                self.describe(about)
        return added

    def _is_newest(self, about: Mapping[str, Any]) -> bool:
        """Where two folders hold different texts of a scenario, the one measured last is shown."""
        name = about["name"]
        records = [record for release in self.releases(name) for record in self.records(name, release)]

        def last_measured(described: Mapping[str, Any]) -> str:
            return max((record.time for record in records if record.key.case in described.get("cases", ())), default="")

        stored = self.about(name)
        return stored.get("revision") == about["revision"] or last_measured(about) >= last_measured(stored)


def _append(path: Path, line: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        # A line torn by a crash must not swallow the next one.
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            line = line if file.read(1) == b"\n" else f"\n{line}"
        file.write(f"{line}\n".encode())
