"""Lays out the page of speed: every benchmark on every minor line, and the large steps with their causes."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from packaging.version import Version

from harness.atlas.entries import Entry, Step, VariantEntry, distinct, latest_first, times
from harness.atlas.history import SLOW, on_one_scale
from harness.report.findings import machines_by_case
from harness.report.pictures import PHONE
from harness.report.series import Subject
from harness.search.stats import Metric
from harness.search.tree import line_of

# A cell's shade, by the least factor between its time and its row's median.
SHADES = {3: 5, 2: SLOW, 1: 1.4}
_COLUMN, _ROW, _LABELS = 30, 17, 230
_LINES_ON_A_PHONE = 11


@dataclass(frozen=True)
class Row:
    label: str
    # By minor line: the time of its last timed patch over the row's median, and the step that leads into the line.
    levels: dict[str, float]
    steps: dict[str, Step]


def label_of(entry: Entry, variant: VariantEntry) -> str:
    return entry.name if variant.label == "default" else f"{entry.name}: {variant.label}"


def rows(subjects: Sequence[Subject], entries: Sequence[Entry]) -> Iterator[Row]:
    for subject, entry in zip(subjects, entries, strict=True):
        variants = {variant.label: variant for variant in entry.failures}
        for machines in machines_by_case(subject).values():
            variant = variants.get(machines[0].case_label)
            figures = on_one_scale([group for series in machines for group in series.medians if all(group.values())])
            if variant and variant.metric and Metric(variant.metric).is_time and len(figures) > 1:
                by_line = {line_of(release): figures[release] for release in sorted(figures, key=Version)}
                middle = statistics.median(by_line.values())
                steps = {line_of(step.after): step for step in latest_first(variant.steps)}
                yield Row(label_of(entry, variant), {line: figure / middle for line, figure in by_line.items()}, steps)


def picture(shown: Sequence[Row], is_narrow: bool = False) -> dict[str, Any]:
    """Lays out a cell for each row and line. On a phone, only the newest lines fit, and labels go above their rows."""
    lines = sorted({line for row in shown for line in row.levels}, key=Version)
    lines = lines[-_LINES_ON_A_PHONE:] if is_narrow else lines
    left, column = (10, (PHONE - 20) // _LINES_ON_A_PHONE) if is_narrow else (_LABELS, _COLUMN)
    top, height = 68, 2 * _ROW if is_narrow else _ROW
    x = {line: left + column * place for place, line in enumerate(lines)}
    drawn = [
        (row.label, top + height * place, [(x[line], *_cell(row, line)) for line in lines if line in row.levels])
        for place, row in enumerate(shown)
    ]
    width = PHONE if is_narrow else max(left + column * len(lines) + 10, 480)
    layout = {"width": width, "height": top + height * len(shown) + 8, "column": column, "top": top}
    return {**layout, "is_narrow": is_narrow, "headings": x, "rows": drawn, "shades": SHADES}


def _cell(row: Row, line: str) -> tuple[str, str]:
    """Returns a cell's class, and the figure of its step if that is a large one."""
    level, step = row.levels[line], row.steps.get(line)
    shade = next((shade for shade, factor in SHADES.items() if max(level, 1 / level) >= factor), 0)
    sign = "\u00d7" if step and step.ratio > 1 else "÷"
    text = f"{sign}{times(step.factor).removesuffix(' times')}" if step and step.factor >= SLOW else ""
    return f"{'slow' if level > 1 else 'quick'}{shade}" if shade else "usual", text


def large_steps(entries: Sequence[Entry]) -> list[tuple[Entry, VariantEntry, Step]]:
    """Returns the steps of at least SLOW times, the newest first."""
    found = (
        (entry, variant, step)
        for entry in entries
        for variant in entry.variants
        for step in distinct(step for step in variant.steps if step.factor >= SLOW)
    )
    return sorted(found, key=lambda item: (Version(item[2].after), item[2].factor), reverse=True)
