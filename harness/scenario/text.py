"""Reads text files as editors and Windows save them."""

import codecs
import io
import tokenize
from pathlib import Path

from harness.errors import ScenarioError

MAX_BYTES = 2 * 2**20
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise ScenarioError(f"Cannot read {path}: {error.strerror}.", "Check the path and its permissions.") from None
    if len(data) > limit:
        raise ScenarioError(f"{path} is larger than {limit // 2**20} MB.", "Move its data to a file beside it.")
    try:
        text = data.decode(_encoding(path, data))
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise ScenarioError(f"{path}:{line}: this is not UTF-8 or UTF-16 text.", "Save the file as UTF-8.") from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def _encoding(path: Path, data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if b"\0" in data[:2]:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    if path.suffix == ".py":
        try:
            return tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        except SyntaxError:
            pass
    return "utf-8"
