"""An outage or a paywall replaces no good page, and a real change is not taken for one."""

import itertools
import json
import random

import pytest

from pulpie_cli import ExtractOptions, Failed, Interstitial, PulpieError, crawl, save, save_many
from tests.crawler.sites import body, files, pages, run_crawl
from tests.loopback import Reply, redirect

NAMES = [f"p{number}" for number in range(8)]
WORDS = {
    "en": "queue worker retry limit socket buffer client server option value returns when the a of",
    "ru": "очередь задача повтор предел сокет буфер клиент сервер значение когда для при это из",
    "zh": " ".join("队列任务重试限制缓冲客户服务选项返回值当的是在"),
}


def paragraphs(name, count=6, language="en"):
    chosen, space = random.Random(name), "" if language == "zh" else " "
    words = WORDS[language].split()
    return [space.join(chosen.choices(words, k=40)) + "." for _ in range(count)]


def article(title, texts, head=""):
    menu = "".join(f'<a href="/docs/{name}">{name}</a>' for name in NAMES)
    content = "".join(f"<p>{text}</p>" for text in texts)
    return f"<title>{title}</title>{head}<nav>{menu}</nav><main><h1>{title}</h1>{content}</main>"


def publish_all(site, make, names=("", *NAMES)):
    site.pages |= {f"/docs/{name}": make(name or "home") for name in names}


@pytest.fixture(params=WORDS)
def language(request):
    return request.param


request_ids = itertools.count(1000)
OUTAGES = {
    "database error": lambda name, _: article(name, ["SQLSTATE[HY000] [2002] Connection refused"]),
    "paywall": lambda name, language: article(
        name, [*paragraphs(name, 2, language), "Abonnez-vous pour lire la suite"]
    ),
    "notice with a request id": lambda *_: article(
        "Wartungsarbeiten", [f"Wir sind gleich wieder da. Anfrage {next(request_ids)}f"]
    ),
    "one notice everywhere": lambda *_: article("メンテナンス中", ["しばらくお待ちください。"]),
    "only the title": lambda name, _: article(name, []),
    "sign-in form": lambda name, _: article(name, ['Anmelden <input type="password">']),
}


@pytest.mark.parametrize("outage", OUTAGES)
@pytest.mark.parametrize("names", [("", *NAMES), NAMES, ["p3"]], ids=["all", "inner", "one"])
def test_an_outage_fails_a_crawl_and_changes_nothing(site, out, language, outage, names):
    publish_all(site, lambda name: article(name, paragraphs(name, language=language)))
    run_crawl(site, out)
    before = files(out)
    publish_all(site, lambda name: OUTAGES[outage](name, language), names)
    try:
        errors = run_crawl(site, out, prune=True).summary.errors
    except Interstitial as error:
        errors = [str(error)]
    assert ("sign-in" if outage == "sign-in form" else "--force") in errors[0]
    assert files(out) == before


@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_fails_a_save_unless_it_is_forced(site, out, language, outage):
    site.pages["/a"] = article("a", paragraphs("a", language=language))
    save(site.url("/a"), directory=out)
    before = files(out)
    site.pages["/a"] = OUTAGES[outage]("a", language)
    with pytest.raises(Interstitial):
        save(site.url("/a"), directory=out)
    assert files(out) == before
    assert save(site.url("/a"), directory=out, force=True).status == "updated"


MASS_CHANGES = {
    "each loses a third": lambda name: article(name, paragraphs(name, 4)),
    "a long notice": lambda name: article(
        name, [*paragraphs("notice"), f"Request {next(request_ids)}"]
    ),
}


@pytest.mark.parametrize("change", MASS_CHANGES)
def test_a_change_that_one_page_may_have_is_refused_on_many(site, out, change):
    publish_all(site, lambda name: article(name, paragraphs(name)))
    run_crawl(site, out)
    before = files(out)
    publish_all(site, MASS_CHANGES[change])
    assert len(run_crawl(site, out, prune=True).summary.errors) == 9
    assert files(out) == before
    assert run_crawl(site, out, force=True).summary.counts == {"updated": 9}


def test_one_notice_at_every_url_replaces_no_short_home_page(site, out):
    publish_all(site, lambda name: article(name, paragraphs(name, 1)))
    run_crawl(site, out)
    before = files(out)
    site.pages, site.missing = {}, '<h1>Hinweis</h1><p><a href="/s">' + paragraphs("x", 1)[0]
    assert run_crawl(site, out, prune=True).summary.errors
    assert files(out) == before


REAL_CHANGES = {
    "a third is cut": (paragraphs("a"), "a", paragraphs("a", 4)),
    "it is rewritten": (paragraphs("a"), "New", paragraphs("b", 5)),
    "a new title and an error code": (
        ["Lists the users of an account."],
        "List users",
        ["Lists the users of an account. Returns 404 if it is not found, so try again."],
    ),
}


@pytest.mark.parametrize("case", REAL_CHANGES)
def test_a_real_change_to_one_page_needs_no_force(site, out, tmp_path, case):
    old, title, new = REAL_CHANGES[case]
    publish_all(site, lambda name: article(name, paragraphs(name)))
    site.pages["/docs/p1"] = article("a", old)
    run_crawl(site, out)
    save(site.url("/docs/p1"), directory=tmp_path / "one")
    site.pages["/docs/p1"] = article(title, new)
    assert run_crawl(site, out).summary.counts == {"updated": 1, "unchanged": 8}
    assert save(site.url("/docs/p1"), directory=tmp_path / "one").status == "updated"


def test_a_shrink_that_the_options_cause_is_no_outage(site, out, tmp_path):
    publish_all(site, lambda name: article(name, paragraphs(name)))
    run_crawl(site, out)
    save(site.url("/docs/p1"), directory=tmp_path / "one")
    narrow = ExtractOptions(drop="p + p")
    assert crawl(site.url("/docs/"), directory=out, extract=narrow).summary.counts == {"updated": 9}
    assert (
        save(site.url("/docs/p1"), directory=tmp_path / "one", extract=narrow).status == "updated"
    )


@pytest.mark.parametrize(("notice", "counts"), [([], "updated"), (["Jetzt abonnieren"], "failed")])
def test_a_new_version_may_keep_less_but_not_add_a_notice(site, out, notice, counts):
    publish_all(site, lambda name: article(name, paragraphs(name)))
    run_crawl(site, out)
    manifest = json.loads((out / ".pulpie.json").read_text())
    (out / ".pulpie.json").write_text(json.dumps(manifest | {"written_by": "0.0.1"}))
    publish_all(site, lambda name: article(name, paragraphs(name, 1) + notice), NAMES)
    assert run_crawl(site, out).summary.counts == {counts: 8, "unchanged": 1}


def test_text_that_a_paywall_hides_is_not_taken_for_still_there(site, out):
    first, *rest = paragraphs("a")
    site.pages["/a"] = article("a", [first, *rest])
    save(site.url("/a"), directory=out)
    site.pages["/a"] = article("a", [first, "Subscribe", f"<span hidden>{' '.join(rest)}</span>"])
    with pytest.raises(Interstitial):
        save(site.url("/a"), directory=out)


@pytest.mark.parametrize("target", ["/docs/sso/p1", "/docs/sso", "/docs/login"])
def test_a_page_may_move_to_an_address_about_signing_in(site, out, target):
    publish_all(site, lambda name: article(name, paragraphs(name, 2)))
    run_crawl(site, out)
    site.pages |= {"/docs/p1": redirect(target, 301), target: site.pages["/docs/p1"]}
    assert not run_crawl(site, out, prune=True).summary.errors
    assert "p1.md" not in pages(out)
    assert body(out / f"{target.removeprefix('/docs/')}.md").startswith("# p1")


def test_a_redirect_to_a_sign_in_form_is_refused_whatever_its_name(site, out):
    site.pages["/a"] = redirect("/konto")
    site.pages["/konto"] = '<h1>Konto</h1><p>Bitte anmelden.</p><input type="password">'
    with pytest.raises(Interstitial, match="login"):
        save(site.url("/a"), directory=out)


MISSING_PAGES = {
    "403": lambda site: Reply("Access Denied", status=403),
    "redirect to the home page": lambda site: redirect("/docs/"),
    "redirect out of the crawl": lambda site: redirect("/"),
    "the home page": lambda site: site.pages["/docs/"],
    "the home page with a nonce": lambda site: (
        lambda _: f"{site.pages['/docs/']}<!-- {next(request_ids)} -->"
    ),
    "the home page with a request id": lambda site: (
        lambda _: site.pages["/docs/"].replace("</main>", f"<p>Id {next(request_ids)}f</p></main>")
    ),
    "a redirect that names it": lambda site: lambda request: redirect(f"/?missing={request.path}"),
    "a page that names it": lambda site: (
        lambda request: article("Nicht gefunden", [f"Die Seite {request.path} gibt es nicht."])
    ),
    "a page that says so": lambda site: article("Nicht gefunden", ["Diese Seite gibt es nicht."]),
}


@pytest.fixture
def unlinked(site, out):
    """A crawl that has saved /docs/old, to which nothing links any more."""
    publish_all(site, lambda name: article(name, paragraphs(name)))
    linking = site.pages["/docs/p0"]
    site.pages["/docs/p0"] = linking.replace("<nav>", '<nav><a href="old">old</a>')
    site.pages["/docs/old"] = article("old", paragraphs("old"))
    run_crawl(site, out)
    site.pages["/docs/p0"] = linking


@pytest.mark.parametrize("answer", MISSING_PAGES)
def test_a_deleted_page_is_pruned_however_the_host_answers_for_it(site, out, unlinked, answer):
    site.missing = MISSING_PAGES[answer](site)
    site.pages["/robots.txt"] = Reply(status=404)
    assert run_crawl(site, out, prune=True).statuses["/docs/old"] == "unchanged"
    del site.pages["/docs/old"]
    crawled = run_crawl(site, out, prune=True)
    assert (crawled.statuses["/docs/old"], crawled.summary.errors) == ("removed", ())


def test_a_403_for_only_that_page_is_no_deletion(site, out, unlinked):
    site.pages["/docs/old"] = Reply(status=403)
    assert run_crawl(site, out, prune=True).statuses["/docs/old"] == "failed"


def test_a_firewall_that_starts_blocking_deletes_nothing(site, out, unlinked):
    def block_everything(_):
        site.pages, site.missing = {}, Reply(status=403)
        return site.missing

    site.pages["/docs/old"] = block_everything
    assert run_crawl(site, out, prune=True).statuses["/docs/old"] == "failed"


@pytest.mark.parametrize(
    ("reply", "failing", "fails"),
    [
        (Reply(status=503), 7, True),
        (Reply(status=503), 1, True),
        (Reply(status=403), 7, True),
        (Reply(status=403), 1, False),
        (redirect("/login?next=/"), 7, True),
        (Reply(status=404), 7, False),
    ],
)
def test_a_first_crawl_fails_if_the_site_withholds_pages(site, out, reply, failing, fails):
    publish_all(site, lambda name: article(name, paragraphs(name)))
    publish_all(site, lambda _: reply, NAMES[:failing])
    summary = run_crawl(site, out).summary
    assert (bool(summary.errors), summary.counts["added"]) == (fails, 9 - failing)


def test_a_sitemap_that_becomes_a_web_page_moves_nothing(site, out):
    publish_all(site, lambda name: article(name, paragraphs(name)))
    entries = "".join(f"<url><loc>{site.url(f'/docs/{name}')}</loc></url>" for name in NAMES)
    site.pages["/map.xml"] = Reply(f"<urlset>{entries}</urlset>", content_type="text/xml")
    run_crawl(site, out, "/map.xml")
    before = files(out)
    site.pages["/map.xml"] = "<h1>Hinweis</h1><p>Gleich wieder da.</p>"
    with pytest.raises(PulpieError):
        run_crawl(site, out, "/map.xml", prune=True)
    assert files(out) == before


LONG_NOTICE = paragraphs("pitch", 12)
ALIKE_CHANGES = {
    "a long error": lambda name: article(name, [*LONG_NOTICE, f"Trace {next(request_ids)}f"]),
    "a long pitch": lambda name: article(name, [*paragraphs(name, 1), *LONG_NOTICE]),
    "a late paywall": lambda name: article(name, [*paragraphs(name, 4), "Jetzt weiterlesen."]),
}


@pytest.mark.parametrize("change", ALIKE_CHANGES)
def test_pages_that_change_alike_are_refused_by_crawl_and_by_save(site, out, change):
    publish_all(site, lambda name: article(name, paragraphs(name, 5)))
    urls = [site.url(f"/docs/{name}") for name in NAMES]
    run_crawl(site, out / "crawl")
    list(save_many(urls, directory=out / "save"))
    before = files(out)
    publish_all(site, ALIKE_CHANGES[change], NAMES[:6])
    assert len(run_crawl(site, out / "crawl").summary.errors) == 6
    results = list(save_many(urls, directory=out / "save"))
    assert [isinstance(result, Failed) for result in results] == [True] * 6 + [False] * 2
    assert [result.input for result in results] == urls
    assert files(out) == before


def test_pages_that_are_all_edited_are_accepted(site, out):
    publish_all(site, lambda name: article(name, paragraphs(name)))
    urls = [site.url(f"/docs/{name}") for name in NAMES]
    run_crawl(site, out / "crawl")
    list(save_many(urls, directory=out / "save"))
    publish_all(
        site,
        lambda name: article(
            name, [*paragraphs(name, 3), "New in 2.0:", *paragraphs(f"new {name}", 3)]
        ),
    )
    assert run_crawl(site, out / "crawl").summary.counts == {"updated": 9}
    assert {result.status for result in save_many(urls, directory=out / "save")} == {"updated"}


def test_a_first_crawl_does_not_save_one_notice_as_every_page(site, out):
    publish_all(site, lambda name: OUTAGES["notice with a request id"](name, "en"))
    site.pages["/docs/"] = article("home", paragraphs("home"))
    summary = run_crawl(site, out).summary
    assert (summary.counts, pages(out)) == ({"added": 1, "failed": 8}, {"home.md"})
    assert summary.errors


def test_a_private_page_does_not_stop_the_pruning_of_a_deleted_one(site, out, unlinked):
    site.pages |= {"/docs/p1": Reply(status=401), "/robots.txt": Reply(status=404)}
    site.missing = site.pages["/docs/"]
    del site.pages["/docs/old"]
    assert run_crawl(site, out, prune=True).statuses["/docs/old"] == "removed"


def test_a_move_leaves_nothing_for_the_next_run_to_change(site, out, unlinked):
    site.pages |= {"/docs/old": redirect("/docs/p1", 301)}
    assert run_crawl(site, out, prune=True).statuses["/docs/old"] == "removed"
    assert not run_crawl(site, out, prune=True).summary.changed


@pytest.mark.parametrize("reply", [redirect("/docs/"), Reply(status=403)])
def test_a_site_with_only_its_start_page_left_fails_and_loses_nothing(site, out, reply):
    publish_all(site, lambda name: article(name, paragraphs(name)), ["", "p0", "p1", "p2"])
    run_crawl(site, out)
    before, home = pages(out), site.pages["/docs/"]
    site.pages = {"/docs/": home if reply.status == 302 else home.replace("href", "name")}
    site.missing = reply
    assert run_crawl(site, out, prune=True).summary.errors
    assert pages(out) == before
