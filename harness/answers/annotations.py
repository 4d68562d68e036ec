"""Findings for tools that show them beside the code: SARIF, and GitHub's workflow commands."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from harness.answers.findings import Finding
from harness.text import one_line


def _message(finding: Finding) -> str:
    where = f"Cell {finding.cell}, line {finding.line}: " * bool(finding.cell)
    return one_line(f"{where}{finding.detail} (TensorFlow {finding.release}). {finding.advice}")


def _line(finding: Finding) -> int:
    return 1 if finding.cell else finding.line or 1


def _level(finding: Finding) -> str:
    return "error" if finding.breaks else "warning"


def sarif(findings: Sequence[Finding], folder: str) -> dict[str, Any]:
    def result(finding: Finding) -> dict[str, Any]:
        file = {"uri": quote(PurePath(folder, finding.file).as_posix())}
        place = {"physicalLocation": {"artifactLocation": file, "region": {"startLine": _line(finding)}}}
        # In SARIF's plain text, brackets make links and braces make placeholders.
        text = _message(finding).translate({ord("["): r"\[", ord("]"): r"\]", ord("{"): "{{", ord("}"): "}}"})
        return {"ruleId": finding.kind, "level": _level(finding), "message": {"text": text}, "locations": [place]}

    driver = {"name": "tensorbisect", "rules": [{"id": kind} for kind in sorted({one.kind for one in findings})]}
    return {"version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": list(map(result, findings))}]}


def github(findings: Sequence[Finding], folder: str) -> Iterator[str]:
    for finding in findings:
        file = PurePath(folder, finding.file).as_posix().translate({ord(c): f"%{ord(c):02X}" for c in "%:,\r\n"})
        yield f"::{_level(finding)} file={file},line={_line(finding)}::{_message(finding).replace('%', '%25')}"
