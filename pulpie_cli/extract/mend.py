"""Mending a choice made block by block, so that the content has no holes."""

from functools import cache, partial
from itertools import accumulate

from pulpie_cli.extract.boilerplate import has_furniture
from pulpie_cli.html.blocks import HtmlLayout
from pulpie_cli.html.render.tables import is_data_table

_MOSTLY = 0.5
_TABLE_SHARE = 0.3  # of a table's text; with that much chosen, the table is content


def mend(layout: HtmlLayout, kept: list[bool], judged: list[bool]) -> None:
    """Add to `kept` the code, tables, headings and unjudged blocks that stand in the content."""
    content = _Content(layout, kept, judged)
    content.complete_tables()
    content.keep_code()
    content.keep_headings()
    content.follow_neighbours()


class _Content:
    def __init__(self, layout: HtmlLayout, kept: list[bool], judged: list[bool]) -> None:
        self.blocks, self.boxes, self.kept, self.judged = layout.blocks, layout.boxes, kept, judged
        # Each picture of a gallery asks about the whole gallery.
        self.is_furniture = cache(partial(_is_furniture, layout))
        sizes = [len(block.text) * known for block, known in zip(self.blocks, judged, strict=True)]
        self.text_before = [0, *accumulate(sizes)]
        self.kept_before = [0, *accumulate(map(int.__mul__, sizes, kept))]
        # The nearest judged block on each side of each gap between blocks, or -1.
        places = [index if known else -1 for index, known in enumerate(judged)]
        self.before = list(accumulate(places, _latest, initial=-1))
        self.after = list(accumulate(reversed(places), _latest, initial=-1))[::-1]

    def share(self, start: int, end: int) -> float:
        text = self.text_before[end] - self.text_before[start]
        return (self.kept_before[end] - self.kept_before[start]) / text if text else 0

    def stands_in_content(self, start: int, end: int, parent: int) -> bool:
        """Whether the first box that holds more text than blocks[start:end] is content, and
        has content beside them."""
        before, after, box = self.before[start], self.after[end], self.boxes[parent]
        while box.parent >= 0 and before < box.start and not 0 <= after < box.end:
            start, end, box = box.start, box.end, self.boxes[box.parent]
        beside = [self.kept[index] for index in (before, after) if box.start <= index < box.end]
        if beside == [True, True]:
            return True
        around = max(self.share(box.start, start), self.share(end, box.end))
        return around >= _MOSTLY and any(beside) and not self.is_furniture(start, end)

    def complete_tables(self) -> None:
        """A table of data is kept whole or not at all."""
        for box in self.boxes:
            if box.table is None or all(self.kept[box.start : box.end]):
                continue
            share = self.share(box.start, box.end)
            keep = share >= _TABLE_SHARE or self.stands_in_content(box.start, box.end, box.parent)
            if (keep or share) and is_data_table(box.table):
                self.kept[box.start : box.end] = [keep] * (box.end - box.start)

    def keep_code(self) -> None:
        for index, block in enumerate(self.blocks):
            if block.kind == "pre" and not self.kept[index]:
                self.kept[index] = self.stands_in_content(index, index + 1, block.parent)

    def keep_headings(self) -> None:
        """Last first, since a heading stays with what it heads, which may be another."""
        for index in reversed(range(len(self.blocks))):
            block, following = self.blocks[index], self.after[index + 1]
            if block.kind.startswith("h") and not self.kept[index] and following >= 0:
                heads_content = self.kept[following] and self.judged[index]
                self.kept[index] = heads_content and self.stands_in_content(
                    index, index + 1, block.parent
                )

    def follow_neighbours(self) -> None:
        """For images, rules, and text that the engine never saw."""
        for index, block in enumerate(self.blocks):
            if not self.judged[index] and not self.kept[index]:
                self.kept[index] = self.stands_in_content(index, index + 1, block.parent)


def _is_furniture(layout: HtmlLayout, start: int, end: int) -> bool:
    """A name alone does not condemn code or data: a `meta` table may be the page's subject."""
    blocks = layout.blocks[start:end]
    is_plain_text = any(block.text for block in blocks) and not any(b.link_chars for b in blocks)
    return not is_plain_text and has_furniture(layout, start, end)


def _latest(last: int, place: int) -> int:
    return place if place >= 0 else last
