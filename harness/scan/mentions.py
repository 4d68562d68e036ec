"""Finds, by name alone, the places elsewhere in a project that give a parameter or a setting its value."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence

from harness.scan.reader import Reader
from harness.scan.scopes import Parameter, Use

# A function with more callers than this takes all sorts of things, and its callers' values would be mixed up.
_MAX_CALLERS = 6


class Mentions:
    def __init__(self, readers: Sequence[Reader]) -> None:
        self._calls: dict[str, list[Use]] = defaultdict(list)
        self._settings: dict[str, list[ast.expr | None]] = defaultdict(list)
        for reader in readers:
            for assignment in reader.assignments:
                self._settings[assignment.target.attr].append(assignment.value)
            for use in reader.uses:
                if isinstance(call := use.what, ast.Call):
                    self._calls[getattr(call.func, "attr", None) or getattr(call.func, "id", "")].append(use)
        for use in self._calls.get("add_argument", ()):
            assert isinstance(use.what, ast.Call)
            flags = [str(getattr(flag, "value", "")) for flag in use.what.args]
            default = next((word.value for word in use.what.keywords if word.arg == "default"), None)
            self._settings[max(flags, key=len, default="").lstrip("-").replace("-", "_")].append(default)

    def calls_for(self, parameter: Parameter) -> Iterator[tuple[ast.Call, Use]]:
        """Yields the calls that have the name of the parameter's function, or for a constructor, of its class."""
        function = parameter.function
        name = function.parent.name if function.name == "__init__" and function.parent else function.name
        uses = self._calls.get(name, []) if name else []
        yield from ((use.what, use) for use in uses if len(uses) <= _MAX_CALLERS and isinstance(use.what, ast.Call))

    def texts_of(self, setting: str) -> list[str]:
        """Returns the texts that the project gives an attribute or an option, if it gives it nothing else."""
        values = [
            getattr(value, "value", None) if isinstance(value, ast.Constant) else 0
            for value in self._settings.get(setting, ())
        ]
        texts = [value for value in values if isinstance(value, str)]
        return texts if "_" in setting and all(isinstance(value, str | None) for value in values) else []


def argument_for(parameter: Parameter, call: ast.Call, is_bound: bool) -> ast.expr | None:
    position = parameter.position - 1 if is_bound else parameter.position
    before = call.args[: position + 1]
    if len(before) > position >= 0 and not any(isinstance(argument, ast.Starred) for argument in before):
        return before[position]
    return next((word.value for word in call.keywords if word.arg == parameter.name), None)
