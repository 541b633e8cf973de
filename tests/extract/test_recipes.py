"""Recipes, --select and --drop."""

import pytest

from pulpie_cli.commands.get import get
from pulpie_cli.core.document import Content
from pulpie_cli.core.errors import BadInput, EmptyPage
from pulpie_cli.extract.engines import conversion_key
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.recipes import load_recipes
from pulpie_cli.html import selectors
from tests.loopback import page

PAGE = (
    page("Queues", "<p class=ad>Buy our course today, it is on sale.</p>")
    .replace("<footer>", "<div id=notes><a href=/a>Notes</a> <i>x</i></div><footer>")
    .replace("<head>", "<head><meta name=generator content='Quill 2.1'>")
)


def convert(url="https://docs.example.com/", **options):
    return get(Content(PAGE.encode()), url=url, extract=ExtractOptions(**options))


@pytest.fixture
def recipe(home):
    def write(text, name="mine", encoding="utf-8"):
        (home / "recipes").mkdir(exist_ok=True)
        (home / "recipes" / f"{name}.yaml").write_text(text, encoding)

    return write


@pytest.mark.parametrize("condition", ["hosts: [Example.com]", "generator: quill", "detect: p.ad"])
def test_a_recipe_names_the_content(recipe, condition):
    recipe(f"{condition}\ncontent: [.absent, 'h1, #notes']\ndrop: i")
    result = convert()
    assert result.markdown == "# Queues\n\n[Notes](https://docs.example.com/a)\n"
    assert result.metadata["recipe"] == "mine"


def test_a_recipe_with_no_content_leaves_the_rest_to_the_engine(recipe):
    recipe("hosts: example.com\ndrop: .ad")
    markdown = convert().markdown
    assert "worth reading" in markdown
    assert "Buy our course" not in markdown
    assert "All rights reserved" not in markdown


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("hosts: ample.com\ncontent: '#notes'", {}),
        ("hosts: example.com\ncontent: '#absent'", {}),
        ("hosts: example.com\ncontent: '#notes'", {"no_recipes": True}),
    ],
)
def test_a_recipe_that_does_not_match_is_not_used(recipe, text, options):
    recipe(text)
    result = convert(**options)
    assert "worth reading" in result.markdown
    assert "recipe" not in result.metadata


def test_a_host_in_a_recipe_is_the_pages_own_not_its_base(recipe):
    recipe("hosts: example.com\ncontent: '#notes'")
    html = PAGE.replace("<head>", "<head><base href='https://cdn.example.org/'>")
    assert get(Content(html.encode()), url="https://example.com/").metadata["recipe"] == "mine"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recipe_saved_on_windows_works(recipe, encoding):
    recipe("hosts: example.com\r\ncontent: h1\r\n", encoding=encoding)
    assert convert().markdown == "# Queues\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hosts: a\nkeep: main", "unknown key 'keep'"),
        ("hosts: a\ncontent: #main", "Put each value in quotes"),
        ("hosts: a\ndrop: 'a >'", "not a CSS selector"),
        ("content: main", "applies to no page"),
        ("hosts: [a\ncontent: b", "line 2"),
        ("just words", "is not a recipe"),
    ],
)
def test_an_invalid_recipe_is_reported_with_its_file(recipe, text, message):
    recipe(text)
    with pytest.raises(BadInput, match=message) as caught:
        convert()
    assert "mine.yaml" in str(caught.value)


def test_a_users_recipe_replaces_the_one_of_its_name(recipe):
    before = conversion_key(ExtractOptions())
    recipe("hosts: example.com", name="sphinx")
    assert [each.hosts for each in load_recipes() if each.name == "sphinx"] == [("example.com",)]
    assert conversion_key(ExtractOptions()) != before


def test_a_mark_in_the_head_outranks_one_in_the_body_but_not_a_users_recipe(recipe):
    html = (
        '<link rel="stylesheet" href="_static/site.css"><div class="body" role="main"><h1>API</h1>'
        '<div class="redoc-wrap"><p class="api-content">Requests.</p></div></div>'
    )
    assert get(Content(html.encode())).metadata["recipe"] == "sphinx"
    recipe("detect: .redoc-wrap\ncontent: p")
    assert get(Content(html.encode())).metadata["recipe"] == "mine"


def test_bundled_recipes_are_valid_and_name_no_host():
    assert load_recipes()
    for each in load_recipes():
        selectors.validate(each.detect + each.content + each.drop, each.name)
        assert each.hosts == ()


def test_rspress_leaves_out_the_outline_and_the_footer():
    html = (
        '<meta name="generator" content="Rspress v1.47.2"><div class="rspress-doc-container">'
        '<div>ON THIS PAGE</div><div class="rspress-doc"><h1>API</h1><p>Short.</p></div>'
        '<div class="rspress-doc-footer">Last Updated</div></div>'
    )
    result = get(Content(html.encode()))
    assert (result.markdown, result.metadata["recipe"]) == ("# API\n\nShort.\n", "rspress")


def test_dropping_the_body_and_what_it_holds_leaves_nothing():
    with pytest.raises(EmptyPage):
        convert(drop=("body", "p", "a"))


def test_select_and_drop():
    assert convert(select=("h1", "#notes"), drop=("a",)).markdown == "# Queues\n\n*x*\n"
    assert "Buy our course" not in convert(drop=".ad").markdown


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"select": "#absent"}, "matches nothing"),
        ({"select": "a["}, "in --select is not a CSS selector"),
        ({"drop": ""}, "in --drop is not a CSS selector"),
        ({"precision": True, "recall": True}, "only one"),
        ({"engine": "magic"}, "auto, builtin, pulpie"),
    ],
)
def test_an_invalid_option_is_reported(options, message):
    with pytest.raises(BadInput, match=message):
        convert(**options)


def test_an_inner_page_of_hugo_book_needs_no_generator_tag():
    html = """<main><aside class="book-menu">Menu</aside><div class="book-page">
        <article class="markdown"><h1>Queues</h1><p>Text.</p></article><footer>Edit</footer>"""
    result = get(Content(html.encode()))
    assert (result.metadata["recipe"], result.markdown) == ("hugo-book", "# Queues\n\nText.\n")


KEPT_BY_RECIPES = {
    "javadoc": "<main><h1>A</h1><div class=inherited-list>{}</div></main>",
    "haddock": "<div id=content><div id=module-header><table class=info><tr><td>{}</table>",
    "docbook": "<div class=set><h1>A</h1><p>{}</p></div>",
}


@pytest.mark.parametrize("name", KEPT_BY_RECIPES)
def test_a_bundled_recipe_keeps_what_the_page_says(name):
    generator = {"docbook": "DocBook XSL"}.get(name, name)
    body = KEPT_BY_RECIPES[name].format("Worth knowing")
    result = get(Content(f"<html><meta name=generator content='{generator}'>{body}".encode()))
    assert result.metadata["recipe"] == name
    assert "Worth knowing" in result.markdown


def test_a_title_that_links_to_its_own_page_is_plain():
    html = b"<html><h1><a href='intro.html'>Intro</a></h1><p>Some words.</p>"
    result = get(Content(html), url="https://docs.example.com/intro.html")
    assert result.markdown == "# Intro\n\nSome words.\n"
