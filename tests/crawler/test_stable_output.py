"""An unchanged site makes no diff, a change makes one, and each page is saved once."""

import secrets
import time
from datetime import datetime

import pytest

from pulpie_cli import save
from tests.crawler.sites import body, files, link_paragraphs, pages, publish, run_crawl, sitemap
from tests.crawler.test_outages import paragraphs
from tests.loopback import Reply, page

AGES = iter(["45 minutes ago", "an hour ago", "3 days ago"] * 100)
GERMAN_AGES = iter(["vor 45 Minuten", "vor 2 Stunden", "vor 3 Tagen"] * 100)
NUMBERS = iter(range(2, 1000))
NOISE = {
    "session id": lambda: link_paragraphs(f"/x?PHPSESSID={secrets.token_hex()}&a=1"),
    "linker id": lambda: link_paragraphs(f"https://example.com/?_gl=1*{secrets.token_hex()}"),
    "unknown parameter": lambda: link_paragraphs(f"/x?zz={secrets.token_urlsafe()}"),
    "image version": lambda: f'<p><img alt="Chart" src="chart.png?v={secrets.token_hex(4)}"></p>',
    "heading id": lambda: f'<h2 id="h-{secrets.token_hex(4)}">Usage</h2><p>Call it as shown.</p>',
    "request id": lambda: f"<p>This page was served as request {secrets.token_hex()} today.</p>",
    "age": lambda: f"<p>Last updated {next(AGES)}</p>",
    "age in a sentence": lambda: (
        f"<p>This page was last updated 2 hours, {next(NUMBERS)} minutes ago.</p>"
    ),
    "age in German": lambda: f"<p>Zuletzt geändert {next(GERMAN_AGES)}.</p>",
    "clock": lambda: f"<p>This page was generated on {time.ctime()}.</p>",
}


@pytest.mark.parametrize("noise", NOISE)
def test_noise_changes_no_file_and_hides_no_change(site, out, noise):
    limit = [10]
    site.pages["/docs/a"] = lambda _: page("A", f"<p>The limit is {limit[0]}.</p>{NOISE[noise]()}")
    publish(site, ["a"])
    run_crawl(site, out / "crawl")
    save(site.url("/docs/a"), directory=out / "save")
    before = files(out)
    time.sleep(1 if noise == "clock" else 0)
    assert not run_crawl(site, out / "crawl").summary.changed
    assert save(site.url("/docs/a"), directory=out / "save").status == "unchanged"
    assert files(out) == before
    limit[0] = 20
    assert run_crawl(site, out / "crawl").statuses["/docs/a"] == "updated"
    assert save(site.url("/docs/a"), directory=out / "save").status == "updated"


CHANGES = {
    "beside noise": "<p>Request {noise} has the limit {value}.</p>",
    "an age in prose": "<p>Files that were changed {value} days ago are deleted at night.</p>",
    "an age in code": "<pre>git log --since '{value} days ago'</pre>",
    "an age in a list": "<ul><li>Logs older than {value} days ago are deleted</li></ul>",
    "an age in a code span": "<p><code>{value} weeks ago</code></p>",
    "a deadline in Chinese": "<p>证书必须在到期{value}天前续订。</p>",
    "a count in French": "<p>Il y a {value} modes.</p>",
    "beside a clock": "<p>The current release is {value}, as is known. Generated {time}</p>",
    "a link's query": '<p>There is more to read on <a href="/x?v={value}">this page</a>.</p>',
}


@pytest.mark.parametrize("case", CHANGES)
def test_a_change_that_looks_like_noise_is_saved(site, out, case):
    for value in (30, 60):
        site.pages["/a"] = lambda _, value=value: page(
            "A",
            CHANGES[case].format(
                value=value, noise=secrets.token_hex(), time=datetime.now().time()
            ),
        )
        saved = save(site.url("/a"), directory=out)
    assert saved.status == "updated"


@pytest.mark.parametrize("name", ["sid", "visit"])
@pytest.mark.parametrize("is_in_cookie", [False, True])
def test_a_session_id_in_links_adds_no_copies(site, out, name, is_in_cookie):
    def respond(request):
        session = (is_in_cookie and request.headers["Cookie"]) or f"s={secrets.token_hex(4)}"
        links = [f"/docs/{target}?{name}={session[2:]}" for target in "ab"]
        path = request.path.partition("?")[0]
        if path not in ("/docs/", "/docs/a", "/docs/b"):
            return Reply(status=404)
        content = link_paragraphs(*links) + NOISE["request id"]()
        return Reply(page(path, content), headers={"Set-Cookie": session})

    site.missing = respond
    run_crawl(site, out)
    assert pages(out) == {"home.md", "a.md", "b.md"}
    assert "(b.md)" in body(out / "a.md")
    assert not run_crawl(site, out).summary.changed


def test_the_id_in_a_link_to_a_random_article_is_kept(site, out):
    ids = iter(range(1, 100))
    site.pages["/docs/"] = lambda _: page("Home", links=[f"show?id={next(ids)}"])
    site.pages |= {f"/docs/show?id={number}": page(f"Article {number}") for number in range(100)}
    site.pages["/docs/show"] = page("No article")
    assert run_crawl(site, out).statuses["/docs/show?id=1"] == "added"


def test_an_image_with_a_random_version_is_downloaded_once(site, out):
    site.pages["/docs/"] = lambda _: page("Home", NOISE["image version"]())
    image = Reply(b"\x89PNG\r\n\x1a\n", content_type="image/png")
    site.missing = lambda request: image if ".png" in request.path else Reply(status=404)
    run_crawl(site, out, images=True)
    assert "](images/chart-" in body(out / "home.md")
    assert not run_crawl(site, out, images=True, prune=True).summary.changed


def test_a_new_url_for_a_source_takes_one_sync(site, out, pulpie):
    for version in ("3.2", "4.0"):
        site.pages[f"/{version}/a"] = page("A", link_paragraphs("b", "./"))
        publish(site, ["a", "b"], top=f"/{version}/", body=link_paragraphs("a"))
        source = f"{{name: x, url: '{site.url(f'/{version}/')}', directory: out}}"
        (out.parent / "pulpie.yaml").write_text(f"sources: [{source}]")
        assert pulpie("sync").returncode == 0
    assert "(b.md)" in body(out / "a.md")
    assert pulpie("sync", "--check").returncode == 0


def section(name, level=1, number=""):
    text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs(name))
    return f"<h{level}>{number}{name}</h{level}>{text}"


def bare_page(title, content, head=""):
    return f"<title>{title}</title>{head}<main>{content}</main>"


def test_a_page_with_a_canonical_url_is_saved_once_under_it(site, out):
    head = '<link rel="canonical" href="/docs/reference/queue">'
    names = ["a/queue", "q", "reference/queue"]
    site.pages |= {
        f"/docs/{name}": page("Queue").replace("<head>", f"<head>{head}") for name in names
    }
    site.pages["/docs/other"] = page("Other").replace("<head>", f"<head>{head}")
    publish(site, [*names, "other"], body=link_paragraphs("q"))
    assert run_crawl(site, out).summary.counts == {"added": 3, "skipped": 2}
    assert pages(out) == {"home.md", "reference/queue.md", "other.md"}
    assert "(reference/queue.md)" in body(out / "home.md")
    assert not run_crawl(site, out, prune=True).summary.changed


PARTS = ["install", "queues", "workers"]
REPEATS = {
    "all": bare_page("All", "<h1>Manual</h1>" + "".join(section(name, 2) for name in PARTS)),
    "_print/": bare_page(
        "Print",
        "<p>This is the printable view of this section.</p>"
        + "".join(section(name, 1, f"{number} - ") for number, name in enumerate(PARTS)),
    ),
    "queues/print": bare_page("queues", section("queues") + "<p>Printed from our site.</p>"),
    "z/queues": bare_page("queues", section("queues")),
}


@pytest.mark.parametrize("name", REPEATS)
def test_a_page_that_only_repeats_others_is_left_out(site, out, name):
    site.pages |= {f"/docs/{part}": bare_page(part, section(part)) for part in PARTS}
    site.pages[f"/docs/{name}"] = REPEATS[name]
    publish(site, [name, *PARTS])
    assert "only repeats" in run_crawl(site, out).reasons[f"/docs/{name}"]
    assert pages(out) == {"home.md", "install.md", "queues.md", "workers.md"}
    again = run_crawl(site, out, prune=True)
    assert (again.summary.changed, again.statuses[f"/docs/{name}"]) == (False, "skipped")


NO_REPEATS = {
    "it has a part of its own": "".join(section(name, 2) for name in [*PARTS, "more"]),
    "it has an introduction": f"<p>{paragraphs('own')[0]} {paragraphs('own')[1]}</p>"
    + "".join(section(name, 2) for name in PARTS),
    "it inherits their members": "<h1>Child</h1>"
    + "".join(section(name).partition("</h1>")[2] for name in PARTS),
}


@pytest.mark.parametrize("case", NO_REPEATS)
def test_a_page_that_is_more_than_its_parts_is_saved(site, out, case):
    site.pages |= {f"/docs/{part}": bare_page(part, section(part)) for part in PARTS}
    site.pages["/docs/big"] = bare_page("Big", NO_REPEATS[case])
    publish(site, [*PARTS, "big"])
    assert run_crawl(site, out).summary.counts == {"added": 5}


LISTS = {
    "/maps/pages-1.xml": lambda urls: sitemap(*urls),
    "/urls.txt": lambda urls: Reply("\n".join(urls) + "\n", content_type="text/plain"),
    "/ai/llms.txt": lambda urls: Reply(
        "# Docs\n\n" + "".join(f"- [Page]({url})\n" for url in urls), content_type="text/plain"
    ),
}


@pytest.mark.parametrize("start", LISTS)
def test_a_crawl_that_starts_at_a_list_saves_its_pages(site, out, start):
    site.pages |= {"/docs/a": page("A", links=["c"]), "/docs/b": page("B"), "/docs/c": page("C")}
    site.pages[start] = LISTS[start]([site.url("/docs/a"), site.url("/docs/b")])
    assert run_crawl(site, out, start).summary.counts == {"added": 3}
    assert pages(out) == {"a.md", "b.md", "c.md"}
    assert not run_crawl(site, out, start, prune=True).summary.changed


@pytest.mark.parametrize(
    ("text", "is_saved"),
    [
        ("This page shows how to create a client and send the first request from your code.", True),
        (
            "Tato stránka ukazuje, jak vytvořit klienta a odeslat první požadavek z vašeho kódu.",
            False,
        ),
    ],
)
def test_a_folder_named_like_a_language_is_judged_by_its_text(site, out, text, is_saved):
    site.pages |= {
        f"/docs/cs/{name}": bare_page(name, f"<p>{text * 3} {name}</p>") for name in "ab"
    }
    publish(site, ["a", "b", "cs/a", "cs/b"])
    run_crawl(site, out)
    assert ({"cs/a.md", "cs/b.md"} <= pages(out)) == is_saved == (out / "cs").exists()


def test_a_dead_link_to_a_file_that_would_not_be_saved_is_no_failure(site, out):
    site.pages["/docs/"] = page("Home", links=["example.py", "data.json", "gone"])
    assert run_crawl(site, out).summary.counts == {"added": 1, "skipped": 2, "failed": 1}


def test_repeated_failures_are_summarised_and_quiet_prints_only_errors(site, out, pulpie):
    site.pages["/docs/"] = page("Home", links=[f"gone{number}" for number in range(10)])
    command = ("crawl", site.url("/docs/"), "-d", out)
    quiet = pulpie(*command, "-q")
    assert (quiet.returncode, quiet.stdout, quiet.stderr) == (0, "", "")
    stderr = pulpie(*command).stderr
    assert stderr.count("answered 404") == 4 and "failed: and 7 more" in stderr
    assert pulpie(*command, "-q", "--strict").stderr.count("error: ") == 4


def test_a_folder_whose_source_has_left_the_project_is_named(site, tmp_path, pulpie):
    publish(site, [])
    entry = f"- {{{{name: {{0}}, url: '{site.url('/docs/')}', directory: ref/{{0}}}}}}\n"
    for names in ("ab", "a"):
        (tmp_path / "pulpie.yaml").write_text("sources:\n" + "".join(map(entry.format, names)))
        result = pulpie("sync", "-q")
        assert ("no longer in pulpie.yaml" in result.stderr) == (names == "a")
    assert "'b'" in result.stderr and result.returncode == 0


def test_a_small_compilation_that_comes_first_is_removed_at_the_end(site, out):
    site.pages |= {f"/docs/{part}": bare_page(part, section(part)) for part in PARTS}
    site.pages["/docs/everything"] = REPEATS["all"]
    publish(site, ["everything", *PARTS])
    assert run_crawl(site, out).statuses["/docs/everything"] == "removed"
    assert not run_crawl(site, out).summary.changed


def test_a_compilation_is_recognized_though_a_part_has_another_title(site, out):
    site.pages |= {f"/docs/{part}": bare_page(part, section(part)) for part in PARTS}
    site.pages["/docs/workers"] = site.pages["/docs/workers"].replace("workers<", "The manual<")
    site.pages["/docs/all"] = REPEATS["all"]
    publish(site, ["all", *PARTS])
    assert run_crawl(site, out, include="*").statuses["/docs/all"] == "skipped"
    assert run_crawl(site, out, include=("*", "all")).statuses["/docs/all"] == "added"


def test_a_few_short_pages_that_are_equal_by_chance_are_all_saved(site, out):
    site.pages |= dict.fromkeys(["/docs/x", "/docs/y", "/docs/z"], page("Overview"))
    publish(site, list("abcxyz"))
    assert run_crawl(site, out).summary.counts == {"added": 7}
