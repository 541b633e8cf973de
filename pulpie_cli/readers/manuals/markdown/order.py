"""Put a manual's pages in the order of its navigation."""

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.manuals.markdown.routes import RouteTable, SourcePage, natural_key, to_route
from pulpie_cli.readers.manuals.markdown.settings import as_list, load_settings, look_up
from pulpie_cli.readers.manuals.markdown.site import Site, join_path

_POSITION_FIELDS = (
    "sidebar_position",
    "sidebar.order",
    "nav_order",
    "eleventyNavigation.order",
    "weight",
    "order",
)
_FOLDER_MENUS = (
    "meta.json",
    *(f"_meta.{suffix}" for suffix in ("json", "en.json", "js", "jsx", "ts", "tsx")),
    ".nav.yml",
    ".pages",
)
_CATEGORY_FILES = ("_category_.json", "_category_.yml", "_category_.yaml")
_MENU_WORD = re.compile(r"[\w$@.-]+")
_SIDEBAR_FILE = re.compile(r"(?:^|/)sidebars?\w*\.(?:json|[cm]?[jt]s)$")
_MAX_SIDEBAR_DEPTH = 2
_LISTS_OF_LINKS = ("SUMMARY.md", "_sidebar.md")
_LINK = re.compile(r"\]\(<?([^()#<>\n]+)")
_LOCAL_ENTRY = re.compile(r"""\blocal: *["']?([\w./-]+)""")
_STRING = re.compile(r"""(?:(\w{1,20})["']?: *)?(["'`])([^\s"'`]{1,200})\2(?!:)""")
_LABEL_KEYS = ("label", "text", "title", "type", "group", "tab", "name", "activeMatch", "icon")
_SIDEBAR_START = re.compile(r"""sidebar\w*["']?\s*[:=(]|"navigation\"""", re.IGNORECASE)
# Of the sidebars for the sections of a site, that of the guide comes first.
_SECTION_KEY = re.compile(r"""(?=["']/[\w/-]{0,100}["']: *[\[{])""")
_GUIDE = re.compile(r"guide|learn", re.IGNORECASE)
_DOCS_PREFIX = re.compile(r"^/?docs/")

_SortKey = tuple[tuple[float, list[str]], ...]


def read_navigation(tree: FileTree, site: Site, routes: RouteTable) -> dict[SourcePage, str]:
    """Return the pages that the site's navigation lists, in its order, with any title it gives."""
    listed: dict[SourcePage, str] = {}
    for title, target in _list_entries(tree, site):
        page = routes.find(target) or routes.find(_DOCS_PREFIX.sub("", target))
        if page := page or routes.find_by_tail(target):
            listed.setdefault(page, title)
    return listed


def sort_pages(
    pages: list[SourcePage], listed: dict[SourcePage, str], tree: FileTree, site: Site
) -> list[SourcePage]:
    """Return the home page, the listed pages, and the rest in the order of their folders.

    A page that is not listed joins the listed pages of its folder, if there are any.
    """
    positions = _FolderPositions(tree, site.root, pages)
    last_listed = {posixpath.dirname(page.name): page for page in listed}
    first_listed = {posixpath.dirname(page.name): page for page in reversed(listed)}
    preceding: dict[SourcePage, SourcePage] = {}
    home: list[SourcePage] = []
    following: defaultdict[SourcePage | None, list[SourcePage]] = defaultdict(list)
    for page in sorted(pages, key=positions.sort_key):
        folder = posixpath.dirname(page.name)
        if page in listed:
            continue
        if not page.route:
            home.append(page)
        elif page.is_index and folder in first_listed:
            preceding[first_listed.pop(folder)] = page
        else:
            following[last_listed.get(folder) if folder else None].append(page)
    in_order = (each for page in listed for each in (preceding.get(page), page, *following[page]))
    return [*home, *filter(None, in_order), *following[None]]


def _list_entries(tree: FileTree, site: Site) -> Iterator[tuple[str, str]]:
    yield from _walk_nav(site.settings.get("nav") or site.settings.get("pages"))
    if site.generator == "doc-builder":
        yield from (("", target) for target in _LOCAL_ENTRY.findall(tree.text(site.config)))
    for name in _LISTS_OF_LINKS:
        if path := tree.find(site.root, name):
            yield from (("", target) for target in _LINK.findall(tree.text(path)))
    for code in _sidebar_scripts(tree, site):
        base = ""
        for key, _, value in _STRING.findall(code):
            if key == "base":
                base = value
            elif key not in _LABEL_KEYS:
                is_relative = base and not value.startswith("/")
                yield "", f"{base}{value}" if is_relative else value.partition("#")[0] or value


def _walk_nav(nav: object) -> Iterator[tuple[str, str]]:
    stack: list[tuple[str, object]] = [("", nav)]
    while stack:
        title, entry = stack.pop()
        if isinstance(entry, str):
            if entry:
                yield title, entry
        elif isinstance(entry, dict):
            stack += reversed(entry.items())
        else:
            stack += (("", item) for item in reversed(as_list(entry)) if item is not entry)


def _sidebar_scripts(tree: FileTree, site: Site) -> Iterator[str]:
    """Yield the code in which the sidebars are written. Their strings come in the right order."""
    if site.generator == "mkdocs":
        return
    folder = site.folder if site.generator else posixpath.dirname(site.root)
    paths = [
        path
        for path in tree.under(folder)
        if path.count("/") - folder.count("/") <= _MAX_SIDEBAR_DEPTH and _SIDEBAR_FILE.search(path)
    ]
    version = posixpath.basename(site.root)
    if versioned := tree.find(folder, f"versioned_sidebars/{version}-sidebars.json"):
        paths = [versioned]
    paths.sort(key=lambda path: not _GUIDE.search(posixpath.basename(path)))
    yield from map(tree.text, filter(None, [*paths, tree.find(site.root, "config.json")]))
    if site.config and (start := _SIDEBAR_START.search(code := tree.text(site.config))):
        sidebars = _SECTION_KEY.split(code[start.start() :])
        yield from sorted(sidebars, key=lambda each: not _GUIDE.search(each.partition(":")[0]))


class _FolderPositions:
    """The position of each page and folder among its siblings."""

    def __init__(self, tree: FileTree, root: str, pages: list[SourcePage]) -> None:
        self._tree, self._root = tree, root
        self._indexes = {posixpath.dirname(page.name): page for page in pages if page.is_index}
        self._menus: dict[str, dict[str, int]] = {}
        self._declared: dict[str, float] = {}

    def sort_key(self, page: SourcePage) -> _SortKey:
        parts, key = page.name.split("/"), []
        for depth, part in enumerate(parts):
            folder, is_file = "/".join(parts[:depth]), depth == len(parts) - 1
            path = join_path(folder, part)
            position = _page_position(page) if is_file else self._folder_position(path)
            if is_file and page.is_index:
                position = -math.inf
            elif position == math.inf and not part[0].isdecimal():
                position = self._menu(folder).get(to_route(part), position)
            key.append((position, natural_key(posixpath.splitext(part)[0] if is_file else part)))
        return tuple(key)

    def _menu(self, folder: str) -> dict[str, int]:
        """Return the place of each word in the folder's menu, or else in its index page's links."""
        if folder not in self._menus:
            paths = (self._tree.find(join_path(self._root, folder), name) for name in _FOLDER_MENUS)
            text = "".join(map(self._tree.text, filter(None, paths)))
            words = [word for word in _MENU_WORD.findall(text) if not word.istitle()]
            if not text and (index := self._indexes.get(folder)):
                links = (posixpath.normpath(link) for link in _LINK.findall(index.body))
                words = [link.partition("/")[0] for link in links]
            menu = self._menus[folder] = {}
            for word in words:
                menu.setdefault(to_route(word.lstrip(".")), len(menu))
        return self._menus[folder]

    def _folder_position(self, folder: str) -> float:
        if folder not in self._declared:
            index = self._indexes.get(folder)
            self._declared[folder] = _page_position(index) if index else math.inf
            for name in _CATEGORY_FILES:
                if path := self._tree.find(join_path(self._root, folder), name):
                    category = load_settings(self._tree.text(path).expandtabs())
                    self._declared[folder] = _to_position(look_up(category, "position"))
        return self._declared[folder]


def _page_position(page: SourcePage) -> float:
    return min(_to_position(look_up(page.fields, key)) for key in _POSITION_FIELDS)


def _to_position(text: str) -> float:
    return float(text) if re.fullmatch(r"-?\d{1,9}(?:\.\d{1,9})?", text) else math.inf
