"""The pages in a tree of files, as a source: built from docs sources, or read as they are.

Each page gets a URL on a host that cannot exist, so that links resolve and files are named just as
in a crawl. No such URL is ever fetched or saved.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from urllib.parse import quote, urlsplit

from pulpie_cli.core.document import Resource
from pulpie_cli.core.provenance import Provenance
from pulpie_cli.core.tree import FileTree
from pulpie_cli.pipeline.items import Item, Source
from pulpie_cli.pipeline.runtime import Runtime
from pulpie_cli.readers.detection.media_type import media_type
from pulpie_cli.readers.detection.suffixes import type_of_name
from pulpie_cli.readers.manuals.page import ManualPage
from pulpie_cli.web.limits import check_size

TREE_HOST = "https://tree.invalid"
# The empty folders give room to a link that climbs out of the manual.
TREE_ROOT = f"{TREE_HOST}/{'_/' * 8}"

ARCHIVE_SUFFIX = re.compile(r"\.(zip|whl|tar|tgz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
LLMS_FULL = re.compile(r"(^|/)llms[\w-]*-full\.txt$")

_WEB_PAGE = re.compile(r"\.x?html?$", re.IGNORECASE)
_DOCUMENT = re.compile(
    r"\.(pdf|docx|pptx|xlsx?|od[ts]|epub|ipynb|[ct]sv)$|(openapi|swagger)[^/]*\.(json|ya?ml)$",
    re.IGNORECASE,
)
# A generator's assets, templates and source listings, and the pages that only its scripts fill.
_GENERATED = re.compile(
    r"(^|/)(_(static|sources|modules|images|downloads|templates|themes?|layouts|includes)/"
    r"|(genindex[^/]*|py-modindex|search|404)\.html$)"
)


@dataclass(kw_only=True)
class TreeItem(Item):
    """A page of a tree. Its `id` is the `source` that its file will have."""

    path: str
    """Its place among the pages, which their links are relative to."""
    read: Callable[[], bytes]
    title: str = ""
    warnings: tuple[str, ...] = ()
    is_built: bool = False
    """Whether it is Markdown that pulpie built, and not a file as it stands."""

    @property
    def url(self) -> str:
        return TREE_ROOT + quote(self.path, errors="replace")

    @property
    def is_web_page(self) -> bool:
        return not self.is_built and bool(_WEB_PAGE.search(self.path))

    def load(self, runtime: Runtime) -> Resource:
        content_type = "text/markdown; charset=utf-8" if self.is_built else type_of_name(self.path)
        resource = Resource(
            self.url,
            self.read(),
            content_type,
            is_all_content=self.is_built,
            warnings=self.warnings,
        )
        if not self.is_built:
            check_size(len(resource.body), self.id, media_type(resource), runtime.fetch)
        return resource


@dataclass
class TreeSource(Source):
    """The pages of a manual, then the files of `tree` that are read as they are."""

    label: str
    """What the path of a page's file is appended to, to give its `source`."""
    built: Iterable[ManualPage] = ()
    tree: FileTree | None = None
    root: str = ""
    files: Iterable[str] = ()
    """Paths of `tree` below `root`."""

    def items(self) -> Iterator[TreeItem]:
        for page in self.built:
            yield TreeItem(
                id=self.label + page.source,
                path=page.path,
                read=partial(page.markdown.encode, errors="replace"),
                title=page.title,
                warnings=page.warnings,
                is_built=True,
                is_discovered=True,
                is_cacheable=False,
            )
        yield from self.file_items()

    def file_items(self) -> Iterator[TreeItem]:
        if self.tree is None:
            return
        for path in self.files:
            yield TreeItem(
                id=self.label + path,
                path=posixpath.relpath(f"/{path}", f"/{self.root}"),
                read=partial(self.tree.read, path),
                is_discovered=True,
            )


@dataclass(frozen=True, slots=True)
class TreeDocs:
    """The pages of a tree, and where they are from."""

    source: TreeSource
    provenance: Provenance
    notes: tuple[str, ...] = ()
    originals: str = ""
    """The tree's path from the folder that it is saved in, if the two are in one project."""
    finalize: Callable[["TreeDocs"], "TreeDocs"] | None = None
    """Adds to the provenance and the notes what is known only once the pages are built."""


def source_label(provenance: Provenance) -> str:
    """Return the start of each page's `source`, which stays the same from version to version."""
    if provenance.package or provenance.origin.startswith("git+"):
        return f"{provenance.package or provenance.origin.partition('#')[0]}/"
    return "" if provenance.origin.startswith(("http://", "https://")) else "file:"


def is_file_of_pages(url: str) -> bool:
    """Tell whether a URL names an llms-full.txt or an archive, which is split and not crawled."""
    path = urlsplit(url).path
    return bool(LLMS_FULL.search(path) or ARCHIVE_SUFFIX.search(path))


def is_document(path: str) -> bool:
    """Tell by its name whether a file is a PDF, an Office file, an OpenAPI file or the like."""
    return bool(_DOCUMENT.search(path))


def find_page_files(tree: FileTree, root: str, *, with_documents: bool) -> list[str]:
    """Return the web pages below `root`, and perhaps the documents, without generated ones."""
    return [
        path
        for path in tree.under(root)
        if _WEB_PAGE.search(path) or (with_documents and is_document(path))
        if not _GENERATED.search(path.removeprefix(root))
    ]
