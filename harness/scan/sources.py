"""A project's modules and notebooks, parsed."""

import ast
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.errors import ScenarioError
from harness.targets import notebook
from harness.targets.named_files import files_below
from harness.targets.text import read_text

# A notebook's cells are joined into one tree, with this many lines for each.
_CELL = 100_000
_NOT_THE_PROJECTS = {"site-packages", "conda-meta"}


@dataclass(frozen=True, eq=False)
class Module:
    path: Path
    # Relative to the project.
    name: str
    tree: ast.Module

    def place(self, line: int) -> tuple[int | None, int]:
        """The notebook's cell, counted from 1, and the line in it."""
        return divmod(line, _CELL) if self.path.suffix == ".ipynb" else (None, line)


def own_files(path: Path) -> Iterator[Path]:
    """Without installed packages, and the copy that a build leaves."""
    for file in files_below(path):
        parts = file.relative_to(path).parts
        if not _NOT_THE_PROJECTS & {*parts} and parts[:2] != ("build", "lib"):
            yield file


def read_modules(path: Path, skipped: dict[str, str]) -> list[Module]:
    modules = []
    for file in own_files(path):
        if file.suffix in (".py", ".ipynb"):
            name = file.relative_to(path if path.is_dir() else path.parent).as_posix()
            try:
                tree = _parsed(read_text(file)) if file.suffix == ".py" else _notebook(file, name, skipped)
                modules.append(Module(file, name, tree))
            except ScenarioError as error:
                skipped[name] = error.message.replace(str(file), name)
    return modules


def _parsed(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise ScenarioError(f"line {getattr(error, 'lineno', 1)}: {getattr(error, 'msg', error)}") from None


def _notebook(path: Path, name: str, skipped: dict[str, str]) -> ast.Module:
    body = []
    for number, cell in notebook.code_cells(path).items():
        try:
            tree, above = _parsed(cell), 0
        except ScenarioError:
            try:
                tree = _parsed(notebook.python_of(cell, []))
            except ScenarioError as error:
                skipped[f"{name}, cell {number}"] = error.message
                continue
            # IPython drops blank lines at the top, and a cell magic's own line.
            above = cell[: -len(cell.lstrip())].count("\n") + cell.lstrip().startswith("%%")
        body += ast.increment_lineno(tree, number * _CELL + above).body
    return ast.Module(body, [])
