"""Every error the harness raises on purpose. Each says what to do next."""

from collections.abc import Iterable
from difflib import get_close_matches


class HarnessError(Exception):
    exit_status = 3

    def __init__(self, message: str, advice: str = "") -> None:
        super().__init__(message, advice)
        self.message = message
        self.advice = advice

    def __str__(self) -> str:
        return f"{self.message}\n{self.advice}" if self.advice else self.message


class UsageError(HarnessError):
    """Bad arguments or input."""

    exit_status = 2


class ScenarioError(UsageError):
    """A mistake in a scenario or script, located by file and line."""


class NoAnswerError(HarnessError):
    """The question was fine, but could not be answered here."""


class StorageError(HarnessError):
    """A folder that must be written is full or read-only."""


class BuildError(HarnessError):
    """An environment could not be built. This is never a verdict on TensorFlow."""


class ConflictError(BuildError):
    """The requirements cannot be satisfied together with this release."""


class CancelledError(Exception):
    """The command is shutting down, so work in flight is dropped."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    close = get_close_matches(word, list(choices), n=1)
    return f"Did you mean '{close[0]}'?" if close else ""
