"""Finds whether code is guarded by a test of what is installed. If so, the project already handles the change."""

import ast
import re
from collections.abc import Collection

from harness.scan.meanings import NameResolver
from harness.scan.scopes import Binding, Condition, Imported, Place, Scope

_ASKS_WHAT_IS_THERE = re.compile(
    r"^(hasattr|getattr|dir|find_spec|signature|getfullargspec|TYPE_CHECKING|suppress|raises|assertRaises\w*|importorskip"
    r"|skip|xfail|expectedFailure)$|(?i:(?<!con)version|(keras|tf)_?v?[123]|legacy_keras)"
)
# Python's own version says nothing of TensorFlow's.
_NOT_A_TEST = ("sys.version_info", "sys.version")
_CATCH_ALL = {"Exception", "BaseException"}
MISSING_NAME = frozenset({"ImportError", "ModuleNotFoundError", "AttributeError"})
BAD_ARGUMENT = MISSING_NAME | {"TypeError", "ValueError"}


class Guards:
    def __init__(self, resolver: NameResolver) -> None:
        self._resolver = resolver
        self._known: dict[object, bool] = {}

    def cover(self, place: Place, errors: Collection[str] = MISSING_NAME) -> bool:
        return any(self._is_guard(condition, scope, errors) for condition, scope in place.conditions)

    def _is_guard(self, condition: Condition, scope: Scope, errors: Collection[str]) -> bool:
        if isinstance(condition, ast.Try):
            return any(_recovers(handler, errors) for handler in condition.handlers)
        return self._asks(condition, scope)

    def _asks(self, code: ast.AST, scope: Scope) -> bool:
        if code not in self._known:
            self._known[code] = False
            place = Place(scope, (), 0, 0)
            self._known[code] = any(self._is_a_question(node, place) for node in ast.walk(code))
        return self._known[code]

    def _is_a_question(self, node: ast.AST, place: Place) -> bool:
        if isinstance(node, ast.Constant):
            return node.value in ("TF_USE_LEGACY_KERAS", "TF_KERAS")
        if isinstance(node, ast.Try):
            return any(_recovers(handler, MISSING_NAME) for handler in node.handlers)
        if not isinstance(node, ast.Name | ast.Attribute) or not isinstance(node.ctx, ast.Load):
            return False
        word = node.id if isinstance(node, ast.Name) else node.attr
        if _ASKS_WHAT_IS_THERE.search(word) and ast.unparse(node) not in _NOT_A_TEST:
            return True
        return any(map(self._holds_an_answer, self._resolver.origins(node, place)))

    def _holds_an_answer(self, binding: Binding) -> bool:
        """Whether a name depends on what is installed, such as a flag set in a `try`, or a test of versions."""
        if binding not in self._known:
            self._known[binding] = False
            value, place = binding.value, binding.place
            if isinstance(value, Imported):
                found = any(map(self._holds_an_answer, self._resolver.origins(value, place)))
            elif isinstance(value, Scope):
                found = not value.is_class and any(map(self._holds_an_answer, value.returns))
            elif isinstance(value, ast.Constant):
                found = self.cover(place)
            else:
                found = isinstance(value, ast.expr) and self._asks(value, place.scope)
            self._known[binding] = found
        return self._known[binding]


def _recovers(handler: ast.ExceptHandler, errors: Collection[str]) -> bool:
    """Whether an `except` catches one of the errors and carries on. One that only raises again does not."""
    caught = set(re.findall(r"\w+", ast.unparse(handler.type))) if handler.type else _CATCH_ALL
    last = handler.body[-1]
    raises_again = isinstance(last, ast.Raise) and "Skip" not in ast.unparse(last)
    return bool(caught & {*errors, *_CATCH_ALL}) and not raises_again
