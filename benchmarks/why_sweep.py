"""Runs `why` on every boundary in tests/cases, and counts its answers. It carries on from where FILE ends.

Usage: python benchmarks/why_sweep.py FILE.jsonl
"""

import json
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tensorbisect as tb
from harness.search.tree import Tree

CASES = Path(__file__).parents[1] / "tests" / "cases"


def boundaries() -> Iterator[tuple[str, str, str]]:
    """In release order, so that environments are used while they are in the cache."""
    answers = json.loads((CASES / "answers.json").read_text())
    releases = answers["releases"]
    for after, before in sorted(Tree(releases).parent.items(), key=lambda edge: -releases.index(edge[0])):
        for name, spans in answers["cases"].items():
            seen = {
                r: words for low, high, words in spans for r in releases[releases.index(low) : releases.index(high) + 1]
            }
            if seen[before] != seen[after] and "unsupported" not in (seen[before], seen[after]):
                yield name, before, after


def ask(name: str, before: str, after: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder, tb.Session(results=folder, reports=folder, timeout=60) as session:
        started = time.perf_counter()
        try:
            answer = session.why(CASES / f"{name}.py", between=(before, after)).to_json()
        except tb.Error as error:
            answer = {"cause": {"kind": "no answer"}, "summary": error.message}
        return {"case": name, "between": [before, after], "seconds": round(time.perf_counter() - started), **answer}


def main(path: Path) -> None:
    rows = [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
    for name, before, after in boundaries():
        if not any((row["case"], row["between"]) == (name, [before, after]) for row in rows):
            rows.append(row := ask(name, before, after))
            with path.open("a") as file:
                file.write(json.dumps(row) + "\n")
            print(name, before, after, f"{row['seconds']} s:", row["summary"], flush=True)
    print(
        dict(Counter(row["cause"]["kind"] for row in rows)), f"median {statistics.median(r['seconds'] for r in rows)} s"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
