"""The result of `matrix`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from packaging.version import Version

from harness.commands.common.runs import Runs
from harness.document import Paragraph, Table
from harness.model import Outcome
from harness.search.tree import in_words


@dataclass(frozen=True, kw_only=True)
class Matrix(Runs):
    report: str = ""

    def _paragraphs(self) -> Iterator[Paragraph]:
        series: dict[str, dict[str, Outcome]] = {}
        for run in self.runs:
            series.setdefault(run.label, {})[run.release] = run.outcome
        rows = [(label, _spans(outcomes)) for label, outcomes in series.items()]
        yield [Table(("Target", "Outcomes"), rows) or "There was nothing to run."]
        broken = {run.release: run.detail for run in self.runs if run.outcome is Outcome.BROKEN}
        yield [f"Broken on {release}: {detail}" for release, detail in broken.items()]
        tried = len({run.release for run in self.runs})
        scope = f"Ranges cover only the {tried} releases that were tried." if tried > 2 else ""
        yield [scope, *self._hints(), f"Report: {self.report}"]


def _spans(outcomes: Mapping[str, Outcome]) -> str:
    releases = sorted(outcomes, key=Version)
    kinds = {outcomes[release]: None for release in releases}
    spans = (in_words(releases, [release for release in releases if outcomes[release] is kind]) for kind in kinds)
    return "; ".join(f"{kind} {span}" for kind, span in zip(kinds, spans, strict=True))
