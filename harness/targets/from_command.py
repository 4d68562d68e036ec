"""A command that is run in a project, as a scenario."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.errors import InputError
from harness.model import EnvironmentSpec, RequirementLine, Requirements, digest
from harness.targets.case import COMMAND_TIMEOUT, Case, Scenario, is_pytest
from harness.targets.case_secrets import shown_words
from harness.targets.named_files import files_below, fingerprints
from harness.targets.project.reading import ProjectChoice, from_project


def load_command(argv: Sequence[str], folder: Path, choice: ProjectChoice) -> Scenario:
    if re.fullmatch(r"python[\d.]*", Path(argv[0]).name):
        # Whichever Python was named, the one that has the release under test is meant.
        argv = ["python", *argv[1:]]
    if argv[0] == "python" and len(argv) > 1 and argv[1].endswith(".py") and not (folder / argv[1]).is_file():
        raise InputError(f"There is no {argv[1]} in {folder}.", "Run tensorbisect from the project's folder.")
    if re.match(r"\w+=", argv[0]):
        raise InputError("The command starts with a variable.", "Pass it as --env NAME=VALUE, before the '--'.")
    notices: list[str] = []
    declared = from_project(folder, choice, is_pytest(argv) or "unittest" in argv[:3], notices)
    declared += Requirements((RequirementLine("pytest"),) if is_pytest(argv) else ())
    shown = shown_words(argv)
    stems = [Path(word).stem for word in shown[:3] if not word.startswith("-")]
    name = re.sub(r"\W+", "_", "_".join(stems))[:60] + "_" + digest(list(argv))[:6]
    case = Case(
        name,
        "command",
        folder,
        command=tuple(argv),
        files=fingerprints(_project_files(folder), folder),
        spec=EnvironmentSpec(declared=declared),
        timeout=COMMAND_TIMEOUT,
    )
    title = shlex.join(Path(word).name if os.path.isabs(word) else word for word in shown)
    return Scenario(name, (case,), title=title, reference=("--", *shown), notices=tuple(notices))


def _project_files(folder: Path) -> Iterator[Path]:
    ignored = ignored_by_git(folder)
    for path in files_below(folder):
        relative = path.relative_to(folder)
        if not ignored.intersection((relative, *relative.parents)):
            yield path


def ignored_by_git(folder: Path) -> set[Path]:
    if not shutil.which("git"):
        return set()
    listing = ["git", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    names = subprocess.run(listing, cwd=folder, capture_output=True, check=False).stdout.split(b"\0")
    # A project that lies wholly in an ignored folder is listed as "./".
    return {Path(os.fsdecode(name)) for name in names} - {Path()}
