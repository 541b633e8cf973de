"""Choosing the folder of a manual, in layouts that real projects have."""

import pytest

from pulpie_cli.core.tree import FileTree
from pulpie_cli.sources.manual_root import find_built_root, find_manual_root


def make_tree(listing: str, text: str = "Text") -> FileTree:
    """Make a tree of these files. A name that ends in a slash is a folder of three pages."""
    paths = [
        f"{name}{page}"
        for name in listing.split()
        for page in (("index.md", "a.md", "b.md") if name.endswith("/") else ("",))
    ]
    return FileTree.from_texts(dict.fromkeys(paths, text))


ROOTS = {
    "plain": ("README.md docs/", "docs"),
    "Sphinx with .txt": ("docs/conf.py docs/index.txt docs/a.txt", "docs"),
    "Sphinx below a language": ("doc/en/conf.py doc/en/index.rst doc/en/a.rst", "doc/en"),
    "capitalized": ("Doc/a.rst Doc/b.rst", "Doc"),
    "in the build": ("dist/docs/ dist/compiled/x/docs/", "dist/docs"),
    "in the package": ("src/my_pkg/docs/", "src/my_pkg/docs"),
    "wrapped": ("docs/README.md docs/source/", "docs/source"),
    "a site's content": ("docs/README.md docs/src/content/docs/", "docs/src/content/docs"),
    "a site beside its blog": ("www/blog/ www/docs/ www/versioned_docs/v1/", "www/docs"),
    "beside a tutorial app": ("site/docs/ site/tutorial/a/ site/tutorial/b/", "site/docs"),
    "beside a translation": ("doc/conf.py doc/ doc.es/conf.py doc.es/ doc.es/more/", "doc"),
    "a docs package": ("packages/docs/content/ packages/docs-v3/", "packages/docs/content"),
    "English of several": ("docs/de/docs/ docs/de/docs/x/ docs/en/docs/", "docs/en/docs"),
    "English of several sites": (
        "docs/de/mkdocs.yml docs/de/docs/ docs/de/docs/x/ docs/en/mkdocs.yml docs/en/docs/",
        "docs/en/docs",
    ),
    "a section is no wrapper": ("docs/ docs/pages/", "docs"),
    "the larger of two": ("docs/a.md docs/b.md documentation/docs/", "documentation/docs"),
    "a site at the top": (".vitepress/config.ts index.md guide/", ""),
    "a vendored project": ("vendored-meson/meson/docs/ vendored-meson/meson/mkdocs.yml", None),
    "a bundled library": ("src/zlib/doc/ third_party/docs/ node_modules/x/docs/", None),
    "a sibling package": ("packages/other/docs/ packages/other/mkdocs.yml", None),
    "a test fixture": ("tests/mkdocs.yml tests/docs/ docs/tests/mkdocs.yml", None),
    "an example": ("examples/docs/ examples/site/.vitepress/config.ts examples/site/", None),
    "a stub": ("mkdocs.yml docs/index.md docs/changelog.md docs/contributing.md", None),
    "only requirements": ("docs/requirements.txt docs/notes.txt docs/README.md", None),
}


@pytest.mark.parametrize("case", ROOTS)
def test_the_projects_own_manual_is_chosen(case: str) -> None:
    listing, expected = ROOTS[case]
    assert find_manual_root(make_tree(listing), "my-pkg") == expected


def test_one_long_page_is_a_manual() -> None:
    assert find_manual_root(make_tree("doc/index.rst", "Text. " * 500)) == "doc"


def test_a_packages_own_folder_comes_first() -> None:
    tree = make_tree("docs/ docs/more/ libs/a/docs/ libs/b/README.md")
    assert find_manual_root(tree, "a", "libs/a") == "libs/a/docs"
    assert find_manual_root(tree, "b", "libs/b") == "docs"


PAGE = "<!doctype html><title>Docs</title><body>{{ code }}"
BUILT = {
    "beside its sources": ("doc/index.html doc/a.html doc/b.html doc/build/", PAGE, "doc"),
    "below them": ("doc/ doc/html/index.html doc/html/a.html doc/html/b.html", PAGE, "doc/html"),
    "templates": ("docs/index.html docs/a.html docs/b.html", "<title>{{ title }}</title>", None),
    "one page of an app": ("docs/index.html", PAGE, None),
    "a small part": ("docs/ docs/a/ docs/b/ docs/index.html docs/a.html docs/b.html", PAGE, None),
}


@pytest.mark.parametrize("case", BUILT)
def test_built_html_is_found(case: str) -> None:
    listing, text, expected = BUILT[case]
    tree = make_tree(listing, text)
    assert find_built_root(tree, "", find_manual_root(tree)) == expected
