"""Works out whether code runs on the new side, and whether the project catches what it raises there.

Only a test of TensorFlow, Keras or NumPy can rule code out. Any other test may go either way.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING

from harness.scan.evaluation import VERSION_NAME, DecidedByOtherThings, Evaluator, Undecided
from harness.scan.installed import Installed
from harness.scan.meanings import Api, Foreign
from harness.scan.scopes import Binding, Condition, Imported, ItemOf, Place, Scope

if TYPE_CHECKING:
    from harness.scan.resolver import Resolver

_LOOKS_AT_AN_OBJECT = ("hasattr", "getattr", "dir", "signature", "getfullargspec")
_LOOKS_A_PACKAGE_UP = ("find_spec", "version", "get_distribution")
_PACKAGE = re.compile(r"(tensorflow|keras|numpy|tf.keras)\b.*")
_VERSIONS_THAT_EXIST = (Api("tf.__version__"), Api("keras.__version__"), Api("np.__version__"))
_CATCH_ALL = {"Exception", "BaseException"}
# An `except Exception` round more statements than this is there to log errors, and does not handle a change.
_SHORT_TRY = 3


class Reach(IntEnum):
    NEVER = 0
    # It depends on a test of versions that could not be worked out.
    UNSURE = 1
    MAYBE = 2


class Guards:
    def __init__(self, resolver: "Resolver", side: Installed) -> None:
        self._resolver = resolver
        self._side = side
        self.evaluator = Evaluator(resolver, side)
        self._asks: dict[object, bool] = {}
        self._truths: dict[ast.expr, bool | None] = {}
        self._raises: dict[ast.stmt, bool | None] = {}

    def reach(self, place: Place) -> Reach:
        return min((self._reach(condition, place.line) for condition in place.conditions), default=Reach.MAYBE)

    def can_bind(self, binding: Binding) -> bool:
        """Whether a binding can be made. A statement in a `try` that raises makes none."""
        place = binding.place
        return all(self._reach(condition, place.line + 1) != Reach.NEVER for condition in place.conditions)

    def choose(self, binding: Binding) -> bool:
        """Whether tests of versions alone lead to a binding that can be made, so that it replaces earlier ones."""
        conditions = binding.place.conditions
        return bool(conditions) and all(map(self._is_settled, conditions))

    def _is_settled(self, condition: Condition) -> bool:
        node, place = condition.node, condition.place
        if isinstance(node, ast.Try):
            raises = [self._statement_raises(statement, place) for statement in node.body]
            return True in raises if condition.part == "handler" else self._is_a_guard(condition)
        return condition.part in ("true", "false") and self.branch_taken(node, place) is not None

    def is_chosen_for_this_side(self, place: Place) -> bool:
        """Whether a test of versions leads here, so that the old side need not have run the code."""
        return any(self.branch_taken(test, at) is not None for test, at in _tests_leading_to(place))

    def branch_taken(self, test: ast.expr, place: Place) -> bool | None:
        """Returns the value of a test of what is installed. None for any other test, and for an undecided one."""
        if test not in self._truths:
            self._truths[test] = None
            if self.is_about_versions(test, place):
                try:
                    self._truths[test] = bool(self.evaluator.evaluate(test, place))
                except DecidedByOtherThings:
                    self._asks[test] = False
                except Undecided:
                    return None
        return self._truths[test]

    def _of_test(self, test: ast.expr, place: Place, wanted: bool) -> Reach:
        if (truth := self.branch_taken(test, place)) is not None:
            return Reach.MAYBE if truth == wanted else Reach.NEVER
        if isinstance(test, ast.BoolOp):
            reaches = [self._of_test(part, place, wanted) for part in test.values]
            return min(reaches) if isinstance(test.op, ast.And) == wanted else max(reaches)
        return Reach.UNSURE if self.is_about_versions(test, place) else Reach.MAYBE

    def _reach(self, condition: Condition, line: int) -> Reach:
        node, place = condition.node, condition.place
        if isinstance(node, ast.Try):
            # In the body itself, only the statements before this one count.
            body = [
                statement for statement in node.body if condition.part != "body" or (statement.end_lineno or 0) < line
            ]
            outcomes = [self._statement_raises(statement, place) for statement in body]
            if condition.part == "handler":
                return Reach.NEVER if set(outcomes) == {False} else Reach.MAYBE
            return Reach.NEVER if True in outcomes and node.handlers else Reach.MAYBE
        if condition.part in ("true", "false"):
            return self._of_test(node, place, condition.part == "true")
        name = _called_name(node).lower() if condition.part == "decorator" else ""
        if name in ("skipif", "skipunless", "xfail") and (tests := _arguments(node)):
            return self._of_test(tests[0], place, name == "skipunless")
        return Reach.NEVER if name in ("skip", "xfail", "expectedfailure") else Reach.MAYBE

    def _statement_raises(self, statement: ast.stmt, place: Place) -> bool | None:
        """Whether a statement raises for want of a name. None if it does anything that may raise for another reason."""
        if statement not in self._raises:
            self._raises[statement] = None
            outcomes = list(self._outcomes(statement, Place(place.scope, place.conditions, statement.lineno, 0)))
            self._raises[statement] = True if True in outcomes else None if None in outcomes else False
        return self._raises[statement]

    def _outcomes(self, statement: ast.stmt, place: Place) -> Iterator[bool | None]:
        parts: Sequence[ast.expr | Imported] = []
        if isinstance(statement, ast.Import):
            parts = [Imported(alias.name) for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            names = (f"{statement.module or ''}.{alias.name}".strip(".*") for alias in statement.names)
            parts = [Imported(name, statement.level) for name in names]
        elif isinstance(statement, ast.Assign | ast.Expr | ast.Return) and statement.value:
            parts = [statement.value.func if isinstance(statement.value, ast.Call) else statement.value]
            yield None if isinstance(statement.value, ast.Call) else False
        elif not isinstance(statement, ast.Pass):
            yield None
        for part in (part for part in parts if not isinstance(part, ast.Constant)):
            meaning, *others = self._resolver.of(part, place)
            if meaning in _VERSIONS_THAT_EXIST:
                yield False
            elif isinstance(meaning, Api) and not (
                others or meaning.is_instance or meaning.is_bound or "._" in meaning.name
            ):
                yield bool(self._side.lacks(meaning.name))
            else:
                yield None

    def catches(self, place: Place, errors: Sequence[str]) -> bool:
        """Whether the project expects one of these errors here, and carries on."""
        for condition in place.conditions:
            node, caught = condition.node, set()
            # An error in a function is raised where it is called, not where it is defined.
            if _function_of(condition.place.scope) is not _function_of(place.scope):
                continue
            if isinstance(node, ast.Try) and condition.part == "body":
                caught = {name for handler in node.handlers for name in _recovered_from(handler)}
                caught -= _CATCH_ALL if len(node.body) > _SHORT_TRY and not _only_imports(node.body) else set()
            elif condition.part == "with" and re.fullmatch(r"suppress|raises|assertRaises\w*", _called_name(node)):
                caught = {word for part in _arguments(node) for word in re.findall(r"\w+", ast.unparse(part))}
            if caught & {*errors, *_CATCH_ALL}:
                return True
        return False

    def asks_for(self, place: Place, attribute: str) -> bool:
        """Whether the code runs only after a test for an attribute of this name, as `hasattr(layer, name)` is."""
        tests = (test for test, at in _tests_leading_to(place) if self.branch_taken(test, at) is None)
        nodes = (node for test in tests for node in ast.walk(test))
        return any(isinstance(node, ast.Constant) and node.value == attribute for node in nodes)

    def is_about_versions(self, code: ast.AST, place: Place) -> bool:
        if code not in self._asks:
            self._asks[code] = False
            self._asks[code] = any(self._is_a_question(node, place) for node in ast.walk(code))
        return self._asks[code]

    def _is_a_question(self, node: ast.AST, place: Place) -> bool:
        if isinstance(node, ast.Constant):
            return node.value == "TF_USE_LEGACY_KERAS"
        if isinstance(node, ast.Call) and node.args:
            first, name = node.args[0], _called_name(node)
            if name in _LOOKS_AT_AN_OBJECT:
                holders = self._resolver.of(first, place)
                return any(
                    isinstance(holder, Api) and not (holder.is_instance or holder.is_bound) for holder in holders
                )
            return name in _LOOKS_A_PACKAGE_UP and bool(_PACKAGE.fullmatch(str(getattr(first, "value", ""))))
        if not isinstance(node, ast.Name | ast.Attribute) or not isinstance(node.ctx, ast.Load):
            return False
        for meaning in self._resolver.of(node, place):
            if isinstance(meaning, Api):
                return bool(VERSION_NAME.fullmatch(meaning.name))
            if meaning == Foreign("typing.TYPE_CHECKING"):
                return True
        return any(map(self._holds_an_answer, self._resolver.origins(node, place)))

    def _holds_an_answer(self, binding: Binding) -> bool:
        """Whether a name depends on what is installed, such as a flag that is set in a `try` round an import."""
        if binding not in self._asks:
            self._asks[binding] = False
            value, place = binding.value, binding.place
            while isinstance(value, ItemOf):
                value = value.whole
            if isinstance(value, Imported):
                found = any(map(self._holds_an_answer, self._resolver.origins(value, place)))
            elif isinstance(value, Scope):
                found = not value.is_class and any(map(self._holds_an_answer, value.returns))
            elif isinstance(value, ast.Constant):
                found = isinstance(value.value, int) and any(map(self._is_a_guard, place.conditions))
            else:
                found = (
                    isinstance(value, ast.expr) and _may_be_a_version(value) and self.is_about_versions(value, place)
                )
            self._asks[binding] = found
        return self._asks[binding]

    def _is_a_guard(self, condition: Condition) -> bool:
        if isinstance(node := condition.node, ast.Try):
            return any(
                self._statement_raises(statement, condition.place) is not None
                for statement in node.body
                if not _is_a_flag(statement)
            )
        return condition.part in ("true", "false") and self.is_about_versions(node, condition.place)


def _tests_leading_to(place: Place) -> Iterator[tuple[ast.expr, Place]]:
    """Yields each test in whose branch a place lies, and where that test stands."""
    for condition in place.conditions:
        if condition.part in ("true", "false") and isinstance(condition.node, ast.expr):
            yield condition.node, condition.place


def _may_be_a_version(value: ast.expr) -> bool:
    """Leaves out what is too large to be a test, such as a model that is built in one of two ways."""
    return sum(1 for _ in ast.walk(value)) < 60


def _is_a_flag(statement: ast.stmt) -> bool:
    return isinstance(getattr(statement, "value", None), ast.Constant)


def _only_imports(statements: Sequence[ast.stmt]) -> bool:
    return all(isinstance(statement, ast.Import | ast.ImportFrom) or _is_a_flag(statement) for statement in statements)


def _function_of(scope: Scope) -> Scope | None:
    return next((outer for outer in scope.outwards() if isinstance(outer.node, ast.FunctionDef | ast.Lambda)), None)


def _called_name(node: ast.AST) -> str:
    called = node.func if isinstance(node, ast.Call) else node
    return str(getattr(called, "attr", None) or getattr(called, "id", ""))


def _arguments(node: ast.AST) -> list[ast.expr]:
    if not isinstance(node, ast.Call):
        return []
    return [*node.args, *(keyword.value for keyword in node.keywords if keyword.arg == "condition")]


def _recovered_from(handler: ast.ExceptHandler) -> set[str]:
    """Returns the errors that an `except` catches and carries on from. One that only raises again has none."""
    last = handler.body[-1]
    if isinstance(last, ast.Raise) and "Skip" not in ast.unparse(last):
        return set()
    return set(re.findall(r"\w+", ast.unparse(handler.type))) if handler.type else _CATCH_ALL
