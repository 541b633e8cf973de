"""From a URL to its Resource and what is read from it.

All that needs the network is done here, so that `read` may run in another process.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple, TypeVar

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import BadInput, EmptyPage, MissingExtra
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.empty_pages import Shell, check_not_shell
from pulpie_cli.readers.common.naming import name_of
from pulpie_cli.readers.detection.compressed import unpacked
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.sources import sites
from pulpie_cli.web.fetcher import HTML_FIRST, Allow, Fetcher
from pulpie_cli.web.limits import check_size
from pulpie_cli.web.options import FetchOptions

T = TypeVar("T")

# Most frames are trackers for browsers without scripts, and are never shown.
_FRAME = re.compile(rb"<[iI]?[fF](?i:rame)\s(?<!<noscript><iframe.)")
_TEMPORARY = (302, 303, 307)


def obtain(
    url: str,
    fetcher: Fetcher,
    options: ExtractOptions,
    read: Callable[[Resource], T],
    *,
    fetch: Callable[..., Resource] | None = None,
    allow: Allow | None = None,
) -> tuple[Resource, T]:
    """A site's own API, else the page with its frames, else what its scripts make of it.

    A crawl gives `fetch` in place of `fetcher.fetch`, and `allow` to see each redirect.
    """
    fetch = fetch or fetcher.fetch
    is_rendered = _is_render_asked(fetcher.options)
    uses_sites = sites.wanted(options) and not is_rendered
    if uses_sites and (site := sites.claim(url)):
        resource = site(fetcher, options)
    else:
        accept = HTML_FIRST if options.needs_html or is_rendered else None
        resource = fetch(url, accept=accept, allow=allow)
        if uses_sites and (site := sites.recognise(resource)):
            resource = site(fetcher, options)
    page = _Page(_unpacked(resource, fetcher.options), fetcher, options, url, fetch, allow)
    return page.read_with(read)


def complete(
    resource: Resource, fetcher: Fetcher, options: ExtractOptions, read: Callable[[Resource], T]
) -> tuple[Resource, T]:
    """As `obtain`, for a file or content. Nothing is fetched unless rendering is asked for."""
    return _Page(resource, fetcher, options).read_with(read)


def _unpacked(resource: Resource, options: FetchOptions) -> Resource:
    inner = unpacked(resource, options)
    if inner is not resource:
        check_size(len(inner.body), name_of(inner), media_type(inner), options)
    return inner


def _is_render_asked(options: FetchOptions) -> bool:
    is_asked = options.render or options.scroll > 0 or options.wait is not None
    if is_asked and options.no_render:
        raise BadInput(
            "--render, --scroll and --wait need the browser, which --no-render forbids.",
            remedy="Give only one; PULPIE_NO_RENDER and config.yaml can also set the latter.",
        )
    return is_asked


class _Page(NamedTuple):
    resource: Resource
    fetcher: Fetcher
    options: ExtractOptions
    asked: str = ""
    """The URL as the user gave it; empty for a file or content."""
    fetch: Callable[..., Resource] | None = None
    allow: Allow | None = None

    def read_with(self, read: Callable[[Resource], T]) -> tuple[Resource, T]:
        if not (_is_render_asked(self.fetcher.options) and _is_web_page(self.resource)):
            try:
                resource = self._with_frames(self.resource)
                if self.options.select and _is_web_page(resource):
                    check_not_shell(resource, self.options)
                return resource, read(resource)
            except Shell as shell:
                self._check_can_render(shell)
        resource = self._with_frames(self._rendered())
        try:
            return resource, read(resource)
        except Shell as shell:
            hint = "Give it time with --wait, or check that it needs no login."
            raise EmptyPage(
                f"{name_of(resource)} is empty even after its JavaScript has run.",
                remedy=resource.warnings[-1] if resource.warnings else hint,
                links=shell.links,
            ) from None

    def _check_can_render(self, shell: Shell) -> None:
        if not self.asked:
            remedy = "Give its URL instead, or run its scripts with --render."
        elif self.fetcher.options.no_render:
            remedy = "Run its scripts by leaving out --no-render."
        else:
            try:
                self.fetcher.browser()
                return
            except MissingExtra as missing:
                remedy = str(missing)
        raise Shell(shell.cause, remedy=remedy, links=shell.links) from None

    def _rendered(self) -> Resource:
        browser, page = self.fetcher.browser(), self.resource
        if not self.asked:
            return browser.render_content(page, name_of(page))
        _, mark, fragment = self.asked.partition("#")
        # The browser takes temporary redirects again, for the cookies that they may set.
        settled = tuple(takewhile(lambda hop: hop.status not in _TEMPORARY, page.redirects))
        start = [*(hop.url for hop in page.redirects), page.url][len(settled)]
        rendered = browser.render(start + mark + fragment, self.allow)
        return replace(
            _unpacked(rendered, self.fetcher.options),
            redirects=(*settled, *rendered.redirects),
            warnings=(*page.warnings, *rendered.warnings),
        )

    def _with_frames(self, resource: Resource) -> Resource:
        is_as_served = self.options.detail == "raw"
        if is_as_served or not (_FRAME.search(resource.body) and _is_web_page(resource)):
            return resource
        from pulpie_cli.sources.frames import with_frames

        return with_frames(resource, self.fetch, self.fetcher.options, self.options)


def _is_web_page(resource: Resource) -> bool:
    return not resource.is_all_content and media_type(resource) == "text/html"
