"""Turns stored records into one row for each case, device, machine and release."""

from typing import Any

import pandas as pd

from harness.judge.repeats import counted, summarise
from harness.store.results import Store

SERIES = ["scenario", "case", "device", "machine"]
_CELL = [*SERIES, "group", "release"]
_KEY = [*_CELL, "environment", "worker"]


def descriptions(store: Store, names: set[str]) -> dict[str, dict[str, Any]]:
    """Returns the descriptions, by their names in reports. A published scenario's namesake goes by its file's name."""
    found = {}
    for name in sorted(names):
        own, namesake = store.abouts(name)
        file = namesake.get("target") if namesake.get("target") not in (name, "") else f"{name} (yours)"
        for shown, about in ((name, own), (str(file), namesake)):
            if about.get("cases"):
                found[shown] = {**about, "name": shown, "stored_as": name}
    return found


def load_runs(store: Store) -> tuple[pd.DataFrame, dict[str, dict[str, Any]]]:
    """Returns every run of a release as it was shipped, for the current text of its scenario."""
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
    shown = {(about[name]["stored_as"], case): name for name in reversed(about) for case in about[name]["cases"]}
    current = [{**row, "scenario": name} for row in rows if (name := shown.get((row["scenario"], row["case"])))]
    return pd.DataFrame(current, columns=[*_KEY, "time", "id", "restart", "verdict", "observation"]), about


def cells(runs: pd.DataFrame) -> pd.DataFrame:
    """Sums the runs up for each cell of the table. Of several sets of packages, the latest with a verdict counts."""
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
