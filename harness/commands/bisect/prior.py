"""Asks the atlas where a target's behaviour is likely to change."""

from collections import Counter

from harness.atlas import files
from harness.log import tolerating
from harness.search.prior import Prior


def prior_for(scenario: str) -> Prior:
    """Counts the atlas's changes by release.

    The named scenario's own history is left out, so that searching for it again is an independent check.
    """
    # In a clone, the reports may have been deleted.
    with tolerating("read the atlas for a prior", OSError, ValueError):
        entries = (entry for entry in files.read().scenarios if entry.name != scenario)
        return Prior(Counter((change.kind, change.after) for entry in entries for change in entry.headline.changes))
    return Prior()
