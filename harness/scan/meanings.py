"""Resolves an expression to what it stands for, through imports, aliases, base classes and simple assignments."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from harness.atlas.api import ROOTS, Shape
from harness.scan.scopes import Binding, Imported, InstanceOf, Place, Scope

_RETURNS_A_MODEL = re.compile(
    r".*keras\.((models|saving)\.(load_model|model_from_\w+|clone_model)|applications\..*\b[A-Z]\w+)"
)
_MAX_MEANINGS = 8


@dataclass(frozen=True)
class Api:
    name: str
    is_instance: bool = False
    # Reached through an instance, so a method's first argument is not `self`.
    is_bound: bool = False


@dataclass(frozen=True)
class Own:
    """A module, class or function of the project's."""

    scope: Scope
    is_instance: bool = False
    is_super: bool = False


# None is anything else. An expression has several meanings where its name has several bindings.
Meaning = Api | Own | Path | None
Meanings = tuple[Meaning, ...]
UNKNOWN: Meanings = (None,)


def _joined(meanings: Iterable[Meanings]) -> Meanings:
    found = tuple(dict.fromkeys(meaning for some in meanings for meaning in some))
    return found if 0 < len(found) <= _MAX_MEANINGS else UNKNOWN


class NameResolver:
    def __init__(self, root: Path, modules: Mapping[Path, Scope], shape: Callable[[str], Shape | None]) -> None:
        """Takes the project's modules, and `shape`, which looks a name up on the release that is moved from."""
        self._root = root
        self._modules = modules
        self._folders = {folder for path in modules for folder in path.parents}
        self._shape = shape
        self._of_binding: dict[Binding, Meanings] = {}
        self._searching: set[tuple[Scope, str]] = set()

    def of(self, node: ast.expr | Imported, place: Place) -> Meanings:
        match node:
            case Imported():
                return self._imported(node, place.scope.module.path.parent)
            case ast.Name():
                return self._name(node.id, place, node.lineno)
            case ast.Attribute():
                return _joined(self.attribute(holder, node.attr) for holder in self.of(node.value, place))
            case ast.Call(func=ast.Name(id="super")):
                return next(((Own(scope, True, True),) for scope in place.scope.outwards() if scope.is_class), UNKNOWN)
            case ast.Call():
                return _joined(map(self._result, self.of(node.func, place)))
            case ast.IfExp():
                return _joined([self.of(node.body, place), self.of(node.orelse, place)])
        return UNKNOWN

    def bindings(self, name: str, place: Place, line: int) -> list[Binding]:
        """Returns a name's possible bindings at a line. If one certainly came last, only that one is returned."""
        for scope in place.scope.outwards():
            if name in scope.bindings and (scope is place.scope or not scope.is_class):
                found = scope.bindings[name]
                earlier = [binding for binding in found if binding.since < line] if scope is place.scope else []
                return earlier[-1:] if earlier and line <= earlier[-1].place.block_end else found
        return []

    def origins(self, node: ast.expr | Imported, place: Place) -> Iterator[Binding]:
        """Yields the bindings that a name or an attribute leads to, in whichever module."""
        if isinstance(node, ast.Name):
            yield from self.bindings(node.id, place, node.lineno)
        elif isinstance(node, ast.Attribute | Imported):
            if isinstance(node, Imported):
                above, _, name = node.name.rpartition(".")
                holders = self.of(replace(node, name=above), place)
            else:
                holders, name = self.of(node.value, place), node.attr
            for scope in (holder.scope for holder in holders if isinstance(holder, Own)):
                yield from (*scope.bindings.get(name, ()), *scope.attributes.get(name, ()))

    def _name(self, name: str, place: Place, line: int) -> Meanings:
        if found := self.bindings(name, place, line):
            return _joined(map(self._bound, found))
        return self._starred([*place.scope.outwards()][-1], name) or UNKNOWN

    def _starred(self, module: Scope, name: str) -> Meanings:
        if not module.stars or (module, name) in self._searching:
            return ()
        self._searching.add((module, name))
        found: Meanings = ()
        for source in (meaning for star in module.stars for meaning in self._bound(star)):
            if isinstance(source, Api) and self._shape(f"{source.name}.{name}"):
                found = (Api(f"{source.name}.{name}"),)
            elif isinstance(source, Own):
                found = self._member(source.scope.bindings, name) or self._starred(source.scope, name) or found
        self._searching.remove((module, name))
        return found

    def _member(self, bindings: Mapping[str, list[Binding]], name: str) -> Meanings:
        # `self.model = None` only holds the place of what is assigned later.
        found = bindings.get(name, [])
        real = [bound for bound in found if not (isinstance(bound.value, ast.Constant) and bound.value.value is None)]
        return _joined(map(self._bound, real)) if found else ()

    def _bound(self, binding: Binding) -> Meanings:
        if binding not in self._of_binding:
            self._of_binding[binding] = UNKNOWN
            match binding.value:
                case Scope() as scope:
                    self._of_binding[binding] = (Own(scope),)
                case InstanceOf(kind=Scope() as scope):
                    self._of_binding[binding] = (Own(scope, True),)
                case InstanceOf(kind=ast.expr() as annotation):
                    self._of_binding[binding] = _joined(map(self._result, self.of(annotation, binding.place)))
                case ast.expr() | Imported() as value:
                    self._of_binding[binding] = self.of(value, binding.place)
        return self._of_binding[binding]

    def _result(self, called: Meaning) -> Meanings:
        if isinstance(called, Api) and not called.is_instance and (shape := self._shape(called.name)):
            if shape.is_class:
                return (Api(called.name, True),)
            if _RETURNS_A_MODEL.fullmatch(called.name):
                return (Api(f"{called.name.partition('keras')[0]}keras.Model", True),)
        elif isinstance(called, Own) and not called.is_instance:
            if called.scope.is_class:
                return (Own(called.scope, True),)
            if not getattr(called.scope.node, "decorator_list", True):
                return _joined(map(self._bound, called.scope.returns))
        return UNKNOWN

    def attribute(self, holder: Meaning, name: str) -> Meanings:
        match holder:
            case Api():
                return (Api(holder.name if name == "__init__" else f"{holder.name}.{name}", False, holder.is_instance),)
            case Path():
                return (self._module(holder / name),)
            case Own() if holder.scope.is_class:
                return self._inherited(holder, name) or UNKNOWN
            case Own() if holder.scope.parent is None:
                path = holder.scope.module.path
                inside = self._module(path.parent / name) if path.name == "__init__.py" else None
                found = self._member(holder.scope.bindings, name) or self._starred(holder.scope, name)
                return found if any(found) else (inside,)
        return UNKNOWN

    def _inherited(self, holder: Own, name: str) -> Meanings:
        scope = holder.scope
        if not holder.is_super and (own := self._member(scope.bindings, name) or self._member(scope.attributes, name)):
            return own
        if (scope, name) in self._searching:
            return UNKNOWN
        assert isinstance(scope.node, ast.ClassDef) and scope.parent
        self._searching.add((scope, name))
        place, found = Place(scope.parent, (), 0, 0), []
        for base in scope.node.bases:
            if ast.unparse(base).rpartition(".")[2] not in ("object", "ABC"):
                members = (self._in_base(meaning, name, holder) for meaning in self.of(base, place))
                found.append(tuple(chain.from_iterable(members)))
        self._searching.remove((scope, name))
        # Any base may have it, and one that is not followed may have it first.
        return _joined(found) if any(found) else ()

    def _in_base(self, base: Meaning, name: str, holder: Own) -> Meanings:
        if isinstance(base, Own) and base.scope.is_class:
            return self._inherited(Own(base.scope, holder.is_instance), name)
        return self.attribute(Api(base.name, holder.is_instance), name) if isinstance(base, Api) else UNKNOWN

    def _module(self, path: Path) -> Meaning:
        scope = self._modules.get(path / "__init__.py") or self._modules.get(path.parent / f"{path.name}.py")
        return Own(scope) if scope else path if path in self._folders else None

    def _imported(self, imported: Imported, folder: Path) -> Meanings:
        parts = list(filter(None, imported.name.split(".")))
        if imported.level:
            start = self._module([folder, *folder.parents][: imported.level][-1])
        elif not parts:
            return UNKNOWN
        else:
            first = parts.pop(0)
            top = next(above for above in (folder, *folder.parents) if above / "__init__.py" not in self._modules)
            places = (self._module(above / first) for above in (top, self._root, self._root / "src", folder))
            start = next(filter(None, places), None)
            if first in ROOTS and not isinstance(self._module(top / first), Own):
                return (Api(".".join([ROOTS[first], *parts])),)
        found: Meanings = (start,)
        for place, part in enumerate(parts, 1):
            # All but the last part name modules, whatever else their packages call so.
            holders = map(_as_folder, found) if place < len(parts) else found
            found = _joined(self.attribute(holder, part) for holder in holders)
        return found


def _as_folder(meaning: Meaning) -> Meaning:
    if isinstance(meaning, Own) and meaning.scope.module.path.name == "__init__.py" and not meaning.scope.parent:
        return meaning.scope.module.path.parent
    return meaning
