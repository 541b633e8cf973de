"""Finding a release's docs: in its archive, in a real git repository, or on a site."""

import json

import pytest

from pulpie_cli.core.errors import BadInput, FetchFailed
from pulpie_cli.core.tree import FileTree
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.sources.packages.locations import BUNDLED_TABLE, read_table
from pulpie_cli.sources.packages.model import Release
from pulpie_cli.sources.packages.routes import find_docs
from pulpie_cli.sources.packages.versions import compare_versions, find_release_tag
from pulpie_cli.web.options import FetchOptions
from tests.loopback import Reply, redirect

MANUAL = {"docs/index.md": "# Widget", "docs/guide.md": "# Guide"}


def make_release(files=None, *, name="widget", version="1.2.3", ecosystem="pypi", **fields):
    tree = FileTree.from_texts(files or {"README.md": "# Widget"})
    return Release(ecosystem, name, version, tree, "sha256:00", **fields)


@pytest.fixture
def find(site):
    def run(release, pinned=None):
        options = FetchOptions(retries=0, only_host=(site.origin,))
        with Runtime(options, ExtractOptions()) as runtime:
            return find_docs(release, runtime, pinned)

    return run


def route(found):
    return found.provenance.origin, found.provenance.match


def test_the_archive_needs_no_request(find, site):
    found = find(make_release(MANUAL, repository=site.url("/r"), docs_urls=(site.url("/docs/"),)))
    assert (*route(found), found.root, site.paths) == ("pypi:widget", "exact", "docs", [])


@pytest.mark.parametrize(("stated", "root"), [("1.2", "docs/html"), ("1.2.2", "docs")])
def test_built_html_is_preferred_unless_it_is_stale(find, stated, root):
    built = {f"docs/html/{name}.html": "<title>W</title>" for name in ("index", "a", "b")}
    found = find(make_release(MANUAL | built | {"docs/html/objects.inv": inventory(stated)}))
    assert (found.root, found.is_built) == (root, root != "docs")


TAGS = {
    "pypi:widget@1.2.3": "v1.2.3 1.2.3 V1.2.3 rel_1_2_3 release-1.2.3 releases/v1.2.3 widget-1.2.3"
    " Widget-v1.2.3 widget==1.2.3 py-1.2.3 version-1.2.3 v.1.2.3 r1.2.3 WIDGET_1_2_3 REL-1-2-3"
    " !v1.2.30 !v11.2.3 !v1.2.3rc1 !v1.2 !other-1.2.3 !widget-extra-1.2.3 !js-1.2.3",
    "pypi:my-widget@2.0": "v2.0.0 my_widget-2.0 !v2 !widget-2.0",
    "pypi:widget@2.0.0rc1": "v2.0.0-rc.1 rel_2_0_0rc1 !v2.0.0",
    "npm:@scope/widget@1.2.0": "@scope/widget@1.2.0 widget@v1.2.0 widget/v1.2.0"
    " scope-widget-v1.2.0 !v1.2 !v1.2.0-beta.1 !@scope/other@1.2.0 !create-widget@1.2.0",
}


@pytest.mark.parametrize("case", TAGS)
def test_a_tag_is_known_in_any_spelling(case):
    package, _, version = case.rpartition("@")
    ecosystem, _, name = package.partition(":")
    release = make_release(name=name, version=version, ecosystem=ecosystem)
    tags = TAGS[case].split()
    matching = [tag for tag in tags if find_release_tag([tag.lstrip("!")], release)]
    assert matching == [tag for tag in tags if not tag.startswith("!")]


@pytest.mark.parametrize(
    ("stated", "version", "match"),
    [
        ("v3.1.3", "3.1.3", "exact"),
        ("24.2", "24.2", "exact"),
        ("3.1", "3.1.0", "series"),
        ("3.1.x", "3.1.3", "series"),
        ("3.1.3.dev0", "3.1.3", "series"),
        ("3.4", "3.1.3", "series"),
        ("0.5", "0.4.1", "unversioned"),
        ("4.0", "3.1.3", "unversioned"),
        ("stable", "3.1.3", "unversioned"),
    ],
)
def test_the_label_is_no_better_than_the_stated_version(stated, version, match):
    assert compare_versions(stated, version).match == match


def test_the_tag_is_taken_and_then_pinned(find, git_server):
    url = git_server.url("widget")
    git_server.commit("widget", {"docs/a.md": "other", "docs/b.md": "other"}, tag="v1.2.3")
    commit = git_server.commit("widget", MANUAL, tag="widget@1.2.3")
    git_server.commit("widget", {"README.md": "newer"})
    release = make_release(repository=url.replace("//", "//me:secret@"))
    first = find(release)
    assert route(first) == (f"git+{url}#docs", "exact")
    assert (first.provenance.ref, first.provenance.commit) == ("widget@1.2.3", commit)
    git_server.site.requests.clear()
    again = find(release, first.provenance)
    assert (again.provenance, again.tree.under(again.root)) == (first.provenance, sorted(MANUAL))
    assert git_server.site.paths == []


def manifest(version):
    return {"packages/w/package.json": json.dumps({"name": "@acme/w", "version": version})}


NAMING = {"docs/a.md": "npm install @acme/w", "docs/b.md": "B"}
MONOREPOS = {
    "its own folder": (
        manifest("1.2.3") | NAMING | {f"packages/w/{path}": "W" for path in MANUAL},
        "packages/w/docs",
    ),
    "a shared manual that is about it": (manifest("0.0.0") | NAMING, "docs"),
    "a shared manual that is not": (manifest("1.2.3") | MANUAL, "is not about @acme/w"),
    "the tag of another package": (manifest("0.9.0") | NAMING, "has @acme/w 0.9.0, not 1.2.3"),
    "no manual": (manifest("1.2.3"), "has no manual"),
}


@pytest.mark.parametrize("case", MONOREPOS)
def test_a_repository_of_several_packages(find, git_server, case):
    files, expected = MONOREPOS[case]
    git_server.commit("acme", files, tag="v1.2.3")
    found = find(make_release(name="@acme/w", ecosystem="npm", repository=git_server.url("acme")))
    assert found.root == expected if found.tree else expected in found.notes[0]


def test_lasting_answers_step_down_to_the_readme_with_notes(find, git_server):
    git_server.commit("widget", MANUAL, tag="v1.0.0")
    site = git_server.site
    site.pages["/moved"] = redirect("https://github.com/acme/widget")
    urls = ("https://github.com/acme/widget#readme", "UNKNOWN", site.url("/moved"))
    urls += (site.url("/gone"), "http://127.0.0.1:1/docs/")
    release = make_release(repository=git_server.url("widget"), docs_urls=urls)
    found = find(release)
    assert (*route(found), found.tree, found.site) == ("pypi:widget", "exact", None, "")
    causes = ["no tag for 1.2.3", "not a docs site", "404", "--only-host"]
    assert all(cause in note for cause, note in zip(causes, found.notes, strict=True))
    site.requests.clear()
    assert (find(release, found.provenance).provenance, site.paths) == (found.provenance, [])


@pytest.mark.parametrize(
    "path",
    ["/r/info/refs?service=git-upload-pack", "/robots.txt", "/en/stable/", "/en/v1.2.3/"],
)
def test_a_passing_failure_is_an_error(find, site, path):
    site.pages = {"/en/stable/": SPHINX, path: Reply(status=503)}
    with pytest.raises(FetchFailed, match=r"503.*pypi:widget: \[\]"):
        find(make_release(repository=site.url("/r"), docs_urls=(site.url("/en/stable/"),)))


def inventory(version, project="Widget"):
    return f"# Sphinx inventory version 2\n# Project: {project}\n# Version: {version}\n"


def docusaurus(version):
    return (
        '<meta name=generator content="Docusaurus v3">'
        f"<meta name=docsearch:version content={version}>"
        "<article><div class=theme-doc-markdown>Widget</div></article>"
    )


SPHINX = '<link href="_static/basic.css"><div class=body role=main>Widget</div>'
MKDOCS = "<meta name=generator content=mkdocs-material><article class=md-content__inner>Widget"
STABLE = {"/": redirect("/en/stable/"), "/en/stable/": SPHINX}
MIKE = json.dumps([{"version": name, "aliases": []} for name in ("2.0", "1.3", "1.2", "1.1")])
SITES = {
    "the inventory states it": ({"/": SPHINX, "/objects.inv": inventory("1.2.3")}, "/", "exact"),
    "the inventory has no patch": ({"/": SPHINX, "/objects.inv": inventory("1.2")}, "/", "series"),
    "another project's inventory": (
        {"/": SPHINX, "/objects.inv": inventory("1.2.3", "Framework")},
        "/",
        "unversioned",
    ),
    "a built tag beats stable, which moves": (
        STABLE | {"/en/stable/objects.inv": inventory("1.2.3"), "/en/v1.2.3/": SPHINX},
        "/en/v1.2.3/",
        "exact",
    ),
    "stable beats the series": (
        STABLE | {"/en/stable/objects.inv": inventory("1.2.3"), "/en/1.2.x/": SPHINX},
        "/en/stable/",
        "exact",
    ),
    "a series": (STABLE | {"/en/1.2.x/": SPHINX}, "/en/1.2.x/", "series"),
    "an address that its inventory denies": (
        STABLE | {"/en/1.2.3/": SPHINX, "/en/1.2.3/objects.inv": inventory("2.0")},
        "/en/stable/",
        "unversioned",
    ),
    "a version that redirects": (
        STABLE | {"/en/1.2.3/": redirect("/en/stable/")},
        "/en/stable/",
        "unversioned",
    ),
    "a version that robots.txt forbids": (
        STABLE | {"/en/1.2.3/": SPHINX, "/robots.txt": "User-agent: *\nDisallow: /en/1.2.3/"},
        "/en/stable/",
        "unversioned",
    ),
    "an answer to any address": (STABLE | {"*": SPHINX}, "/en/stable/", "unversioned"),
    "mike": (
        {
            "/": 'Redirecting to <a href="latest/">latest/</a>',
            "/latest/": MKDOCS,
            "/versions.json": MIKE,
            "/1.2/": MKDOCS,
        },
        "/1.2/",
        "series",
    ),
    "Docusaurus, from its home page": (
        {
            "/": '<a href="/pricing">Buy</a><a href="/docs/intro">Start</a>',
            "/docs/intro": docusaurus("2.0"),
            "/docs/1.x/intro": docusaurus("1.x"),
        },
        "/docs/1.x/intro",
        "series",
    ),
    "a marketing page": ({"/": '<h1>Widget</h1><a href="/pricing">Buy</a>'}, None, "exact"),
    "a company's other docs": (
        {"/": '<a href="/docs/">Docs</a>', "/docs/": "Other"},
        None,
        "exact",
    ),
}


@pytest.mark.parametrize("case", SITES)
def test_the_nearest_edition_of_a_site_is_chosen(find, site, case):
    site.pages, path, match = SITES[case]
    site.missing = site.pages.get("*", site.missing)
    found = find(make_release(docs_urls=(site.url("/"),)))
    assert route(found) == (site.url(path) if path else "pypi:widget", match)
    assert found.site == (site.url(path) if path else "")


def test_a_pinned_site_that_has_moved_on_loses_its_label(find, site):
    site.pages = {"/": SPHINX, "/objects.inv": inventory("1.2.3")}
    release = make_release(docs_urls=(site.url("/"),))
    pinned = find(release).provenance
    assert find(release, pinned).provenance == pinned
    site.pages["/objects.inv"] = inventory("2.0.0")
    assert route(find(release, pinned)) == (site.url("/"), "unversioned")


def test_the_bundled_table_leads_to_a_docs_repository(find, git_server):
    pages = ["api/4x/a.md", "api/5x/a.md", "docs/de/5x/b.md", "docs/en/5x/b.md"]
    git_server.commit("expressjs/expressjs.com", {f"src/content/{page}": "x" for page in pages})
    git_server.serve_as("https://github.com/")
    release = make_release(name="express", version="5.1.0", ecosystem="npm")
    first = find(release)
    assert route(first) == ("git+https://github.com/expressjs/expressjs.com#src/content", "series")
    for found in (first, find(release, first.provenance)):
        assert found.tree.paths == ["src/content/api/5x/a.md", "src/content/docs/en/5x/b.md"]


def test_each_bundled_location_is_valid():
    locations = [each for entry in read_table(BUNDLED_TABLE).values() for each in entry]
    assert all(each.path and each.git[:8] in ("", "https://") for each in locations)


def test_the_users_table_comes_first(find, git_server, home):
    url = git_server.url("site")
    git_server.commit("site", MANUAL)
    earlier = find(make_release(MANUAL)).provenance
    table = home / "packages.yaml"
    table.write_text(f"pypi:Widget:\n- {{git: {url}, path: gone}}\n- git: {url}\n")
    found = find(make_release(MANUAL), earlier)
    assert route(found) == (f"git+{url}#docs", "unversioned")
    assert found.notes == (f"{url} has no pages in gone.",)
    git_server.site.requests.clear()
    assert find(make_release(MANUAL), found.provenance).provenance == found.provenance
    table.write_text("pypi:widget: []")
    assert find(make_release(repository=url, docs_urls=(url,))).tree is None
    assert git_server.site.paths == []


@pytest.mark.parametrize(
    "text",
    ["[a]", "widget: {}", "npm:a: text", "npm:a: {url: x}", "npm:a: {pages: x}", "npm:a: {ref: x}"],
)
def test_a_mistake_in_the_table_is_named(find, home, text):
    (home / "packages.yaml").write_text(text)
    with pytest.raises(BadInput, match=r"packages\.yaml"):
        find(make_release())
