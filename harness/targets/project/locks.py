"""Exact sets of packages: lock files, and environments that are installed."""

import json
import os
import re
import tempfile
import threading
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from harness.errors import ScenarioError
from harness.model import Hashes, Requirements
from harness.processes import run_quietly
from harness.releases.index_settings import as_address, local_path, without_addresses
from harness.targets.project.declared import poetry_range
from harness.targets.project.sources import direct_address, options_for_locked, poetry_address
from harness.targets.requirements import lines_in, minor_version, toml
from harness.targets.text import read_text
from harness.text import one_line, shorten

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


def _as_requirements(packages: Iterable[_Locked], origin: str, pythons: str = "", python: str = "") -> Requirements:
    """Turns locked packages into requirements. `pythons` is the range for which the lock was made."""
    packages = list(dict.fromkeys(packages))
    lines = [f"{package.pin} ; {package.marker}" if package.marker else package.pin for package in packages]
    indexes = {package.name: package.index for package in packages if package.index and not package.address}
    hashes = tuple(Hashes(package.pin, package.digests, pythons) for package in packages if package.digests)
    return Requirements(
        lines_in(lines, origin), index_options=options_for_locked(indexes), hashes=hashes, python=python
    )


def from_toml_lock(path: Path, chosen: Collection[str]) -> Requirements:
    """Reads a pylock.toml, a poetry.lock or a uv.lock, which are told apart by their keys."""
    lock = toml(read_text(path, MAX_BYTES), path)
    reader = _pylock if "lock-version" in lock else _poetry_lock if "metadata" in lock else _uv_lock
    pythons = lock.get("requires-python") or ",".join(poetry_range(lock.get("metadata", {}).get("python-versions", "")))
    return _as_requirements(reader(lock, path, chosen), path.name, pythons)


def _digests(files: Iterable[Table]) -> tuple[str, ...]:
    """Returns the files' hashes. Each file has a `hash`, or a table of `hashes`."""
    named = (file.get("hash") or f"sha256:{file.get('hashes', {}).get('sha256', '')}" for file in files)
    return tuple(digest for digest in named if not digest.endswith(":"))


def _uv_lock(lock: Table, path: Path, chosen: Collection[str]) -> list[_Locked]:
    """Returns the packages that `uv export` lists, with the indexes and the names that its lines leave out."""
    rows, known, exported = _uv_export(lock, path, chosen), [], []
    for package in lock["package"]:
        source, digests = package["source"], _digests([*package.get("wheels", ()), package.get("sdist", {})])
        index = as_address(source["registry"], path.parent) if "registry" in source else ""
        address = direct_address(source, path.parent)
        known.append(_Locked(package["name"], package.get("version", ""), address, None, index, digests))
    for row in rows:
        requirement, *hashes = map(str.strip, row.split(" --hash="))
        pin, _, marker = requirement.partition(" ; ")
        name, _, address = pin.partition(" @ ")
        if address:
            matches = [replace(package, address=address) for package in known if package.name == name]
        else:
            as_path = as_address(str(local_path(pin) or pin), path.parent)
            matches = [package for package in known if package.pin == pin or package.address == as_path]
        # Two indexes may hold the same version.
        closest = min(matches, key=lambda package: len({*package.digests} ^ {*hashes}))
        exported.append(replace(closest, marker=marker))
    return sorted(exported, key=lambda package: package.name)


def _uv_export(lock: Table, path: Path, chosen: Collection[str]) -> list[str]:
    """Returns uv's line for each package. It exports a copy, since the lock may have any name and no project."""
    from uv import find_uv_bin

    # The pylock.toml format keeps each index, but to write it uv must download every file that has no hash.
    options = ["--frozen", "--offline", "--no-config", "--no-default-groups", "--no-editable", "--no-annotate"]
    packages, members = lock.get("package", ()), lock.get("manifest", {}).get("members", ())
    roots = [package for package in packages if package["source"] in ({"editable": "."}, {"virtual": "."})]
    pyproject = f'[project]\nname = {json.dumps(roots[0]["name"])}\nversion = "0"\n' if roots else ""
    options.append("--no-emit-project" if roots else "--all-packages")
    projects = roots or [package for package in packages if package["name"] in members]
    for option, key in (("--extra", "optional-dependencies"), ("--group", "dev-dependencies")):
        options += {f"{option}={name}" for project in projects for name in project.get(key, ()) if name in chosen}
    with tempfile.TemporaryDirectory() as folder:
        # As a workspace's root, the folder keeps uv from looking above it.
        Path(folder, "pyproject.toml").write_text(f"{pyproject}[tool.uv.workspace]\n", "utf-8")
        Path(folder, "uv.lock").write_text(read_text(path, MAX_BYTES), "utf-8")
        argv = [find_uv_bin(), "export", *options, f"--directory={folder}", f"--cache-dir={folder}/cache"]
        done = run_quietly(argv, threading.Event(), env={})
    if done.returncode:
        said = shorten(without_addresses(one_line(done.stderr)).removeprefix("error: "), 500)
        raise ScenarioError(f"uv cannot read {path}: {said}", "Write it again with `uv lock`, or upgrade uv.")
    return [row for row in done.stdout.replace("\\\n", "").splitlines() if row and not row.startswith("#")]


def _with_choices(marker: str, clause: str, chosen: Collection[str]) -> str:
    """Replaces each clause that names an extra or a group with one that always holds if it is chosen, or else never."""
    return re.sub(clause, lambda found: 'os_name != ""' if found[1] in chosen else 'os_name == ""', marker)


def _poetry_lock(lock: Table, path: Path, chosen: Collection[str]) -> Iterator[_Locked]:
    wanted = {"main", *chosen}
    extras = {canonicalize_name(name.split()[0]) for extra in chosen for name in lock.get("extras", {}).get(extra, ())}
    for package in lock.get("package", ()):
        groups = wanted & {*package.get("groups", [package.get("category", "main")])}
        marker = package.get("markers", "")
        if isinstance(marker, dict):
            marker = " or ".join(f"({marker[group]})" for group in sorted(groups)) if groups <= {*marker} else ""
        marker = _with_choices(marker, r"""extra == ["']([^"']+)["']""", chosen)
        is_optional = package.get("optional") and not marker and canonicalize_name(package["name"]) not in extras
        source = package.get("source", {})
        if source.get("type") == "git":
            source = {**source, "git": source["url"], "rev": source["resolved_reference"]}
        if groups and not is_optional:
            index = poetry_address(source) if source.get("type") == "legacy" else ""
            files = package.get("files") or lock["metadata"].get("files", {}).get(package["name"], ())
            address = "" if index else direct_address(source, path.parent)
            yield _Locked(package["name"], package["version"], address, marker, index, _digests(files))


def _pylock(lock: Table, path: Path, chosen: Collection[str]) -> Iterator[_Locked]:
    selected = {*chosen, *lock.get("default-groups", ())}
    clause = r"""["']([^"']+)["'] in (?:extras|dependency_groups)"""
    for package in lock.get("packages", ()):
        source = package.get("directory") or package.get("archive")
        if vcs := package.get("vcs"):
            source = {**vcs, "git": vcs["url"], "rev": vcs["commit-id"]}
        marker = _with_choices(package.get("marker", ""), clause, selected)
        if local_path(address := direct_address(source, path.parent)) != path.parent.resolve():
            digests = _digests([*package.get("wheels", ()), package.get("sdist", {}), package.get("archive", {})])
            index = package.get("index", "")
            yield _Locked(package["name"], package.get("version", ""), address, marker, index, digests)


def from_pipfile_lock(path: Path, chosen: Collection[str]) -> Requirements:
    lock = json.loads(read_text(path, MAX_BYTES))
    indexes = {source["name"]: os.path.expandvars(source["url"]) for source in lock["_meta"].get("sources", ())}
    packages = []
    for group in ("default", *("develop" if name == "dev" else name for name in chosen)):
        for name, package in lock.get(group, {}).items():
            if "index" in package and package["index"] not in (*indexes, "pypi"):
                raise ScenarioError(
                    f"{path}: {name} is to come from '{package['index']}', which has no address.", "Lock it again."
                )
            if local_path(address := direct_address(package, path.parent)) != path.parent.resolve():
                # Pipenv takes a package that names no index from the first.
                index = indexes.get(package.get("index") or next(iter(indexes), ""), "")
                version, digests = package.get("version", "").lstrip("="), tuple(package.get("hashes", ()))
                packages.append(_Locked(name, version, address, package.get("markers"), index, digests))
    python = minor_version(lock["_meta"].get("requires", {}).get("python_version", ""))
    return _as_requirements(packages, path.name, python=python)


def installed_in(prefix: Path, notices: list[str]) -> Requirements:
    """Returns the packages in a virtual environment or a conda environment, without running its Python."""
    folders = [*prefix.glob("lib/python3.*/site-packages"), *prefix.glob("Lib/site-packages")]
    if not folders:
        raise ScenarioError(f"{prefix} is not a Python environment.", "Name the folder that holds its bin and lib.")
    settings = prefix / "pyvenv.cfg"
    stated = re.search(r"(?m)^version(?:_info)? *= *(\S+)", read_text(settings)) if settings.is_file() else None
    packages = []
    for installed in metadata.distributions(path=[str(folder.resolve()) for folder in folders]):
        direct = json.loads(installed.read_text("direct_url.json") or "{}")
        # conda builds its packages in a folder too, and those are the index's.
        is_condas = (installed.read_text("INSTALLER") or "").strip() == "conda"
        path = local_path(direct.get("url", ""))
        if "vcs_info" in direct:
            source = {**direct, "git": direct["url"], "rev": direct["vcs_info"]["commit_id"]}
            packages.append(_Locked(installed.name, "", direct_address(source, prefix)))
        elif "archive_info" in direct and not is_condas and (not path or path.exists()):
            packages.append(_Locked(installed.name, "", direct["url"]))
        elif direct and not is_condas:
            notices.append(f"{prefix}: left out {installed.name}, which was installed from a folder.")
        elif "Name" in installed.metadata and installed.name != "pip":
            packages.append(_Locked(installed.name, installed.version))
    python = minor_version(stated[1] if stated else max((folder.parent.name for folder in folders), key=len))
    return _as_requirements(sorted(packages, key=lambda package: package.pin), prefix.resolve().name, python=python)
