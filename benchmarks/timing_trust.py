"""How often real timings raise a false alarm, and how often they catch a planted 25% slowdown.

    python benchmarks/timing_trust.py [RELEASE]

Both sides of every comparison are one release. The planted side makes five calls for the other's four.
"""

import sys
import tempfile
import threading
from collections import Counter
from pathlib import Path

from harness.command_line import CommandLine
from harness.measure.timing import Gauge, compare_pair
from harness.measure.trial import Trial
from harness.progress import Progress
from harness.search.stats import Metric
from harness.session.parsing import flags
from harness.session.workbench import targets_of, workbench
from harness.targets.adjust import with_params

SCRIPT = """\
import tensorflow as tf

CALLS = 4
matrix = tf.ones([32, 32])


def work():
    for _ in range(CALLS):
        tf.matmul(matrix, matrix)
"""


def compare_once(release: str, calls: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "matmuls.py")
        script.write_text(SCRIPT)
        command = CommandLine("compare", [str(script)], {}, flags({"results": Path(folder, "results")}), [])
        with workbench(command, targets_of(command, True), Progress(), threading.Event()) as bench:
            cases = (with_params(bench.scenario.primary, {"CALLS": count}) for count in (4, calls))
            before, after = (Trial(case, bench.release(release)) for case in cases)
            found, _ = compare_pair(bench.measurer, before, after, Gauge(Metric.TIME))
    assert found
    print(f"{found.verdict:8} {found.ratio:.3f} ({found.low:.3f} to {found.high:.3f}), {found.processes}", flush=True)
    return found.verdict


if __name__ == "__main__":
    chosen = sys.argv[1] if sys.argv[1:] else "2.0"
    print("25% slower:", dict(Counter(compare_once(chosen, 5) for _ in range(10))), flush=True)
    print("With itself:", dict(Counter(compare_once(chosen, 4) for _ in range(20))))
