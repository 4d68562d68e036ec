"""Timings on a machine that runs at one of two speeds, and keeps each for several processes."""

import random

from harness.search import steps
from harness.search.stats import MAX_PROCESSES, Metric, best_values, compare
from harness.worker.measure import quickest_stretch


def process(seconds, pace=1.0, python="3.11.7"):
    return {"samples": [seconds], "pace": pace, "python": python}


def verdicts(ratio):
    dice, found, is_slow = random.Random(5), [], False
    for _ in range(200):
        samples = {}
        while wanted := steps.next_round(Metric.TIME, "ab", samples, 0.05, settle=True):
            for name in wanted:
                is_slow = dice.random() < (0.55 if is_slow else 0.3)
                seconds = (ratio if name == "b" else 1) * dice.lognormvariate(0, 0.02) * (1.6 if is_slow else 1)
                samples.setdefault(name, []).append(process(seconds, 1.9 if is_slow else 1))
        found.append(compare(Metric.TIME, samples["a"], samples["b"], 0.05).verdict)
    return found


def test_five_per_cent_is_caught_and_equal_sides_are_the_same():
    assert verdicts(1.05).count("slower") >= 190
    assert verdicts(1.0).count("same") >= 196


def test_a_side_that_only_met_the_slow_machine_is_neither_slower_nor_the_same():
    calm = [process(1.0)] * 3
    assert compare(Metric.TIME, calm, [process(1.6, pace=1.9)] * 3).verdict == "unknown"
    assert compare(Metric.TIME, calm, [process(1.0, pace=1.9)] * 3).verdict == "unknown"


def test_a_step_that_the_machine_cannot_explain_needs_no_more_processes():
    assert compare(Metric.TIME, [process(1.0)] * 3, [process(9.0, pace=1.9)] * 3).verdict == "slower"


def test_a_release_that_slows_the_machine_in_every_turn_is_slower():
    before, after = [process(1.0)] * MAX_PROCESSES, [process(1.6, pace=1.9)] * MAX_PROCESSES
    assert compare(Metric.TIME, before, after).verdict == "slower"


def test_a_slower_python_is_no_disturbance():
    assert compare(Metric.TIME, [process(1.0)] * 3, [process(1.6, 1.9, "3.7.12")] * 3).verdict == "slower"


def test_a_process_is_left_out_for_its_pace_and_never_for_its_time():
    assert best_values(Metric.TIME, [process(1.0), process(5.0), process(0.9, pace=2)]) == [1.0, 5.0]


def test_a_stretch_may_begin_in_any_part_but_is_never_a_short_burst():
    slow, quick, buffered = (10, 0.02), (10, 0.0125), (10, 0.0001)
    assert quickest_stretch([slow, *[quick] * 4, slow], first=3) == 0.00125
    assert quickest_stretch([buffered, slow, slow, slow], first=0) > 0.0013
