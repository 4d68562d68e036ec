"""Turns what a run reported of each expression into the meanings that reading works with."""

import ast
import json
from collections.abc import Iterator, Sequence
from typing import Any

from harness.atlas.api_lookup import as_indexed
from harness.log import tolerating
from harness.scan import literals
from harness.scan.installed import Installed
from harness.scan.instrument import Site
from harness.scan.meanings import Api, Meaning, Meanings, Own, Plain, joined
from harness.scan.reader import Reader
from harness.scan.scopes import Scope
from harness.worker.shapes import SeenValue

_OTHER = Plain("other")


def reports_in(content: bytes) -> Iterator[Any]:
    for line in content.splitlines():
        # A process that was killed may have left half a line.
        with tolerating("read what a run observed", ValueError):
            yield json.loads(line)


class Observed:
    def __init__(self, readers: Sequence[Reader], old: Installed) -> None:
        self._old = old
        self._classes: dict[str, list[Scope]] = {}
        for scope in (scope for reader in readers for scope in reader.classes):
            self._classes.setdefault(scope.name, []).append(scope)

    def meanings(self, sites: Sequence[Site], content: bytes) -> dict[ast.AST, Meanings]:
        found: dict[ast.AST, Meanings] = {}
        for number, value in reports_in(content):
            node = sites[number][1]
            found[node] = tuple(filter(None, joined([found.get(node, ()), (self._meaning(value),)])))
        return found

    def _meaning(self, value: SeenValue) -> Meaning:
        kind = value["kind"]
        if "items" in value:
            items = tuple((self._meaning(item),) for item in value["items"])
            return Plain(kind, items=items, keys=tuple(value.get("keys", ())))
        if kind == "constant":
            return literals.constant(value["constant"])
        if own := self._own_class(value):
            return Own(own, kind == "instance")
        names = (as_indexed(name) for name in value.get("names", ()))
        if name := next((name for name in names if "." not in name or self._old.shape(name)), None):
            return Api(name, kind == "instance")
        return Plain("function") if kind == "function" else _OTHER

    def _own_class(self, value: SeenValue) -> Scope | None:
        file, name = value.get("file", "").replace("\\", "/"), value.get("own_name", "")
        namesakes = [scope for scope in self._classes.get(name, ()) if f"/{file}".endswith(f"/{scope.module.name}")]
        return namesakes[0] if len(namesakes) == 1 else None
