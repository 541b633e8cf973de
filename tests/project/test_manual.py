"""The manual's links, flags, files and code names exist, and the README links to every page."""

import re
from urllib.parse import unquote, urlsplit

import pytest

from pulpie_cli.text.slugs import Slugger
from scripts.reference.command_line import read_command_line
from scripts.reference.files import ROOT
from tests.project.manual import PAGES, tokens_of

SOURCE_FOLDERS = ("pulpie_cli", "mcp_adapter", "tests", "bench", "scripts", "training")
# Flags that belong to no command, or to another program.
OTHER_FLAGS = {"--help", "--version", "--every-way", "--rounds", "--list-langs", "--data-urlencode"}
# A variable, a builtin, and a class of the guide's own example.
NAMES_FROM_ELSEWHERE = {"PULPIE_HOME", "set", "Count"}


def local_links(page):
    """Yield the file and the fragment of each link and image."""
    for child in (child for token in tokens_of(page) for child in token.children or ()):
        address = urlsplit(child.attrs.get("href") or child.attrs.get("src") or "")
        if not address.scheme and (address.path or address.fragment):
            path = (page.parent / unquote(address.path)).resolve() if address.path else page
            yield path, unquote(address.fragment)


def anchors(page):
    tokens, slug = tokens_of(page), Slugger()
    headings = (
        tokens[index + 1] for index, token in enumerate(tokens) if token.type == "heading_open"
    )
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
    """Yield each match in the manual's inline code, with its page's name."""
    for page in PAGES:
        for child in (child for token in tokens_of(page) for child in token.children or ()):
            if child.type == "code_inline":
                yield from ((page.name, match) for match in re.findall(pattern, child.content))


def test_each_flag_that_is_mentioned_exists():
    options = (option for command in read_command_line().commands for option in command.options)
    flags = {flag for option in options for flag in option.flags} | OTHER_FLAGS
    assert {
        mention for mention in mentions(r"(?<![\w-])--[a-z][\w-]*") if mention[1] not in flags
    } == set()


def test_each_source_file_that_is_mentioned_exists():
    files = [file.as_posix() for folder in SOURCE_FOLDERS for file in (ROOT / folder).rglob("*")]
    named = mentions(r"^[\w/]+\.(?:py|sh)$")
    assert {
        mention for mention in named if not any(f.endswith(f"/{mention[1]}") for f in files)
    } == set()


def test_each_code_name_in_the_contributing_guide_is_defined():
    files = (file for folder in SOURCE_FOLDERS for file in (ROOT / folder).rglob("*.py"))
    code = "\n".join(file.read_text("utf-8") for file in files)
    defined = set(re.findall(r"^(?:def |class )?(\w+)(?:[(:]| =)", code, re.MULTILINE))
    # A function is written with its parentheses. Any other name starts with a capital.
    names = {
        name for page, name in mentions(r"^(\w+(?=\(\)$)|_?[A-Z]\w+$)") if page == "CONTRIBUTING.md"
    }
    assert names - defined == NAMES_FROM_ELSEWHERE
