"""Build a manual whose sources are Markdown."""

import posixpath
from collections.abc import Iterator

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.manuals.page import ManualPage, ManualSources
from pulpie_cli.readers.mdx import strip_mdx
from pulpie_cli.text.frontmatter import parse_frontmatter

_SUFFIXES = (".md", ".mdx", ".markdown")
_CONFIGS = ("mkdocs.yml", "mkdocs.yaml", "docusaurus.config.js", "docusaurus.config.ts")


def find_roots(tree: FileTree) -> list[str]:
    """Return the folders that a generator's configuration marks as manuals, shallowest first."""
    roots = {
        posixpath.join(posixpath.dirname(path), "docs")
        for path in tree.paths
        if posixpath.basename(path) in _CONFIGS
    }
    roots |= {
        path.partition(".vitepress/")[0].rstrip("/") for path in tree.paths if ".vitepress/" in path
    }
    return sorted(filter(tree.under, roots), key=lambda root: (root.count("/"), root))


def build(sources: ManualSources) -> Iterator[ManualPage]:
    """Yield the pages of the manual, in its own order."""
    for path in sources.tree.under(sources.root):
        if path.lower().endswith(_SUFFIXES):
            yield build_page(sources, path)


def build_page(sources: ManualSources, path: str) -> ManualPage:
    """Build one Markdown file of the tree."""
    fields, body, _ = parse_frontmatter(sources.tree.text(path))
    name = posixpath.splitext(path.removeprefix(f"{sources.root}/"))[0]
    return ManualPage(f"{name}.md", fields.get("title", name), strip_mdx(body), path)
