"""A crawl learns its site's layout, keeps it in the manifest, and uses it from then on."""

import json

import pytest

from pulpie_cli import ExtractOptions, crawl, get, save
from tests.crawler.sites import body, files, run_crawl, undated_files
from tests.crawler.test_outages import paragraphs

NAMES = ["alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta"]
MENU = "".join(f'<li><a href="/docs/{name}">All about {name}</a></li>' for name in NAMES)
FOOTER = "Copyright 2026 The Example Foundation. Licensed under the usual terms and conditions."


@pytest.fixture(autouse=True)
def _main_element_recipe():
    """Do without the recipe of the other crawler tests."""


def content(name, heading="<h1>{}</h1>"):
    text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs(name, 3))
    return (
        f'{heading.format(name)}<div class="warning">This interface may change at any time.</div>'
        f"<div><a href='/docs/alpha'>{name}(x)</a> -&gt; ok</div>{text}"
        '<div class="see"><h2>See also</h2><a href="/docs/beta">The second page</a></div>'
    )


def in_columns(name, inner, title="{} - Example Manual"):
    return (
        f'<title>{title.format(name)}</title><div id="top"><h1>Example Manual</h1></div>'
        f'<div id="left"><ul>{MENU}</ul></div><div id="right">'
        '<div class="bottomlang">Languages: <a href="/de/">de</a> <a href="/fr/">fr</a></div>'
        f'{inner}<div class="footer">{FOOTER}</div></div>'
    )


def in_body(name, inner, title="Example: {}"):
    menu = f'<ul class="menu">{MENU}</ul>'
    return f"<title>{title.format(name)}</title>{menu}{inner}<address>{FOOTER}</address>"


def in_tables(name, inner, title="{} - Example Manual"):
    menu = "".join(
        f"<a href='/docs/{n}'>All about {n}, and what it is for</a><br>" for n in NAMES * 3
    )
    return (
        f"<title>{title.format(name)}</title><table><tr><td><h1>Example Manual</h1></table>"
        f"<table><tr><td>{menu}<td>{inner}<td>{menu}</table>"
    )


def with_small_print(name, inner, title="{} - Example Manual"):
    return (
        f"<meta name=generator content=texi2any><title>{title.format(name)}</title>{inner}"
        f"<ul class=nav>{MENU}</ul><font>Manual, Ausgabe vom 14. Mai</font>"
    )


def publish(site, template=in_columns, heading="<h1>{}</h1>", **details):
    for name in ["", *NAMES]:
        site.pages[f"/docs/{name}"] = template(
            name or "home", content(name or "home", heading), **details
        )


def layouts(folder):
    return json.loads((folder / ".pulpie.json").read_text()).get("layouts")


@pytest.mark.parametrize("template", [in_columns, in_body, in_tables, with_small_print])
def test_pages_lose_their_boilerplate_and_keep_what_only_repeats(site, out, template):
    publish(site, template)
    run_crawl(site, out)
    text = body(out / "gamma.md")
    assert text.startswith("# gamma\n")
    assert all(kept in text for kept in ("may change at any time", "gamma(x)", "The second page"))
    assert not any(dropped in text for dropped in ("All about", "Copyright", "Languages", "Manual"))
    assert all(site.paths.count(f"/docs/{name}") == 1 for name in ["", *NAMES])


def test_the_layout_is_readable_and_the_same_at_any_jobs(site, out):
    publish(site)
    run_crawl(site, out / "one", jobs=1)
    run_crawl(site, out / "four", jobs=4)
    assert undated_files(out / "one") == undated_files(out / "four")
    assert layouts(out / "one") == [
        {
            "content": "div#right",
            "drop": ["div.footer", "div.bottomlang"],
            "title_suffix": " - Example Manual",
        }
    ]


TITLES = {
    "no heading": ("", {}),
    "a first section": ("<h1>1. Syntax</h1>", {}),
    "the section's name": ("<h1>Reference</h1><h2>{}</h2>", {}),
    "one title for the site": ("<h1>Reference</h1><h2>{}</h2>", {"title": "Example Manual"}),
}


@pytest.mark.parametrize("case", TITLES)
@pytest.mark.parametrize("template", [in_columns, in_body, in_tables])
def test_a_title_is_the_pages_own(site, out, template, case):
    heading, details = TITLES[case]
    publish(site, template, heading, **details)
    run_crawl(site, out)
    assert body(out / "gamma.md").startswith("# gamma\n")


def test_a_prefix_that_only_some_titles_have_is_not_their_title(site, out):
    publish(site, in_body, "", title="{}")
    for name in NAMES[:4]:
        site.pages[f"/docs/{name}"] = in_body(name, content(name, ""), "Commands - {}")
    run_crawl(site, out)
    assert body(out / "gamma.md").startswith("# gamma\n")
    assert body(out / "theta.md").startswith("# theta\n")


def test_a_root_that_is_a_path_is_read_from_the_manifest(site, out):
    publish(site, in_tables)
    run_crawl(site, out)
    assert layouts(out)[0]["content"].endswith("> tr > td:first-of-type + td")
    assert save(site.url("/docs/gamma"), directory=out).status == "unchanged"


def test_a_page_with_a_root_of_its_own_is_kept_whole_between_the_sites_menus(site, out):
    publish(site, lambda name, inner: in_body(name, f"<div class=section>{inner}</div>"))
    links = "".join(f"<li><a href='/docs/{name}'>Contents: {name}</a>" for name in NAMES)
    site.pages["/docs/"] = in_body("home", f"<div class=book><h1>Book</h1><ul>{links}</ul></div>")
    run_crawl(site, out)
    assert [layout["content"] for layout in layouts(out)] == ["div.section", "body"]
    assert "Contents: theta" in body(out / "home.md") and "All about" not in body(out / "home.md")


def test_a_class_in_the_menu_is_not_dropped_from_the_content(site, out):
    def template(name, inner):
        menu = f"<nav><div class=wide><ul>{MENU}</ul></div><p>Example</p></nav>"
        extra = "<div class=wide><a href='/docs/beta'>Only here</a></div>" * (name == "gamma")
        return f"<title>{name}</title>{menu}{inner}{extra}"

    publish(site, template)
    run_crawl(site, out)
    assert "Only here" in body(out / "gamma.md") and "All about" not in body(out / "gamma.md")


def test_numbered_entries_of_a_pages_contents_are_not_a_pager(site, out):
    def template(name, inner):
        chapter = ["home", *NAMES].index(name) + 1
        lines = "".join(
            f"<div class=line><a href='#s{n}'>{chapter}.{n} <b>{name} {topic}</b></a></div>"
            for n, topic in enumerate(NAMES)
        )
        return in_body(name, lines + inner)

    publish(site, template)
    run_crawl(site, out)
    assert "gamma theta" in body(out / "gamma.md")


def test_a_new_page_changes_no_other_and_another_template_goes_to_the_engine(site, out):
    publish(site)
    run_crawl(site, out)
    before = files(out)
    site.pages["/docs/"] = site.pages["/docs/"].replace("</ul>", '<a href="new">x</a></ul>')
    prose = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs("new"))
    site.pages["/docs/new"] = f'<div id="right">Advert</div><main><h1>New</h1>{prose}</main>'
    assert run_crawl(site, out).summary.counts == {"added": 1, "unchanged": 9}
    assert paragraphs("new")[2] in body(out / "new.md")
    assert files(out)["gamma.md"] == before["gamma.md"]


def test_a_redesign_is_learned_again_and_said_so(site, out):
    publish(site)
    run_crawl(site, out)
    publish(site, in_body)
    summary = run_crawl(site, out).summary
    assert any("learned again" in note for note in summary.notes)
    assert layouts(out)[0]["content"] == "body" and "All about" not in body(out / "gamma.md")
    assert not run_crawl(site, out).summary.changed


def test_a_redesign_that_keeps_only_the_footer_is_learned_again(site, out):
    def design(menu_class):
        def template(name, inner):
            menus = "".join(f"<ul class={menu_class}{n}>{MENU}</ul>" for n in "ab")
            return f"<title>{name}</title>{menus}{inner}<div id=footer>{FOOTER * 3}</div>"

        return template

    publish(site, design("menu"))
    run_crawl(site, out)
    assert layouts(out)[0]["detect"] == "div#footer"
    publish(site, design("nav"))
    run_crawl(site, out)
    assert "ul.nava" in layouts(out)[0]["drop"] and "All about" not in body(out / "gamma.md")


def test_an_outage_does_not_replace_the_layout(site, out):
    publish(site)
    run_crawl(site, out)
    before = files(out)
    for name in NAMES:
        site.pages[f"/docs/{name}"] = f"<div id=e><h1>Fehler</h1><p>Seite {name} fehlt gerade."
    assert run_crawl(site, out).summary.errors
    assert files(out) == before


@pytest.mark.parametrize("is_global", [False, True])
def test_save_into_the_folder_uses_the_layout(site, out, is_global):
    publish(site)
    directory = None if is_global else out
    assert not run_crawl(site, directory).summary.errors
    assert save(site.url("/docs/gamma"), directory=directory).status == "unchanged"


def test_explain_shows_the_layout(site):
    publish(site)
    run_crawl(site, None)
    assert (
        "content: div#right; drop: div.footer"
        in get(site.url("/docs/gamma"), explain=True).explanation[-1]
    )


def test_no_recipes_learns_nothing(site, out):
    publish(site)
    assert crawl(
        site.url("/docs/"), directory=out, extract=ExtractOptions(no_recipes=True)
    ).summary.changed
    assert layouts(out) is None


def test_a_selector_that_pulpie_would_not_write_is_ignored(site, out):
    publish(site)
    run_crawl(site, out)
    manifest = out / ".pulpie.json"
    manifest.write_text(manifest.read_text().replace("div#right", "div[[:has("))
    assert not run_crawl(site, out).summary.errors
    assert paragraphs("gamma")[0] in body(out / "gamma.md")
