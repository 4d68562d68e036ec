"""Checks a project's other libraries against the published table, and its use of two Kerases."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from packaging.version import Version

from harness.atlas import two_kerases
from harness.atlas.libraries import Pairing, best_on, pairings_on
from harness.commands.upgrade.findings import Finding, location_of
from harness.envs.project_pins import specifiers
from harness.model import PackageSet, Requirements, name_of
from harness.releases.recipes import in_range
from harness.scan.move import Move
from harness.scan.sources import Module
from harness.search.tree import line_of


@dataclass(frozen=True)
class LibraryCheck:
    table: Sequence[Pairing]
    declared: Requirements
    modules: Sequence[Module]
    move: Move
    # The new side's packages, if they were resolved.
    installed: PackageSet | None

    def findings(self) -> Iterator[Finding]:
        for library in sorted({pairing.library for pairing in self.table}):
            yield from self._about(library)
        yield from self._about_two_kerases()

    @cached_property
    def _imports(self) -> dict[str, dict[Module, int]]:
        """By package, the line of each module's first import of it. What a `try` or an `if` holds may be optional."""
        found: dict[str, dict[Module, int]] = {}
        for module in self.modules:
            for statement in module.tree.body:
                for name in _imported_by(statement):
                    found.setdefault(name.partition(".")[0], {}).setdefault(module, statement.lineno)
        return found

    def _finding(self, module: Module, line: int, library: str, detail: str, advice: str, breaks: bool) -> Finding:
        return Finding(
            **location_of(module, line),
            kind="library",
            api=library,
            release=self.move.end.tensorflow,
            basis="published",
            detail=detail,
            advice=advice,
            breaks=breaks,
            cause=f"library {library}",
        )

    def _version_of(self, pairing: Pairing) -> str | None:
        """Returns the version that the project gets, or None if its range holds none that was tried."""
        if self.installed and pairing.library in self.installed.versions:
            return self.installed.versions[pairing.library]
        if not (wanted := specifiers(self.declared, self.move.end.python).get(pairing.library)):
            return pairing.by_default
        fitting = [attempt.version for attempt in pairing.attempts if attempt.version in wanted]
        can_be_installed = [other for other in fitting if Version(other) <= Version(pairing.by_default or other)]
        return next(iter(can_be_installed or fitting), None)

    def _about(self, library: str) -> Iterator[Finding]:
        release, places = self.move.end.tensorflow, self._imports.get(library.replace("-", "_"))
        if not places or not (pairings := pairings_on(self.table, library, release)):
            return
        pairing = pairings[-1] if self.move.uses_legacy_keras else pairings[0]
        version = self._version_of(pairing)
        attempt = pairing.attempt(version) if version else None
        lacking = [text for text in pairing.companions if not self._has(text)]
        where = f"TensorFlow {line_of(release)}{' with legacy Keras' if pairing.legacy_keras else ''}"
        if not attempt:
            detail, breaks = f"The project's version of {library} was not measured on {where}", False
        elif attempt.outcome != "pass":
            # The measured install had no tf-keras but for legacy Keras, and several libraries only want to find it.
            may_differ = not pairing.legacy_keras and "tf-keras" in {line.name for line in self.declared.lines}
            detail = f"{library} {version} fails on {where}: {attempt.in_words}"
            breaks = attempt.is_unusable and not may_differ
        elif lacking:
            detail, breaks = f"{library} {version} works on {where} only with {' '.join(lacking)}", False
        else:
            return
        best = pairing if pairing.works else best_on(self.table, library, release)
        advice = f"What was measured to work: {best.remedy}." if best else self._last_line(library)
        for module, line in places.items():
            yield self._finding(module, line, library, detail, advice, breaks)

    def _has(self, requirement: str) -> bool:
        """Whether the project gets a companion. NumPy is held back anyway, where TensorFlow needs that."""
        name = name_of(requirement)
        return name == "numpy" or name in {line.name for line in self.declared.lines}

    def _last_line(self, library: str) -> str:
        working = [pairing for pairing in self.table if pairing.library == library and pairing.works]
        last = max(working, key=lambda pairing: Version(pairing.release), default=None)
        tried = "No version that was tried works there."
        return f"{tried} The last line with one is {line_of(last.release)}: {last.remedy}." if last else tried

    def _about_two_kerases(self) -> Iterator[Finding]:
        if in_range(self.move.after, "<2.16"):
            return
        uses_keras_2 = self.move.uses_legacy_keras or "tf_keras" in self._imports
        for module, line in self._imports.get("keras", {}).items() if uses_keras_2 else ():
            detail = f"The project uses both Kerases. {two_kerases.EXPLANATION}"
            yield self._finding(module, line, "keras", detail, two_kerases.ADVICE, False)


def _imported_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.Import):
        return [alias.name for alias in statement.names]
    return [statement.module or ""] if isinstance(statement, ast.ImportFrom) and not statement.level else []
