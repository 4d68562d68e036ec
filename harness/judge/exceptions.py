"""What an exception says about a release."""

import errno
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from harness.model import Observation, Outcome

Facts = Mapping[str, Any]
# As the worker names them.
USER, PYTHON = "(user)", "(python)"

_TENSORFLOWS = {"tensorflow", "tensorflow_core", "keras", "tf_keras", "tensorboard", "tensorflow_estimator"}
_FAILED_CHECKS = {"AssertionError", "Failed"}
_NETWORK = {
    *("ConnectionError", "gaierror", "herror", "URLError", "SSLError", "HTTPError", "HTTPException"),
    *("RequestException", "TransportError", "UnavailableError"),
}
_OBSTACLES = {
    "the network": {errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTUNREACH, errno.ETIMEDOUT},
    "the disk": {errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO},
    "a permission": {errno.EACCES, errno.EPERM},
}


def judge_exception(raised: Facts, is_scenario: bool) -> Observation:
    kinds, message = _kinds(raised), _gist(raised.get("message", ""))
    said = f"{raised['type']}: {message}"
    place, trail = where(raised.get("frames", ()))
    if stage := raised.get("stage"):
        place, trail = f"in {stage}", (_stage_number(stage),)
    found: dict[str, Any] = {"line": trail[0] if trail and not stage else 0, "trail": trail}
    if "Unsupported" in kinds:
        return Observation(Outcome.UNSUPPORTED, message)
    if "MemoryError" in kinds:
        return Observation(Outcome.OOM, f"MemoryError: {message}", "oom", **found)
    if kinds & _FAILED_CHECKS:
        # A bare value, as in `assert total == 3, total`, does not say what failed.
        detail = message if re.search(r"[^\W\d]{2}", message) else f"assertion failed {place}: {message}".rstrip(": ")
        return Observation(Outcome.WRONG, detail, f"wrong {place}".strip(), **found)
    if obstacle := next(filter(None, map(_obstacle, (raised, *raised.get("chain", ())))), None):
        return Observation(Outcome.BROKEN, f"stopped by {obstacle}, not by the release: {said}", f"outside: {obstacle}")
    if package := raised.get("importing"):
        said = f"importing {package} raised {said}"
    signature = f"error {raised['type']} {place}".strip()
    return Observation(Outcome.ERROR, said, signature, lacks=_lack(raised, is_scenario), **found)


def judge_import_failure(raised: Facts, versions: Mapping[str, str]) -> Observation:
    """It is no verdict, but has a signature, so that `blame` can follow it from one freeze to another."""
    packages = [owner for owner, _, _ in raised.get("frames", ()) if owner not in (USER, PYTHON)] or ["tensorflow"]
    # NumPy raises on behalf of the package that was built for another NumPy.
    package = next((name for name in reversed(packages) if name != "numpy"), "numpy")
    who = "" if package.startswith("tensorflow") else f"{package} {versions.get(package, '')}".strip() + " raised "
    detail = f"TensorFlow does not import: {who}{raised['type']}: {_gist(raised.get('message', ''))}"
    return Observation(Outcome.BROKEN, detail, f"import {raised['type']} in {package}")


def where(frames: Sequence[Sequence[Any]]) -> tuple[str, tuple[int, ...]]:
    """The user's statements up to the call into a library. Deeper ones vary with AutoGraph."""
    own: list[tuple[str, int]] = []
    for owner, file, line in frames:
        if owner == USER:
            own.append((file, line))
        elif own and owner != PYTHON:
            break
    return f"at {own[-1][0].rpartition('/')[2]}:{own[-1][1]}" if own else "", tuple(line for _, line in own)


def users_frames(facts: Facts, test: str) -> list[tuple[str, int]]:
    """The user's statements that a test's failure passed through, outermost first; else its module's, or the run's."""
    own = [one for one in facts.get("tests", ()) if re.match(rf"{re.escape(one['id'])}($|[:/.])", test)]
    ended = max(own, key=lambda one: len(one["id"]), default=facts)
    frames = ended.get("raised", {}).get("frames") or ended.get("frames", ())
    return [(file.removeprefix("./"), line) for owner, file, line in frames if owner == USER]


def _stage_number(stage: str) -> int:
    before_the_checks = {"the code": -3, "write": -2, "the benchmark": -1}
    return before_the_checks.get(stage) or int(stage.split()[-1])


def _kinds(raised: Facts) -> set[str]:
    return {raised["type"], *raised.get("ancestry", ())}


def _obstacle(raised: Facts) -> str:
    kinds = _kinds(raised)
    if (kinds & _NETWORK and "BrokenPipeError" not in kinds) or (
        "OSError" in kinds and kinds & {"timeout", "TimeoutError"} and "timed out" in raised.get("message", "")
    ):
        return "the network"
    # The system gives a number. One that a program raises is its own rule, which a release can change.
    if "PermissionError" in kinds and (raised.get("is_users_own") or not raised.get("errno")):
        return ""
    if kinds & {"PermissionError", "PermissionDeniedError"}:
        return "a permission"
    # TensorFlow's own errors carry no number.
    if "OpError" in kinds and re.search("No space left on device|Read-only file system", raised.get("message", "")):
        return "the disk"
    return next((name for name, numbers in _OBSTACLES.items() if raised.get("errno") in numbers), "")


def _lack(raised: Facts, is_scenario: bool) -> str:
    """What the user's own code asked for and did not find. The same error between libraries is a real failure."""
    missing, frames = raised.get("missing") or {}, raised.get("frames") or [[""]]
    newer_annotation = re.search(r"'type' object is not subscriptable|for \|: 'type' and", raised.get("message", ""))
    if raised.get("unparsed") == USER or (newer_annotation and frames[-1][0] == USER and not is_scenario):
        return "syntax"
    if missing.get("asked_by") != USER:
        return ""
    kind, holder = missing["kind"], missing.get("of", "")
    if kind == "variable":
        return "name"
    if kind == "module":
        comes_with_some = missing["name"].partition(".")[0] in {*_TENSORFLOWS, *sys.stdlib_module_names}
        return "api" if comes_with_some or holder not in ("", USER) else "module"
    # A scenario says itself which releases it applies to.
    if is_scenario or holder in ("", USER):
        return ""
    if kind == "attribute":
        return "attribute" if holder in _TENSORFLOWS else ""
    return "api"


def _gist(message: str) -> str:
    """An error's own words, without the tracebacks and graph dumps that TensorFlow wraps round them."""
    message = re.sub(r"\{\{function_node [^}]*\}\} ?", "", message)
    rows = [row.strip() for row in message.split("\n") if row.strip()]
    if re.match(r"in (user|converted) code", message):
        inner = [index for index, row in enumerate(rows) if re.match(r"\w+(Error|Exception): ", row)]
        rows = [rows[inner[0]].partition(": ")[2], *rows[inner[0] + 1 :]] if inner else rows
    elif "Graph execution error" in message:
        rows = [row for row in rows if not re.match(r"File |Detected at|Graph execution|Node: ", row)][-2:]
    return " ".join(rows)
