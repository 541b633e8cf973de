"""A page's headings, as a reader would skim them."""

from pulpie_cli.sections.layout import Heading, Layout

_DEPTH = 3


def outline(markdown: str, *, depth: int = _DEPTH) -> tuple[str, ...]:
    """The headings down to level `depth`, each as `## Plain text`."""
    return tuple(label(each) for each in Layout(markdown).headings if each.level <= depth)


def label(heading: Heading) -> str:
    return f"{'#' * heading.level} {heading.text}"
