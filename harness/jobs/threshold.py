"""The value of a parameter at which a verdict flips."""

from dataclasses import dataclass, replace

from harness.errors import NoAnswerError
from harness.jobs.common import refuse_faulty_target
from harness.jobs.judge import in_words
from harness.jobs.lab import Ask, Cell, Lab
from harness.scenario.adjust import parameters, with_params
from harness.search.bisection import CONFIRMING_RUNS
from harness.search.evidence import Criteria
from harness.search.sequence import Side
from harness.search.threshold import Flip, find_flip


@dataclass(frozen=True)
class Threshold:
    ask: Ask
    param: str
    # None if both ends of the range have one verdict.
    flip: Flip | None
    cells: dict[float, Cell]


def threshold(
    lab: Lab, ask: Ask, param: str, ends: tuple[float, float], criteria: Criteria, precision: float
) -> Threshold:
    cells: dict[float, Cell] = {}
    # A step size that is 1.0 in the scenario is a real number, even if the range is typed as 0 1.
    if isinstance(parameters(ask.case).get(param), float) or any(isinstance(end, float) for end in ends):
        ends = (float(ends[0]), float(ends[1]))

    def kinds(values: tuple[float, ...], runs: int = 1) -> list[str]:
        asks = [replace(ask, case=with_params(ask.case, {param: value}), fresh=True, runs=runs) for value in values]
        cells.update(zip(values, lab.measure(asks), strict=True))
        return [criteria.overall(cells[value].runs).kind for value in values]

    at_ends = kinds(ends)
    refuse_faulty_target(ask.case, cells[ends[0]].observation, cells[ends[1]].observation)
    if "skip" in at_ends:
        value = ends[at_ends.index("skip")]
        raise NoAnswerError(f"{param}={value} has no verdict. {in_words(cells[value])}", "Choose another range.")
    if at_ends[0] == at_ends[1]:
        return Threshold(ask, param, None, cells)

    def side(value: float) -> Side:
        (kind,) = kinds((value,))
        return "before" if kind == at_ends[0] else "after" if kind == at_ends[1] else None

    flip = find_flip(*ends, side, integer=all(isinstance(end, int) for end in ends), precision=precision)
    kinds((flip.below, flip.above), CONFIRMING_RUNS)
    for value in (flip.below, flip.above):
        if all(criteria.tally(cells[value].runs)):
            raise NoAnswerError(
                f"The verdict at {param}={value} does not repeat. {cells[value].observation.detail}",
                "Seed the target, so that each value has one verdict.",
            )
    return Threshold(ask, param, flip, cells)
