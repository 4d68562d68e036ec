"""Measures the API index on the releases that it lacks: of TensorFlow, of Keras 3 and of NumPy."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from packaging.version import Version

from harness.atlas import api, versions
from harness.errors import NoAnswer
from harness.execute.run import Executor, Finished, RunRequest
from harness.files import read_json, write_atomically
from harness.maintenance.bench import FOR_EVERY_KERAS
from harness.measure.packages import PackageChooser
from harness.measure.trial import Trial
from harness.model import Device, EnvironmentSpec, Outcome
from harness.progress import Progress
from harness.releases.locks import locked_version
from harness.releases.selector import last_patches
from harness.search.tree import Tree, line_of
from harness.targets.case import Case, Source

_SOURCE = Source("survey.py", "import json\nfrom _tensorbisect import api_names\n")
_WRITE = "api_names.survey(**json.load(open(folder + '/earlier.json')))"
_CASE = Case("api", "checks", Path(), sources=(_SOURCE,), write=_WRITE, timeout=600)


class _Seen:
    """All the names that the releases so far have had. The next release is asked for each of them."""

    def __init__(self) -> None:
        self._children: dict[str, set[str]] = defaultdict(set)
        self._keywords: dict[str, dict[str, str]] = defaultdict(dict)

    def add(self, lines: Mapping[str, str]) -> None:
        for name, line in lines.items():
            parent, _, child = name.rpartition(".")
            self._children[parent].add(child)
            if "keras" in name and not api.is_private(name) and ".compat." not in name:
                line = lines[line[1:]] if line.startswith("=") else line
                self._keywords[name] |= api.shape_of(line).defaults
        # A class's first name can change, so each of its names gets its members.
        for name, line in lines.items():
            if line.startswith("=") and not api.is_private(name) and ".compat." not in name:
                self._children[name] |= self._children[line[1:]]

    def as_bytes(self, package: str) -> bytes:
        earlier = {parent: sorted(children) for parent, children in self._children.items()}
        return json.dumps({"earlier": earlier, "keywords": self._keywords, "package": package}).encode()


def _package_columns(case: Case, releases: Sequence[str]) -> Iterator[tuple[str, Trial]]:
    """Yields each Keras 3 release, and each line of NumPy 2 that came with no TensorFlow, with a trial that has it."""
    for keras in versions.shipped()["keras"] if FOR_EVERY_KERAS in releases else ():
        pin = f"keras=={keras.version}"
        yield pin, Trial(case, FOR_EVERY_KERAS, swap=EnvironmentSpec((pin,)))
    locked = {line_of(version) for release in releases if (version := locked_version(release, "numpy"))}
    numpys = {numpy.version: numpy for numpy in versions.shipped()["numpy"] if Version(numpy.version).major > 1}
    for version in last_patches(list(numpys)) if FOR_EVERY_KERAS in releases else ():
        if line_of(version) not in locked:
            pin, python = f"numpy=={version}", max(numpys[version].pythons[0], "3.11", key=Version)
            yield pin, Trial(case, releases[-1], swap=EnvironmentSpec((pin,), python))


def survey_apis(
    executor: Executor, packages: PackageChooser, progress: Progress, releases: Sequence[str], kept: Path, again: bool
) -> api.ApiIndex:
    """Builds the index. Each column's findings are saved in `kept`, so that an interrupted survey carries on."""
    known = None if again or not api.PATH.exists() else api.shipped()
    indexed = [*known.releases, *known.package_columns] if known else []
    case, ordered, seen = replace(_CASE, folder=kept), sorted(releases, key=Version), _Seen()
    others = dict(_package_columns(case, ordered))
    if known and {*ordered, *others} == {*indexed}:
        return known

    def found(column: str) -> Any:
        if known and column in indexed:
            return {"names": known.snapshot(column), "requires": known.requires.get(column)}
        return read_json(kept / f"{column}.json")

    def measure(batch: Sequence[str], package: str = "") -> None:
        waiting = [column for column in batch if column not in indexed and not found(column)]
        given = {"folder/earlier.json": seen.as_bytes(package)} if waiting else {}
        trials = (others.get(column) or Trial(case, column) for column in waiting)
        runs = [RunRequest(case, Device.CPU, packages(trial), phase="write", artifacts=given) for trial in trials]

        def keep(place: int, result: Finished) -> None:
            progress.say(f"{waiting[place]}: {result.observation.in_words}")
            if result.observation.outcome is Outcome.PASS:
                write_atomically(kept / f"{waiting[place]}.json", result.artifacts["written.json"])

        executor.run(runs, keep)
        if failed := [column for column in waiting if not found(column)]:
            raise NoAnswer(f"The API of {failed[0]} could not be listed.", "Mend that, and run this again.")

    kept.mkdir(parents=True, exist_ok=True)
    for line in Tree(releases).lines:
        # The patches are asked for all that their first release has, and the next line for all that they have.
        for batch in (line[:1], line[1:]):
            measure(batch)
            for release in batch:
                seen.add(found(release)["names"])
    for package in ("keras", "numpy"):
        measure([column for column in others if column.startswith(package)], package)
    snapshots = ((column, found(column)["names"]) for column in (*ordered, *others))
    requires = known.requires if known else {}
    return api.index_of(
        snapshots, {release: requires.get(release) or found(release)["requires"] for release in ordered}
    )
