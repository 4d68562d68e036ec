"""Reads the bundled rules. Each is a scenario that also says what sets it off."""

from dataclasses import dataclass
from functools import cache

import yaml

from harness.atlas import behaviour
from harness.atlas.behaviour import RuleHistory
from harness.files import bundled
from harness.targets.loading import RULES
from harness.targets.schema import RuleSection


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    title: str
    advice: str
    section: RuleSection
    history: RuleHistory


@cache
def shipped() -> list[Rule]:
    """Returns the rules that have been measured."""
    measured, rules = behaviour.shipped().rules, []
    for path in sorted((bundled("scenarios") / RULES).glob("*.yaml")):
        if path.stem in measured:
            file = yaml.safe_load(path.read_bytes())
            section = RuleSection.model_validate(file["rule"])
            rules.append(Rule(path.stem, file["title"], file["workaround"], section, measured[path.stem]))
    return rules
