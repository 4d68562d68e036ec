"""The files in results/ that sum up the scenarios' runs with other dependencies than those of a release's day."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TypeVar

from packaging.version import Version
from pydantic import TypeAdapter, ValidationError

from harness.atlas.entries import Install, KerasHistory, Result, Status, TodaysResults
from harness.atlas.libraries import Pairing
from harness.files import write_atomically
from harness.judge.criteria import Criteria
from harness.model import FORMAT, Observation
from harness.store.results import Store
from harness.text import one_line, shorten

MAX_DETAIL = 320
_STATUS: dict[str, Status] = {"good": "unaffected", "bad": "affected", "skip": "other_failure"}


@dataclass(frozen=True)
class KerasSurvey:
    # By the case's hash, so that editing a scenario retires what was measured for it.
    cases: dict[str, KerasHistory] = field(default_factory=dict)


@dataclass(frozen=True)
class TodaysSurvey:
    installs: dict[str, Install] = field(default_factory=dict)
    cases: dict[str, TodaysResults] = field(default_factory=dict)


@dataclass(frozen=True)
class LibrarySurvey:
    # By a name such as "shap 2.19.1", which ends in " legacy" for legacy Keras.
    cases: dict[str, Pairing] = field(default_factory=dict)


Survey = TypeVar("Survey", KerasSurvey, TodaysSurvey, LibrarySurvey)
FILES = {KerasSurvey: "keras.json", TodaysSurvey: "today.json", LibrarySurvey: "libraries.json"}


def read(store: Store, kind: type[Survey]) -> Survey:
    """Returns a survey, which is empty if the results have none."""
    path = store.root / FILES[kind]
    try:
        return TypeAdapter(kind).validate_python(store.read_object(path))
    except ValidationError:
        store.warn(f"Skipped {path}, which is damaged.")
        return kind()


def write(store: Store, survey: KerasSurvey | TodaysSurvey | LibrarySurvey) -> None:
    """Writes a survey with a line for each case, so that a diff shows which of them changed."""
    fields = {"format": FORMAT, **asdict(survey)}
    cases = ",\n".join(f'"{case}": {json.dumps(found)}' for case, found in fields.pop("cases").items())
    write_atomically(store.root / FILES[type(survey)], f'{json.dumps(fields)[:-1]}, "cases": {{\n{cases}\n}}}}\n')


def status_of(seen: Observation, symptom: str) -> Status:
    return _STATUS[Criteria(symptom).label(seen).kind] if seen.outcome.is_verdict else "no_verdict"


def result_of(seen: Observation, symptom: str, machine: str) -> Result:
    return Result(status_of(seen, symptom), seen.outcome.value, shorten(one_line(seen.detail), MAX_DETAIL), machine, [])


def grouped(by_release: Mapping[str, Result]) -> list[Result]:
    """Joins the releases that have the same result."""
    groups: dict[tuple[Status, str, str, str], list[str]] = {}
    for release in sorted(by_release, key=Version):
        result = by_release[release]
        groups.setdefault((result.status, result.outcome, result.detail, result.machine), []).append(release)
    return [Result(*key, releases) for key, releases in groups.items()]
