"""`validate`: reads targets, and reports every mistake in them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from harness.commands.common.answer import Answer
from harness.commands.common.call import Call
from harness.commands.common.flags import Flag, Targets
from harness.commands.common.words import each
from harness.document import Paragraph, Quote
from harness.errors import InputError, ScenarioError
from harness.text import counted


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
            for target in self.valid
            for part in (f"{target.name}: valid, {counted(target.cases, 'case')}", Quote("\n".join(target.notices)))
        ]


def validate(
    call: Call,
    *targets: Targets,
    schema: Annotated[bool, Flag(help="Print the JSON Schema of a scenario, for editors.")] = False,
) -> Validation:
    """Check scenarios and scripts for mistakes, without running them."""
    from harness.targets.loading import expand_folder, known_scenarios, load_target
    from harness.targets.schema import ScenarioFile

    if schema:
        return Validation(schema=ScenarioFile.model_json_schema())
    named = each(targets)
    names = [str(path) for text in named for path in expand_folder(text)] if named else list(known_scenarios())
    valid, problems = [], []
    for name in names:
        try:
            valid += load_target(name)
        except InputError as error:
            problems.append(error)
    if problems:
        raise ScenarioError("\n".join(map(str, problems)))
    return Validation(valid=tuple(ValidTarget(target.name, len(target.cases), target.notices) for target in valid))
