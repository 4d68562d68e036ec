"""`list`: lists scenarios."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated

from harness.commands.common.answer import Answer
from harness.commands.common.call import Call
from harness.commands.common.flags import Flag
from harness.document import Paragraph, Table
from harness.model import Device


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
        rows = [(scenario.name, scenario.area, scenario.title) for scenario in self.scenarios]
        yield [Table(("Name", "Area", "Title"), rows) or f"No scenario has the tag '{self.tag}'."]


def list_(
    call: Call, *, tag: Annotated[str, Flag("TEXT", "Only scenarios with this tag, or in this folder.")] = ""
) -> Scenarios:
    """List the bundled scenarios, and those in ./scenarios."""
    from harness.targets.loading import LIBRARIES, RULES, load_targets

    listing = (
        ListedScenario(
            name=scenario.name,
            title=scenario.title,
            kind=scenario.kind,
            area=scenario.area,
            tags=scenario.tags,
            variants=tuple(dict.fromkeys(case.variant for case in scenario.cases)),
            devices=tuple(sorted({device for case in scenario.cases for device in case.devices})),
        )
        for scenario in load_targets([tag] if tag in (LIBRARIES, RULES) else [])
        if not tag or tag in (*scenario.tags, scenario.area)
    )
    return Scenarios(scenarios=tuple(listing), tag=tag)
