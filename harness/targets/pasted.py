"""Code as people paste it: an issue's Markdown, an interactive session, a fragment without its imports."""

import ast
import builtins
import re
from collections.abc import Iterator
from textwrap import dedent

from harness.targets import analysis

_USUAL_IMPORTS = {
    "tf": "import tensorflow as tf",
    "tensorflow": "import tensorflow",
    "np": "import numpy as np",
    "numpy": "import numpy",
    "tb": "import tensorbisect as tb",
    "keras": "from tensorflow import keras",
    "layers": "from tensorflow.keras import layers",
    "K": "from tensorflow.keras import backend as K",
    **{name: f"import {name}" for name in ("os", "sys", "math", "time")},
}
_FIRST_PROMPT = re.compile(r"\s*(?:>>>|In \[\d+\]:)(?: |$)")
_NEXT_PROMPT = re.compile(r"\s*\.\.\.:?(?: |$)")


def assumed_imports(tree: ast.Module) -> list[str]:
    names = dict.fromkeys(node.id for node in analysis.undefined_names(tree, ()))
    return [_USUAL_IMPORTS[name] for name in names if name in _USUAL_IMPORTS]


def is_session(text: str) -> bool:
    """Whether text is an interactive session. A docstring's prompts do not count; IPython's parse as annotations."""
    body = analysis.tree_of(text).body
    is_code = body and not any(isinstance(node, ast.AnnAssign) and ast.unparse(node).startswith("In[") for node in body)
    return not is_code and any(map(_FIRST_PROMPT.match, text.split("\n")))


def typed_in(session: str) -> str:
    """Returns what follows the prompts. Each line of output becomes an empty one, so that line numbers hold."""
    rows, is_typing = [], False
    for row in session.split("\n"):
        prompt = _FIRST_PROMPT.match(row) or (_NEXT_PROMPT.match(row) if is_typing else None)
        is_typing = bool(prompt)
        rows.append(row[prompt.end() :] if prompt else row if row.startswith("#") else "")
    return "\n".join(rows)


def code_in_markdown(text: str) -> tuple[str, list[int], list[int]]:
    """Returns the Python on its own line numbers, where its blocks start, and where invalid blocks start."""
    rows, taken, unparsed = [""] * (text.count("\n") + 1), [], []
    defined = {*vars(builtins)}
    for start, block in _blocks(text):
        code = re.sub(r"(?m)^[!%].*|^\$? ?pip3? install .*", "", typed_in(block) if is_session(block) else block)
        # A log's last line can parse, as an annotation, and so can a version number.
        if any(isinstance(node, ast.Call | ast.Import | ast.ImportFrom) for node in _nodes_of_code(code, defined)):
            defined |= analysis.bound_names(analysis.tree_of(code))
            rows[start : start + code.count("\n")] = code.split("\n")[:-1]
            taken.append(start + 1)
        elif re.search(r"(?m)^(import|from) \w", code):
            unparsed.append(start + 1)
    return "\n".join(rows), taken, unparsed


def _nodes_of_code(code: str, defined: set[str]) -> list[ast.AST]:
    """Returns a block's nodes, or none if it is a log or a printed value. `defined` are the names known so far."""
    body = analysis.tree_of(code).body
    is_log = any(isinstance(node, ast.AnnAssign) and node.value is None for node in body)
    nodes = [node for statement in body for node in ast.walk(statement)]
    called = {ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)}
    # A value is printed as calls to names that no code has defined, as in [array(1), TensorShape([2])].
    unknown = {name for name in called if name.isidentifier() and name not in defined and "*" not in defined}
    printed = unknown | {name for name in called if re.fullmatch(r"tf\.Tensor|np\.(float|u?int|bool_?|str_)\d*", name)}
    is_result = all(isinstance(node, ast.Expr) for node in body) and called == printed
    return [] if is_log or is_result else nodes


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    from markdown_it import MarkdownIt

    # GitHub's issue forms put the code inside <details>, with no blank line that would end the HTML.
    for token in MarkdownIt("commonmark", {"html": False}).parse(text):
        if token.type in ("fence", "code_block") and token.map:
            yield token.map[0] + (token.type == "fence"), dedent(token.content).rstrip("\n") + "\n"
