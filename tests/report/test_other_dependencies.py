"""What the pages and `known` make of the surveys of Keras and of today's installs."""

from dataclasses import replace

import pytest

from harness.atlas import surveyed
from harness.atlas.entries import Install, KerasHistory, Result, TodaysResults
from harness.atlas.surveyed import KerasSurvey, TodaysSurvey
from harness.atlas.today import TodaysInstall
from harness.store.results import Store
from harness.targets.loading import load_file
from tests.support import ANSWER_PATH, report_page

AFFECTED = Result("affected", "wrong", "off by one", "a machine", [])
UNAFFECTED = Result("unaffected", "pass", "", "a machine", [])


def store_surveys(user, today):
    """Stores surveys in which Keras 3.2.0 mends the scenario, and 9.1.2 has the given result today."""
    case, store = load_file(user.folder / ANSWER_PATH).primary.hash, Store(user.folder / "results")
    by_keras = [replace(AFFECTED, releases=["3.0.0", "3.1.0"]), replace(UNAFFECTED, releases=["3.2.0", "3.3.0"])]
    surveyed.write(store, KerasSurvey({case: KerasHistory("2.16.2", by_keras)}))
    results = TodaysResults([replace(today, releases=["9.1.2"])])
    surveyed.write(store, TodaysSurvey({"9.1.2": Install("2026-01-01", "3.11", "3.3.0", "2.0.0")}, {case: results}))
    user("report")


@pytest.fixture(autouse=True)
def _the_standins_came_with_keras_3_0(monkeypatch):
    monkeypatch.setattr(TodaysInstall, "keras_of_its_day", "3.0.0")


def test_what_keras_mends_is_told_apart(measured):
    store_surveys(measured, UNAFFECTED)
    assert "A Keras bug, fixed in 3.2.0, on any TensorFlow from 2.16" in report_page(measured, "scenarios/answer.md")
    found = measured.json("known", "9.1.0", "--reports", "reports").json
    assert found["scenarios"][0]["fixed_by"] == {"package": "keras", "version": "3.2.0"}
    assert (found["pins"], found["today"]["measured_on"]) == (["keras>=3.2.0"], "9.1.2")


def test_a_release_that_contradicts_the_survey_is_not_promised_a_fix(measured):
    store_surveys(measured, AFFECTED)
    assert "on any TensorFlow" not in report_page(measured, "scenarios/answer.md")
    assert measured.json("known", "9.1.0", "--reports", "reports").json["scenarios"][0]["fixed_by"] is None
    (brought,) = measured.json("known", "9.1.2", "--reports", "reports").json["scenarios"]
    assert (brought["is_only_today"], brought["today"]) == (True, "affected")
    assert "Brought by today's dependencies" in report_page(measured, "releases/9.1.md")


def test_a_damaged_survey_is_skipped_with_a_warning(measured):
    measured.write("results/keras.json", '{"cases": {"a": 1}}')
    assert "keras.json, which is damaged" in measured("report").err
