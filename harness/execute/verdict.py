"""Turns how a worker ended into an outcome, with a signature that tells one failure from another.

A signature holds the kind of failure and its place in the target, and no wording, address or path.
"""

import json
import re
import signal
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from packaging.version import InvalidVersion, Version

from harness.execute.run import Run
from harness.execute.watch import Ending, Event, import_seconds, is_importing
from harness.model import Observation, Outcome
from harness.targets import analysis
from harness.targets.case import Case, is_pytest
from harness.text import shorten

CANNOT_TEST = 125
MAX_DETAIL = 500
MAX_EVIDENCE = 1200
_MAX_NOTES = 2000
_PYTEST_COLLECTED_NOTHING = (4, 5)
_COMES_WITH_SOME_RELEASES = {"keras", "tf_keras", "tensorboard", "tensorflow_estimator", *sys.stdlib_module_names}
_MISSING_API = (
    r"module '[\w.]+' has no attribute '(\w+)'",
    r"'\w*(?:Module|LazyLoader|module)\w*' object has no attribute '(\w+)'",
    r"cannot import name '(\w+)'",
    r"`[\w.]+\.(\w+)` is not available with Keras 3",
    r"unexpected keyword argument '(\w+)'",
)
_LOG_NOISE = re.compile(
    r"(\d{4}-\d\d-\d\d [\d:.]+: [IW] |[IW]\d{4} [\d:.]+ |WARNING|To enable |Extension modules:|Skipping registering)"
    r"|.*(Unable to register cu|cuInit|CUDA_ERROR_NO_DEVICE)|\s*[~^]+$|\s*$|\s*File \".*(_tensorbisect|harness.worker)"
)
_LOG_PREFIX = re.compile(r"^(?:\d{4}-\d\d-\d\d [\d:.]+: [EF]|[EF]\d{4} [\d:.]+ +\d+) ")


def judge(run: Run, ending: Ending, environment_folder: Path, cwd: Path, scrub: Callable[[str], str]) -> Observation:
    found = _no_verdict(run, ending, environment_folder) or _verdict(run.case, ending, cwd)
    imported = ending.last("imported") or {}
    notes = {key: value for event in ending.all("note") for key, value in event["facts"].items()}
    measured = ending.last("metrics")
    shows_evidence = found.outcome.is_bad or found.outcome is Outcome.BROKEN
    return replace(
        found,
        detail=shorten(" ".join(scrub(found.detail).split()), MAX_DETAIL),
        signature=scrub(found.signature),
        evidence=scrub(_evidence(run.case, ending))[-MAX_EVIDENCE:] if shows_evidence else "",
        notes=_scrubbed(notes, scrub) if len(json.dumps(notes)) < _MAX_NOTES else {"notes": "too large to keep"},
        metrics=measured["metrics"] if measured else _command_metrics(run, ending),
        seconds=round(max(ending.seconds, 0), 2),
        import_seconds=round(import_seconds(ending.events), 2),
        git_version=imported.get("git_version", ""),
    )


def _command_metrics(run: Run, ending: Ending) -> dict[str, object]:
    """A command or a test file is timed as a whole."""
    if not run.measure or run.case.kind not in ("command", "pytest"):
        return {}
    seconds = round(ending.seconds, 4)
    return {"samples": [seconds], "first_call": seconds, "import": round(import_seconds(ending.events), 4), "loops": 1}


def _scrubbed(notes: dict[str, object], scrub: Callable[[str], str]) -> dict[str, object]:
    def clean(value: object) -> object:
        if isinstance(value, dict):
            return {scrub(key): clean(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(clean, value))
        return scrub(value) if isinstance(value, str) else value

    # JSON has no Inf or NaN, so they are kept as words.
    return {key: clean(value) for key, value in json.loads(json.dumps(notes), parse_constant=str).items()}


def _is_release(reported: str, intended: str) -> bool:
    try:
        # A post-release is a repackaging, and reports the version that it repackages.
        return Version(reported) in (Version(intended), Version(intended.partition(".post")[0]))
    except InvalidVersion:
        return False


def _no_verdict(run: Run, ending: Ending, environment_folder: Path) -> Observation | None:
    release = run.packages.release
    if failed := ending.last("import_failed"):
        return Observation(Outcome.BROKEN, f"TensorFlow does not import: {failed['message']}")
    if is_importing(ending.events) and (ending.status or ending.exceeded):
        return Observation(Outcome.BROKEN, f"TensorFlow does not import: {ending.exceeded or _exit(ending.status)}")
    for imported in ending.all("imported"):
        ours = Path(imported["location"]).is_relative_to(environment_folder.resolve())
        if not ours or not _is_release(imported["version"], release):
            where = "" if ours else ", from outside the environment"
            return Observation(Outcome.BROKEN, f"TensorFlow {imported['version']} ran{where}, in place of {release}")
    for outcome in (Outcome.UNAVAILABLE, Outcome.UNSUPPORTED):
        if event := ending.last(outcome):
            return Observation(outcome, event["reason"] or f"the target exited {CANNOT_TEST}")
    if run.case.kind == "command":
        if ending.status == CANNOT_TEST:
            return Observation(Outcome.UNSUPPORTED, f"the command exited {CANNOT_TEST}")
        if not ending.last("imported") and not _lacks_something(run.case, ending):
            said = _last_line(ending.stderr_tail or ending.stdout_tail)
            return Observation(Outcome.BROKEN, f"the command ended without importing TensorFlow. {said}")
    elif not ending.last("started"):
        return Observation(Outcome.BROKEN, f"the worker did not start. {_last_line(ending.stderr_tail)}")
    if "No space left on device" in ending.stderr_tail and ending.status:
        return Observation(Outcome.BROKEN, "the disk filled up during the run")
    if _runs_pytest(run.case) and not ending.exceeded:
        summary = _last_line(ending.stdout_tail)
        only_skips = "skipped" in summary and not re.search("passed|failed|error", summary)
        if only_skips or ending.status in _PYTEST_COLLECTED_NOTHING:
            return Observation(Outcome.UNSUPPORTED if only_skips else Outcome.BROKEN, f"pytest ran no test: {summary}")
    return None


def _lacks_something(case: Case, ending: Ending) -> bool:
    raised = _raised(case, ending)
    return bool(raised and _lack(case, raised))


def _runs_pytest(case: Case) -> bool:
    return case.kind == "pytest" or is_pytest(case.command)


def _exit(status: int) -> str:
    try:
        return f"killed by {signal.Signals(-status).name}"
    except ValueError:
        return f"exit status {status}"


def _verdict(case: Case, ending: Ending, cwd: Path) -> Observation:
    if ending.exceeded is Outcome.TIMEOUT:
        return Observation(Outcome.TIMEOUT, f"still running after {case.timeout:g} s (see --timeout)", "timeout")
    if ending.exceeded is Outcome.OOM:
        return Observation(Outcome.OOM, "over the memory limit (see --memory)", "oom")
    # A shell reports a signal as 128 plus its number, and Windows reports a fault as a huge status.
    status = 128 - ending.status if case.kind == "command" and 128 < ending.status < 160 else ending.status
    if status < 0 or status >= 0xC0000000:
        fatal = re.findall(r"(?m)(?:Check failed|Non-OK-status|terminate called).*$", ending.stderr_tail)
        when = " at interpreter exit" if ending.last("finished") else ""
        detail = ": ".join([_exit(status) + when, *fatal[:1]])
        return Observation(Outcome.CRASH, detail, f"crash {_exit(status).split()[-1]}{when}")
    if status == 0:
        if case.kind == "checks" and not ending.last("finished"):
            return Observation(Outcome.ERROR, "exited before its checks had run", "error early exit")
        return Observation(Outcome.PASS)
    if raised := _raised(case, ending):
        return _exception(case, raised, cwd)
    said = _last_line(ending.stderr_tail) or _last_line(ending.stdout_tail)
    return Observation(Outcome.ERROR, ": ".join(filter(None, [_exit(status), said])), f"error exit {status}")


def _raised(case: Case, ending: Ending) -> Event | None:
    if not _runs_pytest(case) or not (failed := re.search(r"(?m)^(?:FAILED|ERROR) (\S+)", ending.stdout_tail)):
        return ending.last("raised")
    said = re.search(r"(?m)^E\s+(?:(?:\w+\.)*(\w+(?:Error|Exception)):? ?)?(.*)", ending.stdout_tail)
    kind, message = (said[1] or "AssertionError", said[2]) if said else ("Failure", "")
    return {"type": kind, "ancestry": [kind], "message": message, "frames": [], "stage": failed[1].split("/")[-1]}


def _exception(case: Case, raised: Event, cwd: Path) -> Observation:
    ancestry, message = raised["ancestry"], _gist(raised["message"])
    if "MemoryError" in ancestry:
        return Observation(Outcome.OOM, f"MemoryError: {message}", "oom")
    place, line = (f"in {raised['stage']}", 0) if raised["stage"] else _place(case, raised["frames"], cwd)
    if "AssertionError" in ancestry:
        # A bare value, as in `assert total == 3, total`, does not say what failed.
        detail = message if re.search(r"[^\W\d]{2}", message) else f"assertion failed {place}: {message}".rstrip(": ")
        return Observation(Outcome.WRONG, detail, f"wrong {place}".strip(), line)
    signature = f"error {raised['type']} {place}".strip()
    return Observation(Outcome.ERROR, f"{raised['type']}: {message}", signature, line, _lack(case, raised))


def _place(case: Case, frames: list[tuple[str, int]], cwd: Path) -> tuple[str, int]:
    """The last statement of the user's before the call went into a library. Deeper ones vary with AutoGraph."""
    own: list[tuple[Path, int]] = []
    for filename, line in frames:
        path = cwd / filename
        if not filename.startswith("<") and path.is_relative_to(cwd) and "site-packages" not in path.parts:
            own.append((path, analysis.statement_start(_text_of(case, path, cwd), line)))
        elif own and not filename.startswith("<"):
            break
    if not own:
        return "", 0
    return f"at {own[-1][0].name}:{own[-1][1]}", own[0][1]


def _text_of(case: Case, path: Path, cwd: Path) -> str:
    name = path.relative_to(cwd).as_posix()
    if name in case.files:
        return case.files[name].path.read_text("utf-8", "replace")
    return next((source.text for source in case.sources if source.name == name), "")


def _lack(case: Case, raised: Event) -> str:
    """What the target itself asked for and did not find. The same error from inside a library is a real failure."""
    ancestry, message = raised["ancestry"], raised["message"]
    if "SyntaxError" in ancestry:
        return "syntax"
    if not {"ImportError", "AttributeError", "TypeError", "NameError", "FileNotFoundError", "NotFoundError"} & {
        *ancestry
    }:
        return ""
    if {"FileNotFoundError", "NotFoundError"} & {*ancestry}:
        beside = [path.name for path in case.folder.iterdir()] if case.kind != "command" else []
        copied = {name.split("/")[0] for name in (*case.files, *(source.name for source in case.sources))}
        hidden = [name for name in beside if name not in copied]
        return "file" if any(re.search(rf"(^|[\s'/]){re.escape(name)}($|[\s'/;])", message) for name in hidden) else ""
    used = {word for tree in analysis.case_trees(case) for word in analysis.words(tree)}
    if module := re.search(r"No module named '([\w.]+)'", message):
        parts = module[1].split(".")
        if used.issuperset(parts):
            return "api" if len(parts) > 1 or parts[0] in _COMES_WITH_SOME_RELEASES else "module"
    if (name := re.search(r"name '(\w+)' is not defined", message)) and name[1] in used:
        return "name"
    if case.kind == "checks":
        return ""
    if re.search("'type' object is not subscriptable|for \\|: 'type' and", message):
        return "syntax"
    return "api" if any((found := re.search(form, message)) and found[1] in used for form in _MISSING_API) else ""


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


def _meaningful(output: str) -> list[str]:
    return [_LOG_PREFIX.sub("", row) for row in output.splitlines() if not _LOG_NOISE.match(row)]


def _last_line(output: str) -> str:
    return "".join(_meaningful(output)[-1:]).strip()


def _evidence(case: Case, ending: Ending) -> str:
    rows = _meaningful(ending.stdout_tail if _runs_pytest(case) and ending.stdout_tail else ending.stderr_tail)
    raised = ending.last("raised")
    if raised and raised["type"] == "CheckFailed":
        return ""
    fatal = next((index for index, row in enumerate(rows) if row.startswith("Fatal Python error")), None)
    rows = rows[-12:] if fatal is None else rows[max(0, fatal - 3) : fatal + 6]
    return "\n".join(shorten(re.sub(r"0x[0-9a-f]{8,}", "0x", row), 240) for row in rows)
