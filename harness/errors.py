"""Every error the harness raises on purpose. Each says what to do next."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import Any


class Error(Exception):
    """The base of them all. `message` says what went wrong, and `advice` what to do next."""

    exit_status = 3

    def __init__(self, message: str, advice: str = "") -> None:
        super().__init__(message, advice)
        self.message = message
        self.advice = advice

    def __str__(self) -> str:
        return f"{self.message}\n{self.advice}" if self.advice else self.message


class InputError(Error):
    """Bad arguments or input."""

    exit_status = 2


class ScenarioError(InputError):
    """A mistake in a scenario or script, located by file and line."""


class NoAnswer(Error):
    """The question was fine, but could not be answered here."""


class StorageError(NoAnswer):
    """A folder that must be written is full or read-only."""


class BuildError(NoAnswer):
    """An environment could not be built. This is never a verdict on TensorFlow."""


class CredentialsError(BuildError):
    """An index answered 401 or 403."""

    def __init__(
        self,
        message: str = "The package index refused your credentials.",
        advice: str = "Check the user name and the password or token in your uv or pip settings, or in .netrc.",
    ) -> None:
        super().__init__(message, advice)


class SourceBuildError(BuildError):
    """A package has no wheel, and its source did not build."""


class ConflictError(BuildError):
    """The requirements cannot be satisfied together with this release."""

    def __init__(self, message: str, advice: str = "", names: Collection[str] = ()) -> None:
        super().__init__(message, advice)
        # The packages that take part in the conflict are among these.
        self.names = names
        # The name of a package that the index lacks altogether, and of one that it has in other versions only.
        self.unknown_package = self.package_without_version = ""


class NoDeviceError(NoAnswer):
    """None of a scenario's devices is present, and none was asked for. A session answers that nothing was run."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, after a part of the answer was known. `answer` holds that part."""

    def __init__(self, answer: Any) -> None:
        super().__init__()
        self.answer = answer


class CancelledError(Exception):
    """The command is shutting down, so work in flight is dropped."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    close = get_close_matches(word, list(choices), n=1)
    return f"Did you mean '{close[0]}'?" if close else ""
