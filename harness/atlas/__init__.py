"""What is known about each release: the data behind the reports and `tensorbisect known`."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["dataframe"]


def dataframe(reports: str | Path | None = None) -> "pd.DataFrame":
    """Returns one row for each scenario, variant, device and release. docs/atlas.md describes the columns.

    `reports` is a reports folder, or its atlas.json. By default it is the atlas that came with tensorbisect.
    Raises OSError if the file cannot be read, and ValueError if it is not an atlas.
    """
    import pandas as pd

    from harness.atlas import files, table

    frame = pd.DataFrame(table.rows(files.read(reports)), columns=table.COLUMNS)
    return frame.astype({"headline": bool, "fresh": bool, "value": float})
