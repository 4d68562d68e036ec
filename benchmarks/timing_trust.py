"""How often real timings raise a false alarm, and how often they catch a planted 25% slowdown.

    python benchmarks/timing_trust.py [RELEASE]

Both sides of every comparison are one release. The planted side makes five calls for the other's four.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness.cli.options import Invocation, Shared
from harness.cli.present.answer import Answer
from harness.cli.session import Session, answer_with
from harness.jobs.lab import Ask
from harness.jobs.timing import Gauge, compare_pair
from harness.scenario.adjust import with_params
from harness.search.stats import Metric

SCRIPT = """\
import tensorflow as tf

CALLS = 4
matrix = tf.ones([32, 32])


def work():
    for _ in range(CALLS):
        tf.matmul(matrix, matrix)
"""


def compare_once(release: str, calls: int) -> str:
    def work(session: Session) -> Answer:
        before, after = (
            Ask(with_params(session.scenario.primary, {"CALLS": count}), session.release(release))
            for count in (4, calls)
        )
        found, _ = compare_pair(session.lab, before, after, Gauge(Metric.TIME))
        assert found
        print(
            f"{found.verdict:8} {found.ratio:.3f} ({found.low:.3f} to {found.high:.3f}), {found.processes}", flush=True
        )
        return Answer(found.verdict, {})

    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "matmuls.py")
        script.write_text(SCRIPT)
        return answer_with(Shared(Invocation([], []), results=Path(folder, "results")), [str(script)], work).text


if __name__ == "__main__":
    chosen = sys.argv[1] if sys.argv[1:] else "2.0"
    print("25% slower:", dict(Counter(compare_once(chosen, 5) for _ in range(10))), flush=True)
    print("With itself:", dict(Counter(compare_once(chosen, 4) for _ in range(20))))
