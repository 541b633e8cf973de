import json
import random

import pytest

from pulpie_cli import get
from pulpie_cli.core.document import Content, Include, Resource
from pulpie_cli.core.errors import PulpieError, TooLarge, Unreadable
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers import feed
from tests.loopback import Reply

URL = "https://blog.example/feed"
BODY = '<h1>Détail</h1><p>See <a href="more">more</a>.<script>alert(1)</script>'
FEEDS = {
    "RSS": f"""<?xml version="1.0"?><rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/"
      xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>Notes</title>
      <description>On queues</description><language>en-GB</language>
      <item><title>Q &amp; A</title><link>https://blog.example/2023/qa</link>
      <dc:creator>user1</dc:creator><pubDate>Tue, 14 Nov 2023 12:13:20 GMT</pubDate>
      <description>A summary</description><content:encoded><![CDATA[{BODY}]]></content:encoded>
      <enclosure url="https://blog.example/qa.mp3" type="audio/mpeg"/></item>
      <item><guid>https://blog.example/note</guid><description>a &amp;lt; b</description></item>
      </channel></rss>""",
    "Atom": f"""<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en"><title>Notes</title>
      <subtitle>On queues</subtitle><entry><title type="html">Q &amp;amp; &lt;i>A&lt;/i></title>
      <link rel="replies" href="/replies"/><link href="/2023/qa"/><id>tag:blog.example,2023:1</id>
      <link rel="enclosure" href="https://blog.example/qa.mp3"/><author><name>user1</name></author>
      <published>2023-11-14T12:13:20Z</published><updated>2024-01-01T00:00:00Z</updated>
      <content type="html"><![CDATA[{BODY}]]></content></entry>
      <entry><link href="note"/><summary>a &lt; b</summary></entry></feed>""",
    "JSON Feed": json.dumps(
        {
            "version": "https://jsonfeed.org/version/1.1",
            "title": "Notes",
            "description": "On queues",
            "language": "en",
            "items": [
                {
                    "title": "Q & A",
                    "url": "/2023/qa",
                    "authors": [{"name": "user1"}],
                    "date_published": "2023-11-14T12:13:20Z",
                    "content_html": BODY,
                    "attachments": [{"url": "https://blog.example/qa.mp3"}],
                },
                {"id": "https://blog.example/note", "content_text": "a < b"},
            ],
        }
    ),
}
FIRST = """\
# Notes

On queues

## [Q & A](https://blog.example/2023/qa)

**user1** · 2023-11-14 · [qa.mp3](https://blog.example/qa.mp3)

### Détail

See [more](https://blog.example/2023/more).
"""
WHOLE = FIRST + "\n## [Untitled](https://blog.example/note)\n\na < b\n"


def convert(body, url=None, content_type=""):
    body = body.encode() if isinstance(body, str) else body
    return get(Content(body, content_type), url=url)


def rss(items, doctype=""):
    return f'{doctype}<rss version="2.0"><channel><title>Notes</title>{items}</channel></rss>'


@pytest.mark.parametrize("kind", FEEDS)
def test_every_format_gives_the_same_entries_even_as_text_plain(site, kind):
    site.pages["/feed"] = Reply(FEEDS[kind], content_type="text/plain")
    page = get(site.url("/feed"))
    markdown = page.markdown.replace(site.origin, "https://blog.example")
    assert (markdown, page.warnings) == (WHOLE, ())
    assert (page.metadata["page_type"], page.metadata["language"]) == ("feed", "en")


@pytest.mark.parametrize("kind", FEEDS)
def test_max_entries_limits_the_text_and_the_links(kind):
    resource = Resource(URL, FEEDS[kind].encode())
    document = feed.read(resource, ExtractOptions(max_entries=1), Include.LINKS)
    assert (document.markdown, document.links) == (FIRST, ("https://blog.example/2023/qa",))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
def test_declared_encoding_is_used(encoding):
    declared = FEEDS["RSS"].replace("?>", f' encoding="{encoding.removesuffix("-sig")}"?>')
    assert convert(declared.encode(encoding), URL).markdown == WHOLE


ENTRIES = {
    "a bare ampersand": (
        "<title>Q & A</title><link>https://blog.example/?a=1&b=2</link>",
        "## [Q & A](https://blog.example/?a=1&b=2)",
    ),
    "an id that is not a URL": ("<title>A</title><guid>post 7</guid>", "## A"),
    "a script for a link": ("<title>A</title><link>javascript:go()</link>", "## A"),
    "a date in no known form": ("<title>A</title><pubDate>Spring</pubDate>", "## A\n\nSpring"),
    "the date is in the author's time zone": (
        "<title>A</title><pubDate>Tue, 14 Nov 2023 23:00:00 -0800</pubDate>",
        "## A\n\n2023-11-14",
    ),
    "an element in a title": (
        "<title><![CDATA[The <table> <b>tag</b> &#8211; why]]></title>",
        "## The \\<table> tag \u2013 why",
    ),
    "a feed's own elements in a title": (
        "<title><![CDATA[On <author> and <dc:subject>]]></title>",
        "## On \\<author> and \\<dc:subject>",
    ),
    "an email address before the author": (
        "<title>A</title><author>user1@blog.example (user1)</author>",
        "## A\n\n**user1**",
    ),
    "an email address after the author": (
        "<title>A</title><author>user1 &lt;user1@blog.example&gt;</author>",
        "## A\n\n**user1**",
    ),
    "an email address beside a name, and a plug-in's number": (
        "<title>A</title><author>user2@blog.example</author><dc:creator>user1</dc:creator>"
        "<post_author>7</post_author>",
        "## A\n\n**user1**",
    ),
    "several authors, and a contributor": (
        "<title>A</title><author/><dc:creator>user1 (editor)</dc:creator><author>user2</author>"
        "<dc:contributor>user3</dc:contributor>",
        "## A\n\n**user1 (editor), user2**",
    ),
    "a description with no markup": (
        "<title>A</title><description>One\ntwo.\n\nThree.</description>",
        "## A\n\nOne two.\n\nThree.",
    ),
    "a picture in Media RSS": (
        '<title>A</title><m:content xmlns:m="http://search.yahoo.com/mrss/"'
        ' url="https://blog.example/a.png"/>',
        "## A\n\n[a.png](https://blog.example/a.png)",
    ),
    "categories, and a very long author": (
        f"<title>A</title><category>B</category><author>{'a' * 100_000}</author>",
        f"## A\n\n**{'a' * 300}**",
    ),
    "a very long author after an attribute, a bracket and a tag": (
        f'<title>A</title><author xml:lang="en">b]<br/>{"a" * 100_000}</author>',
        f"## A\n\n**b]{'a' * 298}**",
    ),
    "a very long author in character references": (
        f"<title>A</title><author>{'&#97;' * 100_000}</author>",
        f"## A\n\n**{'a' * 300}**",
    ),
    "a very long author around another author": (
        f"<title>A</title><author>{'a' * 1_000_000}<b><author/></b></author>",
        f"## A\n\n**{'a' * 300}**",
    ),
    "a very long author under an odd prefix": (
        f"<title>A</title><dc_creator>{'a' * 1_000_000}</dc_creator>",
        f"## A\n\n**{'a' * 300}**",
    ),
    "a line break in XHTML": (
        '<title>A</title><body xmlns="http://www.w3.org/1999/xhtml"><p>One<br/>two</p></body>',
        "## A\n\nOne\\\ntwo",
    ),
    "a type in a title": ("<title>Vec&lt;T&gt; tips</title>", "## Vec\\<T> tips"),
}


@pytest.mark.parametrize("case", ENTRIES)
def test_irregular_entry_is_converted(case):
    item, expected = ENTRIES[case]
    assert convert(rss(f"<item>{item}</item>")).markdown == f"# Notes\n\n{expected}\n"


def test_atom_entry_lists_its_authors_or_else_the_feeds():
    one, two, three = (f"<author><name>user{n}</name></author>" for n in (1, 2, 3))
    entries = f"<entry><title>A</title></entry><entry><title>B</title>{two}{three}</entry>"
    feed = f'<feed xmlns="http://www.w3.org/2005/Atom"><title>T</title>{one}{entries}</feed>'
    assert convert(feed).markdown == "# T\n\n## A\n\n**user1**\n\n## B\n\n**user2, user3**\n"


def test_entry_with_an_unclosed_tag_in_its_guid_has_no_link():
    text = "<rss><channel><item><title>A</title><guid><pubDate></guid></item></channel></rss>"
    assert [(each.title, each.url) for each in feed.parse_xml_feed(text, "feed").entries] == [
        ("A", "")
    ]


def test_empty_or_truncated_feed_gets_a_warning():
    assert convert(rss("")).warnings == ("The feed has no entries.",)
    cut = convert(FEEDS["RSS"].partition("<guid>")[0], URL)
    assert (cut.markdown, "cut short" in cut.warnings[0]) == (FIRST, True)


@pytest.mark.parametrize(
    "text", ["<rss><chan", '{"version": "https://jsonfeed.org/version/1"}', "words"]
)
def test_invalid_feed_is_an_error(text):
    with pytest.raises(Unreadable, match="is not a valid"):
        convert(text, content_type="application/rss+xml")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"title": "A",\n"items": [1,]}', "line 2 is not valid JSON"),
        ('{"title": "A"}', "no list of `items`"),
        ('{"items": ' + "[" * 100_000, "too deeply nested"),
    ],
    ids=["trailing comma", "no items", "deep nesting"],
)
def test_json_feed_error_names_its_cause(text, cause):
    with pytest.raises(Unreadable, match=cause):
        feed.parse_json_feed(text, URL)


def test_entities_neither_read_files_nor_fill_memory(tmp_path):
    (tmp_path / "secret").write_text("hidden words")
    outside = f'<!DOCTYPE rss [\n<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">\n]>'
    assert "hidden" not in convert(rss("<item><title>A &e;</title></item>", outside)).markdown
    long = rss("&e;" * 10_000, f'<!DOCTYPE rss [\n<!ENTITY e "{"x" * 10_000}">\n]>')
    with pytest.raises(TooLarge, match="entities"):
        convert(long, content_type="application/rss+xml")


def test_author_lengthened_by_an_entity_is_truncated():
    doctype = f'<!DOCTYPE rss [\n<!ENTITY e "{"a" * 1000}">\n]>'
    text = rss(f"<item><title>A</title><author>{'&e;' * 90}</author></item>", doctype)
    markdown = convert(text, content_type="application/rss+xml").markdown
    assert markdown.endswith(f"**{'a' * 300}**\n")


def test_long_prolog_is_refused_unless_it_is_blank():
    assert feed.parse_xml_feed(rss("", "<?xml?>" + "\n" * 1_000_000), URL).title == "Notes"
    with pytest.raises(TooLarge, match="before its first tag"):
        feed.parse_xml_feed(rss("", "<!DOCTYPE\n" * 100_000), URL)


@pytest.mark.parametrize("kind", FEEDS)
def test_corrupted_feed_gives_markdown_or_a_pulpie_error(kind):
    rng, text = random.Random(1), FEEDS[kind]
    insertions = [
        "",
        "<",
        "&#x110000;",
        "&#xD800;",
        "<![",
        '"',
        "</item>",
        "null",
        "http://[",
        "\0",
    ]
    for _ in range(100):
        at = rng.randrange(len(text))
        damaged = text[:at] + rng.choice(insertions) + text[at + rng.randrange(20) :]
        try:
            document = feed.read(Resource(URL, damaged.encode()), ExtractOptions(), Include.LINKS)
            assert document.markdown.startswith("# ")
        except PulpieError as error:
            assert URL in error.cause
