"""Comparing what a target prints or returns with a reference release."""

import numpy as np
import pytest

from harness.judge.printed_numbers import PrintedReference
from harness.judge.reference import ComputedValues, Reference
from tests.support import STANDINS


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


def test_same_as_compares_what_is_printed_or_returned(user):
    printing = user.script("""
        import os, random, numpy
        print("TensorFlow", tf.__version__, "pid", os.getpid())
        print("noise", random.random(), numpy.random.rand(), "loss", 0.25 if tf.V < (9, 3) else 0.26)
    """)
    reply = user.json("bisect", printing, *STANDINS, "--same-as", "9.0")
    assert reply.transitions == [("introduced", "9.2.0", "9.3.0")]
    assert "got 0.26" in reply.json["failures"][0]["detail"]
    assert "Seeded initialisers" in reply.err
    assert user.json("run", printing, "--same-as", "9.0", "--rtol", 0.1).outcomes == ["pass"]
    assert (
        user.json("blame", printing, "--between", "9.2.0", "9.3", "--same-as", "9.0").json["cause"]["after"] == "9.3.0"
    )
    assert user.json("pin", printing, "--near", "9.3", *STANDINS, "--same-as", "9.0").json["release"] == "9.2.1"
    user("compare", "9.2", "9.3", printing, "--same-as", "9.0", "--check", status=1)
    returning = user.script("def work(): return {'w': [1.0, tf.V[1]]}", "returns.py")
    (run,) = user.json("run", returning, "--same-as", "9.0").json["runs"]
    assert "work()['w']: 1 of 2 values differ; first at [1]: got 4.0, expected 0.0" in run["detail"]
    assert "nothing to compare" in user("run", user.script("print('hi')"), "--same-as", "9.0", status=2).err


def test_same_as_in_a_scenario(user):
    scenario = user.write("s.yaml", "title: t\nchecks: [same_as: {value: 'tf.V[1] // 2', release: 9.0}]\n")
    assert user.json("matrix", scenario, "--tf", "9.1,9.2").outcomes == ["pass", "wrong"]


def test_a_run_stored_without_values_still_serves_as_a_reference(user):
    script = user.script("def work(): return [float(tf.V >= (9, 3))]\nprint('ready')\nwork()")
    user("run", script, "--tf", "9.2")
    assert user.json("run", script, "--tf", "9.2,9.3", "--same-as", "9.2").outcomes == ["pass", "wrong"]


@pytest.mark.real
@pytest.mark.slow
def test_same_as_sees_a_loss_that_became_nan(reporter):
    (run,) = reporter.json("run", "nan_loss.py", "--tf", "2.16.1", "--same-as", "2.15.1").json["runs"]
    assert (run["outcome"], "loss of fit()" in run["detail"], "nan" in run["detail"]) == ("wrong", True, True)
