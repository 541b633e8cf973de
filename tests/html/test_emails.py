import pytest

from pulpie_cli.core.document import Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.registry import read
from tests.html.helpers import render_body

PATH = "/cdn-cgi/l/email-protection"


def encode(text, key=0x5A):
    return bytes([key, *(byte ^ key for byte in text.encode())]).hex()


def protect(text, tag="span", key=0x5A):
    attributes = f'href="{PATH}" class="__cf_email__" data-cfemail="{encode(text, key)}"'
    return f"<{tag} {attributes}>[email&#160;protected]</{tag}>"


CASES = {
    "text": (f"Ask {protect('zoë@a.example', 'a')}.", "Ask zoë@a.example."),
    "a link and its text": (
        f'<a href="{PATH}#{encode("a@b.example")}">{protect("a@b.example")}</a>',
        "[a@b.example](mailto:a@b.example)",
    ),
    "an absolute link with a query": (
        f'<a href="https://b.example{PATH}#{encode("?subject=a b&amp;body=c")}">Share</a>',
        "[Share](mailto:?subject=a%20b&body=c)",
    ),
    "a code block": (f"<pre>npm i {protect('tool@1.2', 'a')}</pre>", "```\nnpm i tool@1.2\n```"),
    "inline code": (f"<code>ssh {protect('git@b.example')}</code>", "`ssh git@b.example`"),
    "control characters": (protect("a\0@\x1bb"), "a@b"),
    "a damaged link": (f'<a href="{PATH}#5a3">Write</a>', "Write"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_protected_address_is_restored(case):
    html, expected = CASES[case]
    assert render_body(html) == expected


def test_the_document_does_not_depend_on_the_key():
    def convert(key):
        link = f'<a href="{PATH}#{encode("a@b.example", key)}">Write</a>'
        html = f"<h1>Ask {protect('a@b.example', key=key)}</h1><p>{link} to us today.</p>"
        resource = Resource("https://b.example/", html.encode(), "text/html")
        return read(resource, ExtractOptions(), Include.LINKS | Include.METADATA)

    document = convert(1)
    assert document == convert(200)
    assert (document.title, document.links) == ("Ask a@b.example", ())
