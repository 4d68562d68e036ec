"""`pack`: puts each scenario's results into one file."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from harness.commands.common.answer import Answer
from harness.commands.common.call import Call
from harness.commands.common.flags import Flag, ResultsFolder
from harness.document import Paragraph
from harness.text import counted


@dataclass(frozen=True, kw_only=True)
class Packed(Answer):
    kept: int
    dropped: int

    def _paragraphs(self) -> Iterator[Paragraph]:
        deleted = f", and deleted {self.dropped} that were replaced" if self.dropped else ""
        yield [f"Packed {counted(self.kept, 'result')}{deleted}."]


def pack(
    call: Call,
    *,
    results: ResultsFolder = None,
    prune: Annotated[bool, Flag(help="Also delete the runs that an edit or --rerun has replaced.")] = False,
) -> Packed:
    """Move each scenario's runs into one file, to commit or to send."""
    from harness.commands.common.folders import open_store, require_results
    from harness.store.pack import pack as pack_store

    store = open_store(results or call.settings.results, call.progress.warn)
    require_results(*store.roots)
    kept, dropped = pack_store(store, prune)
    return Packed(kept=kept, dropped=dropped)
