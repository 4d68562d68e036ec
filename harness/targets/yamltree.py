"""YAML to plain values, with a line number for each.

Scalars stay text until the schema says what they are, because YAML reads 2.10 as 2.1 and PyYAML reads 1e-5 as text.
Nothing is ever constructed from a tag.
"""

import re
from pathlib import Path
from typing import Any

import yaml

from harness.errors import ScenarioError
from harness.targets.text import read_text

MAX_DEPTH = 32
MAX_VALUES = 50_000
MAX_EXPANDED_CHARACTERS = 20 * 2**20
_STANDARD_TAG = re.compile(r"tag:yaml\.org,2002:(str|int|float|bool|null|seq|map|timestamp|merge|value)")
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

Location = tuple[str | int, ...]


class Unquoted(str):
    """A scalar written without quotes, which a parameter may read as a number or a truth value."""


def typed(value: Any) -> Any:
    """Reads unquoted scalars by the rules of YAML 1.2."""
    if isinstance(value, list):
        return [typed(item) for item in value]
    if not isinstance(value, Unquoted):
        return value
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    if re.fullmatch(r"[-+]?\d+(_\d+)*", value):
        return int(value)
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", value):
        return float(value)
    return str(value)


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines: dict[Location, int] = {}
        self._text_lines: dict[Location, int] = {}
        self._values = self._characters = 0
        text = read_text(path)
        try:
            self._check_depth(text)
            root = yaml.compose(text, Loader=_Loader)
        except yaml.YAMLError as error:
            raise self._syntax_error(error, text) from None
        self.value = None if root is None else self._convert(root, ())

    def line(self, location: Location) -> int:
        while location and location not in self._lines:
            location = location[:-1]
        return self._lines.get(location, 1)

    def text_line(self, location: Location) -> int:
        """Returns the line where a scalar's text begins, which for a block is the line after its key."""
        return self._text_lines.get(location, self.line(location))

    def error(self, location: Location, message: str, advice: str = "") -> ScenarioError:
        return self._at(self.line(location), message, advice)

    def _at(self, line: int, message: str, advice: str) -> ScenarioError:
        return ScenarioError(f"{self.path}:{line}: {message}", advice)

    def _check_depth(self, text: str) -> None:
        """Refuses deep nesting, from the flat stream of events, before the composer can recurse into it."""
        depth = 0
        for event in yaml.parse(text, Loader=_Loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH and event.start_mark:
                raise self._at(event.start_mark.line + 1, f"nested more than {MAX_DEPTH} deep.", "Flatten it.")

    def _syntax_error(self, error: yaml.YAMLError, text: str) -> ScenarioError:
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else 1
        problem = " ".join(filter(None, [getattr(error, "context", ""), getattr(error, "problem", "")])) or str(error)
        advice = "Check the indentation, and put quotes round text that holds ': ' or starts with one of > [ { * ! %."
        if any(re.match(r" *\t", row) for row in text.split("\n")[line - 1 : line]):
            problem, advice = "this line is indented with a tab", "YAML needs spaces: replace the tabs."
        elif re.search(r"(?m)^```", text):
            problem, advice = "the file is wrapped in a Markdown fence", "Remove the ``` lines."
        elif spaced := re.search(r"(?m)^ *\xa0|[:-]\xa0", text):
            line = text.count("\n", 0, spaced.start()) + 1
            problem, advice = "a no-break space stands where YAML needs a plain one", "Retype the spaces on this line."
        elif "nesting depth" in problem:
            problem, advice = f"nested more than {MAX_DEPTH} deep", "Flatten it."
        elif "single document" in problem:
            advice = "Keep one scenario in each file."
        return self._at(line, f"not valid YAML: {problem}.", advice)

    def _convert(self, node: yaml.Node, location: Location) -> Any:
        line = node.start_mark.line + 1
        self._lines.setdefault(location, line)
        self._values += 1
        self._characters += len(node.value)
        if self._values > MAX_VALUES or self._characters > MAX_EXPANDED_CHARACTERS or len(location) > MAX_DEPTH:
            raise self._at(line, f"expands to more than {MAX_VALUES:,} values or 20 MB.", "Use fewer aliases.")
        if not _STANDARD_TAG.fullmatch(node.tag):
            raise self._at(line, f"the tag '{node.tag}' is not allowed.", "Put quotes round text that starts with '!'.")
        if isinstance(node, yaml.SequenceNode):
            return [self._convert(item, (*location, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, location)
        style = getattr(node, "style", None)
        self._text_lines[location] = line + (style in ("|", ">"))
        if style:
            return node.value
        return None if node.tag.endswith(":null") else Unquoted(node.value)

    def _mapping(self, node: yaml.MappingNode, location: Location) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise self._at(line, "a key must be text.", "Put quotes round an expression that holds braces.")
            if key.value in own:
                first = self.line((*location, key.value))
                raise self._at(line, f"'{key.value}' is given twice (first on line {first}).", "Keep one of them.")
            self._lines[(*location, key.value)] = line
            own[key.value] = self._convert(value, (*location, key.value))
        merged = own.pop("<<", [])
        for inherited in merged if isinstance(merged, list) else [merged]:
            if not isinstance(inherited, dict):
                raise self.error((*location, "<<"), "'<<' needs a mapping.", "Point it at an anchored mapping.")
            own = {**inherited, **own}
        return own
