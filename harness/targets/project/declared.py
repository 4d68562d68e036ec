"""The dependencies that a project declares: in pyproject.toml, also as Poetry writes it, setup.cfg or setup.py."""

import ast
import configparser
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from harness.model import Wishes
from harness.releases.index_settings import as_address
from harness.targets.analysis import tree_of
from harness.targets.requirements import toml, wishes_in
from harness.targets.text import read_text

# By extra or group. The dependencies themselves are under "".
Sections = dict[str, list[Any]]


def sections_in(folder: Path, pyproject: Path | None = None) -> tuple[str, Sections]:
    """With the name of the file that holds them."""
    for path, reader in (
        (pyproject or folder / "pyproject.toml", _pyproject),
        (folder / "setup.cfg", _setup_cfg),
        (folder / "setup.py", _setup_py),
    ):
        if path.is_file() and any((sections := reader(path)).values()):
            return path.name, {name and canonicalize_name(name): lines for name, lines in sections.items()}
    return "", {}


def declared_in(folder: Path, chosen: Collection[str], notices: list[str], pyproject: Path | None = None) -> Wishes:
    origin, sections = sections_in(folder, pyproject)
    settings = toml(read_text(path), path) if (path := pyproject or folder / "pyproject.toml").is_file() else {}
    own_name = canonicalize_name(settings.get("project", {}).get("name", ""))
    sources = {canonicalize_name(n): s for n, s in settings.get("tool", {}).get("uv", {}).get("sources", {}).items()}
    waiting, lines = list(dict.fromkeys(["", *map(canonicalize_name, chosen)])), []
    for section in waiting:
        entries = sections.get(section, [])
        tables = [entry for entry in entries if isinstance(entry, dict)]
        included = [table.get("include-group", "") for table in tables]
        for wish in wishes_in(entries if not tables else [one for one in entries if one not in tables], origin):
            requirement = Requirement(wish.requirement)
            if wish.name == own_name:
                included += requirement.extras
            elif address := direct_address(sources.get(canonicalize_name(wish.name)), folder):
                extras, marker = ",".join(sorted(requirement.extras)), requirement.marker
                lines.append(f"{wish.name}[{extras}] @ {address}" + f" ; {marker}" * bool(marker))
            else:
                lines.append(wish.requirement)
        waiting += {*map(canonicalize_name, included)} - {*waiting}
    if origin == "setup.py" and not sections.get(""):
        notices.append("setup.py computes its requirements, so they were not read. Give them with -r.")
    return Wishes(wishes_in(lines, origin))


def direct_address(source: object, folder: Path) -> str:
    """From a table that names a repository, an address or a path, as uv, Poetry and Pipenv write them."""
    if not isinstance(source, dict):
        return ""
    inside = f"#subdirectory={source['subdirectory']}" if source.get("subdirectory") else ""
    if "git" in source:
        revision = next((f"@{source[key]}" for key in ("rev", "ref", "tag", "branch") if key in source), "")
        return f"git+{source['git'].removeprefix('git+')}{revision}{inside}"
    place = next(
        (source[key] for key in ("url", "path", "file", "directory", "editable") if isinstance(source.get(key), str)),
        "",
    )
    return place and as_address(place, folder) + inside


def _pyproject(path: Path) -> Sections:
    settings = toml(read_text(path), path)
    project, tools = settings.get("project", {}), settings.get("tool", {})
    poetry = tools.get("poetry", {})
    parts: list[tuple[str, Any]] = [
        *project.get("optional-dependencies", {}).items(),
        *settings.get("dependency-groups", {}).items(),
        ("dev", tools.get("uv", {}).get("dev-dependencies", [])),
    ]
    groups = {name: group.get("dependencies", {}) for name, group in poetry.get("group", {}).items()}
    for name, table in {"dev": poetry.get("dev-dependencies", {}), **groups}.items():
        parts.append((name, list(_poetry(table, path.parent))))
    own = poetry.get("dependencies", {})
    for extra, names in poetry.get("extras", {}).items():
        parts.append((extra, list(_poetry({name: own[name] for name in names if name in own}, path.parent))))
    required = {name: one for name, one in own.items() if not (isinstance(one, dict) and one.get("optional"))}
    sections: Sections = {"": project.get("dependencies") or list(_poetry(required, path.parent))}
    for name, lines in parts:
        if lines:
            sections[name] = [*sections.get(name, []), *lines]
    return sections


def _poetry(table: Mapping[str, Any], folder: Path) -> Iterator[str]:
    for name, given in table.items():
        for one in [] if name == "python" else given if isinstance(given, list) else [given]:
            details = one if isinstance(one, dict) else {"version": one}
            address, pythons = direct_address(details, folder), _poetry_range(details.get("python", ""))
            markers = [re.sub(r"([\d.*]+)", r'"\1"', f"python_full_version {clause}") for clause in pythons]
            markers += [f'sys_platform == "{details["platform"]}"'] if "platform" in details else []
            markers += [f"({details['markers']})"] if "markers" in details else []
            version = f" @ {address}" if address else ",".join(_poetry_range(details.get("version", "")))
            yield f"{name}[{','.join(details.get('extras', ()))}]{version}" + f" ; {' and '.join(markers)}" * bool(
                markers
            )


def _poetry_range(text: str) -> list[str]:
    """As PEP 440 clauses. It has no "or", so a range with one is left open."""
    clauses = []
    for operator, version in [] if "|" in text else re.findall(r"([<>=!~^]*)\s*(\d[\w.*+]*)", text):
        if operator in ("^", "~"):
            numbers = [int(part) for part in re.findall(r"\d+", version)[:3]]
            first_set = next((place for place, number in enumerate(numbers) if number), len(numbers) - 1)
            place = first_set if operator == "^" else min(1, len(numbers) - 1)
            clauses += [f">={version}", "<" + ".".join(map(str, [*numbers[:place], numbers[place] + 1]))]
        else:
            clauses.append(("==" if operator in ("", "=") else operator) + version)
    return clauses


def _lines(given: Any) -> list[str]:
    rows = (re.sub(r"(^|\s)#.*", "", row).strip() for row in (given.splitlines() if isinstance(given, str) else given))
    return [row for row in rows if row and not row.startswith("file:")]


def _setup_cfg(path: Path) -> Sections:
    parser = configparser.RawConfigParser()
    with suppress(configparser.Error):
        parser.read_string(read_text(path))
    extras = dict(parser.items("options.extras_require")) if parser.has_section("options.extras_require") else {}
    return {
        name: _lines(text)
        for name, text in {"": parser.get("options", "install_requires", fallback=""), **extras}.items()
    }


def _setup_py(path: Path) -> Sections:
    """It is not run, so only lists that are written out are found."""
    tree = tree_of(read_text(path))
    named = {ast.unparse(node.targets[0]): node.value for node in tree.body if isinstance(node, ast.Assign)}

    def value(node: ast.expr | None) -> Any:
        node = named.get(node.id) if isinstance(node, ast.Name) else node
        if isinstance(node, ast.Dict):
            return {
                key.value: value(item)
                for key, item in zip(node.keys, node.values, strict=True)
                if isinstance(key, ast.Constant)
            }
        with suppress(ValueError):
            return _lines(ast.literal_eval(node)) if node else []
        return []

    given = {node.arg: node.value for node in ast.walk(tree) if isinstance(node, ast.keyword)}
    sections = {"tests": value(given.get("tests_require")), **dict(value(given.get("extras_require")))}
    return {"": value(given.get("install_requires")), **{name: lines for name, lines in sections.items() if lines}}
