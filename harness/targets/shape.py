"""What a Python file would do if it were run: check something, only define tests, or define code and never call it."""

import ast
from dataclasses import dataclass

from harness.targets.analysis import can_fail_by_itself, words

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
# With these, code can call what it never names.
_REFLECTION = {"globals", "locals", "vars", "eval", "exec", "modules", "getmembers"}
# Any other decorator may register the function, or call it.
_INERT_DECORATORS = {"function", "pytest", "mark", "fixture", "parameterized", "skip", "skipIf", "skipUnless", "patch"}
_ENTRY_POINTS = ("work", "main")


@dataclass(frozen=True)
class ScriptShape:
    only_defines_tests: bool = False
    has_main: bool = False
    uncalled: str = ""


def shape_of(tree: ast.Module) -> ScriptShape:
    top = [node for node in tree.body if not isinstance(node, _Definition)]
    reached, unreached = _reach(tree)
    mentioned = {word for node in reached for word in words(node)}
    attributes = {part.attr for node in reached for part in ast.walk(node) if isinstance(part, ast.Attribute)}
    # A decorated definition may be registered for a test's use, and its checks then belong to that test.
    run = (node for node in reached if not (isinstance(node, _Definition) and _may_be_registered(node)))
    if "main" in attributes or mentioned & _REFLECTION or any(map(can_fail_by_itself, run)):
        return ScriptShape()
    if any(map(_is_a_test, unreached)):
        return ScriptShape(only_defines_tests=True, has_main=any("__name__" in words(node) for node in top))
    functions = [node for node in unreached if not isinstance(node, ast.ClassDef)]
    entry_points = [
        node
        for node in functions
        if len(node.args.args) == len(node.args.defaults) and (node.name in _ENTRY_POINTS or _asserts(node))
    ]
    calls = {ast.unparse(part.func) for node in top for part in ast.walk(node) if isinstance(part, ast.Call)}
    idle = entry_points or (functions if calls <= {"print"} else [])
    return ScriptShape(uncalled=f"{idle[0].name}()" if idle else "")


def _reach(tree: ast.Module) -> tuple[list[ast.stmt], list[_Definition]]:
    """Returns the statements that can run, and the definitions that none of those names."""
    unreached = [node for node in tree.body if isinstance(node, _Definition) and not _may_be_registered(node)]
    reached = [node for node in tree.body if node not in unreached]
    for node in reached:
        named = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
        reached += [definition for definition in unreached if definition.name in named]
        unreached = [definition for definition in unreached if definition.name not in named]
    return reached, unreached


def _may_be_registered(node: _Definition) -> bool:
    return not _is_a_test(node) and any(not words(decorator) & _INERT_DECORATORS for decorator in node.decorator_list)


def _is_a_test(node: _Definition) -> bool:
    if not isinstance(node, ast.ClassDef):
        return node.name.startswith("test")
    has_tests = any(isinstance(item, ast.FunctionDef) and item.name.startswith("test") for item in node.body)
    inherits_tests = any("Test" in ast.unparse(base) for base in node.bases)
    return inherits_tests or (has_tests and (node.name.startswith("Test") or bool(node.bases)))


def _asserts(node: ast.AST) -> bool:
    has_statement = any(isinstance(part, ast.Assert) for part in ast.walk(node))
    return has_statement or any(word.startswith("assert") for word in words(node))
