"""The two environments of an upgrade: the one that the project has, and the one that an install will give it."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.requirements import Requirement

from harness.atlas import api
from harness.envs.project_pins import specifiers
from harness.errors import InputError
from harness.log import tolerating
from harness.measure.one_package import with_requirements
from harness.measure.today import installed_on, python_for
from harness.measure.trial import Trial
from harness.model import RequirementLine, Requirements, name_of
from harness.releases.catalogue import shipped_releases
from harness.releases.recipes import preferred_python
from harness.scan.foresight import MainVersions, foresee
from harness.scan.needs import in_both, stated_by
from harness.targets.adjust import spec_on
from harness.targets.project.locks import installed_in
from harness.targets.requirements import exact_version, is_tensorflow

# A --with of one of these describes where the move ends. The release that it starts from may not even take it.
FOR_THE_NEW_SIDE = ("keras", "numpy", "tf-keras")


def installed_for(folder: Path) -> Requirements:
    """Returns what the project's virtual environment holds, or else the active one. It must hold TensorFlow."""
    active = [Path(prefix)] if (prefix := os.environ.get("VIRTUAL_ENV")) else []
    for place in filter(Path.is_dir, [folder / ".venv", folder / "venv", *active]):
        with tolerating(f"read the environment {place.name}", InputError):
            found = installed_in(place, [])
            lines = tuple(replace(line, is_needed=False) for line in found.lines if exact_version(line.requirement))
            if any(is_tensorflow(line.requirement) for line in lines):
                return Requirements(lines, python=found.python)
    return Requirements()


def agreeing_with(declared: Requirements, installed: Requirements) -> Requirements:
    """Returns the installed versions that the project's own files allow."""
    wanted = specifiers(declared, installed.python or "3.11")
    allowed = (
        line
        for line in installed.lines
        if line.name not in wanted or wanted[line.name].contains(exact_version(line.requirement), prereleases=True)
    )
    return Requirements(tuple(allowed))


@dataclass(frozen=True)
class Sides:
    before: str
    after: str
    # The project's requirements without TensorFlow, and the versions that it has installed on `before`.
    declared: Requirements
    installed: Requirements
    # What --with asks of the new side alone.
    added: tuple[str, ...]
    python: str
    # The date of the install on the new side. Empty for each release's own day.
    day: str

    def _python_on(self, release: str) -> str:
        shipped = shipped_releases()
        return python_for(shipped[release], self.python) if release in shipped else self.python

    def _python_at_start(self) -> str:
        """Returns the project's Python. If the old release has no wheel for it, that was no fact about the project."""
        return self.python if self._python_on(self.before) == self.python else ""

    def _added_on(self, release: str) -> list[str]:
        """Returns those of the additions that a release on the way can take."""
        index = api.shipped()
        stated = stated_by(index, index.nearest(release))
        fitting = (text for text in self.added if in_both(Requirement(text).specifier, stated[name_of(text)]))
        return list(self.added if release == self.after else fitting)

    def versions_at_start(self) -> MainVersions:
        python = self._python_at_start() or preferred_python(self.before)
        return foresee(api.shipped(), self.declared + self.installed, self.before, python, "")

    def versions_on(self, release: str) -> MainVersions:
        return foresee(api.shipped(), self.declared_on(release), release, self._python_on(release), self.day)

    def declared_on(self, release: str) -> Requirements:
        lines = tuple(RequirementLine(text, "--with") for text in self._added_on(release))
        return self.declared.without({line.name for line in lines}) + Requirements(lines)

    def start(self, trial: Trial) -> Trial:
        """Returns the trial on the old side."""
        trial, spec = replace(trial, release=self.before), spec_on(trial.case, self.before)
        is_usual = self._python_at_start() in ("", preferred_python(self.before))
        python = spec.python or ("" if is_usual else self.python)
        swap = replace(spec, python=python, declared=spec.declared + self.installed)
        return trial if swap == spec else replace(trial, swap=swap)

    def on(self, trial: Trial, release: str) -> Trial:
        """Returns the trial on the new side, or on a release on the way there."""
        trial = self.on_its_day(trial, release)
        return installed_on(trial, self.day) if self.day else trial

    def on_its_day(self, trial: Trial, release: str) -> Trial:
        """Returns the same trial as `on`, but with the dependencies of the release's own day."""
        trial, python = replace(trial, release=release), self._python_on(release)
        if not trial.case.spec.python and python != preferred_python(release):
            trial = replace(trial, swap=replace(spec_on(trial.case, release), python=python))
        return with_requirements(trial, added) if (added := self._added_on(release)) else trial
