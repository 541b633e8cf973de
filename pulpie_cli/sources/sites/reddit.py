"""Fetch a Reddit post and its comments from the JSON form of its page, or else from its feed."""

import re
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from html import escape, unescape
from http import HTTPStatus
from urllib.parse import parse_qs, urlencode, urljoin, urlsplit

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import (
    ConnectionFailed,
    FetchTimeout,
    HttpError,
    Interstitial,
    PulpieError,
    Refused,
)
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.sites.reddit import DELETED_MARKERS
from pulpie_cli.extract.sites.thread import Post, Thread
from pulpie_cli.html.fragments import iso_date
from pulpie_cli.readers.feed import FeedEntry, parse_xml_feed
from pulpie_cli.sources.sites.api import (
    get_json,
    missing_comments_warning,
    thread_page,
    unexpected_response_error,
)
from pulpie_cli.text.loose_json import LooseJson
from pulpie_cli.web.fetcher import HTML_FIRST, Fetcher

_COMMENTS_PER_LISTING = 500
_COMMENTS_PER_EXPANSION = 100  # The most that /api/morechildren takes.
_MAX_EXPANSIONS = 9  # A client with no login is allowed about ten requests a minute.

_WWW = "https://www.reddit.com"
_HTML_POST = re.compile(rb"""<shreddit-post\b|\bid=["']?siteTable\b""")
# In a feed, a post's text is followed by its byline, and by links to its subject and comments.
_FEED_TEXT = re.compile(r'<div class="md">.*</div>', re.DOTALL)
_FEED_LINK = re.compile(r'<a href="([^"]+)">\[link\]')
_FEED_BYLINE = "submitted by"
_FEED_LIMITS = "which may lack comments and does not nest replies. For all, give --cookie-file."
_REFUSAL_STATUSES = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS)


def fetch(url_match: re.Match[str], fetcher: Fetcher, options: ExtractOptions) -> Resource:
    """Return the thread from the first of its JSON, its feed and its HTML that Reddit gives."""
    api = _RedditApi(url_match, fetcher)
    fetcher.extend_cookie_file(url_match[0], _WWW)
    try:
        return _fetch_json(api, url_match, options)
    except PulpieError as error:
        failure = error
    with suppress(PulpieError):
        thread = _fetch_feed(url_match, fetcher)
        warning = f"{failure.cause} Read the thread's feed instead, {_FEED_LIMITS}"
        return thread_page(thread, options, "Reddit", "" if options.no_comments else warning)
    with suppress(PulpieError):
        page = fetcher.fetch(url_match[0], accept=HTML_FIRST)
        if _HTML_POST.search(page.body):
            return replace(page, warnings=(f"{failure.cause} Read the page's HTML instead.",))
    raise _as_login_error(failure, url_match[0])


def _as_login_error(failure: PulpieError, url: str) -> PulpieError:
    """Return the error that asks for a login, unless the post is gone or Reddit is out of reach."""
    if isinstance(failure, HttpError):
        is_refusal = failure.status in _REFUSAL_STATUSES
    else:
        is_refusal = not isinstance(failure, ConnectionFailed | FetchTimeout | Refused)
    return login_error(url) if is_refusal else failure


def login_error(url: str) -> Interstitial:
    return Interstitial(
        f"Reddit shows {url} only after a login.",
        remedy="Export its cookies from a browser where you are logged in, and give --cookie-file.",
    )


def _fetch_feed(url_match: re.Match[str], fetcher: Fetcher) -> Thread:
    """Return the thread in its Atom feed, whose first entry is the post."""
    address = urlsplit(url_match[0])
    path = address.path if "/comments/" in address.path else f"/comments/{url_match['id']}"
    sort = parse_qs(address.query).get("sort", [])
    query = urlencode({"limit": _COMMENTS_PER_LISTING, "sort": sort}, doseq=True)
    url = f"{_WWW}{path.rstrip('/')}/.rss?{query}"
    entries = parse_xml_feed(fetcher.fetch(url, accept="application/atom+xml").text(), url).entries
    if not entries:
        raise unexpected_response_error(url)
    first, *comments = entries
    subject = _FEED_LINK.search(first.body)
    link = unescape(subject[1]) if subject else ""
    return Thread(
        url_match[0] if url_match["comment"] else first.url or url_match[0],
        first.title,
        _parse_entry(first, is_post=True),
        [_parse_entry(entry, is_post=False) for entry in comments],
        "" if f"/comments/{url_match['id']}/" in link else link,
    )


def _parse_entry(entry: FeedEntry, *, is_post: bool) -> Post:
    body = entry.body
    if is_post and _FEED_BYLINE in body:
        text = _FEED_TEXT.search(body)
        body = text[0] if text else ""
    return Post(entry.author.removeprefix("/u/"), entry.date, body)


def _fetch_json(api: "_RedditApi", url_match: re.Match[str], options: ExtractOptions) -> Resource:
    limit = 1 if options.no_comments else _COMMENTS_PER_LISTING
    listing = api.fetch_listing(url_match["comment"], limit)
    data = listing[0]["data"]["children"][0]["data"]
    # A link to one comment gives only that branch, so it must not pass for the whole thread.
    path = data["permalink"].text + (f"{url_match['comment']}/" if url_match["comment"] else "")
    url = api.origin + path if path.startswith("/") else url_match[0]
    comments, warning = _CommentCollector(api), ""
    if not options.no_comments:
        comments.add(listing[1]["data"]["children"])
        warning = comments.expand(url)
    original = data["crosspost_parent_list"][0] or data
    body = original["selftext_html"].text + _gallery_html(original)
    post = Post(data["author"].text, _date(data), body, points=_points(data))
    link = "" if data["is_self"] or data["is_gallery"] else data["url"].text
    link = urljoin(api.origin, link) if link.startswith("/r/") else link
    thread = Thread(url, data["title"].text, post, list(comments.by_id.values()), link)
    return thread_page(thread, options, "Reddit", warning)


class _RedditApi:
    """The API requests about one post."""

    def __init__(self, url_match: re.Match[str], fetcher: Fetcher) -> None:
        self.origin = "https://old.reddit.com" if url_match["host"] == "old." else _WWW
        self._id = url_match["id"]
        self._sort = parse_qs(urlsplit(url_match[0]).query).get("sort", [""])[0]
        self._fetcher = fetcher

    def fetch_listing(self, comment: str | None, limit: int = _COMMENTS_PER_LISTING) -> LooseJson:
        """Return the post, then its comments or just the branch that starts at `comment`."""
        url = self._url(f"/comments/{self._id}.json", comment=comment, limit=limit)
        listing = get_json(url, self._fetcher)
        if listing[0]["data"]["children"][0]["kind"].text != "t3":
            raise unexpected_response_error(url)
        return listing

    def fetch_more_children(self, ids: Iterable[str]) -> LooseJson:
        """Return these comments and their replies, as a flat list."""
        query = {"api_type": "json", "link_id": f"t3_{self._id}", "children": ",".join(ids)}
        answer = get_json(self._url("/api/morechildren.json", **query), self._fetcher)["json"]
        if answer["errors"] or not answer["data"]:
            raise unexpected_response_error(f"{self.origin}/api/morechildren.json")
        return answer["data"]["things"]

    def _url(self, path: str, **query: object) -> str:
        # Without raw_json, every string comes escaped for HTML.
        query = {"raw_json": 1, "sort": self._sort, **query}
        return f"{self.origin}{path}?{urlencode({k: v for k, v in query.items() if v})}"


class _CommentCollector:
    """Collects the comments of a post, and the "more" stubs that stand for the rest."""

    def __init__(self, api: _RedditApi) -> None:
        self._api = api
        self.by_id: dict[str, Post] = {}
        self._unloaded_ids: list[str] = []
        self._truncated_branches: deque[str] = deque()

    def add(self, things: LooseJson) -> None:
        stack = list(things)[::-1]
        while stack:
            thing = stack.pop()
            kind, data = thing["kind"].text, thing["data"]
            if kind == "t1":
                self.by_id.setdefault(data["id"].text, _parse_comment(data))
                stack += list(data["replies"]["data"]["children"])[::-1]
            elif kind == "more" and data["count"]:
                self._unloaded_ids += (child.text for child in data["children"])
            elif kind == "more":  # "Continue this thread": the branch is too deep for one listing.
                self._truncated_branches.append(data["parent_id"].text.removeprefix("t1_"))

    def expand(self, url: str) -> str:
        """Replace stubs with their comments, and return a warning or "".

        The API allows only one such request at a time.
        """
        failure = None
        try:
            for _ in range(_MAX_EXPANSIONS):
                if self._unloaded_ids:
                    batch = self._unloaded_ids[:_COMMENTS_PER_EXPANSION]
                    self.add(self._api.fetch_more_children(batch))
                    del self._unloaded_ids[: len(batch)]
                elif self._truncated_branches:
                    listing = self._api.fetch_listing(self._truncated_branches[0])
                    self.add(listing[1]["data"]["children"])
                    self._truncated_branches.popleft()
        except PulpieError as error:
            failure = error
        missed = len(set(self._unloaded_ids) - self.by_id.keys()) + len(self._truncated_branches)
        return missing_comments_warning(missed, url, failure) if missed else ""


def _parse_comment(data: LooseJson) -> Post:
    body = "" if data["body"].text in DELETED_MARKERS else data["body_html"].text
    id, parent = f"t1_{data['id'].text}", data["parent_id"].text
    return Post(data["author"].text, _date(data), body, id, parent, _points(data))


def _date(data: LooseJson) -> str:
    return iso_date(data["created_utc"].number)


def _points(data: LooseJson) -> int | None:
    return None if data["score_hidden"] or data["hide_score"] else data["score"].number


def _gallery_html(post: LooseJson) -> str:
    images = []
    for item in post["gallery_data"]["items"]:
        source = post["media_metadata"][item["media_id"].text]["s"]
        url, caption = source["u"].text or source["gif"].text, item["caption"].text
        images.append(f'<p><img src="{escape(url)}" alt="{escape(caption)}"></p>')
    return "".join(images)
