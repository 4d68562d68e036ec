"""Sampling benchmarks, and which samples may be compared."""

import json
import re

import pytest

from harness.atlas import dataframe
from tests.support import LARGE_EFFECTS


def test_a_matrix_can_sample_its_benchmarks(user):
    scenario = user.write("s.yaml", "title: t\ncode: import time\nbenchmark: time.sleep(0.002 * 10 ** (tf.V[1] - 3))\n")
    user("matrix", scenario, "--tf", "9.3,9.4", "--timings")
    assert "slower in 9.4.0 than in 9.3.0" in (user.folder / "reports/README.md").read_text("utf-8")
    assert not any(record.get("forked") for record in user.records() if "metrics" in record)


@pytest.mark.linux
def test_benchmarks_share_an_import_in_each_round_but_a_search_does_not_reuse_that(user):
    text = "title: t\ncode: import tensorflow, time\nbenchmark: time.sleep(0.002 * 10 ** ({}))\n"
    names = [user.write(f"{name}.yaml", text.format(cost)) for name, cost in (("a", "tf.V[1] - 3"), ("b", "0"))]
    user("matrix", *names, "--tf", "9.3,9.4", "--timings", *LARGE_EFFECTS)
    timings = sorted((record for record in user.records() if "metrics" in record), key=lambda record: record["time"])
    assert [r["scenario"] + r["release"][2] for r in timings[:8] if r.get("forked")] == [
        *("a3", "b3", "a4", "b4", "b4", "a4", "b3", "a3")
    ]
    shown = user.json("known", "9.4", "--reports", "reports").json["scenarios"]
    assert [(one["scenario"], one["outcome"]) for one in shown] == [("a", "slow")]
    assert user.json("matrix", *names, "--tf", "9.3,9.4", "--timings", "--missing").json["runs"] == []
    assert user.json("compare", "9.3", "9.4", "a.yaml", *LARGE_EFFECTS).json["run_counts"]["measured"] >= 6


@pytest.mark.slow
def test_a_slowdown_is_not_mended_by_timing_the_next_release_on_another_machine(user):
    scenario = user.write("s.yaml", "title: t\ncode: import time\nbenchmark: time.sleep(0.002 * 10 ** (tf.V[1] > 2))\n")
    user("matrix", scenario, "--tf", "9.1,9.2,9.3", "--timings", *LARGE_EFFECTS)
    (machine,) = user.folder.glob("results/machines/*.json")
    machine.with_stem("elsewhere").write_text(json.dumps({**json.loads(machine.read_text("utf-8")), "cpu": "Another"}))
    for path in user.folder.glob("results/runs/s/*.jsonl"):
        path.write_text(re.sub(r'"machine": ?"\w+"', '"machine": "elsewhere"', path.read_text("utf-8")))
    user("matrix", scenario, "--tf", "9.1,9.2,9.3,9.4", "--timings", "--missing", *LARGE_EFFECTS)
    rows = dataframe("reports")
    assert list(rows.status) == ["unaffected", "unaffected", "affected", "affected"] and rows.machine.nunique() == 2


def test_one_sample_is_no_verdict_and_counts_as_missing(user):
    scenario = user.write("s.yaml", "title: t\ncode: import time\nbenchmark: time.sleep(0.002)\n")
    timed = ("matrix", scenario, "--tf", "9.3,9.4", "--timings", "--missing", *LARGE_EFFECTS)
    user(*timed)
    path = user.folder / "results/runs/s/9.4.0.jsonl"
    path.write_text("".join(path.read_text("utf-8").splitlines(keepends=True)[:2]))
    user("report")
    assert list(dataframe("reports").status) == ["unaffected", "no_verdict"]
    user(*timed)
    assert list(dataframe("reports").status) == ["unaffected", "unaffected"]
