"""Web pages: parse once, keep the content, write it as Markdown."""

import re
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser

from pulpie_cli.core.document import Document, Include, Metadata, Resource
from pulpie_cli.core.errors import EmptyPage, require_extra
from pulpie_cli.extract.builtin.engine import BuiltinEngine
from pulpie_cli.extract.content import Extraction, keep_content, remove, selected
from pulpie_cli.extract.engines import Engine, engine_for
from pulpie_cli.extract.head import page_links, read_head
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.sites import registry
from pulpie_cli.extract.title import declared_title
from pulpie_cli.html import selectors
from pulpie_cli.html.dom import Node
from pulpie_cli.html.parse import finish_loading, parse_page
from pulpie_cli.readers.common.compose import render_document, with_raw_html, with_text
from pulpie_cli.readers.common.empty_pages import Scripting, empty_page, is_blank, scripting_of
from pulpie_cli.readers.common.naming import default_title, name_of, primary_language

# A page with scripts and fewer words than this may be waiting for them.
_FEW_WORDS = {Scripting.NONE: 0, Scripting.SOME: 50, Scripting.EMPTY_MOUNT: 300}
_HTML_CHARS_A_WORD = 200  # Less markup than this is simply a short page.
_CHARS_A_WORD = 20  # with its share of addresses; more is text that has no spaces
_ASKS_FOR_SCRIPTS = r"(?i)(?:enable|requires?|turn on) javascript"
_SECOND_LOOK = BuiltinEngine()


def read(
    resource: Resource, options: ExtractOptions, also: Include, engine: Engine | None = None
) -> Document:
    """`engine` stands in for the one that the options name, as when a new model is scored."""
    page = _Page(resource, options, also)
    return page.raw() if options.detail == "raw" else page.convert(engine)


class _Page:
    def __init__(self, resource: Resource, options: ExtractOptions, also: Include) -> None:
        self.resource, self.options, self.also = resource, options, also
        self.html = resource.text()
        self.tree = tree = self._parse()
        self.head = head = read_head(tree, resource.url)
        self.title = declared_title(head) or default_title(resource)
        # Extraction removes the evidence for these.
        self.links = page_links(tree, head.base_url) if Include.LINKS in also else ()
        self.scripting = scripting_of(tree)
        self.microdata: dict[str, str] = {}
        if Include.METADATA in also:
            from pulpie_cli.extract.metadata.microdata import read_microdata

            self.microdata = read_microdata(tree)

    def _parse(self) -> LexborHTMLParser:
        limit, name = self.options.max_nesting, name_of(self.resource)
        return parse_page(self.html, max_nesting=limit, name=name)

    def convert(self, engine: Engine | None = None) -> Document:
        tree, head, options, body = self.tree, self.head, self.options, self.tree.body
        if body is None:
            frames = " ".join(page_links(tree, head.base_url))
            raise EmptyPage(
                f"{name_of(self.resource)} only holds frames.",
                remedy=f"Get one of them. {frames}",
                links=self.links,
            )
        explainer = None
        if Include.EXPLANATION in self.also:
            from pulpie_cli.extract.explain import Explainer

            explainer = Explainer(tree)
        is_composed = self.resource.is_all_content
        is_thread = not is_composed and registry.rewrite_thread(tree, head, options)
        is_whole = is_composed or is_thread or options.detail in ("full", "raw")
        engine = None if is_whole else engine or engine_for(options)
        comments = "" if is_whole else registry.take_comments(tree, head, options)
        done = keep_content(tree, head, engine, options)
        if comments:
            registry.append_comments(tree, comments, options)
        if not options.select and is_blank(body, self.scripting):
            raise empty_page(name_of(self.resource), self.scripting, self.links)
        document = render_document(
            body, options, source=self.resource.url, base_url=head.base_url, title=self.title
        )
        if options.converter == "html2text":
            document = with_text(document, _run_html2text(body, head.base_url))
        engine_name = engine.name if engine else None
        return replace(
            document,
            engine=engine_name,
            metadata=self._metadata(done, is_thread, document),
            warnings=done.warnings,
            links=self.links,
            explanation=explainer.lines(done, engine_name, bool(comments)) if explainer else (),
        )

    def raw(self) -> Document:
        """The HTML, even of a page that has no content."""
        select, drop = self.options.select, self.options.drop
        html = _cut(self._parse(), select, drop) if select or drop else self.html
        try:
            document = self.convert()
        except EmptyPage:
            empty = Document(self.resource.url, self.title, "", links=self.links)
            document = replace(empty, metadata=self._metadata(Extraction(), False, empty))
        return with_raw_html(document, html)

    def _metadata(self, done: Extraction, is_thread: bool, document: Document) -> Metadata:
        head, recipe = self.head, done.recipe.name if done.recipe else ""
        if Include.METADATA not in self.also:
            language = primary_language(head.language)
            return {k: v for k, v in {"language": language, "recipe": recipe}.items() if v}
        from pulpie_cli.extract.metadata.page import page_metadata

        # Who wrote a page, and of what type it is, do not depend on how much of it was asked for.
        is_settled = done.recipe or done.is_too_long or self.resource.is_all_content
        is_unjudged = not (done.choice or is_settled)
        judged = self._second_look() if is_unjudged else done
        facts = page_metadata(
            head, self.microdata, judged, html=self.html, title=document.title, is_thread=is_thread
        )
        return {
            **facts,
            **({"confidence": 1.0} if is_unjudged and not is_thread else {}),
            "render_recommended": self._awaits_scripts(document.markdown),
            "recipe": recipe,
        }

    def _second_look(self) -> Extraction:
        tree, usual = self._parse(), replace(self.options, select=(), drop=(), detail="readable")
        return keep_content(tree, self.head, _SECOND_LOOK, usual) if tree.body else Extraction()

    def _awaits_scripts(self, markdown: str) -> bool:
        few = _FEW_WORDS[self.scripting]
        words = len(markdown.split(maxsplit=few))
        if self.options.select or words >= few or len(markdown) > _CHARS_A_WORD * few:
            return False
        is_heavy = len(self.html) > _HTML_CHARS_A_WORD * words
        asks = re.search(_ASKS_FOR_SCRIPTS, self.html) is not None
        return is_heavy or asks or self.scripting is Scripting.EMPTY_MOUNT


def _run_html2text(content: Node, base_url: str) -> str:
    require_extra("html2text", "html2text", "--converter html2text")
    from html2text import HTML2Text

    return HTML2Text(baseurl=base_url, bodywidth=0).handle(content.html or "")


def _cut(tree: LexborHTMLParser, select: tuple[str, ...], drop: tuple[str, ...]) -> str:
    """The page's HTML under --select and --drop."""
    selectors.validate(drop, "--drop")
    finish_loading(tree)
    roots, unwanted = selected(tree, select), selectors.find(tree, drop)
    if roots and tree.body:
        selectors.keep_only(tree.body, roots)
    remove(unwanted)
    return (tree.body.inner_html if roots and tree.body else tree.html) or ""
