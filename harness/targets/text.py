"""Reads text files as editors and Windows save them."""

import json
from importlib.util import decode_source
from pathlib import Path

from harness.errors import ScenarioError

MAX_BYTES = 2 * 2**20


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise ScenarioError(f"Cannot read {path}: {error.strerror}.", "Check the path and its permissions.") from None
    if len(data) > limit:
        raise ScenarioError(f"{path} is larger than {limit // 2**20} MB.", "Move its data to a file beside it.")
    encoding = json.detect_encoding(data)
    try:
        # Python's own files may name another encoding in their first lines.
        text = decode_source(data) if (path.suffix, encoding) == (".py", "utf-8") else data.decode(encoding)
    except (UnicodeDecodeError, SyntaxError) as error:
        line = data[: getattr(error, "start", 0)].count(b"\n") + 1
        raise ScenarioError(f"{path}:{line}: this is not UTF-8 or UTF-16 text.", "Save the file as UTF-8.") from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
