"""Finds the files that code names: modules that it imports, and paths that it spells out.

They are part of a case's hash, and are always copied for a run. What else a run uses is recorded as it happens.
"""

import ast
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, product
from pathlib import Path

from harness.errors import ScenarioError
from harness.targets.analysis import imports, tree_of, words
from harness.targets.case import UsedFile

MAX_FILES = 50_000
# Larger files are known by size and time, and are linked instead of copied.
LARGE_BYTES = 256 * 2**20
_LISTS_FOLDERS = {"listdir", "scandir", "iterdir", "walk"}
_GLOBS = {"glob", "rglob", "list_files"}
_NAMES_OTHER_FILES = (".json", ".yaml", ".yml", ".toml", ".cfg", ".ini", ".txt")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[\d.]*[sd]")
_NOT_INPUT = ("__pycache__", "node_modules")


def fingerprint(path: Path) -> UsedFile:
    try:
        stat = path.stat()
        if stat.st_size > LARGE_BYTES:
            return UsedFile(path, f"{stat.st_size}@{stat.st_mtime_ns}")
        with path.open("rb") as file:
            return UsedFile(path, hashlib.file_digest(file, "sha256").hexdigest()[:16])
    except OSError as error:
        raise ScenarioError(f"Cannot read {path}: {error.strerror}.", "Check its permissions.") from None


def files_below(path: Path) -> Iterator[Path]:
    """Yields a tree's files, without hidden folders, virtual environments, or our own results and reports."""
    if path.is_file():
        yield path
    for folder, children, names in os.walk(path):
        if ("pyvenv.cfg" in names or ".tensorbisect" in names) and Path(folder) != path:
            children.clear()
            continue
        children[:] = sorted(name for name in children if not name.startswith(".") and name not in _NOT_INPUT)
        yield from filter(Path.is_file, (Path(folder, name) for name in sorted(names)))


def fingerprints(paths: Iterable[Path], folder: Path) -> dict[str, UsedFile]:
    listed = list(islice(paths, MAX_FILES + 1))
    if len(listed) > MAX_FILES:
        raise ScenarioError(
            f"The target in {folder} uses more than {MAX_FILES:,} files.",
            "Move the data out of that folder, and give its path in an environment variable with --env.",
        )
    return {Path(os.path.relpath(path, folder)).as_posix(): fingerprint(path) for path in listed}


def used_files(texts: Iterable[str], folder: Path, patterns: Iterable[str] = ()) -> dict[str, UsedFile]:
    folder = Path(os.path.normpath(folder))
    found: dict[Path, None] = {}
    outside: dict[str, UsedFile] = {}
    names = list(patterns)
    pending = [(text, folder) for text in texts]
    seen_names = set()

    def add(path: Path) -> None:
        """Adds a folder as it is, or a file with whatever that file names in turn."""
        if path not in found and path.is_file() and path.stat().st_size < 2**20:
            if path.suffix == ".py":
                pending.append((path.read_text("utf-8", "replace"), path.parent))
            elif path.suffix in _NAMES_OTHER_FILES:
                names.extend(re.findall(r"[\w./-]+\.[A-Za-z]\w*", path.read_text("utf-8", "replace"))[:1000])
        found.update(dict.fromkeys(islice(files_below(path), MAX_FILES + 1)))

    while pending or names:
        if pending:
            text, package = pending.pop()
            tree = tree_of(text)
            # Code that changes sys.path most often adds the folder above.
            roots = [folder, folder.parent] if {"sys", "path"} <= words(tree) else [folder]
            for module, root in product(imports(tree), roots):
                for path in _module_files(module, root, package):
                    add(path)
            names += _texts(tree, folder)
        elif (name := names.pop()) not in seen_names:
            seen_names.add(name)
            # Most strings are not paths, and some are not even legal as one.
            with suppress(OSError, ValueError, NotImplementedError, IndexError):
                if not os.path.isabs(name):
                    # "." and ".." are in much code that has no use for a whole folder.
                    for path in (path for path in _named(name, folder) if not folder.is_relative_to(path)):
                        add(path)
                elif Path(name).is_file() and not name.startswith(("/proc/", "/sys/", "/dev/")):
                    outside[name] = fingerprint(Path(name))
    return {**fingerprints(found, folder), **outside}


def _module_files(module: str, folder: Path, package: Path) -> Iterator[Path]:
    dots = len(module) - len(module.lstrip("."))
    path = package.joinpath(*[".."] * (dots - 1)) if dots else folder
    for part in filter(None, module.split(".")):
        path /= part
        yield from filter(Path.is_file, (path.with_name(f"{part}.py"), path / "__init__.py"))


def _texts(tree: ast.AST, folder: Path) -> list[str]:
    """Returns every string in the code, with the blanks of templates as wildcards."""
    found = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            found += [node.value, _PLACEHOLDER.sub("*", node.value)] if node.value.strip("*") else []
        elif isinstance(node, ast.JoinedStr):
            found.append("".join(str(part.value) if isinstance(part, ast.Constant) else "*" for part in node.values))
    globs = (node for node in ast.walk(tree) if isinstance(node, ast.Call) and words(node.func) & _GLOBS)
    patterns = (getattr(part, "value", "") for call in globs for argument in call.args for part in ast.walk(argument))
    # "{}" and the like would match everything.
    found = [text for text in found if len(text) < 256 and re.search(r"\w", text)]
    if words(tree) & _LISTS_FOLDERS or "*" in patterns:
        found += [path.name for path in folder.iterdir() if path.is_file() and not path.name.startswith(".")]
    return found


def _named(name: str, folder: Path) -> Iterator[Path]:
    # A path glued together from pieces leaves its separator on the name.
    name = name.removeprefix("*/")
    if (folder / name).exists():
        yield Path(os.path.normpath(folder / name))
    elif "*" in name or "?" in name:
        yield from (Path(os.path.normpath(path)) for path in sorted(folder.glob(name)))
    elif (folder / f"{name}.index").is_file():
        # A TensorFlow checkpoint is named by the prefix of its files.
        yield from (path for path in sorted(folder.iterdir()) if path.name.startswith(f"{name}."))
    elif (folder / f"{name}.py").is_file():
        yield folder / f"{name}.py"
