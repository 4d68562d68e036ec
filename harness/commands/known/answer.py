"""The result of `known`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from harness.atlas.api_history import ApiHistory
from harness.atlas.by_release import KINDS
from harness.atlas.entries import Function, PackageCause
from harness.atlas.lookup import is_an_error
from harness.commands.common.answer import Answer
from harness.document import Paragraph, Table
from harness.search.tree import line_of
from harness.text import counted, listed, shorten

# A search shows this many in full, and only names the rest.
_IN_FULL = 5


@dataclass(frozen=True, kw_only=True)
class KnownScenario:
    scenario: str
    title: str
    kind: str
    area: str
    summary: str
    apis: tuple[str, ...]
    sources: tuple[str, ...]
    cause: str
    workaround: str
    workaround_tested: str
    not_measured: tuple[str, ...]
    command: str
    # PEP 440 ranges, and the same in words.
    affected: tuple[str, ...]
    verdict: str
    blame: tuple[PackageCause, ...]
    functions: tuple[Function, ...] = ()
    # What `variant` did on `measured_on`: the release asked about, or else the newest that is affected.
    variant: str
    is_headline: bool
    measured_on: str | None
    outcome: str | None
    detail: str | None
    # With a release: "measured", or "inferred" from another patch's timings; and the next release seen without it.
    basis: str | None = None
    fixed_in: str | None = None
    fixed_in_words: str = ""


@dataclass(frozen=True, kw_only=True)
class KnownApi(ApiHistory):
    # For a pasted error: why it was likely raised, the newest release that would not raise it, and what to write.
    cause: str = ""
    pin: str | None = None
    advice: str = ""


@dataclass(frozen=True, kw_only=True)
class Breakage:
    """The first version of a package that stops these releases importing."""

    package: str
    version: str
    # Each release stands for its minor line.
    releases: tuple[str, ...]
    error: str
    pin: str
    # The last version that worked, and those after it that could not be tested.
    works: str
    untested: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Known(Answer):
    source: str = "published"
    date: str
    machines: tuple[str, ...]
    # This machine's platform, if none of `machines` has it.
    unmeasured_platform: str | None = None
    release: str | None
    query: str
    scenarios: tuple[KnownScenario, ...]
    apis: tuple[KnownApi, ...] = ()
    breakages: tuple[Breakage, ...] = ()
    # Where nothing matches: names that nearly do.
    similar: tuple[str, ...] = ()
    # With a release: how many scenarios were looked at, and which of them say nothing about it.
    considered: int = 0
    no_verdict: tuple[str, ...] = ()
    cpu_only: tuple[str, ...] = ()
    timed_instead: tuple[str, ...] = ()
    # The line's best patch, and the release's bugs that it lacks.
    take: str | None = None
    avoided: tuple[str, ...] = ()

    def _rows(self) -> Iterable[object]:
        return [*self.apis, *self.breakages, *self.scenarios]

    def _paragraphs(self) -> Iterator[Paragraph]:
        yield from map(_history, self.apis)
        is_about_a_release = self.release and self.considered
        if is_about_a_release:
            yield from self._about_a_release()
        yield self._about_breakages()
        if not is_about_a_release:
            yield from self._about_scenarios()
        unmeasured = f"Nothing is published for {self.unmeasured_platform}, which may differ."
        published = f"Published results up to {self.date}, not measured here. They are from {'; '.join(self.machines)}."
        yield [published, unmeasured if self.unmeasured_platform else ""]

    def _about_a_release(self) -> Iterator[Paragraph]:
        release, timed = self.release, listed(self.timed_instead)
        scope = counted(self.considered, "scenario")
        if self.query:
            scope += f" that match '{shorten(self.query, 60)}'"
        yield [f"TensorFlow {release} shows {len(self.scenarios) or 'none'} of the {scope}."]
        for kind, group in groupby(self.scenarios, lambda known: known.kind):
            yield [f"{KINDS[kind]}:", Table(("Scenario", "Outcome", "Fix", "Title"), list(map(_problem_row, group)))]
        yield [
            f"No verdict on {release}: {listed(self.no_verdict)}." if self.no_verdict else "",
            f"Timings on {timed} stand in for {release}, whose speed may differ." if timed else "",
            f"Not measured on a GPU: {listed(self.cpu_only)}." if self.cpu_only else "",
            f"The patch to take is {self.take}, which lacks {listed(self.avoided)}." if self.avoided else "",
            "For the workaround and the evidence: tensorbisect known NAME" if self.scenarios else "",
        ]

    def _about_breakages(self) -> Paragraph:
        rows = [
            (f"{row.package} {row.version}", _lines(row.releases), row.pin, shorten(row.error, 120))
            for row in self.breakages
        ]
        table = Table(("From", "Stops", "Pin", "Error"), rows, shows_header=True)
        return ["These versions of other packages stop TensorFlow importing:", table] if rows else []

    def _about_scenarios(self) -> Iterator[Paragraph]:
        full = self.scenarios[:_IN_FULL] if self.query else ()
        if full and is_an_error(self.query):
            yield ["These gave an error like yours. Other causes can give the same words, so compare the code."]
        yield from map(_in_full, full)
        if rest := [(known.scenario, shorten(known.verdict, 80)) for known in self.scenarios[len(full) :]]:
            heading = "Also found, with the releases affected:" if self.query else "The releases affected:"
            yield [heading, Table(("Scenario", "Affected"), rest)]
        if not (self.scenarios or self.apis or self.breakages):
            yield [f"Nothing matches '{shorten(self.query, 60)}'. For your own case: tensorbisect bisect SCRIPT"]
            yield [f"Names that are near it: {listed(self.similar)}." if self.similar else ""]


def _lines(releases: Sequence[str]) -> str:
    """Returns the releases' minor lines in words: as a range, if three or more follow each other."""
    lines = list(map(line_of, releases))
    first, last = (int(line.partition(".")[2]) for line in (lines[0], lines[-1]))
    return f"{lines[0]} to {lines[-1]}" if last - first == len(lines) - 1 > 1 else listed(lines)


def _history(api: KnownApi) -> Paragraph:
    return [
        f"Likely cause: {api.cause} {api.advice}".strip() if api.cause else "",
        f"To keep the code as it is, pin {api.pin}." if api.pin else "",
        f"{api.name} is in {api.in_words}.",
        Table(("Release", "Change"), [(change.release, change.detail) for change in api.changes]),
    ]


def _problem_row(known: KnownScenario) -> tuple[object, ...]:
    notes = [] if known.is_headline else [f"as {known.variant}"]
    if known.basis == "inferred":
        notes.append(f"inferred from {known.measured_on}")
    fixed = f"gone in {known.fixed_in_words}" if known.fixed_in else "no fix seen"
    return known.scenario, known.outcome, fixed, f"{known.title} ({'; '.join(notes)})" if notes else known.title


def _in_full(known: KnownScenario) -> Paragraph:
    rows = [
        ("Affected", known.verdict),
        (f"On {known.measured_on}", known.outcome and f"{known.outcome}: {shorten(known.detail or '', 200)}"),
        ("Cause", known.cause),
        *(("Blame", cause.in_words) for cause in known.blame),
        *(("Function", function.in_words) for function in known.functions),
        ("Workaround", f"{known.workaround} {known.workaround_tested}".strip()),
        ("Source", " ".join(known.sources[:1])),
        ("To check it", known.command),
    ]
    kind = "" if known.kind == "bug" else f" ({known.kind})"
    return [f"{known.scenario}: {known.title}{kind}", Table(("", ""), [row for row in rows if row[1]])]
