"""The versions of TensorFlow's own dependencies that stop it importing. They are measured by `nox -s survey`."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

PATH = Path(__file__).parent / "data" / "breakages.json"


@dataclass(frozen=True)
class Measurement:
    """The version of a package that first breaks one release. `untested` lies between `works` and `fails`."""

    release: str
    python: str
    package: str
    works: str
    fails: str
    untested: list[str]
    error: str
    # Errors that were only printed on the way, which is often what people search for.
    printed: list[str]
    # The newest version, and its own error where that is another.
    newest: str
    newest_error: str
    newest_printed: list[str]

    @property
    def errors(self) -> list[str]:
        return [self.error, *self.printed, self.newest_error, *self.newest_printed]


@cache
def shipped() -> dict[str, list[Measurement]]:
    """Returns the breakages by release. An empty list means that the release was surveyed, and nothing broke it."""
    return {release: [Measurement(**row) for row in rows] for release, rows in json.loads(PATH.read_bytes()).items()}


def as_json(found: Iterable[tuple[str, list[Measurement]]]) -> str:
    return json.dumps({release: list(map(asdict, rows)) for release, rows in found}, indent=1) + "\n"
