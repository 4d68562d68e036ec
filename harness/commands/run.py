"""`run`: runs one target, and shows its output."""

from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

from harness.commands.common.call import Call
from harness.commands.common.flags import ReleaseList, Target
from harness.commands.common.settings import Options
from harness.errors import InputError

if TYPE_CHECKING:
    from harness.commands.common.runs import Runs


def run(call: Call, target: Target = "", *, tf: ReleaseList = "latest", **options: Unpack[Options]) -> "Runs":
    """Run one target on one release, and show its output."""
    from harness.commands.common.runs import Run, Runs
    from harness.commands.common.workbench import NAME_A_TARGET, Workbench, measure
    from harness.commands.matrix.planning import plan
    from harness.measure.context import measure_in_context

    if not (target or call.settings.command):
        raise InputError("Name a target.", NAME_A_TARGET)

    def job(bench: Workbench) -> Runs:
        chosen = bench.releases(tf)
        bench.settle_references()
        trials = plan(bench, chosen)
        bench.measurer.describe(*bench.scenarios)
        # A lone run of a command keeps what it writes.
        in_place = [trial.case.kind for trial in trials] == ["command"] and not trials[0].case.same_as
        shown = [replace(trial, fresh=True, show_output=True, in_place=in_place) for trial in trials]
        # One at a time, so that each run's output stays in one piece.
        for trial in shown:
            bench.measurer.measure_one(trial)
        results = measure_in_context(bench.measurer, shown, bench.catalogue.installable)
        return Runs(runs=tuple(map(Run.of, results)))

    return measure(call, target, Runs, job)
