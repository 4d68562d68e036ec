"""Results to Markdown pages and pictures."""

import shlex
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from packaging.version import Version

from harness import text
from harness.model import Outcome
from harness.releases.catalogue import shipped_versions
from harness.report import data, pictures
from harness.report.folder import GENERATED, INDEX, publish
from harness.report.pictures import MARKS, GridRow
from harness.report.series import Series, Subject, subjects
from harness.search.timeline import Transition
from harness.search.tree import Tree, line_of
from harness.store.results import Store

# Beyond this many rows the index shows each scenario's primary variant alone.
_MAX_INDEX_ROWS = 64
_HEADINGS = {"benchmarks": "benchmarks: correctness, not speed"}


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("harness.report"),
        autoescape=jinja2.select_autoescape(["svg.j2"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        md=text.markdown, prose=text.markdown_prose, fenced=text.fenced, link=_link, url=quote, listed=text.listed
    )
    environment.filters.update(shorten=text.shorten, one_line=text.one_line, counted=text.counted)
    environment.globals.update(marks=MARKS, line_marks=pictures.line_marks, change=_change, status=_status)
    environment.globals.update(releases_of=_releases)
    return environment


def _page(template: str, **values: Any) -> str:
    return f"{GENERATED}\n" + _templates().get_template(f"{template}.j2").render(**values)


def _link(source: str) -> str:
    is_address = source.startswith(("https://", "http://")) and quote(source, safe=":/?#=&%+~@,") == source
    return f"<{source}>" if is_address else text.markdown(source)


@cache
def _parents() -> dict[str, str]:
    return Tree(shipped_versions()).parent


def _change(transition: Transition) -> str:
    """Names a release only where both sides of an edge of the release tree were measured."""
    if _parents().get(transition.after) == transition.before:
        return f"{transition.kind} in {transition.after}"
    return {"introduced": "bad by", "fixed": "good by", "changed": "fails differently by"}[transition.kind] + (
        f" {transition.after}"
    )


def _status(subject: Subject) -> str:
    primary = subject.series[0]
    verdicts = [release for release in primary.releases if primary.results[release].outcome.is_verdict]
    is_benchmark = bool(primary.case.get("benchmark"))
    if not verdicts:
        found = "no verdict"
    elif primary.bad:
        found = f"bad on {primary.words(primary.bad)}"
    else:
        where = f"all {len(verdicts)} measured" if len(verdicts) > 1 else verdicts[0]
        found = f"{'correct' if is_benchmark else 'passes'} on {where}"
    crossed = [
        seen.outcome for one in subject.crossings.get(primary.case["variant"], ()) for seen in one.results.values()
    ]
    parts = [
        found,
        crossed and f"{sum(outcome.is_bad for outcome in crossed)} of {len(crossed)} writer and reader pairs fail",
        _largest_steps(primary) if primary.timings else is_benchmark and "not timed",
        subject.devices_not_measured and "CPU only, GPU not measured",
    ]
    return "; ".join(part for part in parts if isinstance(part, str))


def _largest_steps(series: Series) -> str:
    steps = series.steps(series.metric)
    largest = sorted(steps, key=lambda pair: -max(steps[pair].ratio, 1 / steps[pair].ratio))[:2]
    words = [f"{found.verdict} in {pair[1]} than in {pair[0]}" for pair, found in steps.items() if pair in largest]
    return ", ".join(words) or f"no step in {series.metric}"


def _row_label(subject: Subject, series: Series) -> str:
    """A row of passes must not be read as the GPU's."""
    return f"{subject.name}: {series.label}".removesuffix(": default") + " [CPU]" * bool(subject.devices_not_measured)


def _releases(series: Sequence[Series]) -> list[str]:
    return sorted({release for one in series for release in one.results}, key=Version)


def _minor_lines(series: Sequence[Series]) -> list[str]:
    return list(dict.fromkeys(map(line_of, _releases(series))))


def _legend(series: Sequence[Series]) -> str:
    present = {seen.outcome for one in series for seen in one.results.values()}
    return ", ".join(f"`{MARKS[outcome]}` {outcome}" for outcome in Outcome if outcome in present)


def _index(found: list[Subject]) -> dict[str, str]:
    own = {subject.name: [one for one in subject.series if not one.case.get("writer")] for subject in found}
    is_small = sum(map(len, own.values())) <= _MAX_INDEX_ROWS
    rows: list[GridRow] = []
    for area, group in groupby(found, lambda subject: subject.about.get("area")):
        rows += [GridRow(_HEADINGS.get(area, area))] if area else []
        for subject in group:
            shown = (is_small and own[subject.name]) or subject.series[:1]
            rows += [GridRow(_row_label(subject, one), one) for one in shown]
    series = [one for subject in found for one in subject.series]
    index = _page(
        "index.md",
        subjects=found,
        minor_lines=_minor_lines(series),
        releases=_releases(series),
        machines=sorted({one.machine for one in series}),
        legend=_legend([subject.series[0] for subject in found]),
    )
    return {INDEX: index, "matrix.svg": _page("grid.svg", title="Scenarios by release", **pictures.grid(rows))}


def _command(subject: Subject) -> str:
    target, primary = subject.about.get("target"), subject.series[0]
    if not target:
        return ""
    target = f"./{target}" if target.startswith("-") else target
    if subject.crossings:
        return shlex.join(["tensorbisect", "compat", target])
    is_timed = primary.case.get("benchmark") or primary.timings
    return shlex.join(["tensorbisect", "bisect", target, *(["--metric", primary.metric] if is_timed else [])])


def _scenario(subject: Subject, python_of: dict[str, str]) -> dict[str, str]:
    rows = [GridRow(one.label, one) for one in subject.series]
    pages = {f"{subject.slug}.svg": _page("grid.svg", title=subject.name, **pictures.grid(rows))}
    plots = []
    for number, one in enumerate(subject.series, 1):
        pythons = {release: python_of[environment] for release, environment in one.environments.items()}
        if one.timings and (layout := pictures.plot(one, one.metric, pythons)):
            name = f"{subject.slug}.{number}.svg"
            pages[name] = _page("plot.svg", title=f"{subject.name}: {one.metric}", **layout)
            plots.append({"series": one, "file": name, "pythons": pythons})
    pages[f"{subject.slug}.md"] = _page(
        "scenario.md",
        subject=subject,
        about=subject.about,
        plots=plots,
        python_of=python_of,
        releases=sorted({release for one in subject.series for release in one.seconds}, key=Version),
        command=_command(subject),
    )
    return {f"scenarios/{name}": content for name, content in pages.items()}


def render(store: Store) -> dict[str, str]:
    """Every page, by its path in the reports folder."""
    runs, about = data.load_runs(store)
    found = list(subjects(store, data.cells(runs), about)) if len(runs) else []
    python_of = {name: str(store.environment(name).get("python", "")) for name in runs["environment"].unique()}
    pages = _index(found)
    for subject in found:
        pages |= _scenario(subject, python_of)
    return pages


def write_reports(store: Store, folder: Path) -> Path:
    publish(folder, render(store))
    return folder / INDEX
