"""The result of `compat`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from harness.commands.common.runs import Run, Runs
from harness.document import Paragraph, Quote, Table
from harness.model import Outcome
from harness.text import shorten


@dataclass(frozen=True, kw_only=True)
class Reading(Run):
    # None for a saved model, which is already written.
    writer: str | None
    reader: str
    # The release whose predictions a saved model's are compared with.
    reference: str | None


@dataclass(frozen=True, kw_only=True)
class Compatibility(Runs):
    writers: tuple[str, ...] = ()
    readers: tuple[str, ...] = ()
    runs: tuple[Reading, ...] = ()
    report: str = ""

    def _paragraphs(self) -> Iterator[Paragraph]:
        for label in dict.fromkeys(run.label for run in self.runs):
            runs = [run for run in self.runs if run.label == label]
            if self.writers:
                yield from self._crossings(label, runs)
            else:
                rows = [(run.release, _loading(run), _brief(run)) for run in runs]
                yield [label, Table(("Release", "Result", "Detail"), rows)]
        yield [f"Report: {self.report}"]

    def _crossings(self, label: str, runs: Sequence[Reading]) -> Iterator[Paragraph]:
        rows = [(writer, *(run.outcome for run in runs if run.writer == writer)) for writer in self.writers]
        yield [label, Table(("writer / reader", *self.readers), rows, shows_header=True)]
        problems = {(run.release, run.signature): run for run in runs if run.outcome is not Outcome.PASS}.values()
        yield [Quote(f"{run.writer} -> {run.release}: {_brief(run)}") for run in problems]


def _brief(run: Run) -> str:
    return shorten(run.detail, 200) or "; ".join(map(str, run.notes.values()))


def _loading(run: Reading) -> str:
    if run.outcome is Outcome.PASS and run.reference:
        return "loads (the reference)" if run.reference == run.release else f"loads, same as {run.reference}"
    return {Outcome.WRONG: "loads, differs", Outcome.ERROR: "fails"}.get(run.outcome, run.outcome)
