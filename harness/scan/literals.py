"""Reads Python's own values out of expressions: numbers, containers, and as much of a text as is written down."""

import ast
import re
from collections.abc import Callable, Sequence
from itertools import product

from harness.scan.meanings import UNKNOWN, UNREAD, Foreign, Meanings, Plain, joined

Resolve = Callable[[ast.expr], Meanings]
_MAX_ITEMS = 30
_MAX_TEXTS = 4
# Only how a text ends, and which characters it has, matter to a rule.
_MAX_TEXT = 200
_JOINS_PATHS = re.compile(r"(os\.path|posixpath)\.(join|abspath|expanduser)|os\.fspath|pathlib\.Path")


def constant(value: object) -> Plain:
    if isinstance(value, str):
        return Plain("str", value[-_MAX_TEXT:])
    if isinstance(value, bool | int | float):
        return Plain(type(value).__name__, repr(value) if abs(value) < 1e9 else None)
    return Plain("None" if value is None else "other")


def _texts(meanings: Meanings) -> list[str]:
    found = (meaning.text if isinstance(meaning, Plain) else None for meaning in meanings)
    return list(dict.fromkeys(UNREAD if text is None else text for text in found))[:_MAX_TEXTS]


def _glued(parts: Sequence[Meanings], between: str = "") -> Meanings:
    texts = [""]
    for place, part in enumerate(parts):
        texts = [start + (between if place else "") + end for start, end in product(texts, _texts(part))][:_MAX_TEXTS]
    return tuple(map(constant, texts))


def _has(meanings: Meanings, kind: str) -> bool:
    return any(isinstance(meaning, Plain) and meaning.kind == kind for meaning in meanings)


def _with_blanks(template: Meanings, blank: str) -> Meanings:
    return tuple(constant(re.sub(blank, UNREAD, text)) for text in _texts(template))


def literal(node: ast.expr, resolve: Resolve) -> Meanings:
    """Returns the value of a constant, a display or a formatted string."""
    match node:
        case ast.Constant():
            return (constant(node.value),)
        case ast.JoinedStr():
            parts = [resolve(part.value if isinstance(part, ast.FormattedValue) else part) for part in node.values]
            return _glued(parts)
        case ast.List() | ast.Tuple():
            items = tuple(map(resolve, node.elts[:_MAX_ITEMS]))
            return (Plain("list" if isinstance(node, ast.List) else "tuple", items=items),)
        case ast.Dict():
            keys = [key.value if isinstance(key, ast.Constant) else None for key in node.keys[:_MAX_ITEMS]]
            return _dictionary(keys, node.values, resolve)
        case ast.Lambda():
            return (Plain("function"),)
    return UNKNOWN


def _dictionary(keys: Sequence[object], values: Sequence[ast.expr], resolve: Resolve) -> Meanings:
    named = {key: resolve(value) for key, value in zip(keys, values, strict=False) if isinstance(key, str)}
    # Later statements may add to it, or take from it.
    return Plain("dict", items=tuple(named.values()), keys=tuple(named)), None


def operation(left: Meanings, operator: ast.operator, right: Meanings) -> Meanings:
    if isinstance(operator, ast.Mod) and _has(left, "str"):
        return _with_blanks(left, r"%[-+ #\d.]*[a-z]")
    if isinstance(operator, ast.Add | ast.Div) and (_has(left, "str") or _has(right, "str")):
        return _glued([left, right], "/" if isinstance(operator, ast.Div) else "")
    if isinstance(operator, ast.Div) and _has(right, "int") and _has(left, "int"):
        return (Plain("float"),)
    lists = [side for side in (*left, *right) if isinstance(side, Plain) and side.kind == "list"]
    if isinstance(operator, ast.Add) and lists:
        items = tuple(item for side in lists for item in side.items or ())
        return (Plain("list", items=(*items[: _MAX_ITEMS - 1], UNKNOWN)),)
    return UNKNOWN


def of_builtin(name: str, call: ast.Call, resolve: Resolve) -> Meanings:
    """Returns the result of one of Python's built-in functions."""
    first = resolve(call.args[0]) if call.args else UNKNOWN
    if name == "dict":
        return _dictionary([word.arg for word in call.keywords], [word.value for word in call.keywords], resolve)
    if name == "str":
        return _glued([first])
    if name in ("list", "tuple", "reversed", "sorted"):
        sequences = (meaning for meaning in first if isinstance(meaning, Plain) and meaning.kind in ("list", "tuple"))
        kind = "tuple" if name == "tuple" else "list"
        return joined((Plain(kind, items=sequence.items),) for sequence in sequences)
    return (Plain(name),) if name in ("int", "float") else (Plain("int"),) if name == "len" else UNKNOWN


def _is_a_paths_join(call: ast.Call) -> bool:
    """A string's `join` is given a list, and not a string."""
    method, last = getattr(call.func, "attr", ""), call.args[-1] if call.args else None
    return method == "joinpath" or (method == "join" and isinstance(last, ast.Constant | ast.JoinedStr))


def of_call(called: Meanings, call: ast.Call, resolve: Resolve) -> Meanings:
    """Returns the text or the copy that a call of the standard library gives."""
    names = [meaning.name for meaning in called if isinstance(meaning, Foreign)]
    if any(map(_JOINS_PATHS.fullmatch, names)) or _is_a_paths_join(call):
        return _glued([UNKNOWN, *map(resolve, call.args)], "/")
    if {"copy.copy", "copy.deepcopy"} & {*names} and call.args:
        return resolve(call.args[0])
    if (
        isinstance(call.func, ast.Attribute)
        and call.func.attr == "format"
        and _has(template := resolve(call.func.value), "str")
    ):
        return _with_blanks(template, r"\{[^{}]*\}")
    return ()
