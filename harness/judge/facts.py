"""The facts that are stored with a run, and judged again whenever the run is read.

A field with an empty value is not stored, so any field may be absent.
"""

from collections.abc import Mapping
from typing import TypedDict, cast

from harness.worker.shapes import EndOfTest, Frame, Raised


class ExitFacts(TypedDict, total=False):
    """How a process ended."""

    status: int
    # "timeout" or "oom", and the time limit in seconds.
    exceeded: str | None
    limit: float | None
    # The target had run to its end.
    finished: bool
    # Python reported a fatal error.
    faulted: bool
    frames: list[Frame]
    # The last lines of its error output.
    said: list[str]
    raised: Raised


class FactsOfTest(EndOfTest, ExitFacts):
    """A test's result, or the end of the process that died in the test."""


class StoppedByGuard(TypedDict, total=False):
    """One of these: an installer's name, a path that was written to, or a line of output that shows a refusal."""

    installer: str
    write: str
    said: str


class ReferenceDifference(TypedDict, total=False):
    release: str
    detail: str
    where: str


class Facts(ExitFacts, total=False):
    kind: str
    release: str
    # Each version that was imported, and whether it came from the run's environment.
    tensorflow: list[tuple[str, bool]]
    versions: Mapping[str, str]
    started: bool
    died_importing: bool
    import_failed: Raised
    runner: str
    tests: list[FactsOfTest]
    # The last process died in a test.
    cut_short: bool
    bad_output: str
    uncalled: str
    unavailable: str
    unsupported: str
    # The line of the script's last statement, or the number of the last check.
    last_step: int
    stopped: StoppedByGuard
    # A file that the run needed, and that was kept from the cluster or could not be linked.
    not_sent: str
    unlinked: str
    differs: ReferenceDifference


def as_facts(stored: Mapping[str, object]) -> Facts:
    """Gives `Observation.facts` its type. The model cannot, since it must not import the worker."""
    return cast(Facts, stored)
