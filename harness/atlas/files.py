"""Writes atlas.json, and reads the one that came with tensorbisect."""

import json
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from harness.atlas.entries import Atlas
from harness.files import bundled
from harness.model import FORMAT

JSON_NAME = "atlas.json"


def as_json(atlas: Atlas) -> str:
    """Returns the JSON with a line for each scenario, so that a diff shows which of them changed."""
    fields = {"generator": "tensorbisect", "format": FORMAT, **asdict(atlas)}
    scenarios = ",\n".join(map(json.dumps, fields.pop("scenarios")))
    return f'{json.dumps(fields)[:-1]}, "scenarios": [\n{scenarios}\n]}}\n'


def read(reports: str | Path | None = None) -> Atlas:
    path = bundled("reports") / JSON_NAME if reports is None else Path(reports)
    path = path if path.suffix == ".json" else path / JSON_NAME
    try:
        return TypeAdapter(Atlas).validate_json(path.read_bytes())
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{path} is not an atlas: {'.'.join(map(str, first['loc']))} {first['msg']}") from None
