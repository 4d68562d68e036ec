"""Applies a question's options to its targets, and says what will be assumed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from packaging.version import Version

from harness import system
from harness.errors import InputError
from harness.execute.variables import withheld_variables
from harness.progress import Progress
from harness.releases import selector
from harness.releases.catalogue import Catalogue
from harness.session import parsing
from harness.targets.adjust import adjust
from harness.targets.case import Scenario
from harness.targets.from_model import FIRST_THAT_LOADS
from harness.text import listed

_SEEDS_DIFFER = (
    "Seeded initialisers and dropout draw other numbers on some releases, so a seeded model can differ with no bug. "
    "To rule that out, set its weights from NumPy."
)


def prepare(
    scenarios: Sequence[Scenario], given: Mapping[str, Any], catalogue: Catalogue, progress: Progress
) -> list[Scenario]:
    notices = [notice for scenario in scenarios for notice in scenario.notices]
    change = parsing.adjustments(given, catalogue, notices)
    adjusted = [adjust(_with_exact_releases(scenario, catalogue), change) for scenario in scenarios]
    if withheld := [name for name in withheld_variables() if name not in change.env]:
        notices.append(f"Your {listed(withheld)} will not reach the runs. Pass one on with --env {withheld[0]}.")
    if change.same_as:
        notices.append(_SEEDS_DIFFER)
    if not catalogue.installable:
        raise InputError(
            f"No TensorFlow release has a wheel for {system.this_platform()}.",
            "Use the Dockerfile: see docs/platforms.md.",
        )
    # A post-release only repackages another.
    if any(not Version(version).is_postrelease for version in catalogue.without_wheels):
        notices.append(catalogue.reach)
    for notice in notices:
        progress.warn(notice)
    return adjusted


def _with_exact_releases(scenario: Scenario, catalogue: Catalogue) -> Scenario:
    """A scenario may name its reference or its writer by line, as in `release: 2.8`."""
    cases = []
    for case in scenario.cases:
        same_as = case.same_as
        if same_as and same_as.release != FIRST_THAT_LOADS:
            same_as = replace(same_as, release=selector.one(same_as.release, catalogue))
        cases.append(replace(case, same_as=same_as, writer=case.writer and selector.one(case.writer, catalogue)))
    whole = scenario.whole and _with_exact_releases(scenario.whole, catalogue)
    return replace(scenario, cases=tuple(cases), whole=whole)
