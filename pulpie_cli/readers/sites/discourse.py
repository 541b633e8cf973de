"""Discourse topics, from the forum's API."""

import re
from collections.abc import Iterable
from urllib.parse import quote, urlencode

from selectolax.lexbor import LexborNode

from pulpie_cli.document import Resource
from pulpie_cli.errors import PulpieError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.markdown.nesting import shallow
from pulpie_cli.markdown.nodes import attribute
from pulpie_cli.markdown.tidy.edits import detach
from pulpie_cli.readers.common.fragments import link, parsed_body
from pulpie_cli.readers.common.loose_json import Json
from pulpie_cli.readers.sites.api import get_json, left_out, unexpected
from pulpie_cli.readers.sites.nodes import attribute_of, text_of
from pulpie_cli.readers.sites.thread import Post, Thread
from pulpie_cli.web.fetcher import Fetcher

_POSTS_AT_ONCE = 20
_MOST_REQUESTS = 100  # Half of what a forum allows one address in a minute, by default.
_SMALL_ACTION = 3  # The post_type of "closed this topic" and the like.
# Avatars, a picture's size and file name, and the links on headings.
_TRIMMINGS = "img.avatar, .lightbox .meta, a.anchor"


def fetch(address: re.Match[str], fetcher: Fetcher, options: ExtractOptions) -> Resource:
    api = f"{address['forum']}/t/{address['id']}"
    topic = get_json(f"{api}.json", fetcher)
    posts = {post["id"].text: post for post in topic["post_stream"]["posts"]}
    if not posts:
        raise unexpected(f"{api}.json")
    url = f"{address['forum']}/t/{quote(topic['slug'].text or 'topic', '%')}/{address['id']}"
    warning = "" if options.no_comments else _add_the_rest(posts, topic, api, fetcher)
    return thread_of(url, topic, posts.values(), options).resource(options, "", warning)


def _add_the_rest(posts: dict[str, Json], topic: Json, api: str, fetcher: Fetcher) -> str:
    """A topic comes with its first posts and the ids of all. Gives a warning, or nothing."""
    stream = [each.text for each in topic["post_stream"]["stream"]]
    wanted = [each for each in stream if each not in posts]
    allowed = wanted[: _MOST_REQUESTS * _POSTS_AT_ONCE]
    failure, asked = None, 0
    try:
        while batch := allowed[asked : asked + _POSTS_AT_ONCE]:
            query = urlencode([("post_ids[]", each) for each in batch])
            more = get_json(f"{api}/posts.json?{query}", fetcher)["post_stream"]
            if not more:
                raise unexpected(f"{api}/posts.json")
            posts |= {post["id"].text: post for post in more["posts"]}
            asked += len(batch)
    except PulpieError as error:
        failure = error
    # A topic of many thousand posts comes with no ids.
    missed = len(wanted) - asked if stream else (topic["posts_count"].number or 0) - len(posts)
    return left_out(missed, api, failure) if missed > 0 else ""


def thread_of(url: str, topic: Json, posts: Iterable[Json], options: ExtractOptions) -> Thread:
    """`posts` are not empty."""
    first, *rest = sorted(posts, key=lambda post: post["post_number"].number or 0)
    replies = (post for post in rest if post["post_type"].number != _SMALL_ACTION)
    comments = [] if options.no_comments else [_post(post, url, options) for post in replies]
    return Thread(url, topic["title"].text, _post(first, url, options), comments)


def _post(post: Json, url: str, options: ExtractOptions) -> Post:
    is_gone = post["deleted_at"] or post["user_deleted"] or post["hidden"]
    cooked = "" if is_gone else post["cooked"].text
    return Post(
        post["username"].text,
        post["created_at"].text,
        trimmed(parsed_body(cooked, options, url)),
        post["post_number"].text,
        post["reply_to_post_number"].text,
    )


def trimmed(cooked: LexborNode | None) -> str:
    """The HTML of a post, less what the forum has added to it."""
    if cooked is None:
        return ""
    for node in cooked.css(_TRIMMINGS):
        detach(node)
    # The author wrote only an address. A preview of code is what they meant to show.
    for preview in reversed(shallow(cooked.css("aside.onebox"))):
        url = attribute(preview, "data-onebox-src") or attribute_of(preview, "a[href]", "href")
        if url and preview.css_first("pre") is None:
            preview.inner_html = f"<p>{link(url, text_of(preview, 'h3, h4'))}</p>"
    return cooked.inner_html or ""
