"""Skips building the reports, and importing pandas, when nothing that they depend on has changed."""

import os
from glob import escape, iglob
from os.path import abspath
from pathlib import Path

from harness.files import read_json, write_json
from harness.model import digest
from harness.report.folder import INDEX
from harness.store.results import Store

_STORED = ("runs/*/*", "environments/*", "machines/*", "*.json")
_CODE = (
    "*.py",
    "atlas/*.py",
    "report/*.py",
    "report/*/*.j2",
    "search/*.py",
    "judge/*.py",
    "releases/data/catalogue.json",
)


def _state(store: Store, reports: Path) -> str:
    code = Path(__file__).parents[1]
    watched = [
        *((root, _STORED) for root in store.roots),
        (reports, ("*.md", "*.svg", "atlas.*", "scenarios/*", "releases/*")),
        (code, _CODE),
    ]
    # `glob` passes over names that start with a dot, which are another command's files in the making.
    paths = (path for root, names in watched for name in names for path in iglob(f"{escape(abspath(root))}/{name}"))
    return digest({path: ((stat := os.stat(path)).st_size, stat.st_mtime_ns) for path in paths})


def refresh_reports(store: Store, reports: Path) -> Path:
    store.prepare()
    with store.file_lock():
        note = store.root / ".local" / "reported.json"
        if read_json(note) != _state(store, reports):
            from harness.report.pages import write_reports

            write_reports(store, reports)
            write_json(note, _state(store, reports))
    return reports / INDEX
