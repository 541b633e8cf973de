"""Reddit posts, from the JSON that each has beside its page."""

import re
from collections import deque
from collections.abc import Iterable
from html import escape
from urllib.parse import parse_qs, urlencode, urljoin, urlsplit

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.sites.reddit import GONE
from pulpie_cli.extract.sites.thread import Post, Thread
from pulpie_cli.html.fragments import iso_date
from pulpie_cli.sources.sites.api import (
    get_json,
    missing_comments_warning,
    thread_page,
    unexpected_response_error,
)
from pulpie_cli.text.loose_json import LooseJson
from pulpie_cli.web.fetcher import Fetcher

_LISTED_AT_ONCE = 500
_EXPANDED_AT_ONCE = 100  # The most that /api/morechildren takes.
_MOST_EXPANSIONS = 9  # A client with no login is allowed about ten requests a minute.


def fetch(address: re.Match[str], fetcher: Fetcher, options: ExtractOptions) -> Resource:
    api = _Api(address, fetcher)
    listing = api.listing(address["comment"], 1 if options.no_comments else _LISTED_AT_ONCE)
    data = listing[0]["data"]["children"][0]["data"]
    # A link to one comment gives only that branch, so it must not pass for the whole thread.
    path = data["permalink"].text + (f"{address['comment']}/" if address["comment"] else "")
    url = api.origin + path if path.startswith("/") else address[0]
    comments, warning = _Comments(api), ""
    if not options.no_comments:
        comments.add(listing[1]["data"]["children"])
        warning = comments.expand(url)
    shown = data["crosspost_parent_list"][0] or data
    body = shown["selftext_html"].text + _gallery(shown)
    post = Post(data["author"].text, _date(data), body, points=_points(data))
    link = "" if data["is_self"] or data["is_gallery"] else data["url"].text
    link = urljoin(api.origin, link) if link.startswith("/r/") else link
    thread = Thread(url, data["title"].text, post, list(comments.found.values()), link)
    return thread_page(thread, options, "Reddit", warning)


class _Api:
    def __init__(self, address: re.Match[str], fetcher: Fetcher) -> None:
        # The user's cookies go only to the host that was named.
        self.origin = f"https://{'old' if address['host'] == 'old.' else 'www'}.reddit.com"
        self._id = address["id"]
        self._sort = parse_qs(urlsplit(address[0]).query).get("sort", [""])[0]
        self._fetcher = fetcher

    def listing(self, comment: str | None, limit: int = _LISTED_AT_ONCE) -> LooseJson:
        """The post, then its comments or the branch that starts at `comment`."""
        url = self._url(f"/comments/{self._id}.json", comment=comment, limit=limit)
        listing = get_json(url, self._fetcher)
        if listing[0]["data"]["children"][0]["kind"].text != "t3":
            raise unexpected_response_error(url)
        return listing

    def more(self, ids: Iterable[str]) -> LooseJson:
        """These comments and their replies, as a flat list."""
        asked = {"api_type": "json", "link_id": f"t3_{self._id}", "children": ",".join(ids)}
        answer = get_json(self._url("/api/morechildren.json", **asked), self._fetcher)["json"]
        if answer["errors"] or not answer["data"]:
            raise unexpected_response_error(f"{self.origin}/api/morechildren.json")
        return answer["data"]["things"]

    def _url(self, path: str, **query: object) -> str:
        # Without raw_json, every string comes escaped for HTML.
        query = {"raw_json": 1, "sort": self._sort, **query}
        return f"{self.origin}{path}?{urlencode({k: v for k, v in query.items() if v})}"


class _Comments:
    """The comments so far, and the stubs that stand for the rest."""

    def __init__(self, api: _Api) -> None:
        self._api = api
        self.found: dict[str, Post] = {}
        self._unloaded: list[str] = []
        self._cut_branches: deque[str] = deque()

    def add(self, things: LooseJson) -> None:
        waiting = list(things)[::-1]
        while waiting:
            thing = waiting.pop()
            kind, data = thing["kind"].text, thing["data"]
            if kind == "t1":
                self.found.setdefault(data["id"].text, _comment(data))
                waiting += list(data["replies"]["data"]["children"])[::-1]
            elif kind == "more" and data["count"]:
                self._unloaded += (child.text for child in data["children"])
            elif kind == "more":  # "Continue this thread": the branch is too deep for one listing.
                self._cut_branches.append(data["parent_id"].text.removeprefix("t1_"))

    def expand(self, url: str) -> str:
        """Replace stubs with their comments, one request at a time as the API demands."""
        failure = None
        try:
            for _ in range(_MOST_EXPANSIONS):
                if self._unloaded:
                    batch = self._unloaded[:_EXPANDED_AT_ONCE]
                    self.add(self._api.more(batch))
                    del self._unloaded[: len(batch)]
                elif self._cut_branches:
                    self.add(self._api.listing(self._cut_branches[0])[1]["data"]["children"])
                    self._cut_branches.popleft()
        except PulpieError as error:
            failure = error
        missed = len(set(self._unloaded) - self.found.keys()) + len(self._cut_branches)
        return missing_comments_warning(missed, url, failure) if missed else ""


def _comment(data: LooseJson) -> Post:
    body = "" if data["body"].text in GONE else data["body_html"].text
    id, parent = f"t1_{data['id'].text}", data["parent_id"].text
    return Post(data["author"].text, _date(data), body, id, parent, _points(data))


def _date(data: LooseJson) -> str:
    return iso_date(data["created_utc"].number)


def _points(data: LooseJson) -> int | None:
    return None if data["score_hidden"] or data["hide_score"] else data["score"].number


def _gallery(post: LooseJson) -> str:
    pictures = []
    for item in post["gallery_data"]["items"]:
        source = post["media_metadata"][item["media_id"].text]["s"]
        url, caption = source["u"].text or source["gif"].text, item["caption"].text
        pictures.append(f'<p><img src="{escape(url)}" alt="{escape(caption)}"></p>')
    return "".join(pictures)
