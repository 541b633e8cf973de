"""Read Word documents, with every tracked change accepted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from html import escape

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.fragments import footnote_reference_html, footnotes_html
from pulpie_cli.readers.common.archive import DocumentArchive
from pulpie_cli.readers.common.budget import PAGE_BYTES
from pulpie_cli.readers.common.compose import alt_text_html, compose_with_title
from pulpie_cli.readers.common.elements import FALSE, Element, number_of, tag_of, value_of
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.detection.signatures import DOCX
from pulpie_cli.readers.office import blocks
from pulpie_cli.readers.office.blocks import (
    HIDDEN,
    HtmlSpan,
    OfficeBlock,
    OfficeCell,
    ParagraphKind,
    wrap_in_link,
)
from pulpie_cli.readers.office.charts import read_graphic_frame
from pulpie_cli.readers.office.docx_chunks import read_text_chunk
from pulpie_cli.readers.office.docx_forms import read_form_field, update_content_controls
from pulpie_cli.readers.office.docx_styles import WordNumbering, WordStyles
from pulpie_cli.readers.office.equations import render_equation
from pulpie_cli.readers.office.ooxml import (
    PackagePart,
    is_on,
    open_main_part,
    read_core_properties,
    read_symbol,
    resolved_children,
    symbols_to_unicode,
)

_REMOVED = ("del", "moveFrom")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "<br>", "cr": "<br>", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnotes", "endnoteReference": "endnotes"}
_HYPERLINK = re.compile(r'\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\]\S*))?(?:.*?\\l\s+"([^"]*)")?', re.S)
_REFERENCE = re.compile(r"\s*REF\s+(\S+).*\\h", re.DOTALL)
_MAX_INSTRUCTION_LENGTH = 4000
_MAX_RESULT_SPANS = 20  # So many are searched for text, as fields may nest without limit.
_MAX_CHUNK_DEPTH = 3
_CHUNK_WARNING = "Text that is embedded in another format is left out. Save it in Word."


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    archive, output = DocumentArchive(resource, options), _SideOutput()
    found = _read_document(archive, options, output, depth=0)
    html = blocks.render_blocks(blocks.mark_title(found)) + footnotes_html(output.notes)
    properties = read_core_properties(archive)
    return compose_with_title(html, resource, options, properties, sorted(output.warnings))


@dataclass(slots=True)
class _SideOutput:
    """What a document, and the documents embedded in it, give besides their blocks."""

    notes: list[str] = field(default_factory=list)
    warnings: set[str] = field(default_factory=set)


def _read_document(
    archive: DocumentArchive, options: ExtractOptions, output: _SideOutput, depth: int
) -> list[OfficeBlock]:
    main = open_main_part(archive)
    styles = WordStyles(main.find_related("styles").optional_root)
    numbering = WordNumbering(main.find_related("numbering").optional_root)
    update_content_controls(main, styles)
    story = _Story(main, options, styles, numbering, output, depth)
    found = story.read_blocks(main.root)
    story.read_notes()
    return found


@dataclass(slots=True)
class _OpenField:
    value_index: int | None = None
    """The index of the span with a form field's value, which a stored result replaces."""
    instruction: str = ""
    result_start: int | None = None
    """The index among the paragraph's spans at which the field's result starts."""


class _FieldStack:
    """The fields that are open in one paragraph.

    Fields are how older files and tables of contents store their links.
    """

    def __init__(self) -> None:
        self._open: list[_OpenField] = []

    def feed(self, node: Element, spans: list[HtmlSpan]) -> None:
        """Process a `fldChar` or an `instrText`. When a link's field ends, wrap it in `spans`."""
        step = value_of(node, "fldCharType")
        if step == "begin":
            value = read_form_field(node)
            self._open.append(_OpenField(len(spans) if value else None))
            spans += [HtmlSpan(escape(value))] if value else []
        elif not self._open:
            return
        elif tag_of(node) == "instrText":
            instruction = self._open[-1].instruction + (node.text or "")
            self._open[-1].instruction = instruction[:_MAX_INSTRUCTION_LENGTH]
        elif step == "separate":
            self._open[-1].result_start = len(spans)
        else:
            self._close(self._open.pop(), spans)

    def _close(self, current: _OpenField, spans: list[HtmlSpan]) -> None:
        if current.result_start is None:
            return
        if (index := current.value_index) is not None:
            result = spans[index + 1 : index + _MAX_RESULT_SPANS]
            if any(blocks.has_text(span.html) for span in result):
                spans[index] = HtmlSpan("")
        if self._open and self._open[-1].result_start is None:  # It is part of an instruction.
            del spans[current.result_start :]
        elif url := _parse_field_url(current.instruction):
            spans[current.result_start :] = wrap_in_link(spans[current.result_start :], url)


@dataclass(slots=True)
class _ParagraphContent:
    """What has been collected from one paragraph so far."""

    spans: list[HtmlSpan] = field(default_factory=list)
    floating: list[OfficeBlock] = field(default_factory=list)
    """The text boxes and charts that are anchored in it."""
    fields: _FieldStack = field(default_factory=_FieldStack)


@dataclass(frozen=True, slots=True)
class _Story:
    """Reads the text of one part, which Word calls a story: the body, or its notes."""

    part: PackagePart
    options: ExtractOptions
    styles: WordStyles
    numbering: WordNumbering
    output: _SideOutput
    depth: int
    """How many documents this one is embedded in."""
    note_numbers: dict[tuple[str, str], int] = field(default_factory=dict)
    """The number of each note that was referred to, by its part and id."""

    def read_blocks(self, parent: Element) -> list[OfficeBlock]:
        found, content = [], _ParagraphContent()
        for node in _find_children(parent, "p", "tbl", "altChunk", "bookmarkStart"):
            if tag_of(node) == "tbl":
                found.append(self._read_table(node))
                continue
            if tag_of(node) == "altChunk":
                found += self._read_chunk(node)
                continue
            self._collect(node, content)
            if tag_of(node) == "p" and not _continues_into_next(node):
                found += [self._make_paragraph(node, content.spans), *content.floating]
                content = _ParagraphContent()
        if content.spans:
            found.append(OfficeBlock(ParagraphKind.TEXT, blocks.render_spans(content.spans)))
        return found

    def read_notes(self) -> None:
        """Fill in the HTML of each footnote and endnote that was referred to."""
        parts = {kind: self.part.find_related(kind) for kind in _NOTES.values()}
        notes = {
            (kind, value_of(note, "id")): note
            for kind, part in parts.items()
            for note in part.optional_root
        }
        for key, number in list(self.note_numbers.items()):
            if key in notes:
                story = replace(self, part=parts[key[0]])
                self.output.notes[number - 1] = blocks.render_blocks(story.read_blocks(notes[key]))

    def _read_chunk(self, node: Element) -> list[OfficeBlock]:
        """Return the blocks of an `altChunk`: a file that Word merges in when it opens this one."""
        archive, name = self.part.archive, self.part.resolve_target(node)
        if name in archive and self.depth < _MAX_CHUNK_DEPTH:
            archive.budget.spend(PAGE_BYTES)
            body = archive.read(name)
            kind = media_type(Resource("", body, name=name))
            chunk = replace(archive.resource, body=body, content_type=kind)
            if kind == DOCX:
                inner = DocumentArchive(chunk, self.options, archive.budget)
                return _read_document(inner, self.options, self.output, self.depth + 1)
            if (found := read_text_chunk(chunk, self.options, archive.budget)) is not None:
                return found
        self.output.warnings.add(_CHUNK_WARNING)
        return []

    def _make_paragraph(self, node: Element, spans: list[HtmlSpan]) -> OfficeBlock:
        role = self.styles.paragraph_role(node.find("{*}pPr"))
        marker = self.numbering.next_marker(role)
        if role.kind in blocks.HEADING_KINDS:
            if not any(blocks.has_text(span.html) for span in spans):
                return blocks.make_paragraph(ParagraphKind.TEXT, spans)
            if marker and marker.number is not None:
                spans.insert(0, HtmlSpan(f"{escape(marker.label)} "))
        elif marker and role.kind is not ParagraphKind.CODE:
            kind = ParagraphKind.LIST_ITEM if marker.label else ParagraphKind.ITEM_CONTINUATION
            return blocks.make_paragraph(kind, spans, marker.level or role.level, marker.number)
        return blocks.make_paragraph(role.kind, spans, role.level)

    def _collect(self, node: Element, content: _ParagraphContent) -> None:
        """Add the runs, equations and bookmarks under a node to `content`."""
        tag = tag_of(node)
        if tag == "r":
            self._collect_run(node, content)
        elif tag in ("oMath", "oMathPara"):
            content.spans.append(HtmlSpan(render_equation(node)))
        elif tag == "altChunk":  # Generators put it in a paragraph, and Word accepts that.
            content.floating += self._read_chunk(node)
        elif tag == "bookmarkStart":
            content.spans.append(blocks.make_anchor(node))
        elif tag not in _REMOVED and not tag.endswith("Pr"):
            inner = replace(content, spans=[]) if (url := self._link_url(node)) else content
            for child in resolved_children(node):
                self._collect(child, inner)
            content.spans += blocks.wrap_in_link(inner.spans, url) if url else []

    def _link_url(self, node: Element) -> str:
        if tag_of(node) == "hyperlink":
            anchor = value_of(node, "anchor")
            return self.part.resolve_target(node) + (anchor and f"#{anchor}")
        return _parse_field_url(value_of(node, "instr")) if tag_of(node) == "fldSimple" else ""

    def _collect_run(self, run: Element, content: _ParagraphContent) -> None:
        properties = run.find("{*}rPr")
        tags = self.styles.tags(properties)
        font = value_of(properties.find("{*}rFonts"), "ascii") if properties is not None else ""
        for node in resolved_children(run) if HIDDEN not in tags else ():
            tag = tag_of(node)
            if tag == "t":
                text = symbols_to_unicode(node.text or "", font)
                content.spans.append(HtmlSpan(escape(text), tags))
            elif tag in ("sym", "symEx"):
                content.spans.append(HtmlSpan(escape(read_symbol(node)), tags))
            elif tag in _CHARACTERS:
                content.spans.append(HtmlSpan(_CHARACTERS[tag], tags))
            elif tag in ("fldChar", "instrText"):
                content.fields.feed(node, content.spans)
            elif tag in _NOTES:
                key = _NOTES[tag], value_of(node, "id")
                if key not in self.note_numbers:
                    self.output.notes.append("")
                    self.note_numbers[key] = len(self.output.notes)
                content.spans.append(HtmlSpan(footnote_reference_html(self.note_numbers[key])))
                break  # What follows is a custom mark.
            elif tag in ("drawing", "pict", "object"):
                self._collect_drawing(node, content)
            elif tag == "altChunk":
                self._collect(node, content)
            elif tag == "ruby":
                for base in node.iterfind("{*}rubyBase"):
                    self._collect(base, content)

    def _collect_drawing(self, node: Element, content: _ParagraphContent) -> None:
        boxes = list(_find_children(node, "txbxContent"))
        content.floating += [block for box in boxes for block in self.read_blocks(box)]
        if not boxes:
            content.floating += read_graphic_frame(node, self.part)
            description = value_of(node.find(".//{*}docPr"), "descr")
            content.spans.append(HtmlSpan(alt_text_html(description, self.options)))

    def _read_table(self, node: Element) -> OfficeBlock:
        rows: list[list[OfficeCell]] = []
        merging: dict[int, tuple[int, int]] = {}  # By column: a merged cell's row and index.
        for row in _find_children(node, "tr"):
            if row.find("{*}trPr/{*}del") is not None:
                continue
            column = number_of(row.find("{*}trPr/{*}gridBefore"))
            rows.append([OfficeCell("", column)] if column > 0 else [])
            for cell in _find_children(row, "tc"):
                width = max(number_of(cell.find("{*}tcPr/{*}gridSpan")), 1)
                merge = cell.find("{*}tcPr/{*}vMerge")
                if merge is not None and value_of(merge) != "restart" and column in merging:
                    top, index = merging[column]
                    rows[top][index] = rows[top][index]._replace(rows=len(rows) - top)
                else:
                    merging[column] = len(rows) - 1, len(rows[-1])
                    rows[-1].append(OfficeCell(blocks.render_blocks(self.read_blocks(cell)), width))
                column += width
        return blocks.make_table(rows, has_header=_has_header(node))


def _has_header(table: Element) -> bool:
    """Return True unless the table's options say that its first row is like the rest."""
    formatting = table.find("{*}tblPr/{*}tblLook")
    is_repeated = is_on(table.find("{*}tr/{*}trPr/{*}tblHeader"))
    return is_repeated or value_of(formatting, "firstRow") not in FALSE


def _find_children(parent: Element, *tags: str) -> Iterator[Element]:
    """Yield the children with these tags, also from inside content controls and insertions."""
    for node in resolved_children(parent):
        if tag_of(node) in tags:
            yield node
        elif tag_of(node) not in _REMOVED:
            yield from _find_children(node, *tags)


def _continues_into_next(paragraph: Element) -> bool:
    """Return whether a paragraph's mark was deleted, or it is the drop cap of the next one."""
    is_drop_cap = value_of(paragraph.find("{*}pPr/{*}framePr"), "dropCap") in ("drop", "margin")
    return is_drop_cap or paragraph.find("{*}pPr/{*}rPr/{*}del") is not None


def _parse_field_url(instruction: str) -> str:
    """Return the target of a HYPERLINK or REF instruction, or an empty string."""
    instruction = instruction[:_MAX_INSTRUCTION_LENGTH]
    if link := _HYPERLINK.match(instruction):
        return (link[1] or link[2] or "") + (f"#{link[3]}" if link[3] else "")
    reference = _REFERENCE.match(instruction)
    return f"#{reference[1]}" if reference else ""
