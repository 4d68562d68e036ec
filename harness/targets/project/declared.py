"""The dependencies that a project declares: in pyproject.toml, also as Poetry writes it, setup.cfg or setup.py."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from harness.model import RequirementLine, Requirements
from harness.targets.project import setuptools_files
from harness.targets.project.setuptools_files import COMPUTED, Sections
from harness.targets.project.sources import direct_address, settings_in, tool_table, with_own_sources
from harness.targets.requirements import lines_in


def sections_in(folder: Path, pyproject: Path | None = None) -> dict[str, tuple[str, list[Any]]]:
    """Returns each extra and group, with the name of its file. As in setuptools, all three files count."""
    found: dict[str, tuple[str, list[Any]]] = {}
    for path, reader in (
        (pyproject or folder / "pyproject.toml", _pyproject),
        (folder / "setup.cfg", setuptools_files.in_setup_cfg),
        (folder / "setup.py", setuptools_files.in_setup_py),
    ):
        for name, lines in reader(path).items() if path.is_file() else ():
            if lines:
                found.setdefault(name and canonicalize_name(name), (path.name, lines))
    return found


def declared_in(
    folder: Path, chosen: Collection[str], notices: list[str], pyproject: Path | None = None
) -> Requirements:
    sections, pyproject = sections_in(folder, pyproject), pyproject or folder / "pyproject.toml"
    project = settings_in(pyproject).get("project", {})
    own_name = canonicalize_name(project.get("name", ""))
    waiting, declared = list(dict.fromkeys(["", *map(canonicalize_name, chosen)])), []
    for section in waiting:
        origin, entries = sections.get(section, ("", []))
        tables = [entry for entry in entries if isinstance(entry, dict)]
        included = [table.get("include-group", "") for table in tables]
        if COMPUTED in entries:
            notices.append("setup.py computes some of its requirements, so those were not read. Give them with -r.")
        texts = [text for text in entries if text not in (*tables, COMPUTED)] if isinstance(entries, list) else entries
        for line in lines_in(texts, origin):
            if line.name == own_name:
                included += Requirement(line.requirement).extras
            else:
                declared.append(line)
        waiting += {*map(canonicalize_name, included)} - {*waiting}
    if "dependencies" in project.get("dynamic", ()) and "" not in sections:
        notices.append(
            f"{pyproject.name} leaves its dependencies to a plugin, so they were not read. Give them with -r."
        )
    return with_own_sources(Requirements(tuple(declared)), pyproject)


def with_required_python(declared: Requirements, folder: Path) -> Requirements:
    """Adds the Pythons that the project says it runs on."""
    settings = settings_in(folder / "pyproject.toml")
    poetry = tool_table(settings, "poetry").get("dependencies", {}).get("python", "")
    stated: list[tuple[str, str]] = [
        ("pyproject.toml", settings.get("project", {}).get("requires-python") or ",".join(poetry_range(poetry))),
        ("setup.py" if (folder / "setup.py").is_file() else "setup.cfg", setuptools_files.required_python(folder)),
    ]
    required: list[RequirementLine] = [lines_in([f"python{text}"], origin)[0] for origin, text in stated if text]
    return replace(declared, required_python=required[0]) if required else declared


def _pyproject(path: Path) -> Sections:
    settings = settings_in(path)
    project, poetry = settings.get("project", {}), tool_table(settings, "poetry")
    parts: list[tuple[str, Any]] = [
        *project.get("optional-dependencies", {}).items(),
        *settings.get("dependency-groups", {}).items(),
        ("dev", tool_table(settings, "uv").get("dev-dependencies", [])),
    ]
    dynamic = tool_table(settings, "setuptools").get("dynamic", {})
    in_files = {"": dynamic.get("dependencies", {}), **dynamic.get("optional-dependencies", {})}
    for name, table in in_files.items():
        parts.append((name, setuptools_files.lines_in_files(table.get("file", ()), path.parent)))
    groups = {name: group.get("dependencies", {}) for name, group in poetry.get("group", {}).items()}
    for name, table in {"dev": poetry.get("dev-dependencies", {}), **groups}.items():
        parts.append((name, list(_poetry(table, path.parent))))
    own = poetry.get("dependencies", {})
    for extra, names in poetry.get("extras", {}).items():
        parts.append((extra, list(_poetry({name: own[name] for name in names if name in own}, path.parent))))
    required = {name: given for name, given in own.items() if not (isinstance(given, dict) and given.get("optional"))}
    sections: Sections = {"": project.get("dependencies") or list(_poetry(required, path.parent))}
    for name, lines in parts:
        if lines:
            sections[name] = [*sections.get(name, []), *lines]
    return sections


def _poetry(table: Mapping[str, Any], folder: Path) -> Iterator[str]:
    for name, given in table.items():
        for choice in [] if name == "python" else given if isinstance(given, list) else [given]:
            details = choice if isinstance(choice, dict) else {"version": choice}
            address, pythons = direct_address(details, folder), poetry_range(details.get("python", ""))
            markers = [re.sub(r"([\d.*]+)", r'"\1"', f"python_full_version {clause}") for clause in pythons]
            markers += [f'sys_platform == "{details["platform"]}"'] if "platform" in details else []
            markers += [f"({details['markers']})"] if "markers" in details else []
            version = f" @ {address}" if address else ",".join(poetry_range(details.get("version", "")))
            line = f"{name}[{','.join(details.get('extras', ()))}]{version}"
            yield f"{line} ; {' and '.join(markers)}" if markers else line


def poetry_range(text: str) -> list[str]:
    """Returns Poetry's range as PEP 440 clauses. PEP 440 has no "or", so a range with one is left open."""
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
