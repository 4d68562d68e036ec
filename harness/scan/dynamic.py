"""Finds where a project reaches TensorFlow or Keras by a name that neither reading nor a run could tell."""

import ast
import re
from collections.abc import Iterator

from harness.scan.meanings import Api, Foreign, Meaning, Own, Plain
from harness.scan.scopes import Scope, Use
from harness.scan.uses import Project

_PACKAGE = re.compile(r"\b(tensorflow|keras)\b")


def unresolved_imports(project: Project) -> Iterator[Use]:
    """Yields the calls of `import_module` and `getattr` whose result is unknown.

    For one in a helper that returns it, the helper's calls are yielded instead, since those have the names.
    """
    resolver = project.resolver
    calls = [(use, use.what, called) for use, called in project.uses if isinstance(use.what, ast.Call)]
    helpers = {meaning.scope for _, _, called in calls for meaning in called if isinstance(meaning, Own)}
    about_keras: set[Scope] = set()
    by_helper = []
    for use, call, called in calls:
        if not resolver.guards.evaluator.imports_by_text(call, use.place):
            continue
        result = resolver.of(call, use.place)
        is_unknown = not any(isinstance(meaning, Api | Plain) for meaning in result)
        if isinstance(called[0], Own):
            by_helper += [(use, called[0].scope)] if is_unknown else []
        elif _picks_by_a_variable(called[0], call) or _names_a_package(project, use, call):
            function = next((scope for scope in use.place.scope.outwards() if scope.returns), None)
            if function and function in helpers and resolver.guards.evaluator.is_helper(function):
                about_keras.add(function)
            elif is_unknown and _is_keras(project, use, call):
                yield use
    yield from (use for use, helper in by_helper if helper in about_keras)


def _picks_by_a_variable(called: Meaning, call: ast.Call) -> bool:
    return called == Foreign("builtins.getattr") and not all(isinstance(name, ast.Constant) for name in call.args[1:2])


def _is_keras(project: Project, use: Use, call: ast.Call) -> bool:
    """Leaves out a `getattr` on NumPy or on TensorFlow's own modules, where little changes."""
    holders = [holder for holder in project.resolver.of(call.args[0], use.place) if isinstance(holder, Api)]
    return not holders or any("keras" in holder.name for holder in holders)


def _names_a_package(project: Project, use: Use, call: ast.Call) -> bool:
    parts = (node for argument in call.args for node in ast.walk(argument) if isinstance(node, ast.Name | ast.Constant))
    meanings = (meaning for part in parts for meaning in project.resolver.of(part, use.place))
    return any(isinstance(meaning, Plain) and _PACKAGE.search(meaning.text or "") for meaning in meanings)
