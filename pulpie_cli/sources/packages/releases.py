"""Parse the name of a package, and fetch one of its releases."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from packaging.utils import canonicalize_name

from pulpie_cli.core.errors import BadInput
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.packages.locks import find_index
from pulpie_cli.sources.packages.model import Dependency, Ecosystem, Release
from pulpie_cli.sources.packages.npm import fetch_npm_release
from pulpie_cli.sources.packages.pypi import fetch_pypi_release
from pulpie_cli.sources.packages.semver import is_package_name, is_version

_PACKAGE = re.compile(
    r"(?:(?P<ecosystem>pypi|npm):)?(?P<name>(?:@[\w.~-]+/)?[\w.-]+)(?P<extras>\[[\w\s,.-]*\])?"
    r"\s*(?:@(?P<wanted>[\w\s.*+!<>=~^|,-]+)|(?P<specifier>[<>=!~]=?[\w\s.*+!<>=~,-]+))?",
    re.ASCII | re.IGNORECASE,
)
_PYTHON_NAME = re.compile(r"[a-z0-9](?:[\w.-]*[a-z0-9])?", re.ASCII | re.IGNORECASE)
_WHOLE_PYTHON_VERSION = re.compile(r"(?:\d+!)?\d+(?:(?:\.\d+){2}|[\d.]*(?:a|b|rc|post|dev))[\w.+]*")
_OTHER_SOURCES = {
    "git": ("a git repository", "Lock it to a commit, or add it as git+https://URL@REF."),
    "url": ("a URL", "Download that archive, and add the file instead."),
    "local": ("a local folder or file", "Add that by its path instead."),
}


def parse_package(text: str) -> tuple[Ecosystem | None, str, str]:
    """Return the ecosystem if `text` tells it, the name, and the version or range if any."""
    if not (match := _PACKAGE.fullmatch(text.strip())):
        raise _bad_name_error(text)
    name, wanted = match["name"], (match["wanted"] or match["specifier"] or "").strip()
    prefix = (match["ecosystem"] or "").lower()
    ecosystem: Ecosystem | None = None
    if prefix == "npm" or (not prefix and name.startswith("@")):
        ecosystem = "npm"
    elif prefix or match["extras"] or wanted.startswith(("==", "~=", "!=")):
        ecosystem = "pypi"
    exact = wanted.lstrip("=").strip()
    if wanted.startswith("=") and _WHOLE_PYTHON_VERSION.fullmatch(exact):
        wanted = exact
    return ecosystem, normalize_name(ecosystem or "npm", name), wanted


def normalize_name(ecosystem: Ecosystem, name: str) -> str:
    """Return a name as its index knows it, or raise BadInput if no package can have it."""
    if not (_PYTHON_NAME.fullmatch(name) if ecosystem == "pypi" else is_package_name(name)):
        raise _bad_name_error(name)
    return canonicalize_name(name) if ecosystem == "pypi" else name


def fetch_release(dependency: Dependency, project: Path | None, runtime: Runtime) -> Release:
    """Return a release with its files, which are checked against its hash. Nothing in it is run.

    The specifier may be anything that `parse_package` returns. For a Python package, `3.1` is that
    version if there is one, and otherwise the newest 3.1.*.
    """
    name = normalize_name(dependency.ecosystem, dependency.name)
    check_from_index(dependency)
    dependency = replace(_pin_whole_version(dependency), name=name)
    if project and not dependency.index:
        with suppress(BadInput):  # A package that is asked for by name needs no lock file.
            dependency = replace(dependency, index=find_index(project, dependency.ecosystem, name))
    if dependency.ecosystem == "npm":
        return fetch_npm_release(dependency, project, runtime)
    return fetch_pypi_release(dependency, runtime)


def check_from_index(dependency: Dependency) -> None:
    """Raise if the project takes a package from elsewhere: an index's would be a stranger's."""
    if dependency.kind != "index":
        source, remedy = _OTHER_SOURCES[dependency.kind]
        raise BadInput(
            f"The project takes {dependency.name} from {source}, and not from an index.",
            remedy=remedy,
        )


def _pin_whole_version(dependency: Dependency) -> Dependency:
    """Turn a specifier that is one whole version into the version."""
    if dependency.version:
        return dependency
    wanted = re.sub(r"^v(?=\d)|^latest$|^\*$", "", dependency.specifier)
    is_whole = _WHOLE_PYTHON_VERSION.fullmatch if dependency.ecosystem == "pypi" else is_version
    if is_whole(wanted):
        return replace(dependency, version=wanted, specifier="")
    return replace(dependency, specifier=wanted)


def _bad_name_error(text: str) -> BadInput:
    return BadInput(
        f"{text or 'An empty string'} is not the name of a package.",
        remedy="Write it as flask, pypi:flask@3.1.3 or npm:@scope/name@5.",
    )
