"""Lays out the SVG pictures. They are written from templates, so the same results give the same bytes anywhere."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from packaging.version import Version

from harness.model import Outcome
from harness.report.series import Series
from harness.search import stats
from harness.search.stats import Comparison, Metric
from harness.search.tree import line_of, lines
from harness.text import one_line, shorten

# Each outcome has its own mark, so that the pictures and tables do not depend on colour.
MARKS = {
    Outcome.PASS: "·",
    Outcome.WRONG: "W",
    Outcome.ERROR: "E",
    Outcome.CRASH: "C",
    Outcome.TIMEOUT: "T",
    Outcome.OOM: "M",
    Outcome.FLAKY: "F",
    Outcome.UNSUPPORTED: "\u2013",
    Outcome.UNAVAILABLE: "\u2205",
    Outcome.BROKEN: "!",
}
_ROW, _TOP, _CHARACTER, _MAX_LABEL = 18, 58, 6.6, 46


@dataclass(frozen=True)
class GridRow:
    label: str
    # None for a heading.
    series: Series | None = None


def grid(rows: Sequence[GridRow]) -> dict[str, Any]:
    releases = sorted({release for row in rows if row.series for release in row.series.results}, key=Version)
    labels = [shorten(one_line(row.label), _MAX_LABEL) for row in rows]
    left = int(max(map(len, labels), default=0) * _CHARACTER) + 30
    cell = 22 if len(releases) <= 32 else 12
    columns, x = {}, left
    for line in lines(releases):
        for release in line:
            columns[release], x = x, x + cell
        x += 3 if len(releases) > len(lines(releases)) else 0
    outcomes = {seen.outcome for row in rows if row.series for seen in row.series.results.values()}
    legend = [outcome for outcome in Outcome if outcome in outcomes]
    return {
        "width": max(x + 12, 30 + 104 * len(legend)),
        "height": _TOP + _ROW * len(rows) + 36,
        "top": _TOP,
        "cell": cell,
        "columns": columns,
        "rows": [(label, _TOP + _ROW * n, row.series) for n, (label, row) in enumerate(zip(labels, rows, strict=True))],
        "legend": legend,
    }


def plot(series: Series, metric: Metric, pythons: dict[str, str]) -> dict[str, Any] | None:
    """A point with its 95% interval for each release, on a logarithmic scale."""
    samples = series.samples()
    floor = stats.floor_of(metric, [process for processes in samples.values() for process in processes])
    points = {r: stats.interval(values, floor) for r, each in samples.items() if (values := stats.values(metric, each))}
    if len(points) < 2:
        return None
    middles = [point[0] for point in points.values()]
    low, high = math.log10(min(middles)) - 0.2, math.log10(max(middles)) + 0.25
    left, top, bottom, step = 86, 34, 244, max(30, 660 // len(points))

    def y(value: float) -> float:
        return round(min(bottom, max(top, bottom - (math.log10(value) - low) / (high - low) * (bottom - top))), 1)

    x = {release: left + step * index + step // 2 for index, release in enumerate(points)}
    releases = list(points)
    return {
        "width": left + step * len(points) + 12,
        "height": bottom + 62,
        "left": left,
        "top": top,
        "bottom": bottom,
        "ticks": [(y(value), metric.shown(value)) for value in _ticks(low, high, 10 if metric.is_time else 1024)],
        "points": [(release, x[release], *map(y, point)) for release, point in points.items()],
        "steps": [
            (
                x[after],
                y(points[after][2]),
                _factor(found),
            )
            for (_, after), found in series.steps(metric).items()
        ],
        "pythons": [
            (x[release] - step // 2, pythons[release])
            for previous, release in zip([None, *releases], releases, strict=False)
            if pythons.get(release) and (previous is None or pythons.get(previous) != pythons[release])
        ],
    }


def _factor(found: Comparison) -> str:
    size = max(found.ratio, 1 / found.ratio)
    return ("\u00d7" if found.ratio > 1 else "÷") + f"{size:.{int(size < 10)}f}" + "+" * found.bounded


def _ticks(low: float, high: float, base: int) -> Iterable[float]:
    factors: tuple[float, ...] = (1, 2, 5) if high - low > 0.9 else (1, 1.5, 2, 3, 5, 7)
    if base == 10:
        values = [factor * 10.0**power for power in range(math.floor(low), math.ceil(high)) for factor in factors]
    else:
        values = [2.0**power for power in range(math.floor(low * 3.33) - 1, math.ceil(high * 3.33) + 1)]
    inside = [value for value in values if low <= math.log10(value) <= high]
    return inside[:: len(inside) // 9 + 1]


def line_marks(series: Series, minor_lines: Sequence[str]) -> list[str]:
    """For each minor line, the marks of its patches in order, without repeats."""
    marks: dict[str, list[str]] = {line: [] for line in minor_lines}
    for release in series.releases:
        seen, mark = marks[line_of(release)], MARKS[series.results[release].outcome]
        seen += [mark] if seen[-1:] != [mark] else []
    return ["".join(marks[line]) for line in minor_lines]
