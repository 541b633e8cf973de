"""Extract what ranking needs from a passage: its terms in each field, and its kind of text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from pulpie_cli.search.inflection import inflection_terms
from pulpie_cli.search.passages import Passage
from pulpie_cli.search.terms import SENTENCE_SEPARATOR, tokenize
from pulpie_cli.text.fences import FENCE_LINE, fenced_blocks
from pulpie_cli.text.layout import Layout

LINK = re.compile(
    r"\[(?<!\\\[)((?:[^\[\]\\\n]++|\\.|\[[^\[\]\n]*+\])*+)\]"
    r"\((<[^<>\n]*+>|(?:[^\s()]++|\([^\s()]*+\))*+)(?: \"[^\"\n]*+\")?\)"
)
"""An inline Markdown link. The groups are its text and its destination."""

# Each of these starts with a plain character, which is found far faster than a line's start.
_HEADING_OR_FENCE_LINE = re.compile(rf"\n(?:#{{1,6}} .*|{FENCE_LINE.pattern})", re.MULTILINE)
_TAG = re.compile(r"</?(?:a|sub|sup)\b[^<>\n]*>")
_ESCAPE = re.compile(r"\\(?=[_*<>\[\]|#&~])")
# Bold type or code that starts a paragraph, a list item or a table row.
_DEFINED_NAME = re.compile(
    r"\n[ >]*(?:[-|] )?(?:\*\*((?:[^*\n]|(?<=\\)\n|\*(?!\*)){1,160}+)\*\*|((?:`[^`\n]+`,? ?)+))"
)
_PARAMETERS_OR_NUMBERING = re.compile(r"(?<=\w)\(.*|^(?:[A-Z]?[\d.]*\.|\d+(?:\.\d+)+)\s")

# A version or a date, but not the number of a numbered heading: "8.14. JSON Types".
_RELEASE = re.compile(r"(?:[\s(\[]v?|^v)\d+\.\d|^\d+\.\d+[\w.-]*(?:$| +[-(–—])|\d{4}-\d\d-\d\d")
_CHANGE_WORD = re.compile(
    r"\b(?:add(?:ed|s)?|fix(?:ed|es)?|removed?|improved?|deprecated|now|new|no longer)\b"
)
_MIN_CHANGE_WORD_SHARE = 0.01
_MIN_RELEASE_HEADING_SHARE = 0.1

_LEAD_CHARS = 160
_AVERAGE_BODY_TERMS = 120


class PassageFeatures(NamedTuple):
    """The fields that a passage is ranked by. Each string holds terms from `tokenize`."""

    name: str
    """Its own heading, without any parameters."""
    context: str
    """The page's title and the headings above."""
    definitions: str
    """The names that it defines."""
    body: str
    inlink_text: str
    """The text of the links that lead to it."""
    inlinks: int
    """How many links from the folder's pages lead to it."""
    link_density: float
    """The share of its text that is links: high in an index or a table of contents."""
    code_density: float
    """The share of its text that is in code blocks."""
    is_release_notes: bool

    @property
    def lead(self) -> str:
        """The start of its body, which in a definition is the summary."""
        return self.body[:_LEAD_CHARS]

    @property
    def sentences(self) -> list[str]:
        return self.body.split(SENTENCE_SEPARATOR)

    @property
    def relative_length(self) -> float:
        """The length of its body, where that of an average passage is 1."""
        return self.body.count(" ") / _AVERAGE_BODY_TERMS


class PageTraits(NamedTuple):
    """What the passages of one page have in common."""

    title: str = ""
    names: tuple[str, ...] = ()
    """What else it goes by: its file's name, its tags and its aliases."""
    language: str = ""
    is_release_notes: bool = False


def extract_features(passage: Passage, page: PageTraits) -> PassageFeatures:
    """Return a passage's features, except its inlinks, which only the index knows."""
    text = strip_markup(passage.text)
    own_headings = tuple(heading.text for heading in passage.headings)
    parameters = [heading.partition("(")[2] for heading in own_headings]
    definitions = [
        bold.replace("\\\n", "\n\n") or code.partition("(")[0]
        for bold, code in _DEFINED_NAME.findall(f"\n{text}")
    ]
    definitions += page.names if passage.is_first else ()
    parents = (page.title, *(parent.text for parent in passage.parents))
    size = len(text.strip()) or 1
    link_chars = sum(len(label) for label, _ in find_links(passage.text))
    blocks = fenced_blocks(passage.text) if _may_have_fence(passage.text) else ()
    code_chars = sum(block.end - block.start for block in blocks)
    return PassageFeatures(
        name=_tokenize_headings(own_headings, (), page.language),
        context=_tokenize_headings(parents, page.names, page.language),
        definitions=tokenize_texts(definitions, page.language),
        body=tokenize_texts([text.strip(), *parameters], page.language),
        inlink_text="",
        inlinks=0,
        link_density=min(1.0, link_chars / size),
        code_density=min(1.0, code_chars / size),
        is_release_notes=page.is_release_notes,
    )


def tokenize_texts(texts: Sequence[str], language: str = "") -> str:
    """Return the terms of several texts, as those of so many sentences."""
    text = "\n\n".join(texts)
    return tokenize(text) + inflection_terms(text, language)


@lru_cache(maxsize=16)  # Neighbouring passages have the same context.
def _tokenize_headings(headings: tuple[str, ...], names: tuple[str, ...], language: str) -> str:
    bare = [_PARAMETERS_OR_NUMBERING.sub("", heading) for heading in headings]
    return tokenize_texts(list(dict.fromkeys([*bare, *names])), language)


def find_links(markdown: str) -> list[tuple[str, str]]:
    """Return the text and the destination of each inline link."""
    return LINK.findall(markdown) if "](" in markdown else []


def _may_have_fence(markdown: str) -> bool:
    return "```" in markdown or "~~~" in markdown


def strip_markup(markdown: str) -> str:
    """Remove link destinations, headings, fence lines, tags and escapes, without a parser."""
    text = LINK.sub(itemgetter(1), markdown) if "](" in markdown else markdown
    text = _HEADING_OR_FENCE_LINE.sub("\n", f"\n{text}")[1:]
    return _ESCAPE.sub("", _TAG.sub("", text)).replace("<br>", " ")


def looks_like_release_notes(layout: Layout, title: str) -> bool:
    """Return whether the title or many headings name a release, and the text lists changes."""
    releases = sum(bool(_RELEASE.search(heading.text)) for heading in layout.headings)
    if not _RELEASE.search(title) and releases <= _MIN_RELEASE_HEADING_SHARE * len(layout.headings):
        return False
    text = layout.markdown.lower()
    return len(_CHANGE_WORD.findall(text)) >= _MIN_CHANGE_WORD_SHARE * text.count(" ")
