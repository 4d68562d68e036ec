"""The hashes that wheels give of their own files, by which equal files are found without reading them."""

import csv
from contextlib import suppress
from pathlib import Path

# Python trusts bytecode whose source has the same size and time, so equal sources are given one time.
SHARED_TIME = 1_600_000_000


def hashes_of(dist_info: Path, ending: str = "") -> dict[str, str]:
    """By path, for one installed wheel."""
    with suppress(OSError, ValueError, csv.Error), (dist_info / "RECORD").open(encoding="utf-8", newline="") as lines:
        rows = csv.reader(line for line in lines if f"{ending}," in line)
        return {row[0]: row[1] for row in rows if len(row) == 3 and row[1]}
    return {}


def hashes_in(site_packages: Path, ending: str = "") -> dict[str, str]:
    """By path. A path that two packages both claim, with other contents, is left out."""
    found: dict[str, str] = {}
    disputed = set()
    for dist_info in site_packages.glob("*.dist-info"):
        own = hashes_of(dist_info, ending)
        disputed |= {name for name in own.keys() & found.keys() if own[name] != found[name]}
        found |= own
    return {name: digest for name, digest in found.items() if name not in disputed}
