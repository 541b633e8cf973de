"""A post and its comments, from any site, and the HTML that they are written as."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.fragments import byline_html, isolate_html, link_html
from pulpie_cli.text.strings import format_count

# Markdown parsers give up on much deeper lists. A deeper reply names its parent's author.
_MAX_REPLY_DEPTH = 9
DELETED_HTML = "<p>[deleted]</p>"


@dataclass(frozen=True, slots=True)
class Post:
    """The post that opens a thread, or a comment."""

    author: str
    date: str
    """ISO 8601 where the site gives it."""
    body: str
    """The site's HTML. Empty for a comment that was deleted."""
    id: str = ""
    parent: str = ""
    """The id of an earlier comment; anything else puts this one at the top level."""
    points: int | None = None

    def to_html(
        self, options: ExtractOptions, url: str, *, top_heading: int, reply_to: str = ""
    ) -> str:
        points = "" if self.points is None else format_count(self.points, "point")
        byline = byline_html(
            self.author, self.date, points, reply_to and f"in reply to {escape(reply_to)}"
        )
        return byline + isolate_html(
            self.body,
            max_nesting=options.max_nesting,
            name=url or "A post",
            top_heading=top_heading,
        )


@dataclass(frozen=True, slots=True)
class Thread:
    url: str
    title: str
    post: Post
    comments: Sequence[Post]
    link: str = ""
    """The URL that the post is about, if it is about another page."""

    def to_html(self, options: ExtractOptions) -> str:
        subject = f"<p>{link_html(self.link)}</p>" if self.link else ""
        post = self.post.to_html(options, self.url, top_heading=2)
        comments = comments_html(self.comments, options, self.url)
        return f"<h1>{escape(self.title)}</h1>{subject}{post}{comments}"


def comments_html(comments: Sequence[Post], options: ExtractOptions, url: str) -> str:
    """Return the comments section, or "" if there is none.

    Replies are nested lists, so that a comment's quotations cannot be mistaken for replies.
    """
    replies = {} if options.no_comments else _replies_by_parent(comments)
    if not replies:
        return ""
    parts, open_lists = ["<h2>Comments</h2>"], 0
    stack = [(index, 0, "") for index in replies[None]]
    while stack:
        index, depth, reply_to = stack.pop()
        comment, level = comments[index], min(depth, _MAX_REPLY_DEPTH) + 1
        if level > open_lists:
            parts.append("<ul><li>")
        else:
            parts.append("</li></ul>" * (open_lists - level) + "</li><li>")
        open_lists = level
        text = comment.to_html(options, url, top_heading=3, reply_to=reply_to)
        parts.append(text if comment.body.strip() else DELETED_HTML)
        reply_to = comment.author if depth >= _MAX_REPLY_DEPTH else ""
        stack += [(reply, depth + 1, reply_to) for reply in replies.get(index, ())]
    return "".join(parts) + "</li></ul>" * open_lists


def _replies_by_parent(comments: Sequence[Post]) -> dict[int | None, list[int]]:
    """Return the indexes of each comment's replies, last first, with the top level under None.

    A deleted comment is kept only if it has replies.
    """
    indexes_by_id: dict[str, int] = {}
    parents = []
    for index, comment in enumerate(comments):
        parents.append(indexes_by_id.get(comment.parent) if comment.parent else None)
        indexes_by_id[comment.id] = index
    replies: dict[int | None, list[int]] = defaultdict(list)
    for index in reversed(range(len(comments))):
        if comments[index].body.strip() or index in replies:
            replies[parents[index]].append(index)
    return replies
