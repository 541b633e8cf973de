"""Fuzz web pages: parsing, cleaning, extraction, metadata and rendering."""

from random import Random

from pulpie_cli.core.document import Resource
from pulpie_cli.html.prescan import find_hazard
from scripts.fuzz.checks import URL, check_conversion
from scripts.fuzz.harness import FIXTURES, ROOT, FuzzCase, read_files
from scripts.fuzz.mutations import NUMBERS, ODD_TEXTS, mutate_json, one_of, splice_mutator

_TAGS = """
    a abbr article aside audio b base blockquote br button caption code col dd del details div dl dt
    em figcaption figure footer form h1 h2 h6 header hr i iframe img input kbd label li link main
    math annotation mfrac mi mn mo mroot msqrt msub msubsup msup mtable mtd mtr munderover meta
    nav noscript ol option p picture pre q rt ruby script section select slot source span strong
    style sub summary sup svg table tbody td template textarea tfoot th thead time title tr ul video
""".split()  # noqa: SIM905
_ATTRIBUTES = """
    alt aria-controls aria-hidden aria-label aria-labelledby aria-level checked class colspan
    content data-lang data-src datetime display encoding height hidden href id itemprop itemscope
    lang name open property rel reversed role rowspan shadowrootmode src srcset start style title
    type value width
""".split()  # noqa: SIM905
_VALUES = """
    a #a fn1 #fn1 footnote footnotes doc-noteref doc-endnotes tab tablist tabpanel heading table row
    cell list listitem presentation highlight language-c linenos katex math/tex application/x-tex
    admonition note author byline canonical og:title article:published_time datePublished checkbox
    display:none white-space:pre font-weight:bold comment comments open price 2024-02-30 data:,x
    block gap-2 item fa-check token-line prompt mermaid whitespace-pre code-with-filename-file tabs
""".split()  # noqa: SIM905
_WORDS = ("*", "_", "`", "```", "$", "[", "]", "|", "1. ", "# ", "\n\n", "&#27;", "&#13;", "<!--")
_JSON_LD = b"""{"@context": "https://schema.org", "@graph": [
  {"@type": "Article", "headline": "Tides", "author": [{"@id": "#a"}], "keywords": ["sea"],
   "datePublished": "2024-02-29T10:00:00Z", "image": {"url": "/a.png"}, "publisher": {"name": "P"}},
  {"@type": "Person", "@id": "#a", "name": "user1"},
  {"@type": "Product", "name": "Gauge", "offers": [{"price": 3, "priceCurrency": "EUR"}],
   "brand": {"name": "B"}, "aggregateRating": {"ratingValue": "4.5", "reviewCount": 2}}]}"""
_PAGES = read_files(FIXTURES, "cases/*.html") + read_files(ROOT / "examples", "**/*.html")


def _add_element(body: bytes, random: Random) -> bytes:
    tag = random.choice(_TAGS)
    attributes = "".join(
        f' {random.choice(_ATTRIBUTES)}="{random.choice(values)}"'
        for values in random.sample([_VALUES, _VALUES, NUMBERS, ODD_TEXTS], random.randrange(4))
    )
    start = body.find(b">", random.randint(0, len(body))) + 1
    end = max(start, body.find(b"<", start + random.choice((0, 0, 30, 300))))
    opening, closing = f"<{tag}{attributes}>".encode(), f"</{tag}>".encode()
    return body[:start] + opening + body[start:end] + closing + body[end:]


def _check_page(body: bytes, choice: int) -> None:
    check_conversion(Resource(URL, body, "text/html"), choice)


def _check_json_ld(body: bytes, _: int) -> None:
    _check_page(b'<script type="application/ld+json">' + body + b"</script><p>Text.</p>", 0)


def _check_prescan(body: bytes, choice: int) -> None:
    """Run the prescan directly, since conversion skips it for pages this small."""
    find_hazard(body.decode(errors="replace"), choice)


_mutate_page = one_of(_add_element, _add_element, splice_mutator(_WORDS, _PAGES))
CASES = (
    FuzzCase(_check_page, _PAGES, _mutate_page),
    FuzzCase(_check_json_ld, [_JSON_LD], mutate_json),
    FuzzCase(_check_prescan, _PAGES[:3], _mutate_page),
)
