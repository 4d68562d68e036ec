"""The user's package index: where it is, and what it lists."""

import configparser
import os
import platform
import re
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from packaging.tags import compatible_tags, cpython_tags, mac_platforms
from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from harness.errors import BuildError

ANY = "any"
_PYTHON_MINORS = range(5, 20)


@dataclass(frozen=True)
class IndexFile:
    version: str
    uploaded: str
    platforms: tuple[str, ...]
    pythons: tuple[str, ...]
    yanked: bool


def this_platform() -> str:
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
    machine = platform.machine().lower()
    return f"{system}-{'x86_64' if machine == 'amd64' else machine}"


def offline() -> bool:
    return os.environ.get("UV_OFFLINE", "").lower() in ("1", "true", "yes")


def configured_index() -> str | None:
    """The one index to use: uv's settings, then pip's. None leaves each library its default."""
    for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL"):
        if value := os.environ.get(name):
            return re.sub(r"^[\w-]+=", "", value)
    from_uv = next(filter(None, map(_uv_index, _uv_files())), None)
    return from_uv or os.environ.get("PIP_INDEX_URL") or _pip_index()


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def without_addresses(text: str) -> str:
    return re.sub(r"\b(?:https?|file)://[^\s`)'\"]+", "<address>", text)


def _config_folders() -> list[Path]:
    """Most specific first."""
    home = Path(os.environ.get("APPDATA") or os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return [home, *map(Path, os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(os.pathsep)), Path("/etc")]


def _uv_files() -> Iterator[Path]:
    if named := os.environ.get("UV_CONFIG_FILE"):
        yield Path(named)
    elif not os.environ.get("UV_NO_CONFIG"):
        for folder in (Path.cwd(), *Path.cwd().parents):
            yield from (folder / "uv.toml", folder / "pyproject.toml")
        yield from (folder / "uv" / "uv.toml" for folder in _config_folders())


def _uv_index(path: Path) -> str | None:
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return None
    if path.name == "pyproject.toml":
        settings = settings.get("tool", {}).get("uv", {})
    default = next((index.get("url") for index in settings.get("index", []) if index.get("default")), None)
    found: str | None = settings.get("pip", {}).get("index-url") or default or settings.get("index-url")
    return found


def _pip_index() -> str | None:
    name = "pip.ini" if os.name == "nt" else "pip.conf"
    named = os.environ.get("PIP_CONFIG_FILE")
    if named == os.devnull:
        return None
    user, *system = (folder / "pip" / name for folder in _config_folders())
    mac = Path.home() / "Library/Application Support/pip" / name
    files = [named, Path(sys.prefix) / name, user, mac, Path.home() / ".pip" / name, Path("/etc") / name, *system]
    for path in filter(None, files):
        parser = configparser.RawConfigParser()
        try:
            parser.read(path, encoding="utf-8-sig")
        except (configparser.Error, ValueError):
            continue
        for section in ("install", "global"):
            for key in ("index-url", "index_url"):
                if value := parser.get(section, key, fallback=None):
                    return value
    return None


def list_files(project: str, timeout: float = 30, retries: int = 3) -> list[IndexFile]:
    """Every file of a project; none if the index does not know it."""
    import pypi_simple
    import requests
    from urllib3.util import Retry

    if offline():
        raise BuildError(f"Cannot list the versions of {project}: UV_OFFLINE is set.", "Unset it and try again.")
    session = requests.Session()
    retry = Retry(retries, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504))
    for scheme in ("http://", "https://"):
        session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
    try:
        with pypi_simple.PyPISimple(configured_index() or pypi_simple.PYPI_SIMPLE_ENDPOINT, session=session) as client:
            page = client.get_project_page(project, timeout=timeout)
    except pypi_simple.NoSuchProjectError:
        return []
    except (requests.RequestException, ValueError, pypi_simple.UnsupportedContentTypeError) as error:
        response = getattr(error, "response", None)
        cause = f"HTTP {response.status_code}" if response is not None else type(error).__name__
        raise BuildError(
            f"The package index did not list {project} ({cause}).",
            "Check the network, and the index and credentials in your uv or pip settings.",
        ) from None
    files = []
    for package in page.packages:
        uploaded = package.upload_time.strftime("%Y-%m-%dT%H:%M:%SZ") if package.upload_time else ""
        try:
            files.append(
                IndexFile(str(Version(package.version or "")), uploaded, *_tags(package.filename), package.is_yanked)
            )
        except (InvalidVersion, InvalidWheelFilename):
            continue
    return files


def installable_versions(project: str, python: str) -> list[str]:
    """A project's stable versions that have a wheel for this platform and Python, or that are source only."""
    files = [file for file in list_files(project) if not file.yanked and not Version(file.version).is_prerelease]
    fitting = {f.version for f in files if {this_platform(), ANY} & {*f.platforms} and {python, ANY} & {*f.pythons}}
    return sorted(fitting or {file.version for file in files}, key=Version)


@cache
def _platforms() -> dict[str, list[str]]:
    """The wheel tags of each platform, by our name for it."""
    names = {ANY: [ANY], "windows-x86_64": ["win_amd64"]}
    for machine in ("x86_64", "aarch64"):
        libraries = ("", "1", "2010", "2014", *(f"_2_{minor}" for minor in range(5, 60)))
        names[f"linux-{machine}"] = [f"linux_{machine}", *(f"manylinux{one}_{machine}" for one in libraries)]
    names |= {f"macos-{machine}": list(mac_platforms((40, 0), machine)) for machine in ("arm64", "x86_64")}
    return names


@cache
def _fits(minor: int) -> set[tuple[str, str]]:
    version = (3, minor)
    tags = (*cpython_tags(version, [f"cp3{minor}{'m' * (minor < 8)}"], [ANY]), *compatible_tags(version, None, [ANY]))
    return {(tag.interpreter, tag.abi) for tag in tags}


def _tags(filename: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The platforms and Pythons that a wheel is for."""
    tags = parse_wheel_filename(filename)[3] if filename.endswith(".whl") else frozenset()
    pythons = [f"3.{n}" for n in _PYTHON_MINORS if any((tag.interpreter, tag.abi) in _fits(n) for tag in tags)]
    platforms = [name for name, known in _platforms().items() if pythons and any(tag.platform in known for tag in tags)]
    return tuple(platforms), (ANY,) if len(pythons) == len(_PYTHON_MINORS) else tuple(pythons)
