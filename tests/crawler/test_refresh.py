import json
import os
import re
import shutil

import pytest

from pulpie_cli.core.errors import LibraryError, PulpieError
from pulpie_cli.pipeline import convert
from pulpie_cli.web.options import FetchOptions
from tests.crawler.sites import (
    Crawled,
    body,
    contents,
    files,
    linking,
    pages,
    publish,
    sitemap,
    source,
    undated,
    with_etag,
)
from tests.loopback import Reply, page, redirect


def notice(title, text):
    return f"<html><head><title>{title}</title></head><body><h1>{title}</h1><p>{text}</p></body>"


def _destinations(file):
    return re.findall(r"\]\((.*?)\)", body(file))


MAINTENANCE = notice("Back soon", "We are down for scheduled maintenance.")


@pytest.fixture
def before(site, out):
    """The files of a first crawl, in which a and b link to each other."""
    site.pages["/docs/a"] = page("A", linking("b#part", "c"), links=["/docs/"])
    site.pages["/docs/b"] = page("B", linking("a"), links=["/docs/", "b/child"])
    site.pages["/docs/b/child"] = page("Child", links=["/docs/"])
    publish(site, ["b", "a"])
    Crawled(site, out)
    return files(out)


def test_an_unchanged_site_leaves_every_file_untouched(site, out, before, home):
    times = {path: path.stat().st_mtime_ns for path in out.rglob("*")}
    shutil.rmtree(home / "cache")
    for jobs in (1, 4):
        summary = Crawled(site, out, prune=True, jobs=jobs).summary
        assert (summary.changed, summary.counts) == (False, {"unchanged": 4, "failed": 1})
    assert {path: path.stat().st_mtime_ns for path in out.rglob("*")} == times


def test_a_warm_cache_asks_conditionally_and_extracts_nothing(site, out, monkeypatch):
    publish(site, ["a"])
    site.pages = {path: with_etag(html) for path, html in site.pages.items()}
    Crawled(site, out)
    site.requests.clear()
    monkeypatch.delattr(convert, "read")
    assert Crawled(site, out).summary.counts == {"unchanged": 2}
    asked = [each for each in site.requests if each.path in site.pages]
    assert [bool(each.headers["If-None-Match"]) for each in asked] == [True, True]


@pytest.mark.parametrize("change", ["added", "removed"])
def test_warm_and_cold_caches_agree_after_a_change(site, out, before, tmp_path, change):
    if change == "added":
        site.pages["/docs/c"] = page("C")
    else:
        del site.pages["/docs/a"]
        site.pages["/docs/b"] = page("B", links=["b/child"])
        publish(site, ["b"])
    shutil.copytree(out, tmp_path / "cold")
    assert Crawled(site, out, prune=True).summary.counts[change] == 1
    for other in ("cold", "fresh"):
        Crawled(site, tmp_path / other, prune=True, fetch=FetchOptions(no_cache=True))
        assert undated(tmp_path / other) == undated(out)


def test_a_link_becomes_relative_when_its_page_arrives(site, out, before):
    assert _destinations(out / "a.md") == ["b.md#part", site.url("/docs/c")]
    site.pages["/docs/c"] = page("C")
    assert Crawled(site, out).statuses["/docs/a"] == "updated"
    assert _destinations(out / "a.md") == ["b.md#part", "c.md"]


def test_damaged_caches_and_manifests_are_rebuilt(site, out, before, home):
    for entry in home.glob("cache/documents-*/*/*"):
        entry.write_bytes(entry.read_bytes().replace(b"explains", b"exploded"))
    (out / ".pulpie.json").write_text("<<<<<<< HEAD\n")
    Crawled(site, out, prune=True)
    assert files(out) == before


@pytest.mark.parametrize("remains", [b"", bytes(300)])
@pytest.mark.parametrize("spared", [".pulpie.json", "none"])
def test_files_that_a_power_cut_left_blank_are_restored(site, out, before, remains, spared):
    clean = undated(out)
    for name in before.keys() - {spared}:
        (out / name).write_bytes(remains)
    assert not Crawled(site, out).summary.errors
    assert undated(out) == clean


def test_only_a_page_that_is_new_goes_unflushed(site, out, before, monkeypatch):
    flushed = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.add(os.fstat(descriptor).st_ino))
    site.pages["/docs/new"] = page("New", linking("/docs/"))
    publish(site, ["new"], body=linking("new"))
    Crawled(site, out)
    changed = {name for name, data in files(out).items() if data != before.get(name)}
    assert changed >= {"home.md", "index.md", ".pulpie.json"}
    assert {name for name in changed if (out / name).stat().st_ino not in flushed} == {"new.md"}


@pytest.mark.parametrize(("age", "is_replaced"), [(60, False), (-1, True)])
def test_after_a_kill_only_a_blank_of_that_run_is_replaced(site, out, before, age, is_replaced):
    manifest, blank = out / ".pulpie.json", out / "new.md"
    manifest.write_text(manifest.read_text().replace("{", '{"unfinished": true,', 1))
    blank.touch()
    os.utime(blank, (manifest.stat().st_mtime - age,) * 2)
    publish(site, ["new"])
    assert Crawled(site, out).statuses["/docs/new"] == "added"
    assert bool(blank.read_bytes()) == is_replaced


def test_an_empty_file_of_the_users_is_not_taken_for_one(site, out, before):
    (out / "new.md").touch()
    publish(site, ["new"])
    assert Crawled(site, out).statuses["/docs/new"] == "added"
    assert (out / "new.md").read_bytes() == b""


def test_a_checkout_with_crlf_is_unchanged(site, out, before):
    for name, data in before.items():
        (out / name).write_bytes(data.replace(b"\n", b"\r\n"))
    assert not Crawled(site, out, prune=True).summary.changed


OUTAGES = {
    "server error": Reply("Oops", status=503),
    "forbidden": Reply("No", status=403),
    "hang-up": lambda request: None,
    "maintenance": MAINTENANCE,
    "challenge": notice("Just a moment...", "Checking your browser. Ray ID 81f."),
    "soft 404": page("Page not found", links=["/docs/"]),
    "empty shell": '<div id="app"></div><script src="app.js"></script>',
    "login redirect": redirect("/docs/login?next=/docs/b"),
    "permanent login redirect": redirect("/users/sign_in", 301),
    "redirect elsewhere": redirect("/status"),
    "redirect to a dead end": redirect("/docs/nowhere"),
    "plain text": Reply("upstream connect error", content_type="text/plain"),
}


@pytest.mark.parametrize("case", OUTAGES)
@pytest.mark.parametrize("path", ["/docs/b", "/docs/b/child"])
def test_an_outage_is_an_error_that_changes_nothing(site, out, before, case, path):
    site.pages[path] = OUTAGES[case]
    # --force accepts a page that only looks like an outage, but never an error or a redirect.
    is_page = case in ("maintenance", "challenge", "soft 404")
    crawled = Crawled(site, out, prune=True, force=not is_page)
    assert crawled.statuses[path] == "failed"
    assert len(crawled.summary.errors) == 1
    assert files(out) == before


@pytest.mark.parametrize(
    "start",
    [MAINTENANCE, notice("Wartung", "Bald zurück."), redirect("/status/"), Reply(status=404)],
)
def test_an_outage_at_the_start_stops_the_run(site, out, before, start):
    site.pages = {"/docs/": start, "/status/": notice("Hello", "Nothing to see here today.")}
    with pytest.raises(PulpieError):
        Crawled(site, out, prune=True)
    assert files(out) == before


def test_a_start_that_is_sent_elsewhere_for_now_moves_nothing(site, out, before):
    site.pages["/docs/"] = redirect("/news/")
    publish(site, ["today"], top="/news/")
    with pytest.raises(PulpieError, match="for now"):
        Crawled(site, out, prune=True)
    assert files(out) == before


@pytest.mark.parametrize("gate", ["/auth", "/docs/auth"])
def test_a_site_that_sends_everything_to_one_page_has_not_moved(site, out, before, gate):
    site.pages = dict.fromkeys(site.pages, redirect(gate, 301))
    site.pages[gate] = page("Welcome", "<p>Who are you?</p>" * 30, links=["/docs/", "/help"])
    with pytest.raises(PulpieError, match="--force"):
        Crawled(site, out, prune=True)
    assert files(out) == before


def test_a_site_that_has_moved_keeps_its_files(site, out, before):
    site.pages = {path.replace("docs", "manual"): reply for path, reply in site.pages.items()}
    site.pages["/docs/"] = redirect("/manual/", 301)
    assert Crawled(site, out, prune=True).summary.counts["updated"] == 4
    assert files(out).keys() == before.keys()


def test_a_stub_in_any_language_replaces_no_long_page(site, out):
    site.pages["/docs/a"] = page("A", "<p>There is much to say here.</p>" * 30)
    publish(site, ["a"])
    Crawled(site, out)
    site.pages["/docs/a"] = page("Wartung", links=["/docs/"])
    assert Crawled(site, out).statuses["/docs/a"] == "failed"


def test_pages_that_all_say_one_thing_are_not_believed(site, out, before):
    site.pages |= dict.fromkeys(["/docs/a", "/docs/b"], page("Wartung", links=["/docs/"]))
    del site.pages["/docs/b/child"]
    assert len(Crawled(site, out, prune=True).summary.errors) == 2
    assert files(out) == before


def test_pages_told_apart_by_query_survive_a_notice(site, out):
    publish(site, ["p?id=1", "p?id=2"])
    Crawled(site, out)
    saved = files(out)
    site.pages |= dict.fromkeys(["/docs/p?id=1", "/docs/p?id=2"], page("Wartung", links=["/"]))
    assert len(Crawled(site, out, prune=True).summary.errors) == 2
    assert files(out) == saved


def test_another_address_of_a_saved_page_never_gets_a_file(site, out):
    site.pages |= dict.fromkeys(["/docs/a", "/docs/a.html"], page("A"))
    publish(site, ["a.html"])
    Crawled(site, out)
    publish(site, ["a", "a.html"])
    for reply in (page("A"), Reply(status=503)):
        site.pages["/docs/a.html"] = reply
        Crawled(site, out, prune=True)
        assert pages(out) == {"home.md", "a.md"}


def test_a_notice_is_not_saved_as_a_new_page(site, out):
    site.pages |= {"/docs/a": OUTAGES["challenge"], "/docs/b": OUTAGES["soft 404"]}
    publish(site, ["a", "b"])
    assert Crawled(site, out).summary.counts == {"added": 1, "failed": 2}


def test_a_real_rewrite_is_believed(site, out, before):
    site.pages["/docs/b/child"] = page("Child", "<p>Now sign in before maintenance.</p>")
    site.pages["/docs/a"] = page("A new name", links=["/docs/"])
    assert Crawled(site, out).summary.counts["updated"] == 2


def test_a_failed_sitemap_changes_nothing(site, out):
    publish(site, ["z"])
    site.pages |= {
        "/docs/a": page("A", links=["m", "b"]),
        "/docs/b": page("B"),
        "/docs/m": page("M"),
    }
    site.pages["/sitemap.xml"] = sitemap(site.url("/docs/a"))
    Crawled(site, out)
    site.pages["/sitemap.xml"] = Reply(status=500)
    assert not Crawled(site, out, prune=True).summary.changed


FATES = {
    "404": (Reply(status=404), "removed"),
    "410": (Reply(status=410), "removed"),
    "moved within": (redirect("/docs/a", 301), "removed"),
    "moved away": (redirect("/elsewhere", 308), "removed"),
    "still there": (page("Child", links=["/docs/"]), "unchanged"),
    "away for now": (redirect("/docs/a"), "skipped"),
}


@pytest.mark.parametrize("case", FATES)
def test_a_page_that_nothing_links_to_is_asked_for(site, out, before, case):
    site.pages["/docs/b/child"], status = FATES[case]
    site.pages["/docs/b"] = page("B", linking("a"))
    Crawled(site, out)
    assert "b/child.md" in pages(out)
    assert Crawled(site, out, prune=True).statuses["/docs/b/child"] == status
    assert (out / "b").exists() == ("b/child.md" in contents(out)) == (status != "removed")


def test_a_page_that_is_still_linked_is_not_gone(site, out, before):
    del site.pages["/docs/b/child"]
    crawled = Crawled(site, out, prune=True)
    assert (crawled.statuses["/docs/b/child"], crawled.summary.errors) == ("failed", ())
    assert files(out) == before


@pytest.mark.parametrize("narrower", [{"exclude": "*/child"}, {"max_depth": 1}])
def test_a_narrower_scope_removes_pages(site, out, before, narrower):
    assert Crawled(site, out, prune=True, **narrower).statuses["/docs/b/child"] == "removed"


def test_a_page_limit_removes_nothing(site, out, before):
    assert Crawled(site, out, prune=True, max_pages=2).summary.limit_reached
    assert files(out) == before


def test_pages_that_fall_past_the_limit_are_still_refreshed(site, out):
    publish(site, list("abcd"))
    Crawled(site, out, max_pages=4)
    publish(site, list("xyzbc"))
    site.pages["/docs/b"] = page("About b", "<p>Something new.</p>", links=["/docs/"])
    del site.pages["/docs/a"], site.pages["/docs/c"]
    crawled = Crawled(site, out, max_pages=4, prune=True)
    assert [crawled.statuses[f"/docs/{name}"] for name in "abc"] == ["removed", "updated", "failed"]
    assert crawled.summary.limit_reached and "c.md" in pages(out)


def test_a_folder_never_grows_past_its_limit(site, out):
    publish(site, list("abc"))
    Crawled(site, out, max_pages=4)
    publish(site, list("xyabc"))
    crawled = Crawled(site, out, max_pages=4, prune=True)
    assert pages(out) == {"home.md", "a.md", "b.md", "c.md"} and crawled.summary.limit_reached
    assert "--max-pages" in crawled.reasons["/docs/x"]
    publish(site, list("xybc"))
    del site.pages["/docs/a"]
    Crawled(site, out, max_pages=4, prune=True)
    assert pages(out) == {"home.md", "x.md", "b.md", "c.md"}
    assert not Crawled(site, out, max_pages=4, prune=True).summary.changed


def test_a_dead_hub_puts_no_page_out_of_depth(site, out, before):
    site.pages["/docs/a"] = page("A", linking("b#part", "c"), links=["/docs/", "near"])
    site.pages["/docs/near"] = page("Near", links=["far"])
    del site.pages["/docs/b"]
    crawled = Crawled(site, out, prune=True, max_depth=2)
    assert crawled.statuses["/docs/b/child"] == "skipped" and "b/child.md" in pages(out)


def test_a_limited_crawl_does_not_grow_on_a_bad_night(site, out):
    publish(site, list("abcd"))
    Crawled(site, out, max_pages=3)
    site.pages["/docs/a"] = Reply(status=500)
    assert not Crawled(site, out, max_pages=3).summary.changed


def test_removing_much_needs_force(site, out):
    publish(site, list("abcdefgh"))
    Crawled(site, out)
    site.pages = {}
    publish(site, list("ab"))
    assert "--force" in Crawled(site, out, prune=True).summary.errors[0]
    assert len(pages(out)) == 9
    Crawled(site, out, prune=True, force=True)
    assert pages(out) == {"home.md", "a.md", "b.md"}


def test_a_page_keeps_its_file_when_its_address_is_respelled(site, out):
    publish(site, ["a.html"])
    Crawled(site, out)
    site.pages["/docs/a.html"] = redirect("/docs/a/", 301)
    publish(site, ["a/"])
    Crawled(site, out)
    assert pages(out) == {"home.md", "a.md"}
    assert source(out / "a.md") == site.url("/docs/a/")


def test_a_page_keeps_its_file_when_a_rival_arrives(site, out):
    publish(site, ["API"])
    Crawled(site, out)
    publish(site, ["api", "API"])
    Crawled(site, out)
    assert source(out / "API.md") == site.url("/docs/API")
    assert len({name.lower() for name in pages(out)}) == 3


def test_a_new_version_updates_the_same_files(site, out):
    for version, names in (("v1", ["a", "old"]), ("v2", ["a", "new"])):
        site.pages["/docs/"] = redirect(f"/docs/{version}/")
        publish(site, names, top=f"/docs/{version}/")
        Crawled(site, out, prune=True)
    assert pages(out) == {"home.md", "a.md", "new.md"}
    assert source(out / "a.md") == site.url("/docs/v2/a")


def test_an_edited_file_is_neither_replaced_nor_removed_without_force(site, out, before):
    for name in ("a.md", "b/child.md"):
        (out / name).write_bytes(before[name] + b"My note.\n")
    crawled = Crawled(site, out, prune=True, exclude="*/child")
    assert "edited" in crawled.reasons["/docs/a"] and "edited" in crawled.reasons["/docs/b/child"]
    assert body(out / "a.md").endswith("My note.\n")
    Crawled(site, out, prune=True, exclude="*/child", force=True)
    assert "My note" not in body(out / "a.md")
    assert "b/child.md" not in pages(out)


def test_other_peoples_files_are_never_touched(site, out, before):
    mine = {"a.md": b"# Mine\n", "b/child.md": b"# Mine too\n", "C.md": b"# Also mine\n"}
    for name, data in mine.items():
        (out / name).write_bytes(data)
    site.pages["/docs/c"] = page("C")
    Crawled(site, out, prune=True, force=True, exclude="*/child")
    assert mine.items() <= files(out).items()
    assert len([name for name in pages(out) if name.startswith("c-")]) == 1


def test_a_folder_that_is_anothers_is_refused_before_any_fetch(site, out, before, tmp_path):
    (tmp_path / "index.md").write_text("# My notes\n")
    site.requests.clear()
    with pytest.raises(LibraryError, match="holds a crawl of"):
        Crawled(site, out, "/other/")
    with pytest.raises(LibraryError, match="not written by pulpie"):
        Crawled(site, tmp_path)
    assert site.requests == []


def test_neither_manifest_nor_link_leads_out_of_the_folder(site, out, before, tmp_path):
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
        Crawled(site, out, prune=True, force=True, exclude=exclude)
        assert files(outside) == {"child.md": before["b/child.md"]}
        assert (tmp_path / "a.md").read_bytes() == before["a.md"]


def test_a_new_version_of_pulpie_is_named_only_beside_a_diff(site, out, before):
    manifest = json.loads(before[".pulpie.json"])
    older = before[".pulpie.json"].replace(manifest["written_by"].encode() + b'"', b'0.0.1"')
    (out / ".pulpie.json").write_bytes(older)
    assert not Crawled(site, out).summary.changed
    site.pages["/docs/b/child"] = page("Child", "<p>Now it says something more as well.</p>")
    assert "pulpie 0.0.1" in Crawled(site, out).summary.notes[0]


def test_the_global_library_names_pages_as_save_does(site, home):
    site.pages["/docs/a"] = page("A", linking("/docs/"))
    publish(site, ["a"], body=linking("a"))
    Crawled(site, None)
    folder = home / "library" / f"127.0.0.1_{site.port}"
    assert set(files(folder)) == {"docs.md", "docs/a.md", "docs/index.md", "docs/.pulpie.json"}
    assert "(docs/a.md)" in body(folder / "docs.md")
    assert "(../docs.md)" in body(folder / "docs/a.md")
    assert not Crawled(site, None).summary.changed


@pytest.mark.parametrize("starts", [("/docs/", "/docs/api/"), ("/docs/api/", "/docs/")])
def test_overlapping_crawls_agree_on_the_pages_that_they_share(site, home, starts):
    site.pages["/docs/api/a"] = page("A", linking("/docs/guide", "/docs/", "/docs/api/", "b"))
    publish(site, ["a", "b"], top="/docs/api/", body=linking("/docs/guide"))
    publish(site, ["guide", "api/"])
    for start in starts:
        Crawled(site, None, start)
    folder = home / "library" / f"127.0.0.1_{site.port}"
    links = re.findall(r"\]\((.*?)\)", body(folder / "docs/api/a.md"))
    assert links == ["../guide.md", "../../docs.md", "../api.md", "b.md"]
    assert not any(Crawled(site, None, start).summary.changed for start in starts)
    Crawled(site, None, prune=True, exclude=("*/b",))
    assert (folder / "docs/api/b.md").exists()
    Crawled(site, None, "/docs/api/", prune=True, exclude=("*/b",))
    assert not (folder / "docs/api/b.md").exists()
