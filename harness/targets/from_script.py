"""Plain scripts, pytest files and notebooks as scenarios."""

import ast
import json
import re
from pathlib import Path

from harness.errors import ScenarioError
from harness.model import Device
from harness.targets import analysis, requirements
from harness.targets.case import Case, Extra, Scenario, Source
from harness.targets.named_files import used_files
from harness.targets.text import read_text

MAX_NOTEBOOK_BYTES = 100 * 2**20
# Magics that only measure or silence the Python that follows them.
_TRANSPARENT_MAGIC = r"%%?(?:time|timeit|capture|prun)\b"


def load_script(path: Path) -> Scenario:
    return script_scenario(path, Source(path.name, read_text(path)), [])


def load_notebook(path: Path) -> Scenario:
    try:
        cells = json.loads(read_text(path, MAX_NOTEBOOK_BYTES))["cells"]
        texts = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ScenarioError(f"{path} is not a Jupyter notebook.", "Download it again as .ipynb.") from None
    left_out: list[str] = []
    script = "\n".join(_python_of(text, left_out) for text in texts) + "\n"
    notices = []
    if left_out:
        listed = ", ".join(dict.fromkeys(left_out))
        notices.append(f"{path.name}: left out {len(left_out)} shell or magic lines ({listed}). --with adds packages.")
    if "display" in analysis.words(analysis.tree_of(script)):
        script = f"display = print\n{script}"
    return script_scenario(path, Source(f"{path.stem}.py", script), notices)


def _python_of(cell: str, left_out: list[str]) -> str:
    rows = cell.strip("\n").split("\n")
    if rows[0].startswith("%%"):
        left_out.append(rows[0].split()[0])
        if not re.match(_TRANSPARENT_MAGIC, rows[0]):
            return ""
        del rows[0]
    # Only lines that Python rejects are magics: '%' may also start a continuation line or a line of a string.
    while True:
        try:
            ast.parse("\n".join(rows))
        except SyntaxError as error:
            number = min(error.lineno or 1, len(rows)) - 1
            magic = re.match(r"(\s*)(?:\w+\s*=\s*)?([!%]\s*[\w./-]*|pip(?= install))", rows[number])
            if magic:
                left_out.append(magic[2])
                while rows[number].endswith("\\") and number + 1 < len(rows):
                    rows[number] = rows.pop(number + 1)
                timed = re.match(rf"\s*{_TRANSPARENT_MAGIC}(?:\s+-\w ?\d+)*\s+(.+)", rows[number])
                rows[number] = magic[1] + (timed[1] if timed else "pass")
                continue
        except (ValueError, RecursionError, MemoryError):
            pass
        return "\n".join(rows)


def script_scenario(path: Path, source: Source, notices: list[str]) -> Scenario:
    folder = path.parent.absolute()
    tree = _parse(source, path)
    install = requirements.from_script(source.text, path, notices)
    is_tests = _only_defines_tests(tree)
    files = used_files([source.text], folder, ["conftest.py"] if is_tests else [])
    files.pop(path.name, None)
    case = Case(
        path.stem,
        "pytest" if is_tests else "script",
        folder,
        sources=(source,),
        files=files,
        # With no GPU, TensorFlow would run such a script on the CPU without a word.
        devices=(Device.GPU, Device.CPU) if _names_a_gpu(tree) else (Device.CPU,),
        extras=(Extra((*install, *["pytest"] * is_tests)),),
    )
    origin = re.search(r"(?m)^#\s*Source:[\s#]*(https?://\S+)", source.text)
    return Scenario(path.stem, (case,), title=path.name, sources=(origin[1],) if origin else (), notices=tuple(notices))


def _parse(source: Source, path: Path) -> ast.Module:
    shown_as = path if path.suffix == ".py" else f"{path} (its code cells, joined)"
    tree = analysis.parse(source, shown_as)
    if not tree.body:
        raise ScenarioError(f"{path} holds no code.", "Save the reproduction into it.")
    return tree


def _names_a_gpu(tree: ast.Module) -> bool:
    texts = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str))
    return any(re.fullmatch(r"(?i)/?(device:)?gpu:\d+|/gpu", text) for text in texts)


def _only_defines_tests(tree: ast.Module) -> bool:
    """Whether running the file as a script would pass because nothing was called."""
    tests = {node.name for node in tree.body if isinstance(node, ast.FunctionDef) and node.name.startswith("test")}
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            has_tests = any(isinstance(item, ast.FunctionDef) and item.name.startswith("test") for item in node.body)
            if has_tests and (node.name.startswith("Test") or "TestCase" in "".join(map(ast.unparse, node.bases))):
                tests.add(node.name)
    called = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    runs_a_runner = any(isinstance(node, ast.Attribute) and node.attr == "main" for node in ast.walk(tree))
    return bool(tests) and not tests & called and not runs_a_runner
