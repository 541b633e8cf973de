"""Anyone's Markdown: frontmatter, links, sections, windows, queries and the output formats."""

import csv
import io
import json
from itertools import pairwise
from typing import get_args

import yaml
from lxml import etree

from pulpie_cli.commands.get import Page
from pulpie_cli.core.document import Resource
from pulpie_cli.formats.options import FormatName, FormatOptions
from pulpie_cli.formats.table import format_for
from pulpie_cli.formats.window import Window
from pulpie_cli.library import frontmatter
from pulpie_cli.library.body import divided, markdown_body
from pulpie_cli.search.excerpts import excerpt_of
from pulpie_cli.search.outline import outline, part_of
from pulpie_cli.text import scan
from pulpie_cli.text.strings import strip_controls
from scripts.fuzz.checks import URL, converted, is_clean
from scripts.fuzz.mutations import splicing
from scripts.fuzz.target import FIXTURES, Case, files

_FORMATS: tuple[FormatName, ...] = get_args(FormatName)
_WORDS = (
    *("\n", "\n\n", "\n# ", "\n### ", "\n```\n", "\n~~~py\n", "\n- ", "\n1. ", "\n> ", "\n    "),
    *("\n---\n", "\n===\n", "\n| a | b |\n| - | -: |\n", "|", "*", "**", "_", "~~", "`", "$", "$$"),
    *("[", "](", ")", "![a](<b c>)", "[^1]", "\n[^1]: ", "\n[a]: /b\n", "[a]", "<br>", "<!--"),
    *('\n<a id="x"></a>\n', "&#27;", "&#13;", "&#xFFFE;", "<http://a>", ": ", '"', "\\", "\\x1b"),
    "--flag",
)
_SEEDS = [
    *files(FIXTURES, "pdf/*.md"),
    *files(FIXTURES, "documents/sources/*.md"),
    b'---\ntitle: "Tides"\nsource: "https://example.com/"\ntags: [a, b]\n---\n\n# T\n\n[a](b)\n',
]


def _passed_through(body: bytes, choice: int) -> None:
    converted(Resource(URL, body, "text/markdown"), choice)


def _frontmatter(body: bytes, _: int) -> None:
    text = body.decode(errors="replace")
    frontmatter.split(text)
    fields = {"title": text[:40], "generator": frontmatter.GENERATOR}
    again = frontmatter.split(frontmatter.join(fields, "Body\n"))
    assert (again.fields, again.body) == (fields, "Body\n"), "frontmatter does not come back"
    replaced = frontmatter.split(frontmatter.join(fields, "Body\n", replacing=text))
    assert replaced.body == "Body\n", "a user's keys leak into the body"


def _links(body: bytes, _: int) -> None:
    text = _text(body)
    for links in (list(scan.any_links(text)), list(scan.rendered_links(text))):
        assert all(one.end <= other.start for one, other in pairwise(links)), "links overlap"
        assert divided(text, links).text == text
    markdown_body(text, URL).urls  # noqa: B018
    list(scan.rendered_headings(text))


def _windows(body: bytes, choice: int) -> None:
    text, most = _text(body), 1 + choice * 4
    offset: int | None = max(len(text) - 20 * most, 0)
    while offset is not None:
        excerpt = excerpt_of(text, Window(max_chars=most, offset=offset))
        assert len(excerpt.markdown) <= most, "a window overflows"
        assert excerpt.next_offset is None or excerpt.next_offset > offset, "a window is stuck"
        offset = excerpt.next_offset
    for heading in outline(text)[:3]:
        part_of(text, heading.lstrip("# "), outline=bool(choice % 2))


def _query(body: bytes, choice: int) -> None:
    text, most = _text(body), 1 + choice * 4
    excerpt = excerpt_of(
        text, Window(query=text[:20] + text[-20:], max_chars=most, max_tokens=most)
    )
    assert len(excerpt.markdown) <= most, "an answer overflows"


def _formats(body: bytes, choice: int) -> None:
    document = converted(Resource(URL, body, "text/markdown"), 0)
    page = Page(URL, URL, document.title, document.markdown, None, document.metadata, (), 0, 0, ())
    name = _FORMATS[choice % len(_FORMATS)]
    window = Window(max_tokens=1 + choice)
    output = "".join(format_for(FormatOptions(format=name, frontmatter=True), window).whole([page]))
    is_clean(output)
    if name in ("xml", "tei"):
        etree.fromstring(output.encode(), etree.XMLParser(huge_tree=True))
    elif name in ("json", "chunks"):
        assert all(map(json.loads, output.splitlines()))
    elif name == "csv":
        header, row = csv.reader(io.StringIO(output))
        assert len(header) == len(row)
    else:
        assert yaml.safe_load(output.partition("\n---\n")[0])["source"] == URL


def _text(body: bytes) -> str:
    return strip_controls(body.decode(errors="replace"))


CASES = [
    Case(check, _SEEDS, splicing(_WORDS, _SEEDS))
    for check in (_passed_through, _frontmatter, _links, _windows, _query, _formats)
]
