"""Takes a project through each check: its code is read, its saved models are loaded, and its tests are run."""

from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from harness.atlas import api
from harness.commands.common.call import Call
from harness.commands.common.preparing import named_requirements, project_choice
from harness.commands.common.settings import Settings
from harness.commands.common.words import text_of
from harness.commands.common.workbench import workbench
from harness.commands.upgrade.answer import Upgrade
from harness.commands.upgrade.findings import UncheckedCode
from harness.commands.upgrade.models import with_models
from harness.commands.upgrade.reading import StaticCheck, pinned_release
from harness.commands.upgrade.running import RunningCheck
from harness.envs.cache import open_cache
from harness.errors import InputError
from harness.model import RequirementLine, Requirements, digest
from harness.progress import Progress
from harness.releases import selector
from harness.releases.catalogue import Catalogue
from harness.scan.sources import own_files
from harness.scan.uses import LEGACY_ON
from harness.targets.from_command import load_command
from harness.targets.project.reading import as_written, from_path
from harness.targets.requirements import without_tensorflow


def check(call: Call, named: Path, from_: str, to: str, *, static: bool, try_switches: bool) -> Upgrade:
    """Checks the project at `named`, which is its folder or one of its files."""
    settings, progress = call.settings, call.progress
    shown, project = named if named.is_dir() else named.parent, named.resolve()
    folder = project if project.is_dir() else project.parent
    declared = _requirements(folder, settings)
    after = _release(to)
    before = _release(from_) if from_ else pinned_release(declared, api.shipped().releases, after, progress)
    if Version(before) > Version(after):
        raise InputError(f"{after} is older than {before}.", "For a downgrade, use `compare`.")
    is_legacy = any(f"TF_USE_LEGACY_KERAS={value}" in settings.env for value in LEGACY_ON)
    reading = StaticCheck(project, without_tensorflow(declared, []), (before, after), is_legacy, progress)
    answer = replace(reading.answer(), notices=tuple(progress.notices))
    if not static:
        argv = settings.command or _test_command(project, progress)
        scenarios = [load_command(argv, folder, project_choice(settings))] if argv else []
        # The project's own folder is left as it is.
        results = settings.results or open_cache().root / "resolutions" / "results" / digest(str(folder))
        with workbench(replace(call, settings=replace(settings, results=results)), scenarios) as bench:
            answer = with_models(bench, project, reading, answer)
            if scenarios:
                answer = RunningCheck(bench, reading, bench.trial(after), try_switches).added_to(answer)
            answer = bench.with_provenance(answer)
    answer = replace(answer, path=shown.as_posix(), path_in_repository=_in_repository(folder, shown))
    return _with_unread(answer, reading)


def _with_unread(answer: Upgrade, reading: StaticCheck) -> Upgrade:
    unread = [UncheckedCode(file, None, reason) for file, reason in answer.skipped.items()]
    if not (reading.is_indexed or answer.ran):
        unread.append(UncheckedCode("", None, f"the API index lacks {answer.to}, and no code was run"))
    return replace(answer, unchecked=(*unread, *answer.unchecked))


def _in_repository(folder: Path, as_typed: Path) -> str:
    """Returns the project's path from the top of its repository, or else from the current folder."""
    tops = [*(top for top in (folder, *folder.parents) if (top / ".git").exists()), Path.cwd().resolve()]
    return (folder.relative_to(tops[0]) if folder.is_relative_to(tops[0]) else as_typed).as_posix()


def _release(text: str) -> str:
    """Finds the release that was meant. The package index is asked only about one that the API index lacks."""
    word = text_of(text)
    return selector.find_version(word, api.shipped().releases) or selector.one(word, Catalogue(open_cache().root))


def _requirements(folder: Path, settings: Settings) -> Requirements:
    """Returns what the project declares, overridden by --requirements and then by --with."""
    declared = as_written(folder, project_choice(settings), False, [])
    for path in settings.requirements:
        more = from_path(path, settings.sections, [], folder)
        declared = declared.without({line.name for line in more.lines}) + more
    named = tuple(RequirementLine(text, "--with") for text in named_requirements(settings))
    return declared.without({line.name for line in named}) + Requirements(named, python=settings.python)


def _test_command(project: Path, progress: Progress) -> list[str]:
    if any(file.match("test_*.py") or file.match("*_test.py") for file in own_files(project)):
        return ["pytest", project.name] if project.is_file() else ["pytest"]
    progress.warn("No tests were found, so no code is run. To run some, end with: -- python train.py")
    return []
