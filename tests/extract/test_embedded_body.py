import json

import pytest

from pulpie_cli.core.document import Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.registry import read

TITLE = "Firing stoneware"
PARAGRAPHS = [
    "Load the shelves from the back, and leave a finger's width between any two pots.",
    "The second firing takes eleven hours, and the door must stay shut until it is cold.",
    "Glaze that has crawled can be ground back with a diamond pad and fired a third time.",
]
HTML = "".join(f"<p>{text}</p>" for text in PARAGRAPHS)
ARTICLE = "\n\n".join([f"# {TITLE}", *PARAGRAPHS]) + "\n"
MENU = "".join(f'<li><a href="/{number}">Another part of this site</a>' for number in range(15))


def script(data, kind="application/json"):
    return f'<script type="{kind}">{json.dumps(data)}</script>'


def convert(content, data):
    html = f"<title>{TITLE} | Kiln</title><nav><ul>{MENU}</ul></nav>{content}{data}"
    resource = Resource("https://example.com/a", html.encode(), "text/html")
    return read(resource, ExtractOptions()).markdown


SOURCES = {
    "JSON-LD": script(
        {"@graph": [{"headline": TITLE, "articleBody": "\n".join(PARAGRAPHS)}]},
        "application/ld+json",
    ),
    "HTML": script({"post": {"title": {"rendered": TITLE}, "content": {"rendered": HTML}}}),
    "blocks": script(
        {"title": TITLE, "body": [{"children": [{"text": text}]} for text in PARAGRAPHS]}
    ),
    "an assignment": "<script>window.__STATE__ = "
    + json.dumps({"title": TITLE, "bodyHtml": HTML})
    + ";</script>",
    "noscript": f"<noscript>{HTML}</noscript>",
}
PAGES = {
    "a heading": f"<main><h1>{TITLE}</h1></main>",
    "a teaser": f"<main><h1>{TITLE}</h1><p>{PARAGRAPHS[0]}</p></main>",
    "a cut teaser": f"<main><h1>{TITLE}</h1><p>{PARAGRAPHS[0][:50]}…</p></main>",
    "an empty mount": '<div id="app"></div>',
    "the whole article": f"<main><h1>{TITLE}</h1>{HTML}</main>",
}


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("source", SOURCES)
def test_the_article_is_given_once(source, page):
    assert convert(PAGES[page], SOURCES[source]) == ARTICLE


def test_a_body_with_no_title_continues_the_teaser():
    assert convert(PAGES["a teaser"], script({"props": {"html": HTML}})) == ARTICLE


def test_markdown_in_the_data_keeps_its_structure():
    body = "\n\n".join([*PARAGRAPHS[:2], "## Repairs", PARAGRAPHS[2]])
    markdown = convert(
        PAGES["a teaser"], script({"frontmatter": {"title": TITLE}, "content": body})
    )
    assert markdown == f"# {TITLE}\n\n{body}\n"


@pytest.mark.parametrize(
    "data",
    [
        script({"related": [{"title": "Raku", "content": HTML}]}),
        script({"terms": {"text": " ".join(reversed(PARAGRAPHS))}}),
        f"<noscript><p>This site needs JavaScript.</p>{HTML}</noscript>",
        script({"title": TITLE, "content": HTML})[:-20] + "</script>",
        script({"headline": TITLE, "articleBody": HTML, "isAccessibleForFree": False}),
    ],
    ids=["another article", "other text", "a notice", "broken JSON", "for subscribers"],
)
def test_other_data_stays_out(data):
    assert convert(PAGES["a teaser"], data) == f"# {TITLE}\n\n{PARAGRAPHS[0]}\n"
