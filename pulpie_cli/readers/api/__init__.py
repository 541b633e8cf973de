"""Build the API reference of a package from its source or its type declarations."""

from collections.abc import Callable, Iterator
from typing import Literal

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.manuals.page import ManualPage, ManualSources


def build_reference(
    sources: ManualSources,
    ecosystem: Literal["pypi", "npm"],
    load_package: Callable[[str, str], FileTree | None] | None = None,
) -> Iterator[ManualPage]:
    """Yield a page under `api/` for each public module of a package.

    `load_package(name, range)` gives the files of another npm package, or None. It is asked for a
    dependency whose API this package re-exports, and for `@types/NAME` if this one has no types.
    """
    from pulpie_cli.readers.api.pages import write_pages

    tree = sources.code or sources.tree
    if ecosystem == "pypi":
        from pulpie_cli.readers.api.python_reference import plan_python_reference

        return write_pages(plan_python_reference(tree, sources.package))
    from pulpie_cli.readers.api.npm_reference import plan_npm_reference

    return write_pages(plan_npm_reference(tree, sources.package, load_package))
