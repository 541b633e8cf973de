"""Extract what ranking needs from a passage: its terms in each field, and its kind of text."""

import re
from operator import itemgetter
from typing import NamedTuple

from pulpie_cli.search.passages import Passage
from pulpie_cli.search.terms import tokenize
from pulpie_cli.text.fences import FENCE_LINE, fenced_blocks
from pulpie_cli.text.layout import Layout

LINK = re.compile(
    r"\[(?<!\\\[)((?:[^\[\]\\\n]++|\\.|\[[^\[\]\n]*+\])*+)\]"
    r"\((<[^<>\n]*+>|(?:[^\s()]++|\([^\s()]*+\))*+)(?: \"[^\"\n]*+\")?\)"
)
"""An inline Markdown link. The groups are its text and its destination."""

_MARKUP = re.compile(
    rf"^#{{1,6}} .*|{FENCE_LINE.pattern}|</?(?:a|sub|sup)\b[^<>\n]*>|\\(?=[_*<>\[\]|#&~])",
    re.MULTILINE,
)
# Bold type or code that starts a paragraph, a list item or a table row.
_DEFINED_NAME = re.compile(
    r"^[ >]*(?:[-|] )?(?:\*\*((?:[^*\n]|(?<=\\)\n|\*(?!\*)){1,160}+)\*\*|((?:`[^`\n]+`,? ?)+))",
    re.MULTILINE,
)
_PARAMETERS_OR_NUMBERING = re.compile(r"(?<=\w)\(.*|^(?:[A-Z]?[\d.]*\.|\d+(?:\.\d+)+)\s")

# A version or a date, but not the number of a numbered heading: "8.14. JSON Types".
_RELEASE = re.compile(r"(?:[\s(\[]v?|^v)\d+\.\d|^\d+\.\d+[\w.-]*(?:$| +[-(–—])|\d{4}-\d\d-\d\d")
_CHANGE_WORD = re.compile(
    r"\b(?:add(?:ed|s)?|fix(?:ed|es)?|removed?|improved?|deprecated|now|new|no longer)\b"
)
_MIN_CHANGE_WORD_SHARE = 0.01
_MIN_RELEASE_HEADING_SHARE = 0.1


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


def extract_features(
    passage: Passage, title: str, *, is_release_notes: bool = False
) -> PassageFeatures:
    """Return a passage's features, except its inlinks, which only the index knows."""
    text = strip_markup(passage.text)
    own_headings = [heading.text for heading in passage.headings]
    parameters = [heading.partition("(")[2] for heading in own_headings]
    definitions = [
        bold.replace("\\\n", "\n\n") or code.partition("(")[0]
        for bold, code in _DEFINED_NAME.findall(text)
    ]
    size = len(text.strip()) or 1
    link_chars = sum(len(label) for label, _ in LINK.findall(passage.text))
    code_chars = sum(block.end - block.start for block in fenced_blocks(passage.text))
    return PassageFeatures(
        name=_tokenize_headings(own_headings),
        context=_tokenize_headings([title, *(parent.text for parent in passage.parents)]),
        definitions=tokenize("\n\n".join(definitions)),
        body=tokenize("\n\n".join([text.strip(), *parameters])),
        inlink_text="",
        inlinks=0,
        link_density=min(1.0, link_chars / size),
        code_density=min(1.0, code_chars / size),
        is_release_notes=is_release_notes,
    )


def _tokenize_headings(headings: list[str]) -> str:
    names = [_PARAMETERS_OR_NUMBERING.sub("", heading) for heading in headings]
    return tokenize("\n\n".join(dict.fromkeys(names)))


def strip_markup(markdown: str) -> str:
    """Remove link destinations, headings, fence lines, tags and escapes, without a parser."""
    return _MARKUP.sub("", LINK.sub(itemgetter(1), markdown)).replace("<br>", " ")


def looks_like_release_notes(layout: Layout, title: str) -> bool:
    """Return whether the title or many headings name a release, and the text lists changes."""
    releases = sum(bool(_RELEASE.search(heading.text)) for heading in layout.headings)
    if not _RELEASE.search(title) and releases <= _MIN_RELEASE_HEADING_SHARE * len(layout.headings):
        return False
    text = layout.markdown.lower()
    return len(_CHANGE_WORD.findall(text)) >= _MIN_CHANGE_WORD_SHARE * text.count(" ")
