"""`cache`: shows or empties the cache."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated

from harness.commands.common.answer import Answer
from harness.commands.common.call import Call
from harness.commands.common.flags import Flag
from harness.document import Paragraph, Quote
from harness.errors import InputError
from harness.model import GB


@dataclass(frozen=True, kw_only=True)
class CacheState(Answer):
    folder: str
    bytes: int
    cap: int
    # Least recently used first.
    entries: tuple[str, ...]

    def _rows(self) -> Iterable[object]:
        return [{"entry": name} for name in self.entries]

    def _paragraphs(self) -> Iterator[Paragraph]:
        size = f"{self.bytes / GB:.1f} GB of {self.cap / GB:g} GB"
        yield [
            f"{self.folder}: {size} (TENSORBISECT_CACHE, TENSORBISECT_CACHE_GB)",
            "Least recently used first:" if self.entries else "",
            Quote("\n".join(self.entries)),
        ]


def cache(call: Call, action: Annotated[str, Flag("list|trim|clean")] = "list") -> CacheState:
    """Show the cache, trim it to its cap, or remove all that is not in use."""
    from harness.envs.cache import open_cache

    if action not in ("list", "trim", "clean"):
        raise InputError(f"There is no cache action '{action}'.", "Use list, trim or clean.")
    folder = open_cache()
    if action == "trim":
        folder.trim()
    elif action == "clean":
        folder.clear()
    return CacheState(folder=str(folder.root), bytes=folder.size(), cap=folder.cap, entries=tuple(folder.entries()))
