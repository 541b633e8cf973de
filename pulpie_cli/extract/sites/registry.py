"""The threads and comments in a page's own HTML.

Every page passes through here, so a site's module is imported only once a cheap test has hit.
"""

import importlib

from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.extract.content import remove
from pulpie_cli.extract.head import Head
from pulpie_cli.extract.options import ExtractOptions, keeps_whole_page
from pulpie_cli.html import selectors
from pulpie_cli.html.clean import clean_page
from pulpie_cli.html.parse import parse_html

# Each is a module of this package with `read(tree, head, options) -> Thread | None`, then the
# words that such a page has in its address or head, then its markup, which is slower to seek.
_PAGES = (
    ("discourse", ("discourse ",), "#data-preloaded, .crawler-post, .topic-post"),
    ("hacker_news", ("hacker news", "ycombinator"), "table.fatitem"),
    ("reddit", ("reddit", " : r/"), ".commentarea, shreddit-post[view-context=CommentsPage]"),
)
COMMENT_MARKS = ".comment, .js-comment, [id*='comment-'], [itemtype$='schema.org/Comment']"


def rewrite_thread(tree: LexborHTMLParser, head: Head, options: ExtractOptions) -> bool:
    """If the page is a thread of a known forum, leave just the thread in its body."""
    if keeps_whole_page(options) or options.no_recipes or tree.body is None:
        return False
    said = " ".join((head.generator, head.url, head.canonical, head.site_name, head.title)).lower()
    for name, words, markup in _PAGES:
        if any(word in said for word in words) and tree.css_first(markup):
            _drop(tree, options)
            reader = importlib.import_module(f"{__package__}.{name}")
            if thread := reader.read(tree, head, options):
                tree.body.inner_html = thread.html(options)
                return True
    return False


def take_comments(tree: LexborHTMLParser, head: Head, options: ExtractOptions) -> str:
    """Remove readers' comments from an article's page, and give them as a section of HTML."""
    if keeps_whole_page(options) or tree.css_first(COMMENT_MARKS) is None:
        return ""
    from pulpie_cli.extract.sites import blog_comments, thread

    _drop(tree, options)
    return thread.comments_html(
        blog_comments.take(tree, head, tree.css(COMMENT_MARKS)), options, head.url
    )


def append_comments(tree: LexborHTMLParser, comments: str, options: ExtractOptions) -> None:
    """Put what `take_comments` gave after the content."""
    if len(tree.tags("h1")) > 1:  # The article's sections are h1s, and this one is their peer.
        comments = comments.replace("h2>", "h1>", 2)
    section = parse_html(f"<div>{comments}", max_nesting=options.max_nesting, name="A comment")
    clean_page(section)
    if tree.body and section.body and section.body.first_child:
        tree.body.insert_child(section.body.first_child)


def _drop(tree: LexborHTMLParser, options: ExtractOptions) -> None:
    """Apply --drop while the page still has its own markup."""
    selectors.validate(options.drop, "--drop")
    remove(selectors.find(tree, options.drop))
