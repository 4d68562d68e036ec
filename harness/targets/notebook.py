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
    # As IPython fills {x} and $x into a magic's line. If it cannot, it leaves the line as it is.
    "_filled_in": r"""
def _filled_in(line, names):
    import re
    fill = lambda found: found[3] or str(eval(found[1] or found[2], names))
    try:
        return re.sub(r"\{([^{}]+)\}|\$([A-Za-z_][\w.]*)|(?=\{\{|\}\}|\$\$).(.)", fill, line)
    except Exception:
        return line
""",
    # Every cell that awaits runs on one event loop.
    "_event_loop": "import asyncio as _asyncio\n_event_loop = _asyncio.new_event_loop()",
}
# A shell line that runs Python is part of the reproduction, unless all that it does is install.
_RUNS_PYTHON = re.compile(
    r"(^|[;&|] *)(\w+=\S* +)*(python[\d.]*|pytest|\{sys.executable\}) +(?!-m pip|-V|--version)|^pytest$", re.M
)
# They only measure or silence the Python that follows them.
_TRANSPARENT = ("time", "timeit", "capture", "prun")
# IPython runs these without their %, alone in a cell.
_AUTOMAGIC = re.compile(r"(cd|ls|ll|pwd|pip|conda|env|mkdir|cp|mv|rm|cat|run|matplotlib|load_ext|time)( +[^\s=(,].*)?")


def code_cells(path: Path) -> dict[int, str]:
    """Returns the text of each code cell, by its place among all the cells, counted from 1."""
    try:
        cells = enumerate(json.loads(read_text(path, MAX_BYTES))["cells"], 1)
        return {number: "".join(cell["source"]) for number, cell in cells if cell["cell_type"] == "code"}
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ScenarioError(f"{path} is not a Jupyter notebook.", "Download it again as .ipynb.") from None


def script_of(path: Path, left_out: list[str]) -> str:
    script = "".join(_with_awaits(python_of(text, left_out)) for text in code_cells(path).values())
    # A __future__ import may stand in any cell, but in a file it must come first.
    body = analysis.tree_of(script).body
    futures = [node for node in body if isinstance(node, ast.ImportFrom) and node.module == "__future__"]
    return "".join(f"{ast.unparse(node)}\n" for node in futures) + _replaced(script, dict.fromkeys(futures, "pass"))


def _with_awaits(cell: str) -> str:
    """Turns a cell that awaits at its top level, as a script may not, into a coroutine that sets globals."""
    tree = analysis.tree_of(cell)
    if not re.search(r"\b(await|async)\b", cell) or not _awaits(tree):
        return cell
    imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    rest = [node for node in tree.body if node not in imports]
    for place, node in enumerate(rest):
        # A global cannot be annotated.
        if isinstance(node, ast.AnnAssign):
            rest[place] = ast.Assign([node.target], node.value, lineno=0) if node.value else ast.Pass()
    names = sorted(analysis.bound_names(ast.Module(rest, [])) - {"*"})
    (coroutine,) = ast.parse(f"async def _cell(): global {', '.join(['_cell', *names])}").body
    assert isinstance(coroutine, ast.AsyncFunctionDef)
    coroutine.body += rest
    return ast.unparse(ast.Module([*imports, coroutine], [])) + "\n_event_loop.run_until_complete(_cell())\n"


def _awaits(node: ast.AST) -> bool:
    if isinstance(node, ast.Await | ast.AsyncFor | ast.AsyncWith) or getattr(node, "is_async", False):
        return True
    return not isinstance(node, ast.AsyncFunctionDef) and any(map(_awaits, ast.iter_child_nodes(node)))


def python_of(cell: str, left_out: list[str]) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    transformer = TransformerManager()  # type: ignore[no-untyped-call]
    text = transformer.transform_cell(f"%{cell.strip()}" if _AUTOMAGIC.fullmatch(cell.strip()) else cell)
    plain: dict[ast.stmt, str] = {}
    for node in ast.walk(analysis.tree_of(text)):
        if isinstance(node, ast.Expr | ast.Assign) and (magic := _magic(node.value)):
            targets = "".join(f"{ast.unparse(target)} = " for target in getattr(node, "targets", ()))
            # A shell line's output is not kept for a variable.
            code = None if targets and magic[0].startswith("!") else _plain(*magic, left_out)
            if code is None:
                left_out.append(magic[0] if magic[0].startswith("!") else f"%{magic[0]}")
            plain[node] = targets + (code or "[]") if targets else code or "pass"
    return _replaced(text, plain)


def _magic(call: ast.expr) -> tuple[str, str, str] | None:
    """Returns a magic's name, the rest of its line and the rest of its cell; or None for any other expression."""
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)):
        return None
    texts = [arg.value for arg in call.args if isinstance(arg, ast.Constant) and isinstance(arg.value, str)]
    if ast.unparse(call.func.value) != "get_ipython()" or not texts:
        return None
    if call.func.attr in ("system", "getoutput"):
        return "!" + "".join(texts[0].split()[:1]), texts[0], ""
    name, line, cell = [*texts, "", ""][:3]
    return (name, line, cell) if call.func.attr in ("run_line_magic", "run_cell_magic") else None


def _plain(name: str, line: str, cell: str, left_out: list[str]) -> str | None:
    """Returns Python for a magic; or None if it has no bearing on the result, or runs a program other than Python."""
    if name in _TRANSPARENT:
        # Under %%timeit, the rest of the first line sets up the cell.
        statement = re.sub(r"^(-[nrp] ?\d+\s*|-[tcqo]\b\s*)+", "", line)
        setup = f"{statement}\n" if name == "timeit" and cell and statement else ""
        return python_of(setup + cell if cell else statement, left_out).strip()
    filled = f"_filled_in({line!r}, globals())"
    if name.startswith("!") or name in ("bash", "sh"):
        commands, expression = (line, filled) if name.startswith("!") else (cell, repr(cell))
        return _in_a_shell(commands, expression) if _RUNS_PYTHON.search(commands) else None
    if name in ("env", "set_env") and (setting := re.fullmatch(r"(\w+)\s*[= ]\s*(.*)", line.strip())):
        return f"__import__('os').environ[{setting[1]!r}] = _filled_in({setting[2]!r}, globals())"
    try:
        words = shlex.split(line)
    except ValueError:
        return None
    options = [word for word in words if word.startswith("-")]
    # A folder's name may hold spaces, with or without quotes.
    typed = " ".join(word for word in words if word not in options) or "~"
    path = f"__import__('os').path.expanduser(_filled_in({typed!r}, globals()))"
    if name == "cd":
        return f"__import__('os').chdir({path})"
    if name in ("writefile", "file"):
        mode = "a" if {"-a", "--append"} & {*options} else "w"
        return f"with open({path}, {mode!r}, encoding='utf-8') as _file: _file.write({cell!r})"
    if name == "run" and words and words[0].endswith(".py"):
        arguments = f"__import__('sys').argv = __import__('shlex').split({filled})"
        run = "__import__('runpy').run_path(__import__('sys').argv[0], run_name='__main__')"
        return f"{arguments}; globals().update({run})"
    return None


def _in_a_shell(commands: str, expression: str) -> str:
    """Returns code that runs the commands, and fails if they do. IPython would only show the failure."""
    call = f"__import__('subprocess').run({expression}, shell=True, check=True)"
    return f"import pytest; {call}" if re.search(r"\bpytest\b", commands) else call


def _replaced(text: str, statements: Mapping[Any, str]) -> str:
    """Replaces statements with other code. Each must end its last line, as a magic does."""
    rows = text.split("\n")
    for node in sorted(statements, key=lambda node: -node.lineno):
        before = rows[node.lineno - 1].encode()[: node.col_offset].decode()
        code = textwrap.indent(statements[node], " " * len(before)).lstrip()
        rows[node.lineno - 1 : node.end_lineno] = [before + code]
    return "\n".join(rows)
