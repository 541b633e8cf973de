"""Choose the folder of a tree that holds the project's own manual."""

import posixpath
import re
from collections import Counter

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.manuals import markdown, sphinx

# Lists of what may lead to a manual, since the folders that hold other projects have any name.
_HOME = re.compile(
    r"_?(?:docs?|documentation|manual|handbook|(?:user[-_]?)?guides?|book)"
    r"|docs?[-_](?:src|sources?|site|website)|(?:web)?site|www",
    re.IGNORECASE,
)
_CONTAINERS = frozenset({"apps", "dist", "libs", "packages", "python", "sites", "src", "web"})
_WRAPPERS = ("en", "en-us", "docs", "content", "contents", "source", "sources", "src", "pages")
_NOT_MANUAL = re.compile(
    r"[._]*(?:tests?|e2e|fixtures?|examples?|demos?|samples?|templates?|themes?|playgrounds?"
    r"|vendor(?:ed)?|third[-_]?party|extern(?:al)?|node_modules|versioned_docs|i18n|locales?)_*",
    re.IGNORECASE,
)
_NOT_PAGES = re.compile(r"(?:^|/)(?:\.[^/]*|blog|node_modules|versioned_docs|i18n)/")
_BOILERPLATE = re.compile(
    r"(?:readme|licen[cs]e|copying|authors|contribut\w+|code.of.conduct|security|releas(?:e|ing)"
    r"|change(?:s|log)|history|news|requirements[\w-]*|agents|claude)\.\w+",
    re.IGNORECASE,
)
_PAGE_SUFFIXES = (".md", ".mdx", ".markdown", ".rst")
_CONFIGURED_SUFFIXES = (*_PAGE_SUFFIXES, ".txt", ".ipynb")
_BUILD_FOLDERS = ("", "html", "_build/html", "build/html", "_build", "build", "site", "_site")

_MAX_HOME_DEPTH = 4
_MIN_LONE_PAGE_BYTES = 2000
"""A generator's first page, or one that only includes the README, has under half of this."""
_MIN_WRAPPED_SHARE = 0.8
_MIN_BUILT_PAGES = 3


def find_manual_root(tree: FileTree, package: str = "", folder: str = "") -> str | None:
    """Return the folder with the sources of the manual, if the tree has one.

    `folder` is the package's own in a repository of several. A manual there comes first.
    """
    configured = [*sphinx.find_roots(tree), *markdown.find_roots(tree)]
    for scope in dict.fromkeys([folder, ""]):
        roots = [root for root in configured if _is_own(root, scope, package)]
        for home in _find_homes(tree, scope, package):
            if not any(is_inside(root, home) or is_inside(home, root) for root in roots):
                roots.append(_unwrap(tree, home))
        pages = {root: _content_pages(tree, root, root in configured) for root in roots}
        if manuals := [root for root in roots if not _is_stub(tree, pages[root])]:
            return _choose(manuals, pages, configured)
    return None


def find_built_root(
    tree: FileTree, package: str = "", source_root: str | None = None
) -> str | None:
    """Return the folder of a built HTML manual, unless it is much less than `source_root` has."""
    sources = [] if source_root is None else _content_pages(tree, source_root, True)
    for home in _find_homes(tree, "", package):
        for name in _BUILD_FOLDERS:
            root = posixpath.join(home, name).rstrip("/")
            if f"{root}/index.html" not in tree:
                continue
            pages = [path for path in tree.under(root) if path.endswith(".html")]
            # A theme's template has no title, or has a template language's tags in its head.
            start = tree.read(f"{root}/index.html").lower()
            is_whole_page = b"<title" in start and not re.search(
                rb"\{[%{]", start.split(b"<body")[0]
            )
            if is_whole_page and len(pages) >= max(_MIN_BUILT_PAGES, len(sources) / 2):
                return root
    return None


def list_pages(tree: FileTree, root: str) -> list[str]:
    """Return the Markdown and reST files below `root`."""
    return [path for path in tree.under(root) if path.lower().endswith(_PAGE_SUFFIXES)]


def is_inside(path: str, folder: str) -> bool:
    """Tell whether `path` is `folder` or is below it. The top folder is ""."""
    return not folder or f"{path}/".startswith(f"{folder}/")


def is_auxiliary(path: str) -> bool:
    """Tell whether a path leads through tests, examples, templates or another project's code."""
    return any(map(_NOT_MANUAL.fullmatch, path.split("/")))


def squash_name(name: str) -> str:
    """Return the letters and digits of a name, which stay the same however it is spelled."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


def _relative(path: str, folder: str) -> str:
    return path[len(folder) :].lstrip("/")


def _is_container(name: str, package: str) -> bool:
    return name in _CONTAINERS or squash_name(name) == squash_name(package.rpartition("/")[2])


def _find_homes(tree: FileTree, scope: str, package: str) -> list[str]:
    """Return the folders that are named like docs and are the project's own, shallowest first."""
    homes = set()
    for folder in {posixpath.dirname(path) for path in tree.under(scope)}:
        parts = _relative(folder, scope).split("/")[:_MAX_HOME_DEPTH]
        for depth, part in enumerate(parts, 1):
            if _HOME.fullmatch(part):
                homes.add(posixpath.join(scope, *parts[:depth]))
            if _HOME.fullmatch(part) or not _is_container(part, package):
                break
    return sorted(homes, key=lambda home: (home.count("/"), home))


def _is_own(root: str, scope: str, package: str) -> bool:
    """Tell whether a generator's root is the project's, and not that of something that it holds."""
    if not is_inside(root, scope) or is_auxiliary(relative := _relative(root, scope)):
        return False
    parts = relative.split("/")
    first = next((part for part in parts if not _is_container(part, package)), "docs")
    return len(parts) == 1 or bool(_HOME.fullmatch(first))


def _unwrap(tree: FileTree, root: str) -> str:
    """Descend from a site's folder to its pages, as from `docs` to `docs/src/content/docs`."""
    while pages := _content_pages(tree, root, False):
        counts = Counter(_relative(page, root).partition("/")[0] for page in pages)
        has_own_pages = any(posixpath.dirname(page) == root for page in pages)
        for name in _WRAPPERS:
            # What stands beside these is another language, or a blog, a tutorial or a demo.
            is_preferred = name.startswith("en") or (name == "docs" and not has_own_pages)
            if counts[name] >= (1 if is_preferred else _MIN_WRAPPED_SHARE * len(pages)):
                root = f"{root}/{name}"
                break
        else:
            break
    return root


def _content_pages(tree: FileTree, root: str, is_configured: bool) -> list[str]:
    suffixes = _CONFIGURED_SUFFIXES if is_configured else _PAGE_SUFFIXES
    return [
        path
        for path in tree.under(root)
        if path.lower().endswith(suffixes)
        and not _NOT_PAGES.search(relative := _relative(path, root))
        and not _BOILERPLATE.fullmatch(relative)
    ]


def _is_stub(tree: FileTree, pages: list[str]) -> bool:
    return len(pages) <= 1 and sum(len(tree.read(page)) for page in pages) < _MIN_LONE_PAGE_BYTES


def _choose(roots: list[str], pages: dict[str, list[str]], configured: list[str]) -> str:
    """Return the largest root, but `docs/en` before `docs/de`, and `doc` before `doc.es`."""

    def rank(root: str) -> tuple[bool, bool, int]:
        parts = root.split("/")
        is_usual = root in configured and any(map(_HOME.fullmatch, parts))
        return is_usual, "en" in parts, len(pages[root])

    return max(roots, key=rank)
