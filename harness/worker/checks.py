"""The declarative checks. Each raises CheckFailed, saying by how much and where."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Iterator, Mapping
from typing import Any, Callable

import numpy as np
import tensorflow as tf

from . import arrays, diagnosis, tools
from .failures import CheckFailed, Unavailable, message_of

_CLEAN_REJECTIONS = (tf.errors.OpError, ValueError, TypeError, OverflowError, IndexError)


class Checker:
    def __init__(self, namespace: dict[str, Any], replay: Callable[[], dict[str, Any]]) -> None:
        self._namespace = namespace
        self._replay = replay
        # The values that the controller compares with another release's.
        self.values: dict[str, Any] = {}

    def evaluate(self, expression: str) -> Any:
        return eval(expression, self._namespace)

    def run(self, check: Mapping[str, Any]) -> None:
        ((kind, spec),) = check.items()
        getattr(self, f"_{kind}")(spec)

    def _compare(self, what: str, actual: Any, expected: Any, spec: dict[str, Any]) -> None:
        _require_values(what, actual)
        found = arrays.difference(actual, expected, spec["rtol"], spec["atol"], spec["equal_nan"])
        if found:
            raise CheckFailed(f"{what}: {found}")

    def _close(self, spec: dict[str, Any]) -> None:
        self._compare(spec["actual"], self.evaluate(spec["actual"]), self.evaluate(spec["reference"]), spec)

    def _equal(self, spec: dict[str, Any]) -> None:
        if "call" not in spec:
            left, right = spec["left"], spec["right"]
            self._compare(f"{left} against {right}", self.evaluate(left), self.evaluate(right), spec)
            return
        function, args = self.evaluate(spec["call"]), [self.evaluate(text) for text in spec["args"]]
        first, second = spec["ways"]
        expected = _run_as(first, function, args)
        self._compare(f"{spec['call']}, {second} against {first}", _run_as(second, function, args), expected, spec)

    def _raises(self, spec: dict[str, Any]) -> None:
        wanted = [name.rpartition(".")[2] for name in spec["error"]]
        try:
            returned = self.evaluate(spec["call"])
        except Exception as error:
            if not any(kind.__name__ in wanted for kind in type(error).__mro__):
                raise
            if not re.search(spec.get("match", ""), message_of(error)):
                raise CheckFailed(f"{type(error).__name__} does not match /{spec['match']}/: {error}") from None
        else:
            raise CheckFailed(f"no {' or '.join(wanted)} was raised; {spec['call']} gave {arrays.summary(returned)}")

    def _finite(self, spec: dict[str, Any]) -> None:
        expression = compile(spec["value"], "<check>", "eval")
        # Scenarios often have a function of that name, which the counter must not replace.
        counts = "step" not in self._namespace or isinstance(self._namespace["step"], int)

        def take(namespace: dict[str, Any], step: int) -> Any:
            if counts:
                namespace["step"] = step
            return eval(expression, namespace)

        for step in range(spec["steps"]):
            value = take(self._namespace, step)
            if step == 0:
                _require_values(spec["value"], value)
            found = arrays.first_non_finite(value)
            if found:
                origin = diagnosis.first_bad_tensor(self._replay, take, step)
                when = f" at step {step}" if spec["steps"] > 1 else ""
                raise CheckFailed(f"{origin}; {spec['value']}{when}: {found}")

    def _variables(self, spec: dict[str, Any]) -> None:
        session = self.evaluate(spec["session"]) if "session" in spec else None
        groups = {key: tf.nest.flatten(self.evaluate(spec[key])) for key in ("changed", "unchanged") if key in spec}

        def snapshot() -> Iterator[tuple[str, Any, Any]]:
            for key, variables in groups.items():
                if not variables:
                    raise ValueError(f"{spec[key]} holds no variables, so this check cannot fail")
                for variable in variables:
                    yield key, variable, np.array(arrays.to_array(session.run(variable) if session else variable))

        before = list(snapshot())
        self.evaluate(spec["during"])
        problems = []
        for (key, variable, old), (_, _, new) in zip(before, snapshot()):
            moved = old.tobytes() != new.tobytes()
            name = getattr(variable, "path", None) or variable.name
            if key == "changed" and not moved:
                problems.append(f"{name} should have changed, and did not")
            elif key == "unchanged" and moved:
                largest = np.abs(1.0 * new - old).max()
                problems.append(f"{name} should not have changed, and moved by up to {largest:.3g}")
        if problems:
            raise CheckFailed(f"during {spec['during']}: {'; '.join(problems[:4])}")

    def _same_as(self, spec: dict[str, Any]) -> None:
        self.values[spec["value"]] = self.evaluate(spec["value"])

    def _assert(self, expression: str) -> None:
        node = ast.parse(expression, mode="eval").body
        operands = ""
        if isinstance(node, ast.Compare) and len(node.ops) == 1:
            # Each side is evaluated once, so that the message shows the values that were compared.
            left, right = (self._evaluate_node(side, self._namespace) for side in (node.left, node.comparators[0]))
            shapes = [tuple(side.shape) for side in (left, right) if isinstance(side, (np.ndarray, tf.Tensor))]
            if len({shape for shape in shapes if shape}) > 1:
                raise CheckFailed(f"{expression} compares shapes {shapes[0]} and {shapes[1]}, which only broadcast")
            names = [ast.Name(name, ast.Load()) for name in ("left", "right")]
            result = self._evaluate_node(ast.Compare(names[0], node.ops, [names[1]]), {"left": left, "right": right})
            operands = f": the left side is {_brief(left)}, the right side {_brief(right)}"
        else:
            result = self.evaluate(expression)
        if inspect.isgenerator(result) or inspect.isroutine(result):
            raise TypeError(f"{expression} is always true; call it, or wrap it in all(...)")
        if hasattr(result, "shape"):
            _require_values(expression, result)
            result = arrays.to_array(result).all()
        if not result:
            raise CheckFailed(f"{expression} is false{operands}")

    @staticmethod
    def _evaluate_node(node: ast.expr, namespace: dict[str, Any]) -> Any:
        return eval(compile(ast.fix_missing_locations(ast.Expression(node)), "<check>", "eval"), namespace)

    def _runs(self, expression: str) -> None:
        self.evaluate(expression)

    def _survives(self, expression: str) -> None:
        try:
            self.evaluate(expression)
        except _CLEAN_REJECTIONS as error:
            tools.note(rejected_with=type(error).__name__)


def _require_values(what: str, value: Any) -> None:
    leaves = list(arrays.flatten(value).values())
    if not any(leaf.size and leaf.flat[0] is not None for leaf in leaves):
        raise CheckFailed(f"{what} gave no values to check")


def _brief(value: Any) -> str:
    return arrays.summary(value) if hasattr(value, "shape") else repr(value)[:200]


def _run_as(way: str, function: Callable[..., Any], args: list[Any]) -> Any:
    if way in ("cpu", "gpu"):
        # Without this test, tf.device("GPU:0") silently runs on the CPU.
        if way == "gpu" and tools.device != "gpu":
            raise Unavailable("this check compares with a GPU")
        with tf.device(f"{way.upper()}:0"):
            return function(*args)
    wrap = {"eager": lambda plain: plain, "graph": tf.function, "xla": tools.xla}[way]
    return wrap(function)(*args)
