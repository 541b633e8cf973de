"""Build pages: resolve each one's sources into HTML, link them together, and render them."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape

from pulpie_cli.core.errors import TooLarge
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.clean import clean_fragment
from pulpie_cli.html.fragments import parse_fragment
from pulpie_cli.html.nodes import attribute, detach
from pulpie_cli.html.render import render_markdown
from pulpie_cli.readers.manuals.markdown.borrowing import borrow_body
from pulpie_cli.readers.manuals.markdown.components import convert_components
from pulpie_cli.readers.manuals.markdown.context import ManualContext, PageContext
from pulpie_cli.readers.manuals.markdown.includes import expand_includes
from pulpie_cli.readers.manuals.markdown.links import FragmentResolver, LinkResolver
from pulpie_cli.readers.manuals.markdown.routes import RouteTable, SourcePage
from pulpie_cli.readers.manuals.markdown.settings import as_mapping, look_up
from pulpie_cli.readers.manuals.markdown.stubs import StubFiller
from pulpie_cli.readers.manuals.markdown.syntax import AUTOREF_ATTRIBUTE, to_html
from pulpie_cli.readers.manuals.markdown.templates import resolve_templates
from pulpie_cli.readers.manuals.page import ManualPage
from pulpie_cli.text.fences import fence_code, strip_fenced_blocks
from pulpie_cli.text.strings import one_line, strip_controls
from pulpie_cli.text.targets import insert_anchors

_MAX_NESTING = ExtractOptions().max_nesting
_FIRST_HEADING = re.compile(r"<h([1-6])[ >]")
_TITLE_HEADING = re.compile(r"<h1[ >].{0,2000}?</h1>", re.DOTALL)
_BANNER = re.compile(
    r"\s*<h1[^<>]*>(?P<banner>.{0,500}?)</h1>\s*"
    r"<h(?P<level>[12])(?P<title>[ >].{0,2000}?)</h(?P=level)>",
)
_MIN_BANNER_PAGES = 5
_CODE_SPAN = re.compile("`([^`]+)`")
_CONTENT = re.compile(r"<img |(?:^|>)\s*+[^<\s]")
_MDX_SYNTAX = re.compile(r"^(?:import .* from |\{/\*|#.*\{/\*|</[A-Z][a-z])", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class _Draft:
    """A page as HTML, with its links as they were written."""

    context: PageContext
    title: str
    html: str
    file: str
    """The file from which its relative links start."""


def build_pages(
    manual: ManualContext, pages: list[SourcePage], listed: dict[SourcePage, str]
) -> Iterator[ManualPage]:
    """Yield the built pages. `listed` has those in the navigation, with any titles from there."""
    routes, stubs = RouteTable(pages), StubFiller(manual)
    drafts = {page: _draft(manual, page, routes, stubs, listed.get(page, "")) for page in pages}
    # A file that other pages include, and that no menu has, is only a part of those.
    drafts = {
        page: draft
        for page, draft in drafts.items()
        if page.file not in manual.included
        or page in listed
        or (not listed and (page.is_index or page.fields or "<h1" in draft.html))
    }
    drafts = _replace_empty_pages(_remove_banners(drafts))
    routes = RouteTable(drafts)
    for old, new in as_mapping(
        (manual.site.options("redirects") or {}).get("redirect_maps")
    ).items():
        routes.add_redirect(old, str(new))
    html = {page: draft.html for page, draft in drafts.items()}
    links = LinkResolver(manual.sources, manual.site, routes, html)
    built = [_render(draft, links, stubs) for draft in drafts.values()]
    fragments = FragmentResolver({page.path: page.markdown for page in built})
    for page in built:
        yield replace(page, markdown=fragments.fix_links(page.path, page.markdown))


def build_html(manual: ManualContext, page: SourcePage, title: str) -> tuple[str, list[str]]:
    """Return the HTML and the warnings of a page that is read by itself."""
    draft = _draft(manual, page, RouteTable([]), StubFiller(manual), title)
    return _with_title(draft), list(draft.context.warnings)


def _draft(
    manual: ManualContext, page: SourcePage, routes: RouteTable, stubs: StubFiller, menu_title: str
) -> _Draft:
    context, generator = PageContext(manual, page), manual.site.generator
    text, file = borrow_body(context, routes)
    text = resolve_templates(expand_includes(strip_controls(text), context), context)
    is_mdx = file.endswith(".mdx") or generator == "docusaurus"
    is_mdx = is_mdx or (not generator and bool(_MDX_SYNTAX.search(strip_fenced_blocks(text))))
    if generator in ("mkdocs", "doc-builder"):
        text = stubs.fill(text, context)
    if generator != "mkdocs":
        text = convert_components(text, context, is_mdx=is_mdx)
    has_indented_code = not is_mdx or (generator == "docusaurus" and not file.endswith(".mdx"))
    html = to_html(text, generator, has_indented_code=has_indented_code)
    declared = one_line(look_up(page.fields, "title"))
    return _Draft(context, declared or menu_title or _title_from_name(page), html, file)


def _title_from_name(page: SourcePage) -> str:
    name = posixpath.basename(posixpath.dirname(page.path) if page.is_index else page.path)
    words = re.sub(r"[-_]+", " ", name.removesuffix(".md")).strip() or "Home"
    return words.capitalize() if words.islower() else words


def _remove_banners(drafts: dict[SourcePage, _Draft]) -> dict[SourcePage, _Draft]:
    """Remove a top heading that many pages share, and make the one right after it the title."""
    banners = {page: _BANNER.match(draft.html) for page, draft in drafts.items()}
    counts = Counter(banner["banner"] for banner in banners.values() if banner)
    least = max(_MIN_BANNER_PAGES, len(drafts) / 4)
    for page, banner in banners.items():
        if banner and counts[banner["banner"]] >= least:
            html = f"<h1{banner['title']}</h1>{drafts[page].html[banner.end() :]}"
            drafts[page] = replace(drafts[page], html=html)
    return drafts


def _replace_empty_pages(drafts: dict[SourcePage, _Draft]) -> dict[SourcePage, _Draft]:
    """Drop the pages that have only a title, as a redirect or a page of widgets does.

    The empty page of a folder becomes a list of the folder's pages, which is what its site shows.
    """
    kept: dict[SourcePage, _Draft] = {}
    children: dict[str, list[str]] = {}
    for page in sorted(drafts, key=lambda page: -page.route.count("/") - bool(page.route)):
        draft = drafts[page]
        if not _CONTENT.search(_TITLE_HEADING.sub("", draft.html, 1)) and len(drafts) > 1:
            if not page.route or not (items := children.get(page.route)):
                continue
            draft = replace(draft, html=f"{draft.html}<ul>{''.join(items)}</ul>")
        kept[page] = draft
        heading = _TITLE_HEADING.search(draft.html)
        title = re.sub(r"<[^<>]*>", "", heading[0]) if heading else escape(draft.title)
        item = f'<li><a href="/{escape(page.file)}">{title}</a></li>'
        children.setdefault(posixpath.dirname(page.route), []).append(item)
    return {page: kept[page] for page in drafts if page in kept}


def _with_title(draft: _Draft) -> str:
    """Return the HTML under a heading, unless its first heading is already its title."""
    first = _FIRST_HEADING.search(draft.html)
    if first and first[1] == "1":
        return draft.html
    title = _CODE_SPAN.sub(r"<code>\1</code>", escape(draft.title))
    return f"<h1>{title}</h1>{draft.html}"


def _render(draft: _Draft, links: LinkResolver, stubs: StubFiller) -> ManualPage:
    context, page = draft.context, draft.context.page
    try:
        body = parse_fragment(_with_title(draft), max_nesting=_MAX_NESTING, name="it")
    except TooLarge as error:
        context.warn(f"{error.cause} Its source is shown.")
        markdown = f"# {draft.title}\n\n{fence_code(strip_controls(page.body).strip(), 'md')}\n"
        return ManualPage(page.path, draft.title, markdown, page.file, tuple(context.warnings))
    for node in body.css("[v-for]"):
        detach(node)
    for node in body.css(f"a[href], a[{AUTOREF_ATTRIBUTE}]"):
        if name := attribute(node, AUTOREF_ATTRIBUTE):
            href = links.resolve_id(name, page) or links.resolve_id(stubs.find_id(name), page)
            node.attrs["href"] = href
        else:
            node.attrs["href"] = links.resolve(attribute(node, "href"), page, draft.file)
    for node in body.css("[src]"):
        resolve = links.resolve_image if node.tag == "img" else links.resolve
        node.attrs["src"] = resolve(attribute(node, "src"), page, draft.file)
    clean_fragment(body.parser)
    heading = body.css_first("h1")
    title = (heading and one_line(heading.text())) or draft.title
    rendered = render_markdown(body, base_url="", title=title)
    markdown = insert_anchors(rendered.markdown, rendered.anchors)
    return ManualPage(page.path, rendered.title, markdown, page.file, tuple(context.warnings))
