import random

import pytest

from pulpie_cli.core.errors import TooLarge
from pulpie_cli.html.parse import parse_html, parse_page
from pulpie_cli.html.prescan import find_hazard, is_cheap_to_parse
from pulpie_cli.text.html_tags import name_set


@pytest.mark.parametrize("tag", ["div", "span", "x-card"])
@pytest.mark.parametrize("lead", ["", "<p>a</p>" * 77])
def test_the_limit_on_nesting_is_exact(tag, lead):
    assert parse_html(lead + f"<{tag}><br>" * 49, max_nesting=50, name="It").body
    with pytest.raises(TooLarge, match=r"It nests .* more than 50 deep.*--max-nesting"):
        parse_html(lead + f"<{tag}><br>" * 50, max_nesting=50, name="It")


def repeat_numbered(unit, count):
    """Repeat `unit`, with its number in place of each `#`."""
    return "".join(unit.replace("#", str(number)) for number in range(count))


DEEP = ["<div>", "<UL class=x><li>", "<table><td>", "<span>", "<x-a><p></p>", "<svg><g>", "<b><h2>"]
DEEP += ["<rt>", "<optgroup>", "<a><noscript>", "<svg><div/>", "<td><svg>"]
HAZARDS = {
    **{unit: (unit * 40_000, "deep") for unit in DEEP},
    "an end tag that closes nothing": ("<span><div></span>" * 20_000, "deep"),
    "unclosed formatting": (repeat_numbered("<b id=#>", 9000), "deep"),
    "reopened formatting": (repeat_numbered("<p><font color=#>a</p>", 3000), "formatting open"),
    "a reopened long link": (f"<p><a href={'a' * 90_000}>" + "<p>a" * 4000, "formatting open"),
    "formatting in any spelling": (
        repeat_numbered("<p><Font/id=#><font></font>", 3000),
        "formatting",
    ),
    "a reopened link of many attributes": (
        f"<p><a title='>'{repeat_numbered(' a#', 2000)}>" + "<p>a" * 4000,
        "formatting open",
    ),
    "formatting that end tags close": (
        "<span>" * 1500 + f"<b id={'a' * 500_000}>" + "</span>a" * 1500,
        "formatting open",
    ),
    "formatting of many attributes": (
        repeat_numbered(f"<b{repeat_numbered(' a#', 300)} b=#>", 200),
        "format",
    ),
    "depth after an empty comment": ("<!-->" + "<div>" * 40_000, "deep"),
    "depth after a comment in a title": ("<title><!--</title>" + "<div>" * 40_000, "deep"),
    "attributes with odd names": (f"<p{repeat_numbered('/#', 20_000)}>", "attributes"),
    "attributes of an end tag": (f"</p{repeat_numbered(' a#', 20_000)}>", "attributes"),
    "attributes spread thinly": (repeat_numbered("<p a#=1 b#=2>text</p>", 9000), "attributes"),
    "attributes": (f"<p{repeat_numbered(' a#=1', 9000)}>", "attributes"),
    "attributes that hold tags": ("<p" + repeat_numbered(" a#='<b>'", 9000) + ">", "attributes"),
    "attributes that add up": (repeat_numbered("<body a#>", 9000), "attributes"),
    "millions of elements": ("<p>a" * 2_600_000, "almost all markup"),
    "kinds of tag": (repeat_numbered("<x-#></x-#>", 90_000), "tags"),
}


@pytest.mark.parametrize("case", HAZARDS)
def test_markup_that_would_stall_the_parser_is_refused_before_parsing(case, monkeypatch):
    html, cause = HAZARDS[case]
    monkeypatch.delattr("pulpie_cli.html.parse.LexborHTMLParser")
    with pytest.raises(TooLarge, match=cause):
        parse_html(html, max_nesting=2000, name="It")


def test_a_short_page_that_parses_to_a_huge_tree_is_refused():
    with pytest.raises(TooLarge, match="formatting open"):
        parse_html(repeat_numbered("<p><font color=#>a</p>", 500), max_nesting=2000, name="It")


def test_the_prescan_never_refuses_tag_soup_that_parses_shallow():
    tags = sorted(
        name_set("div span p b a li ul td tr table h1 h2 dd dt form button option x-a pre")
    )
    generator = random.Random(0)
    for _ in range(400):
        chosen = generator.choices(generator.sample(tags, 3), k=generator.randint(1, 4))
        html = "".join(f"<{generator.choice(['', '', '/'])}{tag}>a" for tag in chosen) * 120
        if find_hazard(html, 100):
            with pytest.raises(TooLarge):
                parse_html(html, max_nesting=50, name="It")


SHALLOW = {
    "omitted end tags": "<p>a<ul><li>b<li>c</ul>" * 8000,
    "an outer end tag closes inner ones": "<section><div><div></section>" * 8000,
    "tags in a script": "<script>" + "'<div>'+" * 40_000 + "</script>",
    "tags in a comment": "<!--" + "<div>" * 40_000 + "-->",
    "a list item closes what it holds": "<ul>" + "<li><div>a</li>" * 11_000 + "</ul>",
    "a cell closes what it holds": "<table>" + "<tr><td><div>a</td></tr>" * 8000 + "</table>",
    "a paragraph closes what it holds": "<p><font size=2><span>a" * 11_000,
    "links without ends": repeat_numbered("<p><a href=#>a", 16_000),
    "self-closing shapes": "<svg>" + "<path d='M0 0'/>" * 31_000 + "</svg>",
    "options": "<select>" + "<option>a" * 31_000 + "</select>",
    "many deep but closed stacks": ("<div>" * 1000 + "a" + "</div>" * 1000) * 20,
    "ruby annotations": "<ruby>" + "<rb>a<rt>b" * 16_000,
    "tags in a frame": "<iframe>" + "<div>" * 31_000 + "</iframe>",
    "a long text is no list of attributes": "<p>" + repeat_numbered("word# ", 9000),
}


@pytest.mark.parametrize("case", SHALLOW)
def test_a_long_shallow_page_is_accepted(case):
    assert parse_html(SHALLOW[case], max_nesting=2000, name="It").body


def test_an_ordinary_page_skips_the_full_prescan():
    card = """<div class="a" data-b='{"c":#}'><a href="/#"><i class="d"></i><b>e</b></a></div>"""
    html = (
        repeat_numbered(card, 500)
        + "<script>"
        + repeat_numbered("if (a<b#) c# = d# + e#; ", 2000)
        + "</script>"
    )
    assert is_cheap_to_parse(html, html.count("<"))


def flatten(html):
    """Return the flattened HTML of a body in which `[` and `]` are the tags of a shadow root."""
    html = html.replace("[", "<template shadowrootmode=open>").replace("]", "</template>")
    return parse_page(f"<body>{html}", max_nesting=2000, name="It").body.inner_html


SHADOW_DOM_CASES = {
    "default slot": ("<x-a>[<b><slot></slot></b>]a &lt; b</x-a>", "<x-a><b>a &lt; b</b></x-a>"),
    "named slots set the order": (
        "<x-a>[<slot name=t></slot>:<slot></slot>]one<i slot=t>two</i></x-a>",
        '<x-a><i slot="t">two</i>:one</x-a>',
    ),
    "fallback": ("<x-a>[<slot>unset</slot>]</x-a>", "<x-a>unset</x-a>"),
    "a child with no slot is not shown": ("<x-a>[own]<p>child</p></x-a>", "<x-a>own</x-a>"),
    "only the first slot of a name": ("<x-a>[<slot></slot><slot></slot>]a</x-a>", "<x-a>a</x-a>"),
    "a slot passed on": (
        "<x-a>[<x-b>[(<slot></slot>)]<slot></slot></x-b>]deep</x-a>",
        "<x-a><x-b>(deep)</x-b></x-a>",
    ),
    "closed": ('<x-a><template shadowrootmode="closed">in</template></x-a>', "<x-a>in</x-a>"),
    "its styles stay inside": ("<x-a>[<style>p{display:none}</style>in]</x-a>", "<x-a>in</x-a>"),
    "an ordinary template inside": (
        "<x-a>[<template>no</template>yes]</x-a>",
        "<x-a><template>no</template>yes</x-a>",
    ),
}


@pytest.mark.parametrize("case", SHADOW_DOM_CASES)
def test_a_shadow_root_is_shown_as_in_a_browser(case):
    html, expected = SHADOW_DOM_CASES[case]
    assert flatten(html) == expected


def test_no_text_is_ever_shown_twice():
    generator = random.Random(1)
    parts = ["<x-a>[", "]", "</x-a>", "<slot>", "<slot name=n>", "</slot>", "<i slot=n>", "</i>"]
    for _ in range(300):
        html = "".join(f"{generator.choice(parts)}({n})" for n in range(25))
        shown = flatten(html)
        assert all(shown.count(f"({n})") <= 1 for n in range(25)), html
