"""`pack` shrinks a results folder and keeps its answers."""

from harness.envs.build import Builder
from harness.errors import BuildError
from tests.support import ANSWER_PATH, ANSWER_RELEASES, ANSWER_SCENARIO


def test_packing_keeps_reports_and_reuse_and_prunes_only_what_was_replaced(measured):
    measured("matrix", measured.write(ANSWER_PATH, ANSWER_SCENARIO.replace("> 40", "> 39")), *ANSWER_RELEASES)
    before = sorted(measured.records(), key=lambda record: record["id"])
    assert measured.json("pack").json == {"format": 1, "kept": 18, "dropped": 0}
    assert sorted(measured.records(), key=lambda record: record["id"]) == before
    assert measured.json("pack", "--prune").json["dropped"] == 6
    assert [path.name for path in measured.folder.glob("results/runs/*/*.jsonl")] == ["packed.jsonl"]
    measured("report", "--check")
    counts = measured.json("matrix", ANSWER_PATH, "--tf", "9.2.0,9.3.0").json["run_counts"]
    assert (counts["stored"], counts["measured"]) == (2, 2)


def test_a_failed_install_names_no_folder_and_is_pruned_once_it_works(user, monkeypatch, cold_cache):
    def fail(self, environment, python):
        raise BuildError(f"cannot write {environment.folder}")

    with monkeypatch.context() as patch:
        patch.setattr(Builder, "_install", fail)
        user("matrix", user.script(""), "--tf", "9.4", status=3)
    assert "<cache>/envs" in user.everything_written() and str(cold_cache) not in user.everything_written()
    assert user.json("pack", "--prune").json["dropped"] == 0
    user("matrix", "repro.py", "--tf", "9.4", "--missing")
    assert user.json("pack", "--prune").json["dropped"] == 1


def test_packing_leaves_a_damaged_folder_alone(measured):
    measured.write("results/runs/answer/9.4.0.jsonl", '{"format": 2}\n')
    assert "as it is" in measured("pack", "--prune").err
    assert len(list(measured.folder.glob("results/runs/answer/*.jsonl"))) == 7
