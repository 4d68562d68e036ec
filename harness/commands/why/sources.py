"""Reads the Python of two environments, for grafting from the good one into the bad one."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from packaging.version import Version

from harness.commands.why import constants, functions
from harness.commands.why.answer import Cause
from harness.commands.why.functions import Executed
from harness.commands.why.grafts import Change, Graft
from harness.errors import NoAnswer
from harness.execute.run import Finished
from harness.measure.measurer import Measurer
from harness.measure.trial import Trial
from harness.model import PackageSet
from harness.targets.case import Case, Source

BY_PACKAGE_THEN_FILE = (lambda change: change.host.file.partition("/")[0], lambda change: change.host.file)
_RUNNERS = ("_pytest/", "pytest/", "pluggy/")
_REPOSITORIES = {"tensorflow": "tensorflow/tensorflow", "keras": "keras-team/keras", "numpy": "numpy/numpy"}


def can_be_grafted(file: str) -> bool:
    return file.endswith(".py") and not file.startswith(_RUNNERS)


def outside_keras(ran: Executed) -> Executed:
    return {file: lines for file, lines in ran.items() if "keras/" not in file}


def raised_in(made: Graft, run: Finished) -> Change | None:
    """Returns the innermost grafted definition that a run's exception passed through."""
    places = (tuple(place) for place in reversed(run.observation.notes.get("raised_through", [])))
    return next((made.owners[place] for place in places if place in made.owners), None)


def own_texts(changes: Sequence[Change]) -> dict[str, str]:
    """Returns the files that these grafts touch, as the host has them."""
    return {change.host.file: "\n".join(change.host.lines) for change in changes}


@dataclass(frozen=True)
class Sources:
    measurer: Measurer
    ends: tuple[Trial, Trial]
    packages: tuple[PackageSet, PackageSet]
    names: tuple[str, str]
    # The index in `ends` of the bad side, which receives the grafts.
    host: int

    @property
    def has_two_kerases(self) -> bool:
        return len({Version(side.versions.get("keras", "2")).major >= 3 for side in self.packages}) > 1

    def crosses_keras_3(self, ran: Sequence[Executed]) -> bool:
        """Whether Keras ran on both sides, and is Keras 2 on one and Keras 3 on the other."""
        return self.has_two_kerases and all(any("keras/" in file for file in side) for side in ran)

    def changes(self, ran: Sequence[Executed]) -> tuple[list[Change], dict[str, str]]:
        """Returns the functions that ran and differ, and those modules of the donor's that the host lacks."""
        ran = list(map(outside_keras, ran)) if self.crosses_keras_3(ran) else ran
        host_ran, donor_ran = ran[self.host], ran[1 - self.host]
        host, donor = self.texts({*host_ran, *donor_ran})
        imported = (name for file in donor_ran for name in (file, *_packages_of(file)))
        new = {name: donor[name] for name in imported if name in donor and name not in host}
        return list(functions.changes(host, donor, host_ran, donor_ran)), new

    def texts(self, files: Collection[str]) -> tuple[dict[str, str], dict[str, str]]:
        """Returns the host's and the donor's texts of these files, under any of their names."""
        wanted = {name for file in files for name in (*functions.namesakes(file), *_packages_of(file))}
        return self._read(self.ends[self.host], wanted), self._read(self.ends[1 - self.host], wanted)

    def _read(self, end: Trial, files: Collection[str]) -> dict[str, str]:
        case = Case("sources", "script", end.case.folder, sources=(Source("nothing.py", "pass"),))
        (run,) = self.measurer.probe([(replace(end, case=case), {"sources": sorted(files)}, {})], packages_of=end)
        if "sources.json" not in run.artifacts:
            raise NoAnswer(f"The source of {end.release} could not be read: {run.observation.in_words}")
        return dict(json.loads(run.artifacts["sources.json"]))

    def causes(self, needed: Sequence[Change]) -> tuple[Cause, ...]:
        """Describes the grafts that were proved. What exists on only one side is a helper, so it goes last."""
        return tuple(map(self._cause, sorted(needed, key=lambda change: not (change.in_host and change.in_donor))))

    def _cause(self, change: Change) -> Cause:
        file = change.donor.file if change.in_donor and not self.host else change.host.file
        package = functions.package_of(file)
        versions = [side.components.get(package, "") for side in self.packages]
        return Cause(
            kind="constant" if isinstance(change, constants.ConstantChange) else "function",
            package=package,
            file=file,
            name=change.name,
            verified=True,
            diff=change.diff(self.host == 0, self.names),
            links=_links(package, file, versions),
        )


def _packages_of(file: str) -> list[str]:
    """Returns the `__init__.py` of each folder above a file."""
    return [f"{file[: found.start()]}/__init__.py" for found in re.finditer("/", file)]


def _links(package: str, file: str, versions: Sequence[str]) -> tuple[str, ...]:
    """Returns the addresses of the file's history, and of all changes between the two versions."""
    repository = _REPOSITORIES.get(package)
    if not repository or "/gen_" in file or any(not version or Version(version).is_devrelease for version in versions):
        return ()
    first, last = (f"v{Version(version).base_version}" for version in sorted(versions, key=Version))
    # Until Keras 3.3, only the wheel had the `src` folder.
    path = file.replace("keras/src/", "keras/") if Version(last) < Version("3.3") else file
    site = f"https://github.com/{repository}"
    return (
        f"{site}/commits/{last}/{path.replace('tensorflow_core/', 'tensorflow/')}",
        f"{site}/compare/{first}...{last}",
    )
