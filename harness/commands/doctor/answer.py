"""The result of `doctor`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from harness.commands.common.answer import NO_ANSWER, Answer
from harness.document import Paragraph, Table
from harness.model import GB
from harness.search.tree import in_words
from harness.text import listed

_NO_CARD = "none: nvidia-smi is missing or lists no card, or CUDA_VISIBLE_DEVICES hides it"
_GUARDS = {
    "overlay": "the kernel keeps all that a run writes apart from your files",
    "landlock": "runs work on copies, and the kernel refuses their writes to anything else",
    "copies": "the kernel gives no help, so runs get copies only, and one that needs more is refused",
}


@dataclass(frozen=True, kw_only=True)
class Examination(Answer):
    machine: str
    releases: tuple[str, ...]
    without_wheels: tuple[str, ...]
    pythons: Mapping[str, str | None]
    index: str
    index_reachable: bool
    # What keeps runs from changing your files: "overlay", "landlock" or "copies".
    guard: str
    cache: str
    cap: int
    free: int
    gpus: tuple[str, ...]
    # For each release, why the card cannot run it; empty where it can.
    gpu_releases: Mapping[str, str]
    problems: tuple[str, ...]

    def _paragraphs(self) -> Iterator[Paragraph]:
        reasons: dict[str, list[str]] = {}
        for release, reason in self.gpu_releases.items():
            reasons.setdefault(reason or "this card should run them", []).append(release)
        rows = [
            ("machine", self.machine),
            ("releases", f"{len(self.releases) - len(self.without_wheels)} of {len(self.releases)} have a wheel here"),
            *([("no wheel", in_words(self.releases, self.without_wheels))] if self.without_wheels else []),
            *((f"Python {minor}", path or "will come from conda-forge") for minor, path in self.pythons.items()),
            ("index", f"{self.index}: {'reachable' if self.index_reachable else 'not reachable'}"),
            ("guard", f"{self.guard}: {_GUARDS[self.guard]}"),
            ("cache", f"{self.cache}, capped at {self.cap / GB:g} GB; {self.free / GB:.0f} GB free on its disk"),
            ("GPU", ", ".join(self.gpus) or _NO_CARD),
            *(("", f"{in_words(self.releases, releases)}: {reason}") for reason, releases in reasons.items()),
        ]
        yield [Table(("", ""), rows)]
        yield self.problems


@dataclass(frozen=True)
class CudaCheck:
    release: str
    cuda: str
    loaded: tuple[str, ...] = ()
    problem: str = ""
    # Present, but not loadable here, because they link to the NVIDIA driver.
    need_driver: tuple[str, ...] = ()

    @property
    def in_words(self) -> str:
        waiting = f"; {listed(self.need_driver)} is present, and needs the driver to load" if self.need_driver else ""
        return f"FAILED: {self.problem}" if self.problem else f"ok: {' '.join(self.loaded)}{waiting}"


@dataclass(frozen=True, kw_only=True)
class CudaExamination(Answer):
    cuda: tuple[CudaCheck, ...]

    @property
    def exit_status(self) -> int:
        return NO_ANSWER if any(check.problem for check in self.cuda) else 0

    def _rows(self) -> Iterable[object]:
        return self.cuda

    def _paragraphs(self) -> Iterator[Paragraph]:
        rows = [(check.release, f"CUDA {check.cuda}", check.in_words) for check in self.cuda]
        yield [Table(("Release", "CUDA", "Found"), rows)]
        yield ["This shows that the libraries load. It does not show that they compute on a card."]
