"""Costs that come only now and then."""

from harness.search.stats import Metric, compare


def side(*averages, has_pauses=True):
    return [{"samples": [1.0], "average": average, "has_pauses": has_pauses} for average in averages]


STEADY = side(1.1, 1.1, 1.1, has_pauses=False)


def test_pauses_on_one_side_make_it_slower_by_the_averages():
    found = compare(Metric.TIME, STEADY, side(4.0, 4.1, 3.9))
    assert (found.verdict, found.before, found.after, found.has_pauses) == ("slower", 1.1, 4.0, True)


def test_like_pauses_change_nothing_even_if_one_side_met_too_few_to_say_so():
    assert compare(Metric.TIME, side(3.0, 3.5, 3.0), side(4.0, 3.0, 3.5)).verdict == "same"
    assert compare(Metric.TIME, side(1.4, 1.4, 1.4, has_pauses=False), side(1.8, 1.8, 1.8)).verdict == "same"


def test_a_warming_up_or_one_process_that_paused_changes_nothing():
    assert compare(Metric.TIME, STEADY, side(4.0, 4.0, 4.0, has_pauses=False)).verdict == "same"
    assert compare(Metric.TIME, STEADY, [*STEADY[:2], *side(9.0)]).verdict == "same"
