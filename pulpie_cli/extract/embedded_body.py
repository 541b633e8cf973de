"""Show an article that a page holds only in `noscript`, in JSON-LD or in its scripts' data.

The data may hold other articles too. So a body counts only if it has the page's title, or if the
page shows its opening, and only if the page does not show its end.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from html import escape, unescape
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.core.errors import TooLarge
from pulpie_cli.extract.head import PageHead
from pulpie_cli.extract.title import declared_title
from pulpie_cli.html.nodes import ancestors, create_element, detach, limit_nesting
from pulpie_cli.html.parse import parse_html

# A page with more in its paragraphs shows its article. This spares most pages any further work.
_MAX_TEASER_CHARS = 2500
_MIN_BODY_CHARS = 200
_MIN_PARAGRAPH_LETTERS = 20  # Fewer match by chance.
_MIN_NOSCRIPT_PARAGRAPHS = 2
_PROBES = 20  # Places at which a body is compared with the page.
_MIN_MISSING_PROBES = 4  # At its end. One or two may be a signature that the template leaves out.
_MAX_CANDIDATES = 20
_MAX_NESTING = 200
_MAX_BLOCK_DEPTH = 6

_BODY_KEY = r"(?:article|post|story|rich)?_?(?:body|content|html|markdown|text|paragraphs|blocks)"
_BODY_KEY += r"(?:_?(?:html|text|markdown|elements|rendered))?"
_IS_BODY_KEY = re.compile(_BODY_KEY, re.IGNORECASE)
_TITLE_KEYS = ("headline", "title", "name")
_TITLE_HOLDERS = ("frontmatter", "frontMatter", "meta", "metadata", "headlines")
_TEXT_KEYS = ("html", "rendered", "markdown", "text", "value", "content", "children", "blocks")
_ASSIGNMENT = re.compile(r"\s*(?:window\.|self\.|var |let |const )[\w$.]+\s*=\s*(?=\{\s*\")")
_HTML_BLOCK = re.compile(r"<(?:p|div|h[1-6]|ul|ol|br)[\s/>]", re.IGNORECASE)
_MARKDOWN_BLOCK = re.compile(r"^(?:#{1,6} |```|[-*] )|\]\(|\*\*", re.MULTILINE)
# The site means to show the rest only to its subscribers.
_PAYWALLED = re.compile(r'"isAccessibleForFree"\s*:\s*"?false', re.IGNORECASE)
_PLAIN_WORDS = re.compile(r"\w[\w ]{11}")
_NOT_LETTERS = re.compile(r"[\W_]+")


class _Candidate(NamedTuple):
    """A text in the page's data that may be its article."""

    title: str
    source: str
    """HTML, Markdown or plain text."""


def reveal_embedded_body(tree: LexborHTMLParser, head: PageHead) -> None:
    """Add the article's text to a page that shows only its teaser, or none of it."""
    if tree.body is None or (paragraphs := _find_teaser(tree)) is None:
        return
    if _reveal_noscript(tree, paragraphs):
        return
    found = [each for script in tree.tags("script") for each in _read_candidates(script)]
    if not found or any(_PAYWALLED.search(script.text()) for script in tree.tags("script")):
        return
    headings = tree.tags("h1")
    titles = {head.title, head.social_title, declared_title(head), *(h.text() for h in headings)}
    titles = set(map(_letters, titles)) - {""}
    opening = _find_opening(paragraphs)
    candidates = [
        each
        for each in found
        if (_letters(each.title) in titles if each.title else opening and opening in each.source)
    ]
    candidates.sort(key=lambda each: (not each.title, -len(each.source)))
    shown = _shown_letters(tree) if candidates else ""
    for title, source in candidates[:_MAX_CANDIDATES]:
        if (body := _parse_body(source)) is None:
            continue
        hits = _probe(_letters(body.text_lexbor()), shown)
        if not hits or any(hits[-_MIN_MISSING_PROBES:]):
            if title and hits:
                return
        elif hits[0] and _continue_teaser(body, paragraphs):
            return
        elif title and _has_room(body, paragraphs):
            _insert_article(tree.body, body, title, headings)
            return


def _find_teaser(tree: LexborHTMLParser) -> list[LexborNode] | None:
    """Return the page's paragraphs, or None if they are more than a teaser."""
    fallbacks = limit_nesting(tree.tags("noscript"))
    unseen = {inner.mem_id for node in fallbacks for inner in node.traverse()}
    size, paragraphs = 0, []
    for paragraph in tree.tags("p"):
        if paragraph.mem_id not in unseen:
            paragraphs.append(paragraph)
            if (size := size + len(paragraph.text_lexbor().strip())) > _MAX_TEASER_CHARS:
                return None
    return paragraphs


def _find_opening(paragraphs: list[LexborNode]) -> str:
    """Return a few plain words of the longest paragraph, which its source has in any format."""
    longest = max((paragraph.text_lexbor() for paragraph in paragraphs), key=len, default="")
    words = _PLAIN_WORDS.search(longest)
    return words[0] if words else ""


def _has_room(body: LexborNode, paragraphs: list[LexborNode]) -> bool:
    """Return whether the body is longer than all that the page says in its own paragraphs."""
    return len(body.text_lexbor()) > sum(len(each.text_lexbor().strip()) for each in paragraphs)


def _reveal_noscript(tree: LexborHTMLParser, paragraphs: list[LexborNode]) -> bool:
    """Unwrap the first `noscript` that holds an article and no notice. Return whether one does."""
    for node in limit_nesting(tree.tags("noscript")):
        if len(text := node.text_lexbor()) < _MIN_BODY_CHARS or "javascript" in text.lower():
            continue
        prose = [_letters(paragraph.text_lexbor()) for paragraph in node.css("p")]
        if len(prose) >= _MIN_NOSCRIPT_PARAGRAPHS and _has_room(node, paragraphs):
            for teaser in paragraphs:
                letters = _letters(teaser.text_lexbor())
                if len(letters) >= _MIN_PARAGRAPH_LETTERS and prose[0].startswith(letters):
                    detach(teaser)
            node.unwrap()
            return True
    return False


def _read_candidates(script: LexborNode) -> list[_Candidate]:
    """Return the long texts in a script that is JSON, or that only assigns JSON to a name."""
    text, start = script.text_lexbor(), 0
    if len(text) < _MIN_BODY_CHARS:
        return []
    if "json" not in (script.attributes.get("type") or ""):
        if not (assignment := _ASSIGNMENT.match(text)):
            return []
        start = assignment.end()
    found: list[_Candidate] = []

    def visit(entity: dict[str, Any]) -> dict[str, Any]:
        for key in filter(_is_body_key, entity):
            if len(source := _join_blocks(entity[key])) >= _MIN_BODY_CHARS:
                found.append(_Candidate(_read_title(entity), source))
        return entity

    with suppress(ValueError, RecursionError):
        json.JSONDecoder(object_hook=visit, strict=False).raw_decode(text[start:].lstrip())
    return found


@lru_cache(maxsize=4096)  # A page's data repeats a few keys many times.
def _is_body_key(key: str) -> bool:
    return _IS_BODY_KEY.fullmatch(key) is not None


def _read_title(entity: dict[str, Any]) -> str:
    holders = (entity, *(entity.get(key) for key in _TITLE_HOLDERS))
    values = (each.get(key) for each in holders if isinstance(each, dict) for key in _TITLE_KEYS)
    return unescape(next(filter(None, ("".join(_texts(value)) for value in values)), ""))


def _join_blocks(value: Any) -> str:
    """Return a body that is one text, or a list of blocks that each hold theirs."""
    while isinstance(value, dict):
        value = next((value[key] for key in _TEXT_KEYS if key in value), None)
    if not isinstance(value, list):
        return value if isinstance(value, str) else ""
    blocks = ["".join(_texts(block)) for block in value]
    if any("</" in block for block in blocks):
        return "".join(b if _HTML_BLOCK.match(b) else f"<p>{b}</p>" for b in blocks)
    return "\n\n".join(blocks)


def _texts(value: Any, depth: int = 0) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list) and depth < _MAX_BLOCK_DEPTH:
        for each in value:
            yield from _texts(each, depth + 1)
    elif isinstance(value, dict) and depth < _MAX_BLOCK_DEPTH:
        yield from _texts(next((value[key] for key in _TEXT_KEYS if key in value), None), depth + 1)


def _parse_body(source: str) -> LexborNode | None:
    """Return an element whose children are the blocks of a text, or None if it is no prose."""
    source = source.encode(errors="replace").decode()  # JSON may spell half of a surrogate pair.
    if source.lstrip().startswith(("{", "[{")):
        return None
    if not _HTML_BLOCK.search(source) and _HTML_BLOCK.search(unescape(source)):
        source = unescape(source)
    if _MARKDOWN_BLOCK.search(source) and not _HTML_BLOCK.search(source):
        from markdown_it import MarkdownIt  # Slow to import.

        source = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source)
    elif not _HTML_BLOCK.search(source):
        lines = filter(str.strip, unescape(source).splitlines())
        source = "".join(f"<p>{escape(line)}</p>" for line in lines)
    try:
        parsed = parse_html(source, max_nesting=_MAX_NESTING, name="The page's data")
    except TooLarge:
        return None
    parsed.strip_tags(["script", "style"])
    body = parsed.body
    while body is not None and [child.tag for child in _blocks(body)] in (["div"], ["article"]):
        (body,) = _blocks(body)
    return body


def _blocks(body: LexborNode) -> list[LexborNode]:
    return list(body.iter(include_text=True, skip_empty=True))


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text.casefold())


def _shown_letters(tree: LexborHTMLParser) -> str:
    copy = tree.clone()
    copy.strip_tags(["script", "style", "noscript", "title"])
    return _letters(copy.body.text_lexbor()) if copy.body else ""


def _probe(letters: str, shown: str) -> list[bool]:
    """Return whether the page shows the text at each of some evenly spaced places."""
    if (last := len(letters) - _MIN_PARAGRAPH_LETTERS) < _PROBES:
        return []
    starts = (last * step // (_PROBES - 1) for step in range(_PROBES))
    return [letters[start : start + _MIN_PARAGRAPH_LETTERS] in shown for start in starts]


def _continue_teaser(body: LexborNode, paragraphs: list[LexborNode]) -> bool:
    """Put the rest of the body in the place of the teaser's last paragraph, which may be cut.

    Return False if no paragraph is from the body, or if they are only cards that link to it.
    """
    blocks = _blocks(body)
    texts = [_letters(block.text_lexbor()) for block in blocks]
    sources = [
        (index, paragraph)
        for paragraph in paragraphs
        if len(letters := _letters(paragraph.text_lexbor())) >= _MIN_PARAGRAPH_LETTERS
        if (index := next((i for i, text in enumerate(texts) if letters in text), None)) is not None
    ]
    if not sources or _is_in_card(sources[0][1]):
        return False
    last = max(index for index, _ in sources)
    replaced = [paragraph for index, paragraph in sources if index == last]
    for block in blocks[last:]:
        replaced[-1].insert_before(block)
    for paragraph in replaced:
        detach(paragraph)
    return True


def _is_in_card(paragraph: LexborNode) -> bool:
    return any(
        outer.tag in ("a", "li", "aside") for outer in ancestors(paragraph, _MAX_BLOCK_DEPTH)
    )


def _insert_article(
    page: LexborNode, body: LexborNode, title: str, headings: list[LexborNode]
) -> None:
    """Add the body below the page's heading, or else with a heading of its own."""
    article = page.parser.create_node("article")
    heading = next((h for h in headings if _letters(h.text()) == _letters(title)), None)
    if heading is None and body.css_first("h1") is None:
        article.insert_child(create_element(page, "h1", title.encode(errors="replace").decode()))
    for block in _blocks(body):
        article.insert_child(block)
    if heading is None:
        page.insert_child(article)
    else:
        header = next((outer for outer in ancestors(heading, 2) if outer.tag == "header"), heading)
        header.insert_after(article)
