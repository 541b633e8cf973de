"""Find and replace the frames in a page's source, and prepare a frame's content for inlining.

Frames are found by scanning the text, so that a page with none to change is parsed only once.
"""

import re
from collections.abc import Callable, Iterator
from itertools import count, islice, takewhile

from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.html.parse import parse_page
from pulpie_cli.text.links import UrlResolver

Attributes = dict[str, str]

# Each tag is parsed separately, which is slow. Any beyond this many are left unchanged.
_MAX_TAGS = 1000

# As in HTML, a quote counts only after `=`. This cannot fail, so no text is scanned twice.
_TAG_REST = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?)*+>?"""
_NAME_END = r"(?=[\s/>])"
_INERT = "script|style|textarea|title|template|noscript|noframes"
_SPECIAL = rf"!--|(?i:{_INERT}|i?frame|/?frameset|base){_NAME_END}"
# Other tags are matched too, since an attribute may hold the text of a frame. They are matched in
# runs, because each match costs more than the scanning. Ignoring case throughout is also slow.
_TOKEN = re.compile(
    r"<(?:!--.*?(?:-->|\Z)"
    rf"|(?P<inert>(?i:{_INERT})){_NAME_END}(?:[^<]++|<(?!/(?i:(?P=inert))))*+"
    rf"|(?P<iframe>(?i:iframe){_NAME_END}{_TAG_REST})(?:(?<=[\s\"']/>)|.*?(?i:</iframe\s*>|\Z))"
    rf"|(?P<frame>(?i:frame){_NAME_END}{_TAG_REST})"
    rf"|(?P<set>/?)(?i:frameset){_NAME_END}{_TAG_REST}"
    rf"|(?P<base>(?i:base){_NAME_END}{_TAG_REST})"
    rf"|[a-zA-Z]{_TAG_REST}(?:[^<]*+<(?!{_SPECIAL})(?:[a-zA-Z]{_TAG_REST})?+){{0,200}}+)",
    re.DOTALL,
)
_FRAME_TAG = re.compile(r"</?[iI]?(?i:frame)")
_BASE_TAG = re.compile(r"<[bB](?i:ase)\s")
_URL_ATTRIBUTES = ("href", "src", "poster", "data-src", "data-original", "data-lazy-src")
_SRCSET_URL = re.compile(r"(?:^|(?<=,))(\s*)([^\s,]+)")


def replace_frames(html: str, replacement_for: Callable[[Attributes], str]) -> str:
    """Replace each frame with the HTML that `replacement_for` returns for its attributes.

    For "", an iframe stays as it is and a frame is removed. A frameset becomes a div.
    """
    frame_count = count()

    def replace_token(token: re.Match[str]) -> str:
        match token.lastgroup:
            case "iframe" if next(frame_count) < _MAX_TAGS:
                return replacement_for(_parse_attributes(token["iframe"])) or token[0]
            case "frame" if next(frame_count) < _MAX_TAGS:
                return replacement_for(_parse_attributes(token["frame"]))
            case "set":
                return f"<{token['set']}div>"
        return token[0]

    pieces, copied_up_to = [], 0
    for token in _tokens_through_last(html, _FRAME_TAG):
        if token.lastgroup in ("iframe", "frame", "set"):
            pieces += [html[copied_up_to : token.start()], replace_token(token)]
            copied_up_to = token.end()
    return "".join([*pieces, html[copied_up_to:]])


def _tokens_through_last(html: str, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """Yield the tokens up to the last match of `pattern`, which is often early in the page."""
    last = max((match.start() for match in pattern.finditer(html)), default=-1)
    return takewhile(lambda token: token.start() <= last, _TOKEN.finditer(html))


def base_href(html: str) -> str:
    """Return the href of the first base element that has one, or ""."""
    bases = (
        _parse_attributes(token["base"])
        for token in _tokens_through_last(html, _BASE_TAG)
        if token["base"]
    )
    return next((base["href"] for base in islice(bases, _MAX_TAGS) if "href" in base), "")


def _parse_attributes(tag: str) -> Attributes:
    """Parse the attributes of a start tag given without its `<`.

    The tag is renamed first, since a `frame` parses only inside a frameset.
    """
    node = LexborHTMLParser(f"<x-{tag}").css_first("body > *")
    return {name: value or "" for name, value in node.attributes.items()} if node else {}


def frame_body_html(html: str, base_url: str, *, max_nesting: int, name: str) -> str:
    """Return a frame's body with absolute URLs, or "" if it has neither text nor images."""
    body = parse_page(html, max_nesting=max_nesting, name=name).body
    if body is None:
        return ""
    body.strip_tags(["script", "style", "noscript", "title", "base", "meta", "link"])
    resolve = UrlResolver(base_url)
    for node in body.css(",".join(f"[{key}]" for key in (*_URL_ATTRIBUTES, "srcset"))):
        for key, value in node.attributes.items():
            if value and key in _URL_ATTRIBUTES and not value.startswith(("#", "data:")):
                node.attrs[key] = resolve(value)
            elif value and key == "srcset":
                node.attrs[key] = _SRCSET_URL.sub(lambda url: url[1] + resolve(url[2]), value)
    is_empty = not body.text(strip=True) and body.css_first("img, iframe") is None
    return "" if is_empty else body.inner_html or ""
