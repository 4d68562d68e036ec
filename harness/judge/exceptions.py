"""Judges what an exception says about a release."""

import errno
import re
import sys
from collections.abc import Mapping, Sequence

from harness.judge.facts import ExitFacts, as_facts
from harness.model import Observation, Obstacle, Outcome, SignatureKind
from harness.worker.shapes import Frame, Raised

# Two owners of code, as worker/owners.py names them.
USER, PYTHON = "(user)", "(python)"

_TENSORFLOWS = {"tensorflow", "tensorflow_core", "keras", "tf_keras", "tensorboard", "tensorflow_estimator"}
_FAILED_CHECKS = {"AssertionError", "Failed"}
_NETWORK = {
    *("ConnectionError", "gaierror", "herror", "URLError", "SSLError", "HTTPError", "HTTPException"),
    *("RequestException", "TransportError", "UnavailableError"),
}
_OBSTACLES = {
    Obstacle.NETWORK: {errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTUNREACH, errno.ETIMEDOUT},
    Obstacle.DISK: {errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO},
    Obstacle.PERMISSION: {errno.EACCES, errno.EPERM},
}


def judge_exception(raised: Raised, is_scenario: bool) -> Observation:
    kinds, message = _kinds(raised), _gist(raised.get("message", ""))
    said = in_one_line(raised)
    place, trail = where(raised.get("frames", ()))
    line = trail[0] if trail else 0
    if stage := raised.get("stage"):
        place, trail, line = f"in {stage}", (_stage_number(stage),), 0
    if "Unsupported" in kinds:
        return Observation(Outcome.UNSUPPORTED, message)
    if "MemoryError" in kinds:
        return Observation(Outcome.OOM, f"MemoryError: {message}", SignatureKind.OOM.signature(), line, trail=trail)
    if kinds & _FAILED_CHECKS:
        # A bare value, as in `assert total == 3, total`, does not say what failed.
        detail = message if re.search(r"[^\W\d]{2}", message) else f"assertion failed {place}: {message}".rstrip(": ")
        return Observation(Outcome.WRONG, detail, SignatureKind.WRONG.signature(place), line, trail=trail)
    if obstacle := next(filter(None, map(_obstacle, (raised, *raised.get("chain", ())))), None):
        return Observation(Outcome.BROKEN, f"stopped by {obstacle}, not by the release: {said}", obstacle.signature)
    if package := raised.get("importing"):
        said = f"importing {package} raised {said}"
    if raised.get("mixes_kerases"):
        said = f"mixing objects of keras and tf_keras raised {said}"
    signature = SignatureKind.EXCEPTION.signature(raised["type"], place)
    return Observation(Outcome.ERROR, said, signature, line, lacks=_lack(raised, is_scenario), trail=trail)


def in_one_line(raised: Raised) -> str:
    return f"{raised['type']}: {_gist(raised.get('message', ''))}"


def judge_import_failure(raised: Raised, versions: Mapping[str, str]) -> Observation:
    """Judges a failed import of TensorFlow. It is no verdict, but has a signature for `blame` to follow."""
    packages = [owner for owner, _, _ in raised.get("frames", ()) if owner not in (USER, PYTHON)] or ["tensorflow"]
    # NumPy raises on behalf of the package that was built for another NumPy.
    package = next((name for name in reversed(packages) if name != "numpy"), "numpy")
    who = "" if package.startswith("tensorflow") else f"{package} {versions.get(package, '')}".strip() + " raised "
    detail = f"TensorFlow does not import: {who}{in_one_line(raised)}"
    return Observation(Outcome.BROKEN, detail, SignatureKind.IMPORT.signature(raised["type"], f"in {package}"))


def where(frames: Sequence[Frame]) -> tuple[str, tuple[int, ...]]:
    """Returns a failure's place and trail, up to the first call into a library. Deeper frames vary with AutoGraph."""
    own: list[tuple[str, int]] = []
    for owner, file, line in frames:
        if owner == USER:
            own.append((file, line))
        elif own and owner != PYTHON:
            break
    return f"at {own[-1][0].rpartition('/')[2]}:{own[-1][1]}" if own else "", tuple(line for _, line in own)


def ending_of(stored: Mapping[str, object], test: str = "") -> ExitFacts:
    """Returns how a test ended. A test that did not run gets its module's end, or the run's."""
    facts = as_facts(stored)
    results = [result for result in facts.get("tests", ()) if re.match(rf"{re.escape(result['id'])}($|[:/.])", test)]
    ended: ExitFacts = facts
    if results:
        ended = max(results, key=lambda result: len(result["id"]))
    return ended


def users_frames(stored: Mapping[str, object], test: str) -> list[tuple[str, int]]:
    """Returns the user's statements that a test's failure passed through, outermost first."""
    ended = ending_of(stored, test)
    frames = ended.get("raised", {}).get("frames") or ended.get("frames", ())
    return [(file.removeprefix("./"), line) for owner, file, line in frames if owner == USER]


def _stage_number(stage: str) -> int:
    before_the_checks = {"the code": -3, "write": -2, "the benchmark": -1}
    return before_the_checks.get(stage) or int(stage.split()[-1])


def _kinds(raised: Raised) -> set[str]:
    return {raised["type"], *raised.get("ancestry", ())}


def _obstacle(raised: Raised) -> Obstacle | None:
    kinds = _kinds(raised)
    if (kinds & _NETWORK and "BrokenPipeError" not in kinds) or (
        "OSError" in kinds and kinds & {"timeout", "TimeoutError"} and "timed out" in raised.get("message", "")
    ):
        return Obstacle.NETWORK
    # A PermissionError that a program raised, and not the system, is that program's rule, which a release can change.
    if "PermissionError" in kinds and (raised.get("is_users_own") or not raised.get("errno")):
        return None
    if kinds & {"PermissionError", "PermissionDeniedError"}:
        return Obstacle.PERMISSION
    # TensorFlow's own errors carry no number.
    if "OpError" in kinds and re.search("No space left on device|Read-only file system", raised.get("message", "")):
        return Obstacle.DISK
    return next((obstacle for obstacle, numbers in _OBSTACLES.items() if raised.get("errno") in numbers), None)


def _lack(raised: Raised, is_scenario: bool) -> str:
    """Returns what the user's own code asked for and did not find. The same error in a library is a real failure."""
    missing, frames = raised.get("missing"), raised.get("frames")
    newer_annotation = re.search(r"'type' object is not subscriptable|for \|: 'type' and", raised.get("message", ""))
    if raised.get("unparsed") == USER or (newer_annotation and frames and frames[-1][0] == USER and not is_scenario):
        return "syntax"
    if not missing or missing.get("asked_by") != USER:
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
    """Returns an error's own words, without the tracebacks and graph dumps that TensorFlow wraps round them."""
    message = re.sub(r"\{\{function_node [^}]*\}\} ?", "", message)
    rows = [row.strip() for row in message.split("\n") if row.strip()]
    if re.match(r"in (user|converted) code", message):
        inner = [index for index, row in enumerate(rows) if re.match(r"\w+(Error|Exception): ", row)]
        rows = [rows[inner[0]].partition(": ")[2], *rows[inner[0] + 1 :]] if inner else rows
    elif "Graph execution error" in message:
        rows = [row for row in rows if not re.match(r"File |Detected at|Graph execution|Node: ", row)][-2:]
    return " ".join(rows)
