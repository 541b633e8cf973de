"""A web address as an item.

All that needs the network is done in loading it, so that reading can run in another process.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile

from pulpie_cli.core.document import Redirect, Resource
from pulpie_cli.core.errors import BadInput, MissingExtra, PulpieError
from pulpie_cli.pipeline.convert import is_web_page
from pulpie_cli.pipeline.items import Conversion, Item, NeedsJavaScript
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.readers.common.naming import name_of
from pulpie_cli.readers.detection.compression import decompress_if_gzip
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.text import is_served_markdown
from pulpie_cli.sources import interstitials, sites
from pulpie_cli.web.fetcher import HTML_FIRST, MARKDOWN_FIRST
from pulpie_cli.web.limits import check_size
from pulpie_cli.web.options import FetchOptions
from pulpie_cli.web.urls import app_route

Fetch = Callable[..., Resource]
"""`Fetcher.fetch`, or a function like it."""

# Most frames are trackers for browsers without scripts, and are never shown.
_FRAME = re.compile(rb"<[iI]?[fF](?i:rame)\s(?<!<noscript><iframe.)")
_TEMPORARY_STATUSES = (302, 303, 307)
# GitBook's Markdown for a missing page has status 200 and this title, in every language.
_HEADING = re.compile(rb"^# +(.*)", re.MULTILINE)
_NOT_FOUND = re.compile(rb"404\b|(page )?not found", re.IGNORECASE)


@dataclass(kw_only=True)
class UrlItem(Item):
    """A URL, which is read through its site's API, or fetched, or rendered in a browser."""

    url: str
    is_trusted: bool = True
    """Whether the user named it, so that its origin is sent their headers and cookies."""
    delay: float = 0
    """The minimum seconds between requests to its host."""
    force: bool = False
    """Whether to accept what looks like a login, challenge or error page."""
    is_fresh: bool = False
    """Whether to request it as a new visitor: past the cache, and with no site's cookies."""

    def load(self, runtime: Runtime) -> Resource:
        if not self.url:
            raise BadInput("The source is an empty string.", remedy="Give a URL or a path.")
        if self.is_trusted:
            runtime.fetcher.trust(self.url)
        if self.delay:
            runtime.fetcher.set_min_interval(self.url, self.delay)
        return runtime.fetcher.assemble_page(lambda: self._load_with_frames(runtime))

    def _load_with_frames(self, runtime: Runtime) -> Resource:
        wants_render = is_render_requested(runtime.fetch)
        resource = _decompress(self._download(runtime, wants_render), runtime.fetch)
        if wants_render and is_web_page(resource):
            return self._run_scripts(resource, runtime)
        return resolve_frames(resource, self.fetch_function(runtime), runtime)

    def render(self, page: Resource, problem: NeedsJavaScript, runtime: Runtime) -> Resource:
        return runtime.fetcher.assemble_page(lambda: self._fill_shell(page, problem, runtime))

    def _fill_shell(self, page: Resource, problem: NeedsJavaScript, runtime: Runtime) -> Resource:
        if markdown := self._fetch_markdown(page, runtime):
            return markdown
        if runtime.fetch.no_render:
            raise problem.as_error("Run its scripts by leaving out --no-render.")
        try:
            runtime.fetcher.browser()
        except MissingExtra as missing:
            raise problem.as_error(str(missing)) from None
        return self._run_scripts(page, runtime)

    def check(self, conversion: Conversion) -> None:
        if not self.force:
            interstitials.check_conversion(conversion)

    def fetch_function(self, runtime: Runtime) -> Fetch:
        """Return what fetches the page and its frames."""
        return partial(runtime.fetcher.fetch, fresh=self.is_fresh)

    def on_redirect(self, redirect: Redirect, target: str) -> None:
        """See a redirect before it is followed. A subclass may raise to refuse it."""

    def _download(self, runtime: Runtime, wants_render: bool) -> Resource:
        fetcher, extract = runtime.fetcher, runtime.extract
        uses_site_apis = sites.may_use_apis(extract) and not wants_render
        if uses_site_apis and (site := sites.loader_for_url(self.url)):
            return site(fetcher, extract)
        needs_html = extract.needs_html or wants_render or sites.may_be_forum_topic(self.url)
        fetch, accept = self.fetch_function(runtime), HTML_FIRST if needs_html else None
        resource = fetch(self.url, accept=accept, on_redirect=self.on_redirect)
        if runtime.fetch.prefer_markdown and _may_be_soft_404(resource):
            fetch(resource.url, accept=HTML_FIRST)  # It raises if the page is indeed missing.
        if uses_site_apis and (site := sites.loader_for_page(resource)):
            return site(fetcher, extract)
        if not self.force:
            sites.check_not_login(resource)
        return resource

    def _fetch_markdown(self, shell: Resource, runtime: Runtime) -> Resource | None:
        """Return the site's own Markdown for a page whose HTML is empty, if it has any."""
        # The site cannot tell which route is meant, as a fragment is not sent.
        if runtime.fetch.prefer_markdown or runtime.extract.needs_html or app_route(self.url):
            return None
        try:
            markdown = self.fetch_function(runtime)(shell.url, accept=MARKDOWN_FIRST)
        except PulpieError:
            return None
        if not is_served_markdown(markdown) or _may_be_soft_404(markdown):
            return None
        from pulpie_cli.readers.served_markdown import clean_served_markdown

        if not clean_served_markdown(markdown.text(), shell.url).strip():
            return None
        return replace(markdown, url=shell.url, redirects=shell.redirects)

    def _run_scripts(self, page: Resource, runtime: Runtime) -> Resource:
        # The browser follows temporary redirects again, for the cookies that they may set.
        permanent = tuple(
            takewhile(lambda hop: hop.status not in _TEMPORARY_STATUSES, page.redirects)
        )
        start = [*(hop.url for hop in page.redirects), page.url][len(permanent)]
        _, hash_mark, fragment = self.url.partition("#")
        rendered = runtime.fetcher.browser().render(start + hash_mark + fragment, self.on_redirect)
        rendered = replace(
            _decompress(rendered, runtime.fetch),
            redirects=(*permanent, *rendered.redirects),
            warnings=(*page.warnings, *rendered.warnings),
            is_no_store=page.is_no_store,
        )
        rendered = resolve_frames(rendered, self.fetch_function(runtime), runtime)
        return replace(rendered, warnings=tuple(dict.fromkeys(rendered.warnings)))


def is_render_requested(options: FetchOptions) -> bool:
    """Tell whether the options ask for a browser, whatever the page is like."""
    is_requested = options.render or options.scroll > 0 or options.wait is not None
    if is_requested and options.no_render:
        raise BadInput(
            "--render, --scroll and --wait need the browser, which --no-render forbids.",
            remedy="Give only one; PULPIE_NO_RENDER and config.yaml can also set the latter.",
        )
    return is_requested


def resolve_frames(resource: Resource, fetch: Fetch | None, runtime: Runtime) -> Resource:
    """Replace a page's frames by their content. With no `fetch`, only `srcdoc` ones have any."""
    is_raw = runtime.extract.detail == "raw"
    if is_raw or not (_FRAME.search(resource.body) and is_web_page(resource)):
        return resource
    from pulpie_cli.sources import frames

    return frames.inline_frames(resource, fetch, runtime.fetch, runtime.extract)


def _may_be_soft_404(resource: Resource) -> bool:
    """Tell whether this is Markdown whose first heading says that the page is missing."""
    heading = _HEADING.search(resource.body) if is_served_markdown(resource) else None
    return bool(heading and _NOT_FOUND.match(heading[1]))


def _decompress(resource: Resource, options: FetchOptions) -> Resource:
    inner = decompress_if_gzip(resource, options)
    if inner is not resource:
        check_size(len(inner.body), name_of(inner), media_type(inner), options)
    return inner
