"""Finds the names that a module gets by `import *`. Each module is visited once, however they import each other."""

from typing import TYPE_CHECKING

from harness.scan.installed import Installed
from harness.scan.meanings import Api, Meaning, Meanings, Own
from harness.scan.scopes import Binding, Scope

if TYPE_CHECKING:
    from harness.scan.resolver import Resolver


class Stars:
    def __init__(self, resolver: "Resolver", old: Installed) -> None:
        self._resolver = resolver
        self._old = old
        self._stars: dict[Scope, list[Meaning]] = {}

    def _sources(self, module: Scope) -> list[Meaning]:
        """Returns all that a module takes names from by `import *`, directly or not. The last import comes first."""
        if module not in self._stars:
            found = self._stars[module] = []
            pending, visited = [module], {Own(module)}
            for scope in pending:
                stars = filter(self._resolver.guards.can_bind, reversed(scope.stars))
                for source in (meaning for star in stars for meaning in self._resolver.bound(star)):
                    if source not in visited and isinstance(source, Api | Own):
                        found.append(source)
                        if isinstance(source, Own):
                            visited.add(source)
                            pending.append(source.scope)
        return self._stars[module]

    def bindings_of(self, module: Scope, name: str) -> list[Binding]:
        sources = (source.scope for source in self._sources(module) if isinstance(source, Own))
        return next((self._resolver.last(scope.bindings[name]) for scope in sources if name in scope.bindings), [])

    def meanings_of(self, module: Scope, name: str) -> Meanings:
        for source in self._sources(module) if module.stars else ():
            if isinstance(source, Api) and self._old.shape(f"{source.name}.{name}"):
                return (Api(f"{source.name}.{name}"),)
            if isinstance(source, Own) and name in source.scope.bindings:
                return self._resolver.member(self._resolver.last(source.scope.bindings[name]))
        return ()
