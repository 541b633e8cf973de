"""Give the steps that build a page its site, its files and its limits."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.manuals.markdown.routes import SourcePage
from pulpie_cli.readers.manuals.markdown.settings import as_list
from pulpie_cli.readers.manuals.markdown.site import Site, join_path
from pulpie_cli.readers.manuals.page import ManualSources
from pulpie_cli.text.strings import one_line

_MAX_DEPTH = 10
# Real pages take in up to a million characters, a changelog, and real manuals a few million.
_MAX_PAGE_CHARS = 4_000_000
_MAX_MANUAL_CHARS = 30_000_000
# What an include costs even if its file is empty or missing.
_INCLUDE_CHARS = 200
_MAX_BASE_PATHS = 10
_MAX_QUOTED_CHARS = 200
_IMPORT_ALIASES = ("@site/", "@/", "~/", "@", "/")


@dataclass
class ManualContext:
    """What the pages of one manual share."""

    sources: ManualSources
    site: Site
    included: set[str] = field(default_factory=set)
    """The files that some page has taken in."""
    chars_left: int = _MAX_MANUAL_CHARS

    @cached_property
    def include_folders(self) -> list[str]:
        """The folders from which the path of an include may start, other than its page's."""
        site = self.site
        configured = [
            join_path(site.folder, str(base))
            for name in ("snippets", "include", "mdx_include")
            for base in as_list((site.options(name) or {}).get("base_path"))[:_MAX_BASE_PATHS]
        ]
        usual = [site.folder, site.root, join_path(site.folder, "src"), ""]
        usual += [join_path(folder, "_includes") for folder in (site.root, site.folder)]
        return list(dict.fromkeys([*configured, *usual]))


class PageContext:
    """The state of one page while it is built."""

    def __init__(self, manual: ManualContext, page: SourcePage) -> None:
        self.manual, self.page = manual, page
        self.site: Site = manual.site
        self.tree: FileTree = manual.sources.tree
        self.warnings: dict[str, None] = {}
        self._files = [page.file]
        self._chars_left = _MAX_PAGE_CHARS

    def warn(self, message: str) -> None:
        self.warnings[f"{self.page.file}: {one_line(message)}"] = None

    def spend(self, chars: int) -> bool:
        """Count text that is added to the page. Return False, with a warning, if it is too much."""
        if chars > min(self._chars_left, self.manual.chars_left):
            self.warn("it includes too much text, so the rest of that is left out.")
            self._chars_left = 0
            return False
        self._chars_left -= chars
        self.manual.chars_left -= chars
        return True

    def find(self, reference: str, *, prefers_site: bool = False) -> str | None:
        """Return the file that an include or an import names, by any generator's rule."""
        if not self.spend(_INCLUDE_CHARS):
            return None
        shared, here = self.manual.include_folders, posixpath.dirname(self._files[-1])
        alias = next(filter(reference.startswith, _IMPORT_ALIASES), "")
        folders = shared if alias else [*shared, here] if prefers_site else [here, *shared]
        found = (self.tree.find(folder, reference.removeprefix(alias)) for folder in folders)
        return next(filter(None, found), None)

    def warn_missing(self, reference: str) -> None:
        if self._chars_left:  # Past the limit, no file is looked for.
            self.warn(
                f"{reference[:_MAX_QUOTED_CHARS]} is not among the sources, so it is left out."
            )

    @contextmanager
    def include(self, path: str) -> Iterator[str]:
        """Give the text of a file, or "" past a limit. Meanwhile, `find` starts from that file."""
        text = ""
        # A file may take in a section of itself, but only once.
        if len(self._files) > _MAX_DEPTH or self._files.count(path) > 1:
            self.warn(f"the includes of {path} nest too deep, so it is left out.")
        else:
            text = self.tree.text(path)
            text = text if self.spend(len(text)) else ""
            self.manual.included.add(path)
        self._files.append(path)
        try:
            yield text
        finally:
            self._files.pop()
