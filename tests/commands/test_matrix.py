"""`matrix` chooses what to run, and confirms each change."""

import json

import pytest

from harness.releases.selector import last_patches
from tests.support import ANSWER_PATH, ANSWER_RELEASES, ANSWER_SCENARIO, CASES, OLDEST_AND_NEWEST, report_page


@pytest.mark.linux
def test_confirm_repeats_both_sides_of_a_change_in_fresh_processes(user):
    user.script("assert tf.V < (9, 4)", "all/changes.py")
    user.script("", "all/flat.py")
    user("matrix", "all", "--tf", "9.2,9.3,9.4", "--confirm")
    fresh = [(record["scenario"], record["release"]) for record in user.records() if not record.get("forked")]
    assert sorted(fresh) == [("changes", "9.3.0"), ("changes", "9.4.0")]


@pytest.mark.linux
def test_missing_confirms_what_an_interrupted_sweep_left_forked(user):
    user.script("assert tf.V < (9, 4)", "all/changes.py")
    user.script("", "all/flat.py")
    sweep = ("matrix", "all", "--tf", "9.2,9.3,9.4", "--missing")
    user(*sweep)
    user(*sweep, "--confirm")
    fresh = [(record["scenario"], record["release"]) for record in user.records() if not record.get("forked")]
    assert sorted(fresh) == [("changes", "9.3.0"), ("changes", "9.4.0")]
    assert user.json(*sweep, "--confirm").json["runs"] == []


def ran(reply):
    return sorted((run["variant"], run["release"]) for run in reply.json["runs"])


def test_lean_runs_a_workaround_only_on_the_default_releases(user):
    user("releases", "--refresh")
    runs = ran(user.json("matrix", user.write(ANSWER_PATH, ANSWER_SCENARIO), *ANSWER_RELEASES, "--lean"))
    assert [release for name, release in runs if name == "workaround"] == ["9.0.1", "9.1.1", "9.1.2"]
    assert len(runs) == 9


def test_missing_trusts_another_machine_and_measures_both_sides_of_a_new_edge(measured):
    for path in measured.folder.glob("results/runs/*/*.jsonl"):
        records = [{**json.loads(line), "machine": "elsewhere"} for line in path.read_text("utf-8").splitlines()]
        # The other machine saw a failure on the newest release, which this one will not repeat.
        seen = [{**r, "outcome": "wrong", "signature": "wrong"} if r["release"] == "9.2.0" else r for r in records]
        path.write_text("".join(json.dumps(record) + "\n" for record in seen))
    assert ran(measured.json("matrix", ANSWER_PATH, *ANSWER_RELEASES, "--missing")) == []
    reply = measured.json("matrix", f"{ANSWER_PATH}:plain", "--tf", f"{ANSWER_RELEASES[1]},9.3.0", "--missing")
    assert ran(reply) == [("plain", "9.2.0"), ("plain", "9.3.0")]
    assert "answer" not in report_page(measured, "releases/9.3.md").partition("## What it fixed")[2].partition("##")[0]


@pytest.mark.real
def test_the_founding_cases(real_user):
    names = ["matmul_65536:batched", "embedding_oob:plain", "embedding_oob:xla", "dynamic_trainable:one_optimizer"]
    names += ["ranking_metrics:outer_mean", "ranking_metrics:tfr_ndcg", "lms_divergence:diverging"]
    reply = real_user.json("matrix", *names, *OLDEST_AND_NEWEST)
    pairs = dict(zip(names, zip(reply.outcomes[::2], reply.outcomes[1::2], strict=True), strict=True))
    assert list(pairs.values()) == [
        *(("pass", "pass"), ("pass", "pass"), ("unsupported", "wrong"), ("pass", "error")),
        *(("wrong", "wrong"), ("error", "unsupported"), ("wrong", "wrong")),
    ]
    assert all("step 38, from L2Loss" in run["detail"] for run in reply.json["runs"][-2:])
    assert reply.json["not_measured"] == ["gpu"]


@pytest.mark.real
@pytest.mark.slow
def test_the_measured_cases_keep_their_answers(real_user):
    answers = json.loads((CASES / "answers.json").read_text("utf-8"))
    releases = answers["releases"]
    scripts = [CASES / f"{name}.py" for name in answers["cases"]]
    for run in real_user.json("matrix", *scripts, "--tf", ",".join(last_patches(releases))).json["runs"]:
        place = releases.index(run["release"])
        spans = answers["cases"][run["scenario"]]
        (expected,) = (words for low, high, words in spans if releases.index(low) <= place <= releases.index(high))
        assert run["outcome"] == expected.split()[0], run
