"""Reads a command's signature, and writes the shell command that makes the same call again."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from inspect import Parameter

from harness import system
from harness.commands.common.flags import flag_of, spelling
from harness.commands.common.settings import Options
from harness.commands.common.words import each
from harness.secrecy import HIDDEN, hide_in_addresses, is_secret
from harness.targets.case_secrets import is_public, shown_words

CommandFunction = Callable[..., object]


def name_of(function: CommandFunction) -> str:
    return spelling(function.__name__)


def parameters_of(function: CommandFunction) -> list[Parameter]:
    """Returns a command's arguments and flags. `**options` stands for all the shared flags."""
    _call, *own = inspect.signature(function).parameters.values()
    if own[-1].kind is not Parameter.VAR_KEYWORD:
        return own
    shared = (
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in Options.__annotations__.items()
        if name != "command"
    )
    return [*own[:-1], *shared]


@dataclass(frozen=True)
class CommandLine:
    function: CommandFunction
    arguments: Sequence[object]
    # By keyword: the command's own flags, and the shared ones.
    flags: Mapping[str, object]
    # What follows '--'.
    command: Sequence[str]

    def follow_up(self, other: CommandFunction, **flags: object) -> str:
        """Returns another command on the same target, with these flags and those that both commands share."""
        ours = set(map(flag_of, parameters_of(self.function)))
        shared = {parameter.name for parameter in parameters_of(other) if flag_of(parameter) in ours}
        carried = {name: value for name, value in self.flags.items() if name in shared}
        return str(replace(self, function=other, flags=carried | flags))

    def __str__(self) -> str:
        words = ["tensorbisect", name_of(self.function)]
        words += (f"./{word}" if word.startswith("-") else word for word in each(self.arguments))
        for parameter in parameters_of(self.function):
            # --rerun changes neither the question nor its answer.
            if parameter.kind is Parameter.KEYWORD_ONLY and parameter.name != "rerun":
                words += _as_typed(parameter, self.flags.get(parameter.name, parameter.default))
        return system.shell_command([*words, "--", *shown_words(self.command)] if self.command else words)


def _as_typed(parameter: Parameter, value: object) -> Iterator[str]:
    name, takes = spelling(parameter.name), flag_of(parameter).takes
    if isinstance(value, bool):
        if value != (parameter.default is True):
            yield f"--{name}" if value else f"--no-{name}"
    elif isinstance(value, int | float):
        if value != parameter.default:
            yield from (f"--{name}", _word(value))
    elif takes == "two" and isinstance(value, Sequence):
        yield from (f"--{name}", *map(_word, map(str, value)))
    else:
        for word in each(value) if takes == "many" else each(",".join(each(value))):
            yield from (f"--{name}", _without_secret(name, _word(word)))


def _without_secret(flag: str, word: str) -> str:
    name, _, value = word.partition("=")
    if flag == "env" and not is_public(name, value):
        # `--env NAME` takes the value from the user's own environment.
        return name
    return f"{name}={HIDDEN}" if flag == "set" and is_secret(name, value) else word


def _word(value: object) -> str:
    return repr(value).removesuffix(".0") if isinstance(value, float) else hide_in_addresses(str(value))
