"""Runs every reader on what every writer wrote."""

from collections.abc import Sequence
from dataclasses import replace

from harness.commands.common.workbench import Workbench, find_versions
from harness.commands.compat.answer import Compatibility, Reading
from harness.errors import InputError
from harness.measure.trial import Trial
from harness.releases.selector import last_patches
from harness.targets.adjust import Adjustments, adjust_case
from harness.targets.case import Scenario

# Before the .keras format, the last Keras 2, the first Keras 3, and today.
_LANDMARKS = ("2.8", "2.15", "2.16", "latest")


def usual_releases(versions: Sequence[str], scenario: Scenario) -> list[str]:
    if not scenario.primary.write:
        return last_patches(versions)
    return list(dict.fromkeys(find_versions(_LANDMARKS, versions)))


def compat(bench: Workbench, writers: Sequence[str], readers: Sequence[str]) -> Compatibility:
    measurer, scenario = bench.measurer, bench.scenario
    if scenario.kind == "compatibility" and not any(case.write for case in scenario.cases):
        cases, writers = list(scenario.cases), []
    else:
        writing = [case for case in scenario.cases if case.write]
        # A variant with a writer of its own is one row of another variant's table.
        chosen = [case for case in writing if not case.writer] or writing
        cases = [adjust_case(case, Adjustments(writer=writer)) for case in chosen for writer in writers]
    if not cases:
        raise InputError(
            f"{scenario.name} writes nothing for another release to read.",
            "Give a scenario with a 'write' key, a .keras or .h5 file, or a SavedModel folder.",
        )
    device = bench.devices.one(scenario)
    measurer.describe(replace(scenario, cases=tuple(cases), whole=scenario.whole or scenario))
    runs = []
    for result in measurer.measure([Trial(case, reader, device) for case in cases for reader in readers]):
        case = result.trial.case
        reference = case.same_as.release if case.same_as else None
        runs.append(Reading.of(result, writer=case.writer or None, reader=result.trial.release, reference=reference))
    return Compatibility(writers=tuple(writers), readers=tuple(readers), runs=tuple(runs))
