"""Which pages a Markdown manual has, their order, and the links between them."""

import pytest

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.manuals import markdown
from pulpie_cli.readers.manuals.page import ManualSources
from pulpie_cli.readers.manuals.registry import build_manual, build_readme


def make_tree(names, files):
    """Return a tree with `files`, and a line of text in each of the space-separated `names`."""
    return FileTree.from_texts({**dict.fromkeys(names.split(), "Text.\n"), **files})


def build(names, files, root="docs", package="shop", version="2.1.0"):
    sources = ManualSources(make_tree(names, files), root, package, version)
    return {page.path: page for page in build_manual(sources)}


def front(fields):
    return f"---\n{fields}\n---\nText.\n"


ROOTS = {
    "MkDocs": ("manual/a.md", {"mkdocs.yml": "docs_dir: manual"}, ["manual"]),
    "a broken mkdocs.yml": ("docs/a.md", {"mkdocs.yml": "a: [b"}, ["docs"]),
    "Zensical": ("m/a.md", {"zensical.toml": '[project]\ndocs_dir = "m"'}, ["m"]),
    "a folder outside the tree": ("a.md", {"mkdocs.yml": "docs_dir: ../.."}, []),
    "languages": (
        "d/en/docs/a.md d/en/mkdocs.yml d/de/docs/a.md d/de/mkdocs.yml",
        {},
        ["d/en/docs"],
    ),
    "VitePress": ("src/a.md", {".vitepress/config.mts": "{ srcDir: 'src' }"}, ["src"]),
    "Docusaurus": ("docs/a.md website/docusaurus.config.ts", {}, ["docs"]),
    "Starlight": ("www/src/content/docs/a.mdx www/astro.config.mjs", {}, ["www/src/content/docs"]),
    "Fumadocs": ("content/docs/a.mdx source.config.ts", {}, ["content/docs"]),
    "Eleventy": ("docs/in/a.md", {"docs/.eleventy.js": 'dir: { input: "in" }'}, ["docs/in"]),
    "a test's site": ("tests/a/docs/a.md tests/a/mkdocs.yml", {}, []),
    "other JSON": ("a.md", {"docs.json": "{}"}, []),
}


@pytest.mark.parametrize("case", ROOTS)
def test_a_configuration_marks_its_manual(case):
    names, files, expected = ROOTS[case]
    assert markdown.find_roots(make_tree(names, files)) == expected


ABC = "docs/a.md docs/b.md docs/c.md"
PAGES = {
    "nav": (
        f"{ABC} docs/index.md",
        {
            "mkdocs.yml": "INHERIT: base.yml\na: !!python/name:os.system\nb: !ENV [CI, false]",
            "base.yml": "nav:\n- C: c.md\n- Part:\n  - a.md\n  - https://a.io",
        },
        "index.md c.md a.md b.md",
    ),
    "exclude_docs": (
        f"{ABC} docs/x/d.md",
        {"mkdocs.yml": "exclude_docs: |\n  b.md\n  /x/"},
        "a.md c.md",
    ),
    "a sidebar of VitePress": (
        "docs/api/a.md docs/guide/b.md docs/guide/c.md docs/guide/index.md docs/todo.md",
        {
            "docs/.vitepress/config.ts": "srcExclude: ['todo.md'], nav: [{link: '/api/a'}],"
            "sidebar: {"
            "'/api/': [{link: '/api/a'}], "
            "'/guide/': {base: '/guide/', items: [{link: 'c'}, {link: 'b'}]}}"
        },
        "guide/index.md guide/c.md guide/b.md api/a.md",
    ),
    "sidebars of Docusaurus": (
        "docs/a.md docs/_part.mdx web/docusaurus.config.js",
        {
            "docs/B.mdx": front("id: second"),
            "web/sidebars.js": "{docs: [{label: 'a'}, 'second', 'a']}",
        },
        "B.md a.md",
    ),
    "positions": (
        "docs/x/c.md docs/d.md",
        {
            "docs/a.md": front("sidebar_position: 3"),
            "docs/b.md": front("sidebar:\n  order: 1"),
            "docs/x/_category_.json": '{"position": 2}',
        },
        "b.md x/c.md a.md d.md",
    ),
    "a folder's menu": (
        ABC,
        {"docs/meta.json": '{"pages": ["c", "---A---", "b"]}'},
        "c.md b.md a.md",
    ),
    "an index page's links": (
        ABC,
        {"docs/README.md": "[b](./b.md) [a](a)"},
        "README.md b.md a.md c.md",
    ),
    "numbers": (
        "docs/10-a.md docs/2-x/01-b.mdx docs/2024-01-02.md",
        {},
        "x/b.md a.md 2024-01-02.md",
    ),
    "names that collide": ("docs/1-a.md docs/a.md docs/a.mdx", {}, "1-a.md a.md a.mdx.md"),
    "what is no page": (
        "docs/a.md docs/blog/b.md docs/.c/d.md docs/tests/fixtures/e.md docs/AGENTS.md docs/404.md",
        {"docs/empty.md": "---\ntitle: Redirect\n---\n<Widget />"},
        "a.md",
    ),
    "a draft": ("docs/a.md mkdocs.yml", {"docs/b.md": front("draft: true")}, "a.md"),
    "an included file": ("docs/b.md", {"docs/a.md": "<!--@include: ./b.md-->"}, "a.md"),
    "folders of languages": ("docs/en/a.md docs/de/a.md docs/zh-CN/b.md", {}, "a.md"),
    "a translation": ("docs/a.md docs/ja/a.md docs/a.fr.md docs/it/desk.md", {}, "a.md it/desk.md"),
    "folders of versions": ("docs/1x/a.md docs/2x/a.md docs/2x/b.md", {}, "a.md b.md"),
    "guides for versions": ("docs/v1/to-1.md docs/v2/to-2.md", {}, "v1/to-1.md v2/to-2.md"),
    "versioned_docs": (
        "docusaurus.config.js docs/next.md versioned_docs/version-2.1/a.md "
        "versioned_docs/version-1.0/b.md",
        {},
        "a.md",
    ),
    "frameworks": ("docs/framework/shop/a.md docs/framework/vue/a.md", {}, "framework/shop/a.md"),
    "loose reST": ("docs/a.md docs/b.rst docs/c.rst", {}, "b.md c.md a.md"),
    "Sphinx": ("docs/conf.py docs/index.rst", {}, "index.md"),
    "a changelog": ("docs/a.md", {"CHANGELOG.md": "## 2.1.0"}, "a.md changelog.md"),
    "a changelog beside Sphinx": (
        "docs/conf.py docs/index.rst",
        {"NEWS": "2.1.0"},
        "index.md changelog.md",
    ),
    "a changelog that the manual has": (
        "mkdocs.yml",
        {"CHANGELOG.md": "## 2.1.0", "docs/release-notes.md": '# Notes\n--8<-- "CHANGELOG.md"'},
        "release-notes.md",
    ),
    "a page that only links to the changelog": (
        "docs/changelog.md",
        {"packages/shop/CHANGELOG.md": "## 2.1.0"},
        "changelog.md full-changelog.md",
    ),
}


@pytest.mark.parametrize("case", PAGES)
def test_the_pages_come_in_the_manuals_order(case):
    names, files, expected = PAGES[case]
    assert list(build(names, files)) == expected.split()


def test_a_folder_with_a_configuration_stands_for_its_manual():
    assert list(build("mkdocs.yml README.md docs/a.md", {}, root="")) == ["a.md"]


TITLES = {
    "a heading": (front("title: Menu") + "\n# Own", "Own"),
    "frontmatter": (front('title: "`a`: <b>"') + "\n## Part", "a: <b>"),
    "TOML frontmatter": ('+++\ntitle = "Hugo"\n+++\nText.', "Hugo"),
    "the navigation": ("Text.", "Listed"),
}


@pytest.mark.parametrize("case", TITLES)
def test_a_page_has_one_title(case):
    text, title = TITLES[case]
    page = build("", {"docs/a.md": text, "mkdocs.yml": "nav: [Listed: a.md]"})["a.md"]
    assert (page.title, f"\n{page.markdown}".count("\n# ")) == (title, 1)


LINKED = {
    "docs/.vitepress/config.ts": "sitemap: {\n  hostname: 'https://shop.io',\n}",
    "docs/index.md": "Home.",
    "docs/guide/index.md": "Guide.",
    "docs/guide/set up.md": "## a.b_c\n\nA\n\n## Part\n\nB\n\n## Part\n\nC",
    "docs/api/cart.md": front("slug: /basket"),
    "docs/public/logo.png": "",
}
LINKS = {
    "[a](../api/cart.md)": "[a](../api/cart.md)",
    "[a](../api/cart.html?b=c)": "[a](../api/cart.md)",
    "[a](../../api/cart/)": "[a](../api/cart.md)",
    "[a](/api/cart)": "[a](../api/cart.md)",
    "[a](/docs/latest/api/cart/)": "[a](../api/cart.md)",
    "[a](/basket)": "[a](../api/cart.md)",
    "[a](cart)": "[a](../api/cart.md)",
    "[a](https://shop.io/api/cart)": "[a](../api/cart.md)",
    "[a](/)": "[a](../index.md)",
    "[a](./)": "[a](index.md)",
    "[a](set%20up#a-b-c)": "[a](set%20up.md#ab_c)",
    "[a](<set up.md#part_1>)": "[a](set%20up.md#part-1)",
    "[a](set%20up.md#gone)": "[a](set%20up.md)",
    "[a](#gone)": "[a](page.md)",
    "[a](/blog/cart)": "[a](https://shop.io/blog/cart)",
    "[a](../../LICENSE.md)": "a",
    "[a][b]\n\n[b]: /guide/": "[a](index.md)",
    '<a href="/guide/">a</a>': "[a](index.md)",
    "![a](/logo.png)": "![a](../public/logo.png)",
    "![a](./b.png)": "![a](b.png)",
}


@pytest.mark.parametrize("link", LINKS)
def test_a_link_leads_to_a_file_of_the_manual(link):
    page = build("", {**LINKED, "docs/guide/page.md": link})["guide/page.md"]
    assert page.markdown == f"# Page\n\n{LINKS[link]}\n"


def test_the_base_of_a_sites_links_is_learned_from_them():
    links = "[a](/shop-2/a) [b](/shop-2/b) [c](/shop-2/c) [x](/other/a)"
    page = build(ABC, {"docs/d.md": links})["d.md"]
    assert page.markdown == "# D\n\n[a](a.md) [b](b.md) [c](c.md) x\n"


def test_an_empty_index_lists_its_folder():
    pages = build("docs/x/01-b.md docs/x/02-a.md", {"docs/x/index.md": "---\ntitle: X\n---\n"})
    assert pages["x/index.md"].markdown == "# X\n\n- [B](b.md)\n- [A](a.md)\n"


def test_a_page_takes_its_text_from_the_one_that_it_names():
    files = {
        "docs/app/a.mdx": "<AppOnly>\nApp.\n</AppOnly>\n<PagesOnly>\nPages.\n</PagesOnly>",
        "docs/pages/a.mdx": "---\nsource: app/a\n---\n{/* Generated. */}\n",
        "docs/react.md": "---\nid: a\n---\nUse use(React).\n\n"
        "[//]: # 'One'\n\nOld.\n\n[//]: # 'One'\n\nEnd.",
        "docs/vue.md": "---\nref: docs/react.md\nreplace: {'use[(]React': 'get(Vue'}\n---\n"
        "[//]: # 'One'\n\nNew.\n\n[//]: # 'One'\n",
    }
    pages = {path: page.markdown for path, page in build("", files).items()}
    assert (pages["app/a.md"], pages["pages/a.md"]) == ("# A\n\nApp.\n", "# A\n\nPages.\n")
    assert pages["vue.md"] == "# Vue\n\nUse get(Vue).\n\nNew.\n\nEnd.\n"
    assert "Old." in pages["react.md"]


def test_files_from_windows_give_the_same_pages():
    files = {
        "mkdocs.yml": "nav:\n- B: b.md\n",
        "docs/a.md": '---\ntitle: Café\n---\n!!! note\n\n\t--8<-- "part.txt"\n',
        "docs/b.md": "/// tip\nText.\n///\n",
        "part.txt": "Text.\n",
    }
    changed = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}
    assert list(build("", changed).values()) == list(build("", files).values())


READMES = {
    "README.md": (
        '<h1 align="center">Shop</h1>\n\n[a](#use) [b](LICENSE)\n\n## Use',
        "# Shop\n\n[a](#use) b\n\n## Use\n",
    ),
    "README.rst": ("Shop\n====\n\n``a``\n", "# Shop\n\n`a`\n"),
    "README.txt": ("Shop\n====\n\n.. note:: A\n", "# Shop\n\n> **Note**\n>\n> A\n"),
    "readme": ("Use *\n   it <so>\n", "# shop\n\n```\nUse *\n   it <so>\n```\n"),
    "readme.markdown": ("", "# shop\n"),
}


@pytest.mark.parametrize("name", READMES)
def test_a_readme_is_built_in_its_own_markup(name):
    text, expected = READMES[name]
    page = build_readme(ManualSources(make_tree("LICENSE", {name: text}), package="shop"), name)
    assert (page.path, page.markdown) == ("readme.md", expected)
