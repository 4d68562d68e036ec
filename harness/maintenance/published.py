"""Reads what the atlas has already measured, for the surveys to compare with."""

from harness.model import Device, Observation
from harness.store.results import Store
from harness.targets.case import Case


def on_its_day(published: Store, case: Case) -> dict[str, Observation]:
    """Returns a case's last result on the CPU for each release, with the dependencies of that release's day."""
    releases = published.releases(case.scenario)
    records = (record for release in releases for record in published.records(case.scenario, release))
    own = (record for record in records if record.key.case == case.hash and not record.key.swapped)
    return {record.key.release: record.observation for record in own if record.key.device is Device.CPU}
