"""Turn a site's links into relative links between the manual's files."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from html import unescape
from itertools import accumulate
from urllib.parse import quote, unquote

from pulpie_cli.readers.manuals.markdown.routes import RouteTable, SourcePage, to_route
from pulpie_cli.readers.manuals.markdown.site import SUFFIXES, Site, is_inside, join_path
from pulpie_cli.readers.manuals.page import ManualSources
from pulpie_cli.text.links import format_destination
from pulpie_cli.text.scan import scan_rendered_links
from pulpie_cli.text.targets import find_targets

_EXTERNAL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")
_FOLLOWABLE = ("http:", "https:", "mailto:", "ftp:", "tel:", "irc:", "ircs:", "vscode:")
_ABSOLUTE_HREF = re.compile(r'href="/([^"#?]*)')
_ID = re.compile(r'<\w+ id="([^"]+)"')
_USUAL_BASE = re.compile(r"docs?|documentation|en|latest|stable|current|v\d[\d.x]*|\d+\.?x")
_MAX_BASE_SEGMENTS = 3
# One or two links may end like a page of the manual by chance.
_MIN_LINKS_FOR_BASE = 3
_PUBLIC_FOLDERS = ("", "public", "static", "src")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
# Real manuals need up to 30,000 comparisons to find the headings that their fragments abbreviate.
_MAX_COMPARISONS = 500_000


class LinkResolver:
    """Finds what the links and images in the HTML of a manual's pages lead to."""

    def __init__(
        self,
        sources: ManualSources,
        site: Site,
        routes: RouteTable,
        pages: Mapping[SourcePage, str],
    ) -> None:
        self._tree, self._site, self._routes = sources.tree, site, routes
        self._is_plain_folder = not (sources.package or site.generator)
        self._bases = self._learn_bases(pages.values())
        self._base_words = set(f"{site.root}/{site.url}".lower().split("/"))
        self._pages_by_id: dict[str, SourcePage] = {}
        for page, html in pages.items():
            for name in _ID.findall(html):
                self._pages_by_id.setdefault(unescape(name), page)

    def resolve(self, href: str, page: SourcePage, file: str) -> str:
        """Return the destination of a link in `file`, as `page` has it, or "" if there is none."""
        href, site_url = href.strip(), self._site.url.rstrip("/")
        is_own = site_url and href.startswith(f"{site_url}/")
        if _EXTERNAL.match(href) and not is_own:
            href = f"https:{href}" if href.startswith("//") else href
            return href if href.lower().startswith(_FOLLOWABLE) else ""
        path, mark, fragment = href.removeprefix(site_url).partition("#")
        path = unquote(path.partition("?")[0])
        if not path:
            return mark + fragment
        target = self._find_absolute(path, page) if path[0] == "/" else self._find(path, page, file)
        if target and not (is_own and not target.route and not fragment):
            return _relative_link(target, page, fragment)
        # A folder's other files are saved beside these pages, or are there in the project.
        if self._is_plain_folder and (other := self._tree.find(posixpath.dirname(file), path)):
            name = posixpath.relpath(f"/{other}", f"/{self._site.root}")
            name = name.removesuffix(".rst") + ".md" if name.endswith(".rst") else name
            return quote(_relative_path(name, page.path)) + mark + fragment
        return href if is_own else self._url_on_site(href, path, file)

    def resolve_id(self, name: str, page: SourcePage) -> str:
        """Return the link to the element with this id on any page, or "" if there is none."""
        target = self._pages_by_id.get(name)
        return _relative_link(target, page, name) if target else ""

    def resolve_image(self, source: str, page: SourcePage, file: str) -> str:
        """Return the path of an image from the page's own file, or its URL if it has one."""
        if not source or _EXTERNAL.match(source):
            return source
        site = self._site
        if source.startswith(("/", "@site/")):
            name = source.partition("/")[2]
            folders = (
                join_path(top, sub) for top in (site.root, site.folder) for sub in _PUBLIC_FOLDERS
            )
            found = (self._tree.find(folder, name) for folder in folders)
            path = next(filter(None, found), join_path(site.root, name))
        else:
            path = join_path(posixpath.dirname(file), source)
        return _relative_path(path, page.file)

    def _learn_bases(self, pages: Iterable[str]) -> set[str]:
        """Return the paths on the site below which its absolute links find the manual's pages."""
        votes: Counter[str] = Counter()
        for path in {path.strip("/") for html in pages for path in _ABSOLUTE_HREF.findall(html)}:
            segments = path.split("/")
            for count in range(min(len(segments), _MAX_BASE_SEGMENTS + 1)):
                if self._routes.find("/".join(segments[count:])):
                    votes["/".join(segments[:count])] += 1
                    break
        # Another part of the site, such as /cookbook/, may have a few pages of the same name.
        least = max(_MIN_LINKS_FOR_BASE, votes.total() // 4)
        return {base for base, count in votes.items() if count >= least}

    def _find_absolute(self, path: str, page: SourcePage) -> SourcePage | None:
        if found := self._routes.by_file.get(path[1:]):
            return found
        segments, rests = path.strip("/").split("/"), []
        for count in range(min(len(segments), _MAX_BASE_SEGMENTS) + 1):
            base = segments[:count]
            if "/".join(base) in self._bases or all(map(self._is_base_word, base)):
                rests.append("/".join(segments[count:]))
        by_tail = (self._routes.find_by_tail(rest, page.name) for rest in rests)
        return next(filter(None, (*map(self._routes.find, rests), *by_tail)), None)

    def _is_base_word(self, word: str) -> bool:
        return word.lower() in self._base_words or bool(_USUAL_BASE.fullmatch(word))

    def _find(self, path: str, page: SourcePage, file: str) -> SourcePage | None:
        """Return the page that a relative link names, as a file or as a URL of either style."""
        exact = join_path(posixpath.dirname(file), path)
        if exact in self._tree:
            return self._routes.by_file.get(exact)
        name = file.removeprefix(f"{self._site.root}/")
        for folder in (posixpath.dirname(name), to_route(name), ""):
            if found := self._routes.find(join_path(folder, path)):
                return found
        # Included text has links from elsewhere, and some sites serve every page from one folder.
        tail = re.sub(r"^(?:\.\.?/)+", "", path)
        return self._find_absolute(f"/{tail}", page) if to_route(tail) else None

    def _url_on_site(self, href: str, path: str, file: str) -> str:
        """Return the URL of something that the site serves and the manual lacks, if it is known."""
        site = self._site
        if not site.url or path.endswith(SUFFIXES):
            return ""
        if path.startswith("/"):
            return "/".join(site.url.split("/")[:3]) + href
        found = self._tree.find(posixpath.dirname(file), path)
        if found and site.generator == "mkdocs" and is_inside(found, site.root):
            return f"{site.url.rstrip('/')}/{found.removeprefix(f'{site.root}/')}"
        return ""


def _relative_path(path: str, start_file: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{posixpath.dirname(start_file)}")


def _relative_link(target: SourcePage, page: SourcePage, fragment: str) -> str:
    if target is page and fragment:
        return f"#{fragment}"
    path = quote(_relative_path(target.path, page.path), safe="/$@+,=&!~")
    return f"{path}#{fragment}" if fragment else path


class FragmentResolver:
    """Makes each fragment name a heading or an anchor, whichever way its site makes slugs."""

    def __init__(self, pages: Mapping[str, str]) -> None:
        self._targets = {path: dict.fromkeys(find_targets(text)) for path, text in pages.items()}
        self._comparisons = 0
        self._by_letters = {
            path: {_letters(name): name for name in reversed(names)}
            for path, names in self._targets.items()
        }

    def fix_links(self, path: str, markdown: str) -> str:
        """Return the page at `path`. A link whose fragment is nowhere leads to its page's top."""
        pieces, copied = [], 0
        for start, end, is_image in scan_rendered_links(markdown):
            link, _, fragment = markdown[start:end].partition("#")
            target = join_path(posixpath.dirname(path), unquote(link)) if link else path
            if fragment and not is_image and target in self._targets:
                name = self._find(target, unquote(fragment.replace("\\", "")))
                fixed = f"{link}#{format_destination(name.replace('%', '%25'))}" if name else link
                pieces += [markdown[copied:start], fixed or quote(posixpath.basename(path))]
                copied = end
        return "".join([*pieces, markdown[copied:]])

    def _find(self, path: str, fragment: str) -> str:
        if fragment in self._targets[path]:
            return fragment
        names, key = self._by_letters[path], _letters(fragment)
        if key in names or not key or self._comparisons > _MAX_COMPARISONS:
            return names.get(key, "")
        self._comparisons += len(self._targets[path])
        # A site may put the parent's slug before a heading's own, or leave its badge out.
        for letters, name in reversed(names.items()):
            if letters and key.endswith(letters):
                self._comparisons += len(names)
                if any(parent and key.endswith(parent + letters) for parent in names):
                    return name
        return next((name for name in self._targets[path] if _has_words(name, key)), "")


def _has_words(slug: str, letters: str) -> bool:
    """Tell whether the first or the last words of a slug have exactly these letters."""
    words = [_letters(word) for word in slug.split("-")]
    starts = accumulate(words)
    ends = accumulate(reversed(words), lambda later, word: word + later)
    return letters in starts or letters in ends


def _letters(name: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", name).lower()
