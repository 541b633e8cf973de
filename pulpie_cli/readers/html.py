"""Web pages: parse once, keep the content, write it as Markdown."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pulpie_cli.document import Document, Resource
from pulpie_cli.errors import EmptyPage, require_extra
from pulpie_cli.extract.content import keep_content
from pulpie_cli.extract.engines import engine_for
from pulpie_cli.extract.head import page_links, read_head
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.parse import parse
from pulpie_cli.extract.title import declared_title
from pulpie_cli.markdown.render import render
from pulpie_cli.readers.naming import name_of, title_from_url
from pulpie_cli.text import strip_controls
from pulpie_cli.web.charset import decode

# A shell says at most a sentence or two, and says it about scripts or loading.
_SHELL_MAX_CHARS = 300
_SHELL_WORDS = re.compile(
    r"\b(enable|requires?|needs?|turn on|without)\b.{0,30}\bjavascript\b"
    r"|\bjavascript (is|must be) (required|disabled|enabled|not)"
    r"|^\W*(loading|please wait)\b.{0,30}$",
    re.IGNORECASE,
)


def read_html(resource: Resource, options: ExtractOptions, with_links: bool) -> Document:
    engine = engine_for(options)
    tree = parse(decode(resource), max_nesting=options.max_nesting, name=name_of(resource))
    head = read_head(tree, resource.url)
    links = page_links(tree, head.base_url) if with_links else ()
    has_scripts = tree.css_first("script") is not None
    body = tree.body
    if body is None:
        raise _empty(resource, has_scripts, links)
    extraction = keep_content(tree, head, engine, options)
    if not options.select and _is_blank(tree, body, has_scripts):
        raise _empty(resource, has_scripts, links)
    title = declared_title(head) or title_from_url(resource.url)
    foreign = _html2text(body, head.base_url) if options.converter == "html2text" else None
    rendered = render(body, base_url=head.base_url, title=title)
    metadata = {
        "description": head.description,
        "site_name": head.site_name,
        "canonical": head.canonical,
        "language": head.language.partition("-")[0].partition("_")[0].lower(),
        "recipe": extraction.recipe,
    }
    return Document(
        source=resource.url,
        title=rendered.title,
        markdown=rendered.markdown if foreign is None else foreign,
        engine=engine.name,
        metadata={key: value for key, value in metadata.items() if value},
        warnings=extraction.warnings,
        anchors=rendered.anchors if foreign is None else (),
        links=links,
    )


def _is_blank(tree: LexborHTMLParser, body: LexborNode, has_scripts: bool) -> bool:
    text = body.text(separator=" ", strip=True, skip_empty=True).strip()
    if not text:
        return has_scripts or tree.css_first("body img") is None
    return has_scripts and len(text) <= _SHELL_MAX_CHARS and bool(_SHELL_WORDS.search(text))


def _empty(resource: Resource, has_scripts: bool, links: tuple[str, ...]) -> EmptyPage:
    if has_scripts:
        return EmptyPage(
            f"{name_of(resource)} is an empty shell that JavaScript fills in.",
            remedy="Save the page from a browser and convert that file, or try its llms.txt.",
            links=links,
        )
    return EmptyPage(
        f"{name_of(resource)} has no content.",
        remedy="Check that it is the page you meant.",
        links=links,
    )


def _html2text(content: LexborNode, base_url: str) -> str:
    require_extra("html2text", "html2text", "--converter html2text")
    from html2text import HTML2Text

    converter = HTML2Text(baseurl=base_url, bodywidth=0)
    return strip_controls(converter.handle(content.html or "")).strip() + "\n"
