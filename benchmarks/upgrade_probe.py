"""Executes the expression that each finding points at, in the release that runs this. It never sees the API index.

Usage: python upgrade_probe.py FINDINGS.json SEEN.json
"""

import ast
import inspect
import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

Names = dict[str, Any]


def execute(statement: ast.stmt, names: Names) -> None:
    exec(compile(ast.Module([statement], []), "<project>", "exec"), names)


def names_at(tree: ast.Module, line: int) -> Names:
    """What the file imports. `self`, and a variable that holds an instance, stand for their class."""
    names: Names = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom) and node.lineno != line:
            with suppress(Exception):
                execute(node, names)
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.lineno < line <= (node.end_lineno or 0):
            for base in getattr(node, "bases", ()):
                with suppress(Exception):
                    names["self"] = eval(ast.unparse(base), names)
            for one in ast.walk(node) if isinstance(node, ast.FunctionDef) else ():
                if isinstance(one, ast.Assign) and isinstance(one.value, ast.Call) and one.lineno < line:
                    with suppress(Exception):
                        if inspect.isclass(made := eval(ast.unparse(one.value.func), names)):
                            names[ast.unparse(one.targets[0])] = made
    return names


def value_or_one(node: ast.expr, names: Names) -> Any:
    with suppress(Exception):
        return eval(ast.unparse(node), names)
    return 1


def call(node: ast.Call, names: Names, subject: str) -> str:
    """A class is built. A function's arguments are only bound, to see where each one goes."""
    callee = eval(ast.unparse(node.func), names)
    given = [value_or_one(one, names) for one in node.args]
    keywords = {one.arg: value_or_one(one.value, names) for one in node.keywords if one.arg}
    signature = inspect.signature(callee)
    if inspect.isclass(callee):
        callee(*given, **keywords)
    else:
        given = [None] * ("self" in signature.parameters) + given
        signature.bind_partial(**{subject: None} if subject in keywords else {})
    default = signature.parameters[subject].default if subject in signature.parameters else None
    return repr([list(signature.parameters)[: len(given)], subject not in keywords and default])


def attempt(path: str, line: int, kind: str, last_name: str, subject: str) -> str:
    tree = ast.parse(Path(path).read_bytes())
    names = names_at(tree, line)
    for node in ast.walk(tree):
        if not getattr(node, "lineno", line + 1) <= line <= getattr(node, "end_lineno", 0):
            continue
        if isinstance(node, ast.Import | ast.ImportFrom):
            execute(node, names)
            return ""
        if isinstance(node, ast.Call) and kind != "removed" and ast.unparse(node.func).endswith(last_name):
            return call(node, names, subject)
        if isinstance(node, ast.Attribute) and kind == "removed" and node.attr == last_name:
            eval(ast.unparse(node), names)
            return ""
    raise LookupError("the expression was not found")


def seen(finding: list[Any]) -> dict[str, str]:
    try:
        return {"gave": attempt(*finding)}
    except Exception as error:
        return {"raised": f"{type(error).__name__}: {error}"}


if __name__ == "__main__":
    __import__("tensorflow")
    Path(sys.argv[2]).write_text(json.dumps(list(map(seen, json.loads(Path(sys.argv[1]).read_text())))))
