"""Reddit posts, from the HTML of the present design or the old one."""

from collections.abc import Callable
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.extract.head import Head
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.sites.thread import Post, Thread
from pulpie_cli.html.dom import first_integer, select_attribute, select_html, select_text
from pulpie_cli.html.nodes import ancestors, detach

_MOST_WRAPPERS = 8  # between a reply and the comment that holds it


def read(tree: LexborHTMLParser, head: Head, options: ExtractOptions) -> Thread | None:
    if node := tree.css_first("shreddit-post"):
        said = node.attrs.sget
        body = select_html(node, "[slot=text-body] .md")
        post = Post(
            said("author"), said("created-timestamp"), body, points=first_integer(said("score"))
        )
        link = "" if said("post-type") == "text" else said("content-href")
        comments = _comments(tree.css("shreddit-comment"), _present)
        return Thread(head.url, said("post-title"), post, comments, link)
    if node := tree.css_first("#siteTable .thing.link"):
        link = node.attrs.sget("data-url")
        comments = _comments(tree.css(".commentarea .thing.comment"), _old)
        title = select_text(node, "a.title")
        return Thread(head.url, title, _old(node), comments, "" if link[:1] == "/" else link)
    return None


def _comments(nodes: list[LexborNode], read_one: Callable[[LexborNode], Post]) -> list[Post]:
    """Last first, and each removed once read, so that no reply is taken for its parent's text."""
    ids = {node.mem_id for node in nodes}
    comments = []
    for node in reversed(nodes):
        around = (above.mem_id for above in ancestors(node, _MOST_WRAPPERS))
        parent = next((str(each) for each in around if each in ids), "")
        comment = replace(read_one(node), id=str(node.mem_id), parent=parent)
        comments.append(replace(comment, body="") if select_text(node, ".md") in GONE else comment)
        detach(node)
    return comments[::-1]


def _present(node: LexborNode) -> Post:
    said = node.attrs.sget
    date = said("created") or select_attribute(node, "time", "datetime")
    date = date or select_attribute(node, "faceplate-timeago", "ts")
    body = select_html(node, "[slot=comment]")
    return Post(said("author"), date, body, points=first_integer(said("score")))


def _old(node: LexborNode) -> Post:
    points = first_integer(select_attribute(node, ".score.unvoted", "title"))
    date = select_attribute(node, ".tagline time", "datetime")
    return Post(
        select_text(node, ".tagline .author"), date, select_html(node, ".md"), points=points
    )


GONE = ("[deleted]", "[removed]")
