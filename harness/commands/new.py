"""`new`: starts a scenario from the template."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from harness.commands.common.answer import Answer
from harness.commands.common.call import Call
from harness.commands.common.flags import Flag, StrPath
from harness.commands.common.words import text_of
from harness.document import Command, Paragraph
from harness.errors import InputError
from harness.files import write_atomically


@dataclass(frozen=True, kw_only=True)
class NewScenario(Answer):
    path: str

    def _paragraphs(self) -> Iterator[Paragraph]:
        yield [
            f"Wrote {self.path}. Edit it.",
            Command("To check it", f"tensorbisect validate {shlex.quote(self.path)}"),
            Command("To run it", f"tensorbisect run {shlex.quote(self.path)} --tf latest"),
        ]


def new(
    call: Call, name: Annotated[StrPath, Flag("NAME", "A name, for scenarios/NAME.yaml, or a .yaml path.")]
) -> NewScenario:
    """Write a new scenario to start from."""
    from harness.store.results import slug
    from harness.targets.loading import TEMPLATE, YAML_SUFFIXES

    text = text_of(name)
    is_path = Path(text).suffix in YAML_SUFFIXES
    if not is_path and slug(text) != text:
        raise InputError(f"'{text}' cannot name a scenario.", "Use letters, digits, _ and -, or give a .yaml path.")
    path = Path(text) if is_path else Path("scenarios") / f"{text}.yaml"
    if path.exists():
        raise InputError(f"{path} already exists.", "Choose another name.")
    write_atomically(path, TEMPLATE.read_bytes())
    return NewScenario(path=str(path))
