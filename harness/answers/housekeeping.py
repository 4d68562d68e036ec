"""The results of the commands about stored results, releases and the cache."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from harness.answers.base import GATE_FAILED, Answer
from harness.document import Paragraph, Quote, Table
from harness.envs.cache import GB
from harness.text import counted


@dataclass(frozen=True, kw_only=True)
class Report(Answer):
    report: str
    # None unless the reports were only checked.
    out_of_date: tuple[str, ...] | None = None

    @property
    def exit_status(self) -> int:
        return GATE_FAILED if self.out_of_date else 0

    def _paragraphs(self) -> Iterator[Paragraph]:
        if self.out_of_date:
            yield [f"Out of date: {', '.join(self.out_of_date)}. Run `tensorbisect report`."]
        else:
            yield [f"Report: {self.report}" if self.out_of_date is None else "The reports are up to date."]


@dataclass(frozen=True, kw_only=True)
class Merged(Answer):
    added: int
    results: str

    def _paragraphs(self) -> Iterator[Paragraph]:
        yield [f"Added {counted(self.added, 'result')} to {self.results}."]


@dataclass(frozen=True, kw_only=True)
class Packed(Answer):
    kept: int
    dropped: int

    def _paragraphs(self) -> Iterator[Paragraph]:
        deleted = f", and deleted {self.dropped} that were replaced" * bool(self.dropped)
        yield [f"Packed {counted(self.kept, 'result')}{deleted}."]


@dataclass(frozen=True, kw_only=True)
class ListedRelease:
    version: str
    date: str
    # None where it has no wheel for this platform.
    distribution: str | None
    python: str | None
    cuda: str
    pythons: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Releases(Answer):
    releases: tuple[ListedRelease, ...]
    platform: str

    def _rows(self) -> Iterable[object]:
        return self.releases

    def _paragraphs(self) -> Iterator[Paragraph]:
        lacking = f"no wheel for {self.platform}"
        rows = [
            (one.version, one.date, one.distribution or lacking, one.python or "", one.cuda, " ".join(one.pythons))
            for one in self.releases
        ]
        yield [Table(("release", "date", "distribution", "Python", "CUDA", "wheels for"), rows, shows_header=True)]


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
            "Least recently used first:" * bool(self.entries),
            Quote("\n".join(self.entries)),
        ]
