"""Read the indexes of the user's pip and uv settings. A project's own files add none."""

import configparser
import os
import re
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

import platformdirs

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.files import read_text
from pulpie_cli.core.settings import expand_home
from pulpie_cli.sources.packages.indexes.client import Index
from pulpie_cli.web.credentials import basic_authorization
from pulpie_cli.web.guard import HostPattern
from pulpie_cli.web.urls import parse_url

_TRUE = ("1", "true", "yes", "on")
_NAMED_URL = re.compile(r"(?:([\w.-]+)=)?(.*)", re.DOTALL)
_IS_WINDOWS = sys.platform == "win32"


@dataclass(slots=True)
class _IndexSettings:
    """What pip and uv are told about indexes, together."""

    extra: list[Index] = field(default_factory=list)
    main: list[Index] = field(default_factory=list)
    flat: list[Index] = field(default_factory=list)
    has_no_index: bool = False
    insecure_hosts: list[str] = field(default_factory=list)
    ca_cert: Path | None = None
    proxy: str = ""


def python_indexes() -> list[Index]:
    """Return the indexes in the order to search them.

    Extra indexes come before the main one, as in uv, and the public index comes last, so that a
    stranger's package there cannot replace a private one of the same name. Local folders, which
    most often hold copies of wheels, come just before it.
    """
    from pypi_simple import PYPI_SIMPLE_ENDPOINT  # Slow to import.

    settings = _IndexSettings()
    _add_uv_settings(settings)
    _add_pip_settings(settings)
    public = Index(url=PYPI_SIMPLE_ENDPOINT)
    listed = [] if settings.has_no_index else [*settings.extra, *(settings.main or [public])]
    private = [index for index in listed if not index.is_at(public.url)]
    flat = [replace(index, is_flat=True) for index in settings.flat]
    ordered = sorted([*private, *flat], key=lambda index: index.is_local)
    ordered += [public] if len(private) < len(listed) else []
    # Of two entries for one index, the one with credentials counts.
    by_url: dict[str, Index] = {}
    for index in ordered:
        url = index.url.rstrip("/")
        if url not in by_url or (index.authorization and not by_url[url].authorization):
            by_url[url] = index
    return [_add_connection_settings(index, settings) for index in by_url.values()]


def _add_connection_settings(index: Index, settings: _IndexSettings) -> Index:
    from requests.utils import get_netrc_auth

    index = replace(index, ca_cert=settings.ca_cert, proxy=settings.proxy)
    if index.is_local:
        return index
    if index.setting and not index.authorization and (login := get_netrc_auth(index.url)):
        index = _with_login(index, *login)
    target = parse_url(index.url)
    patterns = (HostPattern.parse(host, "The trusted host") for host in settings.insecure_hosts)
    return replace(index, is_insecure=any(p.matches(target.host, target.port) for p in patterns))


def _with_login(index: Index, user: str, password: str) -> Index:
    userinfo = f"{quote(user, safe='')}:{quote(password, safe='')}"
    return replace(index, authorization=basic_authorization(userinfo))


def _add_pip_settings(settings: _IndexSettings) -> None:
    values = {key: (value, setting) for key, value, setting in _pip_values()}

    def text(key: str) -> str:
        return values.get(key, ("", ""))[0].strip()

    def indexes(key: str) -> list[Index]:
        return [Index.parse(url, values[key][1]) for url in text(key).split()]

    settings.main += indexes("index-url")
    settings.extra += indexes("extra-index-url")
    settings.flat += indexes("find-links")
    settings.has_no_index |= text("no-index").lower() in _TRUE
    settings.insecure_hosts += text("trusted-host").split()
    settings.ca_cert = expand_home(text("cert")) if text("cert") else None
    settings.proxy = text("proxy")


def _pip_values() -> Iterator[tuple[str, str, str]]:
    """Yield each key with its value and where it is set. A later one overrides an earlier."""
    files = [(path, _read_pip_file(path)) for path in _pip_files() if path.is_file()]
    for section in ("global", "install"):
        for path, parser in files:
            for key, value in parser.items(section) if parser.has_section(section) else ():
                yield key.replace("_", "-").removeprefix("--"), value, path.name
    for name, value in os.environ.items():
        if name.startswith("PIP_") and value:
            yield name.removeprefix("PIP_").lower().replace("_", "-"), value, name


def _pip_files() -> list[Path]:
    chosen = os.environ.get("PIP_CONFIG_FILE", "")
    if chosen == os.devnull:
        return []
    shared = platformdirs.site_config_dir("pip", appauthor=False, multipath=True)
    folders = [*map(Path, shared.split(os.pathsep)), *([] if _IS_WINDOWS else [Path("/etc")])]
    if not (chosen and Path(chosen).is_file()):
        folders.append(Path.home() / ("pip" if _IS_WINDOWS else ".pip"))
        folders.append(_user_config_folder() / "pip")
        folders.append(platformdirs.user_config_path("pip", appauthor=False, roaming=True))
    # An environment that is not active may have come with a stranger's project.
    if environment := os.environ.get("VIRTUAL_ENV"):
        folders.append(Path(environment))
    name = "pip.ini" if _IS_WINDOWS else "pip.conf"
    return [*(folder / name for folder in folders), *([Path(chosen)] if chosen else [])]


def _read_pip_file(path: Path) -> configparser.RawConfigParser:
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(read_text(path))
    except configparser.Error:
        # Not chained: the library's message quotes a line, which may hold a password.
        raise BadInput(
            f"{path} is not a valid pip configuration.", remedy="Check it with `pip config list`."
        ) from None
    return parser


def _add_uv_settings(settings: _IndexSettings) -> None:
    def indexes(variable: str) -> list[Index]:
        entries = os.environ.get(variable, "").split()
        matches = filter(None, map(_NAMED_URL.fullmatch, entries))
        return [_uv_index(match[2], match[1] or "", variable) for match in matches]

    settings.extra += indexes("UV_INDEX") + indexes("UV_EXTRA_INDEX_URL")
    settings.main += indexes("UV_DEFAULT_INDEX") or indexes("UV_INDEX_URL")
    links = filter(None, os.environ.get("UV_FIND_LINKS", "").split(","))
    settings.flat += [Index.parse(link, "UV_FIND_LINKS") for link in links]
    settings.insecure_hosts += os.environ.get("UV_INSECURE_HOST", "").split()
    for path in filter(Path.is_file, _uv_files()):
        try:
            table = tomllib.loads(read_text(path))
            _add_uv_table(settings, table | table.get("pip", {}), path.name)
        except (tomllib.TOMLDecodeError, KeyError, TypeError, AttributeError):
            raise BadInput(
                f"{path} is not a valid uv configuration.", remedy="Check it with `uv cache dir`."
            ) from None


def _add_uv_table(settings: _IndexSettings, table: dict[str, Any], setting: str) -> None:
    main: list[Index] = []
    for entry in table.get("index", []):
        index = _uv_index(entry["url"], entry.get("name", ""), setting)
        index = replace(
            index, is_flat=entry.get("format") == "flat", is_explicit=bool(entry.get("explicit"))
        )
        (main if entry.get("default") else settings.extra).append(index)
    if "index-url" in table:
        main.append(Index.parse(table["index-url"], setting))
    settings.main = settings.main or main[:1]
    settings.extra += [_uv_index(url, "", setting) for url in table.get("extra-index-url", [])]
    settings.flat += [Index.parse(url, setting) for url in table.get("find-links", [])]
    settings.has_no_index |= bool(table.get("no-index"))
    settings.insecure_hosts += table.get("allow-insecure-host", [])


def _uv_index(url: str, name: str, setting: str) -> Index:
    """Return an index, with the login that uv's variables give to an index of that name."""
    index = replace(Index.parse(url, setting), is_exclusive=True)
    prefix = f"UV_INDEX_{re.sub(r'[^A-Z0-9]', '_', name.upper())}"
    login = [os.environ.get(f"{prefix}_{part}", "") for part in ("USERNAME", "PASSWORD")]
    return _with_login(index, *login) if name and any(login) else index


def _uv_files() -> list[Path]:
    """Return uv's files, the one that counts most first."""
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        return [Path(chosen)]
    if os.environ.get("UV_NO_CONFIG", "").lower() in _TRUE:
        return []
    if _IS_WINDOWS:
        shared = [platformdirs.site_config_dir()]
    else:
        shared = [*(os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":"), "/etc"]
    return [folder / "uv" / "uv.toml" for folder in (_user_config_folder(), *map(Path, shared))]


def _user_config_folder() -> Path:
    if _IS_WINDOWS:
        return platformdirs.user_config_path(roaming=True)
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
