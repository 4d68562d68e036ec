"""The two sides of `blame --between`: each a release, a date, or a `pip freeze` file."""

import re
from dataclasses import replace
from datetime import date
from pathlib import Path

from packaging.requirements import Requirement

from harness.envs.resolve import name_of
from harness.errors import ConflictError, UsageError
from harness.jobs.lab import Ask, Lab
from harness.model import Device
from harness.releases import selector
from harness.scenario import requirements
from harness.scenario.case import Case

# What a freeze from another kind of machine holds that has no place on this one.
_OTHER_PLATFORM = re.compile(r"tensorflow-(intel|metal|cpu-aws)|pywin.*|appnope|pkg-resources")
_CUDA = re.compile(r"nvidia-.*|tensorrt.*")


def endpoint(lab: Lab, case: Case, device: Device, text: str, release: str | None) -> Ask:
    """`release` fixes TensorFlow for a date. Without it, the newest release of that day is taken."""
    if re.fullmatch(r"\d{4}-\d\d?-\d\d?", text):
        return _on_date(lab, case, device, text, release)
    if Path(text).is_file():
        return _frozen(lab, case, device, Path(text))
    if not re.fullmatch(r"v?\d[\w.+-]*|latest|nightly", text) or text.endswith(".txt"):
        raise UsageError(f"'{text}' is not a release, a date or a file.", "Dates are written 2024-03-09.")
    return Ask(case, selector.one(text, lab.catalogue), device)


def parse_day(text: str) -> str:
    try:
        return date(*map(int, text.split("-"))).isoformat()
    except (ValueError, TypeError):
        raise UsageError(f"'{text}' is not a date.", "Write it as YYYY-MM-DD.") from None


def _on_date(lab: Lab, case: Case, device: Device, text: str, release: str | None) -> Ask:
    day = parse_day(text)
    out = [version for version in lab.catalogue.installable if "" < lab.catalogue[version].day <= day]
    if not out or (release and release not in out):
        raise UsageError(f"TensorFlow {release or '2.0.0'} was not out yet on {day}.", "Give a later date.")
    release = release or out[-1]
    return Ask(case, release, device, swap=replace(lab.needs(case, release), as_of=day))


def _frozen(lab: Lab, case: Case, device: Device, path: Path) -> Ask:
    notices: list[str] = []
    release, pins = None, []
    for text in requirements.from_file(path, notices):
        requirement, name = Requirement(text), name_of(text)
        exact = [clause.version for clause in requirement.specifier if clause.operator == "=="]
        if _OTHER_PLATFORM.fullmatch(name) or (device is Device.CPU and _CUDA.fullmatch(name)):
            continue
        if requirement.url:
            notices.append(f"{path}: left out {name}, which was installed from an address and has no version.")
        elif not exact:
            raise UsageError(f"{path}: '{text}' has no exact version.", "Give the output of `pip freeze`.")
        elif requirements.is_tensorflow(text):
            release = selector.one(exact[0], lab.catalogue)
        else:
            pins.append(f"{name}=={exact[0]}")
    if release is None:
        raise UsageError(f"{path} does not list TensorFlow's version.", "Add a line such as tensorflow==2.15.1.")
    for notice in notices:
        lab.progress.warn(notice)
    needs = replace(lab.needs(case, release), forced=tuple(sorted(pins)))
    # A freeze does not say which Python it came from, so take the first that its pins allow.
    entry = lab.catalogue[release]
    conflict = None
    for python in [needs.python] if needs.python else ["", *entry.pythons(entry.distribution(device) or "")]:
        ask = Ask(case, release, device, swap=replace(needs, python=python))
        try:
            lab.packages(ask)
        except ConflictError as error:
            conflict = conflict or error
        else:
            return ask
    raise ConflictError(f"{path} cannot be installed here. {conflict}", "Remove the lines that do not apply.")
