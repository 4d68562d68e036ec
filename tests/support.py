"""Constants and helpers that several test files use."""

import os
import re
import time
from pathlib import Path

import psutil

from harness.releases.catalogue import shipped_versions
from tests.standin.index import PYTHON

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests" / "cases"

STANDINS = ("--tf", ">=9")
KERAS_BUG = "import keras\nassert keras.V < (1, 3)"
ANSWER_SCENARIO = """\
title: The answer is off
apis: tf.math.answer
symptom: ^wrong
claim: {text: fixed in 9.1.1., fixed: 9.1.1}
workaround: Round it.
code: |
  import tensorflow as tf
  answer = 41 if (9, 1) <= tf.V < (9, 1, 2) else 1 / 0 if tf.V < (9, 0, 1) else 42
variants:
  plain: {checks: [assert: answer == 42]}
  workaround: {checks: [assert: answer > 40]}
"""
ANSWER_RELEASES = ("--tf", "9.0.0,9.0.1,9.1.0,9.1.1,9.1.2,9.2.0")
ANSWER_PATH = "scenarios/maths/answer.yaml"
RELEASED = ROOT / "tests/fixtures/9b063e7"
# Each depends on the machine or the moment, so only its type is held.
VARYING = {
    *("seconds", "machine", "reply", "ratio", "interval", "values", "processes", "samples", "python", "pythons"),
    *("index", "cache", "cap", "free", "folder", "bytes", "entries", "problems", "schema"),
}
NEWEST = shipped_versions()[-1]
OLDEST_AND_NEWEST = ("--tf", f"2.0,{NEWEST}")
FORMAT_1 = ROOT / "tests/fixtures/format1"
MIXED_SUITE = """
    def test_always_fails(): assert False, "since forever"
    def test_passes(): pass
    def test_removed_a(): tf.removed_in_9_3()
    def test_removed_b(): tf.removed_in_9_3()
    def test_keras():
        import keras
        assert keras.V < (1, 1), "new keras"
    def test_too_new(): tf.added_in_9_2()
"""
LARGE_EFFECTS = ("--min-effect", 1)
IMPORTS_TF = "import tensorflow as tf\n"


def survivors(tmp_path):
    """Live processes that mention this test's folder, once they have had a moment to go."""

    def is_ours(process):
        return any(str(tmp_path) in text for text in (*(process.info["cmdline"] or ()), process.info["cwd"] or ""))

    deadline = time.monotonic() + 20
    while True:
        listed = psutil.process_iter(["cmdline", "cwd"])
        found = [process.info for process in listed if process.pid != os.getpid() and is_ours(process)]
        if not found or time.monotonic() > deadline:
            return found
        time.sleep(0.05)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def report_page(user, name):
    return (user.folder / "reports" / name).read_text("utf-8")


def lay_out_project(user):
    for name, text in {"code/weights.txt": "3", "data/x.csv": "1,2", "lib/sizes.py": "", "code/.settings": "x"}.items():
        user.write(f"project/{name}", text)
    code = user.folder / "project/code"
    (code / "neighbour.py").touch()
    (code / "out").mkdir()
    (code / "linked").symlink_to("../data")
    (code / "prep.sh").write_text("#!/bin/sh\ncat weights.txt\n")
    (code / "prep.sh").chmod(0o755)
    return code.parent


def run_as_command(user, *flags, release="9.4", code="", status=0):
    return user.json("run", "--tf", release, *flags, "--", "python", user.script(code), status=status)


def moved_pins(reply):
    return {pin["name"]: pin["after"] for pins in reply.json["moved_pins"].values() for pin in pins}


def steady(value, key=""):
    if key in VARYING:
        return "number" if isinstance(value, int | float) else type(value).__name__
    if isinstance(value, dict):
        return {name: steady(item, name) for name, item in value.items()}
    if isinstance(value, str):
        return re.sub(r"\S+ stands for it", "the newest stands for it", value.replace(f"Python {PYTHON}", "Python"))
    return list(map(steady, value)) if isinstance(value, list) else value


def pretend_gpus(folder, *cards):
    """Puts an nvidia-smi in `folder` that lists these cards, and returns a PATH that finds it."""
    folder.mkdir(exist_ok=True)
    rows = "".join(f"echo 'GPU-{number}, {card}'\n" for number, card in enumerate(cards))
    (folder / "nvidia-smi").write_text(f"#!/bin/sh\n{rows}")
    (folder / "nvidia-smi").chmod(0o755)
    return f"{folder}{os.pathsep}{os.environ['PATH']}"
