"""Arranges a scenario's results as its pages show them."""

import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import pandas as pd
from packaging.version import Version
from pydantic import TypeAdapter

from harness.atlas.entries import Function, PackageCause, StepCause
from harness.judge.repeats import summarise
from harness.judge.too_old import excuse_too_old
from harness.model import MIN_EFFECT, Metrics, Observation, Outcome
from harness.report.data import SERIES
from harness.search import stats, steps
from harness.search.boundary import Boundary
from harness.search.stats import Metric, SampleComparison
from harness.search.timeline import observed_transitions
from harness.search.tree import in_words
from harness.store.results import Store, slug
from harness.targets.case import params_label

Read = TypeVar("Read")


@dataclass
class Series:
    """One case on one device of one kind of machine."""

    case_id: str
    case: dict[str, Any]
    device: str
    machine: str
    # Empty for the platform that has most of the scenario's results. No platform's results stand for another's.
    other_platform: str = ""
    # As `case_label`, with the machine named where there are several.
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
    def transitions(self) -> list[Boundary[str]]:
        return observed_transitions(self.releases, self.results)

    @property
    def is_confirmed(self) -> bool:
        sides = (side for change in self.transitions for side in (change.before, change.after))
        return not any(self.results[side].forked for side in sides)

    def words(self, releases: list[str]) -> str:
        return in_words(self.releases, releases)

    @property
    def case_label(self) -> str:
        return _label(self, self.other_platform)

    @property
    def is_crossing(self) -> bool:
        """Whether the writer was chosen on the command line, and not by the scenario."""
        return bool(self.case.get("writer") and self.case["context"])

    @property
    def is_benchmark(self) -> bool:
        return bool(self.case.get("benchmark") or self.timings)

    def groups(self) -> list[tuple[list[str], Observation]]:
        """Groups the releases by what they did. Each group comes with its newest example."""
        groups: dict[tuple[Outcome, str], list[str]] = {}
        for release in self.releases:
            groups.setdefault((self.results[release].outcome, self.results[release].signature), []).append(release)
        return [(releases, self.results[releases[-1]]) for releases in groups.values()]

    @property
    def metric(self) -> Metric:
        return Metric.of(self.case.get("benchmark"))

    def samples(self) -> dict[str, list[Metrics]]:
        """Returns each release's processes, from the widest group that it was part of."""
        by_width = sorted(self.timings.values(), key=len)
        merged = {release: processes for group in by_width for release, processes in group.items()}
        return {release: merged[release] for release in sorted(merged, key=Version)}

    @cached_property
    def medians(self) -> list[dict[str, float]]:
        """Each group's figures, the widest first."""
        return [
            {
                release: float(f"{statistics.median(figures):.4g}")
                for release, processes in group.items()
                if (figures := stats.best_values(self.metric, processes))
            }
            for group in sorted(self.timings.values(), key=len)[::-1]
        ]

    def figures(self) -> dict[str, float]:
        """Returns each release's median, from the widest group that it was part of."""
        return {release: figure for group in self.medians[::-1] for release, figure in group.items()}

    def compared(self, metric: Metric) -> dict[tuple[str, str], SampleComparison]:
        """Compares neighbouring releases, but only those that were interleaved with each other."""
        compared: dict[tuple[str, str], SampleComparison] = {}
        for group in sorted(self.timings.values(), key=len, reverse=True):
            compared |= steps.compare_adjacent(metric, sorted(group, key=Version), group, MIN_EFFECT)
        order = sorted(compared, key=lambda pair: (Version(pair[1]), Version(pair[0])))
        return {pair: compared[pair] for pair in order}

    def steps(self, metric: Metric) -> dict[tuple[str, str], SampleComparison]:
        return {pair: comparison for pair, comparison in self.compared(metric).items() if comparison.is_step}


@dataclass(frozen=True)
class Subject:
    """A scenario with its results."""

    about: dict[str, Any]
    series: list[Series]
    causes: list[PackageCause]
    functions: list[Function]
    # By case, device, metric and the two releases.
    step_causes: dict[tuple[str, ...], StepCause]

    @property
    def target(self) -> str:
        """The target as a command's argument, which must not look like a flag. Empty if there is none."""
        target: str = self.about.get("target") or ""
        return f"./{target}" if target.startswith("-") else target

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
        for series in self.series:
            if series.is_crossing:
                found.setdefault(series.case["variant"], []).append(series)
        return found

    @property
    def devices_not_measured(self) -> list[str]:
        wanted = {device for case in self.about["cases"].values() for device in case["devices"]}
        measured = {item.device for item in self.series for run in item.results.values() if run.outcome.is_verdict}
        return sorted(wanted - measured - {"cpu"})


def subjects(store: Store, cells: pd.DataFrame, about: dict[str, dict[str, Any]]) -> Iterator[Subject]:
    found: dict[str, list[Series]] = {}
    machines = store.machines(cells["machine"].unique())
    platforms = cells["machine"].map({machine: store.platform(machine) for machine in machines})
    usual = platforms.groupby(cells["scenario"]).agg(lambda found: found.mode()[0])
    for key, rows in cells.groupby(SERIES, sort=True):
        scenario, case, device, machine = map(str, key)
        other = "" if (platform := platforms[rows.index[0]]) == usual[scenario] else platform
        found.setdefault(scenario, []).append(
            _filled(Series(case, about[scenario]["cases"][case], device, machines[machine], other), rows)
        )
    for name, series in sorted(found.items(), key=lambda item: _place(about[item[0]])):
        series.sort(key=_order)
        for item in series:
            is_one_of_several = len({other.machine for other in series if other.device == item.device}) > 1
            item.label = _label(item, item.machine if is_one_of_several else "")
        own = about[name]
        yield Subject(own, series, _causes(store, own), _functions(store, own), _step_causes(store, own))


def _answers(store: Store, about: dict[str, Any], kind: str, read: Callable[[dict[str, Any]], Read]) -> Iterator[Read]:
    """Yields what `read` makes of each stored answer of this kind about one of the scenario's cases."""
    for stored in store.causes(about["stored_as"], kind):
        try:
            answer = read(stored)
            if stored["case"] in about["cases"]:
                yield answer
        except (ValueError, KeyError, TypeError):
            store.warn(f"Skipped a damaged answer from {'blame' if kind == 'cause' else 'why'} for {about['name']}.")


def _causes(store: Store, about: dict[str, Any]) -> list[PackageCause]:
    def with_its_place(stored: dict[str, Any]) -> tuple[tuple[tuple[Version, ...], str], PackageCause]:
        cause = TypeAdapter(PackageCause).validate_python(stored)
        return (tuple(map(Version, cause.releases)), str(cause)), cause

    found = dict(_answers(store, about, "cause", with_its_place))
    return [found[place] for place in sorted(found)]


def _functions(store: Store, about: dict[str, Any]) -> list[Function]:
    return sorted(_answers(store, about, "function", TypeAdapter(Function).validate_python), key=str)


def _step_causes(store: Store, about: dict[str, Any]) -> dict[tuple[str, ...], StepCause]:
    def with_its_question(stored: dict[str, Any]) -> tuple[tuple[str, ...], StepCause]:
        question = (stored["case"], stored["device"], stored["metric"], *sorted(stored["between"], key=Version))
        return question, TypeAdapter(StepCause).validate_python(stored)

    return dict(_answers(store, about, "step", with_its_question))


def _place(about: dict[str, Any]) -> tuple[object, ...]:
    return about.get("area") == "benchmarks", about.get("area") or "~", not about.get("sources"), about["name"]


def _filled(series: Series, rows: pd.DataFrame) -> Series:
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


def _order(series: Series) -> tuple[object, ...]:
    case = series.case
    writer, where = Version(case.get("writer") or "0"), (series.device, series.machine)
    return series.other_platform, case["order"], case["variant"], writer, str(case), where


def _label(series: Series, machine: str) -> str:
    case, gpu = series.case, "GPU" if series.device == "gpu" else ""
    qualifiers = [params_label(case.get("varied", {})), *case["context"], gpu, machine]
    detail = "; ".join(filter(None, qualifiers))
    return f"{case['variant']} ({detail})" if detail else str(case["variant"])
