"""Times five bisections from an empty cache, against an earlier commit, and against the machine's limit.

    python benchmarks/cold_bisection.py [ROUNDS]

The baseline needs the package `isal` as well.

The two versions take turns. Three rounds take about 80 minutes on 2 cores, which must be otherwise idle.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from machine_limit import cost_of, limit

from harness.model import GB
from harness.search.tree import Tree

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
    peak_disk: float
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
        used, over = [shutil.disk_usage(name).used], threading.Event()

        def watch_disk() -> None:
            while not over.wait(0.25):
                used.append(shutil.disk_usage(name).used)

        threading.Thread(target=watch_disk, daemon=True).start()
        started = time.perf_counter()
        command = [sys.executable, "-m", "harness", "bisect", f"{case}.py", "--json"]
        with subprocess.Popen(command, cwd=name, env=env, stdout=output, stderr=subprocess.PIPE, text=True) as process:
            said = [time.perf_counter() for line in process.stderr or () if re.match("(Introduced|Fixed) in", line)]
        ended = time.perf_counter()
        over.set()
        if process.returncode:
            sys.exit(f"{case} exited {process.returncode}")
        kilobytes = int(subprocess.check_output(["du", "-sk", f"{name}/cache"]).split()[0])
        output.seek(0)
        sizes = kilobytes * 1024 / GB, (max(used) - used[0]) / GB
        return Timed([*said, ended][0] - started, ended - started, *sizes, json.load(output))


def median(runs: list[Timed], figure: str) -> float:
    return statistics.median(float(getattr(run, figure)) for run in runs)


def row(title: str, figures: list[float], same: str) -> str:
    old, first, whole, old_disk, disk, old_peak, peak, least, compiling = figures
    return (
        f"| {title} | {old:.0f} s | {first:.0f} s ({first / old:.0%}) | {whole:.0f} s ({whole / old:.0%}) "
        f"| {old_disk:.1f} -> {disk:.1f} GB ({disk / old_disk:.0%}) | {peak / old_peak:.0%} "
        f"| {least:.0f} s ({whole / least:.1f}x) | {compiling:.0f} s | {same} |"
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
    print(f"| Case | {BASELINE} | First answer | Whole answer | Disk | At its peak | Limit | With compiling | Same |")
    print("| --- " + "| --: " * 8 + "|")
    cost, table, tree = cache(cost_of), [], Tree(list(runs[ROOT, CASES[0]][0].answer["releases"]))
    for case in CASES:
        old, new = runs[baseline, case], runs[ROOT, case]
        # A patch costs what its line's first release does.
        costs = [cost(tree.line[release][0]) for release in new[0].tried]
        disks = [median(side, figure) for figure in ("disk", "peak_disk") for side in (old, new)]
        times = [median(old, "whole"), median(new, "first"), median(new, "whole")]
        table.append([*times, *disks, limit(costs), limit(costs, compiling=True)])
        is_same = all(run.conclusion == old[0].conclusion for run in old + new)
        print(row(f"`{case}`", table[-1], "yes" if is_same else "NO"), flush=True)
    print(row("All five", list(map(sum, zip(*table, strict=True))), ""))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 3)
