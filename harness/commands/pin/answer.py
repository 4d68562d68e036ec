"""The result of `pin`."""

import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from harness.commands.common.answer import GATE_FAILED, Measured
from harness.commands.common.switches import Switch
from harness.document import Command, Paragraph, Table
from harness.search.tree import in_words
from harness.text import listed, shorten, some_tests


@dataclass(frozen=True)
class Rejection:
    release: str
    reason: str
    # False where the release could not be tested, and so might have passed.
    tested: bool = True


@dataclass(frozen=True, kw_only=True)
class Pin(Measured):
    # None if no release qualifies.
    release: str | None = None
    requirements: tuple[str, ...] = ()
    python: str = ""
    file: str | None = None
    # None where the newest release was wanted.
    near: str | None = None
    candidates: tuple[str, ...] = ()
    rejected: tuple[Rejection, ...] = ()
    switch: Switch | None = None
    # The release passes only with the switch.
    needs_switch: bool = False
    # Tests that did not count, since they fail on each of the releases that were `tried`.
    always_failing: tuple[str, ...] = ()
    tried: tuple[str, ...] = ()

    def _status(self) -> int:
        return 0 if self.release else GATE_FAILED

    def _rows(self) -> Iterable[object]:
        chosen = [Rejection(self.release, "pinned")] if self.release else []
        return [*self.rejected, *chosen]

    def _paragraphs(self) -> Iterator[Paragraph]:
        if self.release and self.file:
            which = f"nearest release to {self.near}" if self.near else "newest release"
            untested = [rejection.release for rejection in self.rejected if not rejection.tested]
            yield [
                f"No release passes as it is, but {self.release} does with a switch."
                if self.needs_switch
                else f"Pin TensorFlow {self.release}: the {which} that passes every target on Python {self.python}.",
                f"That leaves out {some_tests(self.always_failing)}, failing on each of {listed(self.tried)}."
                if self.always_failing
                else "",
                f"{listed(untested)} could not be tested, and might also do." if untested else "",
                "The targets passed again in an environment built from exactly the requirements that were written.",
                Command("To install them", shlex.join(["pip", "install", "-r", self.file])),
            ]
        else:
            yield [f"No release qualifies with Python {self.python}. Another --python or a wider --tf may."]
        yield [str(self.switch or "")]
        groups: dict[str, list[Rejection]] = {}
        for rejection in self.rejected:
            # One line for failures that differ only in their numbers.
            groups.setdefault(re.sub(r"[\d.]+", "", rejection.reason[:80]), []).append(rejection)
        rows = [
            (in_words(self.candidates, [rejection.release for rejection in group]), shorten(group[0].reason, 200))
            for group in groups.values()
        ]
        yield ["Turned down:", Table(("Releases", "Why"), rows)] if rows else []
