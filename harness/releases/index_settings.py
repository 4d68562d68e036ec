"""Where packages come from, read once from uv's and pip's settings. Listing, resolving and installing all use this.

The noxfile imports it before anything is installed, so it needs the standard library alone.
"""

import atexit
import configparser
import os
import re
import ssl
import sys
import tempfile
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

from harness import system
from harness.log import log

LIKE_PIP = "unsafe-best-match"
# Among a project's index options. Its value is a package's name, a space, and an address.
ONLY_INDEX_FOR = "--only-index-for"


@dataclass(frozen=True)
class IndexSettings:
    """The indexes, and how to reach them. Addresses hold credentials, so none may be shown or stored as it is."""

    # None leaves each library its default.
    default: str | None = None
    # Searched before the default, in this order.
    extras: tuple[str, ...] = ()
    # The only index for a package, by its name.
    pinned: Mapping[str, str] = field(default_factory=dict)
    # Folders or pages of wheels.
    links: tuple[str, ...] = ()
    no_index: bool = False
    # How uv chooses between indexes that have the same package.
    strategy: str = ""
    authorities: tuple[str, ...] = ()
    client_certificate: str = ""
    trusted_hosts: tuple[str, ...] = ()
    # More of uv's settings that only say how to connect, as variables.
    connection: Mapping[str, str] = field(default_factory=dict)
    # The packages that the user forbids building from source, or ":all:".
    only_binary: tuple[str, ...] = ()
    # uv's `exclude-newer`: a time, or an age such as "7 days".
    newest: str = ""

    def with_options(self, options: Iterable[tuple[str, str]]) -> "IndexSettings":
        """Adds a project's own options. As in pip, its --index-url takes the place of every index of the machine's."""
        found, added = self, list[str]()
        for option, value in dict.fromkeys(options):
            if option == "--index-url":
                found = replace(found, default=self._signed_in(value), extras=tuple(added))
            elif option in ("--index", "--extra-index-url"):
                added.append(self._signed_in(value))
                strategy = found.strategy or ("" if option == "--index" else LIKE_PIP)
                found = replace(found, extras=tuple(dict.fromkeys([*found.extras, added[-1]])), strategy=strategy)
            elif option == ONLY_INDEX_FOR:
                name, _, address = value.partition(" ")
                found = replace(found, pinned={**found.pinned, name: self._signed_in(address)})
            elif option == "--find-links":
                found = replace(found, links=(*found.links, value))
            elif option == "--only-binary":
                found = replace(found, only_binary=(*found.only_binary, *value.split(",")))
            else:
                found = replace(found, trusted_hosts=(*found.trusted_hosts, value))
        return found

    def _signed_in(self, address: str) -> str:
        """Returns the address with the password that the machine's settings have for it. A lock gives none."""
        known = (self.default or "", *self.extras, *self.pinned.values())
        return next((own for own in known if without_credentials(own).rstrip("/") == address.rstrip("/")), address)

    @property
    def build_options(self) -> list[str]:
        return [f"--only-binary={name}" for name in self.only_binary]

    @property
    def hosts(self) -> list[str]:
        """The indexes as they may be shown. A path may hold a token, so a server is named by its host alone."""
        addresses = (self.default or "the default", *self.extras, *self.links, *self.pinned.values())
        hosts = (re.sub(r"^(https?://[^/?]*).*", r"\1", without_credentials(address)) for address in addresses)
        return list(dict.fromkeys(hosts))

    @property
    def public(self) -> list[str]:
        addresses = (self.default or "", *self.extras, *self.links, *map(" ".join, self.pinned.items()))
        return list(map(without_credentials, addresses))

    @property
    def bundle(self) -> str:
        """One file that holds every certificate authority named; empty if none is."""
        return _joined(self.authorities) if len(self.authorities) > 1 else "".join(self.authorities)

    def trusts(self, address: str) -> bool:
        parts = urlsplit(address)
        hosts = (host.rpartition("://")[2].strip("/") for host in self.trusted_hosts)
        return any(host in ("*", parts.hostname, f"{parts.hostname}:{parts.port}") for host in hosts)

    def for_uv(self) -> dict[str, str]:
        """Returns the settings as uv's variables. Arguments could be read by other users of the machine."""
        variables = {
            "UV_NO_CONFIG": "1",
            "UV_DEFAULT_INDEX": self.default,
            "UV_INDEX": " ".join(self.extras),
            "UV_FIND_LINKS": ",".join(self.links),
            "UV_INDEX_STRATEGY": self.strategy,
            "UV_INSECURE_HOST": " ".join(self.trusted_hosts),
            "SSL_CERT_FILE": self.bundle,
            "SSL_CLIENT_CERT": self.client_certificate,
        }
        return {name: value for name, value in {**self.connection, **variables}.items() if value}


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def without_addresses(text: str) -> str:
    return re.sub(r"\b(?:https?|file)://[^\s`)'\"]+", "<address>", text)


def _is_true(setting: object) -> bool:
    return str(setting).lower() in ("1", "true", "yes", "on")


def offline() -> bool:
    return _is_true(os.environ.get("UV_OFFLINE"))


def local_path(address: str) -> Path | None:
    return Path(url2pathname(urlsplit(address).path)) if address.startswith("file:") else None


def as_address(text: str, folder: Path) -> str:
    return text if re.match(r"[\w+]+://|file:", text) else (folder / Path(text).expanduser()).resolve().as_uri()


def index_settings() -> IndexSettings:
    """Returns uv's indexes; and pip's, unless uv has a default. Certificates and trusted hosts come from both."""
    tables, pip = list(_uv_tables()), _pip_settings()

    def setting(key: str, variable: str) -> Any:
        return os.environ.get(variable) or next((table[key] for table, _ in tables if key in table), "")

    def listing(key: str, variable: str, separator: str | None = None) -> list[str]:
        named = [(text, Path.cwd()) for text in os.environ.get(variable, "").split(separator) if text]
        named += [(text, folder) for table, folder in tables for text in table.get(key, ())]
        return [as_address(text, folder) for text, folder in named]

    indexes = list(_uv_indexes(tables))
    default = next((index["url"] for index in indexes if index.get("default")), None)
    searched = [index for index in indexes if not index.get("default") and not index.get("explicit")]
    extras = [index["url"] for index in searched if index.get("format") != "flat"]
    extras += listing("extra-index-url", "UV_EXTRA_INDEX_URL")
    links = [index["url"] for index in searched if index.get("format") == "flat"]
    links += listing("find-links", "UV_FIND_LINKS", ",")
    pips = {key: [] if default else _present(pip.get(key, "")) for key in ("extra-index-url", "find-links")}
    uses_system = _is_true(setting("system-certs", "UV_SYSTEM_CERTS") or setting("native-tls", "UV_NATIVE_TLS"))
    authorities = (
        *(pip.get("cert"), os.environ.get("SSL_CERT_FILE"), os.environ.get("REQUESTS_CA_BUNDLE")),
        ssl.get_default_verify_paths().cafile if uses_system else None,
    )
    hosts = [*os.environ.get("UV_INSECURE_HOST", "").split(), *pip.get("trusted-host", "").split()]
    only_binary = [*pip.get("only-binary", "").split(","), *os.environ.get("UV_NO_BUILD_PACKAGE", "").split()]
    for table, _ in tables:
        only_binary += [*table.get("only-binary", ()), *table.get("no-build-package", ())]
    only_binary += [":all:"] if _is_true(setting("no-build", "UV_NO_BUILD")) else []
    return IndexSettings(
        only_binary=tuple(filter(None, map(str.strip, only_binary))),
        newest=str(setting("exclude-newer", "UV_EXCLUDE_NEWER") or ""),
        default=default or next((as_address(text, Path.cwd()) for text in pip.get("index-url", "").split()), None),
        extras=tuple(dict.fromkeys([*extras, *pips["extra-index-url"]])),
        pinned=dict(_pinned(tables, indexes)),
        links=(*links, *pips["find-links"]),
        no_index=_is_true(setting("no-index", "UV_NO_INDEX") or (not default and pip.get("no-index"))),
        strategy=setting("index-strategy", "UV_INDEX_STRATEGY") or (LIKE_PIP if pips["extra-index-url"] else ""),
        authorities=tuple(dict.fromkeys(os.path.abspath(pem) for pem in authorities if pem and os.path.isfile(pem))),
        client_certificate=os.environ.get("SSL_CLIENT_CERT") or pip.get("client-cert", ""),
        trusted_hosts=(*hosts, *(host for table, _ in tables for host in table.get("allow-insecure-host", ()))),
        connection={
            "UV_SYSTEM_CERTS": "1" if uses_system else "",
            "UV_KEYRING_PROVIDER": setting("keyring-provider", "UV_KEYRING_PROVIDER"),
            "HTTP_PROXY": setting("http-proxy", "HTTP_PROXY") or pip.get("proxy", ""),
            "HTTPS_PROXY": setting("https-proxy", "HTTPS_PROXY") or pip.get("proxy", ""),
        },
    )


@cache
def _joined(paths: tuple[str, ...]) -> str:
    """Joins files into one that lasts as long as this process. It is closed, or Windows would let nobody read it."""
    with tempfile.NamedTemporaryFile(suffix=".pem", delete=False) as file:
        file.write(b"\n".join(Path(path).read_bytes() for path in paths))
    atexit.register(Path(file.name).unlink, missing_ok=True)
    return file.name


def _present(addresses: str) -> list[str]:
    """Returns the addresses without folders that are not there. pip passes over those, where uv would stop."""
    named = (as_address(text, Path.cwd()) for text in addresses.split())
    return [address for address in named if (path := local_path(address)) is None or path.exists()]


def _config_folders() -> list[Path]:
    """Returns the folders that hold settings, most specific first."""
    home = Path(os.environ.get("APPDATA") or os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return [home, *system.machine_wide_settings()]


_Table = tuple[dict[str, Any], Path]


def _uv_tables() -> Iterator[_Table]:
    """Yields uv's tables of settings, most specific first, each with the folder that its paths start from."""
    paths: list[Path] = []
    if named := os.environ.get("UV_CONFIG_FILE"):
        paths = [Path(named)]
    elif not _is_true(os.environ.get("UV_NO_CONFIG")):
        near = ([folder / "uv.toml", folder / "pyproject.toml"] for folder in (Path.cwd(), *Path.cwd().parents))
        paths = next((pair for pair in near if any(map(_uv_table, pair))), [])
        paths += [folder / "uv" / "uv.toml" for folder in _config_folders()]
    for path in paths:
        table = _uv_table(path)
        yield from ((part, path.absolute().parent) for part in (table.get("pip", {}), table))


def _uv_table(path: Path) -> dict[str, Any]:
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        if not isinstance(error, FileNotFoundError):
            log.info("Could not read the settings in %s: %s", path, type(error).__name__)
        return {}
    return dict(settings.get("tool", {}).get("uv", {})) if path.name == "pyproject.toml" else settings


def _uv_indexes(tables: Iterable[_Table]) -> Iterator[dict[str, Any]]:
    found: list[tuple[dict[str, Any], Path]] = []
    for variable in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_INDEX"):
        for text in os.environ.get(variable, "").split():
            name, url = named.groups() if (named := re.fullmatch(r"([\w.-]+)=(.*)", text)) else ("", text)
            found.append(({"name": name, "url": url, "default": variable != "UV_INDEX"}, Path.cwd()))
    for table, folder in tables:
        found += [(index, folder) for index in table.get("index", ()) if "url" in index]
        found += [({"url": table["index-url"], "default": True}, folder)] if "index-url" in table else []
    return (_with_address(index, folder) for index, folder in found)


def uv_indexes_of(project: Path) -> list[dict[str, Any]]:
    """Returns the indexes that a project's own files give to uv."""
    tables = (_uv_table(project / name) for name in ("pyproject.toml", "uv.toml"))
    return [_with_address(index, project) for table in tables for index in table.get("index", ()) if "url" in index]


def _with_address(index: dict[str, Any], folder: Path) -> dict[str, Any]:
    prefix = "UV_INDEX_" + re.sub(r"\W", "_", index.get("name", "")).upper()
    return {**index, "url": with_credentials(as_address(index["url"], folder), prefix)}


def with_credentials(address: str, prefix: str) -> str:
    """Adds the user and the password that the variables `prefix`_USERNAME and `prefix`_PASSWORD hold."""
    user, password = (os.environ.get(f"{prefix}_{part}", "") for part in ("USERNAME", "PASSWORD"))
    if not ((user or password) and address.startswith("http")):
        return address
    user = quote(user, safe="") or urlsplit(address).username or ""
    return without_credentials(address).replace("://", f"://{user}:{quote(password, safe='')}@", 1)


def _pinned(tables: Iterable[_Table], indexes: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    addresses = {index.get("name"): index["url"] for index in reversed(indexes)}
    for package, sources in (pair for table, _ in tables for pair in table.get("sources", {}).items()):
        # Several sources are told apart by markers or extras, which only uv's own project commands weigh.
        source = sources[0] if isinstance(sources, list) and len(sources) == 1 else sources
        name = re.sub(r"[-_.]+", "-", package).lower()
        if isinstance(source, dict) and "index" in source and source["index"] in addresses:
            yield name, addresses[source["index"]]


def _pip_settings() -> dict[str, str]:
    name = system.PIP_CONFIGURATION
    named = os.environ.get("PIP_CONFIG_FILE")
    user, *shared = (folder / "pip" / name for folder in _config_folders())
    mac = Path.home() / "Library/Application Support/pip" / name
    sites = (Path(prefix) / name for prefix in (sys.prefix, os.environ.get("VIRTUAL_ENV")) if prefix)
    files = [*shared, Path("/etc") / name, Path.home() / ".pip" / name, mac, user, *sites, named]
    settings: dict[str, str] = {}
    for path in filter(None, [] if named == os.devnull else files):
        parser = configparser.RawConfigParser()
        try:
            parser.read(path, encoding="utf-8-sig")
        except (configparser.Error, ValueError) as error:
            # The error's text quotes the line, which may hold a password.
            log.info("Could not read the settings in %s: %s", path, type(error).__name__)
        for section in filter(parser.has_section, ("global", "install")):
            settings |= {key.replace("_", "-"): value for key, value in parser.items(section)}
    variables = ((key[4:], value) for key, value in os.environ.items() if key.startswith("PIP_") and value)
    return settings | {key.lower().replace("_", "-"): value for key, value in variables}
