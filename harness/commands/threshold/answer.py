"""The result of `threshold`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from harness.commands.common.answer import Measured
from harness.document import Command, Paragraph, Table
from harness.model import Device, Outcome


@dataclass(frozen=True)
class TriedValue:
    value: float
    outcome: Outcome
    detail: str


@dataclass(frozen=True, kw_only=True)
class Threshold(Measured):
    # "changed", or "unchanged" if both ends of the range have one verdict.
    status: str = "inconclusive"
    label: str = ""
    param: str = ""
    release: str = ""
    device: Device | None = None
    threshold: float | None = None
    below: TriedValue | None = None
    above: TriedValue | None = None
    # Values between those two that could not be tested.
    gap: tuple[float, ...] = ()
    tried: tuple[TriedValue, ...] = ()

    def _rows(self) -> Iterable[object]:
        return self.tried

    def _paragraphs(self) -> Iterator[Paragraph]:
        sides = list(filter(None, (self.below, self.above)))
        rows = [
            (f"{self.param} = {side.value}", ": ".join(filter(None, [side.outcome, side.detail]))) for side in sides
        ]
        table, where = Table(("Value", "Outcome"), rows), f"{self.label} on {self.release}"
        if self.status == "changed":
            yield [f"{where} flips between {self.param} = {sides[0].value} and {sides[1].value}.", table]
            yield [
                "Values between them could not be tested." if self.gap else "",
                f"Measured {len(self.tried)} values, and both sides twice. "
                "Any other flip in the range was not looked for.",
            ]
        else:
            yield [f"{where} has the same verdict at both ends of the range.", table]
            yield ["Values between them were not tried. Choose a range with one good end and one bad."]
        yield [Command("To repeat", self.command)]
