"""Finds what a name is bound to: in its scopes, through `import *`, and among the project's modules."""

import ast
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from harness.atlas.api import ROOTS
from harness.scan.meanings import Api, Foreign, Meaning, Own
from harness.scan.scopes import Binding, Imported, Place, Scope

if TYPE_CHECKING:
    from harness.scan.guards import Guards


def bindings_at(name: str, place: Place, line: int, guards: "Guards") -> list[Binding]:
    """Returns the bindings that a name may have at a line."""
    # A comprehension runs where it stands.
    running = next(scope for scope in place.scope.outwards() if scope.node not in place.scope.top.comprehensions)
    for scope in place.scope.outwards():
        if name in scope.bindings and (scope is place.scope or not scope.is_class):
            every = scope.bindings[name]
            if len(every) == 1:
                return every
            # A function may be called at any time, but most are called once their module has run.
            earlier = [binding for binding in every if binding.since < line] if scope in (place.scope, running) else []
            found = last_bindings(earlier or every, place if earlier else None, guards)
            # As in `if isinstance(shape, int): shape = (shape,)`, which does away with what came before.
            converts = (at for at in reversed(range(len(found))) if _follows_a_test_of(name, found[at]))
            return found[next(converts, 0) :] if earlier else found
    return []


def _follows_a_test_of(name: str, binding: Binding) -> bool:
    tests = (condition.node for condition in binding.place.conditions[-1:] if condition.part in ("true", "false"))
    return any(isinstance(node, ast.Name) and node.id == name for test in tests for node in ast.walk(test))


def last_bindings(found: list[Binding], at: Place | None, guards: "Guards") -> list[Binding]:
    """Goes back through the bindings, as far as one that certainly ran. With no place, that is at the scope's end."""
    held = {(condition.node, condition.part) for condition in at.conditions} if at else set()
    possible = []
    for binding in reversed(found):
        conditions = binding.place.conditions
        if not any((given.node, _OTHER.get(given.part)) in held for given in conditions) and guards.can_bind(binding):
            possible.append(binding)
            end = at.line if at else _last_line(binding.place.scope)
            is_on_the_way = end <= binding.place.block_end or guards.choose(binding)
            if is_on_the_way and (at or binding.place.scope.parent is None):
                break
    return possible[::-1] or found


_OTHER = {"true": "false", "false": "true"}


def _last_line(scope: Scope) -> int:
    return scope.top.module.tree.body[-1].end_lineno or 0


class Modules:
    def __init__(self, root: Path, scopes: Mapping[Path, Scope]) -> None:
        self._root = root
        self._scopes = scopes
        self._folders = {folder for path in scopes for folder in path.parents}
        self._starts: dict[tuple[str, Path], Meaning] = {}

    def at(self, path: Path) -> Meaning:
        scope = self._scopes.get(path / "__init__.py") or self._scopes.get(path.parent / f"{path.name}.py")
        return Own(scope) if scope else path if path in self._folders else None

    def start_of(self, imported: Imported, folder: Path) -> tuple[Meaning, list[str]]:
        """Returns what an import starts from, and the parts of its name that follow."""
        parts = list(filter(None, imported.name.split(".")))
        if imported.level:
            return self.at([folder, *folder.parents][: imported.level][-1]), parts
        if not parts:
            return None, []
        if (parts[0], folder) not in self._starts:
            self._starts[parts[0], folder] = self._package(parts[0], folder)
        return self._starts[parts[0], folder], parts[1:]

    def _package(self, name: str, folder: Path) -> Meaning:
        top = next(above for above in (folder, *folder.parents) if above / "__init__.py" not in self._scopes)
        if name in ROOTS and not isinstance(self.at(top / name), Own):
            return Api(ROOTS[name])
        places = (self.at(above / name) for above in (top, self._root, self._root / "src", folder))
        return next(filter(None, places), Foreign(name))


def as_folder(meaning: Meaning) -> Meaning:
    if isinstance(meaning, Own) and meaning.scope.module.path.name == "__init__.py" and not meaning.scope.parent:
        return meaning.scope.module.path.parent
    return meaning
