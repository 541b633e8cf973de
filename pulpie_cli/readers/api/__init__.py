"""Build the API reference of a package from its source or its type declarations."""

from collections.abc import Iterator
from typing import Literal

from pulpie_cli.readers.manuals.page import ManualPage, ManualSources


def build_reference(
    sources: ManualSources, ecosystem: Literal["pypi", "npm"]
) -> Iterator[ManualPage]:
    """Yield a page under `api/` for each public module of a package.

    For npm, it loads each dependency whose API this package re-exports, and `@types/NAME` if this
    one has no types.
    """
    from pulpie_cli.readers.api.pages import write_pages

    tree = sources.code or sources.tree
    if ecosystem == "pypi":
        from pulpie_cli.readers.api.python_reference import plan_python_reference

        return write_pages(plan_python_reference(tree, sources.package))
    from pulpie_cli.readers.api.npm_reference import plan_npm_reference

    return write_pages(plan_npm_reference(tree, sources.package, sources.load_package))
