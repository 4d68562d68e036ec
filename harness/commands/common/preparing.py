"""Applies the shared flags to a command's targets, and says what will be assumed."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from packaging.version import Version

from harness import system
from harness.commands.common.settings import Settings
from harness.commands.common.sides import parse_day
from harness.errors import InputError
from harness.execute.variables import withheld_variables
from harness.measure.today import today
from harness.model import Requirements
from harness.progress import Progress
from harness.releases import selector
from harness.releases.catalogue import Catalogue
from harness.targets import requirements
from harness.targets.adjust import Adjustments, adjust
from harness.targets.case import SameAs, Scenario
from harness.targets.from_model import FIRST_THAT_LOADS
from harness.targets.project.reading import ProjectChoice, from_path
from harness.targets.yamltree import Unquoted, typed
from harness.text import listed

_SEEDS_DIFFER = (
    "Seeded initialisers and dropout draw other numbers on some releases, so a seeded model can differ with no bug. "
    "To rule that out, set its weights from NumPy."
)


def prepare(
    scenarios: Sequence[Scenario], settings: Settings, catalogue: Catalogue, progress: Progress
) -> list[Scenario]:
    notices = [notice for scenario in scenarios for notice in scenario.notices]
    change = _adjustments(settings, catalogue, notices)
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
    """Replaces a minor line, as in `release: 2.8`, by an exact release in the scenario's reference and writer."""
    cases = []
    for case in scenario.cases:
        same_as = case.same_as
        if same_as and same_as.release != FIRST_THAT_LOADS:
            same_as = replace(same_as, release=selector.one(same_as.release, catalogue))
        cases.append(replace(case, same_as=same_as, writer=case.writer and selector.one(case.writer, catalogue)))
    whole = scenario.whole and _with_exact_releases(scenario.whole, catalogue)
    return replace(scenario, cases=tuple(cases), whole=whole)


def project_choice(settings: Settings) -> ProjectChoice:
    return ProjectChoice(settings.sections, reads_project=not settings.no_project)


def named_requirements(settings: Settings) -> tuple[str, ...]:
    """Returns the requirements that --with names, checked."""
    try:
        return tuple(map(requirements.checked_requirement, settings.with_))
    except ValueError as error:
        raise InputError(f"--with: {error}") from None


def day_of(as_of: str) -> str:
    """Returns the date that --as-of names, or "" for each release's own day."""
    if as_of in ("", "release"):
        return ""
    return today() if as_of == "today" else parse_day(as_of)


def _adjustments(settings: Settings, catalogue: Catalogue, notices: list[str]) -> Adjustments:
    declared = Requirements(are_binding=settings.keep_pins)
    for path in settings.requirements:
        declared += requirements.without_tensorflow(from_path(path, settings.sections, notices), notices)
    return Adjustments(
        requirements=named_requirements(settings),
        declared=declared,
        python=settings.python,
        as_of=day_of(settings.as_of),
        env=dict(map(_variable, settings.env)),
        params=dict(map(_parameter, settings.set)),
        same_as=_same_as(settings, catalogue),
        writer=settings.writer and selector.one(settings.writer, catalogue),
        timeout=settings.timeout,
        memory_gb=settings.memory,
        bad_output=settings.bad_output,
        shared=tuple(map(_shared, settings.share)),
    )


def _shared(named: Path) -> Path:
    if not (path := named.expanduser()).exists():
        raise InputError(f"--share: there is no {path}.", "Make it first, or name the folder that will hold it.")
    return path.resolve()


def _variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not re.fullmatch(r"[A-Za-z_]\w*", name):
        raise InputError(f"--env: '{name}' is not a variable's name.", "Write --env NAME=VALUE.")
    if not equals and name not in os.environ:
        raise InputError(f"--env {name}: you have no such variable.", f"Write --env {name}=VALUE.")
    return name, value if equals else os.environ[name]


def _parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set '{text}' has no value.", "Write --set NAME=VALUE.")
    if value.startswith("[") and value.endswith("]"):
        return name, [typed(Unquoted(item.strip())) for item in value[1:-1].split(",") if item.strip()]
    return name, typed(Unquoted(value))


def _same_as(settings: Settings, catalogue: Catalogue) -> SameAs | None:
    given = {"rtol": settings.rtol, "atol": settings.atol}
    tolerances = {name: float(value) for name, value in given.items() if value is not None}
    if tolerances and not settings.same_as:
        raise InputError("--rtol and --atol apply to --same-as.", "Add --same-as with the reference release.")
    if not all(0 <= value < math.inf for value in tolerances.values()):
        raise InputError("A tolerance must be zero or more.", "Write one such as 1e-3.")
    return SameAs(selector.one(settings.same_as, catalogue), **tolerances) if settings.same_as else None
