"""Good needs evidence, and a failure that is not the release's is no verdict."""

import pytest

from harness.judge.verdict import judged
from harness.model import Observation, Outcome
from tests.support import STANDINS


@pytest.mark.parametrize(
    "failure",
    [
        "raise ConnectionRefusedError(111, 'Connection refused')",
        "import urllib.error\ntry: raise urllib.error.URLError('down')\nexcept OSError: raise Exception('no fetch')",
        "raise OSError(28, 'No space left on device')",
        "eval(compile('(_ for _ in ()).throw(PermissionError(13, \"No\"))', '<system>', 'eval'))",
    ],
)
def test_the_network_the_disk_or_a_permission_gives_no_verdict(user, failure):
    found = user.json("bisect", user.script(failure), *STANDINS, status=3).json
    assert (found["status"], found["affected"], found["run_counts"]["measured"]) == ("inconclusive", [], 2)


@pytest.mark.parametrize(
    ("code", "on_an_old_release"),
    [
        ("tf.Tensor().added", "unsupported"),
        ("tf.Tensor().scale(by=2)", "unsupported"),
        ("tf.calls_keras()", "error"),
        ("tf.uses_a_tensor()", "error"),
        ("(object() if tf.V < (9, 2) else 1).real", "error"),
        ("tf.V >= (9, 2) or open('made-by-tensorflow')", "error"),
        ("tf.V >= (9, 2) or exit(130)", "error"),
    ],
)
def test_only_what_the_user_asked_of_tensorflow_makes_a_release_too_old(user, code, on_an_old_release):
    assert user.json("matrix", user.script(code), "--tf", "9.1,9.2").outcomes == [on_an_old_release, "pass"]


def test_stored_facts_are_judged_again_on_reading(user):
    script = user.script("raise KeyError('gone')")
    user("run", script)
    path = user.folder / "results/runs/repro/9.4.0.jsonl"
    path.write_text(path.read_text("utf-8").replace('"outcome":"error"', '"outcome":"pass"'))
    (run,) = user.json("run", script).json["runs"]
    assert (run["outcome"], run["source"]) == ("error", "stored")


def test_a_scenario_can_name_bad_output_and_the_detail_has_no_time_in_it(user):
    code = "import tensorflow as tf; print('2024-03-01 10:00:00.1: W a.cc:4] is aborting')"
    scenario = user.write("noisy.yaml", f'title: t\nbad_output: is abort\ncode: "{code}"\nchecks: [assert: 1 < 2]')
    (run,) = user.json("run", scenario).json["runs"]
    assert (run["outcome"], run["detail"]) == ("wrong", "printed: a.cc:4] is aborting")


@pytest.mark.parametrize("kind", ["script", "command"])
@pytest.mark.parametrize(("exceeded", "flag"), [("oom", "--memory"), ("timeout", "--timeout")])
def test_a_run_stopped_before_it_began_names_the_limit(kind, exceeded, flag):
    facts = {"kind": kind, "release": "9.4.0", "exceeded": exceeded, "limit": 2.0}
    seen = judged(Observation(Outcome.PASS, facts=facts))
    assert seen.outcome is Outcome.BROKEN and flag in seen.detail


@pytest.mark.parametrize(
    ("status", "outcome", "detail"),
    [
        (0xC0000005, "crash", "killed by STATUS_ACCESS_VIOLATION"),
        (0xC0000139, "crash", "killed by 0xC0000139"),
        (-7, "crash", "killed by SIGBUS"),
        (-9, "crash", "killed by SIGKILL"),
        (0xFFFFFFFF, "error", "exit status 4294967295"),
        (3, "error", "exit status 3"),
    ],
)
def test_a_status_reads_the_same_on_every_system(status, outcome, detail):
    seen = judged(Observation(Outcome.PASS, facts={"kind": "script", "started": True, "status": status}))
    assert (seen.outcome, seen.detail) == (outcome, detail)


@pytest.mark.linux
def test_a_disk_that_fills_during_a_run_is_no_verdict(user):
    script = user.script("open('/dev/full', 'wb', 0).write(b'x')")
    assert user.json("run", script, "--tf", "9.4", status=3).outcomes == ["broken"]


@pytest.mark.real
@pytest.mark.slow
def test_a_server_that_is_down_gives_no_verdict(reporter):
    found = reporter.json("bisect", "server_is_down.py", status=3).json
    assert (found["affected"], found["confidence"]) == ([], None)
