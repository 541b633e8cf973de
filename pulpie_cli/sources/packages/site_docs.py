"""Find a release's docs site, and the edition of it that is nearest to the release's version."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from pulpie_cli.core.document import Redirect, Resource
from pulpie_cli.core.errors import BadInput, PulpieError, Refused
from pulpie_cli.extract.docs_page import DocsPage, read_docs_page
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.sources.crawl.politeness import PoliteFetcher
from pulpie_cli.sources.manual_root import squash_name
from pulpie_cli.sources.packages.found import FoundDocs, NoDocs, is_lasting_failure, make_provenance
from pulpie_cli.sources.packages.model import Release
from pulpie_cli.sources.packages.versions import Closeness, compare_versions, version_numbers
from pulpie_cli.web.urls import parse_url

_NOT_DOCS_HOST = re.compile(
    r"(?:(?:www|gist|raw|test)\.)?(?:git(?:hub|lab|ee|ea)\.com|githubusercontent\.com"
    r"|bitbucket\.org|codeberg\.org|sourceforge\.net|launchpad\.net|(?:git|gitlab|hg)\..*"
    r"|(?:pypi|npmjs|yarnpkg|jsr|anaconda)(?:\.python)?\.\w+"
    r"|(?:twitter|x|discord|youtube|patreon|opencollective|tidelift)\.com|discord\.gg)"
)
_DOCS_URL = re.compile(
    r"^https?://(?:(?:docs?|documentation)\.|[^/]*\.(?:readthedocs|rtfd)\.)"
    r"|^https?://[^?]*/(?:docs?|documentation|guides?|manual|handbook|reference|learn)(?:/|$)",
    re.IGNORECASE,
)
# Where a URL names its edition, or else where Docusaurus would put that.
_EDITION = re.compile(r"(?<=/)(?:stable|latest|current|dev|main|master|v?\d+(?:\.(?:\d+|x))*)(?=/)")
_DOCS_FOLDER = re.compile(r"(?<=/docs/)")
_INVENTORY = re.compile(rb"# Sphinx inventory version \d\s+# Project: (.*)\n# Version: *(\S*)")
_UNKNOWN_VERSION = "0.0.0.0"
_MAX_INVENTORY_HEADER_BYTES = 1000


class _Edition(NamedTuple):
    url: str
    closeness: Closeness


def may_be_docs(url: str) -> bool:
    """Tell whether a URL is a web address that is not on a code host, registry or social site."""
    try:
        return not _NOT_DOCS_HOST.fullmatch(parse_url(url).host)
    except (BadInput, Refused):
        return False


def read_inventory_header(data: bytes) -> tuple[str, str]:
    """Return the project and the version that Sphinx's objects.inv states."""
    match = _INVENTORY.match(data[:_MAX_INVENTORY_HEADER_BYTES])
    project, version = match.groups() if match else (b"", b"")
    return project.decode(errors="replace").strip(), version.decode(errors="replace")


class SiteFinder:
    """Looks at one site for a release's docs. Like the crawl that follows, it obeys robots.txt."""

    def __init__(self, release: Release, url: str, runtime: Runtime) -> None:
        self._release, self._runtime, self._url = release, runtime, parse_url(url).url
        self._fetcher = PoliteFetcher(runtime.fetcher, CrawlOptions(), 1, self._url)

    def find(self, *, is_known_docs: bool = False) -> FoundDocs:
        """Return the nearest edition. Raises NoDocs if the site is no docs site."""
        page = self._read(self._fetch(self._url))
        if not is_known_docs:
            page = self._enter_docs(page)
        best = _Edition(page.url, self._rate(page, ""))
        nearest = next((each for each in self._find_editions(page) if each.closeness), None)
        # It wins a tie, because it stays as it is while `stable` moves on.
        if nearest and nearest.closeness >= best.closeness:
            best = nearest
        provenance = make_provenance(self._release, best.url, best.closeness.match)
        return FoundDocs(provenance, site=best.url)

    def _enter_docs(self, page: DocsPage) -> DocsPage:
        """Return `page` if it is docs, and else the docs that it links to, as a home page does."""
        if page.is_generated or _DOCS_URL.search(page.url):
            return page
        domain = "." + parse_url(page.url).host.removeprefix("www.")
        links = [parse_url(link) for link in page.links if may_be_docs(link)]
        for link in links:
            # The top of a site with several editions may hold only a script and a link to one.
            is_edition = len(links) == 1 and _EDITION.search(link.path)
            if f".{link.host}".endswith(domain) and (is_edition or _DOCS_URL.search(link.url)):
                docs = self._read(self._fetch(link.url))
                if self._is_named_in(docs):
                    return docs
                break
        raise NoDocs(f"{page.url} is not a docs site.")

    def _find_editions(self, page: DocsPage) -> Iterator[_Edition]:
        """Yield the site's editions for the release's version and series, the nearest first."""
        target = parse_url(page.url)
        slot = _EDITION.search(target.path) or _DOCS_FOLDER.search(target.path)
        if slot:
            base = target.origin + target.path[: slot.start()]
            rest = target.path[slot.end() :].lstrip("/")
        else:
            base, rest = page.url[: page.url.rfind("/") + 1], ""
        listed = self._read_version_list(base)
        if listed is not None:
            names, rest = listed, ""
        elif slot and not self._try_edition(base, _UNKNOWN_VERSION, rest):
            names = self._guess_names()
        else:
            return  # It has no editions, or answers to any name.
        for name in names:
            if found := self._try_edition(base, name, rest):
                yield _Edition(found.url, self._rate(found, name))

    def _guess_names(self) -> list[str]:
        version, numbers = self._release.version, version_numbers(self._release.version)
        minor = ".".join(map(str, numbers[:2]))
        names = [version, f"v{version}", f"{minor}.x", minor, f"v{minor}"]
        return list(dict.fromkeys(names + [f"{major}.x" for major in numbers[:1] if major]))

    def _read_version_list(self, base: str) -> list[str] | None:
        """Return the nearest version in the versions.json that mike writes, if there is one."""
        resource = self._try_fetch(f"{base}versions.json")
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            names = [str(each["version"]) for each in json.loads(resource.body if resource else "")]
            version = self._release.version
            nearest = max(names, key=lambda name: compare_versions(name, version))
            return [nearest] if compare_versions(nearest, version) else []
        return None

    def _try_edition(self, base: str, name: str, rest: str) -> DocsPage | None:
        resource = self._try_fetch(f"{base}{name}/{rest}")
        is_there = resource and f"/{name}/" in f"{resource.url}/"
        return self._read(resource) if resource and is_there else None

    def _rate(self, page: DocsPage, name: str) -> Closeness:
        """Return how near the page's site says it is to the release. `name` is its URL's word."""
        project, stated = self._read_inventory(page)
        if not self._is_about_package(page, project):
            return Closeness.UNRELATED
        claims = [each for each in (name, stated, page.version) if any(version_numbers(each))]
        # Claims that agree differ only in detail, as `3.1.x` and `3.1.3` do.
        detailed = max(map(version_numbers, claims), key=len, default=())
        agree = all(detailed[: len(each)] == each for each in map(version_numbers, claims))
        ratings = [compare_versions(claim, self._release.version) for claim in claims]
        return (max if agree else min)(ratings, default=Closeness.UNRELATED)

    def _read_inventory(self, page: DocsPage) -> tuple[str, str]:
        resource = self._try_fetch(f"{page.sphinx_root}objects.inv") if page.sphinx_root else None
        return read_inventory_header(resource.body if resource else b"")

    def _is_about_package(self, page: DocsPage, project: str = "") -> bool:
        """Tell whether the site's versions are the package's, and not those of a larger project."""
        name = squash_name(self._release.name.rpartition("/")[2])
        ours = {name, name.removeprefix("python"), name.rstrip("0123456789")}
        return (
            any(each in squash_name(project) for each in ours)
            if project
            else (self._is_named_in(page))
        )

    def _is_named_in(self, page: DocsPage) -> bool:
        return squash_name(self._release.name.rpartition("/")[2]) in squash_name(page.text)

    def _read(self, resource: Resource) -> DocsPage:
        return read_docs_page(resource, self._runtime.extract.max_nesting)

    def _fetch(self, url: str) -> Resource:
        def check(_: Redirect, destination: str) -> None:
            if not may_be_docs(destination):
                raise NoDocs(f"{url} leads to {destination}, which is not a docs site.")

        return self._fetcher.fetch(url, on_redirect=check)

    def _try_fetch(self, url: str) -> Resource | None:
        try:
            return self._fetch(url)
        except PulpieError as error:
            if is_lasting_failure(error):
                return None
            raise
