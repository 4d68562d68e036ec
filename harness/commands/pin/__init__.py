"""`pin`: finds the smallest change with which every target passes."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from harness.commands.common.call import Call
from harness.commands.common.flags import (
    BadIf,
    Flag,
    Match,
    MetricName,
    MinEffect,
    StrPath,
    Switches,
    Targets,
    Words,
)
from harness.commands.common.settings import Options
from harness.commands.common.words import each
from harness.errors import InputError
from harness.model import MIN_EFFECT

if TYPE_CHECKING:
    from harness.commands.pin.answer import Pin


def pin(
    call: Call,
    *targets: Targets,
    near: Annotated[str, Flag("V", "The release you have or want.  [default: the newest]")] = "",
    tf: Annotated[Words, Flag("RELEASES", "Choose only among these, such as '>=2.15'.")] = "",
    newest: Annotated[bool, Flag(help="Take the newest that passes, not the nearest.")] = False,
    output: Annotated[StrPath | None, Flag("FILE", "[default: requirements.txt under --reports]")] = None,
    match: Match = "",
    bad_if: BadIf = None,
    metric: MetricName = "",
    good: Annotated[str, Flag("V", "With --metric: be no worse than this release.")] = "",
    min_effect: MinEffect = MIN_EFFECT,
    switches: Switches = True,
    **options: Unpack[Options],
) -> "Pin":
    """Find the smallest change with which all targets pass, and write its requirements.

    That is no change, a switch, another version of one package, or else the nearest other release.
    """
    from harness.commands.common import parsing
    from harness.commands.common.workbench import Workbench, measure
    from harness.commands.pin import search
    from harness.commands.pin.answer import Pin
    from harness.targets.requirements import projects_python

    criteria, gauge = parsing.criteria(match, bad_if), parsing.gauge(metric, min_effect)
    if not (each(targets) or call.settings.command):
        raise InputError("Name the targets that must pass.", "Give scenarios, scripts, or a command after '--'.")
    if good and not gauge:
        raise InputError("--good applies to --metric.", "Use --near for the release to stay close to.")

    def job(bench: Workbench) -> Pin:
        path, allowed = Path(output or bench.reports / "requirements.txt"), bench.releases(tf or "all")
        search.refuse_to_overwrite(path)
        bench.settle_references()
        request = search.PinRequest(
            near=bench.release(near) if near else allowed[-1],
            allowed=allowed,
            python=bench.scenario.primary.spec.python or projects_python(bench.scenario.primary.spec.declared),
            newest=newest or not near,
            criteria=criteria,
            gauge=gauge,
            baseline=bench.release(good) if good else None,
            try_switches=switches,
            output=path,
        )
        return search.pin(bench, request)

    return measure(call, targets, Pin, job, timed=bool(gauge))
