"""Chooses the folders for results and reports."""

from collections.abc import Callable
from pathlib import Path

from harness.commands.common.flags import StrPath
from harness.errors import InputError
from harness.store.results import Store

_RESULTS, _REPORTS = Path("results"), Path("reports")
# In a clone, the usual folders hold the atlas. This file marks that, and the user's runs then go into `mine`.
_PUBLISHED = _RESULTS / "PUBLISHED"
_OWN = "mine"


def open_store(named: StrPath | None, warn: Callable[[str], None]) -> Store:
    if named is None and _PUBLISHED.is_file():
        return Store(_RESULTS / _OWN, warn, beneath=_RESULTS)
    return Store(Path(named or _RESULTS), warn)


def reports_folder(named: StrPath | None) -> Path:
    return _REPORTS / _OWN if named is None and _PUBLISHED.is_file() else Path(named or _REPORTS)


def folders_for_report(results: StrPath | None, reports: StrPath | None, check: bool) -> tuple[StrPath | None, Path]:
    """Returns the folders for `report`. In a clone they are the atlas's, for a check or until the user has runs."""
    if results is None and (check or not (_RESULTS / _OWN / "runs").is_dir()):
        return _RESULTS, Path(reports or _REPORTS)
    return results, reports_folder(reports)


def require_results(*folders: Path) -> None:
    if not any((folder / "runs").is_dir() for folder in folders):
        raise InputError(f"{folders[0]} holds no results.", "Run `tensorbisect matrix` first, or name another folder.")
