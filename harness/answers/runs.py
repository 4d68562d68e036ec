"""The results of `run`, `matrix` and `compat`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from packaging.version import Version

from harness.answers.base import NO_ANSWER, Measured
from harness.document import Paragraph, Quote, Table
from harness.judge.repeats import counted
from harness.judge.suites import reason
from harness.measure.trial import Cell
from harness.model import Device, Outcome
from harness.search.tree import in_words
from harness.targets.analysis import checks_nothing
from harness.text import listed, shorten, some_tests

SUGGEST_SAME_AS = (
    "This script checks nothing, so it passes wherever it runs to its end. "
    "To find where its numbers change, add --same-as with a release whose numbers you trust."
)


@dataclass(frozen=True)
class ResultOfTest:
    id: str
    outcome: Outcome
    detail: str
    # Equal for tests that went wrong for one reason.
    reason: str


@dataclass(frozen=True, kw_only=True)
class Run:
    """One case on one release and device, with its repeats summed up."""

    scenario: str
    variant: str
    params: Mapping[str, Any]
    release: str
    device: Device
    outcome: Outcome
    detail: str
    signature: str
    notes: Mapping[str, Any]
    seconds: float
    counts: Mapping[Outcome, int]
    context: tuple[str, ...]
    python: str | None
    source: str
    machine: str
    # Tells it from the other cases in an answer.
    label: str
    evidence: str
    lacks: str
    checks_nothing: bool
    tests: tuple[ResultOfTest, ...]
    # The version of each package that --with named.
    added: Mapping[str, str]

    @classmethod
    def of(cls, cell: Cell, **more: Any) -> Self:
        trial, case, seen = cell.trial, cell.trial.case, cell.observation
        card = f" [{trial.machine.gpu if trial.machine else 'gpu'}]" if trial.device is Device.GPU else ""
        return cls(
            **{name: getattr(case, name) for name in ("scenario", "variant", "context")},
            params=case.shown_params,
            **{name: getattr(seen, name) for name in ("outcome", "detail", "notes", "seconds")},
            signature=seen.signature if seen.outcome.is_verdict else "",
            release=trial.release,
            device=trial.device,
            counts=dict(Counter(run.outcome for run in counted(cell.runs))),
            python=cell.packages.python if cell.packages else None,
            source=cell.source,
            machine=cell.records[-1].key.machine,
            label=case.label + card,
            evidence=seen.evidence,
            lacks=seen.lacks,
            checks_nothing=checks_nothing(case),
            tests=tuple(ResultOfTest(name, one.outcome, one.detail, reason(one)) for name, one in seen.tests.items()),
            added=cell.added,
            **more,
        )

    @property
    def in_words(self) -> str:
        return ": ".join(filter(None, [self.outcome, self.detail]))


@dataclass(frozen=True, kw_only=True)
class Runs(Measured):
    runs: tuple[Run, ...] = ()

    def _status(self) -> int:
        """Naming a device that no release here can drive is no answer either."""
        outcomes = {run.outcome for run in self.runs}
        return NO_ANSWER if Outcome.BROKEN in outcomes or outcomes == {Outcome.UNAVAILABLE} else 0

    def _rows(self) -> Iterable[object]:
        return self.runs

    def _paragraphs(self) -> Iterator[Paragraph]:
        for run in self.runs:
            is_reused = run.source != "measured"
            notes = (f"{name}: {value}" for name, value in run.notes.items())
            # A run that was made now has shown its own output.
            evidence = (f"| {line}" for line in run.evidence.splitlines() if is_reused and len(run.tests) < 2)
            yield [
                f"{run.label} on {run.release}: {run.outcome}" + f" ({run.source} result)" * is_reused,
                Quote("\n".join(filter(None, [*(_by_test(run) or [run.detail]), *notes, *evidence]))),
                f"With {listed(map(' '.join, run.added.items()))}." if run.added else "",
            ]
        yield self._hints()

    def _hints(self) -> list[str]:
        runs = self.runs
        return [
            SUGGEST_SAME_AS if runs and all(run.outcome is Outcome.PASS and run.checks_nothing for run in runs) else "",
            "A missing package can be added with --with." if any(run.lacks == "module" for run in runs) else "",
        ]


@dataclass(frozen=True, kw_only=True)
class Matrix(Runs):
    report: str = ""

    def _paragraphs(self) -> Iterator[Paragraph]:
        series: dict[str, dict[str, Outcome]] = {}
        for run in self.runs:
            series.setdefault(run.label, {})[run.release] = run.outcome
        rows = [(label, _spans(outcomes)) for label, outcomes in series.items()]
        yield [Table(("Target", "Outcomes"), rows) or "There was nothing to run."]
        broken = {run.release: run.detail for run in self.runs if run.outcome is Outcome.BROKEN}
        yield [f"Broken on {release}: {detail}" for release, detail in broken.items()]
        tried = len({run.release for run in self.runs})
        scope = f"Ranges cover only the {tried} releases that were tried." if tried > 2 else ""
        yield [scope, *self._hints(), f"Report: {self.report}"]


def _by_test(run: Run) -> list[str]:
    if len(run.tests) < 2:
        return []
    counts = Counter(test.outcome for test in run.tests)
    groups: dict[str, list[ResultOfTest]] = {}
    for test in run.tests:
        if test.outcome not in (Outcome.PASS, Outcome.UNSUPPORTED):
            groups.setdefault(test.reason, []).append(test)
    lines = [f"{len(run.tests)} tests: " + ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())]
    for group in sorted(groups.values(), key=len, reverse=True):
        lines += [
            f"{some_tests([test.id for test in group])}:",
            f"  {group[0].outcome}: {shorten(group[0].detail, 240)}",
        ]
    return lines


def _spans(outcomes: Mapping[str, Outcome]) -> str:
    releases = sorted(outcomes, key=Version)
    kinds = dict.fromkeys(map(outcomes.__getitem__, releases))
    return "; ".join(f"{kind} {in_words(releases, [r for r in releases if outcomes[r] is kind])}" for kind in kinds)


@dataclass(frozen=True, kw_only=True)
class Reading(Run):
    # None for a saved model, which is already written.
    writer: str | None
    reader: str
    # The release whose predictions a saved model's are compared with.
    reference: str | None


@dataclass(frozen=True, kw_only=True)
class Compatibility(Runs):
    writers: tuple[str, ...] = ()
    readers: tuple[str, ...] = ()
    runs: tuple[Reading, ...] = ()
    report: str = ""

    def _paragraphs(self) -> Iterator[Paragraph]:
        for label in dict.fromkeys(run.label for run in self.runs):
            runs = [run for run in self.runs if run.label == label]
            if self.writers:
                yield from self._crossings(label, runs)
            else:
                rows = [(run.release, _loading(run), _brief(run)) for run in runs]
                yield [label, Table(("Release", "Result", "Detail"), rows)]
        yield [f"Report: {self.report}"]

    def _crossings(self, label: str, runs: Sequence[Reading]) -> Iterator[Paragraph]:
        rows = [(writer, *(run.outcome for run in runs if run.writer == writer)) for writer in self.writers]
        yield [label, Table(("writer / reader", *self.readers), rows, shows_header=True)]
        problems = {(run.release, run.signature): run for run in runs if run.outcome is not Outcome.PASS}.values()
        yield [Quote(f"{run.writer} -> {run.release}: {_brief(run)}") for run in problems]


def _brief(run: Run) -> str:
    return shorten(run.detail, 200) or "; ".join(map(str, run.notes.values()))


def _loading(run: Reading) -> str:
    if run.outcome is Outcome.PASS and run.reference:
        return "loads (the reference)" if run.reference == run.release else f"loads, same as {run.reference}"
    return {Outcome.WRONG: "loads, differs", Outcome.ERROR: "fails"}.get(run.outcome, run.outcome)
