"""Extract a Reddit post and its comments from the HTML of the current design or the old one."""

from collections.abc import Callable
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.sites.thread import Post, Thread
from pulpie_cli.html.dom import first_integer, select_attribute, select_html, select_text
from pulpie_cli.html.nodes import ancestors, detach

DELETED_MARKERS = ("[deleted]", "[removed]")
"""What Reddit shows as the text of a deleted comment."""

_MAX_WRAPPERS = 8  # Elements between a reply and its parent comment.


def extract_thread(
    tree: LexborHTMLParser, head: PageHead, options: ExtractOptions
) -> Thread | None:
    if node := tree.css_first("shreddit-post"):
        attribute = node.attrs.sget
        body = select_html(node, "[slot=text-body] .md")
        post = Post(
            attribute("author"),
            attribute("created-timestamp"),
            body,
            points=first_integer(attribute("score")),
        )
        link = "" if attribute("post-type") == "text" else attribute("content-href")
        comments = _parse_comments(tree.css("shreddit-comment"), _parse_current_design)
        return Thread(head.url, attribute("post-title"), post, comments, link)
    if node := tree.css_first("#siteTable .thing.link"):
        link = node.attrs.sget("data-url")
        comments = _parse_comments(tree.css(".commentarea .thing.comment"), _parse_old_design)
        title = select_text(node, "a.title")
        return Thread(
            head.url, title, _parse_old_design(node), comments, "" if link[:1] == "/" else link
        )
    return None


def _parse_comments(
    nodes: list[LexborNode], parse_post: Callable[[LexborNode], Post]
) -> list[Post]:
    """Parse the comments and remove their elements.

    The last goes first, so that a reply is not mistaken for part of its parent's text.
    """
    ids = {node.mem_id for node in nodes}
    comments = []
    for node in reversed(nodes):
        wrapper_ids = (ancestor.mem_id for ancestor in ancestors(node, _MAX_WRAPPERS))
        parent = next((str(each) for each in wrapper_ids if each in ids), "")
        comment = replace(parse_post(node), id=str(node.mem_id), parent=parent)
        comments.append(
            replace(comment, body="") if select_text(node, ".md") in DELETED_MARKERS else comment
        )
        detach(node)
    return comments[::-1]


def _parse_current_design(node: LexborNode) -> Post:
    attribute = node.attrs.sget
    date = attribute("created") or select_attribute(node, "time", "datetime")
    date = date or select_attribute(node, "faceplate-timeago", "ts")
    body = select_html(node, "[slot=comment]")
    return Post(attribute("author"), date, body, points=first_integer(attribute("score")))


def _parse_old_design(node: LexborNode) -> Post:
    points = first_integer(select_attribute(node, ".score.unvoted", "title"))
    date = select_attribute(node, ".tagline time", "datetime")
    return Post(
        select_text(node, ".tagline .author"), date, select_html(node, ".md"), points=points
    )
