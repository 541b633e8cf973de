"""Imitations of the hosts that answer a request for Markdown with something worse than the page."""

import json
from html import escape

import pytest

from pulpie_cli import crawl, get, save, sync
from pulpie_cli.core.errors import BadInput, EmptyPage, HttpError
from pulpie_cli.server.parameters import override_fetch_options
from pulpie_cli.web.options import FetchOptions
from tests.loopback import Reply, page

CODE = "# Make a queue\nqueue = Queue()"
SHELL = '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>'
MDX = "# Queues\n\nexport const A = () => {\n  return <b />;\n};\n\nSee [stacks](stacks).\n"
BOTH_PREFERENCES = pytest.mark.parametrize("prefer_markdown", [False, True])


def negotiated(html, markdown):
    def serve(request):
        wants_markdown = "text/markdown" in request.headers["Accept"]
        return Reply(markdown, content_type="text/markdown") if wants_markdown else html

    return serve


def test_read_the_docs_keeps_its_code_and_all_its_pages(site, tmp_path):
    names, root = ["", "a.html", "b.html", "c.html"], "/en/latest/"
    for name in names:
        html = page(f"Page {name}", f"<pre>{escape(CODE)}</pre>", links=names)
        site.pages[root + name] = negotiated(html, f"# Page {name}\n\n{CODE}\n")
    list(crawl(site.url(root), directory=tmp_path))
    for name in "abc":
        assert f"```\n{CODE}\n```" in (tmp_path / f"{name}.md").read_text()


@BOTH_PREFERENCES
def test_mintlify_gives_no_javascript(prefer_markdown, site):
    site.pages["/docs/a"] = negotiated(page("Queues", '<p>See <a href="stacks">stacks</a>.'), MDX)
    markdown = get(
        site.url("/docs/a"), fetch=FetchOptions(prefer_markdown=prefer_markdown)
    ).markdown
    introduction = "" if prefer_markdown else markdown.split("\n\n")[1] + "\n\n"
    assert markdown == f"# Queues\n\n{introduction}See [stacks]({site.url('/docs/stacks')}).\n"
    assert len(site.requests) == 1


@BOTH_PREFERENCES
def test_a_missing_gitbook_page_does_not_replace_its_copy(prefer_markdown, site, tmp_path):
    fetch = FetchOptions(prefer_markdown=prefer_markdown)
    notes = "\n---\n\n# Agent Instructions: Querying\n\nGET https://a.io/a.md?ask=<question>\n"
    site.pages["/a"] = negotiated(page("Queues"), f"# Queues\n\nFirst in, first out.\n{notes}")
    path = save(site.url("/a"), directory=tmp_path, fetch=fetch).path
    copy = path.read_text()
    assert "Agent" not in copy
    missing = "# Page Not Found\n\n" + "- [A suggested page](/b.md)\n" * 100 + notes
    site.pages["/a"] = negotiated(Reply(status=404), missing)
    with pytest.raises(HttpError, match="404"):
        save(site.url("/a"), directory=tmp_path, fetch=fetch)
    assert path.read_text() == copy


@BOTH_PREFERENCES
def test_discourse_gives_all_its_posts(prefer_markdown, site):
    posts = [{"id": n, "post_number": n, "cooked": f"<p>Post {n}.</p>"} for n in range(1, 26)]
    stream = {"posts": posts[:20], "stream": [post["id"] for post in posts]}
    site.pages = {
        "/t/queues/7": negotiated('<meta name="generator" content="Discourse 3">', "# Post 1."),
        "/t/7.json": json.dumps({"title": "Queues", "post_stream": stream}),
    }
    site.missing = json.dumps({"post_stream": {"posts": posts[20:]}})
    topic = get(site.url("/t/queues/7"), fetch=FetchOptions(prefer_markdown=prefer_markdown))
    assert topic.markdown.count("Post ") == 25


def test_an_empty_shell_is_read_from_its_markdown_without_a_browser(site):
    site.pages["/docs/a"] = negotiated(SHELL, MDX)
    expected = f"# Queues\n\nSee [stacks]({site.url('/docs/stacks')}).\n"
    assert get(site.url("/docs/a")).markdown == expected
    assert site.paths == ["/docs/a"] * 2


@pytest.mark.parametrize(
    ("path", "markdown"),
    [("/#/a", MDX), ("/", "export const a = 1\n"), ("/", "# Page Not Found\n\nTry another.\n")],
)
def test_a_shell_needs_a_browser_if_its_markdown_is_not_the_page(path, markdown, site):
    site.pages["/"] = negotiated(SHELL, markdown)
    with pytest.raises(EmptyPage, match="JavaScript"):
        get(site.url(path), fetch=FetchOptions(no_render=True))


@pytest.mark.parametrize(
    ("flag", "other"), [("prefer_html", "prefer_markdown"), ("prefer_markdown", "prefer_html")]
)
def test_the_more_specific_preference_wins(flag, other, site, home, tmp_path, monkeypatch):
    expected = flag == "prefer_markdown"
    (home / "config.yaml").write_text(f"{other}: true")
    assert FetchOptions(**{flag: True}).prefer_markdown == expected
    assert override_fetch_options(FetchOptions(), {flag: True}).prefer_markdown == expected

    site.pages["/"] = page("Queues")
    project = tmp_path / "pulpie.yaml"
    source = f"name: a, url: '{site.url()}', directory: a, single_page: true"
    for key, fetch in [(flag, FetchOptions()), (other, FetchOptions(**{flag: True}))]:
        project.write_text(f"sources: [{{{source}, {key}: true}}]")
        list(sync(file=project, fetch=fetch))
        assert ("markdown" in site.requests[-1].headers["Accept"]) == expected

    monkeypatch.setenv(f"PULPIE_{flag.upper()}", "1")
    assert FetchOptions().prefer_markdown == expected


def test_both_preferences_at_once_are_refused():
    with pytest.raises(BadInput, match="--prefer-html and --prefer-markdown are opposites"):
        FetchOptions(prefer_html=True, prefer_markdown=True)
