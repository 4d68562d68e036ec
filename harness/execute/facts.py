"""Gathers what a run's processes reported into the facts that are stored. Nothing is decided here."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, cast

from harness.execute.run import RunRequest
from harness.execute.scrub import Scrubber
from harness.execute.watch import ProcessExit, events_in, import_seconds, is_importing
from harness.judge.exceptions import PYTHON, USER
from harness.judge.facts import ExitFacts, Facts, FactsOfTest
from harness.judge.verdict import CANNOT_TEST, judged
from harness.model import Observation, Outcome
from harness.processes import WORKER
from harness.targets import analysis
from harness.text import shorten
from harness.worker.shapes import Frame, Raised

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


def interrupted_test(process: ProcessExit) -> tuple[str, float] | None:
    """Returns the id and starting time of the test, or the file of tests, that the process died in."""
    events = [event for event in process.events if event.keys() & {"test_started", "test_ended", "collected"}]
    return events[-1].get("test_started") if events else None


class Gatherer:
    """Turns one run's events into facts. `locate` gives the place where a file that the run names can be read."""

    def __init__(
        self, run: RunRequest, environment_folder: Path, locate: Callable[[str], Path], scrub: Scrubber
    ) -> None:
        self._run = run
        self._environment = environment_folder.resolve()
        self._locate = locate
        self._scrub = scrub

    def tests(self, process: ProcessExit) -> list[FactsOfTest]:
        tests = [cast(FactsOfTest, event["test_ended"]) for event in process.events if "test_ended" in event]
        return [{**test, "raised": self._raised(test["raised"])} if "raised" in test else test for test in tests]

    def how_it_ended(self, process: ProcessExit) -> ExitFacts:
        last_lines = _meaningful(process.stderr_tail)[-6:]
        if not last_lines and (process.status > 0 or "imported" not in process.latest):
            last_lines = _meaningful(process.stdout_tail)[-1:]
        return {
            "status": process.status,
            "exceeded": process.exceeded,
            "limit": self._run.case.timeout if process.exceeded else None,
            "faulted": "Fatal Python error" in process.stacks,
            "frames": self._frames(process.latest.get("exited") or _frames_in(process.stacks)),
            "said": [shorten(self._scrub(line.strip()), 400) for line in last_lines],
        }

    def observation(
        self, kind: str, exits: Sequence[ProcessExit], tests: Sequence[FactsOfTest], of_the_guard: Facts
    ) -> Observation:
        """Returns the judged run. A suite has several `exits` if it went on after a test had killed a process."""
        last, imported = exits[-1], exits[0].latest.get("imported")
        notes = {name: value for event in events_in(exits) for name, value in event.get("note", {}).items()}
        is_small = len(json.dumps(notes)) < _MAX_NOTES
        seen = judged(
            Observation(
                Outcome.PASS,
                facts=_without_blanks(self._scrubbed(self._facts(kind, exits, tests) | of_the_guard)),
                notes=self._scrubbed(notes, are_notes=True) if is_small else {"notes": "too large to keep"},
                metrics=last.latest.get("metrics") or self._timed_whole(kind, last),
                seconds=round(sum(max(process.seconds, 0) for process in exits), 2),
                import_seconds=round(import_seconds(last.events), 2),
                git_version=imported["git_version"] if imported else "",
            )
        )
        shows_evidence = seen.outcome.is_bad or seen.outcome is Outcome.BROKEN
        return replace(seen, evidence=_evidence(last, self._scrub)[-MAX_EVIDENCE:] if shows_evidence else "")

    def _facts(self, kind: str, exits: Sequence[ProcessExit], tests: Sequence[FactsOfTest]) -> Facts:
        run, last, latest = self._run, exits[-1], exits[-1].latest
        imports = [event["imported"] for event in events_in(exits) if "imported" in event]
        releases = {(tf["version"], Path(tf["location"]).is_relative_to(self._environment)) for tf in imports}
        bad_output = next((process.bad_output for process in exits if process.bad_output), "")
        worker_called_it = run.case.uncalled == "work()" and (run.measure or run.keep_values)
        facts: Facts = {
            "kind": kind,
            "release": run.packages.release,
            "tensorflow": sorted(releases),
            "versions": latest.get("versions", {}),
            "started": "started" in latest,
            "finished": "finished" in latest,
            "died_importing": is_importing(last.events) and bool(last.status or last.exceeded),
            "runner": latest.get("runner", ""),
            "tests": self._with_ids_to_show(tests),
            "cut_short": bool(interrupted_test(last)),
            "bad_output": _LOG_PREFIX.sub("", bad_output),
            "uncalled": "" if worker_called_it else run.case.uncalled,
        }
        # The end of a process that died in a test is that test's.
        is_own_end = not (tests and "status" in tests[-1] and interrupted_test(last))
        if is_own_end and (last.status or last.exceeded or not imports or "runner" in latest):
            facts = {**facts, **self.how_it_ended(last)}
        if "unavailable" in latest:
            facts["unavailable"] = latest["unavailable"]
        if "unsupported" in latest:
            facts["unsupported"] = latest["unsupported"] or f"the target exited {CANNOT_TEST}"
        if "import_failed" in latest:
            facts["import_failed"] = self._raised(latest["import_failed"])
            owners, versions = {frame[0] for frame in facts["import_failed"]["frames"]}, run.packages.versions
            facts["versions"] = {name: versions.get(name.replace("_", "-").lower(), "") for name in owners}
        elif is_own_end and last.status:
            if "raised" in latest:
                facts["raised"] = self._raised(latest["raised"])
            facts["last_step"] = self._last_step(kind)
        return facts

    def _with_ids_to_show(self, tests: Sequence[FactsOfTest]) -> list[FactsOfTest]:
        """Scrubs the ids. Tests whose parameters differed only in a secret are numbered, so that none is lost."""
        shown: dict[str, FactsOfTest] = {}
        for own_id, test in {test["id"]: test for test in tests}.items():
            name, bracket, parameters = own_id.partition("[")
            first = self._scrub.name(name) + bracket + self._scrub(parameters)
            ids = (first if number == 1 else f"{first} {number}" for number in count(1))
            shown[next(new_id for new_id in ids if new_id not in shown)] = test
        return [{**test, "id": new_id} for new_id, test in shown.items()]

    def _last_step(self, kind: str) -> int:
        case = self._run.case
        if kind == "script":
            return max(node.lineno for node in analysis.tree_of(case.sources[0].text).body)
        return len(case.checks)

    def _raised(self, raised: Raised) -> Raised:
        """Returns an exception as it is stored: scrubbed, shortened, and without what only finds the run's inputs."""
        chain: list[Raised] = [
            {**cause, "message": shorten(self._scrub(cause["message"]), 200), "output": ""} for cause in raised["chain"]
        ]
        message, half = self._scrub(raised["message"]), _MAX_MESSAGE // 2
        message = message if len(message) <= _MAX_MESSAGE else f"{message[:half]}\n{message[-half:]}"
        frames = self._frames(raised["frames"])
        return {**raised, "message": message, "chain": chain, "frames": frames, "output": "", "search_path": []}

    def _frames(self, frames: Sequence[Frame]) -> list[Frame]:
        """Keeps each of the user's frames, at the start of its statement, and the last of each stretch in a library."""
        kept: list[Frame] = []
        for owner, file, line in frames:
            if owner == USER:
                with suppress(OSError):
                    line = analysis.statement_start(self._locate(file).read_text("utf-8", "replace"), line or 0)
            elif kept and kept[-1][0] == owner:
                kept.pop()
            kept.append((owner, file, line or 0))
        own = next((index for index, frame in enumerate(kept) if frame[0] == USER), 0)
        return kept[own:-1][: _MAX_FRAMES - 1] + kept[-1:]

    def _timed_whole(self, kind: str, process: ProcessExit) -> dict[str, object]:
        """Returns the metrics of a command or a file of tests, which is timed as a whole."""
        if not self._run.measure or kind not in ("command", "pytest"):
            return {}
        seconds, importing = round(process.seconds, 4), round(import_seconds(process.events), 4)
        return {"samples": [seconds], "first_call": seconds, "import": importing, "loops": 1}

    def _scrubbed(self, fields: Mapping[str, object], are_notes: bool = False) -> dict[str, object]:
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
        cleaned: dict[str, object] = clean(json.loads(json.dumps(fields), parse_constant=str))
        return cleaned


def _without_blanks(value: Any) -> Any:
    """Drops the empty fields. A test's exit status stays even if it is 0: it says that the process ended there."""
    if isinstance(value, dict):
        return {
            key: _without_blanks(item) for key, item in value.items() if item or (key == "status" and "id" in value)
        }
    return list(map(_without_blanks, value)) if isinstance(value, list) else value


def _frames_in(stacks: str) -> list[Frame]:
    """Returns the frames of the last thread that was in the user's code, outermost first.

    faulthandler lists the main thread last, and the innermost call first.
    """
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


def _evidence(process: ProcessExit, scrub: Scrubber) -> str:
    """Returns the end of a failed run's output. It is scrubbed before it is cut: half a secret would go unnoticed."""
    if process.latest.get("raised", {}).get("type") == "CheckFailed":
        return ""
    rows = _meaningful((process.latest.get("runner") == "pytest" and process.stdout_tail) or process.stderr_tail)
    rows = [*rows[-3:], *_meaningful(process.stacks)[:6]] if process.stacks else rows[-12:]
    return "\n".join(shorten(re.sub(r"0x[0-9a-f]{8,}", "0x", scrub(row)), 240) for row in rows)
