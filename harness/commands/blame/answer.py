"""The result of `blame`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from harness.commands.common.answer import Measured
from harness.document import Command, Paragraph, Table
from harness.measure.switches import Switch
from harness.model import Outcome, PackageChange
from harness.search.boundary import Side
from harness.text import counted, listed, shorten, some_tests


@dataclass(frozen=True)
class Swap:
    """One experiment: the first side's environment, with some packages taken from the second side."""

    taken: tuple[str, ...]
    side: Side
    outcome: Outcome
    detail: str


@dataclass(frozen=True)
class End:
    name: str
    behaviour: str


@dataclass(frozen=True, kw_only=True)
class Culpability:
    """The package behind one difference, and the evidence for it."""

    # "found", "together", "inseparable" or "unchanged".
    status: str = "inconclusive"
    ends: tuple[End, ...] = ()
    # The two adjacent versions of the package, and those between them that could not be tested.
    cause: PackageChange | None = None
    gap: tuple[str, ...] = ()
    together_with: tuple[PackageChange, ...] = ()
    inseparable_from: tuple[PackageChange, ...] = ()
    # The two sides that packages were swapped between. Distant releases are first narrowed to neighbours.
    sides: tuple[str, ...] = ()
    changed: tuple[PackageChange, ...] = ()
    swaps: tuple[Swap, ...] = ()
    switch: Switch | None = None
    cuda: PackageChange | None = None
    # For a suite: the tests that flip between the same two versions. `ends` and `swaps` show the first test.
    tests: tuple[str, ...] = ()

    def _ends(self) -> Table:
        return Table(("Side", "Behaviour"), [(end.name, shorten(end.behaviour, 200)) for end in self.ends])

    def _account(self) -> Iterator[Paragraph]:
        yield [f"{some_tests(self.tests)}:" if self.tests else "", *self._verdict()]
        yield [str(self.switch or "")]
        yield [self._ends()]
        if self.swaps:
            differing = f"{counted(len(self.changed), 'package')} differ between {listed(self.sides)}."
            swaps = Table(("Taken", "Behaviour"), list(map(self._swap_row, self.swaps)))
            yield [f"{differing} Taking from the second into the first:", swaps]

    def _verdict(self) -> Iterator[str]:
        if self.status == "inseparable":
            yield f"The cause is among {listed([self.cause, *self.together_with, *self.inseparable_from])}."
            yield "No working environment holds one without the others."
        else:
            yield f"The cause is {self.cause}."
            if self.together_with:
                yield f"It takes {listed(self.together_with)} as well: neither flips it alone."
            if self.inseparable_from:
                names = listed(change.package for change in self.inseparable_from)
                yield f"{names} had to move with it, and could not be tested apart."
            if self.gap:
                yield f"Between those versions, {listed(self.gap)} could not be tested or behaved like neither."
            yield "With every other package held fixed, both versions were confirmed by a second run."
        if self.cuda:
            yield f"CUDA also changes here, {self.cuda}: it cannot be swapped alone."

    def _swap_row(self, swap: Swap) -> tuple[str, str]:
        left_out = sorted({change.package for change in self.changed} - {*swap.taken})
        what = listed(swap.taken) if len(swap.taken) < 4 else f"{len(swap.taken)} of {len(self.changed)} packages"
        if len(left_out) == 1 < len(swap.taken):
            what = f"all but {left_out[0]}"
        if swap.side is None:
            why = "like neither" if swap.outcome.is_verdict else "cannot be installed or imported"
            return what, f"{why} ({shorten(swap.detail, 110)})"
        first, second = self.sides
        return what, f"like {second if swap.side == 'after' else first}"


@dataclass(frozen=True, kw_only=True)
class Blame(Culpability, Measured):
    label: str = ""
    # For a suite. The fields above are the first group's.
    groups: tuple[Culpability, ...] = ()
    unexplained: tuple[str, ...] = ()

    def _rows(self) -> Iterable[object]:
        return self.swaps

    def _paragraphs(self) -> Iterator[Paragraph]:
        if not self.cause:
            yield [f"Nothing to blame: {self.label} behaves the same on both.", self._ends()]
            return
        for group in self.groups or (self,):
            yield from group._account()
        if self.unexplained:
            yield [f"No cause was found for {some_tests(self.unexplained)}. Run blame on each alone."]
        yield [Command("To repeat", self.command)]
