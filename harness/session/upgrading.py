"""The question about a whole project."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from packaging.version import Version

from harness.answers.findings import UncheckedCode
from harness.answers.upgrade import Upgrade
from harness.atlas import api
from harness.envs.cache import open_cache
from harness.errors import InputError
from harness.files import write_json
from harness.jobs.upgrade_models import with_models
from harness.jobs.upgrade_reading import Reading, pinned_release
from harness.jobs.upgrade_running import Running
from harness.model import Wish, Wishes, digest
from harness.progress import Progress
from harness.releases import selector
from harness.releases.catalogue import Catalogue
from harness.scan.sources import own_files
from harness.scan.uses import LEGACY_ON
from harness.session import parsing
from harness.session.base import SessionBase
from harness.session.options import Options, StrPath
from harness.session.workbench import choice_of
from harness.targets.from_command import load_command
from harness.targets.project.reading import as_written, from_path
from harness.targets.requirements import checked_requirement, without_tensorflow


class Upgrading(SessionBase):
    def upgrade(
        self,
        path: StrPath = ".",
        *,
        to: str,
        from_: str = "",
        static: bool = False,
        check: bool = False,
        sarif: StrPath | None = None,
        github: bool = False,
        switches: bool = True,
        **options: Unpack[Options],
    ) -> Upgrade:
        """List all that moving a project to another release breaks, by file and line. The project is not changed."""
        own = {"to": to, "from_": from_, "static": static, "check": check, "sarif": sarif, "github": github}
        command = self._command("upgrade", [path or "."], options, own | {"switches": switches})
        given: Mapping[str, Any] = command.shared
        if not (project := Path(path).expanduser()).exists():
            raise InputError(f"There is no {project}.", "Name the project's folder, or one of its files.")
        if static and command.command:
            raise InputError("--static runs nothing.", "Leave out either it or the command.")
        shown, project = project if project.is_dir() else project.parent, project.resolve()
        folder = project if project.is_dir() else project.parent
        with self._working() as progress:
            wishes = _wishes(folder, given)
            after = _release(to)
            before = _release(from_) if from_ else pinned_release(wishes, api.shipped().releases, after, progress)
            if Version(before) > Version(after):
                raise InputError(f"{after} is older than {before}.", "For a downgrade, use `compare`.")
            is_legacy = any(f"TF_USE_LEGACY_KERAS={value}" in given["env"] for value in LEGACY_ON)
            reading = Reading(project, without_tensorflow(wishes, []), (before, after), is_legacy, progress)
            answer = replace(reading.answer(), notices=tuple(progress.notices))
            if not static:
                argv = command.command or _test_command(project, progress)
                scenarios = [load_command(argv, folder, choice_of(given))] if argv else []
                # The project's own folder is left as it is.
                results = given["results"] or open_cache().root / "resolutions" / "results" / digest(str(folder))
                with self._bench(replace(command, shared={**given, "results": results}), scenarios, progress) as bench:
                    releases = bench.catalogue.installable
                    answer = with_models(bench.measurer, bench.devices, releases, project, reading, answer)
                    if scenarios:
                        running = Running(bench.measurer, reading, bench.trial(after), releases, switches)
                        answer = running.added_to(answer)
                    answer = bench.with_provenance(answer)
            answer = replace(answer, path=shown.as_posix(), path_in_repository=_in_repository(folder, shown))
            answer = replace(_with_unread(answer, reading), check=check, github=github, command=str(command))
            if sarif:
                write_json(Path(sarif), answer.to_sarif())
            return answer


def _with_unread(answer: Upgrade, reading: Reading) -> Upgrade:
    unread = [UncheckedCode(file, None, reason) for file, reason in answer.skipped.items()]
    if not (reading.is_indexed or answer.ran):
        unread.append(UncheckedCode("", None, f"the API index lacks {answer.to}, and no code was run"))
    return replace(answer, unchecked=(*unread, *answer.unchecked))


def _in_repository(folder: Path, as_typed: Path) -> str:
    tops = [*(one for one in (folder, *folder.parents) if (one / ".git").exists()), Path.cwd().resolve()]
    return (folder.relative_to(tops[0]) if folder.is_relative_to(tops[0]) else as_typed).as_posix()


def _release(text: object) -> str:
    """The index is asked only about a release that the API index lacks."""
    word = parsing.text_of(text)
    return selector.find_version(word, api.shipped().releases) or selector.one(word, Catalogue(open_cache().root))


def _wishes(folder: Path, given: Mapping[str, Any]) -> Wishes:
    choice = choice_of(given)
    wishes = as_written(folder, choice, False, [])
    for path in given["requirements"]:
        more = from_path(Path(path), choice.sections, [], folder)
        wishes = wishes.without({wish.name for wish in more.lines}) + more
    try:
        named = tuple(Wish(checked_requirement(text), "--with") for text in given["with_"])
    except ValueError as error:
        raise InputError(str(error)) from None
    return wishes.without({wish.name for wish in named}) + Wishes(named, python=parsing.python(given["python"]))


def _test_command(project: Path, progress: Progress) -> list[str]:
    if any(file.match("test_*.py") or file.match("*_test.py") for file in own_files(project)):
        return ["pytest", *[project.name] * project.is_file()]
    progress.warn("No tests were found, so no code is run. To run some, end with: -- python train.py")
    return []
