"""The atlas as one flat table, for the CSV file and the DataFrame."""

import csv
import io
from collections.abc import Iterator

from harness.atlas.entries import Atlas
from harness.search.tree import line_of

CSV_NAME = "atlas.csv"
COLUMNS = (
    *("scenario", "kind", "area", "variant", "role", "headline", "device", "release", "line", "status", "outcome"),
    *("fresh", "metric", "value", "detail", "title", "machine"),
)


def rows(atlas: Atlas) -> Iterator[tuple[object, ...]]:
    for entry in atlas.scenarios:
        for variant in entry.variants:
            for release, result in variant.by_release.items():
                yield (
                    *(entry.name, entry.kind, entry.area, variant.label, variant.role, variant is entry.headline),
                    *(variant.device, release, line_of(release), result.status, result.outcome),
                    *(release in variant.fresh, variant.metric, variant.values.get(release)),
                    *(result.detail, entry.title, result.machine),
                )


def _inert(cell: object) -> object:
    """Quotes text that starts like a formula, which a spreadsheet would run."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@")) else cell


def as_csv(atlas: Atlas) -> str:
    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows([COLUMNS, *(map(_inert, row) for row in rows(atlas))])
    return file.getvalue()
