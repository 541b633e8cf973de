"""Searching, listing and reading by source, and the other filters."""

import json
from unittest.mock import ANY

import pytest

from pulpie_cli.cli.places import split_off_paths
from pulpie_cli.commands.cat import cat, cat_all
from pulpie_cli.commands.grep import grep
from pulpie_cli.commands.ls import ls, summarize_by_source
from pulpie_cli.commands.rm import rm
from pulpie_cli.core.errors import BadInput, LibraryError
from pulpie_cli.core.provenance import Provenance
from pulpie_cli.library.manifest import MANIFEST_NAME, Manifest, PageEntry, format_manifest


def write_source(folder, package, version, text):
    name = folder.name
    (folder / "guide").mkdir(parents=True)
    pages = {"api.md": text, "guide/start.md": f"Start with {name}."}
    for path, body in pages.items():
        (folder / path).write_text(f"---\nsource: {package}/{path}\n---\n# Page\n\n{body}\n")
    provenance = Provenance(origin=package, package=package, version=version, match="exact")
    entries = tuple(PageEntry(path, f"{package}/{path}", "Page") for path in pages)
    manifest = Manifest("", "", name, pages=entries, provenance=provenance)
    (folder / MANIFEST_NAME).write_text(format_manifest(manifest))


@pytest.fixture
def project(tmp_path, home, write_page, monkeypatch):
    """A project with two sources, and a global library with a newer release of one, and a site."""
    root, library = tmp_path.resolve() / "project", home / "library"
    write_source(root / "docs/flask", "pypi:flask", "2.3.1", "Routes, and much else besides them.")
    write_source(root / "docs/query", "npm:@tan/query", "5.0.0", "Routes are not its concern.")
    write_source(library / "flask", "pypi:flask", "3.1.0", "## Routes\n\nRoutes. Use add_route.")
    write_page("guide/routes", "# Page\n\nRoutes lead to routes.", into=library)
    write_page("guidelines", "# Page\n\nRules for routes.", into=library)
    entries = (f"  - {{name: {name}, directory: docs/{name}}}\n" for name in ("flask", "query"))
    (root / "pulpie.yaml").write_text("sources:\n" + "".join(entries))
    monkeypatch.chdir(root)
    return root


def sources_of(results):
    return [f"{result.source_name} {result.version}".strip() for result in results]


def test_the_projects_sources_rank_first_and_other_versions_of_them_last(project):
    *own, first_global, _, last = sources_of(grep("routes").hits)
    assert sorted(own) == ["flask 2.3.1", "query 5.0.0"]
    assert (first_global, last) == ("docs.example.com", "flask 3.1.0")


SELECTORS = {
    "flask": {"flask 2.3.1", "flask 3.1.0"},
    "Flask@2.3.1": {"flask 2.3.1"},
    "flask@v3": {"flask 3.1.0"},
    "pypi:flask@3.1": {"flask 3.1.0"},
    "@tan/query@5": {"query 5.0.0"},
    "docs.example.com": {"docs.example.com"},
    "query flask@3": {"query 5.0.0", "flask 3.1.0"},
}


@pytest.mark.parametrize("selectors", SELECTORS)
def test_each_command_selects_by_source(selectors, project):
    source = selectors.split()
    for results in (grep("routes", source=source).hits, ls(source=source), cat_all(source=source)):
        assert set(sources_of(results)) == SELECTORS[selectors]


@pytest.mark.parametrize("source", ["django", "flask@2.30", "flask@2.3.1.1", "@"])
def test_an_unknown_source_is_an_error_that_lists_the_known(source, project):
    known = "docs.example.com, flask@2.3.1, flask@3.1.0, query@5.0.0,"
    for command in (grep, ls, cat):
        with pytest.raises(BadInput, match=known):
            command("api", source=["flask", source])


def test_cat_takes_a_path_from_the_top_of_a_source(project):
    readings = [cat("api", source=source) for source in (None, "flask", "flask@3", "query")]
    assert sources_of(readings) == ["flask 2.3.1", "flask 2.3.1", "flask 3.1.0", "query 5.0.0"]
    with pytest.raises(LibraryError, match=r"query@5\.0\.0 \(only query\)"):
        cat("docs/flask/api.md", source="query")


def test_a_missing_name_lists_the_sources_searched(project):
    assert grep("add_route", source="flask@2").missing.searched == ("flask@2.3.1",)


def test_a_name_of_another_version_or_only_of_release_notes_comes_with_a_caution(project):
    (project / "docs/flask/changes.md").write_text("# Version 2.0\n\nRemoved old_route.")
    assert [grep(name).caution for name in ("add_route", "old_route")] == [
        "The name add_route is documented in flask@3.1.0, but not in this project's flask@2.3.1.",
        "Only release notes have the name old_route, so it may have been removed.",
    ]
    assert grep("add_route", source="flask@3").caution is None


def test_the_summary_opens_with_the_added_sources(project, pulpie):
    summary = pulpie("ls", "--summary", cwd=project).stdout
    assert [line.split()[:4] for line in summary.splitlines()] == [
        ["flask", "2.3.1", "exact", "2"],
        ["flask", "3.1.0", "exact", "2"],
        ["query", "5.0.0", "exact", "2"],
        ["docs.example.com", "2", "pages", ANY],
    ]


@pytest.mark.parametrize("text", ["", "[]", '{"origin": 1}', '{"name": ["a"]}', "<<<<<<<"])
def test_pages_under_a_damaged_manifest_go_by_their_site(text, write_page, folder):
    write_page("a", "# A")
    (folder / MANIFEST_NAME).write_text(text)
    (summary,) = summarize_by_source(ls(directory=folder))
    assert (summary.source_name, summary.version, summary.pages) == ("docs.example.com", "", 1)


def test_every_folder_and_file_is_searched_once(project):
    places = ["docs/flask/guide", "docs/flask", "docs/query/api.md"]
    found = [page.path.relative_to(project / "docs").as_posix() for page in ls(directory=places)]
    assert found == ["flask/api.md", "flask/guide/start.md", "query/api.md"]
    assert sources_of(grep("start", directory=places).hits) == ["flask 2.3.1"]


SITES = {
    "docs.example.com/guide": ["routes"],
    "https://docs.example.com/guide/": ["routes"],
    "example.com/guidelines.html": ["guidelines"],
    "docs.example.com/": ["guidelines", "routes"],
    "docs.example.com/other": [],
}


@pytest.mark.parametrize("site", SITES)
def test_a_path_in_a_site_narrows_it(site, project):
    for results in (ls(site=site), grep("routes", site=site).hits):
        assert sorted(result.path.stem for result in results) == SITES[site]


def test_rm_keeps_the_rest_of_a_site(project):
    (removed,) = rm([], site="docs.example.com/guide", dry_run=True, force=True)
    assert removed.path.stem == "routes"


ARGUMENTS = {
    "routes docs": ("routes", ["docs"]),
    "routes docs/flask ./docs/query/api.md": ("routes", ["docs/flask", "docs/query/api.md"]),
    "routes .": ("routes", ["."]),
    "docs": ("docs", []),
    "run tests": ("run tests", []),
    "mode read/write": ("mode read/write", []),
    "operator /": ("operator /", []),
    "GET /users/me": ("GET /users/me", []),
}


@pytest.mark.parametrize("arguments", ARGUMENTS)
def test_a_folder_of_pages_after_the_query_is_where_to_look(arguments, project):
    (project / "tests").mkdir()
    text, paths = split_off_paths(arguments.split(), None, min_words=1)
    assert (text, [path.as_posix() for path in paths or ()]) == ARGUMENTS[arguments]


def test_a_misspelt_folder_is_not_taken_for_words(project):
    with pytest.raises(BadInput, match="docs/flusk is not a folder"):
        split_off_paths(["routes", "docs/flusk"], None, min_words=1)


def test_the_command_line_takes_both_kinds_of_folder(project, pulpie):
    folders = "docs/query", "-d", "docs/flask", "-d", "docs/flask/guide"
    run = pulpie("grep", "routes", *folders, "--json", cwd=project)
    hits = map(json.loads, run.stdout.splitlines())
    assert sorted((hit["source_name"], hit["version"]) for hit in hits) == [
        ("flask", "2.3.1"),
        ("query", "5.0.0"),
    ]


def test_rm_takes_each_folder_and_site(write_page, tmp_path):
    one, two = tmp_path.resolve() / "one", tmp_path.resolve() / "two"
    pages = [write_page("a", "# A", site="a.example", into=one)]
    pages += [write_page(name, "# B", site=f"{name}.example", into=two) for name in "bc"]
    with pytest.raises(BadInput, match=r"is not from a\.example"):
        rm(pages[2], site="a.example", force=True)
    removed = rm(directory=[one, two], site=["a.example", "b.example"], force=True)
    assert ([page.path for page in removed], pages[2].exists()) == (pages[:2], True)
