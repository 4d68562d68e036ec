"""Foresees which Keras and NumPy a project gets with a release, without running a resolver."""

from collections.abc import Sequence
from dataclasses import dataclass

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from harness.atlas import versions
from harness.atlas.api import ApiIndex, Columns
from harness.envs.project_pins import specifiers
from harness.model import PackageSet, Requirements
from harness.releases.locks import locked_version
from harness.releases.recipes import in_range, recipes
from harness.scan.needs import in_both, stated_by
from harness.text import listed

# What `tf-keras` carries on.
LAST_KERAS_2 = "2.15.1"


@dataclass(frozen=True)
class MainVersions:
    """The versions that decide which names a project's code can use. A release before 2.6 has no `keras`."""

    tensorflow: str
    keras: str | None
    numpy: str | None
    python: str

    @classmethod
    def of(cls, packages: PackageSet) -> "MainVersions":
        return cls(packages.release, packages.versions.get("keras"), packages.versions.get("numpy"), packages.python)

    @property
    def pins(self) -> tuple[str, ...]:
        named = {"tensorflow": self.tensorflow, "keras": self.keras, "numpy": self.numpy}
        return tuple(f"{name}=={version}" for name, version in named.items() if version and "+direct" not in version)

    @property
    def in_words(self) -> str:
        named = {"Keras": self.keras, "NumPy": self.numpy, "Python": self.python}
        return listed(f"{name} {version}" for name, version in named.items() if version)

    def columns(self, index: ApiIndex, uses_legacy_keras: bool) -> Columns:
        release = index.nearest(self.tensorflow)
        keras = release
        if self.keras and self.keras != locked_version(release, "keras"):
            keras = index.column_for("keras", self.keras) or release
        has_keras_3 = in_range(release, ">=2.16")
        tf_keras = LAST_KERAS_2 if has_keras_3 and uses_legacy_keras else keras if has_keras_3 else release
        numpy = self.numpy and self.numpy != locked_version(release, "numpy") and index.column_for("numpy", self.numpy)
        return Columns(release, keras, tf_keras, numpy or release)


def foresee(index: ApiIndex, declared: Requirements, release: str, python: str, day: str) -> MainVersions:
    """Returns what an install on `day` gets. With no day, the versions are those of the release's own."""
    indexed = index.nearest(release)
    stated, own = stated_by(index, indexed), specifiers(declared, python)
    if _has_a_package_for_numpy_1(own) and in_both(stated["numpy"] & own.get("numpy", ""), SpecifierSet("<2")):
        stated["numpy"] &= "<2"
    chosen = {}
    for package in ("keras", "numpy"):
        usual, wanted = locked_version(indexed, package), own.get(package, SpecifierSet())
        published = (row for row in versions.shipped()[package] if row.runs_on(python) and row.day <= (day or "9"))
        allowed = [row.version for row in published if row.version in stated[package]]
        if (package == "keras" and in_range(indexed, "<2.16")) or (not day and usual in allowed and usual in wanted):
            chosen[package] = usual
        elif package == "keras" and not in_both(wanted, SpecifierSet(">=3")):
            # A pin of Keras 2 goes with the old release, so it is dropped.
            chosen[package] = allowed[-1] if day and allowed else usual
        else:
            chosen[package] = _nearest(allowed, wanted, stated[package]) or usual
    return MainVersions(release, chosen["keras"], chosen["numpy"], python)


def _has_a_package_for_numpy_1(own: dict[str, SpecifierSet]) -> bool:
    floors = {name: SpecifierSet(f">={floor}") for name, floor in recipes()["first_for_numpy_2"].items()}
    return any(not in_both(own[name], floors[name]) for name in own.keys() & floors.keys())


def _nearest(allowed: Sequence[str], wanted: SpecifierSet, stated: SpecifierSet) -> str | None:
    """Returns the newest allowed version that the project wants; or else the one to which its pin moves least."""
    if kept := [version for version in allowed if version in wanted]:
        return kept[-1]
    named = [Version(clause.version.removesuffix(".*")) for clause in wanted if clause.operator != "==="]
    if not (allowed and named):
        return None
    # A version that came out after the shipped list was made.
    if (newest := max(named)) > Version(allowed[-1]) and newest in wanted & stated:
        return str(newest)
    return next((version for version in allowed if Version(version) >= min(named)), allowed[-1])
