"""A post and its comments, from whichever site, and the one way in which they are written."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.fragments import byline_html, isolate_html, link_html
from pulpie_cli.text.strings import counted

# Markdown readers give up on lists much deeper. Past this, a reply names whom it answers.
_DEEPEST_REPLY = 9
DELETED = "<p>[deleted]</p>"


@dataclass(frozen=True, slots=True)
class Post:
    author: str
    date: str
    """ISO 8601 where the site gives it."""
    body: str
    """The site's HTML. Empty for a comment that was deleted."""
    id: str = ""
    parent: str = ""
    """The id of an earlier comment; anything else puts this one at the top level."""
    points: int | None = None

    def html(
        self, options: ExtractOptions, url: str, *, top_heading: int, answers: str = ""
    ) -> str:
        points = "" if self.points is None else counted(self.points, "point")
        line = byline_html(
            self.author, self.date, points, answers and f"in reply to {escape(answers)}"
        )
        return line + isolate_html(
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
    """What the post is about, if that is another page."""

    def html(self, options: ExtractOptions) -> str:
        subject = f"<p>{link_html(self.link)}</p>" if self.link else ""
        post = self.post.html(options, self.url, top_heading=2)
        comments = comments_html(self.comments, options, self.url)
        return f"<h1>{escape(self.title)}</h1>{subject}{post}{comments}"


def comments_html(comments: Sequence[Post], options: ExtractOptions, url: str) -> str:
    """Nested lists, so that what a comment quotes cannot be taken for a reply to it."""
    replies = {} if options.no_comments else _replies_by_parent(comments)
    if not replies:
        return ""
    written, open_lists = ["<h2>Comments</h2>"], 0
    waiting = [(place, 0, "") for place in replies[None]]
    while waiting:
        place, depth, answers = waiting.pop()
        comment, level = comments[place], min(depth, _DEEPEST_REPLY) + 1
        if level > open_lists:
            written.append("<ul><li>")
        else:
            written.append("</li></ul>" * (open_lists - level) + "</li><li>")
        open_lists = level
        text = comment.html(options, url, top_heading=3, answers=answers)
        written.append(text if comment.body.strip() else DELETED)
        answers = comment.author if depth >= _DEEPEST_REPLY else ""
        waiting += [(reply, depth + 1, answers) for reply in replies.get(place, ())]
    return "".join(written) + "</li></ul>" * open_lists


def _replies_by_parent(comments: Sequence[Post]) -> dict[int | None, list[int]]:
    """Places in `comments`, last first. A deleted comment stays only to hold its replies."""
    places: dict[str, int] = {}
    parents = []
    for place, comment in enumerate(comments):
        parents.append(places.get(comment.parent) if comment.parent else None)
        places[comment.id] = place
    replies: dict[int | None, list[int]] = defaultdict(list)
    for place in reversed(range(len(comments))):
        if comments[place].body.strip() or place in replies:
            replies[parents[place]].append(place)
    return replies
