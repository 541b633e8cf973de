"""Fetch a Discourse topic from its forum's API."""

import re
from urllib.parse import quote, urlencode

from pulpie_cli.core.document import Resource
from pulpie_cli.core.errors import PulpieError
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.sites.discourse import thread_from_json
from pulpie_cli.sources.sites.api import (
    get_json,
    missing_comments_warning,
    thread_page,
    unexpected_response_error,
)
from pulpie_cli.text.loose_json import LooseJson
from pulpie_cli.web.fetcher import Fetcher

_POSTS_PER_REQUEST = 20
_MAX_REQUESTS = 100  # Half of what a forum allows one address in a minute, by default.


def fetch(url_match: re.Match[str], fetcher: Fetcher, options: ExtractOptions) -> Resource:
    api_url = f"{url_match['forum']}/t/{url_match['id']}"
    topic = get_json(f"{api_url}.json", fetcher)
    posts = {post["id"].text: post for post in topic["post_stream"]["posts"]}
    if not posts:
        raise unexpected_response_error(f"{api_url}.json")
    url = f"{url_match['forum']}/t/{quote(topic['slug'].text or 'topic', '%')}/{url_match['id']}"
    warning = "" if options.no_comments else _fetch_remaining_posts(posts, topic, api_url, fetcher)
    return thread_page(thread_from_json(url, topic, posts.values(), options), options, "", warning)


def _fetch_remaining_posts(
    posts: dict[str, LooseJson], topic: LooseJson, api_url: str, fetcher: Fetcher
) -> str:
    """Add to `posts` those that `topic` lists only by id. Return a warning, or ""."""
    stream = [post_id.text for post_id in topic["post_stream"]["stream"]]
    wanted = [post_id for post_id in stream if post_id not in posts]
    allowed = wanted[: _MAX_REQUESTS * _POSTS_PER_REQUEST]
    failure, requested = None, 0
    try:
        while batch := allowed[requested : requested + _POSTS_PER_REQUEST]:
            query = urlencode([("post_ids[]", post_id) for post_id in batch])
            more = get_json(f"{api_url}/posts.json?{query}", fetcher)["post_stream"]
            if not more:
                raise unexpected_response_error(f"{api_url}/posts.json")
            posts |= {post["id"].text: post for post in more["posts"]}
            requested += len(batch)
    except PulpieError as error:
        failure = error
    # A topic of many thousand posts comes with no ids.
    missed = len(wanted) - requested if stream else (topic["posts_count"].number or 0) - len(posts)
    return missing_comments_warning(missed, api_url, failure) if missed > 0 else ""
