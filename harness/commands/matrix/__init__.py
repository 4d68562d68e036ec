"""`matrix`: runs targets on many releases and devices."""

from typing import TYPE_CHECKING, Annotated, Unpack

from harness.commands.common.call import Call
from harness.commands.common.flags import Flag, MinEffect, ReleaseList, Targets
from harness.commands.common.settings import Options
from harness.commands.common.words import positive
from harness.model import MIN_EFFECT

if TYPE_CHECKING:
    from harness.commands.matrix.answer import Matrix


def matrix(
    call: Call,
    *targets: Targets,
    tf: ReleaseList = "",
    shard: Annotated[str, Flag("I/N", "Run only this share of the releases.")] = "",
    fork: Annotated[bool, Flag(help="Import TensorFlow once, and fork for each case that allows it.")] = True,
    confirm: Annotated[bool, Flag(help="Repeat both sides of each change in fresh processes.")] = False,
    timings: Annotated[bool, Flag(help="Also sample the time and memory of benchmarks.")] = False,
    min_effect: MinEffect = MIN_EFFECT,
    lean: Annotated[bool, Flag(help="Leave benchmarks, controls and workarounds off most patches.")] = False,
    missing: Annotated[
        bool, Flag(help="Run only what no kind of machine has measured, and the release before it.")
    ] = False,
    **options: Unpack[Options],
) -> "Matrix":
    """Run targets on many releases, then write the reports.

    By default: every scenario, on the last patch of each minor line and on the releases that its claim names.
    """
    from harness.commands.common.runs import Run
    from harness.commands.common.workbench import Workbench, measure
    from harness.commands.matrix import planning, running
    from harness.commands.matrix.answer import Matrix
    from harness.report.folder import claim_folder
    from harness.report.refresh import refresh_reports

    share = planning.Shard.parse(shard)
    positive("--min-effect", min_effect)

    def job(bench: Workbench) -> Matrix:
        chosen = bench.releases(tf) if tf else []
        claim_folder(bench.reports)
        bench.settle_references()
        trials = planning.plan(bench, chosen, lean)
        if missing:
            trials = planning.missing(bench.store, trials, timings, confirm)
        bench.measurer.describe(*bench.scenarios)
        ours = [trial for trial in trials if share.holds(trial.release)]
        results = running.matrix(bench.measurer, ours, bench.catalogue.installable, fork, confirm)
        if timings:
            running.sample_benchmarks(bench.measurer, results, min_effect, bench.room, fork)
        return Matrix(runs=tuple(map(Run.of, results)), report=str(refresh_reports(bench.store, bench.reports)))

    return measure(call, targets, Matrix, job)
