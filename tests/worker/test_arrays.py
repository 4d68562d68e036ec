"""Comparing arrays and nested values."""

import numpy as np

from harness.worker import arrays


def test_a_wrong_array_says_by_how_much_and_where():
    found = arrays.difference(np.array([[1.0, 2.5], [3.0, 14.0]]), np.array([[1.0, 2.0], [3.0, 4.0]]), 1e-5, 0)
    assert found == "2 of 4 values differ; first at [0, 1]: got 2.5, expected 2.0; largest error 10 at [1, 1]"


def test_shapes_are_never_broadcast():
    assert arrays.difference(np.ones((3, 1)), np.ones(3), 0, 0) == "shape (3, 1), expected (3,)"


def test_nan_equals_nan_only_when_asked():
    assert "equal_nan" in arrays.difference(np.nan, np.nan, 1, 1)
    assert arrays.difference(np.nan, np.nan, 0, 0, equal_nan=True) == ""


def test_large_integers_are_compared_exactly():
    assert arrays.difference(np.int64(2**60 + 1), np.int64(2**60), 0, 0)


def test_nested_values_name_the_part_that_differs():
    assert arrays.difference({"a": [1], "b": [2]}, {"a": [1], "b": [3]}, 0, 0).startswith("['b']: got 2, expected 3")


def test_arrays_that_only_broadcast_do_not_pass_an_assertion(user):
    scenario = user.write("s.yaml", "title: t\nchecks: [assert: 'np.ones((3, 1)) == np.ones(3)']\n")
    assert "only broadcast" in user("run", scenario).out
