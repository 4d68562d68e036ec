"""Finds the value of a parameter at which a verdict flips."""

import math
from dataclasses import replace

from harness.commands.threshold.answer import Threshold, TriedValue
from harness.errors import InputError, NoAnswer
from harness.judge.criteria import Criteria
from harness.judge.too_old import refuse_faulty_target
from harness.measure.measurer import Measurer
from harness.measure.trial import Trial, TrialResult, labels_of
from harness.search.bisection import CONFIRMING_RUNS
from harness.search.boundary import Side
from harness.search.threshold import find_flip
from harness.targets.adjust import parameters, with_params
from harness.targets.case import case_label
from harness.targets.yamltree import Unquoted, typed


def number(text: str | float) -> float:
    value = typed(Unquoted(text))
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise InputError(f"'{text}' is not a number.", "Write one such as 65536 or 1e-3.")
    return value


def threshold(
    measurer: Measurer, trial: Trial, param: str, ends: tuple[float, float], criteria: Criteria, precision: float
) -> Threshold:
    results: dict[float, TrialResult] = {}
    # A step size that is 1.0 in the scenario is a real number, even if the range is typed as 0 1.
    if isinstance(parameters(trial.case).get(param), float) or any(isinstance(end, float) for end in ends):
        ends = (float(ends[0]), float(ends[1]))

    def kinds(values: tuple[float, ...], runs: int = 1) -> list[str]:
        trials = [
            replace(trial, case=with_params(trial.case, {param: value}), fresh=True, runs=runs) for value in values
        ]
        results.update(zip(values, measurer.measure(trials), strict=True))
        labels = dict(zip(results, labels_of(criteria, results.values()), strict=True))
        return [labels[value].kind for value in values]

    def answer(below: float, above: float) -> Threshold:
        seen = {value: result.observation for value, result in results.items()}
        tried = {value: TriedValue(value, run.outcome, run.detail) for value, run in seen.items()}
        return Threshold(
            status="unchanged",
            label=case_label(trial.case.scenario, trial.case.variant, {}),
            param=param,
            release=trial.release,
            device=trial.device,
            below=tried[below],
            above=tried[above],
            tried=tuple(tried.values()),
        )

    at_ends = kinds(ends)
    refuse_faulty_target(trial.case.scenario, [results[end].observation for end in ends])
    if "skip" in at_ends:
        value = ends[at_ends.index("skip")]
        said = results[value].observation.in_words
        raise NoAnswer(f"{param}={value} has no verdict. {said}", "Choose another range.")
    if at_ends[0] == at_ends[1]:
        return answer(*ends)

    def side(value: float) -> Side:
        (kind,) = kinds((value,))
        return "before" if kind == at_ends[0] else "after" if kind == at_ends[1] else None

    flip = find_flip(*ends, side, integer=all(isinstance(end, int) for end in ends), precision=precision)
    kinds((flip.before, flip.after), CONFIRMING_RUNS)
    for value in (flip.before, flip.after):
        if all(criteria.tally(results[value].runs)):
            raise NoAnswer(
                f"The verdict at {param}={value} does not repeat. {results[value].observation.detail}",
                "Seed the target, so that each value has one verdict.",
            )
    return replace(answer(flip.before, flip.after), status="changed", threshold=flip.after, gap=flip.gap)
