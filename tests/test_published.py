"""The committed atlas: current, complete, and in agreement with the answers measured apart from it."""

import json
import re
import shutil
import subprocess
from urllib.parse import unquote

import pytest

from benchmarks import known_errors
from harness.atlas import api, dataframe, files, versions
from harness.releases.catalogue import shipped_versions
from harness.releases.recipes import in_range
from harness.releases.selector import last_patches
from harness.store.results import Store
from harness.targets.loading import load_file
from tests.support import CASES, ROOT

ANSWERS = json.loads((CASES / "answers.json").read_text("utf-8"))
LIBRARIES = sorted(ROOT.glob("scenarios/libraries/*.yaml"))
SCENARIOS = sorted({*ROOT.glob("scenarios/*/*.yaml")} - {*LIBRARIES, *ROOT.glob("scenarios/rules/*.yaml")})


@pytest.fixture(scope="module")
def entries():
    return {entry.name: entry for entry in files.read().scenarios}


@pytest.fixture
def committed_results(tmp_path):
    """Without the runs of someone who has only tried a command in this clone. New reports go with new results."""
    git = ("git", "-C", ROOT)
    if not (ROOT / ".git").exists() or subprocess.check_output([*git, "status", "--porcelain", "reports"]):
        return ROOT / "results"
    subprocess.run([*git, "archive", "--output", tmp_path / "head.zip", "HEAD", "results"], check=True)
    shutil.unpack_archive(tmp_path / "head.zip", tmp_path / "head")
    return tmp_path / "head/results"


def test_the_committed_reports_are_what_the_committed_results_give(user, committed_results):
    reply = user.json("report", "--check", "--results", committed_results, "--reports", ROOT / "reports", status=None)
    assert reply.json["out_of_date"] == []


def test_the_results_describe_every_scenario_as_it_stands(entries):
    store = Store(ROOT / "results")
    stale = [path.stem for path in SCENARIOS if store.about(path.stem).get("text") != path.read_text("utf-8")]
    assert stale == [], "run `nox -s atlas -- NAME`"
    assert sorted(entries) == sorted(path.stem for path in SCENARIOS)


def test_every_bug_says_where_it_comes_from_and_why_it_is_one():
    for scenario in map(load_file, SCENARIOS):
        if scenario.kind in ("bug", "intended"):
            assert scenario.sources and scenario.claim.text and scenario.why and scenario.apis, scenario.name


def test_a_workaround_that_is_offered_was_seen_to_work(entries):
    for entry in entries.values():
        was_seen = any(variant.releases("affected") for variant in entry.failures)
        assert not (entry.workaround and was_seen) or "It worked on" in entry.workaround_tested, entry.name


@pytest.mark.parametrize("name", ANSWERS["cases"])
def test_the_atlas_agrees_with_the_answers(entries, name):
    releases, measured = ANSWERS["releases"], entries[name].headline.by_release
    for first, last, expected in ANSWERS["cases"][name]:
        outcome, _, kind = expected.partition(" ")
        for release in releases[releases.index(first) : releases.index(last) + 1]:
            assert measured[release].outcome == outcome and kind in measured[release].detail, release


def test_no_cell_is_broken_and_each_change_was_confirmed_fresh(entries):
    assert "broken" not in set(dataframe().outcome)
    for entry in entries.values():
        for change in entry.headline.changes:
            if change.kind in ("introduced", "fixed"):
                assert {change.before, change.after} <= set(entry.headline.fresh), (
                    f"run `nox -s matrix -- {entry.name} --tf {change.before},{change.after} --no-fork`"
                )


def test_the_results_stay_small():
    stored = (*ROOT.glob("results/*.json"), *ROOT.glob("results/[!.]*/**/*.json*"))
    assert sum(path.stat().st_size for path in stored) < 20e6


def test_every_library_was_measured_on_every_line_from_2_10():
    lines = [release for release in last_patches(shipped_versions()) if in_range(release, ">=2.10")]
    wanted = {(path.stem, release, False) for path in LIBRARIES for release in lines}
    wanted |= {(library, release, True) for library, release, _ in wanted if in_range(release, ">=2.16")}
    table = files.read().libraries
    assert {(row.library, row.release, row.legacy_keras) for row in table} == wanted, "run `nox -s libraries`"
    assert [row for row in table if any(attempt.outcome == "broken" for attempt in row.attempts)] == []


def test_a_scenario_that_some_keras_mends_was_run_with_every_keras(entries):
    every_keras = [keras.version for keras in versions.shipped()["keras"]]
    assert list(api.shipped().columns_of("keras")) == every_keras
    histories = [variant.keras for entry in entries.values() for variant in entry.variants if variant.keras]
    varying = [history for history in histories if history.releases("unaffected")]
    assert len(varying) > 20 and all(list(history.by_release) == every_keras for history in varying)


def test_links_between_pages_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("reports/**/*.md")):
        text = re.sub(r"(?ms)^(```+).*?^\1$", "", page.read_text("utf-8"))
        for target in re.findall(r"(?<!\\)\]\((?!https?:)([^)#]+)", text):
            assert (page.parent / unquote(target)).exists(), (page, target)


def test_an_atlas_without_the_keys_that_were_added_later_opens_whole(tmp_path):
    earlier = json.loads((ROOT / "reports/atlas.json").read_text("utf-8"))
    for variant in (variant for scenario in earlier["scenarios"] for variant in scenario["variants"]):
        del variant["writer"], variant["keras"], variant["today"]
        for step in variant["steps"]:
            del step["values"]
    del earlier["installs"], earlier["libraries"]
    (tmp_path / "atlas.json").write_text(json.dumps(earlier))
    assert dataframe(tmp_path).equals(dataframe())


def test_known_answers_from_the_bundled_atlas(user):
    shown = {one["scenario"]: one for one in user.json("known", "2.16.1").json["scenarios"]}
    assert shown["embedding_rejects_bad_id"]["fixed_in"] == "2.16.2"
    assert shown["perf_keras_predict"]["basis"] == "inferred"
    assert "Timings on 2.16.2 stand in for 2.16.1" in user("known", "2.16.1").out
    for query, name in [
        ("tf.math.xlogy", "xlogy_grad_zero"),
        ("TypeError: this __dict__ descriptor does not support '_DictWrapper' objects", "dep_typing_ext_dictwrapper"),
        ("Too many dimensions in tensor", "crash_reshape_rank"),
        ("LLVM ERROR: Failed to infer result type(s).", "tflite_keras_convert"),
        ("Local rendezvous is aborting with status: OUT_OF_RANGE", "rendezvous_warning"),
    ]:
        assert user.json("known", query).json["scenarios"][0]["scenario"] == name


def test_public_error_messages_are_answered_as_the_docs_say():
    found = known_errors.score()
    assert f"| {found['right']} | {found['wrong']} | {found['no answer']} |" in (ROOT / "docs/atlas.md").read_text(
        "utf-8"
    )


def test_at_least_150_bugs_were_seen_and_have_a_result_on_every_release(entries):
    bugs = [entry for entry in entries.values() if entry.kind == "bug" and entry.headline.releases("affected")]
    assert len([entry for entry in bugs if list(entry.headline.by_release) == shipped_versions()]) >= 150
    assert 5 * len([entry for entry in bugs if entry.area == "crashes"]) <= len(bugs)
