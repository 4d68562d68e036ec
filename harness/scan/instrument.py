"""Rewrites a project's modules so that a run reports the values of chosen expressions. Every line keeps its number.

An expression `x` becomes `(reporters[7]([(x)]))`, which gives `x` back. No call is made for the project, so stack
frames and `super()` are as they were. AutoGraph converts the rewritten source, so traced code reports too.
"""

import ast
import io
import tokenize
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path

from harness.scan import rule_files
from harness.scan.meanings import UNKNOWN, Api, Foreign, Own, Plain, is_certain
from harness.scan.scopes import Imported, Scope
from harness.scan.sources import Module
from harness.scan.uses import Project, links_of
from harness.worker.observing import REPORT

Site = tuple[Module, ast.expr]
# Their spans are no expressions by themselves, or they tell nothing that reading does not.
_NEVER = (ast.Constant, ast.Starred, ast.GeneratorExp, ast.Slice)
# These compile a function from its bytecode, and cannot call back into Python.
_COMPILERS = ("jit", "vectorize", "cython", "script")


def for_types(project: Project) -> Iterator[Site]:
    """Yields the expressions whose values would add to what reading knows, or show that a use of TensorFlow ran."""
    resolver = project.resolver
    for use, meanings in project.uses:
        node, module = use.what, use.place.scope.module
        if isinstance(node, ast.Call) and meanings == (Foreign("builtins.zip"),):
            yield from ((module, part) for part in node.args)
        if isinstance(node, Imported) or all(isinstance(one, Foreign) and one.name for one in meanings):
            continue
        if isinstance(node, ast.Call):
            receivers = resolver.of(node.func.value, use.place) if isinstance(node.func, ast.Attribute) else UNKNOWN
            is_own = all(isinstance(one, Own) and not one.is_instance for one in meanings)
            if not (is_own or all(isinstance(one, Plain) for one in receivers)):
                yield from ((module, part) for part in (node.func, *node.args, *(word.value for word in node.keywords)))
            continue
        if any(isinstance(meaning, Api) for meaning in meanings):
            yield module, node
        for link in links_of(node):
            holders = resolver.of(link.value, use.place)
            if not (
                is_certain(holders)
                and all(isinstance(one, Own) or not getattr(one, "is_instance", False) for one in holders)
            ):
                yield module, link.value
    for use, _ in project.uses:
        if isinstance(use.what, ast.Call) and resolver.guards.evaluator.imports_by_text(use.what, use.place):
            yield use.place.scope.module, use.what
    for reader in project.readers:
        methods = (binding.value for binding in reader.functions if binding.place.scope.is_class)
        returned = (
            one.value
            for method in methods
            if isinstance(method, Scope) and _has_a_rule(method)
            for one in method.returns
        )
        tests = (test.what for test in reader.tests if test.place.scope.name == "call")
        bases = (base for scope in reader.classes for base in getattr(scope.node, "bases", ()))
        values = (*(assignment.value for assignment in reader.assignments), *returned, *tests, *bases)
        yield from ((reader.scope.module, value) for value in values if isinstance(value, ast.expr))


def _has_a_rule(method: Scope) -> bool:
    """Whether some rule is about what a method of this name returns."""
    patterns = (trigger.returns for rule in rule_files.shipped() for trigger in rule.section.when)
    return any(pattern and pattern.endswith(method.name) for pattern in patterns)


def for_numbers(modules: Iterable[Module]) -> Iterator[Site]:
    """Yields each call, and each value that is assigned or returned."""
    for module in modules:
        for node in ast.walk(module.tree):
            if isinstance(node, ast.Call):
                yield module, node
            elif isinstance(node, ast.Assign | ast.AugAssign | ast.Return) and node.value:
                yield module, node.value


def rewritten(sites: Iterable[Site]) -> tuple[list[Site], dict[Path, bytes]]:
    """Returns the sites that can report, in the order of their numbers, and each changed file by its path."""
    by_module: dict[Module, set[ast.expr]] = {}
    for module, node in sites:
        by_module.setdefault(module, set()).add(node)
    numbered: list[Site] = []
    files = {}
    for module, wanted in by_module.items():
        if module.path.suffix != ".ipynb" and (nodes := [node for node in _evaluated(module.tree) if node in wanted]):
            text = _wrapped(module.text, nodes, len(numbered))
            encoding, _ = tokenize.detect_encoding(io.BytesIO(text.encode()).readline)
            files[module.path.resolve()] = text.encode(encoding)
            numbered += [(module, node) for node in nodes]
    return numbered, files


def _evaluated(tree: ast.AST) -> Iterator[ast.expr]:
    """Yields the expressions that may be wrapped, each before those inside it."""
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.JoinedStr):
            yield node
        elif not _is_left_alone(node):
            if isinstance(node, ast.expr) and not isinstance(node, _NEVER) and not _is_super(node):
                yield node
            for name, value in ast.iter_fields(node):
                # Before Python 3.9, a decorator must be a plain name or call.
                if name not in ("decorator_list", "annotation", "returns", "pattern"):
                    pending += [
                        part for part in (value if isinstance(value, list) else [value]) if isinstance(part, ast.AST)
                    ]


def _is_super(node: ast.expr) -> bool:
    return getattr(node.func if isinstance(node, ast.Call) else node, "id", "") == "super"


def _is_left_alone(node: ast.AST) -> bool:
    # AutoGraph reads what is assigned to, and its own directives, by their names.
    if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        return True
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return getattr(node.value.func, "attr", "") == "set_loop_options"
    decorators = (ast.unparse(decorator).partition("(")[0] for decorator in getattr(node, "decorator_list", ()))
    return any(name.endswith(_COMPILERS) for name in decorators)


def _wrapped(text: str, nodes: Sequence[ast.expr], first_number: int) -> str:
    source = text.encode()
    starts = [0, 0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]
    opening: dict[int, bytes] = {}
    closing: dict[int, bytes] = {}
    for number, node in enumerate(nodes, first_number):
        start, end = starts[node.lineno] + node.col_offset, starts[node.end_lineno or 0] + (node.end_col_offset or 0)
        opening[start] = opening.get(start, b"") + f"({REPORT}[{number}]([(".encode()
        closing[end] = closing.get(end, b"") + b")]))"
    return _with_insertions(source, opening, closing).decode()


def _with_insertions(source: bytes, opening: Mapping[int, bytes], closing: Mapping[int, bytes]) -> bytes:
    pieces, done = [], 0
    for place in sorted({*opening, *closing}):
        pieces += [source[done:place], closing.get(place, b""), opening.get(place, b"")]
        done = place
    return b"".join([*pieces, source[done:]])
