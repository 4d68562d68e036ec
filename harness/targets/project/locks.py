"""Exact sets of packages: lock files, conda's environment.yml, and environments that are installed."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml
from packaging.utils import canonicalize_name

from harness.errors import ScenarioError
from harness.model import Wishes
from harness.releases.index_settings import local_path
from harness.releases.recipes import recipes
from harness.targets.project.declared import direct_address
from harness.targets.project.pip_files import from_text
from harness.targets.requirements import toml, wishes_in
from harness.targets.text import read_text

MAX_BYTES = 50 * 2**20
Table = dict[str, Any]


def _line(name: str, version: str, address: str = "", marker: str | None = None) -> str:
    return name + (f" @ {address}" if address else f"=={version}" if version else "") + f" ; {marker}" * bool(marker)


def _minor(text: str) -> str:
    found = re.search(r"3\.\d+", text)
    return found[0] if found else ""


def from_toml_lock(path: Path, chosen: Collection[str]) -> Wishes:
    lock = toml(read_text(path, MAX_BYTES), path)
    reader = _pylock if "lock-version" in lock else _poetry_lock if "metadata" in lock else _uv_lock
    return Wishes(wishes_in(list(dict.fromkeys(reader(lock, path.parent, chosen))), path.name))


def _uv_lock(lock: Table, folder: Path, chosen: Collection[str]) -> Iterator[str]:
    """Its markers are on the edges, so a package applies wherever some path to it does."""
    packages: list[Table] = lock["package"]
    roots = [one for one in packages if "." in (one["source"].get("editable"), one["source"].get("virtual"))]
    paths: dict[tuple[int, str], list[frozenset[str]]] = {}

    def reach(index: int, sections: Iterable[str], markers: frozenset[str]) -> None:
        package = packages[index]
        for section in ("", *sections):
            known = paths.setdefault((index, section), [])
            if any(other <= markers for other in known):
                continue
            known[:] = [*(other for other in known if not markers <= other), markers]
            tables = (package.get(key, {}) for key in ("optional-dependencies", "dev-dependencies"))
            for edge in (
                [one for table in tables for one in table.get(section, ())]
                if section
                else package.get("dependencies", ())
            ):
                target = next(
                    i
                    for i, one in enumerate(packages)
                    if all(one.get(key) == edge[key] for key in ("name", "version", "source") if key in edge)
                )
                reach(target, edge.get("extra", ()), markers | {*filter(None, [edge.get("marker")])})

    for root in roots or [one for one in packages if one["name"] in lock.get("manifest", {}).get("members", ())]:
        reach(packages.index(root), chosen, frozenset())
    for index, package in enumerate(packages):
        source = package["source"]
        if (index, "") in paths and package not in roots and "virtual" not in source:
            marker = " or ".join(sorted(" and ".join(f"({one})" for one in sorted(path)) for path in paths[index, ""]))
            if git := re.fullmatch(r"([^?#]+)(?:\?(?:.*?subdirectory=([^&#]+))?[^#]*)?#(\w+)", source.get("git", "")):
                source = {"git": git[1], "subdirectory": git[2], "rev": git[3]}
            yield _line(package["name"], package.get("version", ""), direct_address(source, folder), marker)


def _poetry_lock(lock: Table, folder: Path, chosen: Collection[str]) -> Iterator[str]:
    wanted = {"main", *chosen}
    extras = {canonicalize_name(name.split()[0]) for extra in chosen for name in lock.get("extras", {}).get(extra, ())}
    for package in lock.get("package", ()):
        groups = wanted & {*package.get("groups", [package.get("category", "main")])}
        marker = package.get("markers", "")
        marker = (
            " or ".join(f"({marker[g]})" for g in sorted(groups))
            if isinstance(marker, dict) and groups <= {*marker}
            else marker
        )
        marker = marker if isinstance(marker, str) else ""
        # A marker that asks for an extra is settled here, since the extra is this project's own.
        marker = re.sub(
            r"""extra == ["']([^"']+)["']""", lambda found: f'os_name {"!=" if found[1] in chosen else "=="} ""', marker
        )
        is_optional = package.get("optional") and not marker and canonicalize_name(package["name"]) not in extras
        source = package.get("source", {})
        if source.get("type") == "git":
            source = {**source, "git": source["url"], "rev": source["resolved_reference"]}
        if groups and not is_optional:
            address = "" if source.get("type") == "legacy" else direct_address(source, folder)
            yield _line(package["name"], package["version"], address, marker)


def _pylock(lock: Table, folder: Path, chosen: Collection[str]) -> Iterator[str]:
    selected = {*chosen, *lock.get("default-groups", ())}
    for package in lock.get("packages", ()):
        vcs = package.get("vcs")
        source = (
            {**vcs, "git": vcs["url"], "rev": vcs["commit-id"]}
            if vcs
            else package.get("directory") or package.get("archive")
        )
        marker = re.sub(
            r"""["']([^"']+)["'] in (?:extras|dependency_groups)""",
            lambda found: f'os_name {"!=" if found[1] in selected else "=="} ""',
            package.get("marker", ""),
        )
        if local_path(address := direct_address(source, folder)) != folder.resolve():
            yield _line(package["name"], package.get("version", ""), address, marker)


def from_pipfile_lock(path: Path, chosen: Collection[str]) -> Wishes:
    lock = json.loads(read_text(path, MAX_BYTES))
    lines = []
    for group in ("default", *("develop" if name == "dev" else name for name in chosen)):
        for name, one in lock.get(group, {}).items():
            if local_path(address := direct_address(one, path.parent)) != path.parent.resolve():
                lines.append(_line(name, one.get("version", "").lstrip("="), address, one.get("markers")))
    python = _minor(lock["_meta"].get("requires", {}).get("python_version", ""))
    return Wishes(wishes_in(list(dict.fromkeys(lines)), path.name), python=python)


def from_conda_file(path: Path, notices: list[str]) -> Wishes:
    """Its packages come from the package index, under the names that they have there."""
    found, lines, left_out, conda = Wishes(), [], [], recipes()["conda"]
    for entry in yaml.safe_load(read_text(path))["dependencies"]:
        if isinstance(entry, dict):
            pips = from_text("\n".join(entry.get("pip") or ()), path, notices)
            found += replace(pips, lines=tuple(replace(wish, origin=path.name) for wish in pips.lines))
            continue
        name, spec = re.findall(r"([\w.-]+)\s*(.*)", str(entry).rpartition("::")[2])[0]
        exact = re.match(r"(={0,2})\s*(\d[\w.]*?)\.?\*?(?:[= ](\S+))?$", spec)
        build = (exact and exact[3]) or ""
        if name == "python":
            found += Wishes(python=_minor(spec) if exact else "")
        elif re.fullmatch("|".join(conda["not_on_the_index"]), name) or (build and not re.search(r"py|^np\d", build)):
            left_out.append(name)
        else:
            # For conda, `=1.24` is a prefix.
            is_whole = exact and (exact[1] == "==" or build or exact[2].count(".") > 1)
            version = f"=={exact[2]}{'' if is_whole else '.*'}" if exact else "" if "|" in spec or spec == "*" else spec
            lines.append(conda["renamed"].get(name, name) + version)
    if left_out:
        notices.append(f"{path.name}: left out {len(left_out)} that only conda has, such as {', '.join(left_out[:3])}.")
    return Wishes(wishes_in(lines, path.name)).without({wish.name for wish in found.lines}) + found


def installed_in(prefix: Path, notices: list[str]) -> Wishes:
    """A virtual environment or a conda environment. It is only read."""
    folders = [*prefix.glob("lib/python3.*/site-packages"), *prefix.glob("Lib/site-packages")]
    if not folders:
        raise ScenarioError(f"{prefix} is not a Python environment.", "Name the folder that holds its bin and lib.")
    settings = prefix / "pyvenv.cfg"
    stated = re.search(r"(?m)^version(?:_info)? *= *(\S+)", read_text(settings)) if settings.is_file() else None
    lines = []
    for one in metadata.distributions(path=[str(folder.resolve()) for folder in folders]):
        direct = json.loads(one.read_text("direct_url.json") or "{}")
        if "vcs_info" in direct:
            source = {**direct, "git": direct["url"], "rev": direct["vcs_info"]["commit_id"]}
            lines.append(_line(one.name, "", direct_address(source, prefix)))
        elif "dir_info" in direct and (path := local_path(direct["url"])) and path.exists():
            notices.append(f"{prefix}: left out {one.name}, which was installed from a folder.")
        elif "Name" in one.metadata and one.name != "pip":
            lines.append(_line(one.name, one.version))
    python = _minor(stated[1] if stated else max((folder.parent.name for folder in folders), key=len))
    return Wishes(wishes_in(sorted({*lines}), prefix.resolve().name), python=python)
