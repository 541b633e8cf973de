"""Parse what package.json and the lock files write after a package's name."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from pulpie_cli.sources.packages.locks.commits import parse_locked_commit
from pulpie_cli.sources.packages.model import Dependency, DependencyKind
from pulpie_cli.sources.packages.semver import is_version, newest_in_range

_LOCAL = re.compile(
    r"(?:workspace|file|link|portal|exec):|[./\\]|~/|[A-Za-z]:[/\\]|[^:]*\.t(?:gz|ar)"
)
_GIT = re.compile(
    r"git[+:@]|ssh:|(?:github|gitlab|bitbucket|gist):|[\w.-]+/|https?://codeload\.|.*\.git(?:#|$)"
)


def split_descriptor(descriptor: str) -> tuple[str, str]:
    """Split `name@spec` or `@scope/name@spec`."""
    name, _, spec = descriptor[1:].partition("@")
    return descriptor[:1] + name, spec


def parse_spec(name: str, spec: str, hashes: Iterable[str] = ()) -> Dependency:
    """Return the dependency that a spec asks for. For an alias, that is the real package."""
    spec = spec.strip()
    if spec.startswith("patch:"):  # Yarn applies a local patch to the package that follows.
        name, spec = split_descriptor(unquote(spec.removeprefix("patch:").partition("#")[0]))
    if spec.startswith("npm:"):
        spec = spec.removeprefix("npm:").partition("::")[0]
        if "@" in spec:
            name, spec = split_descriptor(spec)
    if (kind := kind_of_spec(spec)) != "index":
        git = parse_locked_commit(spec) if kind == "git" else None
        return Dependency("npm", name, kind=kind, git=git)
    if is_version(exact := spec.lstrip("=v")):
        return Dependency("npm", name, version=exact, hashes=tuple(sorted(hashes)))
    return Dependency("npm", name, specifier="" if spec == "*" else spec)


def kind_of_spec(spec: str) -> DependencyKind:
    if _LOCAL.match(spec):
        return "local"
    if _GIT.match(spec):
        return "git"
    return "url" if ":" in spec else "index"


def choose_newest(dependencies: list[Dependency]) -> Dependency:
    """Return the one with the newest version. A stable version comes before any prerelease."""
    by_version = {dependency.version: dependency for dependency in reversed(dependencies)}
    newest = newest_in_range(by_version, "*")
    return by_version[newest or max(by_version)]
