"""--detail, --no-links, --no-images, --dedupe and --explain, for each kind of document."""

import re

import pytest

from pulpie_cli.core.document import Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.compose import compose_document
from pulpie_cli.readers.postprocess import postprocess
from pulpie_cli.readers.registry import read

REPEATED = "Subscribe to hear about every tide."
HTML = (
    '<h1>Tides</h1><p>The <b>moon</b> <a href="https://a.example/">pulls</a>.</p>'
    '<p><a href="https://a.example/"><img src="https://a.example/m.png" alt="Moon"></a></p>'
    f"<p>{REPEATED}</p><pre>[a](b)</pre><p>{REPEATED}</p>"
)
PARTS = {
    "title": "# Tides",
    "linked": "The **moon** [pulls](https://a.example/).",
    "unlinked": "The **moon** pulls.",
    "plain": "The moon pulls.",
    "linked-image": "[![Moon](https://a.example/m.png)](https://a.example/)",
    "image": "![Moon](https://a.example/m.png)",
    "again": REPEATED,
    "fenced": "```\n[a](b)\n```",
    "alt": "Moon",
    "code": "[a](b)",
}


def join_parts(names):
    return "\n\n".join(PARTS[name] for name in names.split()) + "\n"


def as_page(html, include=Include.NOTHING, **options):
    return read(Resource("", html.encode(), "text/html"), ExtractOptions(**options), include)


def as_whole_page(html, **options):
    resource = Resource("", html.encode(), "text/html", is_all_content=True)
    return read(resource, ExtractOptions(**options))


def as_composed(html, **options):
    resource, options = Resource("", b""), ExtractOptions(**options)
    return postprocess(
        compose_document(html, resource, options), resource, options, Include.NOTHING
    )


def as_markdown(markdown, **options):
    return read(Resource("", markdown.encode(), "text/markdown"), ExtractOptions(**options))


def as_passed_through(html, **options):
    return as_markdown(as_composed(html).markdown, **options)


CONVERTERS = [as_whole_page, as_composed, as_passed_through]


@pytest.mark.parametrize("convert", CONVERTERS)
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "title linked linked-image again fenced again"),
        ({"no_links": True}, "title unlinked image again fenced again"),
        ({"no_images": True}, "title linked again fenced again"),
        ({"no_links": True, "no_images": True}, "title unlinked again fenced again"),
        ({"dedupe": True}, "title linked linked-image again fenced"),
        ({"detail": "minimal", "no_images": True}, "title plain again code again"),
    ],
)
def test_filters_give_the_same_result_for_every_kind_of_input(convert, options, expected):
    assert convert(HTML, **options).markdown == join_parts(expected)


@pytest.mark.parametrize("convert", CONVERTERS)
def test_structured_truncates_a_long_table(convert):
    rows = "".join(f"<tr><td>{n}<td>x" for n in range(23))
    html = f"<h1>Log</h1><table><tr><th>n<th>m{rows}</table><p>End</p>"
    assert convert(html, detail="structured").markdown.endswith(
        "| 19 | x |\n\n*3 more rows not shown; `--detail readable` gives all.*\n\nEnd\n"
    )
    assert "| 22 | x |" in convert(html).markdown


def test_dedupe_keeps_labels_and_short_answers():
    html = "<p>Yes.</p><p>This takes these parameters:</p><p><b>Example of the above</b></p>" * 2
    assert as_composed(html, dedupe=True) == as_composed(html)


MARKDOWN_CASES = {
    "references go with their links": ("[a][1] [b] [c]\n\n[1]: /x\n[b]: /y\n", "a b [c]\n"),
    "an image keeps its reference": ("![a][1] [b][1]\n\n[1]: /x\n", "![a][1] b\n\n[1]: /x\n"),
    "code and escapes stay": ("`[a](b)` \\[c](d)\n\n    [e](f)\n", None),
    "frontmatter stays": ("---\nsee: [a](b)\n---\nText\n", None),
    "footnotes stay": ("a[^1]\n\n[^1]: note\n", None),
    "HTML and autolinks": ('- <a href="/x">a</a> <https://b.example>\n', "- a https://b.example\n"),
    "a title and parentheses": ('> [a [b]](/c_(d) "e")\n', "> a [b]\n"),
}


@pytest.mark.parametrize("case", MARKDOWN_CASES)
def test_no_links_edits_a_markdown_file_in_place(case):
    markdown, expected = MARKDOWN_CASES[case]
    assert as_markdown(markdown, no_links=True).markdown == (expected or markdown)


PROSE = "The moon pulls on the sea, and the sea rises to meet it twice in every single day. " * 4
SITE = f"""<title>Tides</title><header><nav><a href="/">Homepage</a> <a href="/a">About</a></nav>
</header><div><div><article><h1>Tides</h1><p>First. {PROSE}</p><p class="x:y">Second. {PROSE}</p>
<p hidden>Secret</p><p>Third. {PROSE}</p></article></div>
<div><div class="card"><a href="/1">Harbour</a><p>3 m</p></div>
<div class="card"><a href="/2">Bay</a><p>4 m</p></div></div></div>
<script>var unseen</script><footer><p>Copyright</p></footer>"""
MARKS = ("Homepage", "First", "Secret", "Harbour", "unseen", "Copyright")


@pytest.mark.parametrize(
    ("detail", "expected"),
    [
        ("readable", "First"),
        ("structured", "First Harbour"),
        ("full", "Homepage First Harbour Copyright"),
        ("raw", " ".join(MARKS)),
    ],
)
def test_each_detail_keeps_more_of_a_page(detail, expected):
    markdown = as_page(SITE, detail=detail).markdown
    assert [mark for mark in MARKS if mark in markdown] == expected.split()


def test_raw_is_the_html_with_the_metadata_of_its_content():
    raw, usual = (as_page(SITE, Include.METADATA, detail=detail) for detail in ("raw", "readable"))
    assert raw.markdown == SITE + "\n"
    assert raw.metadata["excerpt"] == usual.metadata["excerpt"]
    assert raw.metadata["tokens"] > usual.metadata["tokens"]
    assert as_page(SITE, detail="raw", select="footer").markdown == (
        "<footer><p>Copyright</p></footer>\n"
    )
    assert as_composed(HTML, detail="raw").markdown == HTML + "\n"


def test_raw_works_on_a_page_that_needs_javascript():
    page = as_page('<div id="root"></div><script>\x1b</script>', Include.METADATA, detail="raw")
    assert page.markdown == '<div id="root"></div><script></script>\n'
    assert page.metadata["render_recommended"] is True


def explained_parts(verb, **options):
    """Return the selector and the first word of each part that was "Kept" or "Dropped"."""
    lines = "\n".join(as_page(SITE, Include.EXPLANATION, **options).explanation)
    return re.findall(rf"^{verb}: (.+)  \(.*\) “(\w+)", lines, re.MULTILINE)


def test_explain_gives_selectors_that_work_in_select_and_drop():
    kept, dropped = explained_parts("Kept"), explained_parts("Dropped")
    assert [word for _, word in kept] == ["Tides", "First", "Second", "Third"]
    assert [word for _, word in dropped] == ["Homepage", "Secret", "Harbour", "Copyright"]
    for selector, word in kept + dropped:
        html = as_page(SITE, detail="raw", select=selector).markdown
        assert re.sub("<[^>]*>", " ", html).split()[0].rstrip(".") == word
    assert "Second" not in as_page(SITE, drop=kept[2][0]).markdown


def test_explain_names_the_recipe_and_engine_and_leaves_the_markdown_unchanged():
    docs = '<meta name="generator" content="Docusaurus"><nav>Menu</nav>'
    docs += '<article><div class="theme-doc-markdown"><p>Text</p><p id="tip">Tip</p></div>'
    assert as_page(docs, Include.EXPLANATION, drop="#tip").explanation == (
        "Recipe: docusaurus",
        "Engine: builtin, not asked: the recipe names the content",
        "Kept: div.theme-doc-markdown  (2 words) “Text Tip”",
        "Dropped: nav  (1 word, outside the content) “Menu”",
        "Dropped: p#tip  (1 word, by --drop) “Tip”",
    )
    document = as_page(SITE, Include.EXPLANATION)
    assert document.explanation[:2] == ("Recipe: none", "Engine: builtin")
    assert document.markdown == as_page(SITE).markdown
