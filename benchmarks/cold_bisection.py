"""Times five bisections from an empty cache side by side with an earlier commit.

    python benchmarks/cold_bisection.py [ROUNDS]

The baseline needs the package `isal` as well.

The two versions take turns. A round takes about 20 minutes on 2 cores, which must be otherwise idle.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.model import GB

ROOT = Path(__file__).parents[1]
BASELINE = "7be22d3"
# One of each shape: the README's, a break by Keras 3, an early fix, an API that came late, and a backported fix.
CASES = [
    "bincount_matrix_weights",
    "module_loses_keras_vars",
    "reduce_max_nan",
    "normalization_invert",
    "crash_unravel_zero_dim",
]


@dataclass(frozen=True)
class Timed:
    first: float
    whole: float
    disk: float
    answer: dict[str, Any]

    @property
    def tried(self) -> list[str]:
        return [release for release, known in self.answer["releases"].items() if known["basis"] == "measured"]

    @property
    def conclusion(self) -> object:
        edges = [(one["kind"], one["before"], one["after"]) for one in self.answer["transitions"]]
        return self.answer["status"], edges, self.answer["affected"]


def bisect(source: Path, case: str) -> Timed:
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryFile() as output:
        shutil.copy(ROOT / f"tests/cases/{case}.py", name)
        env = {**os.environ, "PYTHONPATH": str(source), "TENSORBISECT_CACHE": f"{name}/cache"}
        env = {key: value for key, value in env.items() if key != "PYTHONDONTWRITEBYTECODE"}
        os.sync()
        started = time.perf_counter()
        command = [sys.executable, "-m", "harness", "bisect", f"{case}.py", "--json"]
        with subprocess.Popen(command, cwd=name, env=env, stdout=output, stderr=subprocess.PIPE, text=True) as process:
            said = [time.perf_counter() for line in process.stderr or () if re.match("(Introduced|Fixed) in", line)]
        ended = time.perf_counter()
        if process.returncode:
            sys.exit(f"{case} exited {process.returncode}")
        kilobytes = int(subprocess.check_output(["du", "-sk", f"{name}/cache"]).split()[0])
        output.seek(0)
        return Timed([*said, ended][0] - started, ended - started, kilobytes * 1024 / GB, json.load(output))


def median(runs: list[Timed], figure: str) -> float:
    return statistics.median(float(getattr(run, figure)) for run in runs)


def row(title: str, figures: list[float], same: str) -> str:
    first, whole, old_whole, disk, old_disk = figures
    return (
        f"| {title} | {first:.0f} s | {whole:.0f} s | {old_whole:.0f} s | {whole / old_whole - 1:+.0%} "
        f"| {disk:.1f} GB | {old_disk:.1f} GB | {same} |"
    )


def main(baseline: Path, rounds: int) -> None:
    archive = subprocess.check_output(["git", "archive", BASELINE], cwd=ROOT)
    subprocess.run(["tar", "x", "-C", baseline], input=archive, check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", baseline / "harness", ROOT / "harness"], check=True)
    runs: dict[tuple[Path, str], list[Timed]] = {}
    for number in range(rounds):
        for case in CASES:
            for source in (baseline, ROOT)[:: -1 if number % 2 else 1]:
                runs.setdefault((source, case), []).append(run := bisect(source, case))
                who = BASELINE if source == baseline else "now"
                print(f"{case}, {who}: {run.first:.0f} s, {run.whole:.0f} s, {run.disk:.1f} GB", file=sys.stderr)
                print(f"  {run.conclusion} from {' '.join(run.tried)}", file=sys.stderr)
    print(f"| Case | First answer | Whole answer | At {BASELINE} | Change | Disk | At {BASELINE} | Same answer |")
    print("| --- " + "| --: " * 7 + "|")
    table = []
    for case in CASES:
        old, new = runs[baseline, case], runs[ROOT, case]
        both = [median(side, figure) for figure in ("whole", "disk") for side in (new, old)]
        table.append([median(new, "first"), *both])
        is_same = all(run.conclusion == old[0].conclusion for run in old + new)
        print(row(f"`{case}`", table[-1], "yes" if is_same else "NO"))
    print(row("All five", list(map(sum, zip(*table, strict=True))), ""))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 2)
