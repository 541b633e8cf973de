"""Fuzz untrusted Markdown: frontmatter, links, sections, windows, queries and output formats."""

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
from pulpie_cli.formats.registry import create_formatter
from pulpie_cli.formats.window import Window
from pulpie_cli.library import frontmatter
from pulpie_cli.pipeline.body import body_from_markdown, split_at_links
from pulpie_cli.search.excerpts import select_excerpt
from pulpie_cli.search.outline import list_headings, select_section
from pulpie_cli.text import scan
from pulpie_cli.text.frontmatter import parse_frontmatter
from pulpie_cli.text.strings import strip_controls
from scripts.fuzz.checks import URL, assert_no_controls, check_conversion
from scripts.fuzz.harness import FIXTURES, FuzzCase, read_files
from scripts.fuzz.mutations import splice_mutator

_FORMATS: tuple[FormatName, ...] = get_args(FormatName)
_WORDS = (
    *("\n", "\n\n", "\n# ", "\n### ", "\n```\n", "\n~~~py\n", "\n- ", "\n1. ", "\n> ", "\n    "),
    *("\n---\n", "\n===\n", "\n| a | b |\n| - | -: |\n", "|", "*", "**", "_", "~~", "`", "$", "$$"),
    *("[", "](", ")", "![a](<b c>)", "[^1]", "\n[^1]: ", "\n[a]: /b\n", "[a]", "<br>", "<!--"),
    *('\n<a id="x"></a>\n', "&#27;", "&#13;", "&#xFFFE;", "<http://a>", ": ", '"', "\\", "\\x1b"),
    "--flag",
)
_SEEDS = [
    *read_files(FIXTURES, "pdf/*.md"),
    *read_files(FIXTURES, "documents/sources/*.md"),
    b'---\ntitle: "Tides"\nsource: "https://example.com/"\ntags: [a, b]\n---\n\n# T\n\n[a](b)\n',
]


def _check_passthrough(body: bytes, choice: int) -> None:
    check_conversion(Resource(URL, body, "text/markdown"), choice)


def _check_frontmatter(body: bytes, _: int) -> None:
    text = body.decode(errors="replace")
    parse_frontmatter(text)
    fields = {"title": text[:40], "generator": frontmatter.GENERATOR}
    parsed = parse_frontmatter(frontmatter.format_frontmatter(fields, "Body\n"))
    assert (parsed.fields, parsed.body) == (fields, "Body\n"), "frontmatter does not come back"
    replaced = parse_frontmatter(frontmatter.format_frontmatter(fields, "Body\n", replacing=text))
    assert replaced.body == "Body\n", "a user's keys leak into the body"


def _check_links(body: bytes, _: int) -> None:
    text = _text(body)
    for links in (list(scan.parse_links(text)), list(scan.scan_rendered_links(text))):
        assert all(one.end <= other.start for one, other in pairwise(links)), "links overlap"
        assert split_at_links(text, links).text == text
    body_from_markdown(text, URL).urls  # noqa: B018
    list(scan.scan_rendered_headings(text))


def _check_windows(body: bytes, choice: int) -> None:
    text, limit = _text(body), 1 + choice * 4
    offset: int | None = max(len(text) - 20 * limit, 0)
    while offset is not None:
        excerpt = select_excerpt(text, Window(max_chars=limit, offset=offset))
        assert len(excerpt.markdown) <= limit, "a window overflows"
        assert excerpt.next_offset is None or excerpt.next_offset > offset, "a window is stuck"
        offset = excerpt.next_offset
    for heading in list_headings(text)[:3]:
        select_section(text, heading.lstrip("# "), outline=bool(choice % 2))


def _check_query(body: bytes, choice: int) -> None:
    text, limit = _text(body), 1 + choice * 4
    excerpt = select_excerpt(
        text, Window(query=text[:20] + text[-20:], max_chars=limit, max_tokens=limit)
    )
    assert len(excerpt.markdown) <= limit, "an answer overflows"


def _check_formats(body: bytes, choice: int) -> None:
    document = check_conversion(Resource(URL, body, "text/markdown"), 0)
    page = Page(URL, URL, document.title, document.markdown, None, document.metadata, (), 0, 0, ())
    name = _FORMATS[choice % len(_FORMATS)]
    window = Window(max_tokens=1 + choice)
    output = "".join(
        create_formatter(FormatOptions(format=name, frontmatter=True), window).format_pages([page])
    )
    assert_no_controls(output)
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
    FuzzCase(check, _SEEDS, splice_mutator(_WORDS, _SEEDS))
    for check in (
        _check_passthrough,
        _check_frontmatter,
        _check_links,
        _check_windows,
        _check_query,
        _check_formats,
    )
]
