"""The two sides of `blame --between`: each a release, a date, or a `pip freeze` file."""

import re
from dataclasses import replace
from datetime import date
from pathlib import Path

from packaging.requirements import Requirement

from harness.errors import ConflictError, InputError
from harness.measure.packages import PackageChooser
from harness.measure.trial import Trial
from harness.model import Device, name_of
from harness.progress import Progress
from harness.releases import selector
from harness.releases.catalogue import Catalogue
from harness.targets import requirements
from harness.targets.adjust import spec_on
from harness.targets.case import Case

# What a freeze from another kind of machine holds that has no place on this one.
_OTHER_PLATFORM = re.compile(r"tensorflow-(intel|metal|cpu-aws)|pywin.*|appnope|pkg-resources")
_CUDA = re.compile(r"nvidia-.*|tensorrt.*")


def endpoint(catalogue: Catalogue, packages: PackageChooser, progress: Progress, trial: Trial, text: str) -> Trial:
    """The trial's release, if it has one, fixes TensorFlow for a date. Otherwise the newest of that day is taken."""
    case, device = trial.case, trial.device
    if re.fullmatch(r"\d{4}-\d\d?-\d\d?", text):
        return _on_date(catalogue, case, device, text, trial.release)
    if Path(text).is_file():
        return _frozen(catalogue, packages, progress, case, device, Path(text))
    if not re.fullmatch(r"v?\d[\w.+-]*|latest|nightly", text) or text.endswith(".txt"):
        raise InputError(f"'{text}' is not a release, a date or a file.", "Dates are written 2024-03-09.")
    return Trial(case, selector.one(text, catalogue), device)


def parse_day(text: str) -> str:
    try:
        return date(*map(int, text.split("-"))).isoformat()
    except (ValueError, TypeError):
        raise InputError(f"'{text}' is not a date.", "Write it as YYYY-MM-DD.") from None


def _on_date(catalogue: Catalogue, case: Case, device: Device, text: str, release: str) -> Trial:
    day = parse_day(text)
    out = [version for version in catalogue.installable if "" < catalogue[version].day <= day]
    if not out or (release and release not in out):
        raise InputError(f"TensorFlow {release or '2.0.0'} was not out yet on {day}.", "Give a later date.")
    release = release or out[-1]
    return Trial(case, release, device, swap=replace(spec_on(case, release), as_of=day))


def _frozen(
    catalogue: Catalogue, packages: PackageChooser, progress: Progress, case: Case, device: Device, path: Path
) -> Trial:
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
            raise InputError(f"{path}: '{text}' has no exact version.", "Give the output of `pip freeze`.")
        elif requirements.is_tensorflow(text):
            release = selector.one(exact[0], catalogue)
        else:
            pins.append(f"{name}=={exact[0]}")
    if release is None:
        raise InputError(f"{path} does not list TensorFlow's version.", "Add a line such as tensorflow==2.15.1.")
    for notice in notices:
        progress.warn(notice)
    spec = replace(spec_on(case, release), forced=tuple(sorted(pins)))
    # A freeze does not say which Python it came from, so take the first that its pins allow.
    entry = catalogue[release]
    conflict = None
    for python in [spec.python] if spec.python else ["", *entry.pythons(entry.distribution(device) or "")]:
        trial = Trial(case, release, device, swap=replace(spec, python=python))
        try:
            packages(trial)
        except ConflictError as error:
            conflict = conflict or error
        else:
            return trial
    raise ConflictError(f"{path} cannot be installed here. {conflict}", "Remove the lines that do not apply.")
