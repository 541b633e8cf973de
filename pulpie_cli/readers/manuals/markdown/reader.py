"""Read one MDX file by itself. Its links stay as they are, and what it includes is left out."""

from pulpie_cli.core.document import Document, Include, Resource
from pulpie_cli.core.tree import FileTree
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.common.compose import TITLE_TAG, compose_with_title, with_text
from pulpie_cli.readers.common.naming import default_title
from pulpie_cli.readers.manuals.markdown.context import ManualContext
from pulpie_cli.readers.manuals.markdown.pages import build_html
from pulpie_cli.readers.manuals.markdown.routes import SourcePage
from pulpie_cli.readers.manuals.markdown.settings import split_frontmatter
from pulpie_cli.readers.manuals.markdown.site import Site
from pulpie_cli.readers.manuals.page import ManualSources
from pulpie_cli.readers.text import decode_text


def read(resource: Resource, options: ExtractOptions, include: Include) -> Document:
    text, title = decode_text(resource), default_title(resource)
    name = f"{title.removesuffix('.mdx')}.mdx"
    manual = ManualContext(ManualSources(FileTree({})), Site("", "mdx"))
    html, warnings = build_html(
        manual, SourcePage(name, name, name, *split_frontmatter(text)), title
    )
    html = html.replace("<h1>", TITLE_TAG, 1)
    document = compose_with_title(html, resource, options, warnings=warnings)
    return with_text(document, text) if options.detail == "raw" else document
