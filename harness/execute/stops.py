"""Finds what the guard kept from a run: a write, an installer, or a file that could be neither copied nor linked.

A failure that follows from one of these says nothing about the release.
"""

import fnmatch
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.execute.guard import Guard
from harness.execute.used_files import paths_in_errors
from harness.execute.watch import ProcessExit, errors_in
from harness.execute.workspace import RunWorkspace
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
    """A place of the user's that the target names in full, and that nothing could stop it from changing."""
    if workspace.guard is not Guard.COPIES:
        return None
    places = (place.resolve() for place in named_places(case, in_home_too=False))
    return next((one for one in places if os.access(one, os.W_OK) and not workspace.is_shared(one)), None)


def stopped(workspace: RunWorkspace, endings: Sequence[ProcessExit]) -> dict[str, str]:
    """The first thing that was stopped: an `installer`, a `write` to a path, or one known by what was `said`."""
    events = [event for ending in endings for event in ending.events]
    for event in events:
        if event["event"] == "installer_stopped":
            return {"installer": event["name"]}
        if event["event"] == "write_stopped":
            return {"write": event["path"]}
        # Python refuses to delete a tree by way of a link, and by hand there would be none.
        if event.get("how") == "delete" and workspace.locate(event["path"]) in workspace.mirror.links:
            return {"write": str(workspace.real(Path(event["path"])))}
    if refusal := _REFUSALS.get(workspace.guard):
        errors = [error for ending in endings for error in errors_in(ending)]
        own_words = [error["message"] for error in errors if error.get("is_users_own") and error["message"]]
        texts = [f"{error['message']}\n{error.get('output', '')}" for error in errors]
        texts += [text for ending in endings for text in (ending.stderr_tail, ending.stdout_tail)]
        for line in (line for text in texts for line in text.splitlines()):
            if re.search(refusal, line) and not any(words in line for words in own_words):
                return {"said": line.strip()}
    return {}


def withheld_but_needed(case: Case, workspace: RunWorkspace, endings: Sequence[ProcessExit]) -> Path | None:
    """A file or folder that the user has, and that the run went without."""
    if not (withheld := workspace.mirror.withheld):
        return None
    reached = {one for path in _reached(case, workspace, endings) for one in (path, *path.parents)}
    patterns = [str(path) for path in reached if re.search(r"[*?]", path.name)]
    needed = {one for one in withheld if one in reached or any(fnmatch.fnmatch(str(one), p) for p in patterns)}
    # A folder that was listed seemed to hold less than it does.
    listed = {_resolved(event["path"]) for ending in endings for event in ending.all("file") if event["how"] == "list"}
    needed |= {one for one in withheld if one.parent in listed and not is_a_tools_folder(workspace.real(one))}
    said = [ending.stderr_tail for ending in endings]
    said += [error.get("output", "") for ending in endings for error in errors_in(ending)]
    if any("not a git repository" in text for text in said):
        needed |= {one for one in withheld if one.name == ".git"}
    return min(map(workspace.real, needed), default=None)


def _reached(case: Case, workspace: RunWorkspace, endings: Sequence[ProcessExit]) -> Iterator[Path]:
    """Native code's reads show only in the paths that the target names, and in the error that follows."""
    yield from (_resolved(event["path"]) for ending in endings for event in ending.all("file"))
    yield from map(_resolved, paths_in_errors(workspace, endings))
    if case.kind != "command":
        yield from (_resolved(workspace.cwd / name) for name in case.files)


def _resolved(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def thrown_away(workspace: RunWorkspace) -> list[Path]:
    """The files that a run in the user's own folder wrote outside it, which the overlay took."""
    written = (place for place in workspace.mirror.files() if place.stat().st_size)
    return sorted(map(workspace.mirror.real, written))
