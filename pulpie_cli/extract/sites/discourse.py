"""Extract a Discourse topic from the HTML served to crawlers, a saved page or its JSON."""

from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.sites.thread import Post, Thread
from pulpie_cli.extract.title import declared_title
from pulpie_cli.html.dom import select_attribute, select_text
from pulpie_cli.html.fragments import iso_date, link_html, parse_fragment
from pulpie_cli.html.nodes import attribute, detach, limit_nesting
from pulpie_cli.text.loose_json import LooseJson

_MS_PER_SECOND = 1000
_SMALL_ACTION = 3  # The post_type of "closed this topic" and the like.
# Avatars, an image's size and file name, and the links on headings.
_DECORATION_SELECTOR = "img.avatar, .lightbox .meta, a.anchor"


def extract_thread(
    tree: LexborHTMLParser, head: PageHead, options: ExtractOptions
) -> Thread | None:
    # The preloaded JSON has the reply structure, but is stale if the browser has navigated since.
    posts = [_parse_browser_post(node) for node in limit_nesting(tree.css(".topic-post"))]
    if not posts and (topic := _preloaded_topic(tree))["post_stream"]["posts"][0]:
        return thread_from_json(head.url, topic, topic["post_stream"]["posts"], options)
    posts = posts or [
        _parse_crawler_post(node) for node in limit_nesting(tree.css(".crawler-post"))
    ]
    if not (posts := [post for post in posts if post.body.strip()]):
        return None
    title = select_text(tree, "#topic-title h1 a") or declared_title(head)
    return Thread(head.url, title, posts[0], posts[1:])


def _preloaded_topic(tree: LexborHTMLParser) -> LooseJson:
    node = tree.css_first("#data-preloaded")
    store = (
        LooseJson.parse(node.attrs.sget("data-preloaded") or node.text()) if node else LooseJson()
    )
    names = store.value if isinstance(store.value, dict) else ()
    topics = (name for name in names if name.removeprefix("topic_").isdecimal())
    return LooseJson.parse(store[next(topics, "")].text)


def _parse_crawler_post(node: LexborNode) -> Post:
    author = select_text(node, ".creator [itemprop=name]")
    return Post(
        author,
        select_attribute(node, "time", "datetime"),
        _clean_post_html(node.css_first(".post")),
    )


def _parse_browser_post(node: LexborNode) -> Post:
    author = select_attribute(node, ".names [data-user-card]", "data-user-card")
    unix_ms = LooseJson.parse(select_attribute(node, ".post-date [data-time]", "data-time")).number
    date = iso_date(unix_ms and unix_ms // _MS_PER_SECOND)
    return Post(author, date, _clean_post_html(node.css_first(".cooked")))


def thread_from_json(
    url: str, topic: LooseJson, posts: Iterable[LooseJson], options: ExtractOptions
) -> Thread:
    """Build a thread from the API's JSON. `posts` must not be empty."""
    first, *rest = sorted(posts, key=lambda post: post["post_number"].number or 0)
    replies = (post for post in rest if post["post_type"].number != _SMALL_ACTION)
    comments = (
        [] if options.no_comments else [_post_from_json(post, url, options) for post in replies]
    )
    return Thread(url, topic["title"].text, _post_from_json(first, url, options), comments)


def _post_from_json(post: LooseJson, url: str, options: ExtractOptions) -> Post:
    is_deleted = post["deleted_at"] or post["user_deleted"] or post["hidden"]
    cooked = "" if is_deleted else post["cooked"].text
    return Post(
        post["username"].text,
        post["created_at"].text,
        _clean_post_html(parse_fragment(cooked, max_nesting=options.max_nesting, name=url)),
        post["post_number"].text,
        post["reply_to_post_number"].text,
    )


def _clean_post_html(cooked: LexborNode | None) -> str:
    """Return a post's HTML without what the forum added to it."""
    if cooked is None:
        return ""
    for node in cooked.css(_DECORATION_SELECTOR):
        detach(node)
    # The author wrote only a URL, so a preview becomes a link. A preview of code is kept.
    for preview in reversed(limit_nesting(cooked.css("aside.onebox"))):
        url = attribute(preview, "data-onebox-src") or select_attribute(preview, "a[href]", "href")
        if url and preview.css_first("pre") is None:
            preview.inner_html = f"<p>{link_html(url, select_text(preview, 'h3, h4'))}</p>"
    return cooked.inner_html or ""
