"""Which pages a crawl finds, which it skips, and how it names and orders them."""

import gzip
import random
import time

import pytest

from pulpie_cli.commands.crawl import crawl
from pulpie_cli.core.errors import HttpError, PulpieError
from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.options import FetchOptions
from tests.crawler.sites import (
    body,
    files,
    index_entries,
    link_paragraphs,
    pages,
    publish,
    run_crawl,
    sitemap,
    source,
)
from tests.loopback import Reply, Site, page, redirect


def text_reply(content, content_type="text/plain"):
    return Reply(content, content_type=content_type)


def test_a_crawl_mirrors_the_paths_below_its_start(site, out):
    publish(site, ["install/", "api/queue.html", "gone", "/docs-old/a", "/blog/"])
    del site.pages["/docs/gone"]
    crawled = run_crawl(site, out)
    assert pages(out) == {"home.md", "install.md", "api/queue.md"}
    assert crawled.statuses["/docs/gone"] == "failed"
    assert crawled.summary.errors == ()
    assert not {"/docs-old/a", "/blog/", "/docs/install"} & set(site.paths)
    assert "2 links outside" in crawled.summary.notes[0]


def test_a_dead_link_is_an_error_only_when_strict(site, out):
    site.pages["/docs/"] = page("Home", links=["gone"])
    assert "answered 404" in run_crawl(site, out, strict=True).summary.errors[0]


def test_a_failed_start_page_creates_no_folder(site, out):
    with pytest.raises(HttpError):
        run_crawl(site, out)
    assert not out.exists()


ROOTS = {
    "a redirect to a version": ("/docs", "/docs/latest/", ["a", "../v1/a"], "/docs/latest/"),
    "a leaf includes its siblings": ("/docs/a.html", None, ["b.html", "/blog/c"], "/docs/"),
    "a leaf named like a version": ("/new/3.11.html", None, ["3.10.html"], "/new/"),
    "a leaf with a slash": ("/docs/a/", None, ["../b/", "/blog/c"], "/docs/"),
    "a folder with no slash": ("/api", None, ["/api/b", "/api-old/b"], "/api/"),
    "docs whose menu is hidden": ("/docs/", None, ["/blog/", "/about"], "/docs/"),
    "a folder's index file": ("/docs/index.html", None, ["b", "/blog"], "/docs/"),
    "a redirect to the first page": ("/docs/", "/docs/start/a", ["b", "/docs/c"], "/docs/"),
    "a version's first page": ("/docs/", "/docs/v2/a", ["b", "/docs/c"], "/docs/v2/"),
}


@pytest.mark.parametrize("case", ROOTS)
def test_the_root_is_inferred_from_the_start_page(site, out, case):
    typed, final, links, root = ROOTS[case]
    site.pages[typed] = redirect(final)
    site.pages[final or typed] = page("Start", links=links)
    run_crawl(site, out, typed)
    assert source(out / "index.md") == site.url(root)


def test_the_scope_follows_the_start_to_another_origin(site, out):
    with Site() as other:
        site.pages["/docs/"] = redirect(other.url("/manual/"), 301)
        publish(other, ["a"], top="/manual/")
        run_crawl(site, out)
    assert source(out / "a.md") == other.url("/manual/a")


def test_url_credentials_are_sent_with_every_request_and_never_saved(site, out):
    publish(site, ["a"], body=link_paragraphs("a", "/elsewhere"))
    assert crawl(site.url("/docs/").replace("//", "//me:s3cret@"), directory=out).summary.changed
    assert all(request.headers["Authorization"] for request in site.requests)
    assert not any(b"s3cret" in data for data in files(out).values())


def test_concurrent_requests_stay_within_jobs(site, out):
    active, concurrency = [], []

    def count_concurrent(request):
        active.append(request)
        concurrency.append(len(active))
        time.sleep(0.01)
        active.remove(request)
        return page(request.path)

    site.pages |= {f"/docs/{name}": count_concurrent for name in "abcdefgh"}
    publish(site, list("abcdefgh"))
    run_crawl(site, out, jobs=2)
    assert len(concurrency) == 8 and max(concurrency) <= 2


@pytest.mark.parametrize(
    ("options", "gap"), [({}, 7), ({"delay": 9}, 9), ({"ignore_robots": True}, 0)]
)
def test_the_longer_of_delay_and_crawl_delay_is_used(site, out, monkeypatch, options, gap):
    gaps = []
    monkeypatch.setattr(
        Fetcher, "set_min_interval", lambda self, url, seconds: gaps.append(seconds)
    )
    publish(site, [])
    site.pages["/robots.txt"] = text_reply("User-agent: *\nCrawl-delay: 7")
    run_crawl(site, out, **options)
    assert gaps == [gap]


def test_a_prefix_widens_the_crawl(site, out):
    publish(site, ["a", "/api/b"])
    site.pages["/api/b"] = page("B")
    run_crawl(site, out, path_prefix="/")
    assert pages(out) == {"docs.md", "docs/a.md", "api/b.md"}


def test_links_resolve_against_base(site, out):
    site.pages["/docs/"] = page("Home", links=["a"]).replace("<head>", '<head><base href="x/">')
    site.pages["/docs/x/a"] = page("A")
    run_crawl(site, out)
    assert pages(out) == {"home.md", "x/a.md"}


def test_sitemaps_and_llms_txt_add_to_the_linked_pages(site, out):
    publish(site, ["linked"])
    names = ["zipped", "plain", "own", "top", "told"]
    site.pages |= {f"/docs/{name}": page(name) for name in names}
    site.pages |= {
        "/robots.txt": text_reply(f"Sitemap: {site.url('/maps.xml')}"),
        "/maps.xml": text_reply(
            "<sitemapindex><sitemap><loc>/a.xml.gz</loc></sitemap><sitemap><loc>/b.txt</loc>"
            "</sitemap><sitemap><loc>/maps.xml</loc></sitemap></sitemapindex>"
        ),
        "/a.xml.gz": text_reply(gzip.compress(sitemap(site.url("/docs/zipped")).body.encode())),
        "/b.txt": text_reply(f"\ufeff{site.url('/docs/plain')}\r\n"),
        "/docs/sitemap.xml": sitemap(site.url("/docs/own"), site.url("/blog/no")),
        "/sitemap.xml": sitemap(site.url("/docs/top")),
        "/llms.txt": text_reply("# Site\n\n- [Told](/docs/told): a page\n"),
    }
    run_crawl(site, out)
    assert pages(out) == {"home.md", "linked.md", *(f"{name}.md" for name in names)}


def test_a_sitemap_built_for_another_host_is_still_used(site, out):
    publish(site, [])
    with Site() as other:
        site.pages["/docs/a"] = page("A")
        site.pages["/robots.txt"] = text_reply(f"Sitemap: {other.url('/map.xml')}")
        site.pages["/map.xml"] = sitemap(other.url("/docs/a"))
        run_crawl(site, out)
        assert other.paths == []
    assert pages(out) == {"home.md", "a.md"}


def test_duplicate_urls_of_a_page_share_one_file(site, out):
    links = ["a/", "a/index.html", "a/#part", "a/?utm_source=x", "a", "old", "soft", "a/?sort=up"]
    publish(site, [], body=link_paragraphs(*links))
    site.pages["/llms.txt"] = text_reply("[A](/docs/a.md)")
    site.pages |= dict.fromkeys(["/docs/a/", "/docs/a/index.html", "/docs/a/?sort=up"], page("A"))
    site.pages |= {
        "/docs/a": redirect("/docs/a/", 301),
        "/docs/old": redirect("/docs/a/"),
        "/docs/soft": '<meta http-equiv="refresh" content="0; url=a/">',
        "/docs/a.md": text_reply("# A\n\nThe same, as Markdown.\n", "text/markdown"),
    }
    run_crawl(site, out)
    assert pages(out) == {"home.md", "a.md"}
    assert body(out / "home.md").count("(a.md)") == len(links) - 1
    assert "(a.md#part)" in body(out / "home.md")


def test_distinct_pages_never_share_a_file_whatever_their_order(site, tmp_path):
    names = ["Api", "api", "api.html", "api?v=1", "api?v=2", "home", "a:b", "a*b"]
    found = []
    for order in (names, names[::-1]):
        publish(site, [f"./{name}" for name in order])
        site.pages |= {f"/docs/{name}": page(f"Page {name}") for name in names}
        run_crawl(site, folder := tmp_path / order[0].replace("*", ""))
        found.append({name: source(folder / name) for name in pages(folder)})
    assert found[0] == found[1]
    assert len({name.lower() for name in found[0]}) == len(names) + 1
    assert found[0]["api.md"] == site.url("/docs/api")
    assert found[0]["home.md"] == site.url("/docs/")


def test_a_page_limit_selects_the_same_shallow_pages_at_any_speed(site, tmp_path):
    rng = random.Random(1)

    def slow_page(name):
        return lambda _: time.sleep(rng.random() / 100) or page(name, links=[f"{name}/deep"])

    names = [f"p{number}" for number in range(8)]
    site.pages |= {f"/docs/{name}": slow_page(name) for name in names}
    publish(site, ["a/b/c", "dead", "skip", *names])
    del site.pages["/docs/dead"]
    site.pages["/sitemap.xml"] = sitemap(site.url("/docs/a/b/c"))
    for jobs in (1, 4):
        crawled = run_crawl(site, tmp_path / str(jobs), max_pages=5, jobs=jobs, exclude="*/skip")
        assert index_entries(tmp_path / str(jobs)) == [
            "home.md",
            "p0.md",
            "p1.md",
            "p2.md",
            "p3.md",
        ]
        assert crawled.summary.limit_reached
    assert "/docs/p4" not in site.paths


def test_a_site_of_exactly_max_pages_is_not_reported_as_truncated(site, out):
    publish(site, ["a", "b"])
    assert not run_crawl(site, out, max_pages=3).summary.limit_reached


FILTERS = {
    "glob on the URL": ({"exclude": "*/api/*"}, {"home.md", "guide.md"}),
    "glob below the prefix": ({"exclude": "api/a"}, {"home.md", "guide.md", "api/b.md"}),
    "regular expression": ({"include": r"re:/api/[a]$"}, {"api/a.md"}),
    "exclude wins": ({"include": "/docs/api/*", "exclude": "*b"}, {"api/a.md"}),
    "no depth": ({"max_depth": 0}, {"home.md"}),
}


@pytest.mark.parametrize("case", FILTERS)
def test_filters_give_a_reason_for_each_skip(site, out, case):
    options, expected = FILTERS[case]
    publish(site, ["guide", "api/a", "api/b"])
    crawled = run_crawl(site, out, **options)
    assert pages(out) == expected
    assert len(crawled.reasons) == 4 - len(expected)
    assert not set(site.paths) & (crawled.reasons.keys() - {"/docs/"})


def test_a_listed_page_is_as_deep_as_its_path(site, out):
    publish(site, ["a"])
    site.pages["/docs/a"] = page("A", links=["far"])
    site.pages |= {f"/docs/{name}": page(name) for name in ("far", "near", "x/y/z")}
    site.pages["/sitemap.xml"] = sitemap(site.url("/docs/near"), site.url("/docs/x/y/z"))
    crawled = run_crawl(site, out, max_depth=1)
    assert pages(out) == {"home.md", "a.md", "near.md"}
    assert crawled.reasons.keys() == {"/docs/far", "/docs/x/y/z"}


@pytest.mark.parametrize("is_start", [True, False])
def test_a_catch_all_page_is_not_saved_under_every_url(site, out, is_start):
    site.pages["/docs/a"] = page("A", links=["/docs/"])
    site.pages["/docs/"] = page("Home", links=["a", "dead", "more/dead"])
    site.missing = site.pages["/docs/"] if is_start else page("Welcome", links=["more/dead"])
    assert run_crawl(site, out).summary.counts == {"added": 2, "skipped": 2}
    saved = files(out)
    del site.pages["/docs/a"]
    assert run_crawl(site, out, prune=True).statuses["/docs/a"] == "failed"
    assert files(out) == saved


def test_non_html_files_are_saved_only_when_included(site, tmp_path):
    publish(site, ["notes.txt", "LICENSE", "book.pdf", "os.path"])
    site.pages |= dict.fromkeys(["/docs/notes.txt", "/docs/LICENSE"], text_reply("x[0](y)\n"))
    run_crawl(site, tmp_path / "plain")
    assert pages(tmp_path / "plain") == {"home.md", "os.path.md"}
    assert "/docs/book.pdf" not in site.paths
    run_crawl(site, tmp_path / "named", include="*.txt")
    assert body(tmp_path / "named/notes.txt.md") == "x[0](y)\n"


def test_a_crawl_stays_in_its_language_and_version(site, tmp_path):
    others = ["fr/", "v1/", "it/", "a?hl=de"]
    topics = ["api/v2/users", "id/card", "dev/a", "releases/1.0/notes", "releases/2.0/notes"]
    for folder in others[:3]:
        publish(site, ["a", "b"], top=f"/docs/{folder}")
    publish(site, ["a", "b", *others, *topics])
    crawled = run_crawl(site, tmp_path / "own")
    assert pages(tmp_path / "own") == {"home.md", "a.md", "b.md", *(f"{t}.md" for t in topics)}
    assert "--all-languages" in crawled.reasons["/docs/fr/"]
    assert "--all-versions" in crawled.reasons["/docs/v1/"]
    run_crawl(site, tmp_path / "all", all_languages=True, all_versions=True)
    assert {"fr/a.md", "v1/b.md", "it/a.md"} < pages(tmp_path / "all")


def test_a_wide_prefix_stays_in_the_start_pages_version(site, out):
    publish(site, ["a", "/v1/only-then", "/api"], top="/v2/")
    site.pages |= {"/v1/only-then": page("Old"), "/api": page("API")}
    run_crawl(site, out, "/v2/", path_prefix="/")
    assert pages(out) == {"v2.md", "v2/a.md", "api.md"}


def _next_month(path):
    year, month = map(int, path.split("/")[-2:])
    return f"/docs/cal/{year + month // 12}/{month % 12 + 1:02}"


TRAPS = {
    "calendar": ("cal/2024/01", _next_month),
    "calendar of years": ("calendar/2024", lambda path: str(int(path[-4:]) + 1)),
    "counter": ("day?n=1", lambda path: f"day?n={int(path.split('=')[1]) + 1}"),
    "growing path": ("loop/", lambda path: "loop/"),
    "growing query": ("find?a=x", lambda path: f"{path}&a=x"),
}


@pytest.mark.parametrize("case", TRAPS)
def test_a_crawler_trap_is_detected_without_a_page_limit(site, out, case):
    first, next_link = TRAPS[case]
    site.pages["/docs/"] = page("Home", links=[first])
    site.pages |= dict.fromkeys(["/sitemap.xml", "/docs/sitemap.xml"], site.missing)
    site.pages |= dict.fromkeys(["/robots.txt", "/llms.txt", "/docs/llms.txt"], site.missing)
    site.missing = lambda request: page(request.path, links=[next_link(request.path)])
    crawled = run_crawl(site, out, max_pages=0)
    assert 2 < len(pages(out)) < 50
    assert "endless" in crawled.reasons.popitem()[1]


def test_long_pagination_is_not_a_trap(site, out):
    publish(site, ["list?page=0"])
    for number in range(45):
        links = [f"list?page={min(number + 1, 44)}", f"post-{number}"]
        site.pages[f"/docs/list?page={number}"] = page(f"List {number}", links=links)
        site.pages[f"/docs/post-{number}"] = page(f"Post {number}")
    assert run_crawl(site, out).summary.counts == {"added": 91}


def test_robots_txt_is_obeyed_also_through_a_redirect(site, tmp_path):
    publish(site, ["secret/a", "door"])
    site.pages["/docs/door"] = redirect("/docs/secret/a")
    site.pages["/robots.txt"] = text_reply("User-agent: *\nDisallow: /docs/secret/")
    assert "robots.txt" in run_crawl(site, tmp_path / "a").reasons["/docs/door"]
    assert "/docs/secret/a" not in site.paths
    with pytest.raises(PulpieError, match="--ignore-robots"):
        run_crawl(site, tmp_path / "b", "/docs/secret/a")
    run_crawl(site, tmp_path / "c", ignore_robots=True)
    assert "secret/a.md" in pages(tmp_path / "c")


def test_the_sites_own_markdown_is_used_and_its_menus_still_followed(site, tmp_path):
    def html_or_markdown(name, links):
        markdown = f"---\ntitle: {name}\n---\n# {name}\n\nSee [home](/docs/) and [out](../x).\n"
        return lambda request: (
            text_reply(markdown, "text/markdown")
            if request.headers["Accept"].startswith("text/markdown")
            else page(name, links=links)
        )

    site.pages |= {
        "/docs/": html_or_markdown("Home", ["a"]),
        "/docs/a": html_or_markdown("A", ["b"]),
    }
    site.pages["/docs/b"] = html_or_markdown("B", [])
    run_crawl(site, tmp_path / "md", fetch=FetchOptions(prefer_markdown=True))
    assert (
        body(tmp_path / "md/b.md") == f"# B\n\nSee [home](home.md) and [out]({site.url('/x')}).\n"
    )
    run_crawl(site, tmp_path / "html")
    assert "This page explains B" in body(tmp_path / "html/b.md")


def test_the_index_follows_the_navigation_order(site, out):
    site.pages["/docs/zoo/"] = page("Zoo [big]", links=["yak", "ant"])
    site.pages["/docs/start"] = page("Start", link_paragraphs("zoo/ant"))
    site.pages |= {f"/docs/{name}": page(name) for name in ("zoo/yak", "zoo/ant", "unlinked")}
    site.pages["/sitemap.xml"] = sitemap(site.url("/docs/unlinked"), site.url("/docs/zoo/ant"))
    publish(site, ["start", "zoo/", "faq"])
    run_crawl(site, out)
    assert body(out / "index.md").splitlines()[2:] == [
        "- [Home](home.md)",
        "- [Start](start.md)",
        r"- [Zoo \[big\]](zoo.md)",
        "  - [zoo/yak](zoo/yak.md)",
        "  - [zoo/ant](zoo/ant.md)",
        "- [About faq](faq.md)",
        "- [unlinked](unlinked.md)",
    ]


def test_the_index_follows_rel_next_links(site, out):
    for name, next_name in (("one", "two"), ("two", "three"), ("three", "")):
        link = f'<head><link rel="next" href="{next_name}">' if next_name else "<head>"
        site.pages[f"/docs/{name}"] = page(name).replace("<head>", link)
    publish(site, ["three", "one", "two"])
    run_crawl(site, out)
    assert index_entries(out) == ["home.md", "one.md", "two.md", "three.md"]
