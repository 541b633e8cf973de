"""Read a web page: parse it once, extract its content and render that as Markdown."""

import re
from dataclasses import replace

from pulpie_cli.core.document import Document, Include, Metadata, Resource
from pulpie_cli.core.errors import EmptyPage, require_extra
from pulpie_cli.extract.builtin.engine import BuiltinEngine
from pulpie_cli.extract.content import Extraction, extract_content, find_selected, remove_nodes
from pulpie_cli.extract.embedded_body import reveal_embedded_body
from pulpie_cli.extract.empty_pages import Scripting, classify_scripting, empty_page_error, is_blank
from pulpie_cli.extract.engines import load_engine
from pulpie_cli.extract.head import find_page_links, read_head
from pulpie_cli.extract.layout.apply import set_title
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.prediction import Engine
from pulpie_cli.extract.sites import registry as sites
from pulpie_cli.extract.title import declared_title
from pulpie_cli.html import selectors
from pulpie_cli.html.dom import Node, Tree
from pulpie_cli.html.parse import finish_loading, parse_page
from pulpie_cli.readers.common.compose import render_document, with_raw_html, with_text
from pulpie_cli.readers.common.naming import default_title, name_of, primary_language

# A page with scripts and fewer words than this may be waiting for them.
_MIN_WORDS = {Scripting.NONE: 0, Scripting.SOME: 50, Scripting.EMPTY_MOUNT: 300}
_HEAVY_HTML_CHARS_PER_WORD = 200  # With less markup, it is simply a short page.
_MAX_CHARS_PER_WORD = 20  # URLs included. More means a language that has no spaces.
_JAVASCRIPT_NOTICE = r"(?i)(?:enable|requires?|turn on) javascript"
_METADATA_ENGINE = BuiltinEngine()


def read(
    resource: Resource, options: ExtractOptions, include: Include, engine: Engine | None = None
) -> Document:
    """Convert a web page. `engine` overrides the one in `options`, as for scoring a new model."""
    page = _HtmlPage(resource, options, include)
    return page.convert_raw() if options.detail == "raw" else page.convert(engine)


class _HtmlPage:
    """One conversion of a page. Converting changes its tree, so it is used once."""

    def __init__(self, resource: Resource, options: ExtractOptions, include: Include) -> None:
        self.resource, self.options, self.include = resource, options, include
        self.html = resource.text()
        self.tree = tree = self._parse()
        self.head = head = read_head(tree, resource.url)
        self.title = declared_title(head) or default_title(resource)
        # These are read now, since extraction removes their markup.
        self.links = find_page_links(tree, head.base_url) if Include.LINKS in include else ()
        self.scripting = classify_scripting(tree)
        self.microdata: dict[str, str] = {}
        if Include.METADATA in include:
            from pulpie_cli.extract.metadata.structured_data import read_microdata

            self.microdata = read_microdata(tree)

    def _parse(self) -> Tree:
        limit, name = self.options.max_nesting, name_of(self.resource)
        return parse_page(
            self.html, max_nesting=limit, name=name, content_type=self.resource.content_type
        )

    def convert(self, engine: Engine | None = None) -> Document:
        tree, head, options, body = self.tree, self.head, self.options, self.tree.body
        if body is None:
            frames = " ".join(find_page_links(tree, head.base_url))
            raise EmptyPage(
                f"{name_of(self.resource)} only holds frames.",
                remedy=f"Get one of them. {frames}",
                links=self.links,
            )
        explainer = None
        if Include.EXPLANATION in self.include:
            from pulpie_cli.extract.explain import Explainer

            explainer = Explainer(tree)
        is_composed = self.resource.is_all_content
        is_thread = not is_composed and sites.rewrite_thread(tree, head, options)
        if not (is_composed or is_thread):
            reveal_embedded_body(tree, head)
        keeps_everything = is_composed or is_thread or options.detail in ("full", "raw")
        engine = None if keeps_everything else engine or load_engine(options)
        comments = "" if keeps_everything else sites.take_comments(tree, head, options)
        extraction = extract_content(tree, head, engine, options, self.resource.layouts)
        if extraction.site_layout:
            self.title = set_title(tree, head, extraction.site_layout) or self.title
        if comments:
            sites.append_comments(tree, comments, options)
        if not options.select and is_blank(body, self.scripting):
            raise empty_page_error(name_of(self.resource), self.scripting, self.links)
        document = render_document(
            body,
            options,
            source=self.resource.url,
            base_url=head.base_url,
            title=self.title,
            with_anchors=Include.BODY in self.include,
        )
        if options.converter == "html2text":
            document = with_text(document, _run_html2text(body, head.base_url))
        engine_name = engine.name if engine else None
        explanation = (
            explainer.explain(extraction, engine_name, bool(comments)) if explainer else ()
        )
        return replace(
            document,
            engine=engine_name,
            metadata=self._collect_metadata(extraction, is_thread, document),
            warnings=extraction.warnings,
            links=self.links,
            explanation=explanation,
        )

    def convert_raw(self) -> Document:
        """Return the page's HTML for --detail raw, even if the page has no content."""
        select, drop = self.options.select, self.options.drop
        html = _filter_html(self._parse(), select, drop) if select or drop else self.html
        try:
            document = self.convert()
        except EmptyPage:
            empty = Document(self.resource.url, self.title, "", links=self.links)
            document = replace(empty, metadata=self._collect_metadata(Extraction(), False, empty))
        return with_raw_html(document, html)

    def _collect_metadata(
        self, extraction: Extraction, is_thread: bool, document: Document
    ) -> Metadata:
        head, recipe = self.head, extraction.recipe_name
        if Include.METADATA not in self.include:
            language = primary_language(head.language)
            return {k: v for k, v in {"language": language, "recipe": recipe}.items() if v}
        from pulpie_cli.extract.metadata.page import read_page_metadata

        # A page's author and type must not depend on how much of the page was asked for.
        is_composed = self.resource.is_all_content
        needs_no_engine = recipe or extraction.is_too_long or is_composed
        skipped_engine = not (extraction.selection or needs_no_engine)
        main_content = self._extract_for_metadata() if skipped_engine else extraction
        metadata = read_page_metadata(
            head,
            self.microdata,
            main_content,
            html=self.html,
            title=document.title,
            is_thread=is_thread,
        )
        return {
            **metadata,
            **({"confidence": 1.0} if skipped_engine and not is_thread else {}),
            "render_recommended": self._may_need_javascript(document.markdown),
            "recipe": recipe,
        }

    def _extract_for_metadata(self) -> Extraction:
        """Extract the main content from a fresh tree, with no --select, --drop or --detail."""
        tree = self._parse()
        if not tree.body:
            return Extraction()
        defaults = replace(self.options, select=(), drop=(), detail="readable")
        return extract_content(tree, self.head, _METADATA_ENGINE, defaults)

    def _may_need_javascript(self, markdown: str) -> bool:
        """Return whether the page has so little text that its scripts probably add the rest."""
        min_words = _MIN_WORDS[self.scripting]
        words = len(markdown.split(maxsplit=min_words))
        has_enough_text = words >= min_words or len(markdown) > _MAX_CHARS_PER_WORD * min_words
        if self.options.select or has_enough_text:
            return False
        is_heavy = len(self.html) > _HEAVY_HTML_CHARS_PER_WORD * words
        has_notice = re.search(_JAVASCRIPT_NOTICE, self.html) is not None
        return is_heavy or has_notice or self.scripting is Scripting.EMPTY_MOUNT


def _run_html2text(content: Node, base_url: str) -> str:
    require_extra("html2text", "html2text", "--converter html2text")
    from html2text import HTML2Text

    return HTML2Text(baseurl=base_url, bodywidth=0).handle(content.html or "")


def _filter_html(tree: Tree, select: tuple[str, ...], drop: tuple[str, ...]) -> str:
    """Return the page's HTML after --select and --drop."""
    selectors.validate(drop, "--drop")
    finish_loading(tree)
    roots, unwanted = find_selected(tree, select), selectors.find(tree, drop)
    if roots and tree.body:
        selectors.keep_only(tree.body, roots)
    remove_nodes(unwanted)
    return (tree.body.inner_html if roots and tree.body else tree.html) or ""
