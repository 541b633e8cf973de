"""Build a manual whose sources are Markdown, for MkDocs, VitePress, Docusaurus and the like.

A page's includes, templates, API stubs and components are resolved as text. It is then parsed into
HTML, which the renderer of web pages writes, so that it reads like a page saved from the site.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.manuals.markdown.context import ManualContext
from pulpie_cli.readers.manuals.markdown.order import read_navigation, sort_pages
from pulpie_cli.readers.manuals.markdown.pages import build_pages
from pulpie_cli.readers.manuals.markdown.routes import RouteTable, SourcePage, name_pages
from pulpie_cli.readers.manuals.markdown.selection import is_translation, select_pages
from pulpie_cli.readers.manuals.markdown.settings import look_up, split_frontmatter
from pulpie_cli.readers.manuals.markdown.site import (
    SUFFIXES,
    Site,
    find_homepage,
    find_sites,
    is_own_site,
    site_at,
)
from pulpie_cli.readers.manuals.page import ManualPage, ManualSources
from pulpie_cli.text.fences import strip_fenced_blocks

_MKDOCS_SYNTAX = re.compile(r"^(?:!!! \w+.*\n+ {4}|::: \w+\.\w|--8<-- )", re.MULTILINE)


def find_roots(tree: FileTree) -> list[str]:
    """Return the folders that a generator's configuration marks as manuals, shallowest first."""
    roots = {site.root for site in find_sites(tree) if is_own_site(site)}
    originals = (root for root in roots if not is_translation(tree, root))
    return sorted(originals, key=lambda root: (root.count("/"), root))


def has_generator(sources: ManualSources) -> bool:
    """Tell a manual that a generator builds from a plain folder of files."""
    site = site_at(sources.tree, sources.root)
    has_pages = any(path.endswith(SUFFIXES) for path in sources.tree.under(site.root))
    return bool(site.generator) and has_pages


def build(sources: ManualSources) -> Iterator[ManualPage]:
    """Yield the pages of the manual, in its own order."""
    tree = sources.tree
    site, files = select_pages(sources, site_at(tree, sources.root))
    site = replace(site, url=site.url or find_homepage(sources))
    names = {file: file.removeprefix(f"{site.root}/") for file in files}
    paths = name_pages(list(names.values()), site)
    pages = [
        SourcePage(file, name, paths[name], *split_frontmatter(tree.text(file)))
        for file, name in names.items()
    ]
    pages = [
        page for page in pages if not site.generator or look_up(page.fields, "draft") != "true"
    ]
    texts = (strip_fenced_blocks(page.body) for page in pages)
    if not site.generator and any(map(_MKDOCS_SYNTAX.search, texts)):
        # An archive may have the pages without the configuration beside them.
        site = replace(site, generator="mkdocs", folder=posixpath.dirname(site.root))
    listed = read_navigation(tree, site, RouteTable(pages))
    return build_pages(ManualContext(sources, site), sort_pages(pages, listed, tree, site), listed)


def build_page(sources: ManualSources, file: str, path: str, title: str) -> ManualPage:
    """Build a file that is part of no site as the page `path`, with `title` if it has none."""
    folder = posixpath.dirname(file)
    fields, body = split_frontmatter(sources.tree.text(file))
    page = SourcePage(file, posixpath.basename(file), path, fields, body)
    manual = ManualContext(sources, Site(folder, folder=folder))
    return next(build_pages(manual, [page], {page: title}))
