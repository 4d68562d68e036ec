"""How long `known` takes, and `upgrade --static` on 100,000 lines of public packages. Medians of three.

python benchmarks/reading_speed.py FOLDER
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from source_packages import unpacked

PACKAGES = {
    "deepctr": "0.9.3",
    "keras-adabound": "0.6.0",
    "keras-lmu": "0.6.0",
    "keras-self-attention": "0.51.0",
    "keras-tcn": "3.5.0",
    "keras-transformer": "0.40.0",
    "keras-tuner": "1.3.5",
    "larq": "0.13.3",
    "qkeras": "0.9.0",
    "spektral": "1.3.1",
}
QUERIES = ("BatchNormalization", "AttributeError: module 'tensorflow' has no attribute 'estimator'", "2.16.1")


def seconds(*arguments: str) -> float:
    def once() -> float:
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "harness", *arguments], check=True, capture_output=True)
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(3))


if __name__ == "__main__":
    for query in QUERIES:
        print(f"{seconds('known', query):.2f} s  known {query}")
    with tempfile.TemporaryDirectory() as project:
        lines = 0
        while lines < 100_000:
            for name, version in PACKAGES.items():
                if lines < 100_000:
                    copy = shutil.copytree(unpacked(name, version, Path(sys.argv[1])), Path(project, str(lines)))
                    lines += sum(path.read_bytes().count(b"\n") for path in copy.rglob("*.py"))
        took = seconds("upgrade", project, "--from", "2.15", "--to", "2.19", "--static")
        print(f"{took:.2f} s  upgrade --static, on {lines:,} lines")
