"""Find a page's title, in its head and among its headings."""

import re
from collections.abc import Sequence

from pulpie_cli.extract.head import PageHead
from pulpie_cli.html.blocks import HtmlBlock

_SEPARATOR = re.compile(r"\s+(?:[|–—·•»-]|::)\s+")
_MIN_PROSE_CHARS = 80
_MAX_BLOCKS_TO_PROSE = 12  # A byline, a picture and some sharing links may follow a title.
_MIN_SHARED_WORDS = 0.5  # Two titles match if they share more than this part of their words.


def declared_title(head: PageHead) -> str:
    """Return the title in the page's head, without the site's name."""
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
    """Return the index of the title heading, which an engine may miss if it is set apart."""
    body = [i for i, block in enumerate(blocks) if kept[i] and not block.kind.startswith("h")]
    prose = (i for i in body if len(blocks[i].text) >= _MIN_PROSE_CHARS)
    prose_start = next(prose, body[0] if body else len(blocks))
    headings = [i for i in reversed(range(prose_start)) if blocks[i].kind in ("h1", "h2")]
    headings.sort(key=lambda index: (bool(blocks[index].link_chars), blocks[index].kind))
    declared = _word_set(declared_title(head))
    for index in headings:
        block, words = blocks[index], _word_set(blocks[index].text)
        is_match = len(words & declared) > _MIN_SHARED_WORDS * len(words | declared)
        is_near = prose_start - index <= _MAX_BLOCKS_TO_PROSE and not block.link_chars
        if is_match or (block.kind == "h1" and (is_near or kept[index])):
            return index
    return None


def choose_title(heading: str, head: PageHead, headline: str) -> str:
    """Return the top heading, unless the page declares a different title.

    In that case the heading is a slogan or a label. `headline` is from the page's metadata.
    """
    words, declared_words = map(
        _word_set, (heading, f"{head.title} {head.social_title} {headline}")
    )
    if len(words & declared_words) > _MIN_SHARED_WORDS * len(words):
        return heading
    # A bare <title> may be the same on every page of the site.
    is_specific = head.social_title or _SEPARATOR.search(head.title)
    declared = headline or (declared_title(head) if is_specific else "")
    return declared if declared and declared != head.site_name else heading


def _word_set(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
