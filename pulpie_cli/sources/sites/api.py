"""Call a site's API, and turn its answer into a page for the HTML reader."""

from collections.abc import Iterable, Mapping
from html import escape

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import FetchFailed, PulpieError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.sites.thread import Thread
from pulpie_cli.text.loose_json import LooseJson
from pulpie_cli.text.strings import format_count
from pulpie_cli.web.fetcher import Fetcher


def get_json(url: str, fetcher: Fetcher) -> LooseJson:
    return LooseJson.parse(fetcher.fetch(url, accept="application/json").text())


def unexpected_response_error(url: str) -> FetchFailed:
    return FetchFailed(f"{url} did not give what its API describes.", remedy="Try again later.")


def missing_comments_warning(count: int, url: str, failure: PulpieError | None) -> str:
    """Return the warning for a thread that `failure`, or else the request limit, cut short."""
    reason = failure.cause if failure else "They would take too many requests."
    return f"Left out {format_count(count, 'comment')} or more of {url}. {reason}"


def thread_page(thread: Thread, options: ExtractOptions, site_name: str, warning: str) -> Resource:
    """Return a forum thread as an HTML page. `warning` may be empty."""
    meta_tags = {
        "og:type": "forum",
        "og:site_name": site_name,
        "author": thread.post.author,
        "article:published_time": thread.post.date,
    }
    return compose_page(thread.url, thread.title, thread.to_html(options), meta_tags, [warning])


def compose_page(
    url: str, title: str, body: str, meta_tags: Mapping[str, str], warnings: Iterable[str] = ()
) -> Resource:
    """Return an HTML page whose whole `body` is content. Empty tags and warnings are left out."""
    tags = "".join(
        f'<meta name="{name}" content="{escape(value)}">'
        for name, value in {"og:title": title, **meta_tags}.items()
        if value
    )
    html = f"<!doctype html><html><head><title>{escape(title)}</title>{tags}</head><body>{body}"
    return Resource(
        url,
        html.encode(errors="ignore"),
        "text/html; charset=utf-8",
        is_all_content=True,
        warnings=tuple(filter(None, warnings)),
    )
