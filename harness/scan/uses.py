"""Finds every unguarded place where a project uses a name of TensorFlow, Keras or NumPy."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.atlas.api import Shape
from harness.log import log
from harness.scan.guards import BAD_ARGUMENT, Guards
from harness.scan.meanings import Api, Meanings, NameResolver, Own
from harness.scan.scopes import Imported, Reader, Scope, Use
from harness.scan.sources import Module

LEGACY_ON = ("1", "true", "True")


@dataclass(frozen=True)
class ApiUse:
    module: Module
    line: int
    statement: int
    # The names that the expression may stand for. A finding must hold for each.
    apis: tuple[Api, ...]
    # The names that the expression starts from. If one is missing, the fault is where it was imported or assigned.
    starts: tuple[str, ...] = ()
    call: ast.Call | None = None


class Project:
    def __init__(self, root: Path, modules: Sequence[Module], shape: Callable[[str], Shape | None]) -> None:
        self.too_deep: list[Module] = []
        self._readers = []
        for module in modules:
            try:
                self._readers.append(Reader(module))
            except RecursionError:
                self.too_deep.append(module)
        self._resolver = NameResolver(root, {reader.scope.module.path: reader.scope for reader in self._readers}, shape)
        self._guards = Guards(self._resolver)
        self._uses = [(use, self._meanings(use)) for reader in self._readers for use in reader.uses]
        self._referrers: dict[Scope, list[Use]] = defaultdict(list)
        self._is_shielded: dict[Scope, bool] = {}
        for use, meanings in self._uses:
            for meaning in meanings:
                if isinstance(meaning, Own) and not isinstance(use.what, ast.Call):
                    self._note_reference(meaning.scope, use)

    def _note_reference(self, target: Scope, use: Use) -> None:
        """Notes that a use leads into a function or a module. Importing a function only loads its module."""
        if isinstance(use.what, Imported):
            target = [*target.outwards()][-1]
        elif target.parent is None or target.is_class or target.parent.is_class:
            return
        if target not in use.place.scope.outwards():
            self._referrers[target].append(use)

    def _meanings(self, use: Use) -> Meanings:
        try:
            if not isinstance(use.what, ast.Call):
                return self._resolver.of(use.what, use.place)
            # Calling a class of the project's may be calling the constructor that it inherits.
            meanings: Meanings = ()
            for called in self._resolver.of(use.what.func, use.place):
                if isinstance(called, Own) and called.scope.is_class and not called.is_instance:
                    meanings += self._resolver.attribute(Own(called.scope, is_instance=True), "__init__")
                else:
                    meanings += (called,)
            return meanings
        except RecursionError:
            log.info("Could not follow a name in %s: it is nested too deeply", use.place.scope.module.name)
            return (None,)

    def _is_guarded(self, use: Use) -> bool:
        return self._guards.cover(use.place) or any(map(self._only_reached_guarded, use.place.scope.outwards()))

    def _only_reached_guarded(self, scope: Scope) -> bool:
        if scope not in self._is_shielded:
            self._is_shielded[scope] = False
            self._is_shielded[scope] = scope in self._referrers and all(map(self._is_guarded, self._referrers[scope]))
        return self._is_shielded[scope]

    @property
    def shimmed(self) -> set[str]:
        """The names that the project assigns to, and so supplies itself."""
        meanings = (meaning for reader in self._readers for use in reader.assigned for meaning in self._meanings(use))
        return {meaning.name for meaning in meanings if isinstance(meaning, Api)}

    def uses(self) -> Iterator[ApiUse]:
        for use, meanings in self._uses:
            apis = tuple(meaning for meaning in meanings if isinstance(meaning, Api) and not meaning.is_instance)
            call = use.what if isinstance(use.what, ast.Call) else None
            if len(apis) < len(meanings) or self._is_guarded(use):
                continue
            if not (call and self._guards.cover(use.place, BAD_ARGUMENT)):
                yield ApiUse(use.place.scope.module, use.line, use.place.line, apis, self._starts(use), call)

    def _starts(self, use: Use) -> tuple[str, ...]:
        start = use.what
        if isinstance(start, Imported):
            holders = self._resolver.of(replace(start, name=start.name.rpartition(".")[0]), use.place)
            is_handed_on = any(isinstance(meaning, Own) for meaning in holders)
            return tuple(meaning.name for meaning in self._meanings(use) if isinstance(meaning, Api) and is_handed_on)
        while isinstance(start, ast.Attribute) and not any(self._resolver.origins(start, use.place)):
            start = start.value
        if isinstance(start, ast.Name) and not any(self._resolver.origins(start, use.place)):
            # It came with `import *`, which does not fail for one name.
            starred = self._resolver.of(start, use.place)
            return tuple(meaning.name.rpartition(".")[0] for meaning in starred if isinstance(meaning, Api))
        meanings = self._resolver.of(start, use.place)
        # A class of the project's fails where it names its base.
        for scope in [meaning.scope for meaning in meanings if isinstance(meaning, Own)]:
            meanings += self._resolver.attribute(Own(scope, is_instance=True, is_super=True), "__init__")
        return tuple(meaning.name for meaning in meanings if isinstance(meaning, Api))


def sets_legacy_keras(modules: Sequence[Module]) -> bool:
    def sets(node: ast.AST) -> bool:
        match node:
            case ast.Assign(targets=[ast.Subscript(slice=ast.Constant(name))], value=ast.Constant(value)):
                return name == "TF_USE_LEGACY_KERAS" and value in LEGACY_ON
            case ast.Expr(ast.Call(args=[ast.Constant(name), ast.Constant(value)])):
                return name == "TF_USE_LEGACY_KERAS" and value in LEGACY_ON
        return False

    return any(sets(statement) for module in modules for statement in module.tree.body)
