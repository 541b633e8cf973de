"""File names for URLs, and the keys that identify a page."""

import random
import re
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from pulpie_cli.core.errors import BadInput
from pulpie_cli.library.names import mirror_names, standalone_names, validate_filename
from pulpie_cli.web.page_keys import normalize_url, source_key

# These names must stay stable: a change renames files in people's repositories.
NAMES = {
    "/docs/": "home.md",
    "/docs": "home.md",
    "/docs/index.html": "home.md",
    "/docs/guide/install/": "guide/install.md",
    "/docs/os.path.html": "os.path.md",
    "/docs/page.html.md": "page.md",
    "/docs/3.11": "3.11.md",
    "/docs/caf%C3%A9%20au%20lait": "café-au-lait.md",
    "/docs/cafe%CC%81": "café.md",
    "/docs/c++/std::vector": "c++/std-vector.md",
    "/docs/.git/config": "git/config.md",
    "/docs/..%2F..%2Fup": "up.md",
    "/docs/a.md/b": "a.md_/b.md",
    "/docs/aux/b": "aux_/b.md",
    "/docs/nul.api": "_nul.api.md",
    "/docs/home": "home-f703c7f4.md",
    "/docs/con": "con-70f5843a.md",
    "/docs/a/Index": "a/Index-24666b47.md",
    "/docs/AGENTS.md": "AGENTS-53b407a2.md",
    "/docs/claude": "claude-c0710bf0.md",
    "/docs/page?id=1": "page-435abb2e.md",
}


@pytest.mark.parametrize("path", NAMES)
def test_a_name_mirrors_the_path(path):
    assert mirror_names(normalize_url(f"https://example.com{path}"), "/docs/")[0] == NAMES[path]


def test_a_standalone_page_is_named_for_its_last_segment_or_its_host():
    assert standalone_names("https://example.com/a/b/")[0] == "b.md"
    assert standalone_names("https://www.example.com:8080/")[0] == "example.com_8080.md"


def test_any_url_gives_names_that_are_valid_on_every_system():
    rng = random.Random(1)
    pieces = [*'/./?*:<>|\\" ', "..", "%2e", "%2F", "%00", "%ff", "CON", "é" * 90, "\u202e", ".md"]
    for _ in range(1500):
        url = normalize_url(
            "https://example.com/" + "".join(rng.choices(pieces, k=rng.randrange(12)))
        )
        for name in mirror_names(url):
            assert len(name) <= 200 and name.isprintable(), url
            for part in PurePosixPath(name).parts:
                assert not re.search(r'^[./]|[<>:"\\|?* ()#%]|\.$', part), url
                assert len(part.encode()) <= 255 and not PureWindowsPath(part).is_reserved(), url


@pytest.mark.parametrize("filename", ["", "../a", "a/b", "a\\b", ".a", "nul", "a\n", "INDEX.md"])
def test_an_unsafe_or_reserved_filename_is_refused(filename):
    with pytest.raises(BadInput):
        validate_filename(filename)


SAME = [
    ("https://www.example.com/a/", "HTTP://Example.com:80/a/index.html#top"),
    ("https://example.com/a?x=1&y=2", "https://me:pw@example.com/a?y=2&utm_source=z&x=1&gclid=3"),
    ("https://example.com/é~(a)", "https://example.com/%c3%a9%7E%28a%29;jsessionid=1"),
]
DISTINCT = [("/a", "/A"), ("/a", "/a/"), ("/a/b", "/a%2Fb"), ("/a?x=1&x=2", "/a?x=2&x=1")]


@pytest.mark.parametrize(("one", "other"), SAME)
def test_equivalent_urls_share_a_key(one, other):
    assert source_key(one) == source_key(other)


@pytest.mark.parametrize(("one", "other"), DISTINCT)
def test_urls_that_may_be_different_pages_have_different_keys(one, other):
    assert source_key(f"https://example.com{one}") != source_key(f"https://example.com{other}")
