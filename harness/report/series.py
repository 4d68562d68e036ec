"""A scenario's results, arranged as its pages show them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd
from packaging.version import Version

from harness.model import Observation, Outcome
from harness.report.data import SERIES
from harness.scenario.case import params_label
from harness.search import stats, steps
from harness.search.evidence import Criteria, excuse_too_old, summarise
from harness.search.stats import Comparison, Metric, Metrics
from harness.search.timeline import Transition, transitions
from harness.search.tree import Tree, in_words
from harness.store.results import Store, slug


@dataclass
class Series:
    """One case on one device of one kind of machine."""

    case: dict[str, Any]
    device: str
    machine: str
    label: str = ""
    results: dict[str, Observation] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    environments: dict[str, str] = field(default_factory=dict)
    # By interleaved group, then by release.
    timings: dict[str, dict[str, list[Metrics]]] = field(default_factory=dict)

    @cached_property
    def releases(self) -> list[str]:
        return sorted(self.results, key=Version)

    @cached_property
    def transitions(self) -> list[Transition]:
        labels = {release: Criteria().label(seen) for release, seen in self.results.items()}
        return transitions(Tree(self.releases), labels)

    def words(self, releases: list[str]) -> str:
        return in_words(self.releases, releases)

    @property
    def bad(self) -> list[str]:
        return [release for release in self.releases if self.results[release].outcome.is_bad]

    def groups(self) -> list[tuple[list[str], Observation]]:
        """Releases by what they did, each group with its newest example."""
        groups: dict[tuple[Outcome, str], list[str]] = {}
        for release in self.releases:
            groups.setdefault((self.results[release].outcome, self.results[release].signature), []).append(release)
        return [(releases, self.results[releases[-1]]) for releases in groups.values()]

    @property
    def metric(self) -> Metric:
        benchmark = self.case.get("benchmark") or {}
        phase, metric = benchmark.get("phase", "steady"), benchmark.get("metric", "time")
        return Metric(phase if metric == "time" and phase != "steady" else metric)

    def samples(self) -> dict[str, list[Metrics]]:
        """Each release's processes, from the widest group that it was part of."""
        by_width = sorted(self.timings.values(), key=len)
        merged = {release: processes for group in by_width for release, processes in group.items()}
        return {release: merged[release] for release in sorted(merged, key=Version)}

    def steps(self, metric: Metric) -> dict[tuple[str, str], Comparison]:
        """Only releases that were interleaved with each other are compared."""
        compared: dict[tuple[str, str], Comparison] = {}
        for group in sorted(self.timings.values(), key=len, reverse=True):
            compared |= steps.neighbours(metric, sorted(group, key=Version), group, stats.MIN_EFFECT)
        order = sorted(compared, key=lambda pair: (Version(pair[1]), Version(pair[0])))
        return {pair: compared[pair] for pair in order if compared[pair].is_step}


@dataclass(frozen=True)
class Subject:
    """A scenario with its results."""

    about: dict[str, Any]
    series: list[Series]

    @property
    def name(self) -> str:
        return str(self.about["name"])

    @property
    def slug(self) -> str:
        return slug(self.name)

    @property
    def crossings(self) -> dict[str, list[Series]]:
        """By variant: the series that read what another release wrote, in the order of their writers."""
        found: dict[str, list[Series]] = {}
        for one in self.series:
            if one.case.get("writer"):
                found.setdefault(one.case["variant"], []).append(one)
        return found

    @property
    def devices_not_measured(self) -> list[str]:
        wanted = {device for case in self.about["cases"].values() for device in case["devices"]}
        measured = {one.device for one in self.series if any(seen.outcome.is_verdict for seen in one.results.values())}
        return sorted(wanted - measured - {"cpu"})


def subjects(store: Store, cells: pd.DataFrame, about: dict[str, dict[str, Any]]) -> Iterator[Subject]:
    found: dict[str, list[Series]] = {}
    machines = {identifier: store.machine(identifier) for identifier in cells["machine"].unique()}
    for key, rows in cells.groupby(SERIES, sort=True):
        scenario, case, device, machine = map(str, key)
        found.setdefault(scenario, []).append(_series(about[scenario]["cases"][case], device, machines[machine], rows))
    for name, series in sorted(found.items(), key=lambda item: _place(about[item[0]])):
        series.sort(key=_order)
        _label(series)
        yield Subject(about[name], series)


def _place(about: dict[str, Any]) -> tuple[object, ...]:
    return about.get("kind") == "benchmark", about.get("area") or "~", about["name"]


def _series(case: dict[str, Any], device: str, machine: str, rows: pd.DataFrame) -> Series:
    series = Series(case, device, machine)
    runs: dict[str, list[Observation]] = {}
    columns = (rows[name] for name in ("group", "release", "environment", "observation", "seconds", "runs"))
    for group, release, environment, seen, seconds, each in zip(*columns, strict=True):
        runs.setdefault(release, []).extend(each)
        series.environments.setdefault(release, environment)
        if group and seen.outcome is Outcome.PASS:
            series.timings.setdefault(group, {})[release] = [run.metrics for run in each if run.metrics]
        elif not group and seen.outcome.is_verdict:
            series.seconds[release] = seconds
    series.results = excuse_too_old({release: summarise(each) for release, each in runs.items()})
    return series


def _order(one: Series) -> tuple[object, ...]:
    case = one.case
    return case["order"], case["variant"], Version(case.get("writer") or "0"), str(case), one.device, one.machine


def _label(series: list[Series]) -> None:
    for one in series:
        case = one.case
        is_one_of_several = len({other.machine for other in series if other.device == one.device}) > 1
        qualifiers = [
            params_label(case.get("varied", {})),
            *case["context"],
            "GPU" if one.device == "gpu" else "",
            one.machine if is_one_of_several else "",
        ]
        detail = "; ".join(filter(None, qualifiers))
        one.label = f"{case['variant']} ({detail})" if detail else case["variant"]
