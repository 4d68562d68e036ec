"""Checks what was typed, before anything is installed."""

import math
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from harness.errors import InputError, did_you_mean
from harness.jobs.endpoints import parse_day
from harness.jobs.matrix import Shard
from harness.judge.criteria import Criteria
from harness.measure.timing import Gauge
from harness.model import Device, Outcome, Wishes
from harness.releases import selector
from harness.releases.catalogue import Catalogue
from harness.search.stats import Metric
from harness.session.options import Options, Words
from harness.session.words import each as each
from harness.session.words import text_of as text_of
from harness.targets import requirements
from harness.targets.adjust import Adjustments
from harness.targets.case import SameAs
from harness.targets.project.reading import from_path
from harness.targets.yamltree import Unquoted, typed

_REPEATABLE = ("with_", "requirements", "extra", "group", "env", "set", "share")


def pair(flag: str, values: Sequence[Any]) -> tuple[Any, Any]:
    if isinstance(values, str) or len(values) != 2:
        raise InputError(f"{flag} takes two values.", f"Write {flag.lstrip('-')}=(A, B).")
    return values[0], values[1]


def flags(options: Options) -> dict[str, Any]:
    """Every option, in the order of the flags, with a list for each that may be repeated."""
    known = list(Options.__annotations__)
    for name in options.keys() - {*known}:
        raise InputError(f"There is no option '{name}'.", did_you_mean(name, known) or "See docs/python.md.")
    given: dict[str, Any] = {name: options.get(name) for name in known}
    given |= {name: each(given[name]) for name in _REPEATABLE}
    given |= {
        name: text_of(given[name] or "") for name in ("python", "as_of", "same_as", "writer", "bad_output", "scheduler")
    }
    given["command"] = shlex.split(words) if isinstance(words := given["command"], str) else each(words)
    given["device"] = given["device"] and Device(_choice("--device", given["device"].lower(), list(Device)))
    for name, value in given.items():
        if any("\0" in word for word in map(str, value if isinstance(value, list) else [value])):
            flag = name.rstrip("_").replace("_", "-")
            raise InputError(f"A value of '{flag}' holds a NUL character.", "No program can be given one. Take it out.")
    positive("--jobs", given["jobs"])
    return given


def adjustments(given: Mapping[str, Any], catalogue: Catalogue, notices: list[str]) -> Adjustments:
    try:
        named = [requirements.checked_requirement(text) for text in given["with_"]]
    except ValueError as error:
        raise InputError(f"--with: {error}") from None
    wishes = Wishes(are_binding=bool(given["keep_pins"]))
    for path in given["requirements"]:
        listed = from_path(Path(path), (*given["extra"], *given["group"]), notices)
        wishes += requirements.without_tensorflow(listed, notices)
    as_of = given["as_of"]
    return Adjustments(
        requirements=tuple(named),
        wishes=wishes,
        python=python(given["python"]),
        as_of=datetime.now(UTC).date().isoformat() if as_of == "today" else as_of and parse_day(as_of),
        env=dict(map(_variable, given["env"])),
        params=dict(map(_parameter, given["set"])),
        same_as=_same_as(given, catalogue),
        writer=given["writer"] and selector.one(given["writer"], catalogue),
        timeout=positive("--timeout", given["timeout"]),
        memory_gb=positive("--memory", given["memory"]),
        bad_output=_pattern("--bad-output", given["bad_output"]),
        shared=tuple(map(_shared, given["share"])),
    )


def _shared(text: str) -> Path:
    if not (path := Path(text).expanduser()).exists():
        raise InputError(f"--share: there is no {path}.", "Make it first, or name the folder that will hold it.")
    return path.resolve()


def positive(flag: str, value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise InputError(f"{flag} is {value:g}.", "Give a number above zero.")
    # 60 and 60.0 must give a run the same key.
    return value and float(value)


def python(text: str) -> str:
    found = re.fullmatch(r"(?:python)?(3\.\d+)(?:\.\d+)?", text)
    if text and not (found and int(found[1][2:]) >= 7):
        raise InputError(f"--python '{text}' is not a Python that can be used.", "Give 3.7 or later, such as 3.10.")
    return found[1] if found else ""


def _variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not re.fullmatch(r"[A-Za-z_]\w*", name):
        raise InputError(f"--env: '{name}' is not a variable's name.", "Write --env NAME=VALUE.")
    if not equals and name not in os.environ:
        raise InputError(f"--env {name}: you have no such variable.", f"Write --env {name}=VALUE.")
    return name, value if equals else os.environ[name]


def _parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set '{text}' has no value.", "Write --set NAME=VALUE.")
    if value.startswith("[") and value.endswith("]"):
        return name, [typed(Unquoted(item.strip())) for item in value[1:-1].split(",") if item.strip()]
    return name, typed(Unquoted(value))


def _same_as(given: Mapping[str, Any], catalogue: Catalogue) -> SameAs | None:
    tolerances = {name: float(given[name]) for name in ("rtol", "atol") if given[name] is not None}
    if tolerances and not given["same_as"]:
        raise InputError("--rtol and --atol apply to --same-as.", "Add --same-as with the reference release.")
    if not all(0 <= value < math.inf for value in tolerances.values()):
        raise InputError("A tolerance must be zero or more.", "Write one such as 1e-3.")
    return SameAs(selector.one(given["same_as"], catalogue), **tolerances) if given["same_as"] else None


def package(text: str) -> str:
    """Empty for TensorFlow itself."""
    if text and not re.fullmatch(r"[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?", text):
        raise InputError(f"--package '{text}' is not a package's name.", "Give the name alone, with --good and --bad.")
    return "" if not text or requirements.is_tensorflow(text) else text


def number(text: str | float) -> float:
    value = typed(Unquoted(text))
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise InputError(f"'{text}' is not a number.", "Write one such as 65536 or 1e-3.")
    return value


def _choice(flag: str, word: str, choices: Sequence[str]) -> str:
    if word not in choices:
        raise InputError(
            f"{flag} does not take '{word}'.", did_you_mean(word, choices) or f"It takes {', '.join(choices)}."
        )
    return word


def _words(values: Words | None) -> list[str]:
    return [word.strip().lower() for value in each(values) for word in value.split(",") if word.strip()]


def _pattern(flag: str, text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise InputError(
            f"{flag} is not a regular expression: {error}.", "Put a backslash before ( [ * or +."
        ) from None
    return text


def criteria(match: str, bad_if: Words | None) -> Criteria:
    bad = [outcome.value for outcome in Outcome if outcome.is_bad]
    return Criteria(
        _pattern("--match", match), frozenset(Outcome(_choice("--bad-if", word, bad)) for word in _words(bad_if))
    )


def metrics(values: Words | None) -> list[Metric]:
    return [Metric(_choice("--metric", word, [metric.value for metric in Metric])) for word in _words(values)]


def gauge(metric: str, min_effect: float) -> Gauge | None:
    positive("--min-effect", min_effect)
    chosen = metrics([metric])
    if len(chosen) > 1:
        raise InputError("This command follows one metric.", "Run it once for each.")
    return Gauge(chosen[0], min_effect) if chosen else None


def shard(text: str) -> Shard:
    found = re.fullmatch(r"(\d+)/(\d+)", text)
    if text and not (found and 1 <= int(found[1]) <= int(found[2])):
        raise InputError(f"--shard '{text}' is not a shard.", "Write I/N with I from 1 to N, such as 2/3.")
    return Shard(int(found[1]), int(found[2])) if found else Shard()
