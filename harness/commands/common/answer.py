"""The base classes of every command's answer."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.document import Paragraph, Table, as_markdown, as_text
from harness.model import FORMAT, NO_GPU, Device, MovedPin
from harness.text import counted, listed

if TYPE_CHECKING:
    import pandas as pd

GATE_FAILED = 1
NO_ANSWER = 3
_MAX_MOVED = 20


def plain(value: object) -> Any:
    """Converts a value to the lists, dictionaries and scalars that JSON can hold."""
    if is_dataclass(value):
        return {member.name: plain(getattr(value, member.name)) for member in fields(value)}
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    return value.value if isinstance(value, Enum) else str(value) if isinstance(value, Path) else value


@dataclass(frozen=True, kw_only=True)
class Answer:
    @property
    def exit_status(self) -> int:
        """The status that the command exits with."""
        return 0

    def to_json(self) -> dict[str, Any]:
        """Returns the object that the command prints with --json."""
        return {"format": FORMAT, **plain(self)}

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(list(map(plain, self._rows())))

    def to_markdown(self) -> str:
        return as_markdown(self._document())

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def __str__(self) -> str:
        return as_text(self._document())

    def _rows(self) -> Iterable[object]:
        """Returns the rows of `to_frame`."""
        return [self]

    def _document(self) -> Iterable[Paragraph]:
        """Returns the answer's own paragraphs, with the notes that its base class adds."""
        return self._paragraphs()

    def _paragraphs(self) -> Iterable[Paragraph]:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Measured(Answer):
    """An answer that rests on runs."""

    not_measured: tuple[Device, ...] = ()
    # By source: "measured" now, "stored" earlier on this machine, or "published" from elsewhere.
    run_counts: Mapping[str, int] = field(default_factory=dict)
    # By release: the project's pins that had to move in order to install it.
    moved_pins: Mapping[str, tuple[MovedPin, ...]] = field(default_factory=dict)
    without_wheels: tuple[str, ...] = ()
    # What was assumed or left out on the way.
    notices: tuple[str, ...] = ()
    # Why there were no runs at all, if there were none.
    not_run: str | None = None
    # The command that asks the same again.
    command: str = ""

    @property
    def exit_status(self) -> int:
        return 0 if self.not_run else self._status()

    def _status(self) -> int:
        return 0

    def _names_unmeasured_devices(self) -> bool:
        """Whether the answer's own paragraphs already say that the GPU was not measured."""
        return False

    def _document(self) -> Iterator[Paragraph]:
        if self.not_run:
            yield self.not_run.splitlines()
            return
        yield from self._paragraphs()
        yield self._about_moved_pins()
        if self.not_measured and not self._names_unmeasured_devices():
            yield [f"The GPU was not measured: {NO_GPU}. What the CPU does says nothing about it."]
        sources = {
            "measured": "measured now",
            "stored": "reused from earlier on this machine",
            "published": "reused from published results, not measured here",
        }
        used = {source: count for source, count in self.run_counts.items() if count}
        if used.keys() - {"measured"}:
            parts = (f"{counted(count, 'run')} {sources[source]}" for source, count in used.items())
            yield [f"Based on {listed(parts)}. --rerun measures everything again."]

    def _about_moved_pins(self) -> Paragraph:
        alike: dict[tuple[str, str], dict[str, MovedPin]] = {}
        for release, pins in self.moved_pins.items():
            for pin in pins:
                alike.setdefault((pin.name, pin.after), {})[release] = pin
        rows = []
        for _, pins_on in sorted(alike.items(), key=lambda item: item[0][0]):
            releases, pin = list(pins_on), list(pins_on.values())[-1]
            where = listed(releases) if len(releases) < 3 else f"{len(releases)} releases up to {releases[-1]}"
            rows.append((f"{pin.name}{pin.before} ({pin.origin})", f"-> {pin.after} on {where}", pin.reason))
        table = Table(("Pin", "Moved", "Why"), rows[:_MAX_MOVED])
        more = f"--json has {len(rows) - _MAX_MOVED} more." if len(rows) > _MAX_MOVED else ""
        return ["These pins had to move (--keep-pins forbids it):", table, more] if rows else []
