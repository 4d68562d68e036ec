"""Gives a trial the packages that an install gets now, in place of those of the release's day."""

from dataclasses import replace
from datetime import UTC, datetime

from packaging.requirements import Requirement
from packaging.version import Version

from harness.atlas.breakages import limits_for_import
from harness.measure.trial import Trial
from harness.model import Device, RequirementLine, Requirements, name_of
from harness.releases.catalogue import Release
from harness.targets.adjust import spec_on


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def python_for(release: Release, wanted: str, device: Device = Device.CPU) -> str:
    """Returns the wanted Python if the release has a wheel for it, and otherwise the nearest that it has one for."""
    if release.distribution(device, wanted):
        return wanted
    pythons = release.pythons(release.distribution(device) or "")
    return min(pythons, key=lambda python: abs(Version(python).minor - Version(wanted).minor), default=wanted)


def installed_on(trial: Trial, day: str, python: str = "") -> Trial:
    """Returns the trial with the dependencies of that day, held back only as far as TensorFlow needs to import.

    The case itself is not changed, so a reference or a writer on another release keeps its packages.
    """
    spec = trial.swap or spec_on(trial.case, trial.release)
    chosen = {*map(name_of, spec.requirements)}
    chosen |= {line.name for line in spec.declared.lines if Requirement(line.requirement).specifier}
    limits = (limit for limit in limits_for_import(trial.release) if name_of(limit) not in chosen)
    declared = spec.declared + Requirements(tuple(RequirementLine(limit, is_needed=False) for limit in limits))
    return replace(trial, swap=replace(spec, as_of=day, python=python or spec.python, declared=declared))
