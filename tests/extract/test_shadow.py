import random

import pytest

from pulpie_cli.html.shadow import parse_page


def flat(html):
    """`[` and `]` stand for the tags of a shadow root."""
    html = html.replace("[", "<template shadowrootmode=open>").replace("]", "</template>")
    return parse_page(f"<body>{html}", max_nesting=2000, name="It").body.inner_html


CASES = {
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


@pytest.mark.parametrize("case", CASES)
def test_a_shadow_root_is_shown_as_in_a_browser(case):
    html, expected = CASES[case]
    assert flat(html) == expected


def test_no_text_is_ever_shown_twice():
    chance = random.Random(1)
    parts = ["<x-a>[", "]", "</x-a>", "<slot>", "<slot name=n>", "</slot>", "<i slot=n>", "</i>"]
    for _ in range(300):
        html = "".join(f"{chance.choice(parts)}({n})" for n in range(25))
        shown = flat(html)
        assert all(shown.count(f"({n})") <= 1 for n in range(25)), html
