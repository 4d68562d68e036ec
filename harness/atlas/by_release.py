"""Reads the atlas by release: what is known of one release, or of one minor line."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from harness.atlas.entries import Atlas, Entry, Status, Step, VariantEntry, distinct
from harness.model import parsed_version
from harness.search.boundary import Boundary
from harness.search.tree import line_of, lines

# In the order that they are shown.
KINDS = {
    "bug": "Bugs",
    "benchmark": "Slowdowns and leaks",
    "intended": "Intended changes",
    "compatibility": "Saved files",
    "pitfall": "Pitfalls",
}


@dataclass(frozen=True)
class Problem:
    entry: Entry
    # The first variant that shows it.
    variant: VariantEntry
    # The release that was measured: the one asked about, or for a timing, another patch of its line.
    release: str

    @property
    def outcome(self) -> str:
        return self.variant.outcome(self.release)

    @property
    def fixed_in(self) -> str | None:
        return self.variant.next_unaffected(self.release)

    @property
    def fixed_in_words(self) -> str:
        """The fixing release, with "or before" if the one before it gave no verdict."""
        if not (fixed_in := self.fixed_in):
            return ""
        earlier = [other for other in self.variant.by_release if parsed_version(other) < parsed_version(fixed_in)]
        return f"{fixed_in} or before" if self.variant.status(earlier[-1]) == "no_verdict" else fixed_in

    @property
    def only_as(self) -> str:
        return "" if self.variant is self.entry.headline else self.variant.label


def problem_in(entry: Entry, release: str) -> Problem | None:
    shown = (Problem(entry, variant, variant.witness(release)) for variant in entry.failures)
    return next((problem for problem in shown if problem.variant.status(problem.release) == "affected"), None)


def problems(entries: list[Entry], release: str) -> list[Problem]:
    found = filter(None, (problem_in(entry, release) for entry in entries))
    return sorted(found, key=lambda problem: (list(KINDS).index(problem.entry.kind), bool(problem.only_as)))


def undecided(entries: list[Entry], release: str) -> list[Entry]:
    """Returns the scenarios that say nothing about this release."""
    unclear = (entry for entry in entries if entry.headline.inferred_status(release) != "unaffected")
    return [entry for entry in unclear if not problem_in(entry, release)]


def timed_instead(entries: list[Entry], release: str) -> list[str]:
    """Returns the other patches whose timings stand in for this release."""
    return sorted({entry.headline.witness(release) for entry in entries} - {release}, key=parsed_version)


@dataclass(frozen=True)
class Line:
    atlas: Atlas
    patches: list[str]

    @property
    def name(self) -> str:
        return line_of(self.patches[0])

    def changes(self, *kinds: str) -> list[tuple[Entry, VariantEntry, Boundary[str]]]:
        """Returns each scenario's changes in this line, once for each release, by the first variant that shows them."""
        found: dict[tuple[str, str], tuple[Entry, VariantEntry, Boundary[str]]] = {}
        for entry in self.atlas.scenarios:
            for variant in entry.failures:
                for change in variant.changes:
                    # A variant that starts to apply in this line has not been broken by it.
                    is_news = change.kind != "arrived" or variant is entry.headline
                    if change.kind in kinds and change.after in self.patches and is_news:
                        found.setdefault((entry.name, change.after), (entry, variant, change))
        return sorted(found.values(), key=lambda item: self.patches.index(item[2].after))

    @property
    def steps(self) -> list[tuple[Entry, VariantEntry, Step]]:
        """The steps in time or memory in this line, the largest first."""
        found = (
            (entry, variant, step)
            for entry in self.atlas.scenarios
            for variant in entry.failures
            for step in distinct(step for step in variant.steps if step.after in self.patches)
        )
        return sorted(found, key=lambda item: -item[2].factor)

    def bugs(self, release: str, status: Status = "affected") -> set[str]:
        """Returns the bugs with this status. Only the headline counts, which runs with the release's own packages."""
        bugs = (entry for entry in self.atlas.scenarios if entry.kind == "bug")
        return {entry.name for entry in bugs if entry.headline.status(release) == status}

    def bugs_tested(self, release: str) -> int:
        return len(self.bugs(release) | self.bugs(release, "unaffected"))

    def bugs_changed(self, kind: str) -> int:
        return len({entry.name for entry, _, _ in self.changes(kind) if entry.kind == "bug"})

    @cached_property
    def take(self) -> str:
        """The patch to recommend: the newest, unless an earlier one has fewer bugs."""
        bugs = [entry.headline for entry in self.atlas.scenarios if entry.kind == "bug"]
        best = self.patches[-1]
        for patch in self.patches[-2::-1]:
            # Only scenarios with a verdict on both count: a patch does not win by being untested.
            pairs = [(bug.status(patch), bug.status(best)) for bug in bugs]
            if pairs.count(("unaffected", "affected")) > pairs.count(("affected", "unaffected")):
                best = patch
        return best


def minor_lines(atlas: Atlas) -> Iterator[Line]:
    return (Line(atlas, patches) for patches in lines(atlas.releases))
