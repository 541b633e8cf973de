"""Choose the folder of a tree that holds its manual."""

from pulpie_cli.core.tree import FileTree

_SUFFIXES = (".md", ".mdx", ".rst", ".txt")


def find_manual_root(tree: FileTree, package: str = "", folder: str = "") -> str | None:
    """Return the folder with the sources of the manual, if the tree has one."""
    for root in ("docs/source", "doc/source", "docs", "doc", "documentation", "dist/docs"):
        if sum(path.endswith(_SUFFIXES) for path in tree.under(root)) > 1:
            return root
    return None
