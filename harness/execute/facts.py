"""Gathers what a run's processes reported into the facts that are stored. Nothing is decided here."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from harness.execute.run import RunRequest
from harness.execute.scrub import Scrubber
from harness.execute.watch import ProcessExit, import_seconds, is_importing
from harness.judge.exceptions import PYTHON, USER
from harness.judge.verdict import CANNOT_TEST, judged
from harness.model import Observation, Outcome
from harness.processes import WORKER
from harness.targets import analysis
from harness.text import shorten

MAX_EVIDENCE = 1200
_MAX_NOTES = 2000
_MAX_MESSAGE = 1500
_MAX_FRAMES = 12
_LOG_NOISE = re.compile(
    r"(\d{4}-\d\d-\d\d [\d:.]+: [IW] |[IW]\d{4} [\d:.]+ |WARNING|To enable |Extension modules:|Skipping registering)"
    r"|.*(Unable to register cu|cuInit|CUDA_ERROR_NO_DEVICE)|\s*[~^]+$|\s*$|\s*File \".*(_tensorbisect|harness.worker)"
    r"|\s*@ +0x|\*\*\* Check failure stack trace"
)
# tf.test.main() prints this after the message that matters.
_NATIVE_STACK = re.compile(
    r"(?s)\*\*\* (?:Received signal|BEGIN MANGLED|Begin stack trace).*\*\*\* End stack trace \*\*\*"
)
_LOG_PREFIX = re.compile(r"^(?:\d{4}-\d\d-\d\d [\d:.]+: [IWEF]|[IWEF]\d{4} [\d:.]+ +\d+) ")
# Facts that the judge compares letter by letter, and that no target's data can get into. Ids are scrubbed apart.
_NAMES_OF_OURS = {
    *("kind", "release", "tensorflow", "versions", "runner", "exceeded", "stage", "id"),
    *("type", "ancestry", "importing", "unparsed", "of", "asked_by"),
}

Facts = dict[str, Any]


def interrupted_test(ending: ProcessExit) -> Facts | None:
    """The start of the test, or of the import of a file of tests, that the process did not come back from."""
    events = [event for event in ending.events if event["event"] in ("test_started", "test_ended", "collected")]
    return events[-1] if events and events[-1]["event"] == "test_started" else None


class Gatherer:
    def __init__(
        self, run: RunRequest, environment_folder: Path, locate: Callable[[str], Path], scrub: Scrubber
    ) -> None:
        """`locate` gives the place where a file that the run names can be read."""
        self._run = run
        self._environment = environment_folder.resolve()
        self._locate = locate
        self._scrub = scrub

    def tests(self, ending: ProcessExit) -> list[Facts]:
        ended = ({key: value for key, value in event.items() if key != "event"} for event in ending.all("test_ended"))
        return [{**test, **({"raised": self._raised(test["raised"])} if "raised" in test else {})} for test in ended]

    def how_it_ended(self, ending: ProcessExit) -> Facts:
        exited, last_lines = ending.last("exited") or {}, _meaningful(ending.stderr_tail)[-6:]
        if not last_lines and (ending.status > 0 or not ending.last("imported")):
            last_lines = _meaningful(ending.stdout_tail)[-1:]
        return {
            "status": ending.status,
            "exceeded": ending.exceeded,
            "limit": ending.exceeded and self._run.case.timeout,
            "faulted": "Fatal Python error" in ending.stacks,
            "frames": self._frames(exited.get("frames") or _frames_in(ending.stacks)),
            "said": [shorten(self._scrub(line.strip()), 400) for line in last_lines],
        }

    def observation(
        self, kind: str, endings: Sequence[ProcessExit], tests: Sequence[Facts], of_the_guard: Facts
    ) -> Observation:
        """`endings` are several where a suite went on in a new process after a test had killed the last."""
        ending = endings[-1]
        notes = {key: value for one in endings for event in one.all("note") for key, value in event["facts"].items()}
        measured, seconds = ending.last("metrics"), sum(max(one.seconds, 0) for one in endings)
        seen = judged(
            Observation(
                Outcome.PASS,
                facts=_without_blanks(self._scrubbed(self._facts(kind, endings, tests) | of_the_guard)),
                notes=self._scrubbed(notes, are_notes=True)
                if len(json.dumps(notes)) < _MAX_NOTES
                else {"notes": "too large to keep"},
                metrics=measured["metrics"] if measured else self._timed_whole(kind, ending),
                seconds=round(seconds, 2),
                import_seconds=round(import_seconds(ending.events), 2),
                git_version=(endings[0].last("imported") or {}).get("git_version", ""),
            )
        )
        shows_evidence = seen.outcome.is_bad or seen.outcome is Outcome.BROKEN
        return replace(seen, evidence=_evidence(ending, self._scrub)[-MAX_EVIDENCE:] if shows_evidence else "")

    def _facts(self, kind: str, endings: Sequence[ProcessExit], tests: Sequence[Facts]) -> Facts:
        run, ending = self._run, endings[-1]
        imported = [event for one in endings for event in one.all("imported")]
        # The end of a process that died in a test is that test's.
        is_own_end = not (tests and "status" in tests[-1] and interrupted_test(ending))
        went_wrong = is_own_end and (ending.status or ending.exceeded or not imported or ending.last("runner"))
        facts: Facts = {
            "kind": kind,
            "release": run.packages.release,
            "tensorflow": sorted(
                {(e["version"], Path(e["location"]).is_relative_to(self._environment)) for e in imported}
            ),
            "versions": (ending.last("versions") or {}).get("versions"),
            "started": bool(ending.last("started")),
            "finished": bool(ending.last("finished")),
            "died_importing": is_importing(ending.events) and bool(ending.status or ending.exceeded),
            "runner": (ending.last("runner") or {}).get("name"),
            "tests": self._with_ids_to_show(tests),
            "cut_short": bool(interrupted_test(ending)),
            "bad_output": next((_LOG_PREFIX.sub("", one.bad_output) for one in endings if one.bad_output), None),
            "uncalled": not (run.case.uncalled == "work()" and (run.measure or run.keep_values)) and run.case.uncalled,
            **(self.how_it_ended(ending) if went_wrong else {}),
        }
        for outcome in (Outcome.UNAVAILABLE, Outcome.UNSUPPORTED):
            if event := ending.last(outcome):
                facts[outcome.value] = event["reason"] or f"the target exited {CANNOT_TEST}"
        if failed := ending.last("import_failed"):
            facts["import_failed"] = self._raised(failed["raised"])
            owners = {frame[0] for frame in facts["import_failed"]["frames"]}
            facts["versions"] = {name: run.packages.versions.get(name.replace("_", "-").lower()) for name in owners}
        elif went_wrong and ending.status:
            raised = ending.last("raised")
            facts |= {"raised": raised and self._raised(raised["raised"]), "last_step": self._last_step(kind)}
        return facts

    def _with_ids_to_show(self, tests: Sequence[Facts]) -> list[Facts]:
        """Scrubs the ids. Tests whose parameters differed only in a secret are numbered, so that none is lost."""
        shown: dict[str, Facts] = {}
        for own_id, test in {test["id"]: test for test in tests}.items():
            name, bracket, parameters = own_id.partition("[")
            first = self._scrub.name(name) + bracket + self._scrub(parameters)
            ids = (first if number == 1 else f"{first} {number}" for number in count(1))
            shown[next(one for one in ids if one not in shown)] = test
        return [{**test, "id": one} for one, test in shown.items()]

    def _last_step(self, kind: str) -> int:
        case = self._run.case
        if kind == "script":
            return max(node.lineno for node in analysis.tree_of(case.sources[0].text).body)
        return len(case.checks)

    def _raised(self, raised: Facts) -> Facts:
        chain = [{**_stored(one), "message": shorten(self._scrub(one["message"]), 200)} for one in raised["chain"]]
        message, half = self._scrub(raised["message"]), _MAX_MESSAGE // 2
        message = message if len(message) <= _MAX_MESSAGE else f"{message[:half]}\n{message[-half:]}"
        return {**_stored(raised), "message": message, "chain": chain, "frames": self._frames(raised["frames"])}

    def _frames(self, frames: Sequence[Sequence[Any]]) -> list[tuple[str, str, int]]:
        """Each of the user's frames at the start of its statement, and the last of each stretch in a library."""
        kept: list[tuple[str, str, int]] = []
        for owner, file, line in frames:
            if owner == USER:
                with suppress(OSError):
                    line = analysis.statement_start(self._locate(file).read_text("utf-8", "replace"), line or 0)
            elif kept and kept[-1][0] == owner:
                kept.pop()
            kept.append((owner, file, line or 0))
        own = next((index for index, frame in enumerate(kept) if frame[0] == USER), 0)
        return kept[own:-1][: _MAX_FRAMES - 1] + kept[-1:]

    def _timed_whole(self, kind: str, ending: ProcessExit) -> dict[str, object]:
        """A command or a test file is timed as a whole."""
        if not self._run.measure or kind not in ("command", "pytest"):
            return {}
        seconds, importing = round(ending.seconds, 4), round(import_seconds(ending.events), 4)
        return {"samples": [seconds], "first_call": seconds, "import": importing, "loops": 1}

    def _scrubbed(self, fields: Facts, are_notes: bool = False) -> Facts:
        def clean(value: Any, key: str = "") -> Any:
            if key in _NAMES_OF_OURS and not are_notes:
                return value
            if key == "frames" and not are_notes:
                return [[owner, self._scrub.name(file), line] for owner, file, line in value]
            if isinstance(value, dict):
                return {self._scrub(name) if are_notes else name: clean(item, name) for name, item in value.items()}
            if isinstance(value, list):
                return list(map(clean, value))
            return self._scrub(value) if isinstance(value, str) else value

        # JSON has no Inf or NaN, so they are kept as words.
        cleaned: Facts = clean(json.loads(json.dumps(fields), parse_constant=str))
        return cleaned


def _stored(raised: Facts) -> Facts:
    """An exception's facts, without those that serve only to find what the run used."""
    return {key: value for key, value in raised.items() if key not in ("output", "search_path")}


def _without_blanks(value: Any) -> Any:
    """A test's exit status is kept even when it is 0: it says that the process ended inside the test."""
    if isinstance(value, dict):
        return {k: _without_blanks(item) for k, item in value.items() if item or (k == "status" and "id" in value)}
    return list(map(_without_blanks, value)) if isinstance(value, list) else value


def _frames_in(stacks: str) -> list[tuple[str, str, int]]:
    """Of the last thread that was in the user's code. faulthandler lists the main one last, innermost call first."""
    threads = [re.findall(r'File "(.*)", line (\d+)', thread)[::-1] for thread in stacks.split("\n\n")]
    owned = [
        [(_owner(file), file, int(line)) for file, line in thread if not file.startswith(str(WORKER))]
        for thread in threads
    ]
    return next((thread for thread in reversed(owned) if any(frame[0] == USER for frame in thread)), [])


def _owner(file: str) -> str:
    if installed := re.search(r".*site-packages[/\\](\w+)", file):
        return installed[1]
    return PYTHON if re.search(r"^<|[/\\](lib/python3\.\d+|Lib)[/\\]|envs.[^/\\]+.(bin|Scripts)[/\\]", file) else USER


def _meaningful(output: str) -> list[str]:
    output = _NATIVE_STACK.sub("", output)
    return [_LOG_PREFIX.sub("", row) for row in output.splitlines() if not _LOG_NOISE.match(row)]


def _evidence(ending: ProcessExit, scrub: Scrubber) -> str:
    """Text is scrubbed before it is cut, since half of a path or a secret would not be recognised."""
    raised, runner = ending.last("raised"), ending.last("runner")
    if raised and raised["raised"]["type"] == "CheckFailed":
        return ""
    rows = _meaningful((runner and runner["name"] == "pytest" and ending.stdout_tail) or ending.stderr_tail)
    rows = [*rows[-3:], *_meaningful(ending.stacks)[:6]] if ending.stacks else rows[-12:]
    return "\n".join(shorten(re.sub(r"0x[0-9a-f]{8,}", "0x", scrub(row)), 240) for row in rows)
