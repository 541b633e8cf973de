"""Parsing and writing the frontmatter of saved files."""

import random

import pytest
import yaml

from pulpie_cli.library.frontmatter import format_frontmatter
from pulpie_cli.text.frontmatter import parse_frontmatter

FILES = {
    "none": ("# A\n", ({}, "# A\n", 1)),
    "ours": ('---\ntitle: "A: b"\n---\n\n# A\n', ({"title": "A: b"}, "# A\n", 5)),
    "from Windows": ("\ufeff---\r\ntitle: A\r\n---\r\n# A\r\n", ({"title": "A"}, "# A\n", 4)),
    "lists and dates": ("---\ntags: [a]\nv: 1.10\n---\nx", ({"v": "1.10"}, "x", 5)),
    "not quite YAML": ("---\ntitle: A: b\n---\nx", ({"title": "A: b"}, "x", 4)),
    "two rules": ("---\nJust text.\n---\nx", ({}, "---\nJust text.\n---\nx", 1)),
    "never closed": ("---\ntitle: A\n", ({}, "---\ntitle: A\n", 1)),
}


@pytest.mark.parametrize("case", FILES)
def test_frontmatter_is_split_from_the_body(case):
    text, expected = FILES[case]
    assert parse_frontmatter(text) == expected


def test_any_title_round_trips_here_and_in_pyyaml():
    rng = random.Random(1)
    pieces = [*"\"'\\:#{}\n\t é漢😀\u2028\x85\ufeff", "---", "no", "\n---\n"]
    for _ in range(300):
        fields = {"title": "".join(rng.choices(pieces, k=rng.randrange(8)))}
        text = format_frontmatter(fields, "body\n")
        assert parse_frontmatter(text) == (fields, "body\n", 5)
        assert yaml.safe_load(text.split("\n")[1]) == fields


def test_a_users_own_keys_survive_an_update():
    old = "---\n'title': Old\n  and long\ntags:\n- a\ntitle-fr: 1\n---\nold"
    new = '---\ntitle: "New"\ntags:\n- a\ntitle-fr: 1\n---\n\nnew'
    assert format_frontmatter({"title": "New"}, "new", replacing=old) == new
