"""A run as an answer shows it, and the answer that is a list of runs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from harness.commands.common.answer import NO_ANSWER, Measured
from harness.document import Paragraph, Quote
from harness.judge.repeats import counted
from harness.judge.suites import reason
from harness.measure.trial import TrialResult
from harness.model import Device, Outcome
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
    # Distinguishes this case from the others in the same answer.
    label: str
    evidence: str
    lacks: str
    checks_nothing: bool
    tests: tuple[ResultOfTest, ...]
    # The version of each package that --with named.
    added: Mapping[str, str]

    @classmethod
    def of(cls, result: TrialResult, **more: Any) -> Self:
        trial, case, seen = result.trial, result.trial.case, result.observation
        tests = (ResultOfTest(name, test.outcome, test.detail, reason(test)) for name, test in seen.tests.items())
        card = f" [{trial.machine.gpu if trial.machine else 'gpu'}]" if trial.device is Device.GPU else ""
        return cls(
            scenario=case.scenario,
            variant=case.variant,
            context=case.context,
            params=case.shown_params,
            outcome=seen.outcome,
            detail=seen.detail,
            notes=seen.notes,
            seconds=seen.seconds,
            signature=seen.signature if seen.outcome.is_verdict else "",
            release=trial.release,
            device=trial.device,
            counts=dict(Counter(run.outcome for run in counted(result.runs))),
            python=result.packages.python if result.packages else None,
            source=result.source,
            machine=result.records[-1].key.machine,
            label=case.label + card,
            evidence=seen.evidence,
            lacks=seen.lacks,
            checks_nothing=checks_nothing(case),
            tests=tuple(tests),
            added=result.added,
            **more,
        )

    @property
    def in_words(self) -> str:
        return ": ".join(filter(None, [self.outcome, self.detail]))


@dataclass(frozen=True, kw_only=True)
class Runs(Measured):
    runs: tuple[Run, ...] = ()

    def _status(self) -> int:
        """Returns NO_ANSWER if an environment broke, or if no release could use the device."""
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
                f"{run.label} on {run.release}: {run.outcome}" + (f" ({run.source} result)" if is_reused else ""),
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


def _by_test(run: Run) -> list[str]:
    """Returns lines that count a suite's outcomes, and then group its failures by their reason."""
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
