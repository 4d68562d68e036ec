"""Chooses the trials of a matrix: targets by releases by devices."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from packaging.version import Version

from harness import system
from harness.commands.common.workbench import Workbench, find_versions
from harness.errors import InputError
from harness.measure.trial import Trial
from harness.model import Outcome, digest
from harness.releases.selector import last_patches
from harness.search.steps import SCREENING_PROCESSES
from harness.search.timeline import observed_transitions
from harness.search.tree import Tree
from harness.store.record import Record
from harness.store.results import Store


@dataclass(frozen=True)
class Shard:
    number: int = 1
    count: int = 1

    @classmethod
    def parse(cls, text: str) -> "Shard":
        found = re.fullmatch(r"(\d+)/(\d+)", text)
        if text and not (found and 1 <= int(found[1]) <= int(found[2])):
            raise InputError(f"--shard '{text}' is not a shard.", "Write I/N with I from 1 to N, such as 2/3.")
        return cls(int(found[1]), int(found[2])) if found else cls()

    def holds(self, release: str) -> bool:
        """Whether a release is in this shard. Its hash decides, so it does not matter what else was chosen."""
        return int(digest(release), 16) % self.count == self.number - 1


def plan(bench: Workbench, chosen: Sequence[str], lean: bool = False) -> list[Trial]:
    """Returns the trials on the chosen releases. By default they are the last patches, and those a claim names."""
    releases = bench.catalogue.installable
    trials, minors = [], last_patches(releases)
    for scenario in bench.scenarios:
        claim = scenario.claim
        claimed = find_versions((*claim.introduced, *claim.fixed, *claim.bad, *claim.good, *claim.related), releases)
        usual = sorted({*minors, *claimed}, key=Version)
        trials += [
            Trial(case, release, device, machine=machine)
            for release in chosen or usual
            for case in scenario.cases
            # Only the variants that show a bug need every patch.
            if not lean or (release in minors if case.benchmark else case.role == "failure" or release in usual)
            for device in bench.devices.present(case)
            for machine in bench.devices.machines(device)
        ]
    return trials


def missing(store: Store, trials: Sequence[Trial], timings: bool, confirm: bool) -> list[Trial]:
    """Returns the trials that have no stored result, and the trial on the release before each.

    Running both here keeps a difference between two machines from looking like a change.
    """
    platform_of = cache(store.platform)

    def stored(trial: Trial) -> list[Record]:
        return [
            record
            for record in store.records(trial.case.scenario, trial.release)
            if (record.key.case, record.key.device, record.key.swapped) == (trial.case.hash, trial.device, False)
            and record.observation.outcome not in (Outcome.BROKEN, Outcome.UNAVAILABLE)
            and platform_of(record.key.machine) in (system.this_platform(), "")
        ]

    series: dict[object, list[Trial]] = {}
    for trial in trials:
        series.setdefault(trial.series, []).append(trial)
    wanted, fresh = set(), set()
    for key, path in series.items():
        records = {trial.release: stored(trial) for trial in path}
        releases, is_benchmark = sorted(records, key=Version), bool(path[0].case.benchmark)
        # Timings are compared in version order, and verdicts along the tree.
        before = {later: earlier for earlier, later in pairwise(releases)} if is_benchmark else Tree(releases).parent
        lacking = (release for release in releases if not _is_known(records[release], timings and is_benchmark))
        wanted |= {(key, side) for release in lacking for side in (release, before.get(release))}
        if confirm:
            fresh |= {(key, side) for side in _left_unconfirmed(records)}
    wanted |= fresh
    chosen = (trial for trial in trials if (trial.series, trial.release) in wanted)
    return [replace(trial, fresh=(trial.series, trial.release) in fresh) for trial in chosen]


def _is_known(records: Sequence[Record], needs_samples: bool) -> bool:
    if needs_samples and all(record.observation.outcome is Outcome.PASS for record in records):
        samples = Counter(record.key for record in records if record.key.group)
        return max(samples.values(), default=0) >= SCREENING_PROCESSES
    return bool(records)


def _left_unconfirmed(records: Mapping[str, Sequence[Record]]) -> Iterator[str]:
    """Yields both sides of each stored change that an interrupted command had not yet repeated."""
    last = {release: runs[-1].observation for release, runs in records.items() if runs}
    for change in observed_transitions(records, last):
        sides = (change.before, change.after)
        is_forked = any(all(run.observation.forked for run in records[side]) for side in sides)
        # An API's arrival is no change.
        if is_forked and not last[change.before].lacks:
            yield from sides
