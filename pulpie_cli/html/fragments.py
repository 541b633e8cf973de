"""Build the pieces of HTML from which readers and site APIs compose a page."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.html.nodes import attribute, detach
from pulpie_cli.html.parse import parse_html
from pulpie_cli.text.html_tags import HEADING_LEVELS
from pulpie_cli.text.links import UrlResolver
from pulpie_cli.text.slugs import Slugger
from pulpie_cli.text.strings import one_line

MAX_HEADING_LEVEL = 6

# These elements would apply to the whole page, or swallow the rest of it.
_PAGE_WIDE_SELECTOR = "base, link, meta, title, plaintext, script:not([type^='math/'])"
_HEADING_TAG = re.compile(r"(</?h)([1-6])(?=[\s>])")
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_BARE_URL = re.compile(r"""(https?://[^\s<>"]*[^\s<>".,;:!?')\]])""")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_FOOTNOTE_ROLE = re.compile(r"noteref|footnote-?ref|fnref")


def link_html(url: str, label: str = "") -> str:
    """Return a link labelled with `label` or its URL. With no URL, return just the label."""
    return f'<a href="{escape(url)}">{escape(label or url)}</a>' if url else escape(label)


def text_to_html(text: str) -> str:
    """Convert plain text to paragraphs, keeping its line breaks and linking its URLs."""
    paragraphs = []
    for paragraph in filter(str.strip, _PARAGRAPH_BREAK.split(text)):
        parts = _BARE_URL.split(paragraph.strip())
        parts[::2] = (escape(part).replace("\n", "<br>") for part in parts[::2])
        parts[1::2] = map(link_html, parts[1::2])
        paragraphs.append(f"<p>{''.join(parts)}</p>")
    return "".join(paragraphs)


def markdown_to_html(markdown: str) -> str:
    from pulpie_cli.text.parser import create_parser

    html: str = create_parser().render(markdown)
    return html


def footnote_reference_html(number: int) -> str:
    return f'<sup><a href="#note:{number}">{number}</a></sup>'


def footnotes_html(notes: Iterable[str]) -> str:
    """Return the footnotes that `footnote_reference_html` links to, numbered from 1."""
    return "".join(f'<div id="note:{n}">{html}</div>' for n, html in enumerate(notes, 1))


def byline_html(author: str, date: str, *details: str) -> str:
    """Return the author, the date and `details`, which are HTML, as one paragraph.

    Only the day of an ISO date is shown.
    """
    day = _ISO_DAY.match(date)
    name = f"<strong>{escape(one_line(author))}</strong>" if author.strip() else ""
    parts = [part for part in (name, day[0] if day else escape(one_line(date)), *details) if part]
    return f"<p>{' · '.join(parts)}</p>" if parts else ""


def iso_date(unix_seconds: int | None) -> str:
    """Format a Unix time for `byline_html`. Return "" if it is missing or out of range."""
    try:
        return datetime.fromtimestamp(unix_seconds, UTC).isoformat() if unix_seconds else ""
    except (OverflowError, OSError, ValueError):
        return ""


def parse_fragment(html: str, *, max_nesting: int, name: str) -> LexborNode:
    """Parse `html` into a body element. `name` is what an error calls it."""
    body = parse_html(f"<body>{html}", max_nesting=max_nesting, name=name).body
    assert body is not None
    return body


def parse_flat_fragment(html: str) -> LexborNode:
    """Parse `html` into a body element with no limits, for markup that cannot be deeply nested."""
    body = LexborHTMLParser(f"<body>{html}").body
    assert body is not None
    return body


def isolate_html(
    html: str, *, max_nesting: int, name: str, top_heading: int, base_url: str = ""
) -> str:
    """Rewrite someone else's HTML so that it cannot affect the page around it.

    Every element is closed, the headings start at level `top_heading`, and URLs are resolved
    against `base_url`.
    """
    if "<" not in html:
        return f"<p>{html}</p>" if html.strip() else ""
    body = parse_fragment(html, max_nesting=max_nesting, name=name)
    for node in body.css(_PAGE_WIDE_SELECTOR):
        detach(node)
    if base_url:
        resolve = UrlResolver(base_url)
        for node in body.css("a[href], [src]"):
            key = "src" if "src" in node.attrs else "href"
            node.attrs[key] = resolve(node.attrs.sget(key))
    # Unlike a div, a section keeps a stray <li> from closing the item around it.
    return f"<section>{_shift_headings(body.inner_html or '', top_heading)}</section>"


def _shift_headings(html: str, top_level: int) -> str:
    levels = (int(level) for _, level in _HEADING_TAG.findall(html))
    shift = top_level - min(levels, default=top_level)
    return _HEADING_TAG.sub(
        lambda tag: f"{tag[1]}{min(int(tag[2]) + shift, MAX_HEADING_LEVEL)}", html
    )


def heading_text(node: LexborNode) -> str:
    """Return the text of a heading on one line, with a space for each line break."""
    nodes = node.traverse(include_text=True)
    return one_line("".join(" " if each.tag == "br" else each.text_content or "" for each in nodes))


def point_links_at_headings(body: LexborNode, on_growth: Callable[[int], None]) -> None:
    """Point each internal link at the heading of the section that holds its target.

    In Markdown only headings and footnotes have ids. A link with no target loses its href.
    `on_growth` is given the length of each slug before it is written, and may raise to stop.
    """
    links = body.css('a[href^="#"]')
    references = [link for link in links if _is_footnote_reference(link)]
    footnote_ids = {attribute(link, "href")[1:] for link in references}
    footnote_ids |= {
        node.id for link in references for node in (link, link.parent) if node and node.id
    }
    slugs = _replace_ids_with_slugs(body, keep=footnote_ids)
    for link in links:
        target = attribute(link, "href")[1:]
        if target not in slugs:
            del link.attrs["href"]
        elif target not in footnote_ids:
            on_growth(len(slugs[target]))
            link.attrs["href"] = f"#{slugs[target]}"


def _is_footnote_reference(link: LexborNode) -> bool:
    is_superscript = any(node and node.tag == "sup" for node in (link.parent, link.first_child))
    roles = " ".join(attribute(link, name) for name in ("epub:type", "role", "class"))
    return is_superscript or bool(_FOOTNOTE_ROLE.search(roles))


def _replace_ids_with_slugs(body: LexborNode, keep: set[str]) -> dict[str, str]:
    """Remove the ids that are not in `keep`, and return the slug of every id's section.

    An id with no text between it and the next heading belongs to that heading.
    """
    slugger, section = Slugger(), ""
    slugs: dict[str, str] = {}
    pending_ids: list[str] = []
    for node in body.traverse(include_text=True, skip_empty=True):
        if node.is_element_node and (node_id := node.id):
            pending_ids.append(node_id)
            if node_id not in keep:
                del node.attrs["id"]
        if node.tag in HEADING_LEVELS and (text := heading_text(node)):
            section = slugger(text)
        elif not node.is_text_node:
            continue
        while pending_ids:
            slugs.setdefault(pending_ids.pop(), section)
    return dict.fromkeys(pending_ids, section) | slugs
