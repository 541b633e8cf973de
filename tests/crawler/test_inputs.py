"""Crawling documents, feeds, frames and apps."""

import pytest

from pulpie_cli.commands.crawl import crawl
from pulpie_cli.commands.project import load_sources
from pulpie_cli.commands.save import save
from pulpie_cli.commands.sync import sync
from pulpie_cli.core.errors import BadInput, Interstitial
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.library.project import Project
from pulpie_cli.web.options import FetchOptions
from tests.crawler.sites import (
    body,
    files,
    index_entries,
    link_paragraphs,
    pages,
    publish,
    run_crawl,
    source,
)
from tests.loopback import Reply, Site, page
from tests.web.apps import app

FILES = {
    "sales.csv": Reply("year,total\n2025,3\n", content_type="text/csv"),
    "tool.py": Reply("print(1)\n", content_type="text/x-python"),
    "notes.txt": Reply("Some notes.\n", content_type="text/plain"),
    "export": Reply('{"a": 1}', content_type="application/json"),
    "all.zip": Reply(b"PK\x03\x04", content_type="application/zip"),
    "logo": Reply(b"\x89PNG\r\n\x1a\n", content_type="image/png"),
}
DOCUMENTS = {"sales.csv.md", "tool.py.md", "notes.txt.md", "export.md"}


@pytest.fixture
def downloads(site):
    site.pages |= {f"/docs/{name}": reply for name, reply in FILES.items()}
    publish(site, [*FILES, "node.js"], body=link_paragraphs("sales.csv"))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"home.md", "node.js.md"}),
        ({"documents": True}, {"home.md", "node.js.md", *DOCUMENTS}),
        ({"include": "*.py"}, {"tool.py.md"}),
    ],
)
def test_non_html_files_are_saved_only_on_request(site, out, downloads, options, expected):
    crawled = run_crawl(site, out, **options)
    assert pages(out) == expected and "failed" not in crawled.statuses.values()
    assert "/docs/all.zip" not in site.paths


def test_documents_are_linked_and_pruned_once_the_option_is_off(site, out, downloads):
    run_crawl(site, out, documents=True)
    assert "(sales.csv.md)" in body(out / "home.md") and "| 2025 | 3 |" in body(
        out / "sales.csv.md"
    )
    crawled = run_crawl(site, out, prune=True)
    assert pages(out) == {"home.md", "node.js.md", "export.md"} and not crawled.summary.errors
    assert "--documents" in crawled.reasons["/docs/export"]


def feed(*urls):
    items = "".join(f"<item><title>Post</title><link>{url}</link></item>" for url in urls)
    text = f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>'
    return Reply(text, content_type="application/rss+xml")


@pytest.fixture
def blog(site):
    for name in ("2026/b", "a", "c"):
        site.pages[f"/{name}"] = page(f"Post {name}", link_paragraphs("/a"), links=["/about"])
    site.pages["/feeds/all.xml"] = feed(*map(site.url, ("/2026/b?utm_source=rss", "/a", "/c")))
    return site.url("/feeds/all.xml")


def test_a_feeds_articles_are_saved_from_any_origin(site, out, blog):
    with Site() as other:
        other.pages["/far"] = page("Far")
        site.pages["/feeds/all.xml"] = feed(
            site.url("/2026/b"), other.url("/far"), site.url("/a"), blog
        )
        assert crawl(blog, directory=out).summary.counts == {"added": 3}
    assert index_entries(out) == ["2026/b.md", f"127.0.0.1_{other.port}/far.md", "a.md"]
    assert "(../a.md)" in body(out / "2026/b.md") and "/about" not in site.paths


def test_a_feed_in_the_library_has_a_folder_of_its_own(site, home, blog):
    summary = crawl(blog, extract=ExtractOptions(max_entries=2)).summary
    assert summary.directory == home / "library" / f"127.0.0.1_{site.port}" / "feeds" / "all.xml"
    assert pages(summary.directory) == {"2026/b.md", "a.md"}


def test_an_article_is_kept_after_it_leaves_the_feed_and_during_an_outage(site, out, blog):
    run_crawl(site, out, "/feeds/all.xml")
    site.pages["/feeds/all.xml"] = feed(site.url("/2026/b"))
    del site.pages["/c"]
    statuses = run_crawl(site, out, "/feeds/all.xml", prune=True).statuses
    assert statuses == {"/2026/b": "unchanged", "/a": "unchanged", "/c": "removed"}
    site.pages["/feeds/all.xml"], before = page("Welcome"), files(out)
    with pytest.raises(Interstitial, match="no longer a feed"):
        run_crawl(site, out, "/feeds/all.xml", prune=True)
    assert files(out) == before


def test_a_frame_is_followed_refreshed_and_not_lost_in_an_outage(site, out):
    publish(site, ["a"])
    site.pages["/docs/a"] = page("A", "<iframe src=/parts/a></iframe>")
    site.pages["/docs/b"] = page("B")
    site.pages["/parts/a"] = link_paragraphs(*["/docs/b"] * 5)
    assert run_crawl(site, out).statuses["/docs/b"] == "added"
    site.pages["/parts/a"] += "<p>More.</p>"
    assert run_crawl(site, out).statuses["/docs/a"] == "updated"
    site.pages["/parts/a"] = Reply(status=503)
    assert run_crawl(site, out).summary.errors and "More." in body(out / "a.md")


def test_robots_txt_applies_to_frames(site, out):
    publish(site, [], body="<iframe src=/private></iframe>")
    site.pages["/robots.txt"] = Reply(
        "User-agent: *\nDisallow: /private", content_type="text/plain"
    )
    assert run_crawl(site, out).statuses == {"/docs/": "added"} and "/private" not in site.paths


def test_a_forum_is_read_through_its_api(site, out):
    head = '<head><meta name="generator" content="Discourse 3.2">'
    site.pages["/"] = page("Forum", links=["/t/queues/7"])
    site.pages["/t/queues/7"] = page("Queues").replace("<head>", head)
    site.missing = lambda request: Reply(
        '{"id": 7, "title": "Queues", "slug": "queues", "posts_count": 1, "post_stream":'
        ' {"stream": [1], "posts": [{"id": 1, "post_number": 1, "username": "user1",'
        ' "cooked": "<p>From the API.</p>"}]}}',
        status=200 if request.path.startswith("/t/7.json") else 404,
        content_type="application/json",
    )
    run_crawl(site, out, "/")
    assert "From the API." in body(out / "t/queues/7.md")


ROUTER = """
    const path = location.hash.slice(2) || location.pathname.slice(6) || "home";
    const menu = `<a href="/docs/a">A</a> <a href="/docs/#/guide/b?id=more">B</a>`;
    show(`<main><h1>All about ${path}</h1><p>${menu}</p>
      <h2 id=more><a href="#/${path}?id=more">More</a></h2></main>`);
"""


def test_an_app_is_crawled_by_its_links_and_routes(site, out, tmp_path):
    site.missing = app(ROUTER)
    (tmp_path / "pulpie.yaml").write_text(
        f"sources:\n  - {{name: app, url: '{site.url('/docs/')}', directory: out}}\n"
    )
    assert sync(file=tmp_path / "pulpie.yaml").summary[0].counts == {"added": 3}
    assert index_entries(out) == ["home.md", "guide/b.md", "a.md"]
    assert body(out / "a.md") == "# All about a\n\n[A](a.md) [B](guide/b.md#more)\n\n## More\n"
    assert source(out / "guide/b.md") == site.url("/docs/#/guide/b")
    saved = save(site.url("/docs/#/guide/b"), directory=out)
    assert (saved.path, saved.status) == (out / "guide/b.md", "unchanged")


def test_a_hash_route_is_not_a_page_without_javascript(site, out):
    publish(site, ["#/schemas/a"])
    assert run_crawl(site, out, "/docs/#/schemas/b").statuses == {"/docs/": "added"}


@pytest.mark.parametrize("line", ["browser: ./run-me", "caption_url: a", "transcript_model: a"])
def test_a_project_cannot_name_a_program_a_model_or_an_endpoint(tmp_path, line):
    file = tmp_path / "pulpie.yaml"
    harmless = (
        "detail: full, no_links: true, no_images: true, no_comments: true, dedupe: true, ocr: true,"
        " max_entries: 2, documents: true, render: true, scroll: 2, wait: 100"
    )
    entry = f"name: a, url: 'https://example.com/', directory: out, {harmless}"
    file.write_text(f"sources:\n  - {{{entry}}}\n")
    assert load_sources(Project.at(file), [], FetchOptions(), [])[0].job.fetch.wait == "100"
    file.write_text(f"sources:\n  - {{{entry}, {line}}}\n")
    with pytest.raises(BadInput, match="cannot be set"):
        load_sources(Project.at(file), [], FetchOptions(), [])
