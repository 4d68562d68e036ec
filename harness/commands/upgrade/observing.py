"""Runs a rewritten copy of the project, to see what its lines really do. Such a run decides no test's outcome."""

import ast
import math
from collections.abc import Sequence
from dataclasses import dataclass

from harness.commands.common.workbench import Workbench
from harness.commands.upgrade.reading import StaticCheck
from harness.measure.trial import Trial
from harness.scan import instrument
from harness.scan.meanings import Meanings
from harness.scan.observed import Observed, reports_in
from harness.scan.sources import Module
from harness.worker.observing import FILE
from harness.worker.shapes import Probe

# Far above rounding, and far below what fails a test.
_RELATIVE, _ABSOLUTE = 1e-4, 1e-7


def observe(bench: Workbench, reading: StaticCheck, old_side: Trial) -> dict[ast.AST, Meanings]:
    """Returns the values that the project's expressions had on the old side."""
    sites, files = instrument.rewritten(instrument.for_types(reading.project))
    if not sites:
        return {}
    bench.progress.say(f"Watching what each line does on {old_side.release}.")
    (run,) = bench.measurer.probe([(old_side, {"observe": "types"}, {})], rewritten=files)
    return Observed(reading.project.readers, reading.move.old).meanings(sites, run.artifacts.get(FILE, b""))


@dataclass(frozen=True)
class Divergence:
    """The first of a test's values that differs between the two sides."""

    module: Module
    node: ast.expr
    before: Sequence[float]
    after: Sequence[float]

    @property
    def in_words(self) -> str:
        what = "is" if len(self.before) == len(self.after) == 1 else "has a mean magnitude of"
        return f"The first value that differs is here: it {what} {self.after[0]:.6g}, and was {self.before[0]:.6g}."


def divergences(
    bench: Workbench, modules: Sequence[Module], ends: Sequence[Trial], tests: Sequence[str]
) -> dict[str, Divergence]:
    """Finds where each test's numbers part. With no tests, the key "" stands for the command.

    The old side runs twice, so that a value which changes from run to run is not blamed.
    """
    sites, files = instrument.rewritten(instrument.for_numbers(modules))
    probe: Probe = {"observe": "numbers", "tests": list(tests)}
    runs = bench.measurer.probe([(end, probe, {}) for end in (ends[0], *ends)], rewritten=files)
    old, again, new = (
        {(test, site): values for test, site, values in reports_in(run.artifacts.get(FILE, b""))} for run in runs
    )
    found: dict[str, Divergence] = {}
    for (test, site), before in old.items():
        after = new.get((test, site))
        if test not in found and after and _agree(before, again.get((test, site), ())) and not _agree(before, after):
            found[test] = Divergence(sites[site][0], sites[site][1], before, after)
    return found


def _agree(first: Sequence[float], second: Sequence[float]) -> bool:
    pairs = zip(first, second, strict=False)
    is_close = (
        math.isclose(a, b, rel_tol=_RELATIVE, abs_tol=_ABSOLUTE) or (math.isnan(a) and math.isnan(b)) for a, b in pairs
    )
    return len(first) == len(second) and all(is_close)
