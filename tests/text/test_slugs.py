"""Heading slugs."""

import pytest

from pulpie_cli.text.slugs import Slugger, slug

SLUGS = {
    "Hello, World!": "hello-world",
    "asyncio.Queue.join()": "asyncioqueuejoin",
    "a  — b": "a---b",
    "snake_case": "snake_case",
    "Überblick 概要": "überblick-概要",
    "हिन्दी": "हिन्दी",
}


@pytest.mark.parametrize("text", SLUGS)
def test_a_slug_matches_githubs(text):
    assert slug(text) == SLUGS[text]


def test_repeats_are_numbered_around_names_that_are_taken():
    assert list(map(Slugger(), ["A", "A 1", "A", "A", "A 1"])) == [
        "a",
        "a-1",
        "a-2",
        "a-3",
        "a-1-1",
    ]
