"""What the user's package indexes list."""

import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from html import escape
from http import HTTPStatus
from typing import TYPE_CHECKING
from urllib.parse import quote, urlsplit
from urllib.request import getproxies

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.tags import Tag, compatible_tags, cpython_tags, mac_platforms
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from harness import system
from harness.errors import BuildError, CredentialsError
from harness.log import log
from harness.releases.index_settings import IndexSettings, index_settings, local_path, offline

if TYPE_CHECKING:
    from pypi_simple import DistributionPackage
    from requests import Response, Session

ANY = "any"
_PYTHON_MINORS = range(5, 20)


@dataclass(frozen=True)
class IndexFile:
    version: str
    uploaded: str
    platforms: tuple[str, ...]
    pythons: tuple[str, ...]
    yanked: bool
    is_source: bool
    requires_python: str
    # Tells apart the indexes that list the project.
    index: int = 0

    def allows(self, python: str) -> bool:
        with suppress(InvalidSpecifier):
            # Whichever patch of that Python is at hand will be a late one.
            return any(SpecifierSet(self.requires_python).contains(f"{python}.{patch}") for patch in (0, 99))
        return True

    def is_wheel_for(self, python: str, platform: str = "") -> bool:
        is_for_platform = {platform or system.this_platform(), ANY} & {*self.platforms}
        return bool(is_for_platform and {python, ANY} & {*self.pythons}) and self.allows(python)


def list_files(
    project: str, settings: IndexSettings | None = None, timeout: float = 30, retries: int = 3
) -> list[IndexFile]:
    """Returns every file of a project, from the indexes that uv would take it from; none if they lack it."""
    packages = _listed(project, settings or index_settings(), timeout, retries)
    files = []
    for index, package in packages:
        uploaded = package.upload_time.strftime("%Y-%m-%dT%H:%M:%SZ") if package.upload_time else ""
        with suppress(InvalidVersion, InvalidWheelFilename):
            version, is_wheel = str(Version(package.version or "")), package.filename.endswith(".whl")
            tags = _platforms_and_pythons(parse_wheel_filename(package.filename)[3] if is_wheel else frozenset())
            is_source = package.package_type == "sdist"
            pythons = package.requires_python or ""
            files.append(IndexFile(version, uploaded, *tags, package.is_yanked, is_source, pythons, index))
    return files


def is_refused(project: str, settings: IndexSettings) -> bool:
    """Whether an index turns down the user's credentials when it is asked for the project."""
    try:
        _listed(project, settings, timeout=10, retries=0)
    except BuildError as error:
        return isinstance(error, CredentialsError)
    return False


def _listed(
    project: str, settings: IndexSettings, timeout: float, retries: int
) -> "list[tuple[int, DistributionPackage]]":
    import pypi_simple

    if offline():
        raise BuildError(f"Cannot list the versions of {project}: UV_OFFLINE is set.", "Unset it and try again.")
    project = canonicalize_name(project)
    indexes = [] if settings.no_index else [*settings.extras, settings.default or pypi_simple.PYPI_SIMPLE_ENDPOINT]
    pages = [_packages(link, project, settings, timeout, retries) for link in settings.links]
    for address in [settings.pinned[project]] if project in settings.pinned else indexes:
        pages.append(_packages(f"{address.rstrip('/')}/{project}/", project, settings, timeout, retries))
        if pages[-1] and not settings.strategy.startswith("unsafe"):
            break
    return [(index, package) for index, page in enumerate(pages) for package in page]


@cache
def _session(retries: int) -> "Session":
    """Returns a shared session: each new connection costs a name lookup and a reading of every certificate."""
    import requests
    from urllib3.util import Retry

    retry = Retry(retries, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504))
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry, pool_maxsize=32))
    return session


def _get(address: str, settings: IndexSettings, retries: int, timeout: float) -> "Response":
    """Requests a page of the index, with the user's certificates and proxies."""
    from pypi_simple import ACCEPT_ANY
    from urllib3.exceptions import InsecureRequestWarning

    warnings.simplefilter("ignore", InsecureRequestWarning)
    proxies = {scheme: settings.connection.get(f"{scheme.upper()}_PROXY") for scheme in ("http", "https")}
    return _session(retries).get(
        address,
        headers={"Accept": ACCEPT_ANY},
        timeout=timeout,
        verify=not settings.trusts(address) and (settings.bundle or True),
        cert=settings.client_certificate or None,
        # Proxies from the environment are left to requests, which also honours NO_PROXY.
        proxies={} if getproxies() else {scheme: proxy for scheme, proxy in proxies.items() if proxy},
    )


def _packages(
    address: str, project: str, settings: IndexSettings, timeout: float, retries: int
) -> "list[DistributionPackage]":
    import pypi_simple
    import requests

    if path := local_path(address):
        page = path / "index.html" if path.is_dir() else path
        names = (f'<a href="{quote(file.name)}">{escape(file.name)}</a>' for file in path.glob("*"))
        html = page.read_bytes() if page.is_file() else "".join(names)
        found = pypi_simple.ProjectPage.from_html(project, html, base_url=page.as_uri())
        return [package for package in found.packages if canonicalize_name(package.project or "") == project]
    try:
        response = _get(address, settings, retries, timeout)
        if response.status_code == HTTPStatus.NOT_FOUND:
            # Only the host is logged, since a path may hold a token.
            log.debug("The index at %s does not have %s", urlsplit(address).hostname, project)
            return []
        response.raise_for_status()
        found = pypi_simple.ProjectPage.from_response(response, project)
    except (requests.RequestException, ValueError, pypi_simple.UnsupportedContentTypeError) as error:
        refusal = getattr(error, "response", None)
        if refusal is not None and refusal.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            raise CredentialsError from None
        cause = f"HTTP {refusal.status_code}" if refusal is not None else type(error).__name__
        raise BuildError(
            f"The package index did not list {project} ({cause}).",
            "Check the network, and the index, certificates and credentials in your uv or pip settings.",
        ) from None
    return [package for package in found.packages if canonicalize_name(package.project or "") == project]


def installable_versions(project: str, python: str, settings: IndexSettings | None = None) -> list[str]:
    """Returns a project's stable versions with a wheel for this platform and Python; or all, if none has one."""
    listed = list_files(project, settings)
    files = [file for file in listed if not file.yanked and not Version(file.version).is_prerelease]
    fitting = {file.version for file in files if file.is_wheel_for(python)}
    return sorted(fitting or {file.version for file in files}, key=Version)


@cache
def _platforms() -> dict[str, list[str]]:
    """Returns the wheel tags of each platform, by our name for it."""
    names = {ANY: [ANY], "windows-x86_64": ["win_amd64"]}
    for machine in ("x86_64", "aarch64"):
        libraries = ("", "1", "2010", "2014", *(f"_2_{minor}" for minor in range(5, 60)))
        names[f"linux-{machine}"] = [f"linux_{machine}", *(f"manylinux{library}_{machine}" for library in libraries)]
    names |= {f"macos-{machine}": list(mac_platforms((40, 0), machine)) for machine in ("arm64", "x86_64")}
    return names


@cache
def _tags_of_python(minor: int) -> set[tuple[str, str]]:
    version, abi = (3, minor), f"cp3{minor}{'m' if minor < 8 else ''}"
    tags = [*cpython_tags(version, [abi], [ANY]), *compatible_tags(version, f"cp3{minor}", [ANY])]
    return {(tag.interpreter, tag.abi) for tag in tags}


@cache
def _platforms_and_pythons(tags: frozenset[Tag]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Returns the platforms and the Pythons that a wheel is for."""
    own = {(tag.interpreter, tag.abi) for tag in tags}
    pythons = [f"3.{minor}" for minor in _PYTHON_MINORS if own & _tags_of_python(minor)]
    platforms = [name for name, known in _platforms().items() if pythons and any(tag.platform in known for tag in tags)]
    return tuple(platforms), (ANY,) if len(pythons) == len(_PYTHON_MINORS) else tuple(pythons)
