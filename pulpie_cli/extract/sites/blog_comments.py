"""Extract the comments under an article: WordPress, Blogger, Drupal, schema.org and the like.

An element is a comment only if it is marked as one and has both an author and a text.
"""

import re
from dataclasses import replace
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.extract.head import PageHead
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
_FORUM_SCHEMA_TYPES = frozenset({"DiscussionForumPosting", "QAPage"})
_FORUM_SELECTOR = (
    "[itemtype$='/DiscussionForumPosting'], [itemtype$='/QAPage'],"
    " html#XF, [id^='post_message_']"  # XenForo and vBulletin
)
_COMMENT_TAGS = ("li", "div", "article", "section")
_COMMENT_ID = re.compile(r"(?:li-)?comment-\d+")
_NON_COMMENT_CLASSES = frozenset({"pingback", "trackback", "review"})

# In each tuple, the most reliable selector comes first.
_TEXT_SELECTORS = (
    "[itemprop=text], [itemprop=commentText]",
    "[class*='comment-content'], [class*='comment-text'], .comment_text, .comment__text,"
    " .comment_content, .comment__content, .commenttext, .field--name-comment-body",
    "[class*='comment-body'], .comment_body, .comment__body",
)
_AUTHOR_SELECTORS = (
    "[itemprop=author] [itemprop=name], [itemprop=creator] [itemprop=name], .fn",
    "[itemprop=author], [class*='author-name'], .comment-name, .username, cite.user",
    "[class*='comment-author'], [class*='comment_author'], .comment__author, .author, cite",
)
_BYLINE_SELECTOR = ".fn, .comment-author, .comment-meta, .comment__author, [itemprop=author]"
_DATE_SELECTORS = (
    "time, [itemprop=dateCreated], [itemprop=datePublished]",
    "[class*='comment-date'], [class*='comment-time'], .comment_date, .datetime, .date",
    "a[href*='#comment-']:not([class*=reply]), .commentmetadata a, a[href*='/comment/'][title]",
)
_NOISE_SELECTOR = ".says, .avatar, .screen-reader-text, button, form, script, style"
_CONTROLS_SELECTOR = (
    ".reply, .comment-reply, .comment-reply-link, .comment-reply-login, .comment-edit-link,"
    " .comment-meta, .commentmetadata, .comment-author, .comment-actions, .comment-likes,"
    " .jetpack-comment-likes-widget-wrapper, .show-all-toggle"
)
_SAYS_SUFFIX = re.compile(r"\s+(?:says|said|wrote)\W*$")
_YEAR = re.compile(r"\b\d{4}\b")
_MAX_NAME_CHARS = 80
_SECTION_NAME = re.compile(r"comments(?:[-_](?:area|section|wrapper|container))?|wp-block-comments")
# Enough for a heading, a form and some pingbacks. A larger section may hold the article too.
_MAX_SECTION_LEFTOVER_CHARS = 1500
_REPLY_LIST_CLASSES = frozenset({"children", "indented", "replies"})
_MAX_WRAPPERS = 8  # Elements between a comment and its parent comment or its section.
# A candidate that is no comment stays in the tree, and is searched again for each one around it.
_MAX_DEEP_MISSES = 20


class _FoundComment(NamedTuple):
    comment: Post
    node: LexborNode
    wrappers: list[LexborNode]
    """Its nearest ancestors."""


def take_comments(
    tree: LexborHTMLParser, head: PageHead, candidates: list[LexborNode]
) -> list[Post]:
    """Return the comments among `candidates` in page order, and remove their section."""
    # A selector list gives a node once for each part that it matches.
    marked = {node.mem_id: node for node in candidates if _is_marked_as_comment(node)}
    if not marked or _is_forum(tree, head):
        return []
    title_ancestors = {ancestor.mem_id for h1 in tree.tags("h1")[:1] for ancestor in ancestors(h1)}
    found = _parse_and_empty([node for key, node in marked.items() if key not in title_ancestors])
    comments = _assign_parents(found, set(marked))
    sections = {
        each.mem_id: each
        for *_, wrappers in found
        for each in wrappers
        if _is_comment_section(each)
    }
    for key, section in sections.items():
        if key not in title_ancestors and len(_text_of(section)) <= _MAX_SECTION_LEFTOVER_CHARS:
            detach(section)
    return comments


def _is_forum(tree: LexborHTMLParser, head: PageHead) -> bool:
    is_declared = not _FORUM_SCHEMA_TYPES.isdisjoint(head.declared_types)
    return is_declared or tree.css_first(_FORUM_SELECTOR) is not None


def _parse_and_empty(marked: list[LexborNode]) -> list[_FoundComment]:
    """Parse the comments and empty their elements.

    The last goes first, so that a reply is not mistaken for part of its parent's text.
    """
    near_top = {node.mem_id for node in limit_nesting(marked)}
    found, deep_misses = [], 0
    for node in reversed(marked):
        is_deep = node.mem_id not in near_top
        if is_deep and deep_misses >= _MAX_DEEP_MISSES:
            continue
        if comment := _parse_comment(node):
            found.append(_FoundComment(comment, node, list(ancestors(node, _MAX_WRAPPERS))))
            remove_children(node)
        else:
            deep_misses += is_deep
    return found[::-1]


def _is_marked_as_comment(node: LexborNode) -> bool:
    names = classes(node)
    if node.tag not in _COMMENT_TAGS or not _NON_COMMENT_CLASSES.isdisjoint(names):
        return False
    is_named = "comment" in names or "js-comment" in names or _COMMENT_ID.fullmatch(node.id or "")
    return bool(is_named) or attribute(node, "itemtype").endswith("/Comment")


def _is_comment_section(node: LexborNode) -> bool:
    names = f"{attribute(node, 'id')} {attribute(node, 'class')}".split()
    return node.tag != "body" and any(map(_SECTION_NAME.fullmatch, names))


def _parse_comment(node: LexborNode) -> Post | None:
    """Parse a copy of `node`. Return None if it lacks an author or a text."""
    copy = node.clone()
    for noise in copy.css(_NOISE_SELECTOR):
        detach(noise)
    # Each part is removed once found, so that a date or a name in the text stays there.
    if text := _find_text(copy):
        detach(text)
    if date := _first_with_text(copy, _DATE_SELECTORS):
        detach(date)
    author = _first_with_text(copy, _AUTHOR_SELECTORS) or (
        _first_text_node(copy) if text and date else None
    )
    name = _SAYS_SUFFIX.sub("", _text_of(author)) if author else ""
    if author is None or not 0 < len(name) <= _MAX_NAME_CHARS:
        return None
    detach(author)
    body = text or copy
    for part in body.css(_CONTROLS_SELECTOR):
        detach(part)
    if not (text or copy.css_first("p")) or not (body.text().strip() or body.css_first("img")):
        return None
    return Post(name, _date_text(date) if date else "", body.inner_html or "", str(node.mem_id))


def _find_text(comment: LexborNode) -> LexborNode | None:
    """Return the innermost element marked as the text, unless it holds the byline too."""
    text = _first_with_text(comment, _TEXT_SELECTORS)
    text = (text and _first_with_text(text, _TEXT_SELECTORS)) or text
    return None if text and _first_with_text(text, (_BYLINE_SELECTOR,)) else text


def _first_with_text(scope: LexborNode, selectors: tuple[str, ...]) -> LexborNode | None:
    """Return the first descendant with text that matches, trying `selectors` in order."""
    found = (node for each in selectors for node in scope.css(each))
    return next((node for node in found if node.mem_id != scope.mem_id and _text_of(node)), None)


def _first_text_node(comment: LexborNode) -> LexborNode | None:
    nodes = comment.traverse(include_text=True, skip_empty=True)
    return next((node for node in nodes if node.is_text_node and _text_of(node)), None)


def _text_of(node: LexborNode) -> str:
    return one_line(attribute(node, "content") or node.text() or attribute(node, "datetime"))


def _date_text(date: LexborNode) -> str:
    """Return the date, from an attribute if possible, since the text may be "a year ago"."""
    title = attribute(date, "title")
    timestamp = select_attribute(date, "[datetime]", "datetime")
    return timestamp or (title if _YEAR.search(title) else _text_of(date))


def _assign_parents(found: list[_FoundComment], marked: set[int]) -> list[Post]:
    """Return the comments with their `parent` set.

    A comment's replies are inside it, inside the item that it opens, or in a list that follows it.
    """
    owners: dict[int, str] = {}
    comments = []
    for comment, node, wrappers in found:
        parent = next((owners[each.mem_id] for each in wrappers if each.mem_id in owners), "")
        comments.append(replace(comment, parent=parent))
        owned = [node]
        for ancestor in wrappers:
            if ancestor.mem_id in owners or ancestor.tag in ("ol", "ul"):
                break
            if ancestor.tag == "li" or ancestor.mem_id in marked:
                owned.append(ancestor)
        owned += filter(None, [_following_reply_list(each) for each in owned])
        owners |= {each.mem_id: comment.id for each in owned}
    return comments


def _following_reply_list(node: LexborNode) -> LexborNode | None:
    sibling = node.next
    while sibling is not None and not sibling.is_element_node:
        sibling = sibling.next
    is_replies = sibling and not _REPLY_LIST_CLASSES.isdisjoint(classes(sibling))
    return sibling if is_replies else None
