"""Turn the arguments of `add` into the keys of sources in pulpie.yaml."""

import os
import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pulpie_cli.core import settings
from pulpie_cli.core.errors import BadInput
from pulpie_cli.library.project import PROJECT_FILE_NAME, Project, SourceKind
from pulpie_cli.sources.packages.locks import find_dependency, find_ecosystems
from pulpie_cli.sources.packages.model import Dependency, Ecosystem
from pulpie_cli.sources.packages.releases import check_from_index, normalize_name, parse_package
from pulpie_cli.sources.tree import ARCHIVE_SUFFIX, is_document, is_file_of_pages
from pulpie_cli.web.query_parameters import credential_parameters
from pulpie_cli.web.urls import parse_url, without_userinfo

_WEB = re.compile(r"https?://", re.IGNORECASE)
_OTHER_SCHEME = re.compile(r"[a-z][a-z+]+://|git@", re.IGNORECASE)
_PATH = re.compile(r"[.~/\\]|[a-z]:[/\\]|(?!@|npm:|pypi:)[^@]*[/\\]", re.IGNORECASE)
_GITHUB_FOLDER = re.compile(r"(https://github\.com/[^/]+/[^/?#]+)(?:/tree/([^/]+)(?:/(.*))?)?/?")
_NOT_IN_NAME = re.compile(r"[^\w.-]+")
_GENERIC_HOST_LABELS = ("www", "docs", "doc", "developer", "developers", "api", "wiki")


@dataclass(frozen=True, slots=True)
class SourceRequest:
    """A source that was asked for."""

    kind: SourceKind
    target: str
    name: str
    """The name that it gets by default."""
    keys: dict[str, str | None] = field(default_factory=dict)
    """Its other keys. None stands for one that it must not have."""
    is_pinned: bool = False
    """Whether to write down the version that a package resolves to."""


def is_path(text: str) -> bool:
    """Tell by its spelling alone whether an argument is a path."""
    return "://" not in text and bool(_PATH.match(text) or ARCHIVE_SUFFIX.search(text))


def parse_request(
    text: str, project: Project, code: Path | None, here: Path | None
) -> SourceRequest:
    """Parse one argument. `code` is the folder whose lock files decide about a package.

    With no folder `here`, the argument is not looked for among files.
    """
    if not text:
        raise BadInput("A source is an empty string.", remedy="Give a package, a URL or a path.")
    if text.startswith("git+") and _WEB.match(text, len("git+")):
        return _parse_git(text.removeprefix("git+"))
    if _WEB.match(text):
        return _parse_web(text)
    if _OTHER_SCHEME.match(text):
        raise BadInput(
            f"{without_userinfo(text)} is not an http or https address.",
            remedy="Write a repository as git+https://HOST/OWNER/NAME, or give a folder's path.",
        )
    if here and (is_path(text) or ("." in text and os.path.isfile(here / text))):  # noqa: PTH113
        return _parse_path(text, project, here)
    return _parse_package(text, project, code, here)


def request_dependency(dependency: Dependency, project: Project, code: Path) -> SourceRequest:
    """Ask for a dependency of the project in `code`. A project's source follows its lock file."""
    name = _make_name(dependency.name)
    if project.is_global and (git := dependency.git):
        return SourceRequest("git", git.url, name, {"ref": git.commit, "path": git.folder or None})
    if project.is_global:
        check_from_index(dependency)
        version = dependency.version or dependency.specifier or "latest"
        return SourceRequest(
            "package", dependency.package, name, {"version": version}, is_pinned=True
        )
    folder = code.relative_to(project.folder).as_posix()
    return SourceRequest(
        "package", dependency.package, name, {"project": None if folder == "." else folder}
    )


def _parse_package(
    text: str, project: Project, code: Path | None, here: Path | None
) -> SourceRequest:
    given, name, version = parse_package(text)
    ecosystem = given or _choose_ecosystem(text, name, code, here)
    name = normalize_name(ecosystem, name)
    if not version and code and (dependency := find_dependency(code, ecosystem, name)):
        request = request_dependency(dependency, project, code)
        request.keys.setdefault("version", None)  # It follows the lock file from now on.
        return request
    keys: dict[str, str | None] = {"version": version or "latest"}
    return SourceRequest("package", f"{ecosystem}:{name}", _make_name(name), keys, is_pinned=True)


def _choose_ecosystem(text: str, name: str, code: Path | None, here: Path | None) -> Ecosystem:
    in_project = find_ecosystems(code) if code else []
    having = [each for each in in_project if code and find_dependency(code, each, name)]
    is_folder = here is not None and not having and os.path.isdir(here / text)  # noqa: PTH112
    if len(having or in_project) == 1 and not is_folder:
        return (having or in_project)[0]
    if is_folder:
        raise BadInput(
            f"{text} may be the folder here or a package.",
            remedy=f"Write ./{text}, pypi:{text} or npm:{text}.",
        )
    raise BadInput(
        f"{text} may be a Python or an npm package.", remedy=f"Write pypi:{text} or npm:{text}."
    )


def _parse_git(text: str) -> SourceRequest:
    address, _, folder = text.partition("#")
    _refuse_credentials(address, "Keep them in a git credential helper.")
    origin = parse_url(address).origin
    repository, _, ref = urlsplit(address).path.partition("@")
    return _request_git(origin + repository, unquote(ref), folder.removeprefix("subdirectory="))


def _request_git(url: str, ref: str, folder: str) -> SourceRequest:
    url = url.rstrip("/")
    name = _make_name(posixpath.basename(url).removesuffix(".git"))
    keys = {"ref": ref or None, "path": unquote(folder).strip("/") or None}
    return SourceRequest("git", url, name, keys)


def _parse_web(url: str) -> SourceRequest:
    _refuse_credentials(url, "Send them with --header, and list that under the source's headers.")
    if folder := _GITHUB_FOLDER.fullmatch(url):
        return _request_git(folder[1], folder[2] or "", folder[3] or "")
    host, path = parse_url(url).host, urlsplit(url).path
    if path.endswith(".git"):
        return _parse_git(url)
    labels = [label for label in host.split(".")[:-1] if label not in _GENERIC_HOST_LABELS]
    name = _make_name(labels[0] if labels and not host[-1].isdigit() else host)
    is_one_page = is_document(path) and not is_file_of_pages(url)
    return SourceRequest("url", url, name, {"single_page": "true"} if is_one_page else {})


def _refuse_credentials(url: str, remedy: str) -> None:
    if parse_url(url).userinfo or credential_parameters(url):
        raise BadInput(
            f"The address of {parse_url(url).origin} has credentials in it, "
            f"which would be written to {PROJECT_FILE_NAME}.",
            remedy=remedy,
        )


def _parse_path(text: str, project: Project, here: Path) -> SourceRequest:
    path = Path(os.path.realpath(here / settings.expand_home(text)))
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
        is_address = "." in text.partition("/")[0].strip(".") and "/" in text
        remedy = f"For a site, write https://{text}" if is_address else "Check the path."
        raise BadInput(f"There is no file or folder {text}.", remedy=remedy)
    name = _make_name(
        path.name if path.is_dir() else Path(ARCHIVE_SUFFIX.sub(".x", path.name)).stem
    )
    if project.is_global:
        return SourceRequest("path", str(path), name)
    if not path.is_relative_to(project.folder):
        raise BadInput(
            f"{text} is outside the project in {project.folder}, so others could not sync it.",
            remedy="Move it into the project, or use --global.",
        )
    return SourceRequest("path", path.relative_to(project.folder).as_posix(), name)


def _make_name(text: str) -> str:
    return _NOT_IN_NAME.sub("-", text).strip(".-") or "docs"
