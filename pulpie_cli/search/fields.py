"""What ranking knows of a passage: its terms, by where they stand, and its shape."""

import re
from operator import itemgetter
from typing import NamedTuple

from pulpie_cli.search.passages import Passage
from pulpie_cli.search.terms import terms

LINK = re.compile(
    r"\[(?<!\\\[)((?:[^\[\]\\\n]++|\\.|\[[^\[\]\n]*+\])*+)\]"
    r"\((<[^<>\n]*+>|(?:[^\s()]++|\([^\s()]*+\))*+)(?: \"[^\"\n]*+\")?\)"
)
_MARKUP = re.compile(
    r"^#{1,6} .*|^[ >]*(?:```|~~~).*|</?(?:a|sub|sup)\b[^<>\n]*>|\\(?=[_*<>\[\]|#&~])",
    re.MULTILINE,
)
# Code or bold type that starts a paragraph, an item or a row: the term of a definition.
_DEFINED = re.compile(
    r"^[ >]*(?:[-|] )?(?:\*\*((?:[^*\n]|(?<=\\)\n|\*(?!\*)){1,160}+)\*\*|((?:`[^`\n]+`,? ?)+))",
    re.M,
)
FENCED = re.compile(r"^[ >]*```.*?^[ >]*```", re.MULTILINE | re.DOTALL)
# The parameters of a signature, and the number of a numbered heading.
_BESIDE_NAME = re.compile(r"(?<=\w)\(.*|^(?:[A-Z]?[\d.]*\.|\d+(?:\.\d+)+)\s")


class Fields(NamedTuple):
    name: str
    """Its own heading, less any parameters."""
    context: str
    """The page's title and the headings above."""
    defined: str
    body: str
    cited: str
    """The texts of the links that lead to it."""
    citations: int
    """How many pages link to it."""
    links: float
    """The share of its text that is links: high in an index or a table of contents."""
    code: float
    """The share of its text that is in fences."""
    is_history: bool
    """Whether it is from release notes."""


def readable(markdown: str) -> str:
    """Roughly the text of Markdown: less link targets, tags, escapes and headings."""
    return _MARKUP.sub("", LINK.sub(itemgetter(1), markdown)).replace("<br>", " ")


def fields_of(passage: Passage, title: str, *, is_history: bool = False) -> Fields:
    """All that can be told from the passage's own page."""
    text = readable(passage.text)
    names = [_BESIDE_NAME.sub("", heading.text) for heading in passage.own]
    parents = [_BESIDE_NAME.sub("", each) for each in (title, *(h.text for h in passage.parents))]
    parameters = [heading.text.partition("(")[2] for heading in passage.own]
    defined = [
        bold.replace("\\\n", "\n\n") or code.partition("(")[0]
        for bold, code in _DEFINED.findall(text)
    ]
    size = len(text.strip()) or 1
    return Fields(
        name=terms("\n\n".join(dict.fromkeys(names))),
        context=terms("\n\n".join(dict.fromkeys(parents))),
        defined=terms("\n\n".join(defined)),
        body=terms("\n\n".join([text.strip(), *parameters])),
        cited="",
        citations=0,
        links=min(1.0, sum(len(label) for label, _ in LINK.findall(passage.text)) / size),
        code=min(1.0, sum(map(len, FENCED.findall(passage.text))) / size),
        is_history=is_history,
    )
