"""Recognize a forum thread, or readers' comments, in a page's own HTML.

Every page passes through here, so a site's module is imported only after a cheap check matches.
"""

import importlib

from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.extract.content import remove_nodes
from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.options import ExtractOptions, keeps_whole_page
from pulpie_cli.html import selectors
from pulpie_cli.html.clean import clean_fragment
from pulpie_cli.html.parse import parse_html

# Each row has a module of this package with `extract_thread(tree, head, options)`, the keywords in
# such a page's URL or head, and a selector for its markup, which is slower to check.
_FORUMS = (
    ("discourse", ("discourse ",), "#data-preloaded, .crawler-post, .topic-post"),
    ("hacker_news", ("hacker news", "ycombinator"), "table.fatitem"),
    ("reddit", ("reddit", " : r/"), ".commentarea, shreddit-post[view-context=CommentsPage]"),
)
# The substring test spares most elements the two tests of their class names, which cost more.
_COMMENT_SELECTOR = (
    "[class*=comment]:is(.comment, .js-comment), [id*='comment-'], [itemtype$='schema.org/Comment']"
)
_COMMENT_WORD = b"omment"  # In the source of any page that has a match, and far quicker to find.


def rewrite_thread(tree: LexborHTMLParser, head: PageHead, options: ExtractOptions) -> bool:
    """Replace the body of a known forum's page with just its thread. Return whether it did."""
    if keeps_whole_page(options) or options.no_recipes or tree.body is None:
        return False
    identity = " ".join(
        (head.generator, head.url, head.canonical, head.site_name, head.title)
    ).lower()
    for name, keywords, selector in _FORUMS:
        if any(keyword in identity for keyword in keywords) and tree.css_first(selector):
            _apply_drop(tree, options)
            site = importlib.import_module(f"{__package__}.{name}")
            if thread := site.extract_thread(tree, head, options):
                tree.body.inner_html = thread.to_html(options)
                return True
    return False


def take_comments(tree: LexborHTMLParser, head: PageHead, options: ExtractOptions) -> str:
    """Remove readers' comments from an article's page, and return them as a section of HTML."""
    if keeps_whole_page(options) or _COMMENT_WORD not in (tree.raw_html or b""):
        return ""
    if not (candidates := tree.css(_COMMENT_SELECTOR)):
        return ""
    from pulpie_cli.extract.sites import blog_comments, thread

    if options.drop:
        _apply_drop(tree, options)
        candidates = tree.css(_COMMENT_SELECTOR)
    comments = blog_comments.take_comments(tree, head, candidates)
    return thread.comments_html(comments, options, head.url)


def append_comments(tree: LexborHTMLParser, comments: str, options: ExtractOptions) -> None:
    """Append the section that `take_comments` returned to the extracted content."""
    if len(tree.tags("h1")) > 1:  # The article's sections are h1s, so this heading must be one too.
        comments = comments.replace("h2>", "h1>", 2)
    section = parse_html(f"<div>{comments}", max_nesting=options.max_nesting, name="A comment")
    clean_fragment(section)
    if tree.body and section.body and section.body.first_child:
        tree.body.insert_child(section.body.first_child)


def _apply_drop(tree: LexborHTMLParser, options: ExtractOptions) -> None:
    """Apply --drop while the page still has its own markup."""
    selectors.validate(options.drop, "--drop")
    remove_nodes(selectors.find(tree, options.drop))
