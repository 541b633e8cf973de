"""Add and list the places in rendered Markdown that a link's fragment can name."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from pulpie_cli.text.anchors import find_ids, format_anchor, place_anchors
from pulpie_cli.text.fences import strip_fenced_blocks
from pulpie_cli.text.layout import plain_text
from pulpie_cli.text.scan import scan_rendered_headings
from pulpie_cli.text.slugs import Slugger


def insert_anchors(markdown: str, anchors: Sequence[tuple[int, str]]) -> str:
    """Add an `<a id>` for each line number and id, except for an id that is its heading's slug."""
    if not anchors:
        return markdown
    starts = [0, *accumulate(len(line) + 1 for line in markdown.split("\n"))]
    ids_at: defaultdict[int, list[str]] = defaultdict(list)
    for line, name in anchors:
        ids_at[starts[line]].append(name)
    slugs = _slugs_by_offset(markdown)
    pieces, copied = [], 0
    for start, ids in sorted(ids_at.items()):
        if tags := "".join(format_anchor(id_) for id_ in ids if id_ != slugs.get(start)):
            position, text = place_anchors(markdown, start, tags, is_heading=start in slugs)
            pieces += [markdown[copied:position], text]
            copied = position
    return "".join([*pieces, markdown[copied:]])


def find_targets(markdown: str) -> list[str]:
    """Return the ids of the anchors, and then the slugs of the headings."""
    lines = strip_fenced_blocks(markdown).split("\n")
    ids = [name for line in lines for name in find_ids(line)]
    return [*ids, *_slugs_by_offset(markdown).values()]


def _slugs_by_offset(markdown: str) -> dict[int, str]:
    slugger = Slugger()
    return {start: slugger(plain_text(text)) for start, _, text in scan_rendered_headings(markdown)}
