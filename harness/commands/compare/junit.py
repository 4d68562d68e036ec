"""Writes a comparison as JUnit XML."""

from xml.etree import ElementTree

from harness.commands.compare.answer import Comparison
from harness.model import Outcome
from harness.text import one_line, printable

_PASSING = ("still passing", "newly fixed")


def junit(comparison: Comparison) -> bytes:
    """Returns the XML. Only a regression is a failure: what also failed before the upgrade is marked as skipped."""
    suite = ElementTree.Element("testsuite", name=f"tensorflow {comparison.before} -> {comparison.after}")
    unchecked = {(item.label, item.test): item.reason for item in comparison.unchecked}
    for row in comparison.changes:
        tests = [test for test in comparison.tests if test.label == row.after.label]
        for test in tests:
            is_lost = test.after is Outcome.BROKEN or (row.unanswered and not row.after.tests)
            doubt = unchecked.get((test.label, test.id))
            tag = _tag(test.change, test.change == "newly broken", is_lost or bool(doubt))
            message = f"{test.change}: {doubt or test.detail}"
            _add(suite, (row.scenario, test.id, test.seconds), tag, message, test.evidence)
        doubt = unchecked.get((row.after.label, ""))
        if row.metrics or doubt or not tests:
            message = "; ".join(row.details) if row.change in _PASSING else f"{row.change}: {row.details[-1]}"
            tag = _tag(row.change, row.regression, row.unanswered or bool(doubt))
            _add(suite, (row.scenario, row.after.label, row.after.seconds), tag, doubt or message, row.after.evidence)
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"*/{tag}"))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    content: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return content


def _tag(change: str, is_regression: bool, is_unanswered: bool) -> str:
    return "failure" if is_regression else "error" if is_unanswered else "" if change in _PASSING else "skipped"


def _add(suite: ElementTree.Element, test: tuple[str, str, float], tag: str, message: str, evidence: str) -> None:
    case = ElementTree.SubElement(
        suite, "testcase", classname=one_line(test[0]), name=one_line(test[1]), time=str(test[2])
    )
    if tag:
        ElementTree.SubElement(case, tag, message=one_line(message)).text = printable(evidence)
