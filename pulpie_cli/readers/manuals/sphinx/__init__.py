"""Build a Sphinx manual from its reST and MyST sources, with nothing run."""

import posixpath
import re
from collections.abc import Iterator

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.manuals.page import ManualPage, ManualSources

_SUFFIXES = (".rst", ".md", ".txt")
_SPHINX_SETTING = re.compile(
    r"sphinx|^(?:extensions|master_doc|root_doc|html_theme|source_suffix|project) *[:=]",
    re.IGNORECASE | re.MULTILINE,
)


def find_roots(tree: FileTree) -> list[str]:
    """Return each folder that has a conf.py of Sphinx's and pages, the one with most first."""
    pages = {}
    for path in tree.paths:
        folder, name = posixpath.split(path)
        if name == "conf.py":
            files = [each for each in tree.under(folder) if each.endswith(_SUFFIXES)]
            has_index = any(tree.find(folder, f"index{suffix}") for suffix in _SUFFIXES)
            if has_index or (files and _SPHINX_SETTING.search(tree.text(path))):
                pages[folder] = len(files)
    return sorted(pages, key=lambda folder: -pages[folder])


def build(sources: ManualSources) -> Iterator[ManualPage]:
    """Yield the pages of the manual at `sources.root`, which need not have a conf.py."""
    from pulpie_cli.readers.manuals.sphinx.builder import SphinxBuilder

    return SphinxBuilder(sources).build()


def build_page(sources: ManualSources, path: str) -> ManualPage:
    """Build one reST file of the tree by itself, such as a README."""
    from pulpie_cli.readers.manuals.sphinx.builder import SphinxBuilder

    return SphinxBuilder(sources).build_file(path)
