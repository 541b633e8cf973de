"""List a page's headings, and select a section by its heading or anchor."""

from pulpie_cli.core.errors import BadInput
from pulpie_cli.search.entries import select_entry
from pulpie_cli.text.anchors import remove_anchors
from pulpie_cli.text.layout import PATH_SEPARATOR, Layout, LayoutAnchor, OutlineHeading
from pulpie_cli.text.slugs import slug

_DEFAULT_DEPTH = 3


def list_headings(markdown: str, *, depth: int = _DEFAULT_DEPTH) -> tuple[str, ...]:
    """Return the headings down to level `depth`."""
    headings = Layout(markdown).section_headings
    return tuple(format_heading(heading) for heading in headings if heading.level <= depth)


def format_heading(heading: OutlineHeading) -> str:
    """Return a heading as `## Plain text`."""
    return f"{'#' * heading.level} {heading.text}"


def select_section(markdown: str, section: str = "", *, outline: bool = False) -> str:
    """Return one section with its subsections, or one entry, or the whole page if none is named.

    With `outline`, return only the headings of that text, each with its anchor.
    """
    if not section and not outline:
        return markdown
    layout = Layout(markdown)
    headings, start, stop = layout.section_headings, 0, len(markdown)
    if section:
        top = _find_target(layout, section)
        if isinstance(top, LayoutAnchor):
            return "" if outline else select_entry(layout, top)
        start = top.start
        peers = (heading for heading in headings if heading.level <= top.level)
        stop = next((peer.start for peer in peers if peer.start > start), stop)
    if outline:
        within = (heading for heading in headings if start <= heading.start < stop)
        return "".join(f"{format_heading(heading)} {{#{heading.anchor}}}\n" for heading in within)
    return markdown[start:stop].rstrip() + "\n"


def _find_target(layout: Layout, section: str) -> OutlineHeading | LayoutAnchor:
    """Find the anchor with this id, or its heading if it has one. Else find a heading by name."""
    name = section.lstrip("#").strip()
    anchors = (anchor for anchor in layout.find_anchors() if anchor.id == name)
    if any(name in heading.ids for heading in layout.headings) or not (
        anchor := next(anchors, None)
    ):
        return _find_heading(layout.headings, section)
    # Other writers put an anchor inside its heading, or leave a blank line between them.
    heading = next((each for each in layout.headings if each.end > anchor.start), None)
    if heading and not remove_anchors(layout.markdown[anchor.start : heading.start]).strip():
        return heading
    return anchor


def _find_heading(headings: list[OutlineHeading], section: str) -> OutlineHeading:
    """Find a heading by its anchor, else by its text, else by a part of its text.

    Of a heading path, such as a search hit has, only the last heading is compared.
    """
    name = section.lstrip("#").strip()
    text = name.rpartition(PATH_SEPARATOR)[2].casefold()
    for matches in (
        lambda heading: name in heading.ids,
        lambda heading: name == heading.slug,
        lambda heading: text == heading.text.casefold() or slug(text) == heading.slug,
        lambda heading: text in heading.text.casefold(),
    ):
        if found := next(filter(matches, headings), None):
            return found
    raise BadInput(f"The page has no section {name!r}.", remedy="Its --outline lists them.")
