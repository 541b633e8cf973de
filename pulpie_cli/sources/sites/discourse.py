"""Discourse topics, from the forum's API."""

import re
from urllib.parse import quote, urlencode

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.sites.discourse import thread_of
from pulpie_cli.sources.sites.api import (
    get_json,
    missing_comments_warning,
    thread_page,
    unexpected_response_error,
)
from pulpie_cli.text.loose_json import LooseJson
from pulpie_cli.web.fetcher import Fetcher

_POSTS_AT_ONCE = 20
_MOST_REQUESTS = 100  # Half of what a forum allows one address in a minute, by default.


def fetch(address: re.Match[str], fetcher: Fetcher, options: ExtractOptions) -> Resource:
    api = f"{address['forum']}/t/{address['id']}"
    topic = get_json(f"{api}.json", fetcher)
    posts = {post["id"].text: post for post in topic["post_stream"]["posts"]}
    if not posts:
        raise unexpected_response_error(f"{api}.json")
    url = f"{address['forum']}/t/{quote(topic['slug'].text or 'topic', '%')}/{address['id']}"
    warning = "" if options.no_comments else _add_the_rest(posts, topic, api, fetcher)
    return thread_page(thread_of(url, topic, posts.values(), options), options, "", warning)


def _add_the_rest(posts: dict[str, LooseJson], topic: LooseJson, api: str, fetcher: Fetcher) -> str:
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
                raise unexpected_response_error(f"{api}/posts.json")
            posts |= {post["id"].text: post for post in more["posts"]}
            asked += len(batch)
    except PulpieError as error:
        failure = error
    # A topic of many thousand posts comes with no ids.
    missed = len(wanted) - asked if stream else (topic["posts_count"].number or 0) - len(posts)
    return missing_comments_warning(missed, api, failure) if missed > 0 else ""
