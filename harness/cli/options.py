"""The flags that commands share."""

import functools
import importlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option
from typer.models import ArgumentInfo

from harness.errors import Interrupted
from harness.model import Device

if TYPE_CHECKING:
    from harness.progress import Listener

Target = Annotated[str, Argument(metavar="TARGET", show_default=False)]
Targets = Annotated[list[str] | None, Argument(metavar="[TARGET]...", show_default=False)]
Results = Annotated[Path | None, Option(metavar="DIR", help="Where results are kept.  [default: results]")]
Reports = Annotated[Path | None, Option(metavar="DIR", help="Where reports are written.  [default: reports]")]
Releases = Annotated[
    str, Option("--tf", metavar="RELEASES", help="Versions with commas between, a range, minors, all or latest.")
]
Between = Annotated[tuple[str, str], Option(metavar="A B", help="Each a release, a date, a freeze, a lock or a venv.")]
FixedRelease = Annotated[str, Option("--tf", metavar="V", help="With dates: keep this release on both.")]
Match = Annotated[str, Option(metavar="REGEX", help="Follow only failures that match. Others have no verdict.")]
BadIf = Annotated[list[str] | None, Option(metavar="OUTCOME", help="Count only these outcomes as bad.")]
MetricName = Annotated[
    str, Option("--metric", metavar="time|memory", help="Compare this, not verdicts. Also: peak, first_call, import.")
]
MinEffect = Annotated[float, Option(metavar="FRACTION", help="The smallest change in a metric that counts.")]
Switches = Annotated[bool, Option(help="Try the settings that can stand in for a downgrade.")]
_PART_OF_A_SESSION = {"run": "Running", "matrix": "Running", "bisect": "Searching"}


@dataclass(frozen=True)
class Invocation:
    # What followed '--'.
    command: list[str]
    on_event: "Listener"


def _measuring_flags(
    device: Annotated[Device | None, Option(case_sensitive=False, help="Default: the target's, where present.")] = None,
    with_: Annotated[list[str] | None, Option("--with", metavar="REQUIREMENT", help="Also install this.")] = None,
    requirements: Annotated[
        list[Path] | None,
        Option(
            "--requirements", "-r", metavar="FILE", help="Also install these: requirements, a lock or an environment."
        ),
    ] = None,
    extra: Annotated[list[str] | None, Option(metavar="NAME", help="Install this extra of the project.")] = None,
    group: Annotated[list[str] | None, Option(metavar="NAME", help="Install this dependency group.")] = None,
    keep_pins: Annotated[bool, Option("--keep-pins", help="Never move a pin of the project's.")] = False,
    no_project: Annotated[bool, Option("--no-project", help="Do not read the project's requirements.")] = False,
    python: Annotated[str, Option(metavar="X.Y", help="Use this Python on every release.")] = "",
    as_of: Annotated[
        str, Option(metavar="DATE|today", help="Resolve dependencies as of then, not the release's day.")
    ] = "",
    env: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Set a variable; NAME alone passes yours.")
    ] = None,
    set: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="Give a parameter a value.")] = None,
    same_as: Annotated[str, Option(metavar="V", help="Numbers must be the same as on this release.")] = "",
    rtol: Annotated[float | None, Option(help="Relative tolerance for --same-as.  [default: 1e-4]")] = None,
    atol: Annotated[float | None, Option(help="Absolute tolerance for --same-as.  [default: 1e-6]")] = None,
    writer: Annotated[str, Option(metavar="V", help="Run a scenario's 'write' step on this release.")] = "",
    bad_output: Annotated[str, Option(metavar="REGEX", help="A run that prints a match of this is wrong.")] = "",
    share: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Give runs this file or folder itself. They can change it.")
    ] = None,
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="Time limit for each run.")] = None,
    memory: Annotated[float | None, Option(metavar="GB", help="Memory limit for each run.")] = None,
    results: Results = None,
    reports: Reports = None,
    rerun: Annotated[bool, Option("--rerun", help="Measure again, even where a result is stored.")] = False,
    jobs: Annotated[int | None, Option(min=1, metavar="N", help="Runs at a time.  [default: the cores]")] = None,
    scheduler: Annotated[str, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = "",
) -> None: ...


def _output_flags(
    json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    markdown: Annotated[bool, Option("--markdown", help="Print Markdown, to paste into a bug report.")] = False,
) -> None: ...


def calling_a_session(declared: Callable[..., None], measures: bool) -> Callable[..., object]:
    """A command whose flags are those of `declared`, and which calls the Session method of the same name."""
    groups = (declared, _measuring_flags, _output_flags) if measures else (declared, _output_flags)
    flags = [flag for group in groups for flag in inspect.signature(group).parameters.values()]
    positional = [flag.name for flag in flags if isinstance(flag.annotation.__metadata__[0], ArgumentInfo)]

    @functools.wraps(declared)
    def call(context: typer.Context, json: bool, markdown: bool, **given: Any) -> object:
        values = (value for name in positional if (value := given.pop(name)) is not None)
        arguments = [one for value in values for one in (value if isinstance(value, list) else [value])]
        given |= {"command": context.obj.command} if measures else {}
        name = declared.__name__.rstrip("_")
        # Imported only now, and no more than the command needs, to keep --help and reused answers quick.
        if name == "known":
            from harness.session.knowing import Knowing

            return Knowing().known(*arguments, **given)
        part = _PART_OF_A_SESSION.get(name, "Session")
        kind = getattr(importlib.import_module(f"harness.session.{part.lower()}"), part)
        try:
            with kind(on_event=context.obj.on_event) as session:
                return getattr(session, name)(*arguments, **given)
        except Interrupted as interrupt:
            # Typer would turn it into a bare exit status.
            return interrupt

    context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)
    parameters = [context, *(flag.replace(kind=inspect.Parameter.KEYWORD_ONLY) for flag in flags)]
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    del call.__wrapped__
    return call
