"""Finds what an upgrade will break, from the project's source alone."""

import gc
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from harness.atlas import api, files
from harness.atlas.entries import PackageVersion
from harness.commands.upgrade.answer import RequirementChange, Upgrade
from harness.commands.upgrade.bugs import known_bugs
from harness.commands.upgrade.findings import Finding, worst_first
from harness.commands.upgrade.libraries import LibraryCheck
from harness.commands.upgrade.sides import Sides
from harness.errors import InputError
from harness.model import PackageSet, Requirements
from harness.progress import Progress
from harness.releases.catalogue import shipped_releases
from harness.scan import needs
from harness.scan.foresight import MainVersions
from harness.scan.move import Hit, Move, first_of_the_last_stretch
from harness.scan.sources import read_modules
from harness.scan.uses import Project, sets_legacy_keras
from harness.search.tree import line_of
from harness.targets.requirements import applying, is_tensorflow, projects_python


def pinned_release(declared: Requirements, releases: Sequence[str], to: str, progress: Progress) -> str:
    """Returns the release to start from, which is the newest that the project allows.

    If the project already allows `to`, it is the newest patch of the oldest line that it allows.
    """
    for entry in applying(declared, projects_python(declared)):
        if is_tensorflow(entry.requirement) and (specifier := Requirement(entry.requirement).specifier):
            allowed = list(specifier.filter(releases))
            if to in allowed and Version(allowed[0]) > Version(releases[0]):
                oldest_line = (release for release in allowed if line_of(release) == line_of(allowed[0]))
                allowed = [release for release in oldest_line if Version(release) <= Version(to)]
            elif to in allowed or not allowed:
                continue
            if len(allowed) > 1:
                progress.warn(
                    f"{entry.origin} asks for {entry.requirement}, so this starts from {allowed[-1]}. See --from."
                )
            return allowed[-1]
    raise InputError(
        "The project pins no TensorFlow 2 release to start from.", "Name the one that it works on: --from 2.13"
    )


def requirement_finding(change: RequirementChange, origin: str, release: str, basis: str) -> Finding:
    file, _, line = origin.partition(":")
    operator = "==" if change.after[:1].isdigit() else ""
    return Finding(
        file=file,
        line=int(line) if line.isdigit() else None,
        kind="requirement",
        api=change.name,
        release=release,
        basis=basis,
        detail=f"{change.name}{change.before} cannot stay: {change.reason}",
        advice=f"Use {change.name}{operator}{change.after}.",
        cause=f"requirement {change.name}",
    )


@dataclass(frozen=True)
class Foreseen:
    """A finding from reading the code, with what is needed to match a test's failure to it."""

    finding: Finding
    # The first line of its statement, and the word that an error about it would hold.
    statement: int
    word: str


class StaticCheck:
    def __init__(
        self,
        path: Path,
        sides: Sides,
        is_legacy: bool,
        progress: Progress,
        resolved: tuple[PackageSet, PackageSet] | None = None,
    ) -> None:
        """Reads the project. `resolved` holds the two sides' packages, where a resolver has been asked for them."""
        self.sides = sides
        self.between = before, after = sides.before, sides.after
        self._declared = sides.declared_on(after)
        self._installed = resolved[1] if resolved else None
        self._skipped: dict[str, str] = {}
        index, versions_on = api.shipped(), cache(sides.versions_on)
        start, end = map(MainVersions.of, resolved) if resolved else (sides.versions_at_start(), versions_on(after))
        # A version on the new side that the API index lacks.
        self.not_indexed = ""
        if index.nearest(after) != after:
            self.not_indexed = after
            progress.warn(
                f"The API index lacks {after}, so {index.nearest(after)} stands for it when the code is read."
            )
        elif end.keras and Version(end.keras) > Version(newest := [*index.columns_of("keras")][-1]):
            self.not_indexed = f"Keras {end.keras}"
            progress.warn(f"The API index lacks Keras {end.keras}, so {newest} stands for it when the code is read.")
        # Syntax trees are many small objects that all stay, so collecting among them only takes time.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            self._modules = read_modules(path, self._skipped)
            if is_legacy := is_legacy or sets_legacy_keras(self._modules):
                progress.warn("TF_USE_LEGACY_KERAS is set, so tf.keras is read as Keras 2.15.")
            move = Move(index, start, end, versions_on, is_legacy)
            project = Project(path if path.is_dir() else path.parent, self._modules, move.old_shape)
            self._move, self._uses = replace(move, shimmed=project.shimmed), list(project.uses())
        finally:
            if was_collecting:
                gc.enable()
        self._skipped |= {module.name: "its code is nested too deeply" for module in project.too_deep}
        if not self._modules and not self._skipped:
            raise InputError(f"{path} holds no Python module or notebook.", "Name the project's folder.")
        if not move.old_shape("keras") and any(use.apis[0].name.startswith("keras") for use in self._uses):
            progress.warn(f"{before} came without the `keras` package, so only `tf.keras` names are checked.")

    @cached_property
    def foreseen(self) -> list[Foreseen]:
        hits = (hit for use in self._uses for hit in self._move.hits(use))
        return [Foreseen(self._finding(hit), hit.use.statement, hit.trouble.subject.rpartition(".")[2]) for hit in hits]

    def _finding(self, hit: Hit) -> Finding:
        cell, line = hit.use.module.place(hit.line)
        trouble, package = hit.trouble, self._move.package_behind(hit)
        return Finding(
            file=hit.use.module.name,
            line=line,
            cell=cell,
            kind=trouble.kind,
            api=hit.api,
            release=self._move.began(hit),
            detail=trouble.detail,
            brought_by=package,
            advice=" ".join(filter(None, [self._move.advice(hit), self._way_round(package)])),
            breaks=trouble.breaks,
            cause=trouble.detail,
        )

    def _way_round(self, package: PackageVersion | None) -> str:
        """Advises holding a package back, if the new release allows that."""
        if not package:
            return ""
        stated = needs.stated_by(self._move.index, self._move.after)[package.package]
        can_stay = needs.in_both(stated, SpecifierSet(f"<{package.version}"))
        return f"To keep the code as it is, pin {package.package}<{package.version}." if can_stay else ""

    def is_unchanged_on(self, release: str) -> bool:
        move = self._move.to(self._move.index.nearest(release))
        return not any(hit.trouble.breaks for use in self._uses for hit in move.hits(use))

    def stops(self, seen: Sequence[Finding] = ()) -> Iterator[str]:
        """Yields the releases before any failure in `seen` on which the index finds nothing to break, newest first."""
        before, after = map(Version, self.between)
        indexed = self._move.index.releases
        lasts = {line_of(release): release for release in indexed if before < Version(release) < after}
        lasts[line_of(self.between[1])] = self.between[1]
        failing = [Version(finding.release) for finding in seen if finding.kind in ("failure", "numbers", "model")]
        earlier = (release for release in reversed(lasts.values()) if not failing or Version(release) < min(failing))
        return filter(self.is_unchanged_on, earlier)

    def _needs(self) -> Iterator[tuple[RequirementChange, Finding]]:
        catalogue = shipped_releases()

        def needs_of(release: str) -> list[needs.Need]:
            python = needs.python_needed(self._declared, catalogue[release]) if release in catalogue else ()
            return [*python, *needs.needs(self._move.index, self._declared, release)]

        for need in needs_of(self._move.after):

            def holds(release: str, name: str = need.name) -> bool:
                return any(other.name == name for other in needs_of(release))

            change = RequirementChange(need.name, need.before, need.after, need.reason)
            release = first_of_the_last_stretch(self._move.path, holds)
            yield change, requirement_finding(change, need.origin, release, "index")

    def answer(self) -> Upgrade:
        (before, after), needed = self.between, dict(self._needs())
        atlas, start, end = files.read(), self._move.start, self._move.end
        bugs = known_bugs(atlas.scenarios, self._move, self._uses)
        libraries = LibraryCheck(atlas.libraries, self._declared, self._modules, self._move, self._installed)
        foreseen = (foreseen.finding for foreseen in self.foreseen)
        own = RequirementChange("tensorflow", self._declared.tensorflow, after, "the upgrade itself")
        return Upgrade(
            from_=before,
            to=after,
            environment=end,
            from_environment=start,
            as_of=self.sides.day or None,
            is_resolved=self._installed is not None,
            pins=end.pins,
            findings=worst_first([*foreseen, *bugs, *libraries.findings(), *needed.values()]),
            requirements=(own, *needed) if own.before not in ("", after) else tuple(needed),
            files_read=len(self._modules),
            skipped=self._skipped,
            newest_unchanged=next(self.stops(), before),
        )
