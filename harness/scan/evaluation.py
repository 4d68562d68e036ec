"""Works out what a test of versions, or a dynamic import, gives on one side. None of the project's code is run."""

import ast
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from packaging.version import Version

from harness.atlas.api import ROOTS
from harness.scan.installed import Installed
from harness.scan.meanings import Api, Foreign, Meanings, Own, Plain
from harness.scan.scopes import Binding, Imported, ItemOf, Place, Scope

if TYPE_CHECKING:
    from harness.scan.resolver import Resolver

Local = Mapping[str, Any]
VERSION_NAME = re.compile(r".*\.(__version__|version\.VERSION|version\.version)|tf\.VERSION|(tf\.)?keras\.version")
_MAX_STEPS = 2000
_NOT_KNOWN = object()
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt},
    **{ast.GtE: operator.ge, ast.Is: operator.is_, ast.IsNot: operator.is_not, ast.Add: operator.add},
    **{
        ast.Mod: operator.mod,
        ast.In: lambda part, whole: part in whole,
        ast.NotIn: lambda part, whole: part not in whole,
    },
}
_BUILTINS: dict[str, Callable[..., Any]] = {
    function.__name__: function for function in (int, float, str, bool, tuple, list, len, any, all, min, max)
}
_OF_A_TEXT = ("split", "rsplit", "partition", "startswith", "endswith", "replace", "strip", "lower", "format", "join")
_OF_A_VERSION = ("major", "minor", "micro", "release", "base_version", "public")
_PARSES_A_VERSION = re.compile(r"(packaging|distutils|pkg_resources|looseversion|setuptools).*\.(parse\w*|\w*Version)")
_IMPORTS = ("importlib.import_module", "builtins.__import__")


class Undecided(Exception):
    """The expression holds something that only running it could tell."""


class DecidedByOtherThings(Undecided):
    """All that it asks about versions was worked out, and the rest has nothing to do with them."""


class _Returned(Exception):
    pass


class Evaluator:
    def __init__(self, resolver: "Resolver", side: Installed) -> None:
        self._resolver = resolver
        self._side = side
        self._steps = 0
        self._imports: dict[Scope, bool] = {}

    def evaluate(self, node: ast.expr, place: Place) -> Any:
        """Returns the expression's value, or raises Undecided."""
        outer_steps, self._steps = self._steps, 0
        try:
            return self._value(node, place, {})
        except (TypeError, ValueError, LookupError, AttributeError, OverflowError, RecursionError) as error:
            raise Undecided from error
        finally:
            self._steps = outer_steps

    def imports_by_text(self, call: ast.Call, place: Place) -> bool:
        """Whether a call imports or picks a name that a string gives, by itself or as one of the project's helpers."""
        for called in self._resolver.of(call.func, place):
            if isinstance(called, Foreign) and called.name in _IMPORTS:
                return True
            if called == Foreign("builtins.getattr") and call.args:
                holders = self._resolver.of(call.args[0], place)
                return any(
                    isinstance(holder, Api) and not (holder.is_instance or holder.is_bound) for holder in holders
                )
            if (
                isinstance(called, Own)
                and isinstance(called.scope.node, ast.FunctionDef)
                and self.is_helper(called.scope)
            ):
                return True
        return False

    def is_helper(self, function: Scope) -> bool:
        """Whether a function of the project's returns what it imports by a string."""
        if function not in self._imports:
            words = (getattr(node, "id", None) or getattr(node, "attr", None) for node in ast.walk(function.node))
            self._imports[function] = bool(function.returns) and not {"import_module", "__import__"}.isdisjoint(words)
        return self._imports[function]

    def dynamic_import(self, call: ast.Call, place: Place) -> Meanings:
        """Returns what such a call gives. Empty for any other call, and for one that cannot be worked out."""
        try:
            return _as_meanings(self.evaluate(call, place)) if self.imports_by_text(call, place) else ()
        except Undecided:
            return ()

    def _value(self, node: ast.expr, place: Place, local: Local) -> Any:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise Undecided

        def value(part: ast.expr) -> Any:
            return self._value(part, place, local)

        match node:
            case ast.Constant():
                return node.value
            case ast.Name() if node.id in local:
                if local[node.id] is _NOT_KNOWN:
                    raise Undecided
                return local[node.id]
            case ast.Name() | ast.Attribute():
                return self._named(node, place, local)
            case ast.Tuple() | ast.List():
                return (tuple if isinstance(node, ast.Tuple) else list)(map(value, node.elts))
            case ast.JoinedStr():
                return "".join(
                    str(value(part.value if isinstance(part, ast.FormattedValue) else part)) for part in node.values
                )
            case ast.Subscript():
                return value(node.value)[value(node.slice)]
            case ast.Slice():
                return slice(*(part and value(part) for part in (node.lower, node.upper, node.step)))
            case ast.UnaryOp(op=ast.Not() | ast.USub()):
                return not value(node.operand) if isinstance(node.op, ast.Not) else -value(node.operand)
            case ast.BinOp():
                return _OPERATORS[type(node.op)](value(node.left), value(node.right))
            case ast.Compare():
                sides = list(map(value, [node.left, *node.comparators]))
                return all(_OPERATORS[type(op)](*sides[at : at + 2]) for at, op in enumerate(node.ops))
            case ast.BoolOp():
                return self._either(node, value, place)
            case ast.IfExp():
                return value(node.body if value(node.test) else node.orelse)
            case ast.ListComp(generators=[loop]) | ast.GeneratorExp(generators=[loop]):
                each = ({**local, **_unpacked(loop.target, item)} for item in value(loop.iter))
                kept = (names for names in each if all(self._value(test, place, names) for test in loop.ifs))
                return [self._value(node.elt, place, names) for names in kept]
            case ast.Call():
                return self._call(node, place, local)
        raise Undecided

    def _either(self, node: ast.BoolOp, value: Callable[[ast.expr], Any], place: Place) -> Any:
        """One operand can settle an `and` or an `or`, whatever the others are."""
        results, undecided = [], []
        for part in node.values:
            try:
                results.append(value(part))
            except Undecided as error:
                undecided.append((part, error))
                continue
            if bool(results[-1]) == isinstance(node.op, ast.Or):
                return results[-1]
        if undecided:
            is_about_versions = self._resolver.guards.is_about_versions
            is_open = any(is_about_versions(part, place) for part, error in undecided if type(error) is Undecided)
            raise Undecided if is_open else DecidedByOtherThings
        return results[-1]

    def _version(self, package: str) -> str:
        versions = self._side.versions
        of_keras = {"keras": versions.keras, "tf.keras": self._side.keras, "tf_keras": versions.tensorflow}
        if not (found := {"tf": versions.tensorflow, "np": versions.numpy, **of_keras}.get(package)):
            raise Undecided
        return found

    def _of_api(self, api: Api) -> Any:
        holder, _, member = api.name.rpartition(".")
        if member in _OF_A_TEXT and VERSION_NAME.fullmatch(holder):
            return self._attribute(self._of_api(Api(holder)), member)
        if VERSION_NAME.fullmatch(api.name) and not api.name.endswith("keras.version"):
            return self._version("tf.keras" if api.name.startswith("tf.keras.") else api.name.partition(".")[0])
        return api

    def _named(self, node: ast.Name | ast.Attribute | Imported, place: Place, local: Local) -> Any:
        start: ast.AST | Imported = node
        while isinstance(start, ast.Attribute):
            start = start.value
        is_plain = isinstance(start, Imported) or (isinstance(start, ast.Name) and start.id not in local)
        meaning, *others = self._resolver.of(node, place) if is_plain else (None,)
        if isinstance(meaning, Api) and not others:
            return self._of_api(meaning)
        if (isinstance(meaning, Own) or (isinstance(meaning, Foreign) and meaning.name)) and not others:
            return False if meaning == Foreign("typing.TYPE_CHECKING") else meaning
        if is_plain and (origins := list(self._resolver.origins(node, place))):
            first, *rest = map(self._bound, origins)
            if any(other != first for other in rest):
                raise Undecided
            return first
        if not isinstance(node, ast.Attribute):
            raise Undecided
        return self._attribute(self._value(node.value, place, local), node.attr)

    def _attribute(self, holder: Any, name: str) -> Any:
        if isinstance(holder, Api):
            return self._of_api(Api(f"{holder.name}.{name}"))
        allowed = _OF_A_TEXT if isinstance(holder, str) else _OF_A_VERSION if isinstance(holder, Version) else ()
        if name not in allowed and not isinstance(holder, SimpleNamespace):
            raise Undecided
        return getattr(holder, name)

    def _bound(self, binding: Binding) -> Any:
        def of(value: object) -> Any:
            if isinstance(value, ItemOf) and value.position is not None:
                return list(of(value.whole))[value.position]
            if isinstance(value, Imported):
                return self._named(value, binding.place, {})
            if isinstance(value, ast.expr):
                return self._value(value, binding.place, {})
            raise Undecided

        return of(binding.value)

    def _call(self, call: ast.Call, place: Place, local: Local) -> Any:
        called = self._value(call.func, place, local)
        given = [self._argument(argument, place, local, called) for argument in call.args]
        named = {word.arg or "": self._value(word.value, place, local) for word in call.keywords}
        return self._applied(called, given, named)

    def _argument(self, node: ast.expr, place: Place, local: Local, called: object) -> Any:
        """A function of the project's may test versions without using a value that is not known."""
        try:
            return self._value(node, place, local)
        except Undecided:
            if isinstance(called, Own) and not self._resolver.guards.is_about_versions(node, place):
                return _NOT_KNOWN
            raise

    def _applied(self, called: Any, given: Sequence[Any], named: Local) -> Any:
        if isinstance(called, Own):
            return self._inlined(called.scope, given, named)
        if isinstance(called, Api) and called.name.endswith("keras.version"):
            return self._version(called.name.rpartition(".")[0])
        if isinstance(called, Foreign):
            return self._library_call(called.name, given)
        if not isinstance(getattr(called, "__self__", None), str):
            raise Undecided
        return called(*given, **named)

    def _library_call(self, name: str, given: Sequence[Any]) -> Any:
        first, tail = given[0], name.rpartition(".")[2]
        if name == f"builtins.{tail}" and tail in _BUILTINS:
            return _BUILTINS[tail](*given)
        if _PARSES_A_VERSION.fullmatch(name):
            return Version(first)
        match tail:
            case "map":
                return [self._applied(first, [item], {}) for item in given[1]]
            case "hasattr":
                return self._has(first, given[1])
            case "getattr":
                return (
                    given[2] if len(given) > 2 and not self._has(first, given[1]) else self._attribute(first, given[1])
                )
            case "import_module":
                return _api(first)
            case "find_spec":
                return self.is_importable(first) or None
            case "version" | "get_distribution":
                version = self._version(ROOTS[first.partition("-")[0]])
                return version if tail == "version" else SimpleNamespace(version=version)
            case "get" | "getenv" if first == "TF_USE_LEGACY_KERAS":
                return "1" if self._side.uses_legacy_keras else [*given, None][1]
        raise Undecided

    def is_importable(self, module: str) -> bool:
        if module.partition(".")[0] == "tf_keras" and self._side.uses_legacy_keras:
            return True
        return not self._side.lacks(_api(module).name)

    def _has(self, holder: Any, name: str) -> bool:
        # The index has no private names of modules.
        if not isinstance(holder, Api) or holder.guessed_from or (name.startswith("_") and not holder.is_instance):
            raise Undecided
        if not holder.is_instance:
            return not self._side.lacks(f"{holder.name}.{name}")
        if self._side.access(holder.name, name) == "-":
            # A subclass, or the project itself, may have added it.
            raise Undecided
        return True

    def _inlined(self, function: Scope, given: Sequence[Any], named: Local) -> Any:
        if not isinstance(node := function.node, ast.FunctionDef):
            raise Undecided
        place, names = Place(function, (), node.lineno, 0), [parameter.arg for parameter in node.args.args]
        defaults = zip(reversed(names), reversed(node.args.defaults), strict=False)
        local = {name: self._value(default, place, {}) for name, default in defaults}
        local |= dict(zip(names, given, strict=False)) | dict(named)
        if node.args.vararg:
            local[node.args.vararg.arg] = tuple(given[len(names) :])
        try:
            self._run(node.body, place, local)
        except _Returned as returned:
            return returned.args[0]
        return None

    def _in_a_function(self, node: ast.expr, place: Place, local: Local) -> Any:
        try:
            return self._value(node, place, local)
        except DecidedByOtherThings:
            raise
        except Undecided:
            raise self._why_undecided(node, place, local) from None

    def _why_undecided(self, code: ast.AST, place: Place, local: Local) -> Undecided:
        names = [part for part in ast.walk(code) if isinstance(part, ast.Name | ast.Attribute)]
        has_a_version = any(
            isinstance(local.get(getattr(name, "id", "")), str | Version | tuple | list | int) for name in names
        )
        # A function that calls itself asks nothing new by that.
        others = (name for name in names if getattr(name, "id", "") != place.scope.name)
        is_open = has_a_version or any(self._resolver.guards.is_about_versions(name, place) for name in others)
        return Undecided() if is_open else DecidedByOtherThings()

    def _run(self, statements: Sequence[ast.stmt], place: Place, local: dict[str, Any]) -> None:
        for statement in statements:
            match statement:
                case ast.Return():
                    raise _Returned(statement.value and self._in_a_function(statement.value, place, local))
                case ast.Assign(targets=[target]):
                    local |= _unpacked(target, self._value(statement.value, place, local))
                case ast.If():
                    is_true = self._in_a_function(statement.test, place, local)
                    self._run(statement.body if is_true else statement.orelse, place, local)
                case ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Expr(value=ast.Constant()):
                    continue
                case _:
                    raise self._why_undecided(statement, place, local)


def _api(module: str) -> Api:
    root, dot, rest = module.partition(".")
    if root not in ROOTS:
        raise Undecided
    return Api(ROOTS[root] + dot + rest)


def _unpacked(target: ast.expr, value: Any) -> dict[str, Any]:
    if isinstance(target, ast.Name):
        return {target.id: value}
    if not isinstance(target, ast.Tuple | ast.List):
        raise Undecided
    parts = (_unpacked(part, item) for part, item in zip(target.elts, value, strict=True))
    return {name: item for part in parts for name, item in part.items()}


def _as_meanings(value: Any) -> Meanings:
    if isinstance(value, tuple | list):
        return (Plain("tuple", items=tuple(_as_meanings(item) or (None,) for item in value)),)
    return (value,) if isinstance(value, Api) else ()
