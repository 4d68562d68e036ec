"""The result of `triage`: a reply to a bug report, ready to paste."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from harness.atlas.entries import PackageVersion
from harness.commands.common.answer import NO_ANSWER, Measured
from harness.commands.common.runs import Run
from harness.document import Command, Paragraph, Quote, Table
from harness.scan.foresight import MainVersions
from harness.text import shorten

# The role of the reported release with today's dependencies, where only those of its own day show the bug.
TODAY = "reported, installed today"
_REPLIES = {
    "still present": "This is still present in {newest}, the newest release.",
    "fixed only in nightly": "This is fixed only in nightly: {newest}, the newest release, has it; {nightly} does not.",
    "fixed": "This reproduces on {reported}, and is fixed in {newest}, the newest release.",
    "fails differently": "This reproduces on {reported}. On {newest}, the newest release, it fails in another way, "
    "so whether the reported bug is fixed is not known.",
    "back in nightly": "This reproduces on {reported} and is gone in {newest}, but is back in the nightly {nightly}.",
    "only in nightly": "This reproduces only in the nightly {nightly}, not on {reported} or {newest}.",
    "not reproduced": "This does not reproduce on {reported}, or on {newest}, the newest release.",
    "inconclusive": "This could not be tested on both the reported and the newest release.",
}


@dataclass(frozen=True, kw_only=True)
class TriageRun(Run):
    # "reported", "newest", "nightly" or TODAY.
    role: str
    # "yes", "no", "fails differently" or "not tested".
    reproduces: str
    environment: MainVersions | None = None

    @property
    def packages_in_words(self) -> str:
        return self.environment.in_words if self.environment else ""


@dataclass(frozen=True, kw_only=True)
class Triage(Measured):
    status: str = "inconclusive"
    runs: tuple[TriageRun, ...] = ()
    machine: str = ""
    # The date that the dependencies were resolved as of. None for each release's own day.
    as_of: str | None = None
    # What the reported release ran with, and the requirements that give that again.
    environment: MainVersions | None = None
    pins: tuple[str, ...] = ()
    # The one package whose newer version mends the reported release, and its first version that does.
    fixed_by: PackageVersion | None = None

    @property
    def reply(self) -> str:
        return self.to_markdown()

    def to_json(self) -> dict[str, Any]:
        return {**super().to_json(), "reply": self.reply}

    def __str__(self) -> str:
        """Returns Markdown in a terminal too, since the reply is made to be pasted."""
        return self.reply

    def _status(self) -> int:
        return NO_ANSWER if self.status == "inconclusive" else 0

    def _rows(self) -> Iterable[object]:
        return self.runs

    def _paragraphs(self) -> Iterator[Paragraph]:
        shows = {run.role: run.reproduces for run in self.runs}
        notes = [_REPLIES[self.status].format(**{run.role: run.release for run in self.runs})]
        if shows["reported"] == "no" and shows["newest"] != "no":
            notes.append("It does not reproduce on the reported release.")
        if TODAY in shows:
            notes.append("The reported release shows it with the dependencies of its own day.")
        if self.fixed_by:
            notes.append(f"{self.fixed_by} mends it there, with no other TensorFlow.")
        if shows.get("nightly", "not tested") == "not tested":
            notes.append("No nightly could be tested.")
        yield [" ".join(notes)]
        rows = [
            (f"{run.release} ({run.role})", run.reproduces, run.outcome, run.packages_in_words) for run in self.runs
        ]
        yield [Table(("TensorFlow", "Reproduces", "Outcome", "With"), rows)]
        details = dict.fromkeys(f"{run.release}: {shorten(run.detail, 240)}" for run in self.runs if run.detail)
        yield [Quote("\n".join(details))]
        install = shlex.join(["pip", "install", *self.pins]) if self.pins else ""
        yield [Command("To get the reported release as it was run", install)]
        yield [Command(f"Each was run twice in a fresh process on {self.machine}, with", self.command)]
