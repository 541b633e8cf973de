"""A page's title."""

import re
from collections.abc import Sequence

from pulpie_cli.extract.head import PageHead
from pulpie_cli.html.blocks import HtmlBlock

_SEPARATOR = re.compile(r"\s+(?:[|–—·•»-]|::)\s+")
_PROSE_CHARS = 80
_NEAR_BLOCKS = 12  # a byline, a picture and some sharing links may follow a title
_ALIKE = 0.5  # of the words in either of two titles


def declared_title(head: PageHead) -> str:
    """The title in the page's head, less the site's name."""
    title = head.social_title or head.title
    parts = _SEPARATOR.split(title)
    if len(parts) == 1:
        return title
    if parts[0].casefold() == head.site_name.casefold():
        return _SEPARATOR.split(title, maxsplit=1)[1]
    if head.social_title not in ("", head.title) and parts[-1] != head.site_name:
        return title
    return title[: list(_SEPARATOR.finditer(title))[-1].start()]


def find_title_block(
    blocks: Sequence[HtmlBlock], kept: Sequence[bool], head: PageHead
) -> int | None:
    """The heading that names the page, which an engine may pass over for being set apart."""
    body = [i for i, block in enumerate(blocks) if kept[i] and not block.kind.startswith("h")]
    prose = (i for i in body if len(blocks[i].text) >= _PROSE_CHARS)
    opening = next(prose, body[0] if body else len(blocks))
    headings = [i for i in reversed(range(opening)) if blocks[i].kind in ("h1", "h2")]
    declared = _words(declared_title(head))
    for index in sorted(
        headings, key=lambda index: (bool(blocks[index].link_chars), blocks[index].kind)
    ):
        block, words = blocks[index], _words(blocks[index].text)
        is_alike = len(words & declared) > _ALIKE * len(words | declared)
        is_near = opening - index <= _NEAR_BLOCKS and not block.link_chars
        if is_alike or (block.kind == "h1" and (is_near or kept[index])):
            return index
    return None


def choose_title(shown: str, head: PageHead, headline: str) -> str:
    """The top heading, unless it is a slogan or a label: one that the page's head belies."""
    words = _words(shown)
    if len(words & _words(f"{head.title} {head.social_title} {headline}")) > _ALIKE * len(words):
        return shown
    # A bare <title> may be the same on every page of the site.
    is_specific = head.social_title or _SEPARATOR.search(head.title)
    declared = headline or (declared_title(head) if is_specific else "")
    return declared if declared and declared != head.site_name else shown


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
