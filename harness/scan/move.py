"""Compares a project's uses of names with the API index on two releases."""

import ast
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from packaging.version import Version

from harness.atlas.api import ApiIndex, Columns, Shape, package_of
from harness.atlas.entries import PackageVersion
from harness.scan import advice
from harness.scan.calls import Trouble, troubles
from harness.scan.foresight import MainVersions
from harness.scan.meanings import Api
from harness.scan.uses import ApiUse
from harness.search.tree import Tree


@dataclass(frozen=True)
class Hit:
    use: ApiUse
    api: str
    trouble: Trouble
    line: int


@dataclass(frozen=True)
class Move:
    index: ApiIndex
    start: MainVersions
    end: MainVersions
    # What the project would get with another release on the way.
    versions_on: Callable[[str], MainVersions]
    uses_legacy_keras: bool = False
    shimmed: Collection[str] = ()

    @property
    def before(self) -> str:
        return self.index.nearest(self.start.tensorflow)

    @property
    def after(self) -> str:
        return self.index.nearest(self.end.tensorflow)

    @cached_property
    def _old(self) -> Columns:
        return self.start.columns(self.index, self.uses_legacy_keras)

    @cached_property
    def _new(self) -> Columns:
        return self.end.columns(self.index, self.uses_legacy_keras)

    def to(self, release: str) -> "Move":
        return self if release == self.after else replace(self, end=self.versions_on(release))

    def old_shape(self, name: str) -> Shape | None:
        return self.index.shape(name, self._old)

    def hits(self, use: ApiUse) -> Iterator[Hit]:
        first, *others = ([*self._troubles(use, api)] for api in use.apis)
        for trouble in first:
            alike = (
                [other for other in some if _tail(other.subject) == _tail(trouble.subject) or other.kind == "removed"]
                for some in others
            )
            if all(alike):
                keywords = use.call.keywords if use.call else []
                line = next((keyword.lineno for keyword in keywords if keyword.arg == trouble.subject), use.line)
                yield Hit(use, self._known_part(use.apis[0].name), trouble, line)

    def _known_part(self, name: str) -> str:
        reached, shape = self.index.follow(name, self._old)
        return reached if shape else reached.rpartition(".")[0]

    def _troubles(self, use: ApiUse, api: Api) -> Iterator[Trouble]:
        name, release = api.name, self._new
        if any(f"{name}.".startswith(f"{shim}.") for shim in self.shimmed):
            return
        if use.call:
            old, new = self.old_shape(name), self.index.shape(name, release)
            if old and new:
                yield from troubles(name, use.call, old, new, self._passes_self(use.call, api))
        elif (missing := self.index.lacks(name, release)) and (old := self.old_shape(missing)):
            holder = self.index.shape(missing.rpartition(".")[0], release)
            # An instance may be given, at any time, what its class no longer has.
            may_be_set = holder and holder.is_class and old.kind == "value" and (api.is_bound or missing != name)
            if not may_be_set and not any(self.index.lacks(start, release) for start in use.starts):
                yield Trouble("removed", missing, f"{missing} no longer exists")

    def _passes_self(self, call: ast.Call, api: Api) -> bool:
        """Whether the call gives `self` by hand, as in `Layer.__init__(self)`."""
        if api.is_bound or not call.args or getattr(call.args[0], "id", "") != "self":
            return False
        is_constructor = getattr(call.func, "attr", "") == "__init__"
        holder = self.old_shape(api.name if is_constructor else api.name.rpartition(".")[0])
        return bool(holder and holder.is_class)

    def _still_has(self, hit: Hit) -> bool:
        found = self._troubles(replace(hit.use, starts=()), hit.use.apis[0])
        kind, subject = hit.trouble.kind, hit.trouble.subject
        return any(trouble.kind == kind == "removed" or trouble.subject == subject for trouble in found)

    def began(self, hit: Hit) -> str:
        """Returns the release from which the hit's trouble has been there."""
        return first_of_the_last_stretch(self.path, lambda release: self.to(release)._still_has(hit))

    def package_behind(self, hit: Hit) -> PackageVersion | None:
        """Returns the version of Keras 3 or NumPy that brings the trouble in, if the one before is free of it."""
        package = package_of(hit.use.apis[0].name)
        reached = {"keras": self.end.keras, "numpy": self.end.numpy}.get(package)
        if not reached:
            return None
        path = [version for version in self.index.columns_of(package) if Version(version) <= Version(reached)]

        def holds(version: str) -> bool:
            end = replace(self.end, keras=version) if package == "keras" else replace(self.end, numpy=version)
            return replace(self, end=end)._still_has(hit)

        if len(path) < 2:
            return None
        first = first_of_the_last_stretch(path, holds)
        return None if holds(path[path.index(first) - 1]) else PackageVersion(package, first)

    @property
    def path(self) -> list[str]:
        return path_between(self.index.releases, self.before, self.after)

    def advice(self, hit: Hit) -> str:
        name, trouble = hit.api, hit.trouble
        before, after = self._old, self._new
        old, new = self.index.shape(name, before), self.index.shape(name, after)
        if trouble.kind == "removed" or not (old and new):
            return advice.for_name(self.index, name, before, after)
        if trouble.kind == "default":
            return f"Pass {trouble.subject}={old.defaults[trouble.subject]} to keep it."
        if trouble.is_newly_required or old.takes(trouble.subject) is False:
            return ""
        return advice.for_argument(trouble.subject, old, new)


def _tail(name: str) -> str:
    return name.rpartition(".")[2]


def path_between(releases: Collection[str], before: str, after: str) -> list[str]:
    """Returns `before`, the later releases from which `after` descends, and `after`."""
    ancestors = Tree([*{*releases, after}]).ancestors(after)
    return [before, *(release for release in reversed(ancestors) if Version(release) > Version(before)), after]


def first_of_the_last_stretch(path: list[str], holds: Callable[[str], bool]) -> str:
    """Returns the release from which `holds` is true up to the path's end. The path's first is never returned."""
    place = len(path) - 1
    while place > 1 and holds(path[place - 1]):
        place -= 1
    return path[place]
