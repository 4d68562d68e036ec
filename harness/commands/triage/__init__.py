"""`triage`: tries a bug report."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Unpack

from harness.commands.common.call import Call
from harness.commands.common.flags import BadIf, Flag, Match, Target
from harness.commands.common.settings import Options

if TYPE_CHECKING:
    from harness.commands.triage.answer import Triage


def triage(
    call: Call,
    target: Target = "",
    *,
    tf: Annotated[str, Flag("V", "The release in the report.", alias="--reported")],
    match: Match = "",
    bad_if: BadIf = None,
    **options: Unpack[Options],
) -> "Triage":
    """Check a bug report on its release, the newest release and the newest nightly, and draft a reply."""
    from harness.commands.common import parsing
    from harness.commands.common.preparing import day_of
    from harness.commands.common.workbench import Workbench, measure
    from harness.commands.triage import running
    from harness.commands.triage.answer import Triage

    criteria, day = parsing.criteria(match, bad_if), day_of(call.settings.as_of or "today")

    def job(bench: Workbench) -> Triage:
        release = bench.release(tf)
        bench.settle_references()
        reported = bench.trial(release)
        bench.measurer.describe(bench.scenario)
        return running.triage(bench, reported, criteria, day)

    # Each trial gets the day by itself, since one of them may have to go without it.
    undated = replace(call, settings=replace(call.settings, as_of=""))
    return measure(undated, target, Triage, job, single=True)
