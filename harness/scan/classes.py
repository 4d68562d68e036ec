"""Follows the project's classes through their bases, to those of TensorFlow and Keras."""

import ast
from dataclasses import replace
from typing import TYPE_CHECKING

from harness.scan.installed import Installed
from harness.scan.keras_types import kinds_of
from harness.scan.meanings import UNKNOWN, Api, Foreign, Meaning, Meanings, Own, joined
from harness.scan.scopes import Place, Scope

if TYPE_CHECKING:
    from harness.scan.resolver import Resolver


class Classes:
    def __init__(self, resolver: "Resolver", old: Installed) -> None:
        self._resolver = resolver
        self._old = old
        self._ancestries: dict[Scope, Meanings] = {}

    def ancestry(self, scope: Scope) -> Meanings:
        """Returns a class and all of its bases, nearest first."""
        if scope not in self._ancestries:
            assert isinstance(scope.node, ast.ClassDef) and scope.parent
            self._ancestries[scope] = (Own(scope),)
            found: list[Meaning] = [Own(scope)]
            place = Place(scope.parent, (), scope.node.lineno, 0)
            for base in (meaning for node in scope.node.bases for meaning in self._resolver.of(node, place)):
                found += self.ancestry(base.scope) if isinstance(base, Own) and base.scope.is_class else [base]
            plain = (Foreign("builtins.object"), Foreign("abc.ABC"))
            # A base that two classes share comes after both.
            self._ancestries[scope] = tuple(base for base in dict.fromkeys(found[::-1]) if base not in plain)[::-1]
        return self._ancestries[scope]

    def api_classes(self, instance: Meaning) -> list[Api]:
        """Returns the classes of TensorFlow or Keras that an object is an instance of."""
        if isinstance(instance, Own) and instance.is_instance:
            return [replace(base, is_instance=True) for base in self.ancestry(instance.scope) if isinstance(base, Api)]
        return [instance] if isinstance(instance, Api) and instance.is_instance else []

    def kinds(self, instance: Meaning) -> tuple[str, ...]:
        return tuple(kind for base in self.api_classes(instance) for kind in kinds_of(base.name))

    def inherited(self, holder: Own, name: str) -> Meanings:
        ancestry = self.ancestry(holder.scope)[1 if holder.is_super else 0 :]
        assigned = (base.scope.attributes.get(name, []) for base in ancestry if isinstance(base, Own))
        if own := self._resolver.member(
            [] if holder.is_super else [binding for found in assigned for binding in found]
        ):
            return own
        for base in ancestry:
            if isinstance(base, Own) and name in base.scope.bindings:
                found = self._resolver.member(base.scope.bindings[name])
                return joined(self._of_property(meaning) for meaning in found) if holder.is_instance else found
            if isinstance(base, Api) and (name == "__init__" or self._old.access(base.name, name) != "-"):
                return self._resolver.attribute(replace(base, is_instance=holder.is_instance), name)
            # A base that is not followed may have it.
            if not isinstance(base, Own | Api):
                return UNKNOWN
        return ()

    def _of_property(self, member: Meaning) -> Meanings:
        if isinstance(member, Own) and member.scope.decorators & {"property", "cached_property"}:
            return joined(map(self._resolver.bound, member.scope.returns))
        return (member,)
