"""The pages and data files that results give."""

import csv
import json
import random
import shutil
from xml.etree import ElementTree

import pytest

from harness import system, text
from harness.atlas import dataframe
from harness.report.pages import render
from harness.store.results import Store
from tests.support import FORMAT_1, report_page

HOSTILE = "a | b `c` <script>alert(1)</script> [x](y) \\e[31m *z*"


def test_the_same_results_in_any_order_give_the_same_bytes(tmp_path):
    shutil.copytree(FORMAT_1 / "results", tmp_path / "copy")
    for path in tmp_path.glob("copy/runs/*/*.jsonl"):
        lines = path.read_text("utf-8").splitlines(keepends=True)
        path.write_text("".join(random.Random(0).sample(lines * 2, 2 * len(lines))))
    assert render(Store(tmp_path / "copy")) == render(Store(FORMAT_1 / "results"))


def test_a_page_has_transitions_evidence_workaround_and_times(user):
    user.write(
        "s.yaml",
        "title: t\nworkaround: Use `other`.\ncode: 'def f(n): return 1 / (n - 3)'\nchecks: [runs: 'f(tf.V[1])']\n",
    )
    user("matrix", "s.yaml", "--tf", "9.2,9.3")
    page = (user.folder / "reports/scenarios/s.md").read_text("utf-8")
    for part in (
        "bad by 9.3.0 (after 9.2.1)",
        "Evidence from 9.3.0",
        "Use `other`.",
        "## Wall time",
        "| 9.2.1 | pass |",
    ):
        assert part in page


def test_results_of_an_earlier_text_are_kept_but_not_shown(user):
    user("matrix", user.script("assert False"), "--tf", "9.3")
    user("matrix", user.script("assert True"), "--tf", "9.4")
    assert "9.3.0" not in (user.folder / "reports/README.md").read_text("utf-8")
    assert len(user.records()) == 2


def test_users_text_stays_text(user):
    name = "[b]&." if system.IS_WINDOWS else "<b>&|."
    user.write(f"{name}.yaml", f'title: "{HOSTILE}"\ncode: |\n  raise ValueError("```\\n</details>{HOSTILE}")\n')
    reply = user("matrix", f"{name}.yaml", "--tf", "9.4")
    assert "\x1b" not in reply.out + reply.err + user.everything_written()
    index = (user.folder / "reports/README.md").read_text("utf-8")
    assert r"a \| b \`c\` \<script\>alert(1)\</script\> \[x\](y) \*z\*" in index
    (page,) = user.folder.glob("reports/scenarios/*.md")
    assert "````text" in page.read_text("utf-8") and f"bisect '{name}'" in page.read_text("utf-8")
    for picture in user.folder.glob("reports/**/*.svg"):
        assert name in "".join(ElementTree.parse(picture).getroot().itertext())


@pytest.mark.parametrize(
    ("raw", "escaped"),
    [
        ("snake_case _em_", r"snake_case \_em\_"),
        ("- item\nnext", r"\- item next"),
        ("1. one", r"1\. one"),
        ("2.15.0", "2.15.0"),
    ],
)
def test_markdown_escaping(raw, escaped):
    assert text.markdown(raw) == escaped


def test_somebodys_own_reports_are_never_overwritten(user):
    user.write("reports/README.md", "mine")
    assert "did not write it" in user("matrix", user.script(""), "--tf", "9.4", status=2).err
    user.write("other/notes.md", "mine")
    user("matrix", "repro.py", "--tf", "9.4", "--reports", "other")
    (user.folder / "other/matrix.svg").unlink()
    assert user.json("report", "--reports", "other", "--check", status=1).json["out_of_date"] == ["matrix.svg"]
    user("matrix", "repro.py", "--tf", "9.4", "--reports", "other")
    assert (user.folder / "other/matrix.svg").exists() and (user.folder / "other/notes.md").read_text("utf-8") == "mine"


def test_the_pages_say_what_was_measured(measured):
    assert "| 9.1.0 to 9.1.1; fails another way on 9.0.0 |" in report_page(measured, "README.md")
    assert "| fixed in 9.1.1 | 9.1.1 is affected (wrong); it is fixed in 9.1.2 |" in report_page(measured, "claims.md")
    bug = report_page(measured, "scenarios/answer.md")
    assert "`>=9.1.0,<=9.1.1`" in bug and "It worked on each of the 2 affected releases" in bug
    broke, _, rest = report_page(measured, "releases/9.1.md").partition("## What it fixed")
    assert "**Take 9.1.2.**" in broke and "| 9.1.0" in broke.partition("## What it broke")[2]
    assert "| 9.1.2" in rest.partition("## What got faster")[0]


def test_json_csv_and_the_dataframe_hold_the_same_rows(measured):
    frame = dataframe(measured.folder / "reports")
    rows = list(csv.DictReader(report_page(measured, "atlas.csv").splitlines()))
    assert list(frame.columns) == list(rows[0]) and len(frame) == len(rows) == 12
    assert list(frame.status) == [row["status"] for row in rows]
    assert list(frame.query("headline and status == 'affected'").release) == ["9.1.0", "9.1.1"]
    assert json.loads(report_page(measured, "atlas.json"))["scenarios"][0]["variants"][0]["affected"] == [
        ">=9.1.0,<=9.1.1"
    ]


def test_a_title_cannot_become_a_formula_and_others_data_files_are_kept(user):
    user("matrix", user.write("s.yaml", "title: =1+1\nchecks: [runs: tf.V]\n"), "--tf", "9.4")
    assert next(csv.DictReader(report_page(user, "atlas.csv").splitlines()))["title"] == "'=1+1"
    assert list(dataframe("reports").title) == ["=1+1"]
    user.write("reports/atlas.csv", "mine")
    assert "did not write it" in user("report", status=2).err and report_page(user, "atlas.csv") == "mine"


def test_an_answer_from_blame_reaches_the_page(user):
    user("blame", user.script("import keras\nassert keras.V < (1, 1)"), "--between", "9.0.0", "9.1.0", "--no-switches")
    user("merge", "results", "--results", "merged")
    user("report", "--results", "merged")
    assert "From 9.0.0 to 9.1.0: keras 1.0.0 to 1.1.0." in report_page(user, "scenarios/repro.md")


def test_a_script_does_not_displace_the_scenario_of_its_name(measured):
    measured("matrix", measured.script("assert False", "answer.py"), "--tf", "9.4")
    affected = dataframe("reports").query("headline and status == 'affected'")
    assert dict(affected.groupby("scenario").release.agg(list)) == {
        "answer": ["9.1.0", "9.1.1"],
        "answer.py": ["9.4.0"],
    }


def test_results_of_another_platform_are_labelled_and_stand_for_nothing_here(user):
    script = user.script("assert tf.V < (9, 4)")
    user("matrix", script, "--tf", ">=9.2", "--results", "theirs")
    (machine,) = user.folder.glob("theirs/machines/*.json")
    machine.with_name("elsewhere.json").write_text(
        json.dumps({**json.loads(machine.read_text("utf-8")), "system": "plan9"})
    )
    for path in user.folder.glob("theirs/runs/*/*.jsonl"):
        path.write_text(path.read_text("utf-8").replace(machine.stem, "elsewhere"))
    user("merge", "theirs")
    counts = user.json("matrix", script, "--tf", "9.3,9.4", "--missing").json["run_counts"]
    assert counts == {"measured": 2, "stored": 0, "published": 0}
    theirs, ours = json.loads((user.folder / "reports/atlas.json").read_text("utf-8"))["scenarios"][0]["variants"]
    assert [result["machine"][:5] for result in theirs["results"]] == ["plan9"] * 2
    assert system.this_platform() in ours["label"] and ours["affected"]
