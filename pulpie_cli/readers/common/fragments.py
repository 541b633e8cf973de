"""Pieces of HTML for a composed page: our own, and strangers' made safe to stand beside them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from html import escape

from selectolax.lexbor import LexborNode

from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.nodes import detach
from pulpie_cli.html.parse import parse_html
from pulpie_cli.text.links import Resolver
from pulpie_cli.text.strings import one_line

DEEPEST_HEADING = 6

# These would speak for the whole page, or swallow the rest of it.
_UNCONTAINABLE = "base, link, meta, title, plaintext, script:not([type^='math/'])"
_ADDRESSED = "a[href], [src]"
_HEADING_TAG = re.compile(r"(</?h)([1-6])(?=[\s>])")
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_BARE_URL = re.compile(r"""(https?://[^\s<>"]*[^\s<>".,;:!?')\]])""")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def parsed_body(html: str, options: ExtractOptions, name: str) -> LexborNode:
    """A body that holds `html`. `name` is for the error if it is nested too deep."""
    body = parse_html(f"<body>{html}", max_nesting=options.max_nesting, name=name).body
    assert body is not None
    return body


def contained(
    html: str, options: ExtractOptions, *, name: str, top_heading: int, base_url: str = ""
) -> str:
    """`html` with each element closed, and its headings starting at `top_heading`."""
    if "<" not in html:
        return f"<p>{html}</p>" if html.strip() else ""
    body = parsed_body(html, options, name)
    for node in body.css(_UNCONTAINABLE):
        detach(node)
    if base_url:
        resolve = Resolver(base_url)
        for node in body.css(_ADDRESSED):
            key = "src" if "src" in node.attrs else "href"
            node.attrs[key] = resolve(node.attrs.sget(key))
    # Unlike a div, a section keeps a stray <li> from closing the item around it.
    return f"<section>{_with_top_heading(body.inner_html or '', top_heading)}</section>"


def _with_top_heading(html: str, top: int) -> str:
    shift = top - min((int(level) for _, level in _HEADING_TAG.findall(html)), default=top)
    return _HEADING_TAG.sub(
        lambda tag: f"{tag[1]}{min(int(tag[2]) + shift, DEEPEST_HEADING)}", html
    )


def paragraphs(text: str) -> str:
    """Plain text with its line breaks kept and its addresses linked."""
    written = []
    for paragraph in filter(str.strip, _PARAGRAPH_BREAK.split(text)):
        parts = _BARE_URL.split(paragraph.strip())
        parts[::2] = (escape(part).replace("\n", "<br>") for part in parts[::2])
        parts[1::2] = map(link, parts[1::2])
        written.append(f"<p>{''.join(parts)}</p>")
    return "".join(written)


def markdown_html(markdown: str) -> str:
    from pulpie_cli.text.parser import create_parser

    html: str = create_parser().render(markdown)
    return html


def link(url: str, label: str = "") -> str:
    return f'<a href="{escape(url)}">{escape(label or url)}</a>' if url else escape(label)


def described_picture(description: str, options: ExtractOptions) -> str:
    """An embedded picture has no address to link to, so its description stands for it."""
    description = one_line(description)
    return f" <i>{escape(description)}</i> " if description and not options.no_images else ""


def note_reference(number: int) -> str:
    return f'<sup><a href="#note:{number}">{number}</a></sup>'


def notes_html(notes: Iterable[str]) -> str:
    """The footnotes that `note_reference` refers to, counted from 1."""
    return "".join(f'<div id="note:{n}">{html}</div>' for n, html in enumerate(notes, 1))


def byline(author: str, date: str, *details: str) -> str:
    """Who and when, on one line. Only the day of an ISO date is shown. `details` are HTML."""
    day = _DAY.match(date)
    who = f"<strong>{escape(one_line(author))}</strong>" if author.strip() else ""
    parts = [part for part in (who, day[0] if day else escape(one_line(date)), *details) if part]
    return f"<p>{' · '.join(parts)}</p>" if parts else ""


def iso_date(unix_seconds: int | None) -> str:
    try:
        return datetime.fromtimestamp(unix_seconds, UTC).isoformat() if unix_seconds else ""
    except (OverflowError, OSError, ValueError):
        return ""
