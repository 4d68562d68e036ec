"""`triage` tells whether a reported failure is still there."""

import pytest


@pytest.mark.parametrize(
    ("fixed_in", "status"),
    [((9, 5), "fixed only in nightly"), ((9, 4), "fixed"), ((9, 9), "still present"), ((9, 0), "not reproduced")],
)
def test_triage_counts_a_clean_error_as_a_fix(user, fixed_in, status):
    script = user.script(f"import os\nif tf.V < {fixed_in}: os.abort()\nraise ValueError('rejected')")
    reply = user.json("triage", script, "--tf", "9.1", "--bad-if", "crash").json
    assert reply["status"] == status
    assert "| 9.5.0.dev20250401 (nightly) |" in reply["reply"]


def test_triage_tells_another_failure_from_the_reported_one(user):
    script = user.script("tf.removed_in_9_3()\nassert False, 'the bug'")
    found = user.json("triage", script, "--tf", "9.1").json
    assert (found["status"], found["runs"][1]["reproduces"]) == ("fails differently", "fails differently")
