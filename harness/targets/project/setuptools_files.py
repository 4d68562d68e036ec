"""The dependencies in setup.cfg and setup.py. Neither is run."""

import ast
import configparser
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from harness.targets.analysis import tree_of
from harness.targets.text import read_text

# By extra or group. The dependencies themselves are under "".
Sections = dict[str, list[Any]]
# Stands among the dependencies for those that only running setup.py would show.
COMPUTED = "(computed)"


def lines_of(given: str | Iterable[str]) -> list[str]:
    rows = (re.sub(r"(^|\s)#.*", "", row).strip() for row in (given.splitlines() if isinstance(given, str) else given))
    return [row for row in rows if row]


def lines_in_files(names: str | Iterable[str], folder: Path) -> list[str]:
    files = names.split(",") if isinstance(names, str) else names
    return [row for name in files for row in lines_of(read_text(folder / name.strip())) if not row.startswith("-")]


def _with_markers(sections: Sections) -> Sections:
    """Moves markers from extras' names to their lines, as in an extra named "tests:sys_platform == 'linux'"."""
    found: Sections = {}
    for key, lines in sections.items():
        name, _, marker = key.partition(":")
        for line in lines:
            requirement, _, own = line.partition(";")
            markers = " and ".join(f"({part})" for part in (own, marker) if part.strip())
            found.setdefault(name, []).append(f"{requirement} ; {markers}" if markers and line != COMPUTED else line)
    return found


def _parser(path: Path) -> configparser.RawConfigParser:
    parser = configparser.RawConfigParser(delimiters=["="])
    with suppress(configparser.Error):
        parser.read_string(read_text(path))
    return parser


def in_setup_cfg(path: Path) -> Sections:
    def lines(text: str) -> list[str]:
        names = text.strip().removeprefix("file:")
        return lines_in_files(names, path.parent) if text.strip().startswith("file:") else lines_of(text)

    parser = _parser(path)
    extras = dict(parser.items("options.extras_require")) if parser.has_section("options.extras_require") else {}
    texts = {"": parser.get("options", "install_requires", fallback=""), **extras}
    return _with_markers({name: lines(text) for name, text in texts.items()})


class _SetupPy:
    """Works out the values that are put together from lists, dicts and strings."""

    def __init__(self, path: Path) -> None:
        tree = tree_of(read_text(path))
        self._names: dict[str, Any] = {}
        self._follow(tree.body)
        self.arguments: dict[str, Any] = {} if tree.body else {"install_requires": [COMPUTED]}
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("setup"):
                self.arguments |= self._keywords(node)

    def _follow(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            match statement:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                    self._names[name] = self._value(value)
                case ast.Assign([ast.Subscript(ast.Name(name), ast.Constant(str(key)))], value):
                    if isinstance(self._names.get(name), dict):
                        self._names[name][key] = self._value(value)
                case ast.AugAssign(ast.Name(name), ast.Add(), value):
                    self._extend(name, self._value(value))
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "extend"), [value])):
                    self._extend(name, self._value(value))
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [value])):
                    self._extend(name, self._value(ast.List([value])))
                case ast.FunctionDef(body=body) | ast.With(body=body):
                    self._follow(body)
                case ast.If(test, body) if "__name__" in ast.unparse(test):
                    self._follow(body)
                case ast.If() | ast.For() | ast.While() | ast.Try():
                    # Which branch is taken cannot be told, so the lists that it touches are not known in full.
                    for touched in {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}:
                        if isinstance(self._names.get(touched), list):
                            self._extend(touched, [COMPUTED])

    def _extend(self, name: str, more: Any) -> None:
        self._names[name] = _as_lines(self._names.get(name)) + _as_lines(more)

    def _keywords(self, call: ast.Call) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for keyword in call.keywords:
            value = self._value(keyword.value)
            unpacked = value if isinstance(value, dict) else {"install_requires": [COMPUTED]}
            found |= {keyword.arg: value} if keyword.arg else {**unpacked, **found}
        return found

    def _value(self, node: ast.expr) -> Any:
        """Returns an expression's value, or None if that cannot be told without running it."""
        match node:
            case ast.Constant(str(text)):
                return text
            case ast.Name(name):
                return self._names.get(name)
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                values = (self._value(item.value if isinstance(item, ast.Starred) else item) for item in items)
                return [line for value in values for line in _as_lines(value)]
            case ast.BinOp(left, ast.Add(), right) if list in map(type, sides := [*map(self._value, (left, right))]):
                return [line for side in sides for line in _as_lines(side)]
            case ast.Dict(keys, items):
                pairs = zip(keys, items, strict=True)
                return {key.value: self._value(item) for key, item in pairs if isinstance(key, ast.Constant)}
            case ast.Call(ast.Name("dict"), []):
                return self._keywords(node)
            case ast.Subscript(holder, ast.Constant(key)) if isinstance(table := self._value(holder), dict):
                return table.get(key)
        return None


def _as_lines(value: Any) -> list[str]:
    return lines_of(value) if isinstance(value, str | list) else [COMPUTED]


def in_setup_py(path: Path) -> Sections:
    given = _SetupPy(path).arguments
    extras = given.get("extras_require")
    values = {"": given.get("install_requires", []), "tests": given.get("tests_require", [])}
    values |= extras if isinstance(extras, dict) else {}
    return _with_markers({name: _as_lines(value) for name, value in values.items()})


def required_python(folder: Path) -> str:
    """Returns the project's `python_requires`, or ""."""
    cfg, script = folder / "setup.cfg", folder / "setup.py"
    stated = _parser(cfg).get("options", "python_requires", fallback="") if cfg.is_file() else ""
    found = stated or (_SetupPy(script).arguments.get("python_requires") if script.is_file() else "")
    return found if isinstance(found, str) else ""
