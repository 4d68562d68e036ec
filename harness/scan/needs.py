"""Finds the requirements that a release forces a project to change, without running a resolver."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from harness.atlas.api import ApiIndex
from harness.envs import unstated
from harness.envs.project_pins import specifiers
from harness.model import Requirements, name_of
from harness.releases.catalogue import Release
from harness.releases.recipes import TENSORFLOW_DISTRIBUTIONS, preferred_python
from harness.targets.requirements import allows_python, applying
from harness.text import listed


@dataclass(frozen=True)
class Need:
    name: str
    before: str
    after: str
    reason: str
    # As in "requirements.txt:3".
    origin: str


def stated_by(index: ApiIndex, release: str) -> dict[str, SpecifierSet]:
    """Returns what a release asks of other packages, with the limits that it needs and does not state."""
    found: dict[str, SpecifierSet] = defaultdict(SpecifierSet)
    environment = {"python_version": preferred_python(release), "extra": ""}
    for requirement in map(Requirement, [*index.requires[release], *unstated.ceilings(release)]):
        if not requirement.marker or requirement.marker.evaluate(environment):
            found[name_of(requirement.name)] &= requirement.specifier
    return found


def in_both(first: SpecifierSet, second: SpecifierSet) -> list[Version]:
    """Returns some versions that both ranges allow. Ranges that meet do so at a bound, or just beside one."""
    bounds = [Version(clause.version.removesuffix(".*")) for clause in (*first, *second) if clause.operator != "==="]
    above = (Version(".".join(map(str, [*(*bound.release, 0, 0)[:3], 1]))) for bound in bounds)
    return sorted((first & second).filter([Version("0"), *bounds, *above], prereleases=True))


def needs(index: ApiIndex, declared: Requirements, release: str) -> Iterator[Need]:
    python, stated = preferred_python(release), stated_by(index, release)
    wanted = specifiers(declared, python)
    origins = {line.name: line.origin for line in reversed(applying(declared, python))}
    in_step = unstated.in_step(wanted, declared.tensorflow, release)
    for name, own in wanted.items():
        if name in stated and not in_both(own, stated[name]):
            bounds = ",".join(sorted(str(clause) for clause in stated[name] if clause.operator != "!="))
            yield Need(name, str(own), bounds, f"TensorFlow {release} needs {name}{bounds}", origins[name])
        elif name in in_step and name not in stated:
            line = "{}.{}".format(*Version(release).release)
            yield Need(name, str(own), f"=={line}.*", in_step[name], origins[name])


def python_needed(declared: Requirements, release: Release) -> Iterator[Need]:
    """Yields the Python to change to, if the release has no wheel for any that the project allows."""
    pythons = sorted({python for name in TENSORFLOW_DISTRIBUTIONS for python in release.pythons(name)}, key=Version)
    required = declared.required_python
    stated = [(str(Requirement(required.requirement).specifier), required.origin)] if required else []
    stated += [(f"=={declared.python}.*", "")] if declared.python else []
    for allowed, origin in stated if pythons else ():
        if not any(allows_python(allowed, python) for python in pythons):
            reason = f"TensorFlow {release.version} has wheels only for Python {listed(pythons)}"
            yield Need("python", allowed, f">={pythons[0]},<3.{Version(pythons[-1]).minor + 1}", reason, origin)
            return
