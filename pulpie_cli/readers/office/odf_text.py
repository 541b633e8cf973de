"""Read the paragraphs, lists, tables and shapes that ODT and ODP store alike."""

import re
from collections.abc import Iterator
from functools import partial
from html import escape

from lxml import etree

from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.fragments import footnote_reference_html
from pulpie_cli.readers.common.archive import DocumentArchive
from pulpie_cli.readers.common.compose import alt_text_html
from pulpie_cli.readers.common.elements import TRUE, Element, number_of, tag_of, value_of
from pulpie_cli.readers.office import blocks
from pulpie_cli.readers.office.blocks import (
    HIDDEN,
    MAX_LABEL_LENGTH,
    MAX_STYLE_DEPTH,
    HtmlSpan,
    OfficeBlock,
    OfficeCell,
    ParagraphKind,
    classify_style,
    format_numeral,
    is_code_font,
)
from pulpie_cli.readers.office.odf import BOLD_WEIGHTS, open_object, render_whitespace
from pulpie_cli.readers.office.odf_charts import read_odf_chart
from pulpie_cli.readers.office.odf_forms import read_controls, read_fieldmark

_SKIPPED_TAG = re.compile(r"tracked-changes|annotation|forms|.*-source|.*-decls")
_ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")
_SPACES = re.compile(r"[ \t\r\n]+")
_MAX_CELL_REPEATS = 64
_CODE_STYLES = ("Source_20_Text", "Source_Text", "Teletype")


class OdfStyles:
    """The paragraph, text, list and outline styles of one document."""

    def __init__(self, *parts: Element) -> None:
        styles = (node for part in parts for node in part.iter("{*}style"))
        lists = (node for part in parts for node in part.iter("{*}list-style"))
        self._styles = {value_of(node, "name"): node for node in styles}
        self._lists = {value_of(node, "name"): node for node in lists}
        outlines = (node for part in parts for node in part.iter("{*}outline-level-style"))
        self._outline = {number_of(node, "level"): node for node in outlines}
        self._counts: dict[int, int] = {}

    def next_label(self, level: int) -> str:
        """Count a heading of this level and return its label, such as `2.1 `."""
        style = self._outline.get(level)
        self._counts = {outer: count for outer, count in self._counts.items() if outer <= level}
        self._counts[level] = self._counts.get(level, number_of(style, "start-value", 1) - 1) + 1
        if not value_of(style, "num-format"):
            return ""
        numerals = [
            format_numeral(self._counts.get(outer, 1), value_of(outer_style, "num-format"))
            for outer, outer_style in self._outline.items()
            if level - number_of(style, "display-levels", 1) < outer <= level
        ]
        number = ".".join(filter(None, numerals))
        return f"{value_of(style, 'num-prefix')}{number}{value_of(style, 'num-suffix')} "

    def paragraph_kind(self, name: str) -> ParagraphKind:
        kinds = map(classify_style, self._inheritance_chain(name))
        return next(filter(None, kinds), ParagraphKind.TEXT)

    def tags(self, name: str) -> tuple[str, ...]:
        """Return the HTML tags for a span of this style."""
        chain = self._inheritance_chain(name)
        is_code = any(ancestor in _CODE_STYLES for ancestor in chain)
        return self._resolve_tags(chain, is_code=is_code)

    def direct_tags(self, name: str) -> tuple[str, ...]:
        """Return the tags for a paragraph's direct formatting, which is in an automatic style."""
        parent = self._styles[name].getparent() if name in self._styles else None
        is_automatic = parent is not None and tag_of(parent) == "automatic-styles"
        return self._resolve_tags([name]) if is_automatic else ()

    def first_number(self, name: str, level: int) -> int | None:
        """Return the number at which a level of a list starts, or None if it has bullets."""
        for node in self._lists.get(name, ()):
            if number_of(node, "level") == level + 1 and value_of(node, "num-format"):
                return number_of(node, "start-value", 1)
        return None

    def has_marker(self, name: str, level: int) -> bool:
        """Return whether a list's level shows a bullet or a number. Slides indent plain text so."""
        nodes = (n for n in self._lists.get(name, ()) if number_of(n, "level") == level + 1)
        node = next(nodes, None)
        is_numbered = node is not None and tag_of(node) == "list-level-style-number"
        return not is_numbered or bool(value_of(node, "num-format"))

    def setting(self, names: list[str], key: str, family: str = "text") -> str:
        """Return a property from the first of the styles that sets or inherits it."""
        chain = [ancestor for name in names for ancestor in self._inheritance_chain(name)]
        return _first_value(self._find_properties(chain, family), key)

    def is_bold(self, names: list[str]) -> bool:
        return self.setting(names, "font-weight") in BOLD_WEIGHTS

    def _find_properties(self, names: list[str], family: str) -> list[Element | None]:
        return [
            self._styles[n].find(f"{{*}}{family}-properties") for n in names if n in self._styles
        ]

    def _resolve_tags(self, chain: list[str], *, is_code: bool = False) -> tuple[str, ...]:
        setting = partial(_first_value, self._find_properties(chain, "text"))
        position = setting("text-position")
        formatting = {
            HIDDEN: setting("display") == "none",
            "b": setting("font-weight") in BOLD_WEIGHTS,
            "i": setting("font-style") in ("italic", "oblique"),
            "s": setting("text-line-through-style") not in ("", "none"),
            "sup": position.startswith(("super", *"123456789")),
            "sub": position.startswith(("sub", "-")),
            "code": is_code or is_code_font(setting("font-name")),
        }
        return tuple(tag for tag, is_on in formatting.items() if is_on)

    def _inheritance_chain(self, name: str) -> list[str]:
        """Return the name of a style, then those of the styles that it inherits from."""
        names: list[str] = []
        while name and len(names) < MAX_STYLE_DEPTH:
            names.append(name)
            name = value_of(self._styles.get(name), "parent-style-name")
        return names


class OdfTextReader:
    """Reads the blocks of one document, and collects its footnotes in `notes`."""

    def __init__(
        self, archive: DocumentArchive, options: ExtractOptions, styles: OdfStyles
    ) -> None:
        self._archive, self._options, self._styles = archive, options, styles
        self.notes: list[str] = []
        self._controls: dict[str, str] | None = None
        self._last_numbers: dict[tuple[str, int], int] = {}

    def read_blocks(
        self, parent: Element, list_style: str = "", level: int = 0
    ) -> list[OfficeBlock]:
        found = []
        for node in parent:
            tag = tag_of(node)
            if tag in ("p", "h"):
                found += self._read_paragraph(node)
            elif tag == "list":
                found += self._read_list(node, value_of(node, "style-name") or list_style, level)
            elif tag == "table":
                found.append(self._read_table(node))
            elif tag == "object":
                found += read_odf_chart(open_object(self._archive, node), self._archive.budget)
            elif not _SKIPPED_TAG.fullmatch(tag):
                found += self.read_blocks(node, list_style, level)
        return found

    def read_shape(self, shape: Element) -> list[OfficeBlock]:
        """Return the blocks of a shape, or else its formula or its description."""
        found = self.read_blocks(shape)
        if any(blocks.has_text(block.html) for block in found):
            return found
        return [OfficeBlock(ParagraphKind.TEXT, self._describe(shape))]

    def _describe(self, shape: Element) -> str:
        description = shape.findtext("{*}desc") or shape.findtext("{*}title") or ""
        return self._read_formula(shape) or alt_text_html(description, self._options)

    def _read_paragraph(self, node: Element) -> list[OfficeBlock]:
        floating: list[OfficeBlock] = []
        style = value_of(node, "style-name")
        kind = ParagraphKind.HEADING if tag_of(node) == "h" else self._styles.paragraph_kind(style)
        tags = () if kind is ParagraphKind.HEADING else self._styles.direct_tags(style)
        spans = self._read_spans(node, tags, floating)
        level = number_of(node, "outline-level", 1)
        if kind is ParagraphKind.HEADING and spans and value_of(node, "is-list-header") != "true":
            spans.insert(0, HtmlSpan(escape(self._styles.next_label(level)[:MAX_LABEL_LENGTH])))
        return [blocks.make_paragraph(kind, spans, level), *floating]

    def _read_list(self, node: Element, style: str, level: int) -> list[OfficeBlock]:
        number = self._styles.first_number(style, level)
        if number is not None and _continues_numbering(node):
            number = self._last_numbers.get((style, level), number - 1) + 1
        found, has_marker = [], self._styles.has_marker(style, level)
        for item in node:
            inner = self.read_blocks(item, style, level + 1)
            if level == 0 and (not has_marker or tag_of(item) == "list-header"):
                found += inner
                continue
            if inner and inner[0].kind is ParagraphKind.TEXT and tag_of(item) == "list-item":
                if number is not None:
                    number = number_of(item, "start-value", number)
                    self._last_numbers[style, level] = number
                found.append(OfficeBlock(ParagraphKind.LIST_ITEM, inner.pop(0).html, level, number))
                number = None if number is None else number + 1
            for block in inner:
                if block.kind is ParagraphKind.TEXT:
                    found.append(OfficeBlock(ParagraphKind.ITEM_CONTINUATION, block.html, level))
                else:
                    found.append(block)
        return found

    def _read_table(self, node: Element) -> OfficeBlock:
        rows = [self._read_row(row) for row in _iter_rows(node)]
        return blocks.make_table(rows, has_header=True)

    def _read_row(self, row: Element) -> list[OfficeCell]:
        cells = []
        for cell in row.iterfind("{*}table-cell"):
            html = blocks.render_blocks(self.read_blocks(cell))
            spans = (number_of(cell, f"number-{way}-spanned", 1) for way in ("columns", "rows"))
            repeats = min(number_of(cell, "number-columns-repeated", 1), _MAX_CELL_REPEATS)
            self._archive.budget.spend(len(html) * repeats)
            cells += [OfficeCell(html, *spans)] * repeats
        return cells

    def _read_spans(
        self, node: Element, tags: tuple[str, ...], floating: list[OfficeBlock]
    ) -> list[HtmlSpan]:
        """Return the spans under a node, and add the blocks of its text boxes to `floating`."""
        spans = [HtmlSpan(escape(_SPACES.sub(" ", node.text or "")), tags)]
        for child in node:
            spans += self._read_inline(child, tags, floating)
            spans.append(HtmlSpan(escape(_SPACES.sub(" ", child.tail or "")), tags))
        return [span for span in spans if span.html and HIDDEN not in span.tags]

    def _read_inline(
        self, node: Element, tags: tuple[str, ...], floating: list[OfficeBlock]
    ) -> list[HtmlSpan]:
        match tag_of(node):
            case "s" | "tab" | "line-break":
                return [HtmlSpan(render_whitespace(node), tags)]
            case "a":
                spans = self._read_spans(node, tags, floating)
                return blocks.wrap_in_link(spans, value_of(node, "href"))
            case "bookmark" | "bookmark-start":
                return [blocks.make_anchor(node)]
            case "note":
                self.notes.append(blocks.render_blocks(self.read_blocks(node)))
                return [HtmlSpan(footnote_reference_html(len(self.notes)))]
            case "frame" | "custom-shape" | "g":
                floating += self.read_blocks(node)
                return [HtmlSpan(self._describe(node))]
            case "fieldmark":
                return [HtmlSpan(escape(read_fieldmark(node)), tags)]
            case "control":
                return [HtmlSpan(escape(self._read_control(node)), tags)]
            case "annotation" | "ruby-text":
                return []
        style_tags = self._styles.tags(value_of(node, "style-name"))
        return self._read_spans(node, tuple(dict.fromkeys(tags + style_tags)), floating)

    def _read_control(self, node: Element) -> str:
        """Return the value of the form control that a shape shows."""
        if self._controls is None:
            self._controls = read_controls(node.getroottree().getroot())
        value = self._controls.get(value_of(node, "control"), "")
        self._archive.budget.spend(len(value))  # Stored once, but copied at each use.
        return value

    def _read_formula(self, frame: Element) -> str:
        """Return the MathML of a frame's formula, or "" if it has none."""
        root = open_object(self._archive, frame.find("{*}object"))
        if tag_of(root) != "math":
            return ""
        line = frame.getparent()
        is_alone = line is not None and not "".join(line.xpath("text()")).strip()  # type: ignore[arg-type]
        root.set("display", "block" if is_alone else "inline")
        return etree.tostring(root, encoding="unicode")


def _first_value(properties: list[Element | None], key: str) -> str:
    return next(filter(None, (value_of(node, key) for node in properties)), "")


def _continues_numbering(node: Element) -> bool:
    return value_of(node, "continue-numbering") in TRUE or bool(value_of(node, "continue-list"))


def _iter_rows(parent: Element) -> Iterator[Element]:
    for node in parent:
        if tag_of(node) == "table-row":
            yield node
        elif tag_of(node) in _ROW_GROUPS:
            yield from _iter_rows(node)
