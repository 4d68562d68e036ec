"""The result of `upgrade`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from harness.commands.common.answer import GATE_FAILED, NO_ANSWER, Measured
from harness.commands.common.switches import Switch
from harness.commands.compare.answer import ChangeOfTest
from harness.commands.upgrade import annotations
from harness.commands.upgrade.findings import Finding, UncheckedCode
from harness.document import Command, Paragraph, Quote, Table
from harness.text import counted, listed, shorten, some_tests

_MAX_CAUSES = 60
_MAX_PLACES = 6
_HEADINGS = {True: "These break:", False: "These may change results, and raise nothing:"}


@dataclass(frozen=True)
class RequirementChange:
    name: str
    before: str
    after: str
    reason: str


@dataclass(frozen=True)
class TriedSwitch:
    switch: Switch
    # Of the tests that the move breaks. `breaks` passed before and after the move, and fail with the switch.
    mends: tuple[str, ...]
    leaves: tuple[str, ...]
    breaks: tuple[str, ...]
    # Why it could not be tried, if it could not.
    problem: str = ""

    def __str__(self) -> str:
        setting = f"Switch: {self.switch.name} ({self.switch.instructions})"
        if self.problem:
            return f"{setting} could not be tried: {shorten(self.problem, 200)}"
        harm = f", and breaks {len(self.breaks)} more" * bool(self.breaks)
        failures = counted(len(self.mends + self.leaves), "failure")
        return f"{setting} mends {len(self.mends)} of {failures}{harm}. Verified by a run."


@dataclass(frozen=True, kw_only=True)
class Upgrade(Measured):
    path: str = "."
    # Annotations name files from the top of the repository.
    path_in_repository: str = "."
    # "from" in JSON.
    from_: str = ""
    to: str = ""
    # Worst first, and those of one cause together.
    findings: tuple[Finding, ...] = ()
    requirements: tuple[RequirementChange, ...] = ()
    files_read: int = 0
    # By file: why it could not be read, or for a model, compared.
    skipped: Mapping[str, str] = field(default_factory=dict)
    # All that was skipped, and whatever else could hide a breakage. --check does not pass while there is any.
    unchecked: tuple[UncheckedCode, ...] = ()
    # What was run on both releases; nothing with --static.
    ran: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    tests: tuple[ChangeOfTest, ...] = ()
    switches: tuple[TriedSwitch, ...] = ()
    # The newest release up to `to` on which nothing breaks; by the "index" alone, or "measured" too.
    newest_unchanged: str | None = None
    newest_unchanged_basis: str = "index"
    # Why the runs gave no answer, if they gave none.
    problem: str | None = None
    check: bool = False
    # The text also holds GitHub's workflow commands.
    github: bool = False

    def to_json(self) -> dict[str, Any]:
        return {key.removesuffix("_"): value for key, value in super().to_json().items()}

    def to_sarif(self) -> dict[str, Any]:
        return annotations.sarif(self.findings, self.unchecked, self.path_in_repository)

    def __str__(self) -> str:
        return self._with_annotations(super().__str__())

    def to_markdown(self) -> str:
        markdown = super().to_markdown()
        return annotations.as_no_commands(markdown) if self.github else markdown

    def _with_annotations(self, text: str) -> str:
        if not self.github:
            return text
        return "\n".join(
            [annotations.as_no_commands(text), *annotations.github(self.findings, self.path_in_repository)]
        )

    def _status(self) -> int:
        if self.check and any(finding.breaks for finding in self.findings):
            return GATE_FAILED
        return NO_ANSWER if self.problem or (self.check and self.unchecked) else 0

    def _rows(self) -> Iterable[object]:
        return self.findings

    def _document(self) -> Iterator[Paragraph]:
        # The moved pins are among the requirements.
        yield from (one for one in super()._document() if not any(getattr(p, "header", [""])[0] == "Pin" for p in one))

    def _paragraphs(self) -> Iterator[Paragraph]:
        causes: dict[str, list[Finding]] = {}
        for finding in self.findings:
            if finding.kind != "requirement":
                causes.setdefault(finding.cause, []).append(finding)
        yield [f"TensorFlow {self.from_} -> {self.to}: {self._summary(list(causes.values()))}", *self._about_tests()]
        heading = None
        for group in list(causes.values())[:_MAX_CAUSES]:
            yield [_HEADINGS[group[0].breaks] * (group[0].breaks != heading)]
            heading = group[0].breaks
            yield _cause(group)
        yield [f"--json has {counted(len(causes) - _MAX_CAUSES, 'more cause')}." * (len(causes) > _MAX_CAUSES)]
        rows = [(one.name, f"{one.before or 'absent'} -> {one.after}", one.reason) for one in self.requirements]
        yield ["Requirements to change:", Table(("Package", "Change", "Why"), rows)] if rows else []
        yield [*map(str, self.switches), self._where_to_stop()]
        unchecked = [(one.file, shorten(one.reason, 300)) for one in self.unchecked[:_MAX_CAUSES]]
        yield ["Not checked:", Table(("File", "Why"), unchecked)] if unchecked else []
        yield list(self._basis())
        yield [Command("To repeat", self.command)]

    def _summary(self, causes: Sequence[Sequence[Finding]]) -> str:
        breaking = [group for group in causes if group[0].breaks]
        places = counted(sum(map(len, breaking)), "place")
        found = (
            f"{counted(len(breaking), 'cause')} of breakage, in {places}"
            if breaking
            else "no breakage found in the code that could be checked, which is not all"
            if self.unchecked or self.problem
            else "no breakage found in the code"
        )
        others = len(causes) - len(breaking)
        return found + f", and {counted(others, 'change')} to check" * bool(others) + "."

    def _about_tests(self) -> Iterator[str]:
        if self.problem:
            yield f"The runs gave no answer: {self.problem}"
        elif self.tests:
            changes = [test.change for test in self.tests]
            counts = (f"{changes.count(change)} {change}" for change in dict.fromkeys(sorted(changes)))
            yield f"Of {counted(len(changes), 'test')}: {', '.join(counts)}."

    def _where_to_stop(self) -> str:
        if self.newest_unchanged in (None, self.to):
            return ""
        how = (
            "Verified by a run." if self.newest_unchanged_basis == "measured" else "That is by the index, with no run."
        )
        if self.newest_unchanged == self.from_:
            return f"No release after {self.from_} was found that needs no change to the code."
        return f"The newest release that needs no change to the code is {self.newest_unchanged}. {how}"

    def _basis(self) -> Iterator[str]:
        done = [f"read {counted(self.files_read, 'file')} against the API index"]
        done += [f"ran `{' '.join(self.ran)}` on both releases"] * bool(self.ran and not self.problem)
        done += [f"loaded {counted(len(self.models), 'saved model')}"] * bool(self.models)
        yield f"This {listed(done)}."
        if not self.ran:
            yield "No code was run. Reading finds changed names and arguments, and not changed behaviour."


def _cause(group: Sequence[Finding]) -> Paragraph:
    first, tests = group[0], list(dict.fromkeys(test for one in group for test in one.tests))
    since = f"from {first.release}" + f", or as early as {''.join(first.gap[:1])}" * bool(first.gap)
    basis = "seen in a run" if any(one.basis == "measured" for one in group) else "by the index"
    places = list(dict.fromkeys(one.place for one in group))
    more = f" and {len(places) - _MAX_PLACES} more" * (len(places) > _MAX_PLACES)
    lines = [", ".join(places[:_MAX_PLACES]) + more, tests and f"Fails: {some_tests(tests)}"]
    lines += list(dict.fromkeys(one.advice for one in group))[:4]
    return [
        f"{shorten(first.detail, 300)} ({since}; {basis})",
        Quote("\n".join(one for one in lines if isinstance(one, str) and one)),
    ]
