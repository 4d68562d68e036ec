"""`why --metric` and the remedies: on stand-ins whose costs differ severalfold, and then on real releases."""

import shutil
from xml.etree import ElementTree

import pytest

from harness.measure.switches import switches_for
from tests.support import LARGE_EFFECTS, ROOT

TIME = ("--metric", "time", *LARGE_EFFECTS)
ALONE = ("--no-switches",)
SLOW_FROM_9_2 = """
    import time

    def tidy():
        time.sleep(0.02 if tf.V[1] >= 2 else 0.001)

    def work():
        tidy()
"""
SLOW_UNLESS_SWITCHED = """
    import os, time

    def work():
        is_mended = os.environ.get("TF_ENABLE_ONEDNN_OPTS") == "0"
        time.sleep(0.002 if tf.V[1] < 2 or is_mended else 0.03)
"""


def test_the_users_function_is_named_in_the_line_that_brought_the_step_and_drawn(user):
    found = user.json("why", user.script(SLOW_FROM_9_2), "--between", "9.0.0", "9.3.0", *TIME, *ALONE).json
    assert (found["cause"]["kind"], found["cause"]["name"], found["cause"]["verified"]) == ("function", "tidy", False)
    assert [end["name"][:3] for end in found["ends"]] == ["9.1", "9.2"]
    first = found["profile"][0]
    assert (first["name"], first["file"]) == ("tidy", "repro.py") and first["after"] > first["before"]
    assert "tidy" in "".join(ElementTree.parse(found["picture"]).getroot().itertext())
    assert "](repro.time.svg)" in (user.folder / found["report"]).read_text("utf-8")


def test_without_a_step_nothing_is_named_or_profiled(user):
    found = user.json("why", user.script(SLOW_FROM_9_2), "--between", "9.2.0", "9.2.0", *TIME).json
    assert (found["cause"]["kind"], found["profile"], found["remedies"], found["report"]) == ("none", [], [], None)


def test_a_script_with_no_work_function_is_profiled_whole_and_without_the_import(user):
    script = user.script("import time\ndef load(): time.sleep(0.3 if tf.V[1] >= 2 else 0.01)\nload()")
    found = user.json("why", script, "--between", "9.2.0", "9.1.0", *TIME, *ALONE).json
    assert (found["step"]["verdict"], found["cause"]["name"]) == ("faster", "load")
    assert found["profile"][0]["before"] > found["profile"][0]["after"]


def test_a_leak_is_named_by_its_objects_and_line_and_a_scenarios_benchmark_variant_is_used(user):
    scenario = """\
        title: t
        code: |
          import time
          kept = []
          def remember():
              time.sleep(0.001)
              if tf.V[1] >= 2:
                  kept.append(bytearray(b"x" * 50_000))
        variants:
          plain: {checks: [runs: remember()]}
          growth: {benchmark: {call: remember(), metric: memory}}
    """
    user.write("s.yaml", scenario.replace("import time", "import time, tensorflow as tf"))
    found = user.json("why", "s.yaml", "--between", "9.1.0", "9.2.0", "--metric", "memory", *ALONE).json
    assert (found["cause"]["name"], found["cause"]["file"], found["cause"]["line"]) == ("remember", "s.yaml", 8)
    assert (found["objects"][0]["type"], round(found["objects"][0]["count"])) == ("bytearray", 1)
    user("report")
    assert "| remember, by profile |" in (user.folder / "reports/speed.md").read_text("utf-8")


def test_a_switch_wins_the_loss_back_in_why_and_is_the_answer_of_pin(user):
    script = user.script(SLOW_UNLESS_SWITCHED)
    for reply in (
        user.json("why", script, "--between", "9.1.0", "9.2.0", *TIME).json,
        pinned := user.json("pin", script, "--near", "9.2.0", "--good", "9.1.0", *TIME).json,
    ):
        best, *others = reply["remedies"]
        assert (best["switch"]["name"], best["verdict"]) == ("oneDNN off", "helps") and best["share"] > 0.6
        assert others and "helps" not in {remedy["verdict"] for remedy in others}
    assert (pinned["release"], pinned["switch"]["name"]) == ("9.2.0", "oneDNN off")


def test_a_cost_in_every_twentieth_call_is_named_and_won_back(user):
    script = """
        import itertools, os, time
        calls, is_mended = itertools.count(1), os.environ.get("TF_ENABLE_ONEDNN_OPTS") == "0"
        def flush():
            time.sleep(0.3)
        def work():
            time.sleep(0.003)
            if next(calls) % 20 == 0 and tf.V[1] >= 2 and not is_mended:
                flush()
    """
    found = user.json("why", user.script(script), "--between", "9.1.0", "9.2.0", *TIME).json
    assert (found["step"]["verdict"], found["cause"]["name"]) == ("slower", "flush")
    assert [remedy["switch"]["name"] for remedy in found["remedies"] if remedy["verdict"] == "helps"] == ["oneDNN off"]


def test_the_peak_is_refused(user):
    reply = user("why", user.script(SLOW_FROM_9_2), "--between", "9.1.0", "9.2.0", "--metric", "peak", status=2)
    assert "--metric memory" in reply.err


@pytest.mark.real
def test_a_kernel_in_a_graph_in_a_data_set_is_named(reporter):
    found = reporter.json("why", "planted_kernel.py", "--between", "2.15.1", "2.16.1", *TIME, *ALONE).json
    assert (found["cause"]["kind"], found["cause"]["name"]) == ("operation", "MatrixInverse")
    assert (found["profile"][0]["name"], found["profile"][0]["file"]) == ("MatrixInverse", None)


@pytest.mark.real
@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "name", "words"),
    [
        ("planted_function.py", "tidy", "mostly itself"),
        ("planted_retracing.py", "scale", "retraces scale"),
        ("planted_eager_step.py", "step", "not compiled into a graph"),
        ("planted_in_a_generator.py", "read", "mostly itself"),
    ],
)
def test_planted_slowdowns_are_named(reporter, script, name, words):
    found = reporter.json("why", script, "--between", "2.15.1", "2.16.2", *TIME, *ALONE).json
    assert (found["cause"]["kind"], found["cause"]["name"]) == ("function", name) and words in found["summary"]


@pytest.mark.real
@pytest.mark.slow
def test_a_real_slowdown_is_verified_by_a_graft(real_user):
    shutil.copy(ROOT / "tests/cases/perf_random_translation.py", "repro.py")
    found = real_user.json("why", "repro.py", "--between", "2.8.4", "2.9.3", *TIME, *ALONE).json
    assert found["cause"]["verified"] and found["cause"]["package"] == "keras" and found["won_back"] > 0.6


@pytest.mark.real
@pytest.mark.slow
def test_a_real_release_against_itself_names_nothing(reporter):
    found = reporter.json("why", "planted_function.py", "--between", "2.16.2", "2.16.2", *TIME).json
    assert (found["cause"]["kind"], found["profile"], found["remedies"]) == ("none", [], [])


@pytest.mark.real
@pytest.mark.slow
def test_the_legacy_optimizers_win_back_a_reported_slowdown(reporter):
    found = reporter.json("why", "new_optimizer.py", "--between", "2.10.1", "2.11.1", *TIME).json
    best = found["remedies"][0]
    assert (best["switch"]["name"], best["verdict"]) == ("legacy optimizers", "helps") and best["share"] > 0.6


@pytest.mark.real
def test_the_switch_for_legacy_optimizers_reaches_each_way_of_naming_one(real_user):
    (switch,) = (switch for switch in switches_for("2.15.1", for_speed=True) if switch.name == "legacy optimizers")
    checks = """
from tensorflow.keras.optimizers import Adagrad
model = tf.keras.Sequential()
for optimizer in ("sgd", Adagrad(), tf.keras.optimizers.Adam()):
    model.compile(optimizer, "mse")
    assert isinstance(model.optimizer, tf.keras.optimizers.legacy.Optimizer)
"""
    script = real_user.script(f"exec({switch.code!r}, {{'tf': tf}}){checks}")
    assert real_user.json("run", script, "--tf", "2.15.1").outcomes == ["pass"]
