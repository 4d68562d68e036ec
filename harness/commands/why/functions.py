"""Finds the functions that ran, and whose source differs between two environments."""

import ast
import copy
import difflib
import re
import textwrap
import warnings
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

Definition = ast.FunctionDef | ast.AsyncFunctionDef
# By file under site-packages: the first lines of the code that ran.
Executed = Mapping[str, Collection[int]]


class FunctionSource:
    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self.lines = text.split("\n")
        with warnings.catch_warnings(action="ignore"):
            self.tree = ast.parse(text)
        self.classes: dict[str, ast.ClassDef] = {}
        self.functions: dict[str, Definition] = {}
        self._collect(self.tree, "")

    def _collect(self, node: ast.AST, prefix: str) -> None:
        """Collects the classes and functions under a node. A nested function counts as part of the outer one."""
        for child in ast.iter_child_nodes(node):
            if isinstance(child, Definition):
                roles = (getattr(decorator, "attr", "") for decorator in child.decorator_list)
                role = next((f".{name}" for name in roles if name in ("setter", "deleter")), "")
                self.functions[prefix + child.name + role] = child
            elif isinstance(child, ast.ClassDef):
                self.classes[prefix + child.name] = child
                self._collect(child, f"{prefix}{child.name}.")
            elif isinstance(child, ast.stmt | ast.ExceptHandler):
                self._collect(child, prefix)

    def executed(self, lines: Collection[int]) -> list[str]:
        return [name for name, node in self.functions.items() if any(line in span_of(node) for line in lines)]

    def text_of(self, node: Definition) -> list[str]:
        """Returns a function's lines, with its comments and without its docstring."""
        docstring = span_of(node.body[0]) if ast.get_docstring(node) and len(node.body) > 1 else range(0)
        kept = (self.lines[number - 1] for number in span_of(node) if number not in docstring)
        return textwrap.dedent("\n".join(kept)).split("\n")


def span_of(node: ast.stmt) -> range:
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return range(first, (node.end_lineno or first) + 1)


@dataclass(frozen=True, eq=False)
class FunctionChange:
    """A function that differs. The host receives the graft, and the donor gives it. Either may lack the function."""

    name: str
    host: FunctionSource
    donor: FunctionSource

    @property
    def in_host(self) -> Definition | None:
        return self.host.functions.get(self.name)

    @property
    def in_donor(self) -> Definition | None:
        return self.donor.functions.get(self.name)

    @cached_property
    def label(self) -> str:
        return f"{self.name} in {self.host.file}"

    def diff(self, host_is_first: bool, labels: tuple[str, str]) -> str:
        sides = [(source, source.functions.get(self.name)) for source in (self.host, self.donor)]
        sides = sides if host_is_first else sides[::-1]
        texts = [source.text_of(node) if node else [] for source, node in sides]
        if len({node.body[0].col_offset - node.col_offset for _, node in sides if node}) > 1:
            # The file was reformatted, so every line would differ.
            texts = [ast.unparse(_bare(node)).split("\n") for _, node in sides if node]
        names = [f"{source.file} ({label})" for (source, _), label in zip(sides, labels, strict=True)]
        return "\n".join(difflib.unified_diff(texts[0], texts[1], names[0], names[1], lineterm=""))


def _bare(node: Definition) -> Definition:
    """Returns a copy of a function without its docstrings and annotations."""
    node = copy.deepcopy(node)
    for part in ast.walk(node):
        if isinstance(part, Definition):
            part.returns, part.body = None, part.body[ast.get_docstring(part) is not None :]
        elif isinstance(part, ast.arg):
            part.annotation = None
    return node


def _meaning(node: Definition | None) -> str:
    return ast.dump(_bare(node)) if node else ""


def package_of(file: str) -> str:
    """Returns the name of the package that an installed file belongs to."""
    return file.partition("/")[0].removesuffix(".py").removesuffix("_core").replace("_", "-")


def namesakes(file: str) -> list[str]:
    """Returns the paths that the same file may have in other releases, starting with its own."""
    rest = re.fullmatch(r"(?:tensorflow(?:_core)?/python/keras|keras/src|keras)/(.*)", file)
    homes = ("keras/src", "keras", "tensorflow/python/keras", "tensorflow_core/python/keras") if rest else ()
    others = [re.sub(r"^tensorflow(_core)?/", f"{home}/", file) for home in ("tensorflow", "tensorflow_core")]
    return list(dict.fromkeys([file, *(f"{home}/{rest[1]}" for home in homes if rest), *others]))


def paired_files(
    host_texts: Mapping[str, str], donor_texts: Mapping[str, str], host_ran: Executed, donor_ran: Executed
) -> dict[str, str]:
    """Maps each of the host's files that ran on either side to the same file of the donor's."""
    pairs = {file: other for file in host_ran if (other := _counterpart(file, donor_texts, donor_ran))}
    taken = set(pairs.values())
    return pairs | {
        other: file
        for file in donor_ran
        if file not in taken and (other := _counterpart(file, host_texts, host_ran)) and other not in pairs
    }


def changes(
    host_texts: Mapping[str, str], donor_texts: Mapping[str, str], host_ran: Executed, donor_ran: Executed
) -> list[FunctionChange]:
    """Returns the functions that differ. Those that ran last on the host come first, being nearest the failure."""
    found: list[FunctionChange] = []
    pairs = paired_files(host_texts, donor_texts, host_ran, donor_ran)
    same = {file for file, other in pairs.items() if host_texts.get(file) == donor_texts[other]}
    hosts = parsed(host_texts, {*host_ran, *pairs} - same)
    donors = parsed(donor_texts, {*donor_ran, *pairs.values()} - {pairs[file] for file in same})
    ran_in_donor = {file: source.executed(donor_ran.get(file, ())) for file, source in donors.items()}
    for file in dict.fromkeys([*reversed([*host_ran]), *pairs]):
        if host := hosts.get(file):
            donor = donors.get(pairs.get(file, "")) or FunctionSource(file, "")
            names = dict.fromkeys([*host.executed(host_ran.get(file, ())), *ran_in_donor.get(donor.file, ())])
            for name in names:
                elsewhere = [donors[other] for other, ran in ran_in_donor.items() if name in ran]
                has_moved = name not in donor.functions and len(elsewhere) == 1
                found += _graftable(FunctionChange(name, host, elsewhere[0] if has_moved else donor))
    return found


def _counterpart(file: str, texts: Mapping[str, str], ran: Executed) -> str | None:
    """Returns the file's path on the other side, preferring one that ran."""
    present = [name for name in namesakes(file) if name in texts]
    return next((name for name in present if name in ran), next(iter(present), None))


def parsed(texts: Mapping[str, str], files: Collection[str]) -> dict[str, FunctionSource]:
    sources = {}
    for file in (name for name in files if name in texts):
        try:
            sources[file] = FunctionSource(file, texts[file])
        except SyntaxError:
            continue
    return sources


def _graftable(change: FunctionChange) -> Iterator[FunctionChange]:
    """Yields the change if it alters the code. A method can be added or removed only in a class that both have."""
    holder = change.name.removesuffix(".setter").removesuffix(".deleter").rpartition(".")[0]
    in_both = holder in change.host.classes and holder in change.donor.classes
    is_possible = (change.in_donor and (change.in_host or not holder)) or in_both
    if is_possible and _meaning(change.in_host) != _meaning(change.in_donor):
        yield change
