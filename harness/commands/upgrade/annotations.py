"""Formats findings for tools that show them beside the code: SARIF, and GitHub's workflow commands."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from harness.commands.upgrade.findings import Finding, UncheckedCode
from harness.text import one_line

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# GitHub Actions shows this many errors of one step beside the code, and as many warnings.
_SHOWN = 10


def _message(finding: Finding) -> str:
    where = f"Cell {finding.cell}, line {finding.line}: " if finding.cell else ""
    return one_line(f"{where}{finding.detail} (TensorFlow {finding.release}). {finding.advice}")


def _line(finding: Finding) -> int:
    return 1 if finding.cell else finding.line or 1


def _level(finding: Finding) -> str:
    return "error" if finding.breaks else "warning"


def _has_a_file(finding: Finding) -> bool:
    """Whether the finding is in a file. A pin from the command line has its flag in place of one."""
    return finding.file not in ("", "--with")


def _sarif_text(text: str) -> dict[str, str]:
    """Escapes a message for SARIF, where brackets make links and braces make placeholders."""
    return {"text": text.translate({ord("["): r"\[", ord("]"): r"\]", ord("{"): "{{", ord("}"): "}}"})}


def sarif(findings: Sequence[Finding], unchecked: Sequence[UncheckedCode], folder: str) -> dict[str, Any]:
    """Builds the SARIF log. `folder` is the project's path in its repository."""

    def result(finding: Finding) -> dict[str, Any]:
        file = {"uri": quote(os.fsencode(PurePath(folder, finding.file).as_posix()))}
        place = {"physicalLocation": {"artifactLocation": file, "region": {"startLine": _line(finding)}}}
        message = _sarif_text(_message(finding))
        return {"ruleId": finding.kind, "level": _level(finding), "message": message, "locations": [place]}

    # GitHub refuses a result that has no place.
    notes = [_message(finding) for finding in findings if not _has_a_file(finding)]
    notes += [one_line(f"Not checked: {code}") for code in unchecked]
    invocation = {
        "executionSuccessful": not unchecked,
        "toolExecutionNotifications": [{"level": "error", "message": _sarif_text(note)} for note in notes],
    }
    rules = [{"id": kind} for kind in sorted({finding.kind for finding in findings})]
    results = [result(finding) for finding in findings if _has_a_file(finding)]
    tool = {"driver": {"name": "tensorbisect", "rules": rules}}
    run = {"tool": tool, "invocations": [invocation], "results": results}
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def github(findings: Sequence[Finding], folder: str) -> Iterator[str]:
    escapes = {ord(character): f"%{ord(character):02X}" for character in "%:,\r\n"}
    for finding in findings:
        file = PurePath(folder, finding.file).as_posix().translate(escapes)
        place = f" file={file},line={_line(finding)}" if _has_a_file(finding) else ""
        yield f"::{_level(finding)}{place}::{_message(finding).replace('%', '%25')}"
    if hidden := sum(max(count - _SHOWN, 0) for count in Counter(map(_level, findings)).values()):
        yield f"::notice::GitHub shows only {_SHOWN} errors and {_SHOWN} warnings. The log has {hidden} more."


def as_no_commands(text: str) -> str:
    """Keeps a file's name or an error's message from being read as a workflow command, in the new form or the old."""
    return re.sub(r"(?m)^([^\S\n]*)::", r"\1\\::", text).replace("##[", "## [")
