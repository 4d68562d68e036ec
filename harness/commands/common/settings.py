"""The flags that every command takes if it runs a target: as they are given, and once they are checked."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self, TypedDict

from harness.commands.common.flags import Flag, Paths, ReportsFolder, ResultsFolder, Words, spelling
from harness.commands.common.words import choice, each, pattern, positive, text_of
from harness.errors import InputError, did_you_mean
from harness.model import Device


class Options(TypedDict, total=False):
    """The shared flags, as keywords."""

    device: Annotated[Device | Literal["cpu", "gpu"] | None, Flag("cpu|gpu", "Default: the target's, where present.")]
    with_: Annotated[Words | None, Flag("REQUIREMENT", "Also install this.", "many")]
    requirements: Annotated[
        Paths | None, Flag("FILE", "Also install these: requirements, a lock or an environment.", "many", alias="-r")
    ]
    extra: Annotated[Words | None, Flag("NAME", "Install this extra of the project.", "many")]
    group: Annotated[Words | None, Flag("NAME", "Install this dependency group.", "many")]
    keep_pins: Annotated[bool, Flag(help="Never move a pin of the project's.")]
    no_project: Annotated[bool, Flag(help="Do not read the project's requirements.")]
    python: Annotated[str, Flag("X.Y", "Use this Python on every release.")]
    as_of: Annotated[
        str, Flag("DATE|today|release", "Resolve dependencies as of then. Default: today for upgrade and triage.")
    ]
    env: Annotated[
        Mapping[str, str] | Words | None, Flag("NAME=VALUE", "Set a variable; NAME alone passes yours.", "many")
    ]
    set: Annotated[Mapping[str, object] | Words | None, Flag("NAME=VALUE", "Give a parameter a value.", "many")]
    same_as: Annotated[str, Flag("V", "Numbers must be the same as on this release.")]
    rtol: Annotated[float | None, Flag("FLOAT", "Relative tolerance for --same-as.  [default: 1e-4]")]
    atol: Annotated[float | None, Flag("FLOAT", "Absolute tolerance for --same-as.  [default: 1e-6]")]
    writer: Annotated[str, Flag("V", "Run a scenario's 'write' step on this release.")]
    bad_output: Annotated[str, Flag("REGEX", "A run that prints a match of this is wrong.")]
    share: Annotated[Paths | None, Flag("PATH", "Give runs this file or folder itself. They can change it.", "many")]
    timeout: Annotated[float | None, Flag("SECONDS", "Time limit for each run.")]
    memory: Annotated[float | None, Flag("GB", "Memory limit for each run.")]
    results: ResultsFolder
    reports: ReportsFolder
    rerun: Annotated[bool, Flag(help="Measure again, even where a result is stored.")]
    jobs: Annotated[int | None, Flag("N", "Runs at a time.  [default: the cores]")]
    scheduler: Annotated[str, Flag("ADDRESS", "Run on this Dask cluster.")]
    # What follows '--', which is no flag.
    command: Words | None


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The same flags, each in one form. Those that name a file or a release are looked up when they are used."""

    device: Device | None
    with_: tuple[str, ...]
    requirements: tuple[Path, ...]
    # The project's extras and dependency groups.
    sections: tuple[str, ...]
    keep_pins: bool
    no_project: bool
    python: str
    as_of: str
    env: tuple[str, ...]
    set: tuple[str, ...]
    same_as: str
    rtol: float | None
    atol: float | None
    writer: str
    bad_output: str
    share: tuple[Path, ...]
    timeout: float | None
    memory: float | None
    results: Path | None
    reports: Path | None
    rerun: bool
    jobs: int | None
    scheduler: str
    command: tuple[str, ...]

    @classmethod
    def of(cls, options: Options) -> Self:
        """Checks the options. Raises InputError for the first mistake."""
        _refuse_unusable(options)
        device, command = options.get("device"), options.get("command")
        positive("--jobs", options.get("jobs"))
        return cls(
            device=Device(choice("--device", device.lower(), list(Device))) if device else None,
            with_=each(options.get("with_")),
            requirements=tuple(map(Path, each(options.get("requirements")))),
            sections=each(options.get("extra")) + each(options.get("group")),
            keep_pins=bool(options.get("keep_pins")),
            no_project=bool(options.get("no_project")),
            python=_python(text_of(options.get("python") or "")),
            as_of=text_of(options.get("as_of") or ""),
            env=each(options.get("env")),
            set=each(options.get("set")),
            same_as=text_of(options.get("same_as") or ""),
            rtol=options.get("rtol"),
            atol=options.get("atol"),
            writer=text_of(options.get("writer") or ""),
            bad_output=pattern("--bad-output", text_of(options.get("bad_output") or "")),
            share=tuple(map(Path, each(options.get("share")))),
            timeout=positive("--timeout", options.get("timeout")),
            memory=positive("--memory", options.get("memory")),
            results=Path(results) if (results := options.get("results")) else None,
            reports=Path(reports) if (reports := options.get("reports")) else None,
            rerun=bool(options.get("rerun")),
            jobs=options.get("jobs"),
            scheduler=text_of(options.get("scheduler") or ""),
            command=tuple(shlex.split(command)) if isinstance(command, str) else each(command),
        )


def _refuse_unusable(options: Options) -> None:
    for name, value in options.items():
        if name not in (known := Options.__annotations__):
            raise InputError(f"There is no option '{name}'.", did_you_mean(name, known) or "See docs/python.md.")
        if not isinstance(value, int | float) and any("\0" in word for word in each(value)):
            raise InputError(
                f"A value of '{spelling(name)}' holds a NUL character.", "No program can be given one. Take it out."
            )


def _python(text: str) -> str:
    found = re.fullmatch(r"(?:python)?(3\.\d+)(?:\.\d+)?", text)
    if text and not (found and int(found[1][2:]) >= 7):
        raise InputError(f"--python '{text}' is not a Python that can be used.", "Give 3.7 or later, such as 3.10.")
    return found[1] if found else ""
