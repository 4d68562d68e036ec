"""Stored records to one row for each case, device, machine and release."""

from typing import Any

import pandas as pd

from harness.search.evidence import counted, summarise
from harness.store.results import Store

SERIES = ["scenario", "case", "device", "machine"]
_CELL = [*SERIES, "group", "release"]
_KEY = [*_CELL, "environment", "worker"]


def descriptions(store: Store, names: set[str]) -> dict[str, dict[str, Any]]:
    return {name: about for name in sorted(names) if (about := store.about(name)).get("cases")}


def load_runs(store: Store) -> tuple[pd.DataFrame, dict[str, dict[str, Any]]]:
    """Every run that describes a release as shipped, for the current text of its scenario."""
    rows = [
        {
            **vars(record.key),
            "scenario": record.scenario,
            "time": record.time,
            "id": record.id,
            "restart": record.restart,
            "verdict": record.observation.outcome.is_verdict,
            "observation": record.observation,
        }
        for record in store.everything()
        if not record.key.swapped
    ]
    about = descriptions(store, {row["scenario"] for row in rows})
    current = [row for row in rows if row["case"] in about.get(row["scenario"], {}).get("cases", ())]
    return pd.DataFrame(current, columns=[*_KEY, "time", "id", "restart", "verdict", "observation"]), about


def cells(runs: pd.DataFrame) -> pd.DataFrame:
    """Where a cell has runs with several sets of packages, the latest set that gave a verdict speaks for it."""
    runs = runs.sort_values(["time", "id"])
    attempt = runs["restart"].astype(int).groupby([runs[name] for name in _KEY]).cumsum()
    runs = runs[attempt == attempt.groupby([runs[name] for name in _KEY]).transform("max")]
    by_key = runs.groupby(_KEY, as_index=False).agg(
        verdict=("verdict", "max"), time=("time", "last"), runs=("observation", list)
    )
    chosen = by_key.sort_values(["verdict", "time", "environment"]).drop_duplicates(_CELL, keep="last")
    chosen = chosen.assign(
        observation=pd.Series([summarise(runs) for runs in chosen["runs"]], index=chosen.index, dtype=object),
        seconds=[min(run.seconds for run in counted(runs)) for runs in chosen["runs"]],
    )
    return chosen.sort_values(_CELL)
