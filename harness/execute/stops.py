"""Finds what the guard kept from a run: a write, an installer, or a file that could be neither copied nor linked.

A failure that follows from one of these says nothing about the release.
"""

import fnmatch
import os
import re
from collections.abc import Sequence
from pathlib import Path

from harness.execute.guard import Guard
from harness.execute.used_files import paths_in_errors
from harness.execute.watch import ProcessExit, errors_in, events_in
from harness.execute.workspace import RunWorkspace
from harness.judge.facts import StoppedByGuard
from harness.targets.case import Case
from harness.targets.named_places import named_places
from harness.targets.nearby import is_a_tools_folder

# Native code and other programs say only in words that the kernel refused them. Runs get the C locale's words.
_EVERY_GUARDS = "Invalid cross-device link|attempt to write a readonly database|unable to open database file"
_REFUSALS = {
    Guard.OVERLAY: f"Read-only file system|Value too large for defined data type|resource busy|{_EVERY_GUARDS}",
    Guard.LANDLOCK: f"Permission denied|{_EVERY_GUARDS}",
}


def within_reach(case: Case, workspace: RunWorkspace) -> Path | None:
    """Returns a place of the user's that the target names in full, if no guard could keep the run from changing it."""
    if workspace.guard is not Guard.COPIES:
        return None
    places = (place.resolve() for place in named_places(case, in_home_too=False))
    return next((place for place in places if os.access(place, os.W_OK) and not workspace.is_shared(place)), None)


def stopped(workspace: RunWorkspace, exits: Sequence[ProcessExit]) -> StoppedByGuard:
    """Returns the first thing that the guard stopped, if any."""
    for event in events_in(exits):
        if event.get("event") == "installer_stopped":
            return {"installer": event["name"]}
        if "write_stopped" in event:
            return {"write": event["write_stopped"]}
        if "file" in event:
            how, path = event["file"]
            # Python refuses to delete a tree by way of a link, and by hand there would be none.
            if how == "delete" and workspace.locate(path) in workspace.mirror.links:
                return {"write": str(workspace.real(Path(path)))}
    if refusal := _REFUSALS.get(workspace.guard):
        errors = list(errors_in(exits))
        own_words = [error["message"] for error in errors if error["is_users_own"] and error["message"]]
        texts = [f"{error['message']}\n{error['output']}" for error in errors]
        texts += [text for process in exits for text in (process.stderr_tail, process.stdout_tail)]
        for line in (line for text in texts for line in text.splitlines()):
            if re.search(refusal, line) and not any(words in line for words in own_words):
                return {"said": line.strip()}
    return {}


def withheld_but_needed(case: Case, workspace: RunWorkspace, exits: Sequence[ProcessExit]) -> Path | None:
    """Returns a file or folder of the user's that the run looked for and was not given."""
    if not (withheld := workspace.mirror.withheld):
        return None
    used = [event["file"] for event in events_in(exits) if "file" in event]
    # Native code's reads show only in the paths that the target names, and in the error that follows.
    named = [workspace.cwd / name for name in case.files if case.kind != "command"]
    paths = map(_resolved, [*(Path(path) for _, path in used), *paths_in_errors(workspace, exits), *named])
    reached = {place for path in paths for place in (path, *path.parents)}
    patterns = [str(path) for path in reached if re.search(r"[*?]", path.name)]
    needed = withheld & reached
    needed |= {place for place in withheld if any(fnmatch.fnmatch(str(place), pattern) for pattern in patterns)}
    # A folder that was listed seemed to hold less than it does.
    listed = {_resolved(path) for how, path in used if how == "list"}
    needed |= {place for place in withheld if place.parent in listed and not is_a_tools_folder(workspace.real(place))}
    said = [*(process.stderr_tail for process in exits), *(error["output"] for error in errors_in(exits))]
    if any("not a git repository" in text for text in said):
        needed |= {place for place in withheld if place.name == ".git"}
    return min(map(workspace.real, needed), default=None)


def _resolved(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def thrown_away(workspace: RunWorkspace) -> list[Path]:
    """Returns the files that a run in the user's own folder wrote outside it, which the overlay took."""
    written = (place for place in workspace.mirror.files() if place.stat().st_size)
    return sorted(map(workspace.mirror.real, written))
