"""`merge`: joins folders of results."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from harness.commands.common.answer import Answer
from harness.commands.common.call import Call
from harness.commands.common.flags import Flag, ResultsFolder, StrPath
from harness.document import Paragraph
from harness.errors import InputError
from harness.text import counted


@dataclass(frozen=True, kw_only=True)
class Merged(Answer):
    added: int
    results: str

    def _paragraphs(self) -> Iterator[Paragraph]:
        yield [f"Added {counted(self.added, 'result')} to {self.results}."]


def merge(call: Call, *folders: Annotated[StrPath, Flag("FOLDER")], results: ResultsFolder = None) -> Merged:
    """Add other results folders to --results. Doing it twice changes nothing."""
    from harness.commands.common.folders import open_store, require_results
    from harness.store.merge import merge as merge_stores
    from harness.store.results import MARKER, Store

    if not folders:
        raise InputError("Name the folders to merge.", "See `tensorbisect merge --help`.")
    store = open_store(results or call.settings.results, call.progress.warn)
    for folder in map(Path, folders):
        # A shard that was given no release has the marker and no runs.
        if not (folder / MARKER).exists():
            require_results(folder)
    added = sum(merge_stores(store, Store(Path(folder), store.warn)) for folder in folders)
    return Merged(added=added, results=str(store.root))
