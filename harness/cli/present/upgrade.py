"""`compare` as text, JSON and JUnit XML."""

from collections import Counter
from xml.etree import ElementTree

from harness.cli.present.answer import GATE_FAILED, NO_ANSWER, Answer, paragraphs
from harness.cli.present.cells import SUGGEST_SAME_AS, cell_json, checks_nothing
from harness.cli.present.metrics import change_in_words, comparison_json
from harness.jobs.compare import CHANGES, Row, Upgrade
from harness.jobs.judge import in_words
from harness.model import Outcome
from harness.text import one_line, printable, shorten


def _name(row: Row) -> str:
    return row.after.ask.case.label + (" [gpu]" if row.after.ask.device == "gpu" else "")


def _details(row: Row) -> list[str]:
    cells = [cell for cell in (row.before, row.after) if cell.outcome is not Outcome.PASS]
    return [
        *(f"{cell.ask.release}: {shorten(in_words(cell), 240)}" for cell in cells),
        *(f"{metric} {change_in_words(metric, found)}" for metric, found in row.metrics.items()),
    ]


def _is_unanswered(result: Upgrade) -> bool:
    return any(row.is_unanswered for row in result.rows) or all(row.change == "not comparable" for row in result.rows)


def upgrade_answer(result: Upgrade, check: bool) -> Answer:
    sections = []
    for change in CHANGES[:4]:
        if rows := [row for row in result.rows if row.change == change]:
            lines = [line for row in rows for line in (f"  {_name(row)}", *(f"    {d}" for d in _details(row)))]
            sections.append([f"{change.capitalize()}:", *lines])
    if timed := [row for row in result.rows if row.metrics]:
        sections.append(["Time and memory:", *(f"  {_name(row)}: {line}" for row in timed for line in _details(row))])
    counts = Counter(row.change for row in result.rows)
    summary = ", ".join(f"{counts[change]} {change}" for change in CHANGES if counts[change]) or "nothing was run"
    regressed = any(row.is_regression for row in result.rows)
    unchecked = all(
        row.change == "still passing" and not row.metrics and checks_nothing(row.after.ask.case) for row in result.rows
    )
    text = paragraphs(
        f"{result.before} -> {result.after}: {summary}.",
        *sections,
        SUGGEST_SAME_AS if unchecked and result.rows else "",
    )
    data = {
        "before": result.before,
        "after": result.after,
        "regressed": regressed,
        "changes": [
            {
                **{key: cell_json(row.after)[key] for key in ("scenario", "variant", "params", "device")},
                "change": row.change,
                "regression": row.is_regression,
                "before": cell_json(row.before),
                "after": cell_json(row.after),
                "metrics": {metric: comparison_json(found) for metric, found in row.metrics.items()},
            }
            for row in result.rows
        ],
    }
    status = GATE_FAILED if check and regressed else NO_ANSWER if result.rows and _is_unanswered(result) else 0
    return Answer(text, data, status)


def junit(result: Upgrade) -> bytes:
    """A failure is a regression. What failed before the upgrade too is skipped, so that it does not fail the gate."""
    suite = ElementTree.Element("testsuite", name=f"tensorflow {result.before} -> {result.after}")
    for row in result.rows:
        seconds = str(row.after.observation.seconds)
        attributes = {"classname": one_line(row.after.ask.case.scenario), "name": one_line(_name(row)), "time": seconds}
        case = ElementTree.SubElement(suite, "testcase", attributes)
        passes = row.change in ("still passing", "newly fixed")
        tag = "failure" if row.is_regression else "error" if row.is_unanswered else "" if passes else "skipped"
        if tag:
            message = one_line("; ".join(_details(row)) if passes else f"{row.change}: {_details(row)[-1]}")
            ElementTree.SubElement(case, tag, message=message).text = printable(row.after.observation.evidence)
    suite.set("tests", str(len(result.rows)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"*/{tag}"))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    content: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return content
