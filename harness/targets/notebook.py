"""A notebook's code cells as one script. IPython reads its own syntax, and its magics are then made plain Python."""

import ast
import json
import re
import shlex
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from harness.errors import ScenarioError
from harness.targets import analysis
from harness.targets.text import read_text

MAX_BYTES = 100 * 2**20
# What IPython defines for every cell.
BUILT_INS = {
    "display": "display = print",
    "get_ipython": "from unittest.mock import MagicMock as get_ipython",
}
# They only measure or silence the Python that follows them.
_TRANSPARENT = ("time", "timeit", "capture", "prun")
# IPython runs these without their %, alone in a cell.
_AUTOMAGIC = re.compile(r"(cd|ls|ll|pwd|pip|conda|env|mkdir|cp|mv|rm|cat|run|matplotlib|load_ext|time)( +[^\s=(,].*)?")


def code_cells(path: Path) -> dict[int, str]:
    """By their place among all the cells, counted from 1."""
    try:
        cells = enumerate(json.loads(read_text(path, MAX_BYTES))["cells"], 1)
        return {number: "".join(cell["source"]) for number, cell in cells if cell["cell_type"] == "code"}
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ScenarioError(f"{path} is not a Jupyter notebook.", "Download it again as .ipynb.") from None


def script_of(path: Path, left_out: list[str]) -> str:
    script = "".join(python_of(text, left_out) for text in code_cells(path).values())
    # In a notebook it may stand in any cell, and in a file it must come first.
    futures = [n for n in analysis.tree_of(script).body if isinstance(n, ast.ImportFrom) and n.module == "__future__"]
    return "".join(f"{ast.unparse(node)}\n" for node in futures) + _replaced(script, dict.fromkeys(futures, "pass"))


def python_of(cell: str, left_out: list[str]) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    transformer = TransformerManager()  # type: ignore[no-untyped-call]
    text = transformer.transform_cell(f"%{cell.strip()}" if _AUTOMAGIC.fullmatch(cell.strip()) else cell)
    plain: dict[ast.stmt, str] = {}
    for node in ast.walk(analysis.tree_of(text)):
        if isinstance(node, ast.Expr | ast.Assign) and (magic := _magic(node.value)):
            targets = "".join(f"{ast.unparse(target)} = " for target in getattr(node, "targets", ()))
            if (code := _plain(*magic, left_out)) is None:
                left_out.append(magic[0] if magic[0].startswith("!") else f"%{magic[0]}")
            plain[node] = targets + (code or "[]") if targets else code or "pass"
    return _replaced(text, plain)


def _magic(call: ast.expr) -> tuple[str, str, str] | None:
    """(name, rest of the line, rest of the cell)"""
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)):
        return None
    texts = [one.value for one in call.args if isinstance(one, ast.Constant) and isinstance(one.value, str)]
    if ast.unparse(call.func.value) != "get_ipython()" or not texts:
        return None
    if call.func.attr in ("system", "getoutput"):
        return "!" + "".join(texts[0].split()[:1]), "", ""
    name, line, cell = [*texts, "", ""][:3]
    return (name, line, cell) if call.func.attr in ("run_line_magic", "run_cell_magic") else None


def _plain(name: str, line: str, cell: str, left_out: list[str]) -> str | None:
    """None for a magic that has no bearing on the result, or that would install or run other programs."""
    if name in _TRANSPARENT:
        return python_of(cell or re.sub(r"^(-\w ?\d*\s+)+", "", line), left_out).strip()
    if name in ("env", "set_env") and (setting := re.fullmatch(r"(\w+)\s*[= ]\s*(.*)", line.strip())):
        return f"__import__('os').environ[{setting[1]!r}] = {setting[2]!r}"
    try:
        *options, path = shlex.split(line)
    except ValueError:
        return None
    if name == "cd":
        return f"__import__('os').chdir({path!r})"
    if name in ("writefile", "file"):
        mode = "a" if {"-a", "--append"} & {*options} else "w"
        return f"with open({path!r}, {mode!r}, encoding='utf-8') as _file: _file.write({cell!r})"
    if name == "run" and path.endswith(".py") and not options:
        return f"globals().update(__import__('runpy').run_path({path!r}, run_name='__main__'))"
    return None


def _replaced(text: str, statements: Mapping[Any, str]) -> str:
    """A magic has its line to itself."""
    rows = text.split("\n")
    for node in sorted(statements, key=lambda node: -node.lineno):
        before = rows[node.lineno - 1].encode()[: node.col_offset].decode()
        rows[node.lineno - 1 : node.end_lineno] = [
            before + textwrap.indent(statements[node], " " * len(before)).lstrip()
        ]
    return "\n".join(rows)
