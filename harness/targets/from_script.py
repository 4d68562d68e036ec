"""Scripts, files of tests, notebooks and pasted reports as scenarios."""

import ast
import re
from pathlib import Path

from harness.errors import ScenarioError
from harness.model import Device
from harness.targets import analysis, notebook, pasted, requirements
from harness.targets.case import Case, Extra, Scenario, Source
from harness.targets.named_files import used_files
from harness.targets.shape import shape_of
from harness.targets.text import read_text
from harness.text import counted, listed


def load_script(path: Path) -> Scenario:
    text = read_text(path)
    if path.suffix.lower() == ".md" or (re.search(r"(?m)^\s*```", text) and not analysis.tree_of(text).body):
        return _load_markdown(path, text)
    if pasted.is_session(text):
        notice = f"{path.name}: read as an interactive session. Lines without a prompt are taken for its output."
        return _scenario(path, pasted.typed_in(text), [notice])
    return _scenario(path, text, [])


def _load_markdown(path: Path, text: str) -> Scenario:
    code, taken, unparsed = pasted.code_in_markdown(text)
    if unparsed and not taken:
        raise ScenarioError(
            f"{path}:{unparsed[0]}: this block is not valid Python.", "Correct it, or save it as a .py file."
        )
    if not taken:
        raise ScenarioError(f"{path} holds no block of Python.", "Put the reproduction between two lines of ```.")
    notices = [f"{path.name}: running {counted(len(taken), 'block')} of Python, from line {listed(taken)}."]
    notices += [f"{path.name}: left out the block at line {line}, which is not valid Python." for line in unparsed]
    return _scenario(path, code, notices)


def load_notebook(path: Path) -> Scenario:
    left_out: list[str] = []
    script = notebook.script_of(path, left_out)
    names = ", ".join(dict.fromkeys(left_out))
    notice = f"{path.name}: left out {counted(len(left_out), 'shell or magic line')} ({names}). --with adds packages."
    given = [code for name, code in notebook.BUILT_INS.items() if name in analysis.words(analysis.tree_of(script))]
    return _scenario(path, script, [notice] if left_out else [], given)


def _scenario(path: Path, text: str, notices: list[str], given: list[str] | None = None) -> Scenario:
    folder, source = path.parent.absolute(), Source(f"{path.stem}.py", text)
    tree = analysis.parse(source, f"{path} (its code cells, joined)" if path.suffix.lower() == ".ipynb" else path)
    if not tree.body:
        raise ScenarioError(f"{path} holds no code.", "Save the reproduction into it.")
    install = requirements.from_script(source.text, path, notices)
    if assumed := pasted.assumed_imports(tree):
        notices.append(f"{path.name}: assumed {listed(f'`{line}`' for line in assumed)}.")
    shape = shape_of(tree)
    is_tests = shape.only_defines_tests
    if is_tests or "pytest" in analysis.imports(tree):
        install.append("pytest")
    files = used_files([source.text], folder, ["conftest.py"] if is_tests else [])
    files.pop(path.name, None)
    case = Case(
        path.stem,
        "pytest" if is_tests else "script",
        folder,
        sources=(source,),
        files=files,
        uncalled=shape.uncalled,
        has_main=shape.has_main,
        prelude="\n".join([*assumed, *(given or ())]),
        # With no GPU, TensorFlow would run such a script on the CPU without a word.
        devices=(Device.GPU, Device.CPU) if _names_a_gpu(tree) else (Device.CPU,),
        extras=(Extra(tuple(install)),),
    )
    origin = re.search(r"(?m)^#\s*Source:[\s#]*(https?://\S+)", source.text)
    return Scenario(path.stem, (case,), title=path.name, sources=(origin[1],) if origin else (), notices=tuple(notices))


def _names_a_gpu(tree: ast.Module) -> bool:
    texts = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str))
    return any(re.fullmatch(r"(?i)/?(device:)?gpu:\d+|/gpu", text) for text in texts)
