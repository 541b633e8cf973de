import pytest

from pulpie_cli.commands.get import get
from pulpie_cli.core.document import Content
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.web.options import FetchOptions
from tests.loopback import Reply, Site, page, redirect

WORDS = "A queue hands each job to exactly one worker, and takes it back if that worker dies."
EXTERNAL_URL = "https://video.example.com/embed/7?t=1"


def convert_with_frames(site, frames):
    """Convert a page with these frames. Return the blocks after its introduction, and warnings."""
    site.pages["/docs/"] = page("Queues", frames)
    result = get(
        site.url("/docs/"), extract=ExtractOptions(select="main"), fetch=FetchOptions(retries=0)
    )
    blocks = result.markdown.replace(site.origin, "").strip().split("\n\n")[2:]
    return blocks, result.warnings


CASES = {
    "same origin, with links from where it is": (
        "<iframe src='parts/a'>No frames?</iframe>",
        ["See [b](/docs/parts/b) ![c](/docs/parts/c.png)"],
    ),
    "same origin, with a base and a charset": ("<IFRAME SRC=/based></IFRAME>", ["[café](/else/d)"]),
    "nested": ("<iframe src=/outer></iframe>", ["Outer", "[café](/else/d)"]),
    "lazy": ("<iframe src=about:blank data-src=/based></iframe>", ["[café](/else/d)"]),
    "plain text": ("<iframe src=/log.txt></iframe>", ["```\na <b>\n```"]),
    "srcdoc": ('<iframe srcdoc="<p><a href=e>a &amp;amp; b</a>"></iframe>', ["[a & b](/docs/e)"]),
    "left open in a frame": ("<iframe src=/open></iframe><p>After", ["**Bold**", "After"]),
    "cross-origin": (
        f"<iframe title=Talk src='{EXTERNAL_URL}'></iframe>",
        [f"[Talk]({EXTERNAL_URL})"],
    ),
    "cross-origin, untitled": (
        f"<iframe src='{EXTERNAL_URL}'></iframe>",
        [f"[video.example.com/embed/7]({EXTERNAL_URL})"],
    ),
    "a document": ("<iframe title=Paper src=/a.pdf></iframe>", ["[Paper](/a.pdf)"]),
    "itself": ("<iframe title=Again src=/docs/></iframe>", ["[Again](/docs/)"]),
    "an ad": ("<iframe src=https://ad.doubleclick.net/a></iframe>", []),
    "hidden": ("<iframe src=/outer style='display: none'></iframe>", []),
    "in a comment": ("<!-- <iframe src=/outer></iframe> -->", []),
    "in a template": ("<template><iframe src=/outer></iframe></template>", []),
    "in an attribute": (f"<input value=\"<iframe src='{EXTERNAL_URL}'></iframe>\">", []),
    "left open in an attribute": (f"<p title=\"<iframe src='{EXTERNAL_URL}'>\">Kept", ["Kept"]),
    "closed as in XHTML": (
        f"<iframe title=A src='{EXTERNAL_URL}'/><p>Kept",
        [f"[A]({EXTERNAL_URL})", "Kept"],
    ),
    "with a stray quote": ("<iframe title=it's src=/based></iframe>", ["[café](/else/d)"]),
    "a base in a comment": (
        "<!-- <base href=/a/b/> --><iframe src=../based></iframe>",
        ["[café](/else/d)"],
    ),
    "in a script": ("<script>'<iframe src=/outer></iframe>'</script>", []),
}


@pytest.mark.parametrize("case", CASES)
def test_frame_is_inlined_or_linked(site, case):
    site.pages |= {
        "/docs/parts/a": "<title>A</title><p>See <a href=b>b</a> <img alt=c srcset='c.png 2x'>",
        "/based": Reply(
            "<base href=/else/><p><a href=d>café</a>".encode("cp1252"),
            content_type="text/html; charset=windows-1252",
        ),
        "/outer": "<p>Outer</p><iframe src=based></iframe>",
        "/open": "</div></main><p><b>Bold",
        "/log.txt": Reply("a <b>", content_type="text/plain"),
    }
    frames, expected = CASES[case]
    assert convert_with_frames(site, frames) == (expected, ())
    assert expected or site.paths == ["/docs/"]


def test_failed_frame_becomes_a_link_with_a_warning(site):
    blocks, (warning,) = convert_with_frames(site, "<iframe title=Gone src=/gone></iframe>")
    assert blocks == ["[Gone](/gone)"] and "/gone answered 404" in warning


def test_cross_origin_frame_is_never_fetched(site):
    with Site() as other:
        site.pages["/away"] = redirect(other.url())
        frames = (
            f"<p><iframe title=A src=/away></iframe><p><iframe title=B src={other.url()}></iframe>"
        )
        assert convert_with_frames(site, frames) == (["[A](/away)", f"[B]({other.url()})"], ())
    assert other.paths == []


@pytest.mark.parametrize(("width", "fetched"), [(1, 3), (30, 20)])
def test_depth_and_count_are_limited(site, width, fetched):
    def frames(path):
        return "".join(f"<iframe src={path}/{n}></iframe>" for n in range(width))

    site.missing = lambda request: f"<p>Level</p>{frames(request.path)}"
    blocks, warnings = convert_with_frames(site, frames("/f"))
    assert blocks.count("Level") == len(site.paths) - 1 == fetched
    assert bool(warnings) == (width > 1)


def test_frameset_becomes_one_page(site):
    site.pages["/"] = (
        "<title>Manual</title><frameset cols='20%,*'><frame src=menu><frameset><frame src=text>"
        "</frameset><noframes>Get a newer browser.</noframes></frameset>"
    )
    site.pages["/menu"] = "<ul><li><a href=a>A</a><li><a href=b>B</a></ul>"
    site.pages["/text"] = f"<h1>Queues</h1><p>{WORDS}</p>"
    markdown = get(site.url()).markdown
    assert markdown.startswith("# Queues") and WORDS in markdown and "newer" not in markdown


def test_extraction_keeps_frames_inside_the_content(site):
    frames = f"<iframe src=/part></iframe><iframe src='{EXTERNAL_URL}'></iframe>"
    site.pages["/"] = page("Queues", f"{frames}<p>And that is all there is to say.</p>")
    site.pages["/part"] = f"<p>{WORDS}</p>"
    markdown = get(site.url()).markdown
    assert WORDS in markdown and EXTERNAL_URL in markdown


def test_in_memory_content_fetches_no_frame(site):
    html = page("Queues", f"<iframe srcdoc='<p>{WORDS}'></iframe><iframe src=/part></iframe>")
    assert WORDS in get(Content(html.encode()), url=site.url()).markdown
    assert site.paths == []
