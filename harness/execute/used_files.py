"""Finds what a run depended on, beyond the files in its case's hash."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.execute.watch import ProcessExit, errors_in, events_in
from harness.execute.workspace import RunWorkspace
from harness.files import UNREAD
from harness.targets import inputs
from harness.targets.case import Case
from harness.targets.named_places import named_places

_SUFFIXES = {"read": "", "probe": "?", "list": "/"}
_MAX_PATHS_IN_ERRORS = 20


def inputs_of(case: Case, workspace: RunWorkspace, exits: Sequence[ProcessExit], passed: bool) -> dict[str, str]:
    folder = case.folder.resolve()
    hashed = {*case.files, *(source.name for source in case.sources)}
    # Data outside the copies may be read by native code, unseen. So all below a path that the target names counts.
    named = [(path, "/**" if path.is_dir() else "") for path in named_places(case)]
    used = [*_reported(workspace, exits), *_accessed(workspace, folder), *named]
    keys = {key + suffix for path, suffix in used if (key := inputs.key_of(path, folder)) not in hashed}
    keys |= {inputs.PROGRAM + event["program"] for event in events_in(exits) if "program" in event}
    if inputs.untracked(case, workspace.mirror.nearby):
        keys.add(inputs.UNTRACKED)
    if not passed:
        keys |= _what_may_be_lacking(case, workspace, exits)
    return inputs.Inputs(case, workspace.mirror.nearby).states(keys)


def _what_may_be_lacking(case: Case, workspace: RunWorkspace, exits: Sequence[ProcessExit]) -> set[str]:
    """Returns the inputs that could mend a failure. Native code does not say what it looks for, so any new file may."""
    folder = case.folder.resolve()
    named = (workspace.real(path) for path in paths_in_errors(workspace, exits) if not workspace.is_ours(path))
    # New sources do not count among the names nearby, and neither does anything far away.
    absent = [
        path
        for path in dict.fromkeys(named)
        if not os.path.exists(path) and (not path.is_relative_to(folder) or path.suffix in inputs.SOURCES)
    ]
    keys = {inputs.NAMES, *(f"{inputs.key_of(path, folder)}?" for path in absent[:_MAX_PATHS_IN_ERRORS])}
    if case.kind == "command" or any("started_programs" in event for event in events_in(exits)):
        keys.add(inputs.PROGRAMS)
    return keys


def paths_in_errors(workspace: RunWorkspace, exits: Sequence[ProcessExit]) -> Iterator[Path]:
    """Yields each word that could be a path, in the exceptions or, where a process failed, in its last lines."""
    texts = [f"{error['message']} {error['output']}" for error in errors_in(exits)]
    texts += [line for process in exits if process.status for line in process.stderr_tail.splitlines()[-12:]]
    for text in texts:
        quoted = [name for pair in re.findall(r"'([^'\n]+)'|\"([^\"\n]+)\"", text) for name in pair]
        for word in (*quoted, *re.findall(r"[^\s'\";,()<>\[\]{}=`]+", text)):
            word = word.rstrip(".:")
            # A colon belongs to a device, an address or a line number, unless it follows a Windows drive.
            is_no_path = re.search(r":(?![/\\]\w)|[\0\n]", word) or len(word) >= 300
            if re.search(r"[/\\]|\w\.[A-Za-z]", word) and not is_no_path:
                yield Path(os.path.normpath(workspace.cwd / word))


def _reported(workspace: RunWorkspace, exits: Sequence[ProcessExit]) -> Iterator[tuple[Path, str]]:
    """Yields the files that Python code used, and each place where a module that was missing could be put."""
    for how, path in (event["file"] for event in events_in(exits) if "file" in event):
        if how in _SUFFIXES and not workspace.is_ours(Path(path)):
            yield workspace.real(Path(path)), _SUFFIXES[how]
    for error in errors_in(exits):
        if (missing := error.get("missing")) and missing["kind"] == "module":
            *package, name = missing["name"].split(".")
            for folder in (".", *error["search_path"]):
                module = workspace.real(workspace.cwd / folder).joinpath(*package, name)
                yield from ((module, "?"), (module.with_name(f"{name}.py"), "?"))


def _accessed(workspace: RunWorkspace, folder: Path) -> Iterator[tuple[Path, str]]:
    """Yields the files whose access times moved, which shows what native code and other programs read too."""
    keeps_access_times = workspace.job.stat().st_atime > UNREAD + 2
    for path in workspace.mirror.accessed(keeps_access_times):
        # Python lists the script's own folder to import from it.
        if not folder.is_relative_to(path):
            yield path, "/" if path.is_dir() else ""
