"""Choose the builder for a manual's sources, and run it."""

from collections.abc import Iterator

from pulpie_cli.readers.manuals import markdown
from pulpie_cli.readers.manuals.page import ManualPage, ManualSources


def build_manual(sources: ManualSources) -> Iterator[ManualPage]:
    """Yield the pages of the manual at `sources.root`, in its own order."""
    return markdown.build(sources)


def build_readme(sources: ManualSources, path: str) -> ManualPage:
    """Build the README at `path` of the tree, as the page `readme.md`."""
    return markdown.build_page(sources, path, "readme.md", sources.package or "README")
