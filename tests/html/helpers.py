"""Render HTML for tests, and parse the Markdown back as a CommonMark parser with GFM would."""

from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.html.clean import clean_page
from pulpie_cli.html.css.visibility import mark_hidden
from pulpie_cli.html.parse import finish_loading, parse_page
from pulpie_cli.html.render import render_markdown

PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
BASE_URL = "https://example.com/docs/page.html"


def render_page(html, *, title="Title", base_url=BASE_URL):
    tree = parse_page(f"<!doctype html><body>{html}", max_nesting=100_000, name="It")
    finish_loading(tree)
    mark_hidden(tree)
    clean_page(tree)
    return render_markdown(tree.body, base_url=base_url, title=title)


def render_body(html):
    """Return the Markdown below the title."""
    return render_page(f"<h1>Title</h1>{html}").markdown.removeprefix("# Title\n").strip("\n")


@dataclass
class ParsedMarkdown:
    text: str
    code: list = field(default_factory=list)
    tables: list = field(default_factory=list)
    headings: list = field(default_factory=list)
    links: list = field(default_factory=list)
    images: list = field(default_factory=list)


def read_back(markdown):
    tree = LexborHTMLParser(PARSER.render(markdown))

    def text(node):
        return " ".join(node.text().split())

    def language(code):
        return code.attributes.get("class", "").removeprefix("language-")

    return ParsedMarkdown(
        text=text(tree.body),
        code=[(language(code), code.text().removesuffix("\n")) for code in tree.css("pre > code")],
        tables=[
            [[text(cell) for cell in row.css("th, td")] for row in table.css("tr")]
            for table in tree.css("table")
        ],
        headings=[[int(node.tag[1]), text(node)] for node in tree.css("h1, h2, h3, h4, h5, h6")],
        links=[node.attributes["href"] for node in tree.css("a[href]")],
        images=[node.attributes["src"] for node in tree.css("img")],
    )
