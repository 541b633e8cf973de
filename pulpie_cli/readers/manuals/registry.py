"""Choose the builder for a manual's sources, run it, and add the changelog if it has none."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from pulpie_cli.readers.manuals import markdown, sphinx
from pulpie_cli.readers.manuals.page import ManualPage, ManualSources
from pulpie_cli.text.escaping import escape
from pulpie_cli.text.fences import fence_code
from pulpie_cli.text.strings import strip_controls

_CHANGELOG = r"(?:change[-_]?log|changes|history|news|release[-_]?notes|releases)"
_CHANGELOG_FILE = re.compile(rf"{_CHANGELOG}(?:\.(?:md|markdown|rst|txt))?", re.IGNORECASE)
_CHANGELOG_PAGE = re.compile(rf"(?:^|/)(?:{_CHANGELOG}|what-?s[-_]?new)(?=[./])", re.IGNORECASE)
_VERSION_NUMBER = re.compile(r"(?<![\w.])v?(\d{1,4}\.\d{1,4}(?:\.\d{1,4})?)")
# A manual has the changelog if its pages of that name have most of the versions that this names.
_MIN_SHARE_OF_VERSIONS = 0.5
_RST_MARKUP = re.compile(r"^\.\. \S|\S::\n\n |>`_|^(?:~~~+|\^\^\^+)\n\n", re.MULTILINE)
_MARKDOWN_MARKUP = re.compile(r"^#{1,3} \S|^```|\]\(\S+\)|\S\n(?:===+|---+)\n", re.MULTILINE)


def build_manual(sources: ManualSources) -> Iterator[ManualPage]:
    """Yield the pages of the manual at `sources.root`, in its own order."""
    paths: set[str] = set()
    files: set[str] = set()
    versions: set[str] = set()
    for page in _build_pages(sources):
        paths.add(page.path.lower())
        files.add(page.source)
        if _CHANGELOG_PAGE.search(page.path):
            versions.update(_VERSION_NUMBER.findall(page.markdown))
        yield page
    if not (paths and sources.package and (found := _find_changelog(sources))):
        return
    owner, file = found
    own_versions = set(_VERSION_NUMBER.findall(owner.tree.text(file)))
    is_missing = len(own_versions & versions) < _MIN_SHARE_OF_VERSIONS * len(own_versions)
    path = "full-changelog.md" if "changelog.md" in paths else "changelog.md"
    if is_missing and path not in paths and not (owner is sources and file in files):
        yield _build_file(owner, file, path, "Changelog")


def build_readme(sources: ManualSources, path: str) -> ManualPage:
    """Build the README at `path` of the tree, as the page `readme.md`."""
    title = sources.package or posixpath.splitext(posixpath.basename(path))[0]
    return _build_file(sources, path, "readme.md", title)


def _build_pages(sources: ManualSources) -> Iterator[ManualPage]:
    tree, root = sources.tree, sources.root
    if root in sphinx.find_roots(tree) and root not in markdown.find_roots(tree):
        yield from sphinx.build(sources)
        return
    pages = list(markdown.build(sources))
    rst_count = sum(path.endswith(".rst") for path in tree.under(root))
    if not rst_count or markdown.has_generator(sources):
        yield from pages
        return
    # A plain folder. Of two files of one name, the one in reST gets the page.
    loose = [page for page in sphinx.build(sources) if not page.source.endswith(".md")]
    taken = {page.path for page in loose}
    pages = [
        replace(page, path=f"{page.path}.md") if page.path in taken else page for page in pages
    ]
    yield from (*loose, *pages) if rst_count > len(pages) else (*pages, *loose)


def _find_changelog(sources: ManualSources) -> tuple[ManualSources, str] | None:
    """Return the package's changelog, and the sources whose tree has it."""
    name = sources.package.rpartition("/")[2]
    places = [(sources, f"packages/{name}"), (sources, name), (sources, "")]
    if sources.code:
        places.insert(0, (replace(sources, tree=sources.code), ""))
    for owner, folder in places:
        files = [
            path
            for path in owner.tree.under(folder)
            if posixpath.dirname(path) == folder
            and _CHANGELOG_FILE.fullmatch(posixpath.basename(path))
        ]
        if files:
            return owner, min(files, key=str.lower)
    return None


def _build_file(sources: ManualSources, file: str, path: str, title: str) -> ManualPage:
    """Build a file in Markdown, reST or plain text. Its content tells, if its name does not."""
    suffix, text = posixpath.splitext(file)[1].lower(), sources.tree.text(file)
    if suffix in (".rst", ".rest") or (suffix in ("", ".txt") and _RST_MARKUP.search(text)):
        return replace(sphinx.build_page(sources, file), path=path)
    if suffix not in ("", ".txt") or _MARKDOWN_MARKUP.search(text):
        return markdown.build_page(sources, file, path, title)
    listing = fence_code(strip_controls(text).strip("\n").rstrip())
    return ManualPage(path, title, f"# {escape(title)}\n\n{listing}\n", file)
