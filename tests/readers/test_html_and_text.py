import pytest

from pulpie_cli.core.document import Include, Resource
from pulpie_cli.core.errors import EmptyPage, UnsupportedType
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.registry import read
from tests.loopback import page

URL = "https://example.com/docs/"


def read_text(text, content_type="text/html", name="page", with_links=False, **options):
    resource = Resource(URL + name, text.encode(), content_type)
    return read(
        resource, ExtractOptions(**options), Include.LINKS if with_links else Include.NOTHING
    )


def test_unsupported_type_is_named_in_the_error():
    with pytest.raises(UnsupportedType, match="page is font/woff2"):
        read_text("x", "font/woff2")


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("intro\n\n# Guide\n\n*  odd   spacing <b>\n[a](b.md)", "Guide"),
        ("---\ntitle: 'From fields'\n---\n# Other\n", "From fields"),
        ("Underlined\n=====\n", "Underlined"),
        ("```sh\n# a comment\n```\n", "llms.txt"),
    ],
)
@pytest.mark.parametrize("content_type", ["text/markdown", "text/plain"])
def test_text_passes_through(text, title, content_type):
    result = read_text(text, content_type, "llms.txt")
    assert (result.markdown, result.title, result.engine) == (text, title, None)


def test_text_loses_only_its_control_characters_and_colour_codes():
    assert read_text("\ufeffa\r\n\x1b[31mb\t\x07\rc", "text/plain").markdown == "a\nb\t\nc"


JAVASCRIPT_PAGES = [
    "<!-- built --><div id=root></div><script src=app.js></script>",
    "<noscript>You need to enable JavaScript to run this app.</noscript><script></script>",
    "<div id=app><img src=logo.png><p>Loading…</p></div><script src=app.js></script>",
    "<p>This site requires JavaScript.</p><script src=app.js></script>",
    "<nav>Home</nav><div id=root></div><footer>© Us</footer><script src=a></script>",
    "<div><!-- a --><a href=#app>Skip to content</a><div id=app></div></div><script></script>",
]


@pytest.mark.parametrize("html", JAVASCRIPT_PAGES)
def test_page_that_needs_javascript_is_an_error(html):
    with pytest.raises(EmptyPage, match="empty until its JavaScript runs"):
        read_text("<title>App</title>" + html)


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Status", "All good."),
        ("Loading data", "Call load."),
        ("Forms", "Every form works without JavaScript."),
        ("Editor", "The editor requires JavaScript. All other pages work in a text browser."),
    ],
)
def test_short_page_with_a_script_is_converted(title, text):
    html = f"<h1>{title}</h1><p>{text}</p><div id=app></div><script src=a.js></script>"
    assert read_text(html).markdown == f"# {title}\n\n{text}\n"


@pytest.mark.parametrize(("text", "content_type"), [("", "text/html"), (" \n", "text/plain")])
def test_empty_input_is_an_error(text, content_type):
    with pytest.raises(EmptyPage):
        read_text(text, content_type)


def test_frameset_error_carries_its_frames_as_links():
    with pytest.raises(EmptyPage, match=r"only holds frames.*docs/menu.html") as caught:
        read_text("<frameset><frame src=menu.html></frameset>", with_links=True)
    assert caught.value.links == (URL + "menu.html",)


def test_links_are_collected_from_the_whole_page_without_duplicates():
    links = ["b#one", "#top", "mailto:a@example.com", "/a", "b#two", "http://[bad"]
    result = read_text(page("Queues", links=links), with_links=True)
    assert result.links == (URL + "b", "https://example.com/a")


TITLES = {
    "the site's name is removed from the end": (
        "<title>Queues - a guide | Example</title>",
        "Queues - a guide",
    ),
    "the site's name is removed from the start": (
        "<title>Example - Queues</title><meta property=og:site_name content=Example>",
        "Queues",
    ),
    "Open Graph comes first": (
        "<title>A - B</title><meta property=og:title content='Queues - a guide'>",
        "Queues - a guide",
    ),
    "an SVG's title is not the page's": ("<svg><title>Icon</title></svg>", "page"),
}


@pytest.mark.parametrize("case", TITLES)
def test_page_without_a_heading_gets_its_declared_title(case):
    head, title = TITLES[case]
    result = read_text(head + "<p>Some text.</p>")
    assert (result.title, result.markdown) == (title, f"# {title}\n\nSome text.\n")


def test_html2text_converts_the_extracted_content():
    html = page("Queues", "<ul><li><a href=b>b</a></li></ul><pre>x = 1</pre>")
    markdown = read_text(html, converter="html2text").markdown
    assert markdown.startswith("# Queues\n\nThis page explains")
    assert f"  * [b]({URL}b)" in markdown
    assert "\n    x = 1" in markdown
    assert "All rights reserved" not in markdown
