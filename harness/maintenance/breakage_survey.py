"""Finds, for a release, the first version of each dependency that stops it importing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from harness.atlas.breakages import Measurement
from harness.errors import NoAnswer
from harness.judge.exceptions import in_one_line
from harness.judge.facts import as_facts
from harness.measure.measurer import Measurer
from harness.measure.packages import PackageChooser
from harness.measure.trial import Trial, TrialResult
from harness.model import EnvironmentSpec, Observation, Outcome, changes_between
from harness.releases.index import installable_versions
from harness.search.boundary import Side
from harness.search.culprit import find_culprit
from harness.search.narrowing import narrow
from harness.search.tree import lines
from harness.targets.case import Case, Source

# People upgrade these past what TensorFlow declares, since pip only warns.
_FORCED = ("protobuf", "numpy", "keras", "typing-extensions")
_SCRIPT = r"""
import io, re, sys
import tensorbisect as tb

usual, sys.stderr = sys.stderr, io.StringIO()
try:
    import tensorflow as tf

    tf.keras.layers.Dense(1)
finally:
    lines = re.findall(r"(?m)^(?:\w+Error: |A module that was compiled).{0,160}", sys.stderr.getvalue())
    sys.stderr = usual
    tb.note(printed=sorted(set(lines))[:4])
"""


def _side(seen: Observation) -> Side:
    if seen.outcome is Outcome.PASS:
        return "before"
    return "after" if seen.outcome.is_bad or seen.failed_on_import else None


def _error(seen: Observation) -> str:
    """Returns the exception as people would paste it, or else how the run ended."""
    facts = as_facts(seen.facts)
    raised = facts.get("import_failed") or facts.get("raised")
    return in_one_line(raised) if raised else seen.detail


class BreakageSurvey:
    def __init__(self, measurer: Measurer, packages: PackageChooser, folder: Path, release: str, python: str) -> None:
        self._measurer = measurer
        self._packages = packages
        case = Case("imports", "script", folder, sources=(Source("imports.py", _SCRIPT),))
        self._trial = Trial(case, release, fresh=True, swap=EnvironmentSpec(python=python))
        self._python = python
        self._own = packages(self._trial)

    def _with(self, versions: Mapping[str, str]) -> TrialResult:
        forced = tuple(sorted(f"{name}=={version}" for name, version in versions.items()))
        spec = EnvironmentSpec(python=self._python, forced=forced)
        return self._measurer.measure_one(replace(self._trial, swap=spec))

    def run(self, hints: Sequence[Measurement]) -> list[Measurement]:
        """Returns the release's breakages. `hints` are other releases' breakages, whose versions are tried first."""
        if _side(self._with({}).observation) != "before":
            said = self._with({}).observation.detail
            raise NoAnswer(f"{self._trial.release} fails on Python {self._python} to begin with: {said}", "Mend that.")
        found = [row for name in _FORCED if name in self._own.versions for row in self._first(name, hints)]
        # What else an unpinned install brings today.
        while culprit := self._culprit_today(found):
            if not (more := list(self._first(culprit[0], hints, culprit[1]))):
                break
            found += more
        return found

    def _culprit_today(self, found: Sequence[Measurement]) -> tuple[str, str] | None:
        """Returns a package, and its version, that still breaks an unpinned install once `found` are pinned."""
        pins = tuple(f"{row.package}<={row.works}" for row in found)
        spec = EnvironmentSpec(pins, self._python, as_of="9999-12-31")
        today = self._measurer.measure_one(replace(self._trial, swap=spec))
        if _side(today.observation) != "after":
            return None
        changes = changes_between(self._own, today.packages)
        changed = {change.package: change.after for change in changes if change.before and change.after}

        def side(taken: frozenset[str]) -> Side:
            return _side(self._with({name: changed[name] for name in taken}).observation)

        culprit = find_culprit(list(changed), side).package
        return None if any(row.package == culprit for row in found) else (culprit, changed[culprit])

    def _first(self, name: str, hints: Sequence[Measurement], newest: str = "") -> Iterator[Measurement]:
        """Yields the first version of a package that breaks the release, if one does."""
        own, listed = Version(self._own.versions[name]), installable_versions(name, self._python)
        path = [str(own), *(other for other in listed if own < Version(other) <= Version(newest or listed[-1]))]

        def side(version: str) -> Side:
            return _side(self._with({name: version}).observation)

        # The newest that can be tested says whether there is anything to find.
        while len(path) > 1 and not side(path[-1]):
            path.pop()
        if len(path) < 2 or side(last := path[-1]) != "after":
            return
        likely = [version for row in hints if row.package == name for version in (row.works, row.fails)][-2:]
        if name == "keras" and own.major == 2:
            own_line, *later = lines(path)
            likely = [own_line[-1], *later[0][:1]] if later else []
        for hint in likely:
            if hint in path[1:-1] and (where := side(hint)):
                path = path[path.index(hint) :] if where == "before" else path[: path.index(hint) + 1]
        edge = narrow(path, side)
        first, final = (self._with({name: version}).observation for version in (edge.after, last))
        error, final_error = _error(first), _error(final)
        yield Measurement(
            *(self._trial.release, self._python, name, edge.before, edge.after, list(edge.gap)),
            *(error, first.notes.get("printed", []), last),
            *(("", []) if final_error == error else (final_error, final.notes.get("printed", []))),
        )
