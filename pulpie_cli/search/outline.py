"""A page's headings: listing them, and finding a section by one."""

from pulpie_cli.core.errors import BadInput
from pulpie_cli.text.layout import PATH_SEPARATOR, Layout, OutlineHeading
from pulpie_cli.text.slugs import slug

_DEPTH = 3


def outline(markdown: str, *, depth: int = _DEPTH) -> tuple[str, ...]:
    """The headings down to level `depth`, each as `## Plain text`."""
    return tuple(label(each) for each in Layout(markdown).section_headings if each.level <= depth)


def label(heading: OutlineHeading) -> str:
    return f"{'#' * heading.level} {heading.text}"


def part_of(markdown: str, section: str = "", *, outline: bool = False) -> str:
    """The page or one section with its subsections; or the outline of that, with anchors."""
    if not section and not outline:
        return markdown
    layout = Layout(markdown)
    headings, start, stop = layout.section_headings, 0, len(markdown)
    if section:
        top = _find(layout.headings, section)
        later = (each for each in headings if each.start > top.start and each.level <= top.level)
        start, stop = top.start, next((each.start for each in later), stop)
    if outline:
        within = (each for each in headings if start <= each.start < stop)
        return "".join(f"{label(each)} {{#{each.anchor}}}\n" for each in within)
    return markdown[start:stop].rstrip() + "\n"


def _find(headings: list[OutlineHeading], section: str) -> OutlineHeading:
    """By anchor; else by the text, the last step of a hit's heading path, or part of the text."""
    name = section.lstrip("#").strip()
    last = name.rpartition(PATH_SEPARATOR)[2].casefold()
    for tells in (
        lambda heading: name in heading.ids,
        lambda heading: name == heading.slug,
        lambda heading: last == heading.text.casefold() or slug(last) == heading.slug,
        lambda heading: last in heading.text.casefold(),
    ):
        if found := next(filter(tells, headings), None):
            return found
    raise BadInput(f"The page has no section {name!r}.", remedy="Its --outline lists them.")
