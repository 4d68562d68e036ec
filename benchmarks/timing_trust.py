"""How often real timings raise a false alarm, and how often they catch a planted 5% slowdown.

    python benchmarks/timing_trust.py [RELEASE [ROUNDS]]

Both sides of every comparison are one release, with a minimum effect of 5%. The planted side makes 21 calls for the
other's 20. Every comparison takes processes of its own. A round is one planted comparison and ten of the release with
itself, and the default is ten rounds.
"""

import sys
import tempfile
import threading
from collections import Counter
from pathlib import Path

from harness.commands.common.call import Call
from harness.commands.common.command_line import CommandLine
from harness.commands.common.settings import Settings
from harness.commands.common.workbench import workbench
from harness.commands.compare import compare
from harness.measure.timing import Gauge, compare_pair
from harness.measure.trial import Trial
from harness.progress import Progress
from harness.search.stats import Metric
from harness.targets.adjust import with_params
from harness.targets.loading import load_targets

MIN_EFFECT, USUAL, PLANTED = 0.05, 20, 21
SCRIPT = """\
import tensorflow as tf

CALLS = 20
matrix = tf.ones([32, 32])


def work():
    for _ in range(CALLS):
        tf.matmul(matrix, matrix)
"""


def compare_once(release: str, calls: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "matmuls.py")
        script.write_text(SCRIPT)
        settings = Settings.of({"results": Path(folder, "results")})
        call = Call(settings, CommandLine(compare, [script], {}, ()), Progress(), threading.Event())
        with workbench(call, load_targets([str(script)])) as bench:
            cases = (with_params(bench.scenario.primary, {"CALLS": count}) for count in (USUAL, calls))
            before, after = (Trial(case, bench.release(release)) for case in cases)
            found, _ = compare_pair(bench.measurer, before, after, Gauge(Metric.TIME, MIN_EFFECT))
    assert found
    print(f"{calls} calls: {found.verdict}, ratio {found.ratio_in_words}, processes {found.processes}", flush=True)
    return found.verdict


if __name__ == "__main__":
    chosen = sys.argv[1] if sys.argv[1:] else "2.0"
    planted, with_itself = Counter[str](), Counter[str]()
    for _ in range(int(sys.argv[2]) if sys.argv[2:] else 10):
        planted[compare_once(chosen, PLANTED)] += 1
        with_itself.update(compare_once(chosen, USUAL) for _ in range(10))
    print("5% slower:", dict(planted))
    print("With itself:", dict(with_itself))
