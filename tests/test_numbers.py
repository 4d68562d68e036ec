"""Comparing arrays, and the numbers in what a script prints."""

import numpy as np
import pytest

from harness.judge.printed_numbers import PrintedReference
from harness.judge.reference import ComputedValues, Reference
from harness.worker import arrays


def printed_difference(reference, output, again=None):
    found = PrintedReference(reference, again or reference, 1e-4, 1e-6).difference(output)
    return found.detail if found else ""


@pytest.mark.parametrize(
    ("reference", "output"),
    [
        ("TensorFlow 2.8.0\nloss 0.25", "TensorFlow 2.16.1\nloss 0.25"),
        ("tf version: 2.8\nloss 0.25", "tf version: 2.16\nloss 0.25"),
        ("took 1.5 s, loss 0.25", "took 12.75 s, loss 0.25"),
        ("elapsed: 1.5\nloss 0.25", "elapsed: 2.5\nloss 0.25"),
        ("[0.1, 2.0]", "[np.float32(0.1), np.float64(2.0)]"),
        ("0.1", "0.10000000149011612"),
        ("0.333", "0.33333334"),
        ("[1. 2. 3.]", "[1.0e+00 2.0e+00\n 3.0e+00]"),
        ("tf.Tensor(3.0, shape=(), dtype=float32)", "3.0"),
        ("<tf.Tensor: id=7, shape=(1,), dtype=int32, numpy=array([3], dtype=int32)>", "[3]"),
        ("x 1", "1/1 [==============================] - 0s 31ms/step\nx 1"),
        ("1/1 [======] - 0s 9ms/step\nx 1", "\x1b[1m1/1\x1b[0m \x1b[32m━━━━━━\x1b[0m 0s 20ms/step\x08\x08\rx 1"),
        ("loss nan", "loss NaN"),
        ("loss 0.25", "note: 3 retraces\nloss 0.25"),
        ("0.1234", "0.1235"),
    ],
)
def test_formatting_and_noise_are_ignored(reference, output):
    assert printed_difference(reference, output) == ""


@pytest.mark.parametrize(
    ("reference", "output", "shown"),
    [
        ("loss 0.25", "loss 0.26", 'got 0.26 in "loss 0.26", expected 0.25'),
        ("took 1.5 s, loss 0.25", "took 1.5 s, loss 0.5", "got 0.5"),
        ("count 100000", "count 100001", "got 100001"),
        ("loss 0.25", "loss nan", "got nan"),
        ("-1.5", "1.5", "expected -1.5"),
        ("equal True", "equal False", "got False"),
        ("numpy: 0.25 tf: 0.25", "numpy: 0.25 tf: 0.75", "got 0.75"),
        ("tf: 2.5", "tf: 3.5", "got 3.5"),
        ("[1 2]", "[1 2 3]", "3 numbers were printed, expected 2"),
        ("a 1\nb 2", "a 1", 'nothing was printed for "b 2"'),
    ],
)
def test_a_changed_number_is_shown(reference, output, shown):
    assert shown in printed_difference(reference, output)


def test_what_does_not_repeat_is_left_out():
    assert printed_difference("pid 11 loss 0.5", "pid 13 loss 0.5", again="pid 12 loss 0.5") == ""
    first, second, third = (ComputedValues("", {"x": np.array([noise, 1.0])}) for noise in (1.0, 2.0, 3.0))
    reference = Reference(first, second, 1e-4, 0)
    assert (reference.kept, reference.left_out, reference.difference(third)) == (1, 1, None)
    assert "first at [1]: got 2.0" in reference.difference(ComputedValues("", {"x": np.array([1.0, 2.0])})).detail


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
