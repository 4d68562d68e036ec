"""A comparison as JUnit XML."""

from xml.etree import ElementTree

from harness.answers.comparison import Comparison
from harness.text import one_line, printable


def junit(comparison: Comparison) -> bytes:
    """A failure is a regression. What failed before the upgrade too is skipped, so that it does not fail the gate."""
    suite = ElementTree.Element("testsuite", name=f"tensorflow {comparison.before} -> {comparison.after}")
    for row in comparison.changes:
        names = {"classname": one_line(row.scenario), "name": one_line(row.after.label)}
        case = ElementTree.SubElement(suite, "testcase", names, time=str(row.after.seconds))
        passes = row.change in ("still passing", "newly fixed")
        tag = "failure" if row.regression else "error" if row.unanswered else "" if passes else "skipped"
        if tag:
            message = one_line("; ".join(row.details) if passes else f"{row.change}: {row.details[-1]}")
            ElementTree.SubElement(case, tag, message=message).text = printable(row.after.evidence)
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"*/{tag}"))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    content: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return content
