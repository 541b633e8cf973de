"""Readers' comments under an article: WordPress, Blogger, Drupal, schema.org and their like.

An element is a comment only if it is marked as one and has both an author and a text.
"""

import re
from dataclasses import replace
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.extract.head import Head
from pulpie_cli.extract.sites.thread import Post
from pulpie_cli.html.dom import select_attribute
from pulpie_cli.html.nodes import (
    ancestors,
    attribute,
    classes,
    detach,
    limit_nesting,
    remove_children,
)
from pulpie_cli.text.strings import one_line

# On a forum the replies are the content, and answers stand between the comments.
_FORUM_KINDS = frozenset({"DiscussionForumPosting", "QAPage"})
_FORUM_MARKS = (
    "[itemtype$='/DiscussionForumPosting'], [itemtype$='/QAPage'],"
    " html#XF, [id^='post_message_']"  # XenForo and vBulletin
)
_TAGS = ("li", "div", "article", "section")
_NUMBERED = re.compile(r"(?:li-)?comment-\d+")
_NOT_COMMENTS = frozenset({"pingback", "trackback", "review"})

# Each in order of trust.
_TEXTS = (
    "[itemprop=text], [itemprop=commentText]",
    "[class*='comment-content'], [class*='comment-text'], .comment_text, .comment__text,"
    " .comment_content, .comment__content, .commenttext, .field--name-comment-body",
    "[class*='comment-body'], .comment_body, .comment__body",
)
_AUTHORS = (
    "[itemprop=author] [itemprop=name], [itemprop=creator] [itemprop=name], .fn",
    "[itemprop=author], [class*='author-name'], .comment-name, .username, cite.user",
    "[class*='comment-author'], [class*='comment_author'], .comment__author, .author, cite",
)
_BYLINE = ".fn, .comment-author, .comment-meta, .comment__author, [itemprop=author]"
_DATES = (
    "time, [itemprop=dateCreated], [itemprop=datePublished]",
    "[class*='comment-date'], [class*='comment-time'], .comment_date, .datetime, .date",
    "a[href*='#comment-']:not([class*=reply]), .commentmetadata a, a[href*='/comment/'][title]",
)
_ASIDES = ".says, .avatar, .screen-reader-text, button, form, script, style"
_TRIMMINGS = (
    ".reply, .comment-reply, .comment-reply-link, .comment-reply-login, .comment-edit-link,"
    " .comment-meta, .commentmetadata, .comment-author, .comment-actions, .comment-likes,"
    " .jetpack-comment-likes-widget-wrapper, .show-all-toggle"
)
_SAYS = re.compile(r"\s+(?:says|said|wrote)\W*$")
_YEAR = re.compile(r"\b\d{4}\b")
_LONGEST_NAME = 80
_SECTION = re.compile(r"comments(?:[-_](?:area|section|wrapper|container))?|wp-block-comments")
# A heading, a form and some pingbacks. With more, the "comments" may hold the article too.
_MOST_CHARS_AROUND = 1500
_REPLY_LISTS = frozenset({"children", "indented", "replies"})
_MOST_WRAPPERS = 8  # between a comment and what holds it, its replies or all the comments
# What turns out to be no comment stays, and is searched again for each that is around it.
_MOST_DEEP_MISSES = 20


class _Found(NamedTuple):
    comment: Post
    node: LexborNode
    around: list[LexborNode]
    """Its nearest ancestors."""


def take(tree: LexborHTMLParser, head: Head, candidates: list[LexborNode]) -> list[Post]:
    """The comments in page order. They and their section are removed from `tree`."""
    if _FORUM_KINDS.intersection(head.kinds) or tree.css_first(_FORUM_MARKS):
        return []
    # A selector list gives a node once for each part that it matches.
    marked = {node.mem_id: node for node in candidates if _is_marked(node)}
    holders_of_title = {above.mem_id for h1 in tree.css("h1")[:1] for above in ancestors(h1)}
    found = _emptied([node for key, node in marked.items() if key not in holders_of_title])
    comments = _nested(found, set(marked))
    sections = {each.mem_id: each for *_, around in found for each in around if _is_section(each)}
    for key, section in sections.items():
        if key not in holders_of_title and len(_said(section)) <= _MOST_CHARS_AROUND:
            detach(section)
    return comments


def _emptied(marked: list[LexborNode]) -> list[_Found]:
    """Last first, and each emptied once read, so that no reply is taken for its parent's text."""
    near_top = {node.mem_id for node in limit_nesting(marked)}
    found, deep_misses = [], 0
    for node in reversed(marked):
        is_deep = node.mem_id not in near_top
        if is_deep and deep_misses >= _MOST_DEEP_MISSES:
            continue
        if comment := _read(node):
            found.append(_Found(comment, node, list(ancestors(node, _MOST_WRAPPERS))))
            remove_children(node)
        else:
            deep_misses += is_deep
    return found[::-1]


def _is_marked(node: LexborNode) -> bool:
    names = classes(node)
    if node.tag not in _TAGS or not _NOT_COMMENTS.isdisjoint(names):
        return False
    is_named = "comment" in names or "js-comment" in names or _NUMBERED.fullmatch(node.id or "")
    return bool(is_named) or attribute(node, "itemtype").endswith("/Comment")


def _is_section(node: LexborNode) -> bool:
    names = f"{attribute(node, 'id')} {attribute(node, 'class')}".split()
    return node.tag != "body" and any(map(_SECTION.fullmatch, names))


def _read(node: LexborNode) -> Post | None:
    copy = node.clone()
    for aside in copy.css(_ASIDES):
        detach(aside)
    # Each part is removed once found, so that a date or a name in the text stays there.
    if text := _text(copy):
        detach(text)
    if date := _first(copy, _DATES):
        detach(date)
    author = _first(copy, _AUTHORS) or (_opening_words(copy) if text and date else None)
    name = _SAYS.sub("", _said(author)) if author else ""
    if author is None or not 0 < len(name) <= _LONGEST_NAME:
        return None
    detach(author)
    body = text or copy
    for part in body.css(_TRIMMINGS):
        detach(part)
    if not (text or copy.css_first("p")) or not (body.text().strip() or body.css_first("img")):
        return None
    return Post(name, _when(date) if date else "", body.inner_html or "", str(node.mem_id))


def _text(comment: LexborNode) -> LexborNode | None:
    """The innermost element that is named for the text, unless it has the byline too."""
    text = _first(comment, _TEXTS)
    text = (text and _first(text, _TEXTS)) or text
    return None if text and _first(text, (_BYLINE,)) else text


def _first(scope: LexborNode, selectors: tuple[str, ...]) -> LexborNode | None:
    found = (node for each in selectors for node in scope.css(each))
    return next((node for node in found if node.mem_id != scope.mem_id and _said(node)), None)


def _opening_words(comment: LexborNode) -> LexborNode | None:
    nodes = comment.traverse(include_text=True, skip_empty=True)
    return next((node for node in nodes if node.is_text_node and _said(node)), None)


def _said(node: LexborNode) -> str:
    return one_line(attribute(node, "content") or node.text() or attribute(node, "datetime"))


def _when(date: LexborNode) -> str:
    """Where the text is "a year ago", an attribute has the date."""
    title = attribute(date, "title")
    stated = select_attribute(date, "[datetime]", "datetime")
    return stated or (title if _YEAR.search(title) else _said(date))


def _nested(found: list[_Found], marked: set[int]) -> list[Post]:
    """A comment owns the item that it opens, and a list of replies that follows it."""
    owners: dict[int, str] = {}
    comments = []
    for comment, node, around in found:
        parent = next((owners[each.mem_id] for each in around if each.mem_id in owners), "")
        comments.append(replace(comment, parent=parent))
        owned = [node]
        for above in around:
            if above.mem_id in owners or above.tag in ("ol", "ul"):
                break
            if above.tag == "li" or above.mem_id in marked:
                owned.append(above)
        owned += filter(None, [_replies_after(each) for each in owned])
        owners |= {each.mem_id: comment.id for each in owned}
    return comments


def _replies_after(node: LexborNode) -> LexborNode | None:
    after = node.next
    while after is not None and not after.is_element_node:
        after = after.next
    is_replies = after and not _REPLY_LISTS.isdisjoint(classes(after))
    return after if is_replies else None
