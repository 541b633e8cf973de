"""Crawling into an existing mirror: updates, outages, pruning and the user's own files."""

import json
import os
import re
import shutil

import pytest

from pulpie_cli.core.errors import LibraryError, PulpieError
from pulpie_cli.pipeline import convert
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
    undated_files,
    with_etag,
)
from tests.loopback import Reply, page, redirect


def interstitial(title, text):
    return f"<html><head><title>{title}</title></head><body><h1>{title}</h1><p>{text}</p></body>"


def _destinations(file):
    return re.findall(r"\]\((.*?)\)", body(file))


MAINTENANCE = interstitial("Back soon", "We are down for scheduled maintenance.")


@pytest.fixture
def before(site, out):
    """Crawl a site in which a and b link to each other, and return the saved files."""
    site.pages["/docs/a"] = page("A", link_paragraphs("b#part", "c"), links=["/docs/"])
    site.pages["/docs/b"] = page("B", link_paragraphs("a"), links=["/docs/", "b/child"])
    site.pages["/docs/b/child"] = page("Child", links=["/docs/"])
    publish(site, ["b", "a"])
    run_crawl(site, out)
    return files(out)


def test_an_unchanged_site_leaves_every_file_untouched(site, out, before, home):
    times = {path: path.stat().st_mtime_ns for path in out.rglob("*")}
    shutil.rmtree(home / "cache")
    for jobs in (1, 4):
        summary = run_crawl(site, out, prune=True, jobs=jobs).summary
        assert (summary.changed, summary.counts) == (False, {"unchanged": 4, "failed": 1})
    assert {path: path.stat().st_mtime_ns for path in out.rglob("*")} == times


def test_a_warm_cache_sends_conditional_requests_and_extracts_nothing(site, out, monkeypatch):
    publish(site, ["a"])
    site.pages = {path: with_etag(html) for path, html in site.pages.items()}
    run_crawl(site, out)
    site.requests.clear()
    monkeypatch.delattr(convert, "read")
    assert run_crawl(site, out).summary.counts == {"unchanged": 2}
    requests = [request for request in site.requests if request.path in site.pages]
    assert [bool(request.headers["If-None-Match"]) for request in requests] == [True, True]


@pytest.mark.parametrize("change", ["added", "removed"])
def test_warm_and_cold_caches_agree_after_a_change(site, out, before, tmp_path, change):
    if change == "added":
        site.pages["/docs/c"] = page("C")
    else:
        del site.pages["/docs/a"]
        site.pages["/docs/b"] = page("B", links=["b/child"])
        publish(site, ["b"])
    shutil.copytree(out, tmp_path / "cold")
    assert run_crawl(site, out, prune=True).summary.counts[change] == 1
    for other in ("cold", "fresh"):
        run_crawl(site, tmp_path / other, prune=True, fetch=FetchOptions(no_cache=True))
        assert undated_files(tmp_path / other) == undated_files(out)


def test_a_link_becomes_relative_when_its_target_is_saved(site, out, before):
    assert _destinations(out / "a.md") == ["b.md#part", site.url("/docs/c")]
    site.pages["/docs/c"] = page("C")
    assert run_crawl(site, out).statuses["/docs/a"] == "updated"
    assert _destinations(out / "a.md") == ["b.md#part", "c.md"]


def test_damaged_caches_and_manifests_are_rebuilt(site, out, before, home):
    for entry in home.glob("cache/documents-*/*/*"):
        entry.write_bytes(entry.read_bytes().replace(b"explains", b"exploded"))
    (out / ".pulpie.json").write_text("<<<<<<< HEAD\n")
    run_crawl(site, out, prune=True)
    assert files(out) == before


@pytest.mark.parametrize("content", [b"", bytes(300)])
@pytest.mark.parametrize("intact", [".pulpie.json", "none"])
def test_files_left_blank_by_a_power_failure_are_restored(site, out, before, content, intact):
    clean = undated_files(out)
    for name in before.keys() - {intact}:
        (out / name).write_bytes(content)
    assert not run_crawl(site, out).summary.errors
    assert undated_files(out) == clean


def test_every_write_but_a_new_page_is_fsynced(site, out, before, monkeypatch):
    flushed = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.add(os.fstat(descriptor).st_ino))
    site.pages["/docs/new"] = page("New", link_paragraphs("/docs/"))
    publish(site, ["new"], body=link_paragraphs("new"))
    run_crawl(site, out)
    changed = {name for name, data in files(out).items() if data != before.get(name)}
    assert changed >= {"home.md", "index.md", ".pulpie.json"}
    assert {name for name in changed if (out / name).stat().st_ino not in flushed} == {"new.md"}


@pytest.mark.parametrize(("age", "is_replaced"), [(60, False), (-1, True)])
def test_after_a_kill_only_an_empty_file_from_that_run_is_replaced(
    site, out, before, age, is_replaced
):
    manifest, blank = out / ".pulpie.json", out / "new.md"
    manifest.write_text(manifest.read_text().replace("{", '{"unfinished": true,', 1))
    blank.touch()
    os.utime(blank, (manifest.stat().st_mtime - age,) * 2)
    publish(site, ["new"])
    assert run_crawl(site, out).statuses["/docs/new"] == "added"
    assert bool(blank.read_bytes()) == is_replaced


def test_a_users_empty_file_is_not_replaced(site, out, before):
    (out / "new.md").touch()
    publish(site, ["new"])
    assert run_crawl(site, out).statuses["/docs/new"] == "added"
    assert (out / "new.md").read_bytes() == b""


def test_a_checkout_with_crlf_is_unchanged(site, out, before):
    for name, data in before.items():
        (out / name).write_bytes(data.replace(b"\n", b"\r\n"))
    assert not run_crawl(site, out, prune=True).summary.changed


OUTAGES = {
    "server error": Reply("Oops", status=503),
    "forbidden": Reply("No", status=403),
    "disconnect": lambda request: None,
    "maintenance": MAINTENANCE,
    "challenge": interstitial("Just a moment...", "Checking your browser. Ray ID 81f."),
    "soft 404": page("Page not found", links=["/docs/"]),
    "needs JavaScript": '<div id="app"></div><script src="app.js"></script>',
    "login redirect": redirect("/docs/login?next=/docs/b"),
    "permanent login redirect": redirect("/users/sign_in", 301),
    "redirect elsewhere": redirect("/status"),
    "redirect to a 404": redirect("/docs/nowhere"),
    "plain text": Reply("upstream connect error", content_type="text/plain"),
}


@pytest.mark.parametrize("case", OUTAGES)
@pytest.mark.parametrize("path", ["/docs/b", "/docs/b/child"])
def test_an_outage_is_an_error_that_changes_nothing(site, out, before, case, path):
    site.pages[path] = OUTAGES[case]
    # --force accepts a page that only looks like an outage, but never an error.
    is_page = case in ("maintenance", "challenge", "soft 404", "permanent login redirect")
    crawled = run_crawl(site, out, prune=True, force=not is_page)
    assert crawled.statuses[path] == "failed"
    assert len(crawled.summary.errors) == 1
    assert files(out) == before


@pytest.mark.parametrize(
    "start",
    [MAINTENANCE, interstitial("Wartung", "Bald zurück."), redirect("/status/"), Reply(status=404)],
)
def test_an_outage_at_the_start_stops_the_run(site, out, before, start):
    site.pages = {"/docs/": start, "/status/": interstitial("Hello", "Nothing to see here today.")}
    with pytest.raises(PulpieError):
        run_crawl(site, out, prune=True)
    assert files(out) == before


def test_a_temporary_redirect_of_the_start_page_changes_nothing(site, out, before):
    site.pages["/docs/"] = redirect("/news/")
    publish(site, ["today"], top="/news/")
    with pytest.raises(PulpieError, match="temporarily"):
        run_crawl(site, out, prune=True)
    assert files(out) == before


@pytest.mark.parametrize("login_path", ["/auth", "/docs/auth"])
def test_redirecting_every_url_to_one_page_is_not_a_site_move(site, out, before, login_path):
    site.pages = dict.fromkeys(site.pages, redirect(login_path, 301))
    site.pages[login_path] = page("Welcome", "<p>Who are you?</p>" * 30, links=["/docs/", "/help"])
    with pytest.raises(PulpieError, match="--force"):
        run_crawl(site, out, prune=True)
    assert files(out) == before


def test_a_site_that_has_moved_keeps_its_files(site, out, before):
    site.pages = {path.replace("docs", "manual"): reply for path, reply in site.pages.items()}
    site.pages["/docs/"] = redirect("/manual/", 301)
    assert run_crawl(site, out, prune=True).summary.counts["updated"] == 4
    assert files(out).keys() == before.keys()


def test_a_stub_in_any_language_does_not_replace_a_long_page(site, out):
    site.pages["/docs/a"] = page("A", "<p>There is much to say here.</p>" * 30)
    publish(site, ["a"])
    run_crawl(site, out)
    site.pages["/docs/a"] = page("Wartung", links=["/docs/"])
    assert run_crawl(site, out).statuses["/docs/a"] == "failed"


def test_pages_that_become_identical_are_treated_as_an_outage(site, out, before):
    site.pages |= dict.fromkeys(["/docs/a", "/docs/b"], page("Wartung", links=["/docs/"]))
    del site.pages["/docs/b/child"]
    assert len(run_crawl(site, out, prune=True).summary.errors) == 2
    assert files(out) == before


def test_pages_that_differ_only_by_query_survive_an_interstitial(site, out):
    publish(site, ["p?id=1", "p?id=2"])
    run_crawl(site, out)
    saved = files(out)
    site.pages |= dict.fromkeys(["/docs/p?id=1", "/docs/p?id=2"], page("Wartung", links=["/"]))
    assert len(run_crawl(site, out, prune=True).summary.errors) == 2
    assert files(out) == saved


def test_an_alias_of_a_saved_page_never_gets_a_file(site, out):
    site.pages |= dict.fromkeys(["/docs/a", "/docs/a.html"], page("A"))
    publish(site, ["a.html"])
    run_crawl(site, out)
    publish(site, ["a", "a.html"])
    for reply in (page("A"), Reply(status=503)):
        site.pages["/docs/a.html"] = reply
        run_crawl(site, out, prune=True)
        assert pages(out) == {"home.md", "a.md"}


def test_an_interstitial_is_not_saved_as_a_new_page(site, out):
    site.pages |= {"/docs/a": OUTAGES["challenge"], "/docs/b": OUTAGES["soft 404"]}
    publish(site, ["a", "b"])
    assert run_crawl(site, out).summary.counts == {"added": 1, "failed": 2}


def test_a_real_rewrite_is_accepted(site, out, before):
    site.pages["/docs/b/child"] = page("Child", "<p>Now sign in before maintenance.</p>")
    site.pages["/docs/a"] = page("A new name", links=["/docs/"])
    assert run_crawl(site, out).summary.counts["updated"] == 2


def test_a_failed_sitemap_changes_nothing(site, out):
    publish(site, ["z"])
    site.pages |= {
        "/docs/a": page("A", links=["m", "b"]),
        "/docs/b": page("B"),
        "/docs/m": page("M"),
    }
    site.pages["/sitemap.xml"] = sitemap(site.url("/docs/a"))
    run_crawl(site, out)
    site.pages["/sitemap.xml"] = Reply(status=500)
    assert not run_crawl(site, out, prune=True).summary.changed


ORPHAN_CASES = {
    "404": (Reply(status=404), "removed"),
    "410": (Reply(status=410), "removed"),
    "moved within the scope": (redirect("/docs/a", 301), "removed"),
    "moved out of scope": (redirect("/elsewhere", 308), "removed"),
    "still there": (page("Child", links=["/docs/"]), "unchanged"),
    "temporary redirect": (redirect("/docs/a"), "skipped"),
}


@pytest.mark.parametrize("case", ORPHAN_CASES)
def test_an_orphaned_page_is_requested_before_it_is_pruned(site, out, before, case):
    site.pages["/docs/b/child"], status = ORPHAN_CASES[case]
    site.pages["/docs/b"] = page("B", link_paragraphs("a"))
    run_crawl(site, out)
    assert "b/child.md" in pages(out)
    assert run_crawl(site, out, prune=True).statuses["/docs/b/child"] == status
    assert (out / "b").exists() == ("b/child.md" in index_entries(out)) == (status != "removed")


def test_a_missing_page_that_is_still_linked_is_not_pruned(site, out, before):
    del site.pages["/docs/b/child"]
    crawled = run_crawl(site, out, prune=True)
    assert (crawled.statuses["/docs/b/child"], crawled.summary.errors) == ("failed", ())
    assert files(out) == before


@pytest.mark.parametrize("narrower", [{"exclude": "*/child"}, {"max_depth": 1}])
def test_a_narrower_scope_removes_pages(site, out, before, narrower):
    assert run_crawl(site, out, prune=True, **narrower).statuses["/docs/b/child"] == "removed"


def test_a_page_limit_removes_nothing(site, out, before):
    assert run_crawl(site, out, prune=True, max_pages=2).summary.limit_reached
    assert files(out) == before


def test_pages_that_fall_past_the_limit_are_still_refreshed(site, out):
    publish(site, list("abcd"))
    run_crawl(site, out, max_pages=4)
    publish(site, list("xyzbc"))
    site.pages["/docs/b"] = page("About b", "<p>Something new.</p>", links=["/docs/"])
    del site.pages["/docs/a"], site.pages["/docs/c"]
    crawled = run_crawl(site, out, max_pages=4, prune=True)
    assert [crawled.statuses[f"/docs/{name}"] for name in "abc"] == ["removed", "updated", "failed"]
    assert crawled.summary.limit_reached and "c.md" in pages(out)


def test_a_folder_never_grows_past_its_limit(site, out):
    publish(site, list("abc"))
    run_crawl(site, out, max_pages=4)
    publish(site, list("xyabc"))
    crawled = run_crawl(site, out, max_pages=4, prune=True)
    assert pages(out) == {"home.md", "a.md", "b.md", "c.md"} and crawled.summary.limit_reached
    assert "--max-pages" in crawled.reasons["/docs/x"]
    publish(site, list("xybc"))
    del site.pages["/docs/a"]
    run_crawl(site, out, max_pages=4, prune=True)
    assert pages(out) == {"home.md", "x.md", "b.md", "c.md"}
    assert not run_crawl(site, out, max_pages=4, prune=True).summary.changed


def test_a_dead_parent_page_does_not_prune_its_children_by_depth(site, out, before):
    site.pages["/docs/a"] = page("A", link_paragraphs("b#part", "c"), links=["/docs/", "near"])
    site.pages["/docs/near"] = page("Near", links=["far"])
    del site.pages["/docs/b"]
    crawled = run_crawl(site, out, prune=True, max_depth=2)
    assert crawled.statuses["/docs/b/child"] == "skipped" and "b/child.md" in pages(out)


def test_a_limited_crawl_does_not_grow_during_an_outage(site, out):
    publish(site, list("abcd"))
    run_crawl(site, out, max_pages=3)
    site.pages["/docs/a"] = Reply(status=500)
    assert not run_crawl(site, out, max_pages=3).summary.changed


def test_removing_many_pages_needs_force(site, out):
    publish(site, list("abcdefgh"))
    run_crawl(site, out)
    site.pages = {}
    publish(site, list("ab"))
    assert "--force" in run_crawl(site, out, prune=True).summary.errors[0]
    assert len(pages(out)) == 9
    run_crawl(site, out, prune=True, force=True)
    assert pages(out) == {"home.md", "a.md", "b.md"}


def test_a_page_keeps_its_file_when_its_url_changes_form(site, out):
    publish(site, ["a.html"])
    run_crawl(site, out)
    site.pages["/docs/a.html"] = redirect("/docs/a/", 301)
    publish(site, ["a/"])
    run_crawl(site, out)
    assert pages(out) == {"home.md", "a.md"}
    assert source(out / "a.md") == site.url("/docs/a/")


def test_a_page_keeps_its_file_when_a_new_name_collides(site, out):
    publish(site, ["API"])
    run_crawl(site, out)
    publish(site, ["api", "API"])
    run_crawl(site, out)
    assert source(out / "API.md") == site.url("/docs/API")
    assert len({name.lower() for name in pages(out)}) == 3


def test_a_new_version_updates_the_same_files(site, out):
    for version, names in (("v1", ["a", "old"]), ("v2", ["a", "new"])):
        site.pages["/docs/"] = redirect(f"/docs/{version}/")
        publish(site, names, top=f"/docs/{version}/")
        run_crawl(site, out, prune=True)
    assert pages(out) == {"home.md", "a.md", "new.md"}
    assert source(out / "a.md") == site.url("/docs/v2/a")


def test_an_edited_file_is_neither_replaced_nor_removed_without_force(site, out, before):
    for name in ("a.md", "b/child.md"):
        (out / name).write_bytes(before[name] + b"My note.\n")
    crawled = run_crawl(site, out, prune=True, exclude="*/child")
    assert "edited" in crawled.reasons["/docs/a"] and "edited" in crawled.reasons["/docs/b/child"]
    assert body(out / "a.md").endswith("My note.\n")
    run_crawl(site, out, prune=True, exclude="*/child", force=True)
    assert "My note" not in body(out / "a.md")
    assert "b/child.md" not in pages(out)


def test_files_that_pulpie_did_not_write_are_never_touched(site, out, before):
    user_files = {"a.md": b"# Mine\n", "b/child.md": b"# Mine too\n", "C.md": b"# Also mine\n"}
    for name, data in user_files.items():
        (out / name).write_bytes(data)
    site.pages["/docs/c"] = page("C")
    run_crawl(site, out, prune=True, force=True, exclude="*/child")
    assert user_files.items() <= files(out).items()
    assert len([name for name in pages(out) if name.startswith("c-")]) == 1


def test_a_folder_of_another_crawl_or_of_the_user_is_refused_before_any_fetch(
    site, out, before, tmp_path
):
    (tmp_path / "index.md").write_text("# My notes\n")
    site.requests.clear()
    with pytest.raises(LibraryError, match="holds a crawl of"):
        run_crawl(site, out, "/other/")
    with pytest.raises(LibraryError, match="not written by pulpie"):
        run_crawl(site, tmp_path)
    assert site.requests == []


def test_neither_manifest_path_nor_symlink_escapes_the_folder(site, out, before, tmp_path):
    outside = tmp_path / "outside"
    shutil.move(out / "b", outside)
    (out / "b").symlink_to(outside)
    shutil.copy(out / "a.md", tmp_path / "a.md")
    (out / "a.md").unlink()
    (out / "a.md").symlink_to(tmp_path / "a.md")
    manifest = json.loads(before[".pulpie.json"])
    for path in ("../a.md", str(tmp_path / "a.md"), "b/../../a.md"):
        manifest["pages"].insert(0, {"path": path, "source": site.url("/docs/a"), "title": "A"})
    (out / ".pulpie.json").write_text(json.dumps(manifest))
    site.pages["/docs/b/child"] = page("Changed", links=["new"])
    site.pages["/docs/b/new"] = page("New")
    for exclude in ((), ("*/a", "*/child")):
        run_crawl(site, out, prune=True, force=True, exclude=exclude)
        assert files(outside) == {"child.md": before["b/child.md"]}
        assert (tmp_path / "a.md").read_bytes() == before["a.md"]


def test_a_pulpie_upgrade_is_noted_only_when_files_change(site, out, before):
    manifest = json.loads(before[".pulpie.json"])
    older = before[".pulpie.json"].replace(manifest["written_by"].encode() + b'"', b'0.0.1"')
    (out / ".pulpie.json").write_bytes(older)
    assert not run_crawl(site, out).summary.changed
    site.pages["/docs/b/child"] = page("Child", "<p>Now it says something more as well.</p>")
    assert "pulpie 0.0.1" in run_crawl(site, out).summary.notes[0]


def test_the_global_library_names_pages_as_save_does(site, home):
    site.pages["/docs/a"] = page("A", link_paragraphs("/docs/"))
    publish(site, ["a"], body=link_paragraphs("a"))
    run_crawl(site, None)
    folder = home / "library" / f"127.0.0.1_{site.port}"
    assert set(files(folder)) == {"docs.md", "docs/a.md", "docs/index.md", "docs/.pulpie.json"}
    assert "(docs/a.md)" in body(folder / "docs.md")
    assert "(../docs.md)" in body(folder / "docs/a.md")
    assert not run_crawl(site, None).summary.changed


@pytest.mark.parametrize("starts", [("/docs/", "/docs/api/"), ("/docs/api/", "/docs/")])
def test_overlapping_crawls_agree_on_shared_pages(site, home, starts):
    site.pages["/docs/api/a"] = page(
        "A", link_paragraphs("/docs/guide", "/docs/", "/docs/api/", "b")
    )
    publish(site, ["a", "b"], top="/docs/api/", body=link_paragraphs("/docs/guide"))
    publish(site, ["guide", "api/"])
    for start in starts:
        run_crawl(site, None, start)
    folder = home / "library" / f"127.0.0.1_{site.port}"
    links = re.findall(r"\]\((.*?)\)", body(folder / "docs/api/a.md"))
    assert links == ["../guide.md", "../../docs.md", "../api.md", "b.md"]
    assert not any(run_crawl(site, None, start).summary.changed for start in starts)
    run_crawl(site, None, prune=True, exclude=("*/b",))
    assert (folder / "docs/api/b.md").exists()
    run_crawl(site, None, "/docs/api/", prune=True, exclude=("*/b",))
    assert not (folder / "docs/api/b.md").exists()
