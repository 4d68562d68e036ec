"""Exact sets of packages: lock files, and environments that are installed."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from harness.errors import ScenarioError
from harness.model import Hashes, Requirements
from harness.releases.index_settings import ONLY_INDEX_FOR, as_address, local_path
from harness.targets.project.declared import poetry_range
from harness.targets.project.sources import direct_address, of_locked, poetry_address
from harness.targets.requirements import lines_in, minor_version, toml
from harness.targets.text import read_text

MAX_BYTES = 50 * 2**20
Table = dict[str, Any]


@dataclass(frozen=True)
class _Locked:
    name: str
    version: str
    address: str = ""
    marker: str | None = None
    # The address of the index that it came from, where the lock says.
    index: str = ""
    digests: tuple[str, ...] = ()

    @property
    def pin(self) -> str:
        return self.name + (f" @ {self.address}" if self.address else f"=={self.version}" if self.version else "")


def _declared(packages: Iterable[_Locked], origin: str, pythons: str = "", python: str = "") -> Requirements:
    """`pythons` is the range for which the lock was made."""
    packages = list(dict.fromkeys(packages))
    lines = [f"{one.pin} ; {one.marker}" if one.marker else one.pin for one in packages]
    options = of_locked({one.name: one.index for one in packages if one.index and not one.address})
    hashes = tuple(Hashes(one.pin, one.digests, pythons) for one in packages if one.digests)
    return Requirements(lines_in(lines, origin), index_options=options, hashes=hashes, python=python)


def with_own_source(locked: Requirements) -> set[str]:
    """The names of the packages that a lock takes from an address, or from an index of their own."""
    held = {value.partition(" ")[0] for option, value in locked.index_options if option == ONLY_INDEX_FOR}
    return held | {line.name for line in locked.lines if " @ " in line.requirement}


def from_toml_lock(path: Path, chosen: Collection[str]) -> Requirements:
    lock = toml(read_text(path, MAX_BYTES), path)
    reader = _pylock if "lock-version" in lock else _poetry_lock if "metadata" in lock else _uv_lock
    pythons = lock.get("requires-python") or ",".join(poetry_range(lock.get("metadata", {}).get("python-versions", "")))
    return _declared(reader(lock, path.parent, chosen), path.name, pythons)


def _digests(files: Iterable[Table]) -> tuple[str, ...]:
    """Each file has a `hash`, or a table of `hashes`."""
    named = (file.get("hash") or f"sha256:{file.get('hashes', {}).get('sha256', '')}" for file in files)
    return tuple(digest for digest in named if not digest.endswith(":"))


def _uv_lock(lock: Table, folder: Path, chosen: Collection[str]) -> Iterator[_Locked]:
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
            registry = as_address(source["registry"], folder) if "registry" in source else ""
            digests = _digests([*package.get("wheels", ()), package.get("sdist", {})])
            yield _Locked(
                package["name"], package.get("version", ""), direct_address(source, folder), marker, registry, digests
            )


def _poetry_lock(lock: Table, folder: Path, chosen: Collection[str]) -> Iterator[_Locked]:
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
            index = poetry_address(source) if source.get("type") == "legacy" else ""
            files = package.get("files") or lock["metadata"].get("files", {}).get(package["name"], ())
            address = "" if index else direct_address(source, folder)
            yield _Locked(package["name"], package["version"], address, marker, index, _digests(files))


def _pylock(lock: Table, folder: Path, chosen: Collection[str]) -> Iterator[_Locked]:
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
            digests = _digests([*package.get("wheels", ()), package.get("sdist", {}), package.get("archive", {})])
            yield _Locked(
                package["name"], package.get("version", ""), address, marker, package.get("index", ""), digests
            )


def from_pipfile_lock(path: Path, chosen: Collection[str]) -> Requirements:
    lock = json.loads(read_text(path, MAX_BYTES))
    indexes = {source["name"]: os.path.expandvars(source["url"]) for source in lock["_meta"].get("sources", ())}
    packages = []
    for group in ("default", *("develop" if name == "dev" else name for name in chosen)):
        for name, one in lock.get(group, {}).items():
            if "index" in one and one["index"] not in (*indexes, "pypi"):
                raise ScenarioError(
                    f"{path}: {name} is to come from '{one['index']}', which has no address.", "Lock it again."
                )
            if local_path(address := direct_address(one, path.parent)) != path.parent.resolve():
                # Pipenv takes a package that names no index from the first.
                index = indexes.get(one.get("index") or next(iter(indexes), ""), "")
                version, digests = one.get("version", "").lstrip("="), tuple(one.get("hashes", ()))
                packages.append(_Locked(name, version, address, one.get("markers"), index, digests))
    python = minor_version(lock["_meta"].get("requires", {}).get("python_version", ""))
    return _declared(packages, path.name, python=python)


def installed_in(prefix: Path, notices: list[str]) -> Requirements:
    """A virtual environment or a conda environment. It is only read."""
    folders = [*prefix.glob("lib/python3.*/site-packages"), *prefix.glob("Lib/site-packages")]
    if not folders:
        raise ScenarioError(f"{prefix} is not a Python environment.", "Name the folder that holds its bin and lib.")
    settings = prefix / "pyvenv.cfg"
    stated = re.search(r"(?m)^version(?:_info)? *= *(\S+)", read_text(settings)) if settings.is_file() else None
    packages = []
    for one in metadata.distributions(path=[str(folder.resolve()) for folder in folders]):
        direct = json.loads(one.read_text("direct_url.json") or "{}")
        # conda builds its packages in a folder too, and those are the index's.
        is_condas = (one.read_text("INSTALLER") or "").strip() == "conda"
        path = local_path(direct.get("url", ""))
        if "vcs_info" in direct:
            source = {**direct, "git": direct["url"], "rev": direct["vcs_info"]["commit_id"]}
            packages.append(_Locked(one.name, "", direct_address(source, prefix)))
        elif "archive_info" in direct and not is_condas and (not path or path.exists()):
            packages.append(_Locked(one.name, "", direct["url"]))
        elif direct and not is_condas:
            notices.append(f"{prefix}: left out {one.name}, which was installed from a folder.")
        elif "Name" in one.metadata and one.name != "pip":
            packages.append(_Locked(one.name, one.version))
    python = minor_version(stated[1] if stated else max((folder.parent.name for folder in folders), key=len))
    return _declared(sorted(packages, key=lambda one: one.pin), prefix.resolve().name, python=python)
