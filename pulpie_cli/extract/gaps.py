"""Fill the gaps that an engine leaves in the content, since it scores one block at a time.

Both steps change `kept`, which has a flag for each block. A list named `..._before` holds running
totals, so the amount in `blocks[start:end]` is `totals[end] - totals[start]`.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import accumulate, compress

from selectolax.lexbor import LexborNode

from pulpie_cli.extract.boilerplate import has_boilerplate, is_main, is_note, may_be_boilerplate
from pulpie_cli.html.blocks import HtmlBlock, HtmlBox, HtmlLayout
from pulpie_cli.html.render.tables import is_data_table
from pulpie_cli.text.html_tags import name_set

_ARTICLE_OR_SECTION = re.compile(r" x(article|section)(?= |$)")
_NO_CLASSES = re.compile(r"(\s+(x[a-z0-9]+|#\S+))*\s*")
_QUOTE_OR_FIGURE = re.compile(r" x(blockquote|figure)\b")
_CAPTION = re.compile("caption| xfigure", re.IGNORECASE)
_ANCHORED_HEADING = re.compile(r" xh[2-6] (?:(?! x)[^#])*#")
_LIST_TAGS = name_set("ul ol dl li dt dd")
_PROSE_TAGS = name_set("p ul ol dl li dt dd figure figcaption blockquote details section")

_MIN_CONTENT_BOX_SHARE = 0.7  # A box is content if this much of its other text is kept.
_MIN_DOCS_BODY_SHARE = 0.95  # The body of a docs page holds this much of the kept text.
_MIN_INLINE_CODE_BLOCKS = 3  # With this many, a page counts as docs.
_MAX_SIMPLE_MAIN_BLOCKS = 40
_MAX_ENTRY_BLOCKS = 40
_MAX_SHORT_PAGE_BLOCKS = 100
# To be restored to an article, a part must score this much: after its text, or with a class in it.
_MIN_TAIL_SCORE = 0.5
_MIN_NAMED_SCORE = 0.1

_MIN_NEIGHBOUR_SHARE = 0.5  # Of the text on one side of a gap.
_MIN_TABLE_SHARE = 0.3  # A table is content if this much of its text is kept.


def restore_prose(
    layout: HtmlLayout, kept: list[bool], article_scores: Sequence[float] | None
) -> None:
    """Keep the dropped parts that the page's author wrote. At least one block must be kept.

    To an engine, a list of links or a caption looks like a menu. But a site's templates name their
    parts, so a part of the content that has no such name is the author's. `article_scores`
    are the engine's scores, if the page is an article, where they are most reliable.
    """
    _complete_entries(layout, kept)
    content = _ContentRegion(layout, kept)
    start, end = content.start, content.end
    if box := _find_simple_main(layout, start, end) or _find_contents_box(layout, start, end):
        kept[box.start : box.end] = [True] * (box.end - box.start)
        return
    for start, end, part in _dropped_parts(layout, content.kept_before):
        if article_scores and content.is_article_extra(start, part, max(article_scores[start:end])):
            continue
        if content.surrounds(start, end, part) and content.is_by_author(start, end, part):
            kept[start:end] = [True] * (end - start)


def _complete_entries(layout: HtmlLayout, kept: list[bool]) -> None:
    """Keep the rest of each short, partly kept `article` whose subheading has an anchor.

    That is an entry of a reference, whose signature and types an engine may take for labels.
    """
    for box in layout.boxes:
        start, end, first = box.start, box.end, layout.blocks[box.start]
        if " xarticle" not in box.names or end - start > _MAX_ENTRY_BLOCKS or first.kind == "h1":
            continue
        has_anchor = _ANCHORED_HEADING.search(layout.boxes[first.parent].names + first.names)
        if has_anchor and any(kept[start:end]) and not has_boilerplate(layout, start, end):
            kept[start:end] = [True] * (end - start)


class _ContentRegion:
    """Where the kept blocks are in a page, before any are restored."""

    def __init__(self, layout: HtmlLayout, kept: Sequence[bool]) -> None:
        self.layout, blocks = layout, layout.blocks
        self.start, self.end = kept.index(True), len(kept) - kept[::-1].index(True)
        sizes, kept_blocks = [len(block.text) for block in blocks], list(compress(blocks, kept))
        self.text_before = [0, *accumulate(sizes)]
        self.kept_before = [0, *accumulate(map(int.__mul__, sizes, kept))]
        is_docs = _has_inline_code(blocks) or any(block.kind == "pre" for block in kept_blocks)
        # Docs and short pages put classes on the author's parts too: tabs, cards, contents lists.
        self.is_lenient = is_docs or len(blocks) <= _MAX_SHORT_PAGE_BLOCKS
        self.docs_boxes = _find_docs_boxes(layout, self.kept_before) if is_docs else set()
        # A box with no kept block of its own only lays the content out beside something else.
        self.content_boxes = {block.parent for block in kept_blocks} | self.docs_boxes

    def surrounds(self, start: int, end: int, part: HtmlBlock | HtmlBox) -> bool:
        """Return whether the box around a dropped part is otherwise content."""
        box = self.layout.boxes[part.parent]
        size = self.text_before[end] - self.text_before[start]
        tag = _node_of(part).tag
        may_come_first = self.is_lenient and tag in _PROSE_TAGS and is_main(box.names)
        if not size or (start < self.start and not may_come_first):
            return False
        # A list or a manual with gaps is misleading, however little of it was kept.
        if tag == "li" or part.parent in self.docs_boxes:
            return True
        other_size = self.text_before[box.end] - self.text_before[box.start] - size
        kept_size = self.kept_before[box.end] - self.kept_before[box.start]
        return kept_size >= _MIN_CONTENT_BOX_SHARE * other_size

    def is_article_extra(self, start: int, part: HtmlBlock | HtmlBox, score: float) -> bool:
        """Return whether a dropped part of an article is a teaser, a credit or an appeal.

        Editors write those with no class too, above all after the text. `score` is the part's best.
        """
        is_attribution = _QUOTE_OR_FIGURE.match(self.layout.boxes[part.parent].names)
        if is_attribution or is_note(part.names) or _is_plain_list(part):
            return False
        if start >= self.end:
            return score < _MIN_TAIL_SCORE
        return score < _MIN_NAMED_SCORE and not (
            _is_plain_prose(part) or _CAPTION.search(part.names)
        )

    def is_by_author(self, start: int, end: int, part: HtmlBlock | HtmlBox) -> bool:
        """Return whether a dropped part looks like the author's, and not the site template's."""
        layout, box = self.layout, self.layout.boxes[part.parent]
        if _QUOTE_OR_FIGURE.match(box.names):  # Its footer is an attribution.
            return True
        is_inside = start < self.end or part.parent in self.content_boxes
        is_page_footer = start >= self.end and box.end - box.start == len(layout.blocks)
        looks_authored = (self.is_lenient and not is_page_footer) or _is_plain_prose(part)
        is_candidate = (is_inside and looks_authored) or is_note(part.names)
        return is_candidate and not has_boilerplate(layout, start, end)


def has_code(blocks: Sequence[HtmlBlock]) -> bool:
    """Return whether the page has a code block, or several blocks with inline code."""
    return any(block.kind == "pre" for block in blocks) or _has_inline_code(blocks)


def _has_inline_code(blocks: Sequence[HtmlBlock]) -> bool:
    return sum(" xcode" in block.inner_names for block in blocks) >= _MIN_INLINE_CODE_BLOCKS


def _find_docs_boxes(layout: HtmlLayout, kept_before: Sequence[int]) -> set[int]:
    """Return the boxes inside the one that holds nearly all kept text, except boilerplate."""
    boxes, min_size = layout.boxes, _MIN_DOCS_BODY_SHARE * kept_before[-1]
    sizes = (kept_before[box.end] - kept_before[box.start] for box in boxes)
    body = next(index for index, size in enumerate(sizes) if size >= min_size)
    inside = {body}
    for index in reversed(range(body)):
        if boxes[index].parent in inside and not may_be_boilerplate(boxes[index].names):
            inside.add(index)
    # Any other element may be a layout wrapper that holds a sidebar too.
    return inside if _ARTICLE_OR_SECTION.search(boxes[body].names) else inside - {body}


def _find_simple_main(layout: HtmlLayout, start: int, end: int) -> HtmlBox | None:
    """Return the `main` or `article` around these blocks, if it is simple and all content."""
    enclosing = (box for box in layout.boxes if box.start <= start and end <= box.end)
    main = next((box for box in enclosing if is_main(box.names)), None)
    if main is None:
        return None
    blocks = layout.blocks[main.start : main.end]
    is_simple = len(blocks) <= _MAX_SIMPLE_MAIN_BLOCKS or all(
        _NO_CLASSES.fullmatch(block.names) for block in blocks
    )
    return main if is_simple and not has_boilerplate(layout, main.start, main.end) else None


def _find_contents_box(layout: HtmlLayout, start: int, end: int) -> HtmlBox | None:
    """Return the box that an `h1` opens, if that heading is the only block kept.

    Such a page is a table of contents, which looks like a menu.
    """
    heading = layout.blocks[start]
    box = layout.boxes[heading.parent]
    is_alone = end - start == 1 and heading.kind == "h1" and box.start == start
    return box if is_alone and box.end - box.start < len(layout.blocks) else None


def _dropped_parts(
    layout: HtmlLayout, kept_before: Sequence[int]
) -> Iterator[tuple[int, int, HtmlBlock | HtmlBox]]:
    """Yield each outermost box or block that has no kept text, after the range of its blocks."""
    has_kept = [kept_before[box.end] > kept_before[box.start] for box in layout.boxes]
    for index, box in enumerate(layout.boxes):
        if not has_kept[index] and has_kept[box.parent]:
            yield box.start, box.end, box
    for index, block in enumerate(layout.blocks):
        if kept_before[index] == kept_before[index + 1] and has_kept[block.parent]:
            yield index, index + 1, block


def _is_plain_prose(part: HtmlBlock | HtmlBox) -> bool:
    """Return whether the part is a text element with no class, as Markdown or an editor writes."""
    return _node_of(part).tag in _PROSE_TAGS and _NO_CLASSES.fullmatch(part.names) is not None


def _is_plain_list(part: HtmlBlock | HtmlBox) -> bool:
    """Return whether the part is a list or an item with no class, as an article's sources are."""
    return _node_of(part).tag in _LIST_TAGS and _is_plain_prose(part)


def _node_of(part: HtmlBlock | HtmlBox) -> LexborNode:
    return part.node if isinstance(part, HtmlBox) else part.nodes[0]


def fill_gaps(layout: HtmlLayout, kept: list[bool], scored: list[bool]) -> None:
    """Keep the tables, code, headings and unscored blocks that are inside the content."""
    filler = _GapFiller(layout, kept, scored)
    filler.complete_tables()
    filler.keep_table_notes()
    filler.keep_code()
    filler.keep_headings()
    filler.keep_unscored()


class _GapFiller:
    """Decides on a dropped block by the scored blocks on either side of it."""

    def __init__(self, layout: HtmlLayout, kept: list[bool], scored: list[bool]) -> None:
        self.blocks, self.boxes, self.kept, self.scored = layout.blocks, layout.boxes, kept, scored
        # Cached, since each picture in a gallery asks about the whole gallery.
        self.is_boilerplate = cache(partial(_is_boilerplate, layout))
        sizes = [len(block.text) * flag for block, flag in zip(self.blocks, scored, strict=True)]
        self.text_before = [0, *accumulate(sizes)]
        self.kept_before = [0, *accumulate(map(int.__mul__, sizes, kept))]
        # For each boundary between blocks, the nearest scored block on each side, or -1.
        indexes = [index if flag else -1 for index, flag in enumerate(scored)]
        self.previous = list(accumulate(indexes, _last_valid, initial=-1))
        self.following = list(accumulate(reversed(indexes), _last_valid, initial=-1))[::-1]

    def complete_tables(self) -> None:
        """Keep or drop each data table as a whole."""
        for box in self.boxes:
            if box.table is None or all(self.kept[box.start : box.end]):
                continue
            share = self._kept_share(box.start, box.end)
            keep = share >= _MIN_TABLE_SHARE or self._is_in_content(box.start, box.end, box.parent)
            if (keep or share) and is_data_table(box.table):
                self.kept[box.start : box.end] = [keep] * (box.end - box.start)

    def keep_table_notes(self) -> None:
        """Keep the line above and below each kept data table of a short page.

        Beside so many cells, a line looks too slight to be content, but it says what they mean.
        """
        if len(self.blocks) > _MAX_SHORT_PAGE_BLOCKS:
            return
        for box in self.boxes:
            if box.table is None or not all(self.kept[box.start : box.end]):
                continue
            for index in (box.start - 1, box.end):
                if 0 <= index < len(self.blocks) and not self.kept[index]:
                    self.kept[index] = self._is_note_of(index, box) and is_data_table(box.table)

    def _is_note_of(self, index: int, table: HtmlBox) -> bool:
        """Return whether a block is unlinked text in the same box as a table, and no footer."""
        block = self.blocks[index]
        is_plain = bool(block.text) and not block.link_chars and "©" not in block.text
        return is_plain and block.parent == table.parent and not may_be_boilerplate(block.names)

    def keep_code(self) -> None:
        """Keep the code blocks that are inside the content."""
        for index, block in enumerate(self.blocks):
            if block.kind == "pre" and not self.kept[index]:
                self.kept[index] = self._is_in_content(index, index + 1, block.parent)

    def keep_headings(self) -> None:
        """Keep the headings of kept blocks. The last goes first, since it may follow a heading."""
        for index in reversed(range(len(self.blocks))):
            block, following = self.blocks[index], self.following[index + 1]
            if block.kind.startswith("h") and not self.kept[index] and following >= 0:
                self.kept[index] = (
                    self.kept[following]
                    and self.scored[index]
                    and self._is_in_content(index, index + 1, block.parent)
                )

    def keep_unscored(self) -> None:
        """Keep the images, rules and text inside the content that the engine did not score."""
        for index, block in enumerate(self.blocks):
            if not self.scored[index] and not self.kept[index]:
                self.kept[index] = self._is_in_content(index, index + 1, block.parent)

    def _is_in_content(self, start: int, end: int, parent: int) -> bool:
        """Return whether `blocks[start:end]` have content beside them, and are not boilerplate.

        Only the smallest box that holds them and another scored block is considered.
        """
        before, after, box = self.previous[start], self.following[end], self.boxes[parent]
        while box.parent >= 0 and before < box.start and not 0 <= after < box.end:
            start, end, box = box.start, box.end, self.boxes[box.parent]
        neighbours = [self.kept[index] for index in (before, after) if box.start <= index < box.end]
        if neighbours == [True, True]:
            return True
        share = max(self._kept_share(box.start, start), self._kept_share(end, box.end))
        is_beside_content = share >= _MIN_NEIGHBOUR_SHARE and any(neighbours)
        return is_beside_content and not self.is_boilerplate(start, end)

    def _kept_share(self, start: int, end: int) -> float:
        size = self.text_before[end] - self.text_before[start]
        return (self.kept_before[end] - self.kept_before[start]) / size if size else 0


def _is_boilerplate(layout: HtmlLayout, start: int, end: int) -> bool:
    """Return whether the blocks are named as boilerplate, and have links or no text.

    A name alone is not enough for code or data: a `meta` table may be the page's subject.
    """
    blocks = layout.blocks[start:end]
    is_plain_text = any(block.text for block in blocks) and not any(b.link_chars for b in blocks)
    return not is_plain_text and has_boilerplate(layout, start, end)


def _last_valid(last: int, index: int) -> int:
    return index if index >= 0 else last
