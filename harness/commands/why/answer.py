"""The result of `why`."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from harness.commands.blame.answer import End
from harness.commands.common.answer import Measured
from harness.document import Command, Paragraph, Quote, Table
from harness.model import PackageChange
from harness.text import counted, listed, shorten

_MAX_ROWS = 40


@dataclass(frozen=True, kw_only=True)
class Cause:
    # "function", "layer", "weight", "draw", "native" or "none".
    kind: str
    package: str | None = None
    file: str | None = None
    # For a weight, "LAYER/WEIGHT". For `native`, the operation, if one was seen to differ.
    name: str | None = None
    # A run with the graft flipped the verdict, and a run without it did not. So it is false for all but a function.
    verified: bool = False
    diff: str | None = None
    links: tuple[str, ...] = ()


@dataclass(frozen=True)
class LayerDifference:
    name: str
    kind: str
    # The largest difference of an element; None for another shape, or a NaN on one side.
    size: float | None
    # The largest element, and the largest difference that rounding explains.
    scale: float
    allowed: float
    inside: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Why(Measured):
    label: str = ""
    cause: Cause = field(default_factory=lambda: Cause(kind="none"))
    # The finding in a sentence, and what limits it.
    summary: str = ""
    caveats: tuple[str, ...] = ()
    # The two sides that were compared in the end, and the change of package between them, if that was searched.
    ends: tuple[End, ...] = ()
    narrowed_to: PackageChange | None = None
    # Of a suite, the test that was followed.
    test: str | None = None
    # Other functions that the flip needs.
    together_with: tuple[Cause, ...] = ()
    functions_changed: int = 0
    # Those that broke the run when grafted, and so are not ruled out.
    not_grafted: tuple[str, ...] = ()
    # Each layer's output or each weight, at the moment when the two sides first part.
    when: str | None = None
    along: tuple[LayerDifference, ...] = ()
    settings: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    report: str | None = None

    def _rows(self) -> Iterable[object]:
        return self.along or (self.cause, *self.together_with)

    def _paragraphs(self) -> Iterator[Paragraph]:
        yield [self.summary, f"The test that was followed is {self.test}." * bool(self.test)]
        for cause in (self.cause, *self.together_with):
            yield [
                Quote(cause.diff or ""),
                *(Command(*pair) for pair in zip(("History", "All changes"), cause.links, strict=False)),
            ]
        names = [end.name for end in self.ends]
        rows = [(name, *(shorten(value, 60) for value in pair)) for name, pair in self.settings.items()]
        yield ["Settings that differ:", Table(("Setting", *names), rows, shows_header=True)] * bool(rows)
        yield self._drawing()
        yield [
            Table(("Side", "Result"), [(end.name, shorten(end.behaviour, 200)) for end in self.ends * (not self.along)])
        ]
        yield list(self.caveats)
        if self.not_grafted:
            shown = [
                *self.not_grafted[:3],
                *[counted(len(self.not_grafted) - 3, "other")] * (len(self.not_grafted) > 3),
            ]
            yield [f"Not ruled out, since no run worked with them grafted: {listed(shown)}."]
        yield [Command("Report", self.report or ""), Command("To repeat", self.command)]

    def _drawing(self) -> Paragraph:
        first = next((place for place, one in enumerate(self.along) if one.size is None or one.size > one.allowed), 0)
        shown = self.along[max(0, first - _MAX_ROWS // 2) :][:_MAX_ROWS]
        header = ("Name", "Kind", "Differs by", "Each block is ten times more")
        heading = f"At {self.when}" + f", {len(shown)} of {len(self.along)}" * (len(shown) < len(self.along))
        return [f"{heading}:", Table(header, list(map(_row, shown)), shows_header=True)] if shown else []


def _row(one: LayerDifference) -> tuple[str, ...]:
    name = "/".join([*one.inside, one.name])
    if one.size is None:
        return name, one.kind, "shape or NaN", "█" * 9
    blocks = max(1, min(9, round(9 + math.log10(one.size / max(one.scale, one.allowed * 1e4))))) if one.size else 0
    return (
        name,
        one.kind,
        f"{one.size:.2g}",
        "█" * blocks if one.size > one.allowed else f"{'░' * blocks} rounding" * bool(blocks),
    )
