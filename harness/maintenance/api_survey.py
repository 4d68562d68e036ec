"""Measures the API index on the releases that it lacks."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from packaging.version import Version

from harness.atlas import api
from harness.errors import NoAnswer
from harness.execute.run import Executor, Finished, RunRequest
from harness.files import read_json, write_atomically
from harness.measure.packages import PackageChooser
from harness.measure.trial import Trial
from harness.model import Device, Outcome
from harness.progress import Progress
from harness.search.tree import Tree
from harness.targets.case import Case, Source

_SOURCE = Source("survey.py", "import json\nfrom _tensorbisect import api_names\n")
_WRITE = "api_names.survey(**json.load(open(folder + '/earlier.json')))"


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

    def as_bytes(self) -> bytes:
        earlier = {parent: sorted(children) for parent, children in self._children.items()}
        return json.dumps({"earlier": earlier, "keywords": self._keywords}).encode()


def survey_apis(
    executor: Executor, packages: PackageChooser, progress: Progress, releases: Sequence[str], kept: Path, again: bool
) -> api.ApiIndex:
    """Builds the index. Each release's findings are saved in `kept`, so that an interrupted survey carries on."""
    known = None if again or not api.PATH.exists() else api.shipped()
    case = Case("api", "checks", kept, sources=(_SOURCE,), write=_WRITE, timeout=600)
    seen = _Seen()

    def found(release: str) -> Any:
        if known and release in known.releases:
            return {"names": known.snapshot(release), "requires": known.requires[release]}
        return read_json(kept / f"{release}.json")

    def measure(batch: Sequence[str]) -> None:
        waiting = [release for release in batch if not found(release)]
        given = {"folder/earlier.json": seen.as_bytes()} if waiting else {}
        runs = [RunRequest(case, Device.CPU, packages(Trial(case, release)), phase="write") for release in waiting]

        def keep(place: int, result: Finished) -> None:
            progress.say(f"{waiting[place]}: {result.observation.in_words}")
            if result.observation.outcome is Outcome.PASS:
                write_atomically(kept / f"{waiting[place]}.json", result.artifacts["written.json"])

        executor.run([replace(run, artifacts=given) for run in runs], keep)
        if failed := [release for release in waiting if not found(release)]:
            raise NoAnswer(f"The API of {failed[0]} could not be listed.", "Mend that, and run this again.")

    kept.mkdir(parents=True, exist_ok=True)
    for line in Tree(releases).lines:
        # The patches are asked for all that their first release has, and the next line for all that they have.
        for batch in (line[:1], line[1:]):
            measure(batch)
            for release in batch:
                seen.add(found(release)["names"])
    ordered = sorted(releases, key=Version)
    snapshots = ((release, found(release)["names"]) for release in ordered)
    return api.index_of(snapshots, {release: found(release)["requires"] for release in ordered})
