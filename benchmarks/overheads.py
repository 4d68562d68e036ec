"""The controller's own costs: --help, a repeated question, its memory, and reports over many records.

    python benchmarks/overheads.py

The records for `report` are made up, in a temporary folder.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from harness.model import Device, Observation, Outcome
from harness.releases.catalogue import shipped_versions
from harness.store.record import Key, Record

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests/cases"
VARIANTS = 5
TIMES_OVER = 10


def run(folder: Path, *arguments: str | Path, watch: bool = False) -> tuple[float, float]:
    """Seconds, and the controller's peak resident MB, which leaves out its workers. Watching for that takes time."""
    env = {**os.environ, "PYTHONPATH": str(ROOT)}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, "-m", "harness", *map(str, arguments)]
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while watch and process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    if process.wait():
        sys.exit(f"{command} exited {process.returncode}")
    return time.perf_counter() - started, peak / 1e6


def make_up_results(folder: Path, count: int) -> None:
    releases = shipped_versions()
    for number in range(round(count / len(releases) / VARIANTS)):
        name, cases = f"scenario{number}", [f"case{n}" for n in range(VARIANTS)]
        (folder / "runs" / name).mkdir(parents=True)
        described = {"role": "failure", "description": "", "context": [], "devices": ["cpu"]}
        about = dict.fromkeys(("title", "summary", "why", "cause", "workaround", "target"), name)
        rest = {"name": name, "kind": "bug", "tags": [], "sources": [], "claim": {"text": "", "hardware": ""}}
        listed = {case: {**described, "variant": case, "order": order} for order, case in enumerate(cases)}
        (folder / "runs" / name / "about.json").write_text(json.dumps({**about, **rest, "cases": listed}))
        for index, release in enumerate(releases):
            is_bad = index < number % len(releases)
            seen = Observation(Outcome.WRONG, "got 1, expected 2", "wrong") if is_bad else Observation(Outcome.PASS)
            keys = [Key(case, release, Device.CPU, release, "machine", 1) for case in cases]
            records = [Record(f"{name}{key.case}{release}", "2026", name, key.case, key, seen) for key in keys]
            lines = [json.dumps(record.to_json()) for record in records]
            (folder / "runs" / name / f"{release}.jsonl").write_text("\n".join(lines))


def copy_published_results(folder: Path, times: int) -> None:
    """The first copy keeps its names, so that the questions have published results of their own to read."""
    for kind in ("environments", "machines", "runs"):
        shutil.copytree(ROOT / "results" / kind, folder / kind, dirs_exist_ok=True)
    for number in range(1, times):
        for path in (ROOT / "results/runs").glob("*/*"):
            name = f"{path.parent.name}_{number}"
            (folder / "runs" / name).mkdir(exist_ok=True)
            (folder / "runs" / name / path.name).write_text(
                path.read_text().replace(f'"{path.parent.name}"', f'"{name}"')
            )


def main(folder: Path) -> None:
    def show(name: str, repeats: int, *arguments: str | Path) -> None:
        seconds, peaks = zip(*(run(folder, *arguments, watch=n == repeats - 1) for n in range(repeats)), strict=True)
        print(f"| {name} | {statistics.median(seconds):.2f} s | {max(peaks):.0f} MB |", flush=True)

    print("| | Median time | Controller's peak |\n| --- | --: | --: |")
    show("`--help`", 9, "--help")
    bisect = ("bisect", CASES / "xlogy_grad_zero.py", "--tf", ">=2.21,<2.23")
    matrix = ("matrix", "matmul_65536", "--tf", "2.21,2.22")
    show("A `matrix` with its report", 1, *matrix)
    run(folder, *bisect)
    show("The same `bisect` again", 9, *bisect)
    show("The same `matrix` again", 9, *matrix)
    show("`known 2.15`", 9, "known", "2.15")
    show("`known` for an API's name", 9, "known", "tf.keras.optimizers.Adam")
    show("`known` for an error", 9, "known", "module 'tensorflow' has no attribute 'Session'")
    copy_published_results(folder / "results", TIMES_OVER)
    run(folder, *matrix)
    show(f"That `bisect`, beside {TIMES_OVER} times the atlas's results", 9, *bisect)
    show(f"That `matrix`, beside {TIMES_OVER} times the atlas's results", 9, *matrix)
    for count in (12_500, 50_000):
        make_up_results(folder / str(count), count)
        show(f"`report` on {count:,} records", 1, "report", "--results", str(count), "--reports", f"{count}-pages")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
