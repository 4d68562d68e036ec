"""Results on disk: they come back whole, merge, and survive damage and a full disk."""

import errno
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.model import Device, Machine, Observation, Outcome
from harness.report.pages import render
from harness.store.merge import merge
from harness.store.record import Key, Record, standing
from harness.store.results import Store
from harness.targets.loading import load_file
from tests.support import FORMAT_1

KEY = Key("case", "2.15.0", Device.CPU, "environment", "machine", 1)
RECORD = Record("id", "2026-01-01T00:00:00Z", "name", "default", KEY, Observation(Outcome.PASS))
RECORDS = st.builds(
    Record,
    id=st.uuids().map(lambda value: value.hex),
    time=st.just(RECORD.time),
    scenario=st.text(max_size=12) | st.sampled_from(["..", "../../x", "/etc", "a/b", "a_b", "é" * 300]),
    variant=st.text(max_size=4),
    key=st.builds(replace, st.just(KEY), release=st.sampled_from(["2.0.0", "2.15.0.post1"]), swapped=st.booleans()),
    observation=st.builds(Observation, outcome=st.sampled_from(Outcome), detail=st.text(), seconds=st.floats(0, 1e6)),
    params=st.dictionaries(st.text(max_size=3), st.integers() | st.text(max_size=3), max_size=2),
    restart=st.booleans(),
)


def by_id(records):
    return {record.id: record for record in records}


@given(st.lists(RECORDS, max_size=4))
def test_any_record_comes_back_whole_from_inside_the_folder(tmp_path_factory, records):
    parent = tmp_path_factory.mktemp("store")
    for record in records:
        Store(parent / "results").add(record)
    assert by_id(Store(parent / "results").everything()) == by_id(records)
    assert {path.name for path in parent.iterdir()} <= {"results"}


@given(st.lists(RECORDS, max_size=3), st.lists(RECORDS, max_size=3))
def test_merging_loses_nothing_and_twice_is_once(tmp_path_factory, ours, theirs):
    stores = [Store(tmp_path_factory.mktemp("store")) for _ in range(2)]
    for store, records in zip(stores, (ours, ours[:1] + theirs), strict=True):
        for record in records:
            store.add(record)
    merge(stores[0], stores[1])
    assert merge(stores[0], stores[1]) == 0
    assert by_id(stores[0].everything()) == by_id(ours + theirs)


def test_damaged_lines_are_skipped_with_a_warning_and_the_rest_kept(tmp_path):
    Store(tmp_path).add(RECORD)
    path = tmp_path / "runs/name/2.15.0.jsonl"
    wrong_type = json.dumps({**RECORD.to_json(), "id": "other", "detail": 7})
    newer = json.dumps({**RECORD.to_json(), "id": "newer", "format": 2})
    path.write_bytes(path.read_bytes() + f"<<<<<<< HEAD\n[]\n{wrong_type}\n{newer}\n".encode() + b'\xff{"torn')
    Store(tmp_path).add(replace(RECORD, id="later"))
    warnings = []
    assert list(by_id(Store(tmp_path, warnings.append).everything())) == ["id", "later"]
    assert "Skipped 5 damaged" in warnings[0] and "2.15.0.jsonl:2" in warnings[0]


def test_a_copy_without_the_ledger_is_published(tmp_path):
    store = Store(tmp_path / "ours")
    store.add(RECORD)
    shutil.copytree(store.root, tmp_path / "clone", ignore=shutil.ignore_patterns(".local"))
    assert not Store(store.root).is_published(RECORD)
    assert Store(tmp_path / "clone").is_published(RECORD)


def test_a_rerun_retires_earlier_records():
    records = [replace(RECORD, id=str(n), time=str(n), restart=n == 1) for n in (2, 0, 1)]
    assert [record.id for record in standing(records)] == ["1", "2"]


def test_format_1_results_open_whole():
    warnings = []
    store = Store(FORMAT_1 / "results", warnings.append)
    lines = sum(len(path.read_text("utf-8").splitlines()) for path in store.root.glob("runs/*/*.jsonl"))
    assert len(list(store.everything())) == lines > 0
    page = render(store)["scenarios/every_key.md"]
    assert "| 2.22.0 | wrong |" in page and "| 2.0.4 | unsupported |" in page
    assert warnings == []


def test_a_format_1_scenario_loads_and_still_matches_its_results():
    scenario = load_file(FORMAT_1 / "every_key.yaml")
    assert {case.hash for case in scenario.cases} == set(Store(FORMAT_1 / "results").about("every_key")["cases"])


@pytest.mark.parametrize(
    ("features", "endings"),
    [
        ([["avx", "fma"]], ["8 GB"]),
        ([["avx", "fma"], ["avx", "fma", "avx512f"]], ["up to fma", "up to avx512f"]),
        ([["avx", "fma"], ["fma"], []], ["kind 0", "kind 1", "kind 2"]),
    ],
)
def test_machines_whose_cpus_share_a_name_are_told_apart(tmp_path, features, endings):
    (tmp_path / "machines").mkdir()
    for index, own in enumerate(features):
        (tmp_path / f"machines/{index}.json").write_text(json.dumps(vars(Machine("linux", "Xeon", own, 2, 8))))
    named = Store(tmp_path).machines(map(str, range(len(features))))
    assert [words.split(", ")[-1] for words in named.values()] == endings


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_results_folder_that_fills_up_keeps_what_it_has(user, monkeypatch, code):
    script, opened = user.script(""), Path.open
    user("run", script, "--tf", "9.3")

    def refusing(path, mode="r", *arguments, **options):
        if "results" in path.parts and mode != "r" and mode != "rb":
            raise OSError(code, os.strerror(code))
        return opened(path, mode, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", refusing)
        assert os.strerror(code) in user("run", script, "--tf", "9.4", status=3).err
    assert [run["source"] for run in user.json("run", script, "--tf", "9.3,9.4").json["runs"]] == ["stored", "measured"]


def test_folders_that_cannot_be_made_are_refused_before_any_run(user, monkeypatch):
    script = user.script("")
    for flag in ("--results", "--reports"):
        assert "Cannot write" in user("matrix", script, "--tf", "9.4", flag, f"{script}/inside", status=3).err
    monkeypatch.setenv("TENSORBISECT_CACHE", f"{script}/inside")
    assert "Cannot write" in user("run", script, status=3).err
    assert user.records() == []
