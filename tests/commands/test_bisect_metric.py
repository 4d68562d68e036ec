"""`bisect --metric` and the other commands that take a metric, on costs that differ severalfold."""

import re

import pytest

from harness.atlas import files
from tests.support import LARGE_EFFECTS

SLOW_IN_9_2 = "import time\ndef work(): time.sleep(0.02 if tf.V[1] == 2 else 0.002)"


def test_a_slowdown_that_was_undone_gives_two_steps_and_a_plot(user):
    reply = user.json("bisect", user.script(SLOW_IN_9_2), "--tf", ">=9.1,<9.4", "--metric", "time", *LARGE_EFFECTS)
    assert reply.transitions == [("slower", "9.1.0", "9.2.0"), ("faster", "9.2.0", "9.3.0")]
    assert reply.json["affected"] == [">=9.2.0,<=9.2.1"]
    timings = sorted((record for record in user.records() if "metrics" in record), key=lambda record: record["time"])
    assert "Slower in 9.2.0 than in 9.1.0" in reply.err
    assert {record["release"][2] for record in timings[:3]} == set("123")
    assert {"samples", "first_call", "import", "peak", "growth", "threads"} <= timings[0]["metrics"].keys()
    assert not any(record.get("forked") for record in timings)
    user("report")
    page = (user.folder / "reports/scenarios/repro.md").read_text("utf-8")
    assert re.search(r"\| 9\.1\.0 \| 9\.2\.0 \| [\d.]+ times slower \|", page)
    assert (user.folder / "reports/scenarios/repro.1.svg").exists()


def test_flat_data_is_unchanged_and_a_fast_wrong_result_is_no_speed_up(user):
    scenario = user.write(
        "s.yaml",
        "title: t\ncode: import time\nbenchmark: time.sleep(0.005 * (tf.V[1] != 3))\n"
        "checks: [assert: 'tf.V[1] != 3']\n",
    )
    reply = user.json("bisect", scenario, "--tf", ">=9.2", "--metric", "time", *LARGE_EFFECTS).json
    assert (reply["status"], reply["releases"]["9.3.0"]["outcome"]) == ("unchanged", "wrong")


def test_a_leak_that_was_fixed_is_smaller(user):
    script = user.script(
        "import time\nkept = []\ndef work():\n  time.sleep(0.001)\n  kept.append(b'x' * 50_000 * (tf.V[1] < 4))"
    )
    reply = user.json("bisect", script, "--tf", ">=9.3", "--metric", "memory")
    assert reply.transitions == [("smaller", "9.3.0", "9.4.0")]
    assert reply.json["transitions"][0]["values"][0] == pytest.approx(50_000, rel=0.2)


def test_compare_blame_and_pin_take_a_metric(user):
    script = user.script("import keras, time\ndef work(): time.sleep(0.02 if keras.V >= (1, 1) else 0.002)")
    metric = ("--metric", "time", *LARGE_EFFECTS)
    assert user.json("compare", "9.0.0", "9.1.0", script, "--check", *metric, status=1).json["regressed"]
    cause = user.json("blame", script, "--between", "9.0.0", "9.1.0", "--no-switches", *metric).json["cause"]
    assert cause == {"package": "keras", "before": "1.0.0", "after": "1.1.0"}
    found = user.json("pin", script, "--near", "9.1.0", "--tf", "9.0.1,9.1.0", "--no-switches", *metric).json
    assert (found["release"], found["moved"]["after"]) == ("9.1.0", "1.0.0")


def test_a_scenario_with_nothing_to_time_is_refused(user):
    scenario = user.write("s.yaml", "title: t\nchecks: [runs: tf.V]\n")
    assert "marks nothing to measure" in user("bisect", scenario, "--metric", "time", status=2).err


def test_calls_that_a_buffer_serves_do_not_pass_for_the_benchmarks_speed(user):
    script = user.script(
        "import itertools, time\ncalls = itertools.count()\ndef work(): time.sleep(0 if next(calls) == 4 else 0.06)"
    )
    user("compare", "9.0.0", "9.0.0", script, "--metric", "time", *LARGE_EFFECTS)
    assert min(min(record["metrics"]["samples"]) for record in user.records() if "metrics" in record) >= 0.02


def test_calls_that_get_far_quicker_after_the_first_few_are_timed_as_they_end_up(user):
    script = user.script("import time\nwaits = [0.06] * 2\ndef work(): waits and time.sleep(waits.pop())")
    user("compare", "9.0.0", "9.0.0", script, "--metric", "time", *LARGE_EFFECTS)
    timed = [record["metrics"] for record in user.records() if "metrics" in record]
    assert timed and all(min(metrics["samples"]) < 0.001 and metrics["pace"] for metrics in timed)


@pytest.mark.real
def test_a_matrix_with_timings_finds_a_planted_step_on_real_releases_and_no_other(real_user):
    code = "code: |\n  import tensorflow as tf\n  one, is_new = tf.ones([2]), tf.__version__ >= '2.16'\n"
    real_user.write("planted.yaml", f"title: t\n{code}benchmark: '[one + one for _ in range(1 + 99 * is_new)]'\n")
    real_user.write("steady.yaml", f"title: t\n{code}benchmark: one + one\n")
    real_user("matrix", "planted.yaml", "steady.yaml", "--tf", "2.15.1,2.16.1", "--timings", "--min-effect", 4)
    steps = {entry.name: entry.headline.steps for entry in files.read("reports").scenarios}
    assert [(step.kind, step.after) for step in steps["planted"]] == [("slower", "2.16.1")] and not steps["steady"]
    assert "| Not looked for |" in (real_user.folder / "reports/speed.md").read_text("utf-8")
