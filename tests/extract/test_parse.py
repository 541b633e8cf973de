import pytest

from pulpie_cli.errors import TooLarge
from pulpie_cli.extract.parse import parse


@pytest.mark.parametrize("tag", ["div", "span", "x-card"])
@pytest.mark.parametrize("lead", ["", "<p>a</p>" * 77])
def test_the_limit_on_nesting_is_exact(tag, lead):
    assert parse(lead + f"<{tag}><br>" * 49, max_nesting=50, name="It").body
    with pytest.raises(TooLarge, match=r"It nests .* more than 50 deep.*--max-nesting"):
        parse(lead + f"<{tag}><br>" * 50, max_nesting=50, name="It")


@pytest.mark.parametrize("tag", ["<div>", "<UL class=x><li>", "<table><td>", "<b><div>"])
def test_a_page_too_deep_to_parse_is_refused_unparsed(tag, monkeypatch):
    monkeypatch.delattr("pulpie_cli.extract.parse.LexborHTMLParser")
    with pytest.raises(TooLarge):
        parse(tag * 100_000, max_nesting=2000, name="It")


SHALLOW = {
    "omitted end tags": "<p>a<ul><li>b<li>c</ul>" * 8000,
    "an outer end tag closes inner ones": "<section><div><div></section>" * 8000,
    "tags in a script": "<script>" + "'<div>'+" * 40_000 + "</script>",
    "tags in a comment": "<!--" + "<div>" * 40_000 + "-->",
    "a list item closes what it holds": "<ul>" + "<li><div>a</li>" * 11_000 + "</ul>",
    "a cell closes what it holds": "<table>" + "<tr><td><div>a</td></tr>" * 8000 + "</table>",
}


@pytest.mark.parametrize("case", SHALLOW)
def test_a_long_shallow_page_is_accepted(case):
    assert parse(SHALLOW[case], max_nesting=2000, name="It").body
