"""Skips building the reports, and importing pandas, when nothing that they depend on has changed."""

from pathlib import Path

from harness.files import read_json, write_json
from harness.model import digest
from harness.report.folder import INDEX
from harness.store.results import Store

_STORED = ("runs/*/*", "environments/*", "machines/*")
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
        *(path for root in store.roots for name in _STORED for path in root.glob(name)),
        *(path for name in ("*.md", "*.svg", "atlas.*", "scenarios/*", "releases/*") for path in reports.glob(name)),
        *(path for name in _CODE for path in code.glob(name)),
    ]
    # Names that start with a dot are another command's files in the making.
    stats = {str(path.absolute()): path.stat() for path in watched if not path.name.startswith(".")}
    return digest({name: (stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()})


def refresh_reports(store: Store, reports: Path) -> Path:
    store.prepare()
    with store.file_lock():
        note = store.root / ".local" / "reported.json"
        if read_json(note) != _state(store, reports):
            from harness.report.pages import write_reports

            write_reports(store, reports)
            write_json(note, _state(store, reports))
    return reports / INDEX
