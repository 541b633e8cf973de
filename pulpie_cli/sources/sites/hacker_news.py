"""Fetch a Hacker News item and its comments from its APIs.

The official API returns one item per request. So a long thread comes from the search index in one
request, and the official API is asked only for the item itself and for what the index lacks.
"""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from html import unescape

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.sites.hacker_news import fallback_title
from pulpie_cli.extract.sites.thread import DELETED_HTML, Post, Thread
from pulpie_cli.html.fragments import iso_date
from pulpie_cli.sources.sites.api import (
    get_json,
    missing_comments_warning,
    thread_page,
    unexpected_response_error,
)
from pulpie_cli.text.loose_json import LooseJson
from pulpie_cli.text.strings import format_count
from pulpie_cli.web.fetcher import Fetcher

_ITEM_URL = "https://hacker-news.firebaseio.com/v0/item/{}.json"
_SEARCH_INDEX_URL = "https://hn.algolia.com/api/v1/items/{}"
# Fetching this many one by one takes about a second, and gives them fresh and in rank order.
_MAX_COMMENTS_WITHOUT_INDEX = 40
_MAX_REQUESTS = 1000
_MAX_POLL_OPTIONS = 100

_CommentsById = dict[int, tuple[Post, list[int]]]
"""Comments by id, each with the ids of its replies."""


def fetch(url_match: re.Match[str], fetcher: Fetcher, options: ExtractOptions) -> Resource:
    url = f"https://news.ycombinator.com/item?id={url_match['id']}"
    item = get_json(_ITEM_URL.format(url_match["id"]), fetcher)
    if not item["id"]:  # The answer for an unknown item is `null`, with status 200.
        raise unexpected_response_error(_ITEM_URL.format(url_match["id"]))
    poll_options = _fetch_items(_ids(item["parts"])[:_MAX_POLL_OPTIONS], fetcher)
    body = DELETED_HTML if item["deleted"] else _text_html(item) + _poll_html(poll_options)
    post = Post(item["by"].text, iso_date(item["time"].number), body, points=item["score"].number)
    comments, warning = ([], "") if options.no_comments else _fetch_comments(item, url, fetcher)
    title = unescape(item["title"].text) or fallback_title(post.author)
    thread = Thread(url, title, post, comments, item["url"].text)
    return thread_page(thread, options, "Hacker News", warning)


def _fetch_comments(item: LooseJson, url: str, fetcher: Fetcher) -> tuple[list[Post], str]:
    """Return the comments and a warning, which may be "".

    They are fetched level by level, so that a limit or a failure loses only the deepest replies.
    """
    is_long = (item["descendants"].number or 0) > _MAX_COMMENTS_WITHOUT_INDEX
    known = _fetch_from_index(item, fetcher) if is_long else {}
    comments: list[Post] = []
    seen: set[int] = set()
    level, requests, missed, failure = _ids(item["kids"]), 0, 0, None
    while level := [item_id for item_id in dict.fromkeys(level) if item_id not in seen]:
        seen.update(level)
        wanted = [item_id for item_id in level if item_id not in known][: _MAX_REQUESTS - requests]
        if not failure:
            requests += len(wanted)
            try:
                known |= zip(wanted, map(_parse_item, _fetch_items(wanted, fetcher)), strict=True)
            except PulpieError as error:
                if not comments and not known:
                    raise
                failure = error
        found = [known[item_id] for item_id in level if item_id in known]
        missed += len(level) - len(found)
        comments += (comment for comment, _ in found)
        level = [reply for _, replies in found for reply in replies]
    return comments, missing_comments_warning(missed, url, failure) if missed else ""


def _fetch_items(ids: Sequence[int], fetcher: Fetcher) -> list[LooseJson]:
    with ThreadPoolExecutor(fetcher.options.connections) as pool:
        # The context tells the fetcher which page these requests belong to.
        urls = map(_ITEM_URL.format, ids)
        futures = [pool.submit(copy_context().run, get_json, url, fetcher) for url in urls]
        try:
            return [future.result() for future in futures]
        finally:
            pool.shutdown(cancel_futures=True)


def _parse_item(item: LooseJson) -> tuple[Post, list[int]]:
    """Return a comment from the official API, and the ids of its replies."""
    body = "" if item["deleted"] or item["dead"] else _text_html(item)
    date = iso_date(item["time"].number)
    comment = Post(item["by"].text, date, body, item["id"].text, item["parent"].text)
    return comment, _ids(item["kids"])


def _fetch_from_index(item: LooseJson, fetcher: Fetcher) -> _CommentsById:
    known: _CommentsById = {}
    with suppress(PulpieError):  # The official API has them all too, but is slower.
        stack = list(get_json(_SEARCH_INDEX_URL.format(item["id"].text), fetcher)["children"])
        while stack:
            child = stack.pop()
            author, date = child["author"].text, iso_date(child["created_at_i"].number)
            comment = Post(
                author, date, _text_html(child), child["id"].text, child["parent_id"].text
            )
            replies = sorted(reply["id"].number or 0 for reply in child["children"])
            known[child["id"].number or 0] = comment, replies
            stack += child["children"]
    return known


def _ids(array: LooseJson) -> list[int]:
    return [item.number for item in array if item.number]


def _text_html(item: LooseJson) -> str:
    """Return an item's text. The site writes a <p> before every paragraph but the first."""
    return item["text"].text and f"<p>{item['text'].text}"


def _poll_html(poll_options: Sequence[LooseJson]) -> str:
    items = (
        f"<li>{option['text'].text} ({format_count(option['score'].number or 0, 'point')})</li>"
        for option in poll_options
        if option["text"]
    )
    return f"<ul>{''.join(items)}</ul>" if poll_options else ""
