"""A page's anchors: which are saved and where, and what reading one of them gives."""

import json
import random
import re

import pytest

from pulpie_cli.core.document import Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.pipeline.body import body_from_document
from pulpie_cli.readers.registry import read
from pulpie_cli.search.outline import select_section
from pulpie_cli.search.passages import split_passages
from pulpie_cli.text.anchors import remove_anchors
from pulpie_cli.text.blocks import markdown_to_text
from pulpie_cli.text.layout import Layout
from pulpie_cli.text.parser import extended_parser
from tests.loopback import page

URL = "https://example.com/page"


def convert(html):
    """Return a page as `get` prints it and as it is saved."""
    resource = Resource(URL, f"<!doctype html><title>T</title>{html}".encode(), "text/html")
    options = ExtractOptions(detail="full")
    saved = body_from_document(read(resource, options, Include.BODY), resource)
    return read(resource, options).markdown, saved.text


def shorten(markdown):
    return re.sub(r'<a id="([^"]*)"></a>', r"{\1}", markdown).rstrip("\n")


def save_body(html):
    """Return what is saved below the title, with each anchor as `{id}`."""
    return shorten(convert(f"<h1>T</h1>{html}")[1].removeprefix("# T\n\n"))


TABLE = "<table id=t><tr><th>K<th>V<tr id=r1><td>a<td>1<tr><td>b<td><a name=r2></a>2</table>"
KEPT = {
    "a paragraph": ("<p id=x><b>One</b> two", "{x}**One** two"),
    "a span in a sentence": ("<p>One <span id=x>two</span>", "{x}One two"),
    "inside code": ("<p><code><a name=x></a>f</code>", "{x}`f`"),
    "a named link, before its text": ("<p>One</p><a name=x></a><hr><p>Two", "One\n\n---\n\n{x}Two"),
    "at the end of an unclosed paragraph": ("<p>One <a name=x></a><p>Two", "One\n\n{x}Two"),
    "a permalink, after its text": ("<p>One <a id=x href=#x>¶</a><p>Two", "{x}One\n\nTwo"),
    "at the end of the page": ("<p>One</p><a name=x></a><div id=modal></div>", "{x}One"),
    "a paragraph with breaks": ("<p id=x>One<br>two", "{x}One\\\ntwo"),
    "list items": ("<ol><li id=x>a<ul><li id=y>b</ul><li>c</ol>", "1. {x}a\n   - {y}b\n2. c"),
    "a whole list": ("<ul id=x><li>a<li>b</ul>", "{x}\n\n- a\n- b"),
    "a task": ("<ul><li id=x><input type=checkbox disabled> a</ul>", "- [ ] {x}a"),
    "a definition": (
        "<dl><dt>a<dd id=x>1</dd><div id=y><dt>b<dd>2</div></dl>",
        "- **a**\n\n  {x}1\n\n- {y}**b**\n\n  2",
    ),
    "a table and its rows": (
        TABLE,
        "{t}\n\n| K | V |\n| --- | --- |\n| {r1}a | 1 |\n| {r2}b | 2 |",
    ),
    "a cell that spans rows": (
        "<table><tr><th>K<th>V<tr><td id=x rowspan=2>a<td>1<tr><td>2</table>",
        "| K | V |\n| --- | --- |\n| {x}a | 1 |\n| a | 2 |",
    ),
    "a code block": ("<div id=x><pre>a</pre></div>", "{x}\n\n```\na\n```"),
    "inside a code block": (
        "<pre>val <a name=VALmap id=VALmap>map</a></pre>",
        "{VALmap}\n\n```\nval map\n```",
    ),
    "code that opens an item": ("<ul><li><pre id=x>a</pre></ul>", "- {x}\n  ```\n  a\n  ```"),
    "a displayed formula": (
        "<p id=x><script type='math/tex; mode=display'>a</script>",
        "{x}\n\n$$\na\n$$",
    ),
    "a formula in a paragraph": (
        "<p>So <span id=x><script type='math/tex; mode=display'>a</script></span> holds",
        "So\n\n{x}\n\n$$\na\n$$\n\nholds",
    ),
    "a heading in a quote": ("<blockquote><h2 id=x>A</h2></blockquote>", "> {x}\n> ## A"),
    "the first of two with one id": ("<p id=x>a<p id=x>b", "{x}a\n\nb"),
    "an id with markup in it": ("<p id='a|[b]`\"'>c", "{a&#124;&#91;b&#93;&#96;&quot;}c"),
    "a hash that is only a target": ("<a id=a3f4e5d6c7></a><p>a", "{a3f4e5d6c7}a"),
    "a generated id that the page links to": (
        "<p id=3f4e5d6c>a <a href=#3f4e5d6c>here</a>",
        f"{{3f4e5d6c}}a [here]({URL}#3f4e5d6c)",
    ),
    "a generated id with a permalink": ("<p id=3f4e5d6c>a <a href=#3f4e5d6c>¶</a>", "{3f4e5d6c}a"),
    "a heading's only id": ("<h2 id=3f4e5d6c>A</h2>", "{3f4e5d6c}\n## A"),
    "a line of a split listing": (
        "<pre>a</pre><pre>  <a name=x>b</a></pre><pre id=y>c</pre>",
        "{x}{y}\n\n```\na\n  b\nc\n```",
    ),
    "the only section": (
        "<div id=x><h2>Usage</h2><p>At some length.</div>",
        "{x}\n## Usage\n\nAt some length.",
    ),
}
LEFT_OUT = {
    "line numbers": "<pre><span id=s-1>a</span>\n<span id=s-2>b</span></pre>",
    "the number of one line": "<pre><a id=__codelineno-0-1></a><span id=cb1-1>a</span></pre>",
    "ids from frameworks": "<p id=':r1:'>a<p id=radix-7>b<p id=mwAQ>c<p id=ember12>d",
    "a UUID": "<p id=block-0b9c2f1e-77aa-4c1d-9e0f-5a6b7c8d9e0f>a",
    "a heading's second, generated id": "<h2 id=a><span id=edit-a-id31>A</span></h2>",
    "a form's label": "<p><label id=x>Name</label>",
    "footnotes": "<p>a<sup id=r><a href=#n>1</a></sup><ol><li id=n>The note. <a href=#r>↩</a></ol>",
    "a wrapper below the title": "<div id=x><h2>One</h2><p>Some text.<h2>Two</h2><p>More.</div>",
}


@pytest.mark.parametrize("case", KEPT)
def test_an_anchor_is_saved_with_the_text_that_it_leads_to(case):
    html, expected = KEPT[case]
    assert save_body(html) == expected


@pytest.mark.parametrize("case", LEFT_OUT)
def test_ids_that_nothing_would_link_to_are_left_out(case):
    printed, saved = convert(f"<h1>T</h1>{LEFT_OUT[case]}")
    assert saved == printed


def test_the_title_keeps_the_id_of_its_section_and_not_those_of_wrappers():
    _, saved = convert(
        "<body id=b><div id=app><section id=main-content><main id=m><div id=os-module>"
        "<section id=module-os><h1>The os module</h1><p>Text."
    )
    assert shorten(saved) == "{module-os}{os-module}\n# The os module\n\nText."


ENTRIES = (
    "<h1>T</h1><a name=one></a><p><b>PRAGMA one</b><p id=about>About one.<pre>one()</pre>"
    "<p id=two>Two.<p>More on two.<hr><p>Other."
    "<ul id=list><li>a<ul><li id=item>b<ul><li>c</ul><li>d</ul><li>e</ul>"
    f"{TABLE}<blockquote><p>Said.<p id=said>And said.</blockquote><p id=last>Last.<h2>Next</h2>"
)
HEADER = "| K | V |\n| --- | --- |\n"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("one", "{one}**PRAGMA one**\n\n{about}About one.\n\n```\none()\n```"),
        ("two", "{two}Two.\n\nMore on two."),
        ("list", "{list}\n\n- a\n  - {item}b\n    - c\n  - d\n- e"),
        ("item", "- {item}b\n  - c"),
        ("r2", HEADER + "| {r2}b | 2 |"),
        ("said", "{said}And said."),
        ("last", "{last}Last."),
    ],
)
def test_an_anchor_selects_its_entry(name, expected):
    assert shorten(select_section(convert(ENTRIES)[1], name)) == expected


@pytest.mark.parametrize("heading", ['<a name="x"></a>\n\n## A', '## <a name="x"></a>A'])
def test_an_anchor_at_a_heading_of_other_markdown_selects_its_section(heading):
    section = select_section(f'# T\n\n`<a id="x"></a>`\n\n{heading}\n\nText.\n\n## B\n', "x")
    assert section.endswith("A\n\nText.\n")
    assert "`" not in section


def test_passages_have_no_anchors_but_those_in_code():
    printed, saved = convert(ENTRIES + '<pre>&lt;a id="x">&lt;/a></pre>')
    passages = split_passages(Layout(saved))
    assert "\n\n".join(passage.text for passage in passages) + "\n" == printed


def test_anchors_do_not_split_a_passage_that_fits_without_them():
    printed, saved = convert("".join(f"<p id=entry-{n}>Some words here." for n in range(20)))
    (passage,) = split_passages(Layout(saved), len(printed))
    assert passage.text + "\n" == printed


def test_a_crawled_link_leads_to_its_entry_and_hits_have_no_anchors(site, pulpie):
    site.pages |= {
        "/docs/": page("Home", '<p>See <a href="codes#r2">the second code</a>.'),
        "/docs/codes": page("Codes", f"<p id=about>Quokkas have two codes.</p>{TABLE}"),
    }
    assert pulpie("crawl", site.url("/docs/"), "-d", "out").returncode == 0
    assert "(codes.md#r2)" in pulpie("cat", site.url("/docs/"), "-d", "out").stdout
    row = pulpie("cat", site.url("/docs/codes#r2"), "-d", "out").stdout
    assert shorten(row) == HEADER + "| {r2}b | 2 |"
    (hit,) = pulpie("grep", "quokkas", "-d", "out", "--json").stdout.splitlines()
    assert "Quokkas have two codes.\n\n| K | V |" in json.loads(hit)["text"]
    assert "<a " not in hit + pulpie("cat", "--all", "-d", "out").stdout


def _random_html(rng, depth):
    def slot():
        return rng.choice(["", "@"])

    def inner():
        return "".join(_random_html(rng, depth - 1) for _ in range(rng.randint(1, 2)))

    text = rng.choice(["w", "1. w", "# w", "| w |", "<b>w</b>", "<b><i>(w)</i> w</b>", "w<br>- w"])
    text = rng.choice(["{}", "<a @></a>{}", "{}<a @></a>", "<span @>{}</span>"]).format(text)
    choices = [
        lambda: f"<p {slot()}>{text}</p>",
        lambda: f"<h2 {slot()}>{text}</h2>",
        lambda: f"<pre {slot()}>w\n# w</pre>",
        lambda: f'<script type="math/tex; mode=display">w</script><hr {slot()}><p>w</p>',
        lambda: f"<table {slot()}><tr {slot()}><td>{text}<td>w<tr {slot()}><td><td>w</table>",
    ]
    nested = [
        lambda: f"<ul {slot()}><li {slot()}>{inner()}<li {slot()}>{text}</ul>",
        lambda: f"<ol start=3 {slot()}><li>{text}{inner()}</ol>",
        lambda: f"<dl {slot()}><dt>w<dd {slot()}>{inner()}</dl>",
        lambda: f"<blockquote {slot()}>{inner()}</blockquote>",
        lambda: f"<section class=note {slot()}>{inner()}</section>",
    ]
    return rng.choice(choices + (nested if depth else []))()


def test_anchors_change_nothing_that_a_reader_sees():
    rng = random.Random(1)
    for _ in range(300):
        template = f"<h1>T</h1>{_random_html(rng, 3)}{_random_html(rng, 3)}"
        names = [f"n{number}" for number in range(template.count("@"))]
        printed, saved = convert(template.replace("@", "id={}").format(*names))
        assert printed == convert(template.replace("@", ""))[0]
        assert remove_anchors(saved) == printed
        assert markdown_to_text(saved) == markdown_to_text(printed), saved
        assert _structure(saved) == _structure(printed), saved
        assert sorted(anchor.id for anchor in Layout(saved).find_anchors()) == sorted(names), saved
        for name in names:
            assert "w" in select_section(saved, name), (name, saved)


def _structure(markdown):
    """Return the rendered page's tags, without anchors and paragraphs."""
    return re.findall(r"</?(?!a\b|p\b)\w+", extended_parser().render(markdown))
