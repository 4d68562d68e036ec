"""The scopes of a module: what each name is bound to, and the places where names are used."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from harness.scan.sources import Module

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


@dataclass(frozen=True, eq=False)
class Condition:
    """What decides whether a piece of code runs, or catches its errors."""

    # "true" or "false" for the branches of a test. "decorator" or "with" for those. For a `try`: "body", "handler",
    # or "else" for what runs only if its body raised nothing.
    part: str
    node: ast.expr | ast.Try
    place: "Place"


@dataclass(frozen=True)
class Imported:
    # Dotted, and without the leading dots of a relative import.
    name: str
    level: int = 0


@dataclass(frozen=True)
class Parameter:
    function: "Scope"
    name: str
    position: int
    # Its annotation, or for `self`, the class.
    kind: "ast.expr | Scope | None"
    default: ast.expr | None


@dataclass(frozen=True)
class ItemOf:
    """What a loop over a value gives, or with a position, what unpacking it gives."""

    whole: "ast.expr | ItemOf"
    position: int | None = None


@dataclass(frozen=True)
class Place:
    scope: "Scope"
    conditions: tuple[Condition, ...]
    # The statement's first line, and the last of the block that it stands in.
    line: int
    block_end: int


@dataclass(frozen=True, eq=False)
class Binding:
    # None where the value cannot be followed.
    value: "Value"
    place: Place
    # The binding holds after this line.
    since: int


@dataclass(eq=False)
class Scope:
    module: Module
    node: ast.AST
    parent: "Scope | None"
    bindings: dict[str, list[Binding]] = field(default_factory=lambda: defaultdict(list))
    stars: list[Binding] = field(default_factory=list)
    # Of a class: what its methods assign to `self`. Of a function: what it returns.
    attributes: dict[str, list[Binding]] = field(default_factory=lambda: defaultdict(list))
    returns: list[Binding] = field(default_factory=list)
    declared_outside: set[str] = field(default_factory=set)
    # Of a module: the scope of each comprehension in it.
    comprehensions: dict[ast.AST, "Scope"] = field(default_factory=dict)

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    @property
    def name(self) -> str:
        return str(getattr(self.node, "name", ""))

    @property
    def decorators(self) -> set[str]:
        return {ast.unparse(node).rpartition(".")[2] for node in getattr(self.node, "decorator_list", ())}

    @property
    def top(self) -> "Scope":
        return self.parent.top if self.parent else self

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent


Value = ast.expr | Imported | Parameter | ItemOf | Scope | None


@dataclass(frozen=True)
class Use:
    # An import, a whole chain of attributes, or a call.
    what: ast.expr | Imported
    place: Place
    line: int


@dataclass(frozen=True)
class Assignment:
    target: ast.Attribute
    value: ast.expr | None
    place: Place
