import pytest

from pulpie_cli.commands.get import get
from pulpie_cli.core.document import Content
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.web.options import FetchOptions
from tests.loopback import Reply, Site, page, redirect

WORDS = "A queue hands each job to exactly one worker, and takes it back if that worker dies."
FAR = "https://video.example.com/embed/7?t=1"


def shown(site, frames):
    """What follows the introduction of a page with these frames, and the warnings."""
    site.pages["/docs/"] = page("Queues", frames)
    result = get(
        site.url("/docs/"), extract=ExtractOptions(select="main"), fetch=FetchOptions(retries=0)
    )
    blocks = result.markdown.replace(site.origin, "").strip().split("\n\n")[2:]
    return blocks, result.warnings


CASES = {
    "own, with links from where it is": (
        "<iframe src='parts/a'>No frames?</iframe>",
        ["See [b](/docs/parts/b) ![c](/docs/parts/c.png)"],
    ),
    "own, with a base and a charset": ("<IFRAME SRC=/based></IFRAME>", ["[café](/else/d)"]),
    "nested": ("<iframe src=/outer></iframe>", ["Outer", "[café](/else/d)"]),
    "lazy": ("<iframe src=about:blank data-src=/based></iframe>", ["[café](/else/d)"]),
    "plain text": ("<iframe src=/log.txt></iframe>", ["```\na <b>\n```"]),
    "srcdoc": ('<iframe srcdoc="<p><a href=e>a &amp;amp; b</a>"></iframe>', ["[a & b](/docs/e)"]),
    "left open in a frame": ("<iframe src=/open></iframe><p>After", ["**Bold**", "After"]),
    "foreign": (f"<iframe title=Talk src='{FAR}'></iframe>", [f"[Talk]({FAR})"]),
    "foreign, untitled": (
        f"<iframe src='{FAR}'></iframe>",
        [f"[video.example.com/embed/7]({FAR})"],
    ),
    "a document": ("<iframe title=Paper src=/a.pdf></iframe>", ["[Paper](/a.pdf)"]),
    "itself": ("<iframe title=Again src=/docs/></iframe>", ["[Again](/docs/)"]),
    "an ad": ("<iframe src=https://ad.doubleclick.net/a></iframe>", []),
    "hidden": ("<iframe src=/outer style='display: none'></iframe>", []),
    "in a comment": ("<!-- <iframe src=/outer></iframe> -->", []),
    "in a template": ("<template><iframe src=/outer></iframe></template>", []),
    "in an attribute": (f"<input value=\"<iframe src='{FAR}'></iframe>\">", []),
    "left open in an attribute": (f"<p title=\"<iframe src='{FAR}'>\">Kept", ["Kept"]),
    "closed as in XHTML": (f"<iframe title=A src='{FAR}'/><p>Kept", [f"[A]({FAR})", "Kept"]),
    "with a stray quote": ("<iframe title=it's src=/based></iframe>", ["[café](/else/d)"]),
    "a base in a comment": (
        "<!-- <base href=/a/b/> --><iframe src=../based></iframe>",
        ["[café](/else/d)"],
    ),
    "in a script": ("<script>'<iframe src=/outer></iframe>'</script>", []),
}


@pytest.mark.parametrize("case", CASES)
def test_a_frame_is_put_in_its_place_or_linked(site, case):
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
    assert shown(site, frames) == (expected, ())
    assert expected or site.paths == ["/docs/"]


def test_a_frame_that_fails_is_a_link_and_a_warning(site):
    blocks, (warning,) = shown(site, "<iframe title=Gone src=/gone></iframe>")
    assert blocks == ["[Gone](/gone)"] and "/gone answered 404" in warning


def test_another_origin_is_never_asked(site):
    with Site() as other:
        site.pages["/away"] = redirect(other.url())
        frames = (
            f"<p><iframe title=A src=/away></iframe><p><iframe title=B src={other.url()}></iframe>"
        )
        assert shown(site, frames) == (["[A](/away)", f"[B]({other.url()})"], ())
    assert other.paths == []


@pytest.mark.parametrize(("width", "fetched"), [(1, 3), (30, 20)])
def test_depth_and_count_are_bounded(site, width, fetched):
    def frames(path):
        return "".join(f"<iframe src={path}/{n}></iframe>" for n in range(width))

    site.missing = lambda request: f"<p>Level</p>{frames(request.path)}"
    blocks, warnings = shown(site, frames("/f"))
    assert blocks.count("Level") == len(site.paths) - 1 == fetched
    assert bool(warnings) == (width > 1)


def test_a_frameset_is_one_page(site):
    site.pages["/"] = (
        "<title>Manual</title><frameset cols='20%,*'><frame src=menu><frameset><frame src=text>"
        "</frameset><noframes>Get a newer browser.</noframes></frameset>"
    )
    site.pages["/menu"] = "<ul><li><a href=a>A</a><li><a href=b>B</a></ul>"
    site.pages["/text"] = f"<h1>Queues</h1><p>{WORDS}</p>"
    markdown = get(site.url()).markdown
    assert markdown.startswith("# Queues") and WORDS in markdown and "newer" not in markdown


def test_the_engine_keeps_frames_that_stand_in_the_content(site):
    frames = f"<iframe src=/part></iframe><iframe src='{FAR}'></iframe>"
    site.pages["/"] = page("Queues", f"{frames}<p>And that is all there is to say.</p>")
    site.pages["/part"] = f"<p>{WORDS}</p>"
    markdown = get(site.url()).markdown
    assert WORDS in markdown and FAR in markdown


def test_content_fetches_no_frame(site):
    html = page("Queues", f"<iframe srcdoc='<p>{WORDS}'></iframe><iframe src=/part></iframe>")
    assert WORDS in get(Content(html.encode()), url=site.url()).markdown
    assert site.paths == []
