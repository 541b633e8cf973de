"""Neither a token nor the text of a private page stays where the user would not expect it."""

import pytest

from pulpie_cli import Edited, crawl, get, rm, save
from tests.crawler.sites import body, files, link_paragraphs, pages, publish, run_crawl
from tests.loopback import Reply, page, redirect

TOKEN = "a1b2c3d4e5f6a7b8c9d0"
PRIVATE = "<p>The launch code is xyzzy, and only the staff may know of it.</p>"


def files_with(text, folder):
    return [name for name, data in files(folder).items() if text.encode() in data]


@pytest.fixture(params=["access_token", "token"])
def query(request, site):
    """The query that every page of the site needs, and that its links repeat."""
    query = f"?{request.param}={TOKEN}"
    home = page("Home", link_paragraphs(f"a{query}", "b", f"/elsewhere{query}&x=1"))
    site.pages = {
        f"/docs/{query}": home,
        f"/docs/a{query}": page("A"),
        f"/docs/b{query}": page("B"),
    }
    return query


def test_a_token_in_the_start_url_serves_the_crawl_and_reaches_no_file(site, out, query):
    crawled = run_crawl(site, out, f"/docs/{query}")
    assert pages(out) == {"home.md", "a.md", "b.md"}
    assert "(a.md)" in body(out / "home.md") and "/elsewhere?x=1)" in body(out / "home.md")
    assert files_with(TOKEN, out) == [] and TOKEN not in repr(crawled.results)
    assert not run_crawl(site, out, f"/docs/{query}", prune=True).summary.changed


def test_a_token_in_a_saved_url_reaches_no_file(site, out, query):
    assert save(site.url(f"/docs/{query}"), directory=out).status == "added"
    assert files_with(TOKEN, out) == []
    assert save(site.url(f"/docs/{query}"), directory=out).status == "unchanged"


def test_pages_that_only_a_token_tells_apart_get_a_file_each(site, out):
    for name in "12":
        site.pages[f"/share?token={TOKEN}{name}"] = page(name)
        assert save(site.url(f"/share?token={TOKEN}{name}"), directory=out).status == "added"


def test_a_no_store_page_is_never_in_the_cache(site, out, home):
    site.pages["/docs/"] = Reply(page("Home", PRIVATE), headers={"Cache-Control": "no-store"})
    run_crawl(site, out, dry_run=True)
    get(site.url("/docs/"))
    save(site.url("/docs/"), directory=out)
    assert crawl(site.url("/docs/"), directory=out / "timed", seconds=60).summary.changed
    assert files_with("xyzzy", home) == []


def test_a_removed_page_is_no_longer_in_the_cache(site, out, home):
    site.pages["/docs/a"] = Reply(page("A", PRIVATE), headers={"ETag": '"1"'})
    publish(site, ["a"])
    run_crawl(site, out)
    get(site.url("/docs/a"))
    assert len(files_with("xyzzy", home)) > 1
    rm(out / "a.md", directory=out)
    assert files_with("xyzzy", home) == []


@pytest.mark.parametrize("added", ["tags: [mine]", "# Reviewed in May"])
def test_frontmatter_that_the_user_added_protects_a_page_from_removal(site, out, added):
    publish(site, ["a"])
    run_crawl(site, out)
    file = out / "a.md"
    file.write_text(file.read_text().replace("---\n", f"---\n{added}\n", 1))
    assert "--force" in run_crawl(site, out, prune=True, exclude="*/a").reasons["/docs/a"]
    with pytest.raises(Edited):
        rm(file, directory=out)
    assert added in file.read_text()
    assert (
        run_crawl(site, out, prune=True, exclude="*/a", force=True).statuses["/docs/a"] == "removed"
    )


def test_a_token_that_the_site_adds_is_sent_back_and_reaches_no_file(site, out):
    query = f"?access_token={TOKEN}"
    site.pages = {"/docs/": redirect(f"/docs/{query}"), f"/docs/a{query}": page("A")}
    site.pages[f"/docs/{query}"] = page("Home", link_paragraphs(f"a{query}"))
    run_crawl(site, out / "crawl")
    save(site.url("/docs/"), directory=out / "save")
    assert "(a.md)" in body(out / "crawl" / "home.md")
    assert files_with(TOKEN, out) == []


def test_a_removed_page_that_needed_a_token_is_no_longer_in_the_cache(site, out, home, query):
    site.pages[f"/docs/a{query}"] = Reply(page("A", PRIVATE), headers={"ETag": '"1"'})
    rm(save(site.url(f"/docs/a{query}"), directory=out).path, directory=out)
    assert files_with("xyzzy", home) == files_with(TOKEN, home) == []


def test_a_title_that_the_user_changed_is_an_edit(site, out):
    publish(site, ["a"])
    run_crawl(site, out)
    file = out / "a.md"
    file.write_text(file.read_text().replace('title: "About a"', 'title: "Mine"'))
    for options in ({}, {"prune": True, "exclude": "*/a"}):
        assert "edited title" in run_crawl(site, out, **options).reasons["/docs/a"]
