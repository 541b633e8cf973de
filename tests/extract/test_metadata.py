"""A web page's metadata."""

import json
import random

import pytest

from pulpie_cli.core.document import Include, Resource
from pulpie_cli.extract.metadata import FIELDS
from pulpie_cli.extract.metadata.byline import format_authors
from pulpie_cli.extract.metadata.dates import find_date
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.registry import read

URL = "https://example.com/blog/tides"
PROSE = (
    "<p>The moon pulls on the sea, and the sea rises to meet it twice in every day, as it has "
    "done since there was a sea to pull on.</p>"
) * 6


def metadata(head="", under_title="", *, lang="", url=URL, **options):
    html = (
        f'<html lang="{lang}"><head>{head}</head><body><nav><a href="/">Home</a></nav>'
        f"<article><h1>How tides work</h1>{under_title}{PROSE}</article>"
    )
    resource = Resource(url, html.encode(), "text/html")
    return read(resource, ExtractOptions(**options), Include.METADATA).metadata


def json_ld(data):
    text = data if isinstance(data, str) else json.dumps(data)
    return f'<script type="application/ld+json">{text}</script>'


def metas(pairs):
    return "".join(f'<meta name="{name}" content="{content}">' for name, content in pairs.items())


KETTLE = {"@type": "Product", "name": "Kettle", "brand": {"name": "Acme"}, "sku": 17}
DECLARED = {
    "JSON-LD with references": (
        json_ld({"@graph": [
            {"@type": "WebSite", "name": "Shore"},
            {
                "@type": ["BlogPosting"],
                "author": [{"@id": "#one"}, "Second Writer"],
                "datePublished": "2024-03-05T23:30:00-08:00",
                "dateModified": "2024-04-01",
                "keywords": "sea, moon",
                "articleSection": ["Science &amp; nature"],
                "image": {"url": "/wave.png"},
            },
            {"@id": "#one", "name": "First Writer"},
        ]}),
        {
            "author": "First Writer; Second Writer",
            "published": "2024-03-05",
            "modified": "2024-04-01",
            "keywords": ("sea", "moon"),
            "categories": ("Science & nature",),
            "image": "https://example.com/wave.png",
            "site_name": "Shore",
            "page_type": "article",
        },
    ),
    "broken JSON-LD": (
        json_ld('//<![CDATA[\n[ {"@type": "Article", "author": "Staff\nWriter",},] //]]>')
        + json_ld("{")
        + json_ld("[" * 5000),
        {"author": "Staff Writer"},
    ),
    "Open Graph": (
        metas({
            "og:description": "Twice a day", "og:url": "/tides", "og:image": "javascript:x",
            "og:locale": "pt_BR", "article:author": "https://example.com/me",
            "article:published_time": "2020-01-02", "article:tag": "sea",
        }),
        {
            "description": "Twice a day", "canonical": "https://example.com/tides", "image": None,
            "language": "pt", "author": None, "published": "2020-01-02", "keywords": ("sea",),
        },
    ),
    "Dublin Core": (
        metas({
            "DC.title": "Tide tables", "DC.creator": "Staff Writer", "DC.date": "1999/12/31",
            "DC.language": "deu", "DC.subject": "sea; moon", "DC.publisher": "Shore",
        }),
        {
            "title": "Tide tables", "author": "Staff Writer", "published": "1999-12-31",
            "language": "de", "keywords": ("sea", "moon"), "site_name": "Shore",
        },
    ),
    "a heading that the head contradicts": (
        metas({"og:title": "Lunar gravity and the sea"}),
        {"title": "Lunar gravity and the sea"},
    ),
    "a title that names only the site": ("<title>Shore</title>", {"title": "How tides work"}),
    "feeds": (
        '<link rel="alternate" type="application/atom+xml" href="atom.xml">'
        '<link rel="alternate" type="text/html" href="/fr">',
        {"feeds": ("https://example.com/blog/atom.xml",)},
    ),
    "a product": (
        json_ld(KETTLE | {"offers": [{"price": "1.299,90", "priceCurrency": "EUR"}]}),
        {
            "product_name": "Kettle", "brand": "Acme", "sku": "17", "price": "1299.90",
            "currency": "EUR", "page_type": "product",
        },
    ),
    "a price keeps its zeros": (
        json_ld('{"@type": "Product", "name": "Cup", "offers": {"lowPrice": 19.90}}'),
        {"price": "19.90"},
    ),
    "a list of products has none": (
        json_ld([KETTLE, KETTLE | {"name": "Cup"}]),
        {"product_name": None, "brand": None},
    ),
    "a reviewer is not the author": (
        json_ld(KETTLE | {"review": {"@type": "Review", "author": "user1"}}),
        {"author": None},
    ),
    "a meta element with two names": (
        '<meta name="image" property="og:image" content="/wave.png">',
        {"image": "https://example.com/wave.png"},
    ),
    "a publishing system's own name for the date": (
        metas({"cms-publisher": "Since 1 May 1999", "cms-published-date": "2021-02-03"}),
        {"published": "2021-02-03"},
    ),
    "a date in a script's data": (
        '<script>push("{\\"publishedAt\\":\\"2022-03-04T10:00\\"}")</script>',
        {"published": "2022-03-04"},
    ),
    "references that multiply": (
        json_ld([
            KETTLE | {"offers": [{"@id": "all"}] * 9000},
            {"@id": "all", "offers": [{"price": "5"}] * 9000},
        ]),
        {"price": "5"},
    ),
    "other spellings of JSON-LD": (
        json_ld({
            "@type": "schema:Article",
            "author": {"givenName": "Staff", "familyName": "Writer"},
            "image": {"contentUrl": "/wave.png"},
        }).replace("+json", "+json; charset=utf-8"),
        {"author": "Staff Writer", "image": "https://example.com/wave.png"},
    ),
    **{
        f"the price {written}": (json_ld(KETTLE | {"offers": {"price": written}}), {"price": price})
        for written, price in {"1 299,00": "1299.00", "1.299.000": "1299000", "5 or 6": "5"}.items()
    },
    "nothing is made up": ("", {"author": None, "published": None, "description": None}),
}  # fmt: skip


@pytest.mark.parametrize("case", DECLARED)
def test_declared_metadata_is_read(case):
    head, expected = DECLARED[case]
    found = metadata(head)
    assert {key: found.get(key) for key in expected} == expected


BYLINES = {
    "a sentence": ("<p>By Staff Writer on 5 March 2024</p>", "Staff Writer", "2024-03-05"),
    "classes": (
        '<div><a class="author">user1</a> <time datetime="2021-06-07">Monday</time></div>',
        "user1",
        "2021-06-07",
    ),
    "a label apart": ("<div>Written by</div><div>Staff Writer</div>", "Staff Writer", None),
    "published beats updated": (
        "<p>Updated May 2, 2022</p><p>Published May 1, 2020</p>",
        None,
        "2020-05-01",
    ),
    "hidden microdata": (
        '<p hidden itemprop="author" itemscope><b itemprop="name">Staff Writer</b> and more</p>'
        '<meta itemprop="datePublished" content="2019-08-09">',
        "Staff Writer",
        "2019-08-09",
    ),
    "control characters": ("<p>By Staff\x1b Writer\x01</p>", "Staff Writer", None),
    "a link to a network": ('<p><a href="//a.example/profile/me">Bluesky</a></p>', None, None),
    "a button": ('<div class="byline">Print Article</div>', None, None),
    "a reading time": ('<div class="byline">5 min read</div>', None, None),
    "a weekday": ('<div class="byline">Sun, 21 Dec, 2025</div>', None, "2025-12-21"),
    "a weekday after a name": ("<p>By Li Sun Monday 5 January 2026</p>", "Li Sun", "2026-01-05"),
    "a name like a weekday": ("<p>By Li Sun, January 5, 2026</p>", "Li Sun", "2026-01-05"),
    "prose that starts with by": ("<p>By the way, it is wet.</p>", None, None),
}


@pytest.mark.parametrize("options", [{}, {"select": "article > p"}, {"detail": "raw"}])
@pytest.mark.parametrize("case", BYLINES)
def test_the_byline_is_read_however_much_of_the_page_is_kept(case, options):
    visible, *expected = BYLINES[case]
    found = metadata(under_title=visible, **options)
    assert [found.get("author"), found.get("published")] == expected


@pytest.mark.parametrize(
    ("modified", "visible", "expected"),
    [
        ("2024-06-10", "May 1, 2020", "2020-05-01"),
        ("2024-08-01", "June 9, 2024", "2024-06-09"),
        ("2024-08-01", "May 1, 2020", "2024-06-10"),
        ("2024-06-10", "Updated May 1, 2020", "2024-06-10"),
        ("2024-06-10", "The harbour wall, as it stood on May 1, 2020", "2024-06-10"),
    ],
    ids=["a build's date", "a date in UTC", "a true date", "an update", "a caption"],
)
def test_an_earlier_visible_date_overrides_a_doubtful_declared_one(modified, visible, expected):
    head = metas({"article:published_time": "2024-06-10", "article:modified_time": modified})
    assert metadata(head, f"<p>{visible}</p>")["published"] == expected


def test_a_byline_beats_the_sites_own_name():
    head = metas({"author": "Shore Ltd", "og:site_name": "Shore"})
    assert metadata(head)["author"] == "Shore Ltd"
    assert metadata(head, "<p>By Staff Writer</p>")["author"] == "Staff Writer"


def test_a_page_of_nothing_but_adverts_can_be_described():
    html = b'<p class="ad">Buy the one kettle</p>' * 3
    options = ExtractOptions(detail="full")
    assert read(Resource(URL, html, "text/html"), options, Include.METADATA).metadata["words"] == 13


def test_the_url_may_give_the_date():
    assert metadata(url="https://example.com/2018/02/03/tides/")["published"] == "2018-02-03"


def test_keys_come_in_order_and_a_declared_language_wins():
    found = metadata(lang="fr-CA")
    assert list(found) == [key for key in FIELDS if key in found]
    assert (found["language"], metadata()["language"]) == ("fr", "en")
    assert found["render_recommended"] is False


def test_confidence_falls_when_the_content_is_in_doubt():
    cards = "".join(
        f'<div><a href="/{n}">Item {n}</a><p>Only {n} left</p></div>' for n in range(30)
    )
    doubtful = read(Resource(URL, cards.encode(), "text/html"), ExtractOptions(), Include.METADATA)
    assert 0 < doubtful.metadata["confidence"] < metadata()["confidence"] <= 1


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ('<div id="root"></div><script src="a.js"></script>', True),
        (f"<script>{'x' * 20_000}</script>", True),
        ("<noscript>Please enable JavaScript.</noscript><script></script>", True),
        ('<script src="a.js"></script>', False),
        (f"{PROSE}<script>{'x' * 90_000}</script>", False),
    ],
    ids=["an empty mount", "much script", "a notice", "a short page", "a whole page"],
)
def test_rendering_is_recommended_for_a_page_that_waits_for_scripts(rest, expected):
    html = f"<h1>Tides</h1><p>Tables for every harbour on the coast, a year ahead.</p>{rest}"
    document = read(Resource(URL, html.encode(), "text/html"), ExtractOptions(), Include.METADATA)
    assert document.metadata["render_recommended"] is expected


DATES = {
    "Tue, 05 Mar 2024 10:00:00 GMT": "2024-03-05",
    "Sept. 4th, 2025": "2025-09-04",
    "1er août 2020": "2020-08-01",
    "3. März 2021": "2021-03-03",
    "7 de mayo de 2019": "2019-05-07",
    "2023年1月9日": "2023-01-09",
    "03.04.2020": "2020-04-03",
    "03/04/2020": "2020-03-04",
    "23/04/2020": "2020-04-23",
    "20200403T10": "2020-04-03",
    "1700000000": "2023-11-14",
    "2023-02-30": "",
    "1970-01-01": "",
    "May 2020": "",
}


@pytest.mark.parametrize("text", DATES)
def test_dates_are_parsed_in_each_format(text):
    assert find_date(text, month_first=True) == DATES[text]


def test_random_text_does_not_break_the_date_and_name_parsers():
    pieces = ["2020", "١٢", "13", "0", "May", "by", "²", "年", "日", *" ,./-:|"]
    rng = random.Random(0)
    for _ in range(3000):
        text = "".join(rng.choices(pieces, k=rng.randrange(9)))
        assert len(find_date(text)) in (0, len("2020-01-01"))
        assert format_authors([text]).replace(" ", "") in text.replace(" ", "")


def test_random_json_ld_does_not_break_the_reader():
    rng = random.Random(0)
    keys = ["@type", "@id", "@graph", "author", "name", "offers", "price", "image", "datePublished"]

    def value(depth):
        if depth == 0 or rng.random() < 0.3:
            return rng.choice(["Product", "Article", "\ud800", "http://[", 1, None, True])
        if rng.random() < 0.3:
            return [value(depth - 1) for _ in range(2)]
        return {key: value(depth - 1) for key in rng.sample(keys, 5)}

    for _ in range(100):
        assert json.dumps(metadata(json_ld(json.dumps(value(3)))), ensure_ascii=False).encode()
