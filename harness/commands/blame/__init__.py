"""`blame`: exchanges packages between two environments."""

from typing import TYPE_CHECKING, Unpack

from harness.commands.common.call import Call
from harness.commands.common.flags import (
    BadIf,
    Between,
    FixedRelease,
    Match,
    MetricName,
    MinEffect,
    Switches,
    Target,
)
from harness.commands.common.settings import Options
from harness.commands.common.words import pair, text_of
from harness.model import MIN_EFFECT

if TYPE_CHECKING:
    from harness.commands.blame.answer import Blame


def blame(
    call: Call,
    target: Target = "",
    *,
    between: Between,
    tf: FixedRelease = "",
    match: Match = "",
    bad_if: BadIf = None,
    metric: MetricName = "",
    min_effect: MinEffect = MIN_EFFECT,
    switches: Switches = True,
    **options: Unpack[Options],
) -> "Blame":
    """Find which package causes a difference, and which of its versions."""
    from harness.commands.blame import search
    from harness.commands.blame.answer import Blame
    from harness.commands.common import parsing
    from harness.commands.common.workbench import Workbench, measure

    criteria, gauge = parsing.criteria(match, bad_if), parsing.gauge(metric, min_effect)
    first, second = map(text_of, pair("--between", between))

    def job(bench: Workbench) -> Blame:
        bench.settle_references()
        ends = bench.sides((first, second), tf)
        bench.measurer.describe(bench.scenario)
        return search.blame(bench, search.BlameRequest(ends, (first, second), criteria, gauge, switches))

    return measure(call, target, Blame, job, single=True, timed=bool(gauge))
