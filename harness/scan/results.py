"""Works out what a call returns."""

import ast
from typing import TYPE_CHECKING

from harness.scan import keras_types, literals
from harness.scan.installed import Installed
from harness.scan.keras_types import KERAS_TENSOR, tensors_among
from harness.scan.meanings import (
    UNKNOWN,
    Api,
    Foreign,
    Meaning,
    Meanings,
    Own,
    Plain,
    items_of,
    joined,
    list_of,
    within,
)
from harness.scan.scopes import Place, Scope

if TYPE_CHECKING:
    from harness.scan.resolver import Resolver


class Results:
    def __init__(self, resolver: "Resolver", old: Installed) -> None:
        self._resolver = resolver
        self._old = old

    def instance_of(self, called: Meaning) -> Meanings:
        if isinstance(called, Own) and called.scope.is_class and not called.is_instance:
            return (Own(called.scope, True),)
        if isinstance(called, Api) and not called.is_instance and (shape := self._old.shape(called.name)):
            return (Api(called.name, True),) if shape.is_class else UNKNOWN
        return UNKNOWN

    def of(self, call: ast.Call, place: Place) -> Meanings:
        def resolve(part: ast.expr) -> Meanings:
            return self._resolver.of(part, place)

        called = resolve(call.func)
        if found := literals.of_call(called, call, resolve) or self._resolver.guards.evaluator.dynamic_import(
            call, place
        ):
            return found
        name = called[0].name.removeprefix("builtins.") if isinstance(called[0], Foreign) else ""
        if name in ("enumerate", "zip"):
            columns = tuple(items_of(resolve(argument)) for argument in call.args)
            return (list_of(Plain("tuple", items=((Plain("int"),), *columns) if name == "enumerate" else columns)),)
        if name and "." not in name:
            return literals.of_builtin(name, call, resolve)
        return joined(self._result(meaning, call, place) for meaning in called)

    def _result(self, called: Meaning, call: ast.Call, place: Place) -> Meanings:
        if (instance := self.instance_of(called)) != UNKNOWN:
            return instance
        if isinstance(called, Api | Own) and called.is_instance:
            return self._output(call, place) if "Layer" in self._resolver.classes.kinds(called) else UNKNOWN
        if isinstance(called, Api):
            if keras_types.passes_a_keras_tensor_on(called) and (given := self._keras_tensors_in(call, place)):
                return given
            return (keras_types.result_of(called) or (None if called.is_bound else Foreign()),)
        if isinstance(called, Own) and _has_plain_returns(called.scope):
            return joined(map(self._resolver.bound, filter(self._resolver.guards.can_bind, called.scope.returns)))
        return (Foreign(),) if isinstance(called, Foreign) else UNKNOWN

    def _keras_tensors_in(self, call: ast.Call, place: Place) -> Meanings:
        given = (*call.args, *(keyword.value for keyword in call.keywords))
        found = tensors_among([meaning for part in given for meaning in within(self._resolver.of(part, place))])
        return tuple(tensor for tensor in found if isinstance(tensor, Api) and tensor.name == KERAS_TENSOR.name)

    def _output(self, call: ast.Call, place: Place) -> Meanings:
        """Returns what calling a layer gives. One that is made and called at once is part of a functional model."""
        if given := self._keras_tensors_in(call, place):
            return given
        first = call.args[0] if call.args else None
        is_in_a_layer = any(
            scope.is_class and self._resolver.classes.kinds(Own(scope, True)) for scope in place.scope.outwards()
        )
        if isinstance(call.func, ast.Call) and isinstance(first, ast.Name) and not is_in_a_layer:
            return (
                (keras_types.guessed(KERAS_TENSOR, first.id),)
                if self._resolver.of(first, place) == UNKNOWN
                else UNKNOWN
            )
        return UNKNOWN


def _has_plain_returns(function: Scope) -> bool:
    return bool(function.returns) and function.decorators <= {"staticmethod", "classmethod"}
