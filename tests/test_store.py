"""Results on disk."""

import json
import shutil
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from harness.model import Device, Observation, Outcome
from harness.store.merge import merge
from harness.store.record import Key, Record, standing
from harness.store.results import Store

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
