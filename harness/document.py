"""An answer's parts, and their drawing for a terminal or as Markdown. Users' text stays text in both."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from harness.text import columns, fenced, markdown, markdown_table, printable


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    # Whether a terminal shows the header. Markdown always does.
    shows_header: bool = False

    def __bool__(self) -> bool:
        return bool(self.rows)


@dataclass(frozen=True)
class Quote:
    """A message or output, shown as it is."""

    text: str

    def __bool__(self) -> bool:
        return bool(self.text)


@dataclass(frozen=True)
class Command:
    label: str
    line: str

    def __bool__(self) -> bool:
        return bool(self.line)


# A string is a line of prose. Empty parts are dropped, and so are paragraphs with no other.
Part = str | Table | Quote | Command
Paragraph = Sequence[Part]


def as_text(paragraphs: Iterable[Paragraph]) -> str:
    numbered = (enumerate(filter(None, paragraph)) for paragraph in paragraphs)
    drawn = ("\n".join(_text(part, index > 0) for index, part in parts) for parts in numbered)
    return printable("\n\n".join(filter(None, drawn)))


def _text(part: Part, follows_a_line: bool) -> str:
    match part:
        case Table():
            rows = [part.header, *part.rows] if part.shows_header else part.rows
            return columns(rows, "  " if follows_a_line else "")
        case Quote():
            return "\n".join(f"  {line}" for line in part.text.splitlines())
        case Command():
            return f"{part.label}: {part.line}"
    return part


def as_markdown(paragraphs: Iterable[Paragraph]) -> str:
    return "\n\n".join(_markdown(part) for paragraph in paragraphs for part in paragraph if part)


def _markdown(part: Part) -> str:
    match part:
        case Table():
            return markdown_table(part.header, part.rows)
        case Quote():
            return fenced(part.text)
        case Command():
            return f"{markdown(part.label)}:\n\n{fenced(part.line, 'shell')}"
    return markdown(part)
