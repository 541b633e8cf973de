import pytest

from pulpie_cli.core.document import Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.registry import read

ROOT = '<html xmlns="http://www.w3.org/1999/xhtml">'
MATHML = 'xmlns:m="http://www.w3.org/1998/Math/MathML"'
EMPTY_TAGS = "script style title textarea iframe noscript template select video pre b h2 table"

BODIES = {
    "a link target": ('<a href="/x" id="a"/>a', "a"),
    "a hidden element": ('<div hidden="" title="a > b" /><p>a</p>', "a"),
    "CDATA": ("<pre><![CDATA[if a < b: <i/> &amp;]]></pre>", "```\nif a < b: <i/> &amp;\n```"),
    "CDATA in a script": ('<script>//<![CDATA[\nx = "<script/>"\n//]]></script>a', "a"),
    "a comment": ("<!-- <![CDATA[ </b> --><b/>a", "a"),
    "a void element": ("a<br/>b", "a\\\nb"),
    "a prefix": (f"<m:math {MATHML}><m:mi>x</m:mi><m:mspace/></m:math>", "$x$"),
    "an end tag after all": ('<a href="http://a.example"/>a</a>', "[a](http://a.example)"),
    "a script with an end tag": ('<script src="a"/>run()</script>a', "a"),
}


def convert(markup, content_type="text/html"):
    resource = Resource("https://example.com/t", markup.encode(), content_type)
    return read(resource, ExtractOptions(detail="full")).markdown.removeprefix("# T\n").strip()


@pytest.mark.parametrize("tag", EMPTY_TAGS.split())
def test_a_self_closed_element_swallows_nothing(tag):
    body = f'<h1>T</h1><p>a</p><{tag} class="x"/><p>b</p><script>x()</script><p>c</p>'
    assert convert(f"{ROOT}<body>{body}</body></html>") == "a\n\nb\n\nc"


@pytest.mark.parametrize("case", BODIES)
def test_xml_syntax_keeps_its_meaning(case):
    body, expected = BODIES[case]
    assert convert(f"{ROOT}<body><h1>T</h1>{body}</body></html>") == expected


@pytest.mark.parametrize(
    ("start", "content_type"),
    [
        ("<html>", "application/xhtml+xml"),
        ('<?xml version="1.0"?><html>', ""),
        ('<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "a.dtd"><html>', "text/html"),
        (f'<!DOCTYPE html [<!ENTITY a "b"> <!ENTITY c "d">]>{ROOT}', "text/html"),
        (f"<!-- {'licence ' * 200}-->{ROOT}", "text/html"),
    ],
)
def test_each_way_to_declare_xhtml_counts(start, content_type):
    page = f'{start}<head><script src="a.js"/></head><body><h1>T</h1><p>a</p></body></html>'
    assert convert(page, content_type) == "a"


def test_html_ignores_the_slash_as_a_browser_does():
    assert convert("<!doctype html><h1>T</h1><p>a<b/>b") == "a**b**"
