"""Hacker News items, from its API.

The official API gives one item a request. So a long thread comes from the search index, in one,
and the official API is asked only for the item itself and for what the index lacks.
"""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from html import unescape

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.sites.hacker_news import untitled
from pulpie_cli.extract.sites.thread import DELETED, Post, Thread
from pulpie_cli.html.fragments import iso_date
from pulpie_cli.sources.sites.api import (
    get_json,
    missing_comments_warning,
    thread_page,
    unexpected_response_error,
)
from pulpie_cli.text.loose_json import LooseJson
from pulpie_cli.text.strings import counted
from pulpie_cli.web.fetcher import Fetcher

_ITEM = "https://hacker-news.firebaseio.com/v0/item/{}.json"
_INDEXED_TREE = "https://hn.algolia.com/api/v1/items/{}"
# Up to this many comments cost about a second one by one, and are then fresh and in rank order.
_FEW_COMMENTS = 40
_MOST_REQUESTS = 1000
_MOST_POLL_OPTIONS = 100

Known = dict[int, tuple[Post, list[int]]]
"""Comments by id, each with the ids of its replies."""


def fetch(address: re.Match[str], fetcher: Fetcher, options: ExtractOptions) -> Resource:
    url = f"https://news.ycombinator.com/item?id={address['id']}"
    item = get_json(_ITEM.format(address["id"]), fetcher)
    if not item["id"]:  # The answer for an unknown item is `null`, with status 200.
        raise unexpected_response_error(_ITEM.format(address["id"]))
    choices = _items(_ids(item["parts"])[:_MOST_POLL_OPTIONS], fetcher)
    body = DELETED if item["deleted"] else _text(item) + _poll(choices)
    post = Post(item["by"].text, iso_date(item["time"].number), body, points=item["score"].number)
    comments, warning = ([], "") if options.no_comments else _comments(item, url, fetcher)
    title = unescape(item["title"].text) or untitled(post.author)
    thread = Thread(url, title, post, comments, item["url"].text)
    return thread_page(thread, options, "Hacker News", warning)


def _comments(item: LooseJson, url: str, fetcher: Fetcher) -> tuple[list[Post], str]:
    """Level by level, so that what a limit or a failure costs is the deepest replies."""
    known = _indexed(item, fetcher) if (item["descendants"].number or 0) > _FEW_COMMENTS else {}
    comments: list[Post] = []
    seen: set[int] = set()
    level, requests, missed, failure = _ids(item["kids"]), 0, 0, None
    while level := [each for each in dict.fromkeys(level) if each not in seen]:
        seen.update(level)
        wanted = [each for each in level if each not in known][: _MOST_REQUESTS - requests]
        if not failure:
            requests += len(wanted)
            try:
                known |= zip(wanted, map(_official, _items(wanted, fetcher)), strict=True)
            except PulpieError as error:
                if not comments and not known:
                    raise
                failure = error
        found = [known[each] for each in level if each in known]
        missed += len(level) - len(found)
        comments += (comment for comment, _ in found)
        level = [reply for _, replies in found for reply in replies]
    return comments, missing_comments_warning(missed, url, failure) if missed else ""


def _items(ids: Sequence[int], fetcher: Fetcher) -> list[LooseJson]:
    with ThreadPoolExecutor(fetcher.options.connections) as pool:
        return list(pool.map(lambda each: get_json(_ITEM.format(each), fetcher), ids))


def _official(item: LooseJson) -> tuple[Post, list[int]]:
    body = "" if item["deleted"] or item["dead"] else _text(item)
    date = iso_date(item["time"].number)
    comment = Post(item["by"].text, date, body, item["id"].text, item["parent"].text)
    return comment, _ids(item["kids"])


def _indexed(item: LooseJson, fetcher: Fetcher) -> Known:
    known: Known = {}
    with suppress(PulpieError):  # The official API has it all too, only slower.
        waiting = list(get_json(_INDEXED_TREE.format(item["id"].text), fetcher)["children"])
        while waiting:
            each = waiting.pop()
            author, date = each["author"].text, iso_date(each["created_at_i"].number)
            comment = Post(author, date, _text(each), each["id"].text, each["parent_id"].text)
            replies = sorted(reply["id"].number or 0 for reply in each["children"])
            known[each["id"].number or 0] = comment, replies
            waiting += each["children"]
    return known


def _ids(listed: LooseJson) -> list[int]:
    return [each.number for each in listed if each.number]


def _text(item: LooseJson) -> str:
    """The site opens every paragraph but the first."""
    return item["text"].text and f"<p>{item['text'].text}"


def _poll(choices: Sequence[LooseJson]) -> str:
    items = (
        f"<li>{choice['text'].text} ({counted(choice['score'].number or 0, 'point')})</li>"
        for choice in choices
        if choice["text"]
    )
    return f"<ul>{''.join(items)}</ul>" if choices else ""
