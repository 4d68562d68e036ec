"""The results of the commands for writing scenarios."""

import json
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from harness.answers.base import Answer
from harness.document import Command, Paragraph, Quote, Table
from harness.model import Device
from harness.text import counted


@dataclass(frozen=True, kw_only=True)
class ListedScenario:
    name: str
    title: str
    kind: str
    area: str
    tags: tuple[str, ...]
    variants: tuple[str, ...]
    devices: tuple[Device, ...]


@dataclass(frozen=True, kw_only=True)
class Scenarios(Answer):
    scenarios: tuple[ListedScenario, ...]
    tag: str

    def _rows(self) -> Iterable[object]:
        return self.scenarios

    def _paragraphs(self) -> Iterator[Paragraph]:
        rows = [(one.name, one.area, one.title) for one in self.scenarios]
        yield [Table(("Name", "Area", "Title"), rows) or f"No scenario has the tag '{self.tag}'."]


@dataclass(frozen=True, kw_only=True)
class NewScenario(Answer):
    path: str

    def _paragraphs(self) -> Iterator[Paragraph]:
        yield [
            f"Wrote {self.path}. Edit it.",
            Command("To check it", f"tensorbisect validate {shlex.quote(self.path)}"),
            Command("To run it", f"tensorbisect run {shlex.quote(self.path)} --tf latest"),
        ]


@dataclass(frozen=True)
class ValidTarget:
    name: str
    cases: int
    notices: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Validation(Answer):
    valid: tuple[ValidTarget, ...] = ()
    schema: Mapping[str, Any] | None = None

    def _rows(self) -> Iterable[object]:
        return self.valid

    def _paragraphs(self) -> Iterator[Paragraph]:
        yield [json.dumps(self.schema, indent=1)] if self.schema else []
        yield [
            part
            for one in self.valid
            for part in (f"{one.name}: valid, {counted(one.cases, 'case')}", Quote("\n".join(one.notices)))
        ]
