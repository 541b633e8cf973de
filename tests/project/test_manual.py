"""What the manual links to or names is there, and the README leads to all of it."""

import re
from urllib.parse import unquote, urlsplit

import pytest

from pulpie_cli.text.slugs import Slugger
from scripts.reference.files import ROOT
from scripts.reference.interface import read_interface
from tests.project.manual import PAGES, tokens_of

CODE = ("pulpie_cli", "mcp_adapter", "tests", "bench", "scripts", "training")
# Those of no command, or of another program.
OTHER_FLAGS = {"--help", "--version", "--every-way", "--rounds", "--list-langs", "--data-urlencode"}
KEPT_ELSEWHERE = {"score.py"}


def local_links(page):
    """The file and the fragment of each link and image."""
    for child in (child for token in tokens_of(page) for child in token.children or ()):
        address = urlsplit(child.attrs.get("href") or child.attrs.get("src") or "")
        if not address.scheme and (address.path or address.fragment):
            path = (page.parent / unquote(address.path)).resolve() if address.path else page
            yield path, unquote(address.fragment)


def anchors(page):
    tokens, slug = tokens_of(page), Slugger()
    headings = (tokens[at + 1] for at, token in enumerate(tokens) if token.type == "heading_open")
    return {slug("".join(child.content for child in heading.children)) for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_link_is_dead(page):
    dead = [
        f"{path.name}#{fragment}"
        for path, fragment in set(local_links(page))
        if not path.exists() or (fragment and fragment not in anchors(path))
    ]
    assert dead == []


def test_the_readme_lists_every_page():
    listed = {path for path, _ in local_links(ROOT / "README.md")}
    assert [page.name for page in ROOT.glob("docs/*.md") if page not in listed] == []


def mentions(pattern):
    """Each page, with each match in its inline code."""
    for page in PAGES:
        for child in (child for token in tokens_of(page) for child in token.children or ()):
            if child.type == "code_inline":
                yield from ((page.name, found) for found in re.findall(pattern, child.content))


def test_each_flag_that_is_mentioned_exists():
    options = (option for command in read_interface().commands for option in command.options)
    flags = {flag for option in options for flag in option.flags} | OTHER_FLAGS
    assert {each for each in mentions(r"(?<![\w-])--[a-z][\w-]*") if each[1] not in flags} == set()


def test_each_source_file_that_is_mentioned_exists():
    files = [file.as_posix() for folder in CODE for file in (ROOT / folder).rglob("*")]
    named = (each for each in mentions(r"^[\w/]+\.(?:py|sh)$") if each[1] not in KEPT_ELSEWHERE)
    assert {each for each in named if not any(f.endswith(f"/{each[1]}") for f in files)} == set()
