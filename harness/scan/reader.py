"""Reads a module once, for what each name is bound to and each place where a name is used."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from harness.scan.scopes import (
    Assignment,
    Binding,
    Condition,
    Function,
    Imported,
    ItemOf,
    Parameter,
    Place,
    Scope,
    Use,
    Value,
)
from harness.scan.sources import Module


class Reader(ast.NodeVisitor):
    def __init__(self, module: Module) -> None:
        self.scope = Scope(module, module.tree, None)
        self.uses: list[Use] = []
        # What `if`, `while` and `for` go by, the assignments to attributes, and what is defined.
        self.tests: list[Use] = []
        self.assignments: list[Assignment] = []
        self.functions: list[Binding] = []
        self.classes: list[Scope] = []
        self._place = Place(self.scope, (), 0, 0)
        self._evaluates_annotations = True
        self._block(module.tree.body)

    def _given(self, part: str, *nodes: ast.expr | ast.Try) -> list[Condition]:
        return [Condition(part, node, self._place) for node in nodes]

    @contextmanager
    def _inside(self, conditions: Sequence[Condition], scope: Scope | None = None) -> Iterator[None]:
        outer = self._place
        self._place = Place(scope or outer.scope, (*outer.conditions, *conditions), outer.line, outer.block_end)
        yield
        self._place = outer

    def _block(self, statements: Sequence[ast.stmt], conditions: Sequence[Condition] = ()) -> None:
        with self._inside(conditions):
            for statement in statements:
                scope, held = self._place.scope, self._place.conditions
                self._place = Place(scope, held, statement.lineno, statements[-1].end_lineno or 0)
                self.visit(statement)
                # What follows an early way out is its other branch.
                if ways_out := [Condition(part, node, self._place) for part, node in _what_follows(statement)]:
                    self._place = replace(self._place, conditions=(*held, *ways_out))

    def _bind(self, name: str, value: Value, since: int = 0) -> None:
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

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self.visit(node.value)
        if isinstance(node.target, ast.Name):
            before = ast.copy_location(ast.Name(node.target.id, ast.Load()), node)
            self._bind(node.target.id, ast.copy_location(ast.BinOp(before, node.op, node.value), node), node.lineno)
        else:
            self.visit(node.target)

    def _assign(self, target: ast.expr, value: ast.expr | ItemOf | None, since: int) -> None:
        if isinstance(target, ast.Name):
            self._bind(target.id, value, since)
        elif isinstance(target, ast.Attribute):
            self.visit(target.value)
            self.assignments.append(Assignment(target, value if isinstance(value, ast.expr) else None, self._place))
            owner = next((scope for scope in self._place.scope.outwards() if scope.is_class), None)
            if owner and isinstance(target.value, ast.Name) and target.value.id == "self":
                owner.attributes[target.attr].append(Binding(value, self._place, since))
        elif isinstance(target, ast.Tuple | ast.List) and value:
            has_a_star = any(isinstance(part, ast.Starred) for part in target.elts)
            for position, part in enumerate(target.elts):
                self._assign(part, None if has_a_star else ItemOf(value, position), since)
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
        positional = [*given.posonlyargs, *given.args]
        defaults = dict(zip(reversed(positional), reversed(given.defaults), strict=False))
        for position, parameter in enumerate(parameters):
            kind = outer if is_method and position == 0 else parameter.annotation
            place = Place(outer, (), node.lineno, node.end_lineno or 0)
            is_single = parameter not in (given.vararg, given.kwarg)
            value = Parameter(scope, parameter.arg, position, kind, defaults.get(parameter)) if is_single else None
            scope.bindings[parameter.arg].append(Binding(value, place, node.lineno - 1))
        if not isinstance(node, ast.Lambda):
            self._bind(node.name, scope, node.lineno)
            self.functions.append(Binding(scope, self._place, node.lineno))
        with self._inside(self._given("decorator", *decorators), scope):
            self.visit(node.body) if isinstance(node, ast.Lambda) else self._block(node.body)

    visit_FunctionDef = visit_AsyncFunctionDef = visit_Lambda = _function

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        for part in (*node.decorator_list, *node.bases, *node.keywords):
            self.visit(part)
        scope = Scope(self.scope.module, node, self._place.scope)
        self._bind(node.name, scope, node.end_lineno or 0)
        self.classes.append(scope)
        with self._inside(self._given("decorator", *node.decorator_list), scope):
            self._block(node.body)

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> None:
        scope = Scope(self.scope.module, node, self._place.scope)
        self.scope.comprehensions[node] = scope
        with self._inside([], scope):
            for loop in node.generators:
                self.visit(loop.iter)
                self._assign(loop.target, ItemOf(loop.iter), node.lineno - 1)
                for test in loop.ifs:
                    self.visit(test)
                    self._place = replace(self._place, conditions=(*self._place.conditions, *self._given("true", test)))
            for part in (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,):
                self.visit(part)

    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = _comprehension

    def visit_If(self, node: ast.If | ast.While) -> None:
        self.visit(node.test)
        self.tests.append(Use(node.test, self._place, node.lineno))
        self._block(node.body, self._given("true", node.test))
        self._block(node.orelse, self._given("false", node.test))

    visit_While = visit_If

    def visit_For(self, node: ast.For) -> None:
        self.visit(node.iter)
        self.tests.append(Use(node.iter, self._place, node.lineno))
        self._assign(node.target, ItemOf(node.iter), node.iter.end_lineno or 0)
        self._block(node.body)
        self._block(node.orelse)

    def visit_Match(self, node: ast.Match) -> None:
        self.visit(node.subject)
        for case in node.cases:
            # Any pattern but a single value becomes a test that cannot be worked out.
            value = case.pattern.value if isinstance(case.pattern, ast.MatchValue) else ast.Starred(node.subject)
            test = ast.Compare(node.subject, [ast.Eq()], [value])
            self._block(case.body, self._given("true", ast.copy_location(test, node)))

    def visit_IfExp(self, node: ast.IfExp) -> None:
        self.visit(node.test)
        for part, branch in (("true", node.body), ("false", node.orelse)):
            with self._inside(self._given(part, node.test)):
                self.visit(branch)

    def visit_BoolOp(self, node: ast.BoolOp) -> None:
        for place, value in enumerate(node.values):
            with self._inside(self._given("true" if isinstance(node.op, ast.And) else "false", *node.values[:place])):
                self.visit(value)

    def visit_With(self, node: ast.With) -> None:
        for item in node.items:
            self.visit(item.context_expr)
            if item.optional_vars:
                # Nearly all of TensorFlow's context managers give themselves.
                self._assign(item.optional_vars, item.context_expr, item.context_expr.end_lineno or 0)
        self._block(node.body, self._given("with", *(item.context_expr for item in node.items)))

    def visit_Try(self, node: ast.Try) -> None:
        self._block(node.body, self._given("body", node))
        for handler in node.handlers:
            if handler.name:
                self._bind(handler.name, None, handler.lineno)
            self._block(handler.body, self._given("handler", node))
        self._block(node.orelse, self._given("else", node))
        self._block(node.finalbody)


def _leaves(block: Sequence[ast.stmt]) -> bool:
    last = block[-1] if block else None
    is_skip = isinstance(last, ast.Expr | ast.Raise) and "skip" in ast.unparse(last).partition("(")[0].lower()
    return is_skip or isinstance(last, ast.Return | ast.Continue | ast.Break)


def _what_follows(statement: ast.stmt) -> Iterator[tuple[str, ast.expr | ast.Try]]:
    """Yields the conditions under which the statements after this one run."""
    if isinstance(statement, ast.If) and _leaves(statement.body) != _leaves(statement.orelse):
        yield "false" if _leaves(statement.body) else "true", statement.test
    elif isinstance(statement, ast.Try) and _leaves(statement.body):
        yield "handler", statement
    elif (
        isinstance(statement, ast.Try) and statement.handlers and all(_leaves(part.body) for part in statement.handlers)
    ):
        yield "else", statement
    elif isinstance(statement, ast.Assign) and getattr(statement.targets[0], "id", "") == "pytestmark":
        yield from (("decorator", mark) for mark in getattr(statement.value, "elts", [statement.value]))
