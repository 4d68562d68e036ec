"""`report`: writes or checks the Markdown reports."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from harness.commands.common.answer import GATE_FAILED, Answer
from harness.commands.common.call import Call
from harness.commands.common.flags import Flag, ReportsFolder, ResultsFolder
from harness.document import Paragraph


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


def report(
    call: Call,
    *,
    results: ResultsFolder = None,
    reports: ReportsFolder = None,
    check: Annotated[bool, Flag(help="Write nothing; exit 1 if the reports are out of date.")] = False,
) -> Report:
    """Build the Markdown reports from stored results."""
    from harness.commands.common.folders import folders_for_report, open_store, require_results
    from harness.report.folder import INDEX, differences
    from harness.report.pages import render, write_reports

    results, folder = folders_for_report(results or call.settings.results, reports or call.settings.reports, check)
    store = open_store(results, call.progress.warn)
    require_results(*store.roots)
    if check:
        return Report(report=str(folder / INDEX), out_of_date=tuple(differences(folder, render(store))))
    return Report(report=str(write_reports(store, folder)))
