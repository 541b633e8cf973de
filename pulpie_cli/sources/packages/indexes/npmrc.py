"""Read the registry and credentials of the user's npm settings."""

import base64
import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import platformdirs
from requests.utils import should_bypass_proxies

from pulpie_cli.core.errors import BadInput
from pulpie_cli.core.files import read_text
from pulpie_cli.core.programs import find_program
from pulpie_cli.core.settings import expand_home
from pulpie_cli.sources.packages.indexes.client import Index

_VARIABLE_PREFIX = "npm_config_"
_ASSIGNMENT = re.compile(r"""^[ \t]*([^\s=;#]+)[ \t]*=[ \t]*(?:"(.*)"|'(.*)'|([^\n;#]*))""", re.M)
_VARIABLE = re.compile(r"\$\{([^${}?]+)\??\}")
_NPM_SECONDS = 60


def read_npmrc(path: Path) -> dict[str, str]:
    """Return the settings in an .npmrc file, if there is one, with no variable expanded."""
    text = read_text(path) if path.is_file() else ""
    return {key: "".join(values).strip() for key, *values in _ASSIGNMENT.findall(text)}


def registry_keys(name: str) -> list[str]:
    """Return the settings that choose the registry of a package, the one that counts most first."""
    return [f"{name.partition('/')[0]}:registry", "registry"] if "/" in name else ["registry"]


class NpmSettings:
    """The user's npm variables, their own .npmrc and the global one, but never a project's."""

    def __init__(self) -> None:
        self._values: dict[str, str] = {}
        self._origins: dict[str, str] = {}
        for name, value in os.environ.items():
            if name.lower().startswith(_VARIABLE_PREFIX) and value:
                key = name[len(_VARIABLE_PREFIX) :]
                key = key if key.startswith("//") else re.sub("(?<=.)_", "-", key).lower()
                self._add({key: value}, name.upper() if key == "registry" else "npm's variables")
        own_file = expand_home(self._values.get("userconfig", "~/.npmrc"))
        self._add(read_npmrc(own_file), "your .npmrc")
        if shared_file := self._values.get("globalconfig") or _ask_npm().get("globalconfig"):
            self._add(read_npmrc(Path(shared_file)), "the global npmrc")

    def _add(self, values: Mapping[str, str], origin: str) -> None:
        for key, value in values.items():
            self._values.setdefault(_expand(key), _expand(value))
            self._origins.setdefault(_expand(key), origin)

    @property
    def cache_folder(self) -> Path:
        """The folder in which npm keeps what it has downloaded."""
        is_windows = sys.platform == "win32"
        default = platformdirs.user_data_path() / "npm-cache" if is_windows else "~/.npm"
        return expand_home(self._values.get("cache", default))

    def registry_for(self, name: str, project_url: str) -> Index:
        """Return the registry of a package. A project's own counts only if the user knows it."""
        key = next(filter(self._values.get, registry_keys(name)), "registry")
        if key == "registry" and (known := self._find_known(project_url)):
            return self._connect(known)
        if url := self._values.get(key):
            return self._connect(Index.parse(url, self._origins[key]))
        if url := _ask_npm().get("registry"):
            return self._connect(Index(url=url))
        raise BadInput(
            f"Cannot get {name}: npm is not installed, or did not tell which registry it uses.",
            remedy="Install Node.js and npm, or set NPM_CONFIG_REGISTRY.",
        )

    def _find_known(self, url: str) -> Index | None:
        """Return the registry at `url`, if the user's settings name it or hold a login for it."""
        for key, value in self._values.items():
            if url and key.rpartition(":")[2] == "registry":
                with suppress(BadInput):
                    if (index := Index.parse(value, self._origins[key])).is_at(url):
                        return index
        # A login is stored without its scheme, and a project may not have it sent in the clear.
        if url.startswith("https://"):
            with suppress(BadInput):
                index = Index.parse(url, "the project's settings")
                if self.authorization_for(index.join("")):
                    return index
        return None

    def authorization_for(self, url: str) -> str:
        """Return the Authorization header of the login that is stored nearest to `url`."""
        prefix = "//" + url.partition("://")[2]
        while len(prefix) > len("//"):
            if token := self._values.get(f"{prefix}:_authToken"):
                return f"Bearer {token}"
            if pair := self._values.get(f"{prefix}:_auth"):
                return f"Basic {pair}"
            user = self._values.get(f"{prefix}:username")
            if user and (password := self._values.get(f"{prefix}:_password")):
                with suppress(ValueError):
                    login = user.encode() + b":" + base64.b64decode(password)
                    return f"Basic {base64.b64encode(login).decode()}"
            prefix = prefix[:-1] if prefix.endswith("/") else prefix[: prefix.rfind("/") + 1]
        return ""

    def _connect(self, index: Index) -> Index:
        """Add the login, the proxy and the certificates."""
        ca_cert = self._values.get("cafile") or os.environ.get("NODE_EXTRA_CA_CERTS", "")
        proxy = self._values.get("https-proxy") or self._values.get("proxy", "")
        if proxy in ("false", "null") or (
            proxy and should_bypass_proxies(index.url, self._values.get("noproxy"))
        ):
            proxy = ""
        return replace(
            index,
            authorization=self.authorization_for(index.join("")) or index.authorization,
            ca_cert=expand_home(ca_cert) if expand_home(ca_cert).is_file() else None,
            is_insecure=self._values.get("strict-ssl") == "false",
            proxy=proxy,
        )


def _expand(text: str) -> str:
    return _VARIABLE.sub(lambda match: os.environ.get(match[1], ""), text)


@cache
def _ask_npm() -> Mapping[str, str]:
    """Return what only npm knows: its default registry, and where its global settings are."""
    if not (npm := find_program("npm")):
        return {}
    # With --global, npm reads no project's .npmrc. The other flags keep it off the network.
    command = [npm, "config", "list", "--json", "--global", "--no-update-notifier", "--logs-max=0"]
    try:
        output = subprocess.run(
            command,
            cwd=Path(npm).parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_NPM_SECONDS,
            check=True,
        ).stdout
        values = json.loads(output)
    except (OSError, subprocess.SubprocessError, ValueError):
        return {}
    return {key: values[key] for key in ("registry", "globalconfig") if values.get(key)}
