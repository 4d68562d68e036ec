"""The flags that commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from harness.cli.present.answer import Answer
from harness.model import Device

Target = Annotated[str, Argument(metavar="TARGET", show_default=False)]
Targets = Annotated[list[str] | None, Argument(metavar="[TARGET]...", show_default=False)]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Results = Annotated[Path, Option(metavar="DIR", help="Where results are kept.")]
Reports = Annotated[Path, Option(metavar="DIR", help="Where reports are written.")]
Releases = Annotated[
    str, Option("--tf", metavar="RELEASES", help="Versions with commas between, a range, minors, all or latest.")
]
Match = Annotated[str, Option(metavar="REGEX", help="Follow only failures that match. Others have no verdict.")]
BadIf = Annotated[
    list[str] | None, Option(metavar="OUTCOME", help="Count only these outcomes as bad, and the rest as good.")
]
MetricName = Annotated[
    str, Option("--metric", metavar="time|memory", help="Compare this, not verdicts. Also: peak, first_call, import.")
]
MinEffect = Annotated[float, Option(metavar="FRACTION", help="The smallest change in a metric that counts.")]
Switches = Annotated[bool, Option(help="Try the settings that can stand in for a downgrade.")]


@dataclass(frozen=True)
class Invocation:
    arguments: list[str]
    # What followed '--'.
    command: list[str]


@dataclass(frozen=True)
class Shared:
    invocation: Invocation
    device: Annotated[Device | None, Option(case_sensitive=False, help="Default: the target's, where present.")] = None
    with_: Annotated[list[str] | None, Option("--with", metavar="REQUIREMENT", help="Also install this.")] = None
    requirements: Annotated[
        list[Path] | None, Option("--requirements", "-r", metavar="FILE", help="Also install these.")
    ] = None
    python: Annotated[str, Option(metavar="X.Y", help="Use this Python on every release.")] = ""
    as_of: Annotated[
        str, Option(metavar="DATE|today", help="Resolve dependencies as of then, not the release's day.")
    ] = ""
    env: Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="Set a variable; NAME alone passes yours.")] = (
        None
    )
    set_: Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Give a parameter a value.")] = None
    same_as: Annotated[str, Option(metavar="V", help="Numbers must be the same as on this release.")] = ""
    rtol: Annotated[float | None, Option(help="Relative tolerance for --same-as.  [default: 1e-4]")] = None
    atol: Annotated[float | None, Option(help="Absolute tolerance for --same-as.  [default: 1e-6]")] = None
    writer: Annotated[str, Option(metavar="V", help="Run a scenario's 'write' step on this release.")] = ""
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="Time limit for each run.")] = None
    memory: Annotated[float | None, Option(metavar="GB", help="Memory limit for each run.")] = None
    results: Results = Path("results")
    reports: Reports = Path("reports")
    rerun: Annotated[bool, Option("--rerun", help="Measure again, even where a result is stored.")] = False
    jobs: Annotated[int | None, Option(min=1, metavar="N", help="Runs at a time.  [default: the cores]")] = None
    scheduler: Annotated[str, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = ""
    json: Json = False


def with_shared_flags(command: Callable[..., Answer]) -> Callable[..., Answer]:
    """Adds Shared's fields to a command's flags, and passes them as its first argument."""
    own = list(inspect.signature(command).parameters.values())[1:]
    shared = list(inspect.signature(Shared).parameters.values())[1:]
    context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)

    @functools.wraps(command)
    def wrapper(context: typer.Context, **given: Any) -> Answer:
        return command(Shared(context.obj, **{flag.name: given.pop(flag.name) for flag in shared}), **given)

    parameters = [context, *(flag.replace(kind=inspect.Parameter.KEYWORD_ONLY) for flag in (*own, *shared))]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    del wrapper.__wrapped__
    return wrapper
