"""The command that asks a question again, whether it came from a shell or from Python."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from harness import system
from harness.secrecy import HIDDEN, hide_in_addresses, is_secret
from harness.targets.case_secrets import is_public, shown_words

# These change neither the question nor its answer.
_LEFT_OUT = ("rerun", "command")
_DEFAULTS: dict[str, object] = {"min_effect": 0.1, "precision": 0.005, "switches": True, "fork": True}
_PAIRS = ("between", "range")
# A command's own flags that say which failure or figure is meant, and so go on to the next command.
_CARRIED = ("match", "bad_if", "metric", "min_effect")


@dataclass(frozen=True)
class CommandLine:
    name: str
    targets: Sequence[str]
    # By keyword: the command's own flags, and those that all commands share.
    own: Mapping[str, object]
    shared: Mapping[str, object]
    command: Sequence[str]
    # Those that come before the targets.
    releases: Sequence[str] = ()

    def follow_up(self, name: str, **own: object) -> str:
        """Another command on the same target, with the same packages."""
        carried = {key: value for key, value in self.own.items() if key in _CARRIED}
        return str(replace(self, name=name, own={**own, **carried}))

    def __str__(self) -> str:
        flags = (word for pair in {**self.own, **self.shared}.items() for word in _flag(*pair))
        targets = (f"./{target}" if target.startswith("-") else target for target in self.targets)
        command = ["--", *shown_words(self.command)] if self.command else []
        return system.shell_command(["tensorbisect", self.name, *self.releases, *targets, *flags, *command])


def _flag(keyword: str, value: object) -> Iterator[str]:
    name = keyword.rstrip("_").replace("_", "-")
    if keyword in _LEFT_OUT or value is None or value == _DEFAULTS.get(keyword, ""):
        return
    if isinstance(value, bool):
        yield from [f"--{name}"] if value else [f"--no-{name}"] if keyword in _DEFAULTS else []
    elif isinstance(value, list | tuple) and keyword in _PAIRS:
        yield from (f"--{name}", *map(_word, value))
    else:
        for word in map(_word, value if isinstance(value, list | tuple) else [value]):
            yield from (f"--{name}", _without_secret(keyword, word))


def _without_secret(keyword: str, word: str) -> str:
    name, _, value = word.partition("=")
    if keyword == "env" and not is_public(name, value):
        # `--env NAME` takes the value from the user's own environment.
        return name
    return f"{name}={HIDDEN}" if keyword == "set" and is_secret(name, value) else word


def _word(value: object) -> str:
    return repr(value).removesuffix(".0") if isinstance(value, float) else hide_in_addresses(str(value))
