"""A file's composed HTML under one title, with internal links that work in Markdown."""

import re
from collections.abc import Iterable
from dataclasses import replace
from html import escape

from selectolax.lexbor import LexborNode

from pulpie_cli.core.document import Document, Metadata, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.nodes import attribute
from pulpie_cli.readers.common.budget import Budget
from pulpie_cli.readers.common.compose import compose
from pulpie_cli.readers.common.fragments import parsed_body
from pulpie_cli.readers.common.naming import name_of, title_of
from pulpie_cli.readers.common.refusals import empty_file
from pulpie_cli.text.html_tags import HEADING_LEVELS
from pulpie_cli.text.links import destination
from pulpie_cli.text.slugs import Slugger
from pulpie_cli.text.strings import one_line

TITLE = "<h1 data-title>"
"""Opens the heading that a document shows as its title."""

_NOTE_REFERENCE = re.compile(r"noteref|footnote-?ref|fnref")


def compose_titled(
    html: str,
    resource: Resource,
    options: ExtractOptions,
    properties: Metadata | None = None,
    warnings: Iterable[str] = (),
    *,
    is_flat: bool = False,
) -> Document:
    """The title is the one in `html`, else that of `properties`, else the file's name."""
    if not html:
        raise empty_file(resource)
    title = str((properties or {}).get("title") or title_of(resource))
    if TITLE in html:
        title = _own_title(html, resource, options) or title
        html = html.replace(TITLE, "<h1>")
    else:
        html = f"<h1>{escape(title)}</h1>{html}"
    if 'href="#' in html or ' id="' in html:
        html = _linked_to_headings(html, resource, options)
    document = compose(
        html,
        resource,
        options,
        title=title,
        metadata=properties,
        warnings=warnings,
        is_flat=is_flat,
    )
    # A browser would download the file again, where the reader wants to move within it.
    markdown = document.markdown.replace(f"]({destination(resource.url)}#", "](#")
    return replace(document, markdown=markdown)


def _own_title(html: str, resource: Resource, options: ExtractOptions) -> str:
    heading = html.partition(TITLE)[2].partition("</h1>")[0]
    return heading_text(parsed_body(heading, options, name_of(resource)))


def heading_text(node: LexborNode) -> str:
    nodes = node.traverse(include_text=True)
    return one_line("".join(" " if each.tag == "br" else each.text_content or "" for each in nodes))


def _linked_to_headings(html: str, resource: Resource, options: ExtractOptions) -> str:
    """Markdown has ids only on headings and notes, so a link leads to its target's section."""
    body = parsed_body(html, options, name_of(resource))
    links = body.css('a[href^="#"]')
    references = [link for link in links if _refers_to_note(link)]
    notes = {attribute(link, "href")[1:] for link in references}
    notes |= {node.id for link in references for node in (link, link.parent) if node and node.id}
    slugs = _sections_of_ids(body, keep=notes)
    budget = Budget(resource, options)
    for link in links:
        name = attribute(link, "href")[1:]
        if name not in slugs:
            del link.attrs["href"]
        elif name not in notes:
            budget.spend(len(slugs[name]))
            link.attrs["href"] = f"#{slugs[name]}"
    return body.inner_html or ""


def _refers_to_note(link: LexborNode) -> bool:
    is_raised = any(node and node.tag == "sup" for node in (link.parent, link.first_child))
    roles = " ".join(attribute(link, name) for name in ("epub:type", "role", "class"))
    return is_raised or bool(_NOTE_REFERENCE.search(roles))


def _sections_of_ids(body: LexborNode, keep: set[str]) -> dict[str, str]:
    """The slug of each id's section. An id with no text between it and a heading is that one's."""
    slugger, section = Slugger(), ""
    slugs: dict[str, str] = {}
    waiting: list[str] = []
    for node in body.traverse(include_text=True, skip_empty=True):
        if node.is_element_node and (name := node.id):
            waiting.append(name)
            if name not in keep:
                del node.attrs["id"]
        if node.tag in HEADING_LEVELS and (text := heading_text(node)):
            section = slugger(text)
        elif not node.is_text_node:
            continue
        while waiting:
            slugs.setdefault(waiting.pop(), section)
    return dict.fromkeys(waiting, section) | slugs
