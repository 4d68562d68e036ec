"""Reads a module once, for what each name is bound to and each place where a name is used."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from harness.scan.sources import Module

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
# What decides whether a piece of code runs, or catches its errors: a test, a decorator, a `with` item or a `try`.
Condition = ast.expr | ast.Try


@dataclass(frozen=True)
class Imported:
    # Dotted, and without the leading dots of a relative import.
    name: str
    level: int = 0


@dataclass(frozen=True)
class InstanceOf:
    """A parameter, by its annotation or because it is `self`."""

    kind: "ast.expr | Scope"


@dataclass(frozen=True)
class Place:
    scope: "Scope"
    conditions: tuple[tuple[Condition, "Scope"], ...]
    # The statement's first line, and the last of the block that it stands in.
    line: int
    block_end: int


@dataclass(frozen=True, eq=False)
class Binding:
    # None where the value cannot be followed.
    value: "ast.expr | Imported | InstanceOf | Scope | None"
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

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent


@dataclass(frozen=True)
class Use:
    # An import, a whole chain of attributes, or a call.
    what: ast.expr | Imported
    place: Place
    line: int


class Reader(ast.NodeVisitor):
    def __init__(self, module: Module) -> None:
        self.scope = Scope(module, module.tree, None)
        self.uses: list[Use] = []
        # Attributes that the module assigns to, as a shim for a missing name does.
        self.assigned: list[Use] = []
        self._place = Place(self.scope, (), 0, 0)
        self._evaluates_annotations = True
        self._block(module.tree.body)

    @contextmanager
    def _inside(self, *conditions: Condition, scope: Scope | None = None) -> Iterator[None]:
        outer = self._place
        added = tuple((condition, outer.scope) for condition in conditions)
        self._place = Place(scope or outer.scope, outer.conditions + added, outer.line, outer.block_end)
        yield
        self._place = outer

    def _block(self, statements: Sequence[ast.stmt], *conditions: Condition) -> None:
        with self._inside(*conditions):
            for statement in statements:
                scope, held = self._place.scope, self._place.conditions
                self._place = Place(scope, held, statement.lineno, statements[-1].end_lineno or 0)
                self.visit(statement)
                # What follows an early way out is its other branch.
                self._place = Place(scope, held + tuple((test, scope) for test in _ways_out(statement)), 0, 0)

    def _bind(self, name: str, value: "ast.expr | Imported | InstanceOf | Scope | None", since: int = 0) -> None:
        scope, binding = self._place.scope, Binding(value, self._place, since)
        if name in scope.declared_outside:
            enclosing = list(scope.outwards())[1:]
            scope = next((outer for outer in enclosing if name in outer.bindings), self.scope)
        scope.bindings[name].append(binding)

    def _use(self, what: ast.expr | Imported, line: int) -> None:
        self.uses.append(Use(what, self._place, line))

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            self._use(Imported(alias.name), alias.lineno)
            name = alias.name if alias.asname else alias.name.partition(".")[0]
            self._bind(alias.asname or name, Imported(name), node.lineno - 1)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        for alias in node.names:
            self._evaluates_annotations &= (node.module, alias.name) != ("__future__", "annotations")
            imported = Imported(f"{node.module or ''}.{alias.name.strip('*')}".strip("."), node.level)
            self._use(imported, alias.lineno)
            if alias.name == "*":
                self._place.scope.stars.append(Binding(imported, self._place, node.lineno))
            else:
                self._bind(alias.asname or alias.name, imported, node.lineno - 1)

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> None:
        self._place.scope.declared_outside.update(node.names)

    visit_Nonlocal = visit_Global

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Load):
            self._use(node, node.lineno)
        else:
            self._bind(node.id, None, node.lineno - 1)

    def visit_Attribute(self, node: ast.Attribute) -> None:
        if not isinstance(node.ctx, ast.Load):
            self._assign(node, None, node.lineno)
            return
        self._use(node, node.end_lineno or node.lineno)
        start = node.value
        while isinstance(start, ast.Attribute):
            start = start.value
        if not isinstance(start, ast.Name):
            self.visit(start)

    def visit_Call(self, node: ast.Call) -> None:
        self._use(node, node.func.end_lineno or node.lineno)
        self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> None:
        self.visit(node.value)
        for target in node.targets:
            self._assign(target, node.value, node.end_lineno or 0)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.visit(node.value)
            self._assign(node.target, node.value, node.end_lineno or 0)
        if self._evaluates_annotations and not isinstance(self._place.scope.node, Function):
            self.visit(node.annotation)

    def _assign(self, target: ast.expr, value: ast.expr | None, since: int) -> None:
        if isinstance(target, ast.Name):
            self._bind(target.id, value, since)
        elif isinstance(target, ast.Attribute):
            self.visit(target.value)
            self.assigned.append(Use(target, self._place, since))
            owner = next((scope for scope in self._place.scope.outwards() if scope.is_class), None)
            if owner and isinstance(target.value, ast.Name) and target.value.id == "self":
                owner.attributes[target.attr].append(Binding(value, self._place, since))
        else:
            self.visit(target)

    def visit_Return(self, node: ast.Return) -> None:
        self._place.scope.returns.append(Binding(node.value, self._place, 0))
        self.generic_visit(node)

    def _function(self, node: Function) -> None:
        outer, given = self._place.scope, node.args
        scope = Scope(outer.module, node, outer)
        decorators: list[ast.expr] = getattr(node, "decorator_list", [])
        parameters = [*given.posonlyargs, *given.args, *given.kwonlyargs, *filter(None, (given.vararg, given.kwarg))]
        annotations = [*(parameter.annotation for parameter in parameters), getattr(node, "returns", None)]
        evaluated = annotations if self._evaluates_annotations else []
        for part in (*decorators, *given.defaults, *given.kw_defaults, *evaluated):
            if part:
                self.visit(part)
        is_method = outer.is_class and not {"staticmethod", "classmethod"} & {*map(ast.unparse, decorators)}
        for parameter in parameters:
            kind = outer if is_method and parameter is parameters[0] else parameter.annotation
            place = Place(outer, (), node.lineno, node.end_lineno or 0)
            scope.bindings[parameter.arg].append(Binding(kind and InstanceOf(kind), place, node.lineno - 1))
        if not isinstance(node, ast.Lambda):
            self._bind(node.name, scope, node.lineno)
        with self._inside(*decorators, scope=scope):
            self.visit(node.body) if isinstance(node, ast.Lambda) else self._block(node.body)

    visit_FunctionDef = visit_AsyncFunctionDef = visit_Lambda = _function

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        for part in (*node.decorator_list, *node.bases, *node.keywords):
            self.visit(part)
        scope = Scope(self.scope.module, node, self._place.scope)
        self._bind(node.name, scope, node.end_lineno or 0)
        with self._inside(*node.decorator_list, scope=scope):
            self._block(node.body)

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> None:
        tests = (test for loop in node.generators for test in loop.ifs)
        with self._inside(*tests, scope=Scope(self.scope.module, node, self._place.scope)):
            self.generic_visit(node)

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = _comprehension

    def visit_If(self, node: ast.If | ast.While) -> None:
        self.visit(node.test)
        self._block(node.body, node.test)
        self._block(node.orelse, node.test)

    visit_While = visit_If

    def visit_For(self, node: ast.For) -> None:
        self.visit(node.iter)
        self.visit(node.target)
        self._block(node.body)
        self._block(node.orelse)

    def visit_Match(self, node: ast.Match) -> None:
        self.visit(node.subject)
        for case in node.cases:
            self._block(case.body, node.subject)

    def visit_IfExp(self, node: ast.IfExp) -> None:
        self.visit(node.test)
        with self._inside(node.test):
            self.visit(node.body)
            self.visit(node.orelse)

    def visit_BoolOp(self, node: ast.BoolOp) -> None:
        for place, value in enumerate(node.values):
            with self._inside(*node.values[:place]):
                self.visit(value)

    def visit_With(self, node: ast.With) -> None:
        for item in node.items:
            self.visit(item)
        self._block(node.body, *(item.context_expr for item in node.items))

    def visit_Try(self, node: ast.Try) -> None:
        for handler in node.handlers:
            if handler.name:
                self._bind(handler.name, None, handler.lineno)
        for block in (node.body, *(handler.body for handler in node.handlers), node.orelse):
            self._block(block, node)
        self._block(node.finalbody)


def _leaves(block: Sequence[ast.stmt]) -> bool:
    last = block[-1] if block else None
    is_skip = isinstance(last, ast.Expr | ast.Raise) and "skip" in ast.unparse(last).partition("(")[0].lower()
    return is_skip or isinstance(last, ast.Return | ast.Continue | ast.Break)


def _ways_out(statement: ast.stmt) -> Iterator[Condition]:
    if isinstance(statement, ast.If) and (_leaves(statement.body) or _leaves(statement.orelse)):
        yield statement.test
    elif isinstance(statement, ast.Try) and any(map(_leaves, (statement.body, *(h.body for h in statement.handlers)))):
        yield statement
    elif isinstance(statement, ast.Assign) and getattr(statement.targets[0], "id", "") == "pytestmark":
        yield statement.value
