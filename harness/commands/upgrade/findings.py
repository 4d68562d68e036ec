"""One thing that an upgrade does to one place in a project."""

from collections.abc import Iterable
from dataclasses import dataclass

from harness.text import one_line


@dataclass(frozen=True, kw_only=True)
class Finding:
    # Relative to the project. In a notebook, `line` counts within `cell`.
    file: str
    line: int | None
    cell: int | None = None
    # "removed", "argument", "default", "failure", "numbers", "model", "requirement" or "known_bug".
    kind: str
    api: str = ""
    # Where it changed. With a `gap`, it may be one of those earlier releases, which could not tell.
    release: str
    gap: tuple[str, ...] = ()
    # "index", or "measured" by a run.
    basis: str = "index"
    detail: str
    advice: str = ""
    tests: tuple[str, ...] = ()
    # False for what raises nothing, though it may change results.
    breaks: bool = True
    # Equal for the findings that one change explains.
    cause: str

    @property
    def place(self) -> str:
        cell, line = f", cell {self.cell}" if self.cell else "", f":{self.line}" if self.line else ""
        return one_line(self.file) + cell + line


@dataclass(frozen=True)
class UncheckedCode:
    """A file, a test or a model in which a breakage would have gone unseen."""

    # Empty where it is the whole project.
    file: str
    line: int | None
    reason: str

    def __str__(self) -> str:
        return f"{self.file}: {self.reason}" if self.file else self.reason


def worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    causes: dict[str, list[Finding]] = {}
    for finding in sorted(set(findings), key=lambda one: (one.file, one.cell or 0, one.line or 0, one.detail)):
        causes.setdefault(finding.cause, []).append(finding)

    def gravity(group: list[Finding]) -> tuple[object, ...]:
        tests = {test for one in group for test in one.tests}
        kinds = {one.kind for one in group}
        return group[0].breaks, len(tests), "model" in kinds, not kinds & {"requirement", "known_bug"}, len(group)

    return tuple(one for group in sorted(causes.values(), key=gravity, reverse=True) for one in group)
