"""Hacker News items, from their HTML."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.extract.head import Head
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.sites.thread import Post, Thread
from pulpie_cli.html.dom import first_integer, select_attribute, select_html, select_text
from pulpie_cli.html.nodes import detach, limit_nesting

_TITLE = ".titleline > a, a.storylink, a.titlelink"
_PIXELS_A_LEVEL = 40


def read(tree: LexborHTMLParser, head: Head, options: ExtractOptions) -> Thread | None:
    item = tree.css_first("table.fatitem")
    if item is None:
        return None
    for control in tree.css("div.reply"):
        detach(control)
    choices = "".join(
        f"<li>{each.html}</li>" for each in limit_nesting(item.css("td.comment > div"))
    )
    body = select_html(item, ".toptext, .commtext") + (choices and f"<ul>{choices}</ul>")
    points = first_integer(select_text(item, ".subtext .score"))
    post = Post(select_text(item, ".hnuser"), _date(item), body, points=points)
    link = select_attribute(item, _TITLE, "href")
    title = select_text(item, _TITLE) or untitled(post.author)
    return Thread(head.url, title, post, _comments(tree), "" if "item?id=" in link else link)


def _comments(tree: LexborHTMLParser) -> list[Post]:
    """The rows are flat, and only an indent shows what each answers."""
    comments = []
    above: list[tuple[int, str]] = []
    for place, row in enumerate(limit_nesting(tree.css("tr.comtr"))):
        depth = _depth(row)
        while above and above[-1][0] >= depth:
            above.pop()
        author, body = select_text(row, ".hnuser"), select_html(row, ".commtext")
        comments.append(Post(author, _date(row), body, str(place), above[-1][1] if above else ""))
        above.append((depth, str(place)))
    return comments


def _depth(row: LexborNode) -> int:
    stated = first_integer(select_attribute(row, "td.ind", "indent"))
    return (
        stated
        or (first_integer(select_attribute(row, "td.ind img", "width")) or 0) // _PIXELS_A_LEVEL
    )


def _date(scope: LexborNode) -> str:
    return select_attribute(scope, ".age", "title") or select_text(scope, ".age")


def untitled(author: str) -> str:
    return f"Comment by {author}" if author else "Deleted item"
