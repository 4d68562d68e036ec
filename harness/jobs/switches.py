"""Tries the settings that can stand in for a downgrade."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import yaml

from harness.jobs.lab import Ask
from harness.releases.recipes import DATA, in_range
from harness.scenario.adjust import Adjustments, adjust_case, overlay
from harness.search.tree import line_of


@dataclass(frozen=True)
class Switch:
    name: str
    release: str
    env: dict[str, str]
    requirements: tuple[str, ...]
    code: str

    def applied(self, ask: Ask) -> Ask:
        case = adjust_case(ask.case, Adjustments(self.requirements, env=self.env))
        context = (*ask.case.context, self.name)
        case = replace(case, after_import=self.code, context=context, baseline=ask.case.baseline or ask.case)
        swap = ask.swap and replace(ask.swap, requirements=overlay(ask.swap.requirements, self.requirements))
        return replace(ask, case=case, swap=swap)

    @property
    def instructions(self) -> str:
        steps = [
            *(f"install {requirement}" for requirement in self.requirements),
            *(f"set {name}={value}" for name, value in self.env.items()),
            *([f"call {self.code} after the import"] if self.code else []),
        ]
        return " and ".join(steps)


def switches_for(release: str) -> Iterator[Switch]:
    for row in yaml.safe_load((DATA / "switches.yaml").read_text()):
        if in_range(release, row.get("releases", "")):
            requirements = tuple(text.format(line=line_of(release)) for text in row.get("requirements", ()))
            yield Switch(row["name"], release, row.get("env", {}), requirements, row.get("code", ""))


def working_switch(asks: Sequence[Ask], is_good: Callable[[Ask], bool]) -> Switch | None:
    """The first switch with which every ask, all on one release, is good."""
    return next((s for s in switches_for(asks[0].release) if all(is_good(s.applied(ask)) for ask in asks)), None)
