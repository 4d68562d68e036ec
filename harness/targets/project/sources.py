"""Where a project says that its packages come from: a private index, a repository, a path or its own workspace.

A package with a source of its own is never taken from another, where a stranger may have the same name.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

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


def is_the_public_index(address: str) -> bool:
    """Files often name it outright. The machine's own index, which may be a mirror of it, is then used."""
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    return urlsplit(address).hostname == urlsplit(PYPI_SIMPLE_ENDPOINT).hostname


def only_index_for(name: str, address: str) -> IndexOptions:
    return () if is_the_public_index(address) else ((ONLY_INDEX_FOR, f"{canonicalize_name(name)} {address}"),)


def direct_address(source: object, folder: Path) -> str:
    """From a table that names a repository, an address or a path, as uv, Poetry and Pipenv write them."""
    if not isinstance(source, dict):
        return ""
    inside = f"#subdirectory={source['subdirectory']}" if source.get("subdirectory") else ""
    if "git" in source:
        revision = next((f"@{source[key]}" for key in ("rev", "ref", "tag", "branch") if key in source), "")
        # Poetry takes git@host:path, as git does.
        repository = re.sub(r"^([\w.-]+@[\w.-]+):(?!//)", r"ssh://\1/", source["git"].removeprefix("git+"))
        return f"git+{repository}{revision}{inside}"
    place = next(
        (source[key] for key in ("url", "path", "file", "directory", "editable") if isinstance(source.get(key), str)),
        "",
    )
    return place and as_address(place, folder) + inside


def of_locked(indexes: Mapping[str, str]) -> IndexOptions:
    """From the index of each locked package. One that served most of them, TensorFlow too, is the project's default."""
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
    waiting, asked = list(declared.lines), {entry.name for entry in declared.lines}
    for entry in waiting:
        if entry.name not in sources or Requirement(entry.requirement).url or is_tensorflow(entry.requirement):
            lines.append(entry)
            continue
        for source in sources[entry.name]:
            if "problem" in source:
                raise ScenarioError(f"{pyproject}: {entry.name} {source['problem']}.", "Correct its source.")
            if "index" in source:
                options += only_index_for(entry.name, source["index"])
                # uv holds a package to an index only where it is asked for by name.
                lines.append(replace(entry, is_needed=True))
            else:
                lines.append(_at(entry, source["address"], source.get("marker", "")))
                more = [name for name in source.get("needs", ()) if name in sources and name not in asked]
                asked.update(more)
                waiting += [RequirementLine(name, entry.origin) for name in more]
    return replace(declared, lines=tuple(dict.fromkeys(lines)), index_options=(*declared.index_options, *options))


def _at(entry: RequirementLine, address: str, marker: str) -> RequirementLine:
    requirement = Requirement(entry.requirement)
    markers = " and ".join(f"({one})" for one in (requirement.marker, marker) if one)
    line = f"{entry.name}[{','.join(sorted(requirement.extras))}] @ {address}" + (f" ; {markers}" if markers else "")
    return replace(entry, requirement=parsed(line))


# uv


def _uv(settings: Table) -> Table:
    return dict(settings.get("tool", {}).get("uv", {}))


def _workspace(folder: Path) -> tuple[Path, dict[str, Path]]:
    """The root of the workspace that holds the folder, and each member's folder by its name."""
    for root in (folder, *folder.parents):
        if "workspace" in (table := _uv(settings_in(root / "pyproject.toml"))):
            folders = [root, *(one for pattern in table["workspace"].get("members", ()) for one in root.glob(pattern))]
            names = {one: settings_in(one / "pyproject.toml").get("project", {}).get("name") for one in folders}
            return root, {canonicalize_name(name): one for one, name in names.items() if name}
    return folder, {}


def _uv_sources(settings: Table, folder: Path) -> dict[str, list[Table]]:
    """The project's own, then those of its workspace's root and other members, whose packages it may need."""
    root, members = _workspace(folder) if settings else (folder, {})
    indexes = {one.get("name"): one["url"] for place in (root, folder) for one in uv_indexes_of(place)}
    found: dict[str, list[Table]] = {}
    for place in dict.fromkeys([folder, root, *members.values()]):
        own = settings if place == folder else settings_in(place / "pyproject.toml")
        for package, given in _uv(own).get("sources", {}).items():
            name, alternatives = canonicalize_name(package), given if isinstance(given, list) else [given]
            applying = [one for one in alternatives if "index" not in one or _holds_here(one.get("marker", ""))]
            sources = [_uv_source(one, place, members.get(name), indexes) for one in applying]
            if sources and name not in found:
                # Extras may choose between indexes, and there can be only one.
                found[name] = sources[:1] if "index" in sources[0] else sources
    return found


def _holds_here(marker: str) -> bool:
    condition = Requirement(f"x; {marker}").marker if marker else None
    return not condition or condition.evaluate({"extra": ""})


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
    """Those of a project other than the one in the current folder, whose indexes are among the machine's settings."""
    for index in uv_indexes_of(folder) if not Path.cwd().is_relative_to(folder.resolve()) else ():
        if not index.get("explicit") and not is_the_public_index(index["url"]):
            flat = index.get("format") == "flat"
            yield "--find-links" if flat else "--index-url" if index.get("default") else "--index", index["url"]


# Poetry


def _poetry(settings: Table) -> Table:
    return dict(settings.get("tool", {}).get("poetry", {}))


def poetry_address(source: Table) -> str:
    """An index's address, with the password that Poetry would take from the environment."""
    prefix = "POETRY_HTTP_BASIC_" + re.sub(r"\W", "_", source.get("name") or source.get("reference", "")).upper()
    return with_credentials(
        source["url"], *(os.environ.get(f"{prefix}_{part}", "") for part in ("USERNAME", "PASSWORD"))
    )


def _poetry_indexes(settings: Table) -> Iterator[tuple[str, str]]:
    """A primary source takes the public index's place, unless that is named too."""
    sources = [one for one in _poetry(settings).get("source", ()) if one.get("priority") != "explicit"]
    has_default = any("url" not in one or is_the_public_index(one["url"]) for one in sources)
    for source in (one for one in sources if "url" in one and not is_the_public_index(one["url"])):
        is_primary = source.get("priority", "primary") in ("primary", "default") and not source.get("secondary")
        yield "--index-url" if is_primary and not has_default else "--index", poetry_address(source)
        has_default |= is_primary


def _poetry_sources(settings: Table, folder: Path) -> dict[str, list[Table]]:
    poetry = _poetry(settings)
    indexes = {one["name"].lower(): one for one in poetry.get("source", ())}
    groups = (group.get("dependencies", {}) for group in poetry.get("group", {}).values())
    found: dict[str, list[Table]] = {}
    for table in (*groups, poetry.get("dev-dependencies", {}), poetry.get("dependencies", {})):
        for package, given in table.items():
            for one in (one for one in (given if isinstance(given, list) else [given]) if isinstance(one, dict)):
                index = indexes.get(str(one.get("source")).lower(), {})
                if address := direct_address(one, folder):
                    found[canonicalize_name(package)] = [{"address": address}]
                elif "url" in index:
                    found[canonicalize_name(package)] = [{"index": poetry_address(index)}]
                elif not index and str(one.get("source", "pypi")).lower() != "pypi":
                    problem = f"is to come from '{one['source']}', which has no address"
                    found[canonicalize_name(package)] = [{"problem": problem}]
    return found
