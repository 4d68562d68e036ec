"""What a run depended on, beyond the files in its case's hash."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.execute.watch import ProcessExit, errors_in
from harness.execute.workspace import RunWorkspace
from harness.files import UNREAD
from harness.targets import inputs
from harness.targets.case import Case
from harness.targets.named_places import named_places

_ENDINGS = {"read": "", "probe": "?", "list": "/"}
_MAX_PATHS_IN_ERRORS = 20


def inputs_of(case: Case, workspace: RunWorkspace, endings: Sequence[ProcessExit], passed: bool) -> dict[str, str]:
    folder = case.folder.resolve()
    hashed = {*case.files, *(source.name for source in case.sources)}
    # Data outside the copies may be read by native code, unseen. So all below a path that the target names counts.
    named = [(path, "/**" if path.is_dir() else "") for path in named_places(case)]
    used = [*_reported(workspace, endings), *_accessed(workspace, folder), *named]
    keys = {key + ending for path, ending in used if (key := inputs.key_of(path, folder)) not in hashed}
    keys |= {inputs.PROGRAM + event["name"] for ending in endings for event in ending.all("program")}
    if inputs.untracked(case, workspace.mirror.nearby):
        keys.add(inputs.UNTRACKED)
    if not passed:
        keys |= _what_may_be_lacking(case, workspace, endings)
    return inputs.Inputs(case, workspace.mirror.nearby).states(keys)


def _what_may_be_lacking(case: Case, workspace: RunWorkspace, endings: Sequence[ProcessExit]) -> set[str]:
    """Native code and other programs do not report what they look for, so any new file may mend a failure."""
    folder = case.folder.resolve()
    named = (workspace.real(path) for path in paths_in_errors(workspace, endings) if not workspace.is_ours(path))
    # New sources do not count among the names nearby, and neither does anything far away.
    absent = [
        path
        for path in dict.fromkeys(named)
        if not os.path.exists(path) and (not path.is_relative_to(folder) or path.suffix in inputs.SOURCES)
    ]
    keys = {inputs.NAMES, *(f"{inputs.key_of(path, folder)}?" for path in absent[:_MAX_PATHS_IN_ERRORS])}
    if case.kind == "command" or any(ending.last("started_programs") for ending in endings):
        keys.add(inputs.PROGRAMS)
    return keys


def paths_in_errors(workspace: RunWorkspace, endings: Sequence[ProcessExit]) -> Iterator[Path]:
    """Each word that could be a path, in the exceptions or, where a process failed, in its last lines."""
    texts = [f"{error['message']} {error.get('output', '')}" for ending in endings for error in errors_in(ending)]
    texts += [line for ending in endings if ending.status for line in ending.stderr_tail.splitlines()[-12:]]
    for text in texts:
        quoted = [name for pair in re.findall(r"'([^'\n]+)'|\"([^\"\n]+)\"", text) for name in pair]
        for word in (*quoted, *re.findall(r"[^\s'\";,()<>\[\]{}=`]+", text)):
            word = word.rstrip(".:")
            # A colon belongs to a device, an address or a line number, unless it follows a Windows drive.
            if (
                re.search(r"[/\\]|\w\.[A-Za-z]", word)
                and not re.search(r":(?![/\\]\w)|[\0\n]", word)
                and len(word) < 300
            ):
                yield Path(os.path.normpath(workspace.cwd / word))


def _reported(workspace: RunWorkspace, endings: Sequence[ProcessExit]) -> Iterator[tuple[Path, str]]:
    for event in (event for ending in endings for event in ending.events):
        if event["event"] == "file":
            if event["how"] in _ENDINGS and not workspace.is_ours(Path(event["path"])):
                yield workspace.real(Path(event["path"])), _ENDINGS[event["how"]]
        elif (missing := event.get("raised", {}).get("missing")) and missing["kind"] == "module":
            *package, name = missing["name"].split(".")
            folders = (workspace.cwd / folder for folder in event["raised"].get("search_path", ()))
            for module in (workspace.real(folder).joinpath(*package, name) for folder in (workspace.cwd, *folders)):
                yield from ((module, "?"), (module.with_name(f"{name}.py"), "?"))


def _accessed(workspace: RunWorkspace, folder: Path) -> Iterator[tuple[Path, str]]:
    """By access times, which also show what TensorFlow's own code and other programs read."""
    keeps_access_times = workspace.job.stat().st_atime > UNREAD + 2
    for path in workspace.mirror.accessed(keeps_access_times):
        # Python lists the script's own folder to import from it.
        if not folder.is_relative_to(path):
            yield path, "/" if path.is_dir() else ""
