"""A scenario's checks, seeds and helpers, on real TensorFlow."""

import pytest

from tests.support import OLDEST_AND_NEWEST, ROOT

pytestmark = pytest.mark.real
FAILING_CHECKS = """\
title: each kind of check can fail
code: |
  import tensorflow as tf
  x, a, b = tf.constant([1.0, 2.0, 3.0]), tf.Variable(1.0, name="a"), tf.Variable(1.0, name="b")
  def by_mode(x):
      return x + float(tf.executing_eagerly())
variants:
  close: {checks: [close: {actual: x, reference: "[1, 2, 5]"}]}
  shape: {checks: [close: {actual: "x[:, None]", reference: "[1, 2, 3]"}]}
  equal: {checks: [equal: {call: by_mode, args: [x]}]}
  raises: {checks: [raises: {call: tf.zeros(9), error: ValueError}]}
  finite: {checks: [finite: {value: "tf.math.log(2 - x[0] * step) + 1", steps: 5}]}
  variables: {checks: [variables: {during: b.assign_add(0.5), changed: a, unchanged: b}]}
  assert: {checks: [assert: tf.reduce_sum(x) > 7]}
"""
DETAILS = {
    "close": "x: 1 of 3 values differ; first at [2]: got 3.0, expected 5; largest error 2 at [2]",
    "shape": "shape (3, 1), expected (3,)",
    "equal": "graph against eager: 3 of 3 values differ",
    "raises": "no ValueError was raised; tf.zeros(9) gave shape (9,): all zeros",
    "finite": "first bad tensor at step 2, from Log (inputs: shape (), max |x| 0)",
    "variables": "a:0 should have changed, and did not; b:0 should not have changed, and moved by up to 0.5",
    "assert": "the left side is 6",
}


def test_each_kind_of_check_passes_and_fails_with_its_detail(real_user):
    failing = real_user.write("failing.yaml", FAILING_CHECKS)
    runs = real_user.json(
        "matrix", failing, f"{ROOT}/tests/fixtures/format1/every_key.yaml:passing", *OLDEST_AND_NEWEST
    ).json["runs"]
    assert len(runs) == 16
    for run in runs:
        assert run["outcome"] == ("pass" if run["variant"] == "passing" else "wrong"), run
        assert DETAILS.get(run["variant"], "") in run["detail"]


def test_a_scenario_is_seeded_and_still_acts_before_numpy_loads(real_user):
    scenario = real_user.write(
        "early.yaml",
        """\
        title: sets a variable for NumPy
        seed: 7
        code: |
          import sys
          assert "numpy" not in sys.modules
          import tensorflow as tf
          import numpy as np
          assert np.random.rand() == np.random.RandomState(7).rand()
        """,
    )
    assert real_user.json("matrix", scenario, *OLDEST_AND_NEWEST).outcomes == ["pass", "pass"]


def test_the_helpers_for_gradients_and_leaks(real_user):
    names = ["xlogy_grad_zero", "reduce_prod_second_grad:workaround", "leak_scalar_constants:bounded"]
    assert real_user.json("matrix", *names, "--tf", "2.0").outcomes == ["wrong", "pass", "pass", "wrong"]
