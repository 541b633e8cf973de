"""Word documents, as they read with every tracked change accepted."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from html import escape

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.fragments import footnote_reference_html, footnotes_html
from pulpie_cli.readers.common.archive import DocumentArchive
from pulpie_cli.readers.common.compose import alt_text_html, compose_with_title
from pulpie_cli.readers.common.elements import FALSE, Element, number_of, tag_of, value_of
from pulpie_cli.readers.office import blocks
from pulpie_cli.readers.office.blocks import HIDDEN, Block, Cell, Kind, Span
from pulpie_cli.readers.office.docx_styles import Styles, is_on
from pulpie_cli.readers.office.drawings import drawn
from pulpie_cli.readers.office.equations import equation
from pulpie_cli.readers.office.ooxml import Part, children, main_part, properties_of
from pulpie_cli.readers.office.symbols import in_unicode, symbol
from pulpie_cli.readers.office.word_fields import Fields, address_in
from pulpie_cli.readers.office.word_numbering import Numbering

_REMOVED = ("del", "moveFrom")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "<br>", "cr": "<br>", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnotes", "endnoteReference": "endnotes"}


def read(resource: Resource, options: ExtractOptions, also: Include) -> Document:
    archive = DocumentArchive(resource, options)
    main = main_part(archive)
    styles = Styles(main.related("styles").optional_root)
    story = _Story(main, options, styles, Numbering(main.related("numbering").optional_root))
    html = blocks.html_of(blocks.with_title(story.blocks(main.root)))
    notes = footnotes_html(story.notes())
    warnings = []
    if main.root.find("{*}body/{*}altChunk") is not None:
        warnings.append("Text that is embedded in another format is left out. Save it in Word.")
    return compose_with_title(html + notes, resource, options, properties_of(archive), warnings)


@dataclass(slots=True)
class _Line:
    """What is gathered from one paragraph."""

    spans: list[Span] = field(default_factory=list)
    floating: list[Block] = field(default_factory=list)
    """The text boxes and charts that are anchored in it."""
    fields: Fields = field(default_factory=Fields)


@dataclass(frozen=True, slots=True)
class _Story:
    """The text of one part: the body, or its notes."""

    part: Part
    options: ExtractOptions
    styles: Styles
    numbering: Numbering
    cited: dict[tuple[str, str], int] = field(default_factory=dict)

    def blocks(self, holder: Element) -> list[Block]:
        found, line = [], _Line()
        for node in _unwrapped(holder, "p", "tbl", "bookmarkStart"):
            if tag_of(node) == "tbl":
                found.append(self._table(node))
                continue
            self._gather(node, line)
            # A paragraph whose end was deleted runs on into the next.
            if tag_of(node) == "p" and node.find("{*}pPr/{*}rPr/{*}del") is None:
                found += [self._paragraph(node, line.spans), *line.floating]
                line = _Line()
        return [*found, Block(Kind.TEXT, blocks.inline(line.spans))] if line.spans else found

    def notes(self) -> Iterator[str]:
        """Those that the text refers to, in that order."""
        parts = {kind: self.part.related(kind) for kind in _NOTES.values()}
        notes = {
            (kind, value_of(note, "id")): note
            for kind, part in parts.items()
            for note in part.optional_root
        }
        for key in list(self.cited):
            story = replace(self, part=parts[key[0]])
            yield blocks.html_of(story.blocks(notes[key])) if key in notes else ""

    def _paragraph(self, node: Element, spans: list[Span]) -> Block:
        role = self.styles.role(node.find("{*}pPr"))
        marker = self.numbering.marker(role)
        if role.kind in (Kind.TITLE, Kind.HEADING):
            if not any(blocks.has_text(span.html) for span in spans):
                return blocks.paragraph(Kind.TEXT, spans)
            if marker and marker.number is not None:
                spans.insert(0, Span(f"{escape(marker.label)} "))
        elif marker and role.kind is not Kind.CODE:
            kind = Kind.ITEM if marker.label else Kind.MORE_OF_ITEM
            return blocks.paragraph(kind, spans, marker.level or role.level, marker.number)
        return blocks.paragraph(role.kind, spans, role.level)

    def _gather(self, node: Element, line: _Line) -> None:
        tag = tag_of(node)
        if tag == "r":
            self._run(node, line)
        elif tag in ("oMath", "oMathPara"):
            line.spans.append(Span(equation(node)))
        elif tag == "bookmarkStart":
            line.spans.append(blocks.bookmark(node))
        elif tag not in _REMOVED and not tag.endswith("Pr"):
            inner = replace(line, spans=[]) if (address := self._address(node)) else line
            for child in children(node):
                self._gather(child, inner)
            line.spans += blocks.linked(inner.spans, address) if address else []

    def _address(self, node: Element) -> str:
        if tag_of(node) == "hyperlink":
            anchor = value_of(node, "anchor")
            return self.part.target(node) + (anchor and f"#{anchor}")
        return address_in(value_of(node, "instr")) if tag_of(node) == "fldSimple" else ""

    def _run(self, run: Element, line: _Line) -> None:
        look = run.find("{*}rPr")
        tags = self.styles.tags(look)
        font = value_of(look.find("{*}rFonts"), "ascii") if look is not None else ""
        for node in children(run) if HIDDEN not in tags else ():
            tag = tag_of(node)
            if tag == "t":
                line.spans.append(Span(escape(in_unicode(node.text or "", font)), tags))
            elif tag in ("sym", "symEx"):
                line.spans.append(Span(escape(symbol(node)), tags))
            elif tag in _CHARACTERS:
                line.spans.append(Span(_CHARACTERS[tag], tags))
            elif tag in ("fldChar", "instrText"):
                line.fields.take(node, line.spans)
            elif tag in _NOTES:
                key = _NOTES[tag], value_of(node, "id")
                number = self.cited.setdefault(key, len(self.cited) + 1)
                line.spans.append(Span(footnote_reference_html(number)))
                break  # What follows is a custom mark.
            elif tag in ("drawing", "pict", "object"):
                self._drawing(node, line)
            elif tag == "ruby":
                for base in node.iterfind("{*}rubyBase"):
                    self._gather(base, line)

    def _drawing(self, node: Element, line: _Line) -> None:
        boxes = list(_unwrapped(node, "txbxContent"))
        line.floating += [block for box in boxes for block in self.blocks(box)]
        if not boxes:
            line.floating += drawn(node, self.part)
            description = value_of(node.find(".//{*}docPr"), "descr")
            line.spans.append(Span(alt_text_html(description, self.options)))

    def _table(self, node: Element) -> Block:
        rows: list[list[Cell]] = []
        merging: dict[int, tuple[int, int]] = {}  # By column: the row and place of a merged cell.
        for row in _unwrapped(node, "tr"):
            if row.find("{*}trPr/{*}del") is not None:
                continue
            column = number_of(row.find("{*}trPr/{*}gridBefore"))
            rows.append([Cell("", column)] if column > 0 else [])
            for cell in _unwrapped(row, "tc"):
                width = max(number_of(cell.find("{*}tcPr/{*}gridSpan")), 1)
                merge = cell.find("{*}tcPr/{*}vMerge")
                if merge is not None and value_of(merge) != "restart" and column in merging:
                    top, place = merging[column]
                    rows[top][place] = rows[top][place]._replace(rows=len(rows) - top)
                else:
                    merging[column] = len(rows) - 1, len(rows[-1])
                    rows[-1].append(Cell(blocks.html_of(self.blocks(cell)), width))
                column += width
        return blocks.table(rows, has_header=_has_header(node))


def _has_header(table: Element) -> bool:
    """Unless the table's options say that its first row is like the rest."""
    look = table.find("{*}tblPr/{*}tblLook")
    is_repeated = is_on(table.find("{*}tr/{*}trPr/{*}tblHeader"))
    return is_repeated or value_of(look, "firstRow") not in FALSE


def _unwrapped(holder: Element, *tags: str) -> Iterator[Element]:
    """The children of these tags, also from inside content controls and insertions."""
    for node in children(holder):
        if tag_of(node) in tags:
            yield node
        elif tag_of(node) not in _REMOVED:
            yield from _unwrapped(node, *tags)
