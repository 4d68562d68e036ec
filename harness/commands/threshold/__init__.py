"""`threshold`: searches a parameter's values on one release."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Unpack

from harness.commands.common.call import Call
from harness.commands.common.flags import BadIf, Flag, Match, Target
from harness.commands.common.settings import Options
from harness.commands.common.words import pair, positive
from harness.errors import InputError

if TYPE_CHECKING:
    from harness.commands.threshold.answer import Threshold


def threshold(
    call: Call,
    target: Target = "",
    *,
    param: Annotated[str, Flag("NAME", "A scenario's parameter, or a script's top-level constant.")],
    range: Annotated[Sequence[float | str], Flag("LO HI", "Whole numbers search whole numbers.", "two")],
    tf: Annotated[str, Flag("V", "The release to run on.  [default: latest]")] = "",
    precision: Annotated[float, Flag("FRACTION", "Relative, for real numbers.")] = 0.005,
    match: Match = "",
    bad_if: BadIf = None,
    **options: Unpack[Options],
) -> "Threshold":
    """Find the value of a parameter at which the verdict flips."""
    from harness.commands.common import parsing
    from harness.commands.common.workbench import Workbench, measure
    from harness.commands.threshold import search
    from harness.commands.threshold.answer import Threshold

    criteria = parsing.criteria(match, bad_if)
    low, high = sorted(map(search.number, pair("--range", range)))
    positive("--precision", precision)
    if low == high:
        raise InputError("--range needs two different values.", "Write --range LO HI.")

    def job(bench: Workbench) -> Threshold:
        trial = bench.trial(bench.release(tf or "latest"))
        return search.threshold(bench.measurer, trial, param, (low, high), criteria, precision)

    return measure(call, target, Threshold, job, single=True)
