"""Where a project says that its packages come from: a private index, a repository, a path or its own workspace.

A package with a source of its own is never taken from another, where a stranger may have the same name.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from harness.errors import ScenarioError
from harness.model import RequirementLine, Requirements
from harness.releases.index_settings import ONLY_INDEX_FOR, as_address, uv_indexes_of, with_credentials
from harness.targets.requirements import is_tensorflow, parsed, toml
from harness.targets.text import read_text

Table = dict[str, Any]
IndexOptions = tuple[tuple[str, str], ...]


def settings_in(pyproject: Path) -> Table:
    return toml(read_text(pyproject), pyproject) if pyproject.is_file() else {}


def tool_table(settings: Table, tool: str) -> Table:
    return dict(settings.get("tool", {}).get(tool, {}))


def is_the_public_index(address: str) -> bool:
    """Whether an address is the public index's. The machine's own, which may mirror it, is then used instead."""
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    return urlsplit(address).hostname == urlsplit(PYPI_SIMPLE_ENDPOINT).hostname


def only_index_for(name: str, address: str) -> IndexOptions:
    return () if is_the_public_index(address) else ((ONLY_INDEX_FOR, f"{canonicalize_name(name)} {address}"),)


def direct_address(source: object, folder: Path) -> str:
    """Returns the address in a table that names a repository, a URL or a path, as uv, Poetry and Pipenv do."""
    if not isinstance(source, dict):
        return ""
    inside = f"#subdirectory={source['subdirectory']}" if source.get("subdirectory") else ""
    if "git" in source:
        revision = next((f"@{source[key]}" for key in ("rev", "ref", "tag", "branch") if key in source), "")
        # Poetry takes git@host:path, as git does.
        repository = re.sub(r"^([\w.-]+@[\w.-]+):(?!//)", r"ssh://\1/", source["git"].removeprefix("git+"))
        return f"git+{repository}{revision}{inside}"
    places = map(source.get, ("url", "path", "file", "directory", "editable"))
    place = next((place for place in places if isinstance(place, str)), "")
    return place and as_address(place, folder) + inside


def options_for_locked(indexes: Mapping[str, str]) -> IndexOptions:
    """Returns options for the locked packages' indexes. One that served most, TensorFlow too, is the default."""
    usual = next((address for address, _ in Counter(indexes.values()).most_common(1)), "")
    is_default = any(is_tensorflow(name) and address == usual for name, address in indexes.items())
    if not is_default or is_the_public_index(usual):
        return tuple(option for pair in indexes.items() for option in only_index_for(*pair))
    own = (option for name, address in indexes.items() if address != usual for option in only_index_for(name, address))
    return (("--index-url", usual), *own)


def with_own_sources(declared: Requirements, pyproject: Path) -> Requirements:
    """Gives each package the source that pyproject.toml has for it, whichever file asked for the package."""
    folder, settings = pyproject.parent.absolute(), settings_in(pyproject)
    sources = {**_poetry_sources(settings, folder), **_uv_sources(settings, folder)}
    options = [*_poetry_indexes(settings), *_uv_indexes(folder)]
    lines = []
    waiting, asked = list(declared.lines), {line.name for line in declared.lines}
    for line in waiting:
        if line.name not in sources or Requirement(line.requirement).url or is_tensorflow(line.requirement):
            lines.append(line)
            continue
        for source in sources[line.name]:
            if "problem" in source:
                raise ScenarioError(f"{pyproject}: {line.name} {source['problem']}.", "Correct its source.")
            if "index" in source:
                options += only_index_for(line.name, source["index"])
                # uv holds a package to an index only where it is asked for by name.
                lines.append(replace(line, is_needed=True))
            else:
                lines.append(_at_address(line, source["address"], source.get("marker", "")))
                more = [name for name in source.get("needs", ()) if name in sources and name not in asked]
                asked.update(more)
                waiting += [RequirementLine(name, line.origin) for name in more]
    return replace(declared, lines=tuple(dict.fromkeys(lines)), index_options=(*declared.index_options, *options))


def _at_address(line: RequirementLine, address: str, marker: str) -> RequirementLine:
    requirement = Requirement(line.requirement)
    markers = " and ".join(f"({part})" for part in (requirement.marker, marker) if part)
    text = f"{line.name}[{','.join(sorted(requirement.extras))}] @ {address}" + (f" ; {markers}" if markers else "")
    return replace(line, requirement=parsed(text))


# uv


def _workspace(folder: Path) -> tuple[Path, dict[str, Path]]:
    """Returns the root of the workspace that holds the folder, and each member's folder by its name."""
    for root in (folder, *folder.parents):
        if "workspace" in (table := tool_table(settings_in(root / "pyproject.toml"), "uv")):
            folders = chain([root], *map(root.glob, table["workspace"].get("members", ())))
            names = {path: settings_in(path / "pyproject.toml").get("project", {}).get("name") for path in folders}
            return root, {canonicalize_name(name): path for path, name in names.items() if name}
    return folder, {}


def _uv_sources(settings: Table, folder: Path) -> dict[str, list[Table]]:
    """Returns each package's sources: the project's own, then those of its workspace's root and other members."""
    root, members = _workspace(folder) if settings else (folder, {})
    indexes = {index.get("name"): index["url"] for place in (root, folder) for index in uv_indexes_of(place)}
    found: dict[str, list[Table]] = {}
    for place in dict.fromkeys([folder, root, *members.values()]):
        own = settings if place == folder else settings_in(place / "pyproject.toml")
        for package, given in tool_table(own, "uv").get("sources", {}).items():
            name, alternatives = canonicalize_name(package), given if isinstance(given, list) else [given]
            applying = filter(_applies_here, alternatives)
            sources = [_uv_source(source, place, members.get(name), indexes) for source in applying]
            if sources and name not in found:
                # Extras may choose between indexes, and there can be only one.
                found[name] = sources[:1] if "index" in sources[0] else sources
    return found


def _applies_here(source: Table) -> bool:
    """Whether a source counts on this machine. An index's marker is settled here, and any other's by the resolver."""
    return "index" not in source or not source.get("marker") or Marker(source["marker"]).evaluate({"extra": ""})


def _uv_source(source: Table, folder: Path, member: Path | None, indexes: Mapping[object, str]) -> Table:
    if "index" in source:
        known = indexes.get(source["index"])
        return {"index": known} if known else {"problem": f"is to come from '{source['index']}', which has no address"}
    if not source.get("workspace"):
        return {"address": direct_address(source, folder), "marker": source.get("marker", "")}
    if not member:
        return {"problem": "is to come from the workspace, which has no member of that name"}
    needs = settings_in(member / "pyproject.toml")["project"].get("dependencies", ())
    names = [canonicalize_name(Requirement(text).name) for text in needs]
    return {"address": member.resolve().as_uri(), "marker": source.get("marker", ""), "needs": names}


def _uv_indexes(folder: Path) -> Iterator[tuple[str, str]]:
    """Yields options for a project's indexes. The current folder's are already among the machine's settings."""
    for index in uv_indexes_of(folder) if not Path.cwd().is_relative_to(folder.resolve()) else ():
        if not index.get("explicit") and not is_the_public_index(index["url"]):
            flat = index.get("format") == "flat"
            yield "--find-links" if flat else "--index-url" if index.get("default") else "--index", index["url"]


# Poetry


def poetry_address(source: Table) -> str:
    """Returns an index's address, with the password that Poetry would take from the environment."""
    prefix = "POETRY_HTTP_BASIC_" + re.sub(r"\W", "_", source.get("name") or source.get("reference", "")).upper()
    return with_credentials(source["url"], prefix)


def _poetry_indexes(settings: Table) -> Iterator[tuple[str, str]]:
    """Yields options for Poetry's sources. A primary one replaces the public index, unless that is named too."""
    named = tool_table(settings, "poetry").get("source", ())
    searched = [source for source in named if source.get("priority") != "explicit"]
    private = [source for source in searched if "url" in source and not is_the_public_index(source["url"])]
    has_default = private != searched
    for source in private:
        is_primary = source.get("priority", "primary") in ("primary", "default") and not source.get("secondary")
        yield "--index-url" if is_primary and not has_default else "--index", poetry_address(source)
        has_default |= is_primary


def _poetry_sources(settings: Table, folder: Path) -> dict[str, list[Table]]:
    poetry = tool_table(settings, "poetry")
    indexes = {index["name"].lower(): index for index in poetry.get("source", ())}
    groups = (group.get("dependencies", {}) for group in poetry.get("group", {}).values())
    found: dict[str, list[Table]] = {}
    for table in (*groups, poetry.get("dev-dependencies", {}), poetry.get("dependencies", {})):
        for package, given in table.items():
            alternatives = given if isinstance(given, list) else [given]
            for source in (choice for choice in alternatives if isinstance(choice, dict)):
                index = indexes.get(str(source.get("source")).lower(), {})
                if address := direct_address(source, folder):
                    found[canonicalize_name(package)] = [{"address": address}]
                elif "url" in index:
                    found[canonicalize_name(package)] = [{"index": poetry_address(index)}]
                elif not index and str(source.get("source", "pypi")).lower() != "pypi":
                    problem = f"is to come from '{source['source']}', which has no address"
                    found[canonicalize_name(package)] = [{"problem": problem}]
    return found
