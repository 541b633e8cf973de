"""Finding a site's great menus, which can be most of a page and need no engine to judge them."""

from selectolax.lexbor import LexborNode

from pulpie_cli.html.nodes import ancestors

_FEWEST_LINKS = 30
_MOST_TRIED = 30


def find_large_menus(body: LexborNode) -> list[LexborNode]:
    """Each `nav` or `header` of many links that comes before the title, outside the content."""
    boxes = body.css("nav, header, h1")[:_MOST_TRIED]
    title = next((place for place, box in enumerate(boxes) if box.tag == "h1"), None)
    if title is None:
        return []
    around_title = {outer.mem_id for outer in ancestors(boxes[title])}
    menus: dict[int, LexborNode] = {}
    for box in boxes[:title]:
        is_nested = any(o.mem_id in menus or o.tag in ("main", "article") for o in ancestors(box))
        if not is_nested and box.mem_id not in around_title and len(box.css("a")) >= _FEWEST_LINKS:
            menus[box.mem_id] = box
    # Docs often show their contents twice, and an engine knows the second copy by the first.
    return list(menus.values()) if menus and body.css_first("pre") is None else []
