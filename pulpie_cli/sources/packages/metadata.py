"""Find a release's README, repository and docs sites from what its metadata says."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from pulpie_cli.core.errors import PulpieError
from pulpie_cli.core.tree import FileTree
from pulpie_cli.web.urls import parse_url

_README = re.compile(r"readme(\.md|\.markdown|\.mdx|\.rst|\.txt|)", re.IGNORECASE)
_README_SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".txt", "")

_SHORTHAND_HOSTS = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}
_FORGES = frozenset({*_SHORTHAND_HOSTS.values(), "codeberg.org"})
_NOT_OWNERS = ("sponsors", "orgs", "users")
_SHORTHAND = re.compile(r"(?:(github|gitlab|bitbucket):)?([\w.-]+/[\w.-]+)")
_SSH = re.compile(r"(?:(?:ssh|git)://(?:[^/@]*@)?|[\w.-]+@)([\w.-]+)(?::\d+/|[:/])/?(.+)")
_FOLDER = re.compile(r"/(?:-/)?(?:tree|src/branch|src)/[^/]+/(.+)")


def find_readme(tree: FileTree) -> str:
    """Return the README in the top folder, or an empty string."""
    matches = (match for path in tree.paths if (match := _README.fullmatch(path)))
    ranked = sorted(matches, key=lambda match: _README_SUFFIXES.index(match[1].lower()))
    return next((match[0] for match in ranked if tree.read(match[0]).strip()), "")


def parse_repository(address: str) -> tuple[str, str]:
    """Return the http or https URL of a repository, and the folder that `address` points into.

    It may be a page of the repository, or have any of the forms that git and npm take. Both are
    empty if it is none of these.
    """
    address = address.strip().removeprefix("git+").partition("#")[0]
    if match := _SHORTHAND.fullmatch(address):
        address = f"https://{_SHORTHAND_HOSTS[match[1] or 'github']}/{match[2]}"
    elif match := _SSH.fullmatch(address):
        address = f"https://{match[1]}/{match[2]}"
    try:
        target = parse_url(address)
    except PulpieError:
        return "", ""
    path = target.path.partition("?")[0].rstrip("/")
    host = target.host.removeprefix("www.")
    if host in _FORGES and host != "gitlab.com":
        end = len("/".join(path.split("/")[:3]))
    else:
        page = re.search(r"(?<=.)/(?:-|tree|blob)/|/issues$", path)
        end = page.start() if page else len(path)
    folder = _FOLDER.fullmatch(path, end)
    if host in _FORGES:
        if path.count("/") < 2 or path.split("/")[1] in _NOT_OWNERS:
            return "", ""
        url = f"https://{host}{path[:end].removesuffix('.git')}"
    else:
        url = target.origin + path[:end]
    return url, unquote(folder[1]) if folder else ""


def is_repository_page(url: str) -> bool:
    """Tell whether a URL is plainly in a repository, whatever its label says."""
    try:
        target = parse_url(url)
    except PulpieError:
        return False
    return target.host.removeprefix("www.") in _FORGES or target.path.endswith(".git")


def select_docs_urls(urls: Iterable[str], repository: str) -> tuple[str, ...]:
    """Return the web sites among `urls`, once each and without credentials."""
    sites = []
    for url in urls:
        try:
            site = parse_url(url).url
        except PulpieError:
            continue
        if not is_repository_page(site) and site.rstrip("/") != repository:
            sites.append(site)
    return tuple(dict.fromkeys(sites))
