"""Extract a Hacker News item and its comments from its HTML."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.sites.thread import Post, Thread
from pulpie_cli.html.dom import first_integer, select_attribute, select_html, select_text
from pulpie_cli.html.nodes import detach, limit_nesting

_TITLE_SELECTOR = ".titleline > a, a.storylink, a.titlelink"
_PIXELS_PER_LEVEL = 40


def extract_thread(
    tree: LexborHTMLParser, head: PageHead, options: ExtractOptions
) -> Thread | None:
    item = tree.css_first("table.fatitem")
    if item is None:
        return None
    for control in tree.css("div.reply"):
        detach(control)
    poll_options = "".join(
        f"<li>{option.html}</li>" for option in limit_nesting(item.css("td.comment > div"))
    )
    body = select_html(item, ".toptext, .commtext") + (poll_options and f"<ul>{poll_options}</ul>")
    points = first_integer(select_text(item, ".subtext .score"))
    post = Post(select_text(item, ".hnuser"), _post_date(item), body, points=points)
    link = select_attribute(item, _TITLE_SELECTOR, "href")
    title = select_text(item, _TITLE_SELECTOR) or fallback_title(post.author)
    return Thread(head.url, title, post, _parse_comments(tree), "" if "item?id=" in link else link)


def _parse_comments(tree: LexborHTMLParser) -> list[Post]:
    """Parse the comment rows. They are flat, and only a row's indent shows its parent."""
    comments = []
    parents: list[tuple[int, str]] = []
    for index, row in enumerate(limit_nesting(tree.css("tr.comtr"))):
        depth = _row_depth(row)
        while parents and parents[-1][0] >= depth:
            parents.pop()
        author, body = select_text(row, ".hnuser"), select_html(row, ".commtext")
        comments.append(
            Post(author, _post_date(row), body, str(index), parents[-1][1] if parents else "")
        )
        parents.append((depth, str(index)))
    return comments


def _row_depth(row: LexborNode) -> int:
    indent = first_integer(select_attribute(row, "td.ind", "indent"))
    return (
        indent
        or (first_integer(select_attribute(row, "td.ind img", "width")) or 0) // _PIXELS_PER_LEVEL
    )


def _post_date(scope: LexborNode) -> str:
    return select_attribute(scope, ".age", "title") or select_text(scope, ".age")


def fallback_title(author: str) -> str:
    """Return the title for an item that has none: a comment, or a deleted item."""
    return f"Comment by {author}" if author else "Deleted item"
