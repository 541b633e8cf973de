"""Choose the files that are a manual's pages: of one language and version, and no blog."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.manuals.markdown.settings import as_list, look_up
from pulpie_cli.readers.manuals.markdown.site import SUFFIXES, Site, join_path
from pulpie_cli.readers.manuals.page import ManualSources

_LANGUAGE = re.compile(
    r"(?:ar|az|bg|bn|ca|cn|cs|da|de|el|em|en|es|fa|fi|fr|he|hi|hr|hu|id|it|ja|jp|ko|kr|nb|nl|no|pl"
    r"|pt|ro|ru|sk|sr|sv|ta|th|tr|tw|uk|ur|uz|vi|yo|zh)(?:[-_][a-z]{2,4})?",
    re.IGNORECASE,
)
_ENGLISH = ("en", "en-us", "en_us", "en-gb")
_VERSION_FOLDER = re.compile(r"v(\d+)(?:\.x)?|(\d+)\.?x")
_FRAMEWORK_FOLDERS = ("framework", "frameworks")
_NEVER_PAGES = re.compile(
    r"(?:^|/)(?:\.|(?:node_modules|versioned_docs|__\w+__|_(?:includes|layouts|partials|snippets"
    r"|data|site|build|posts|drafts|templates))/)|^i18n/[\w-]+/docusaurus-[\w-]+/"
    r"|(?:^|/)(?:tests?|e2e)/(?:.*/)?fixtures?/|(?:^|/)(?:404|AGENTS|CLAUDE|GEMINI|_sidebar|_navbar|_coverpage)\.\w+$"
)
_PARTIAL = re.compile(r"(?:^|/)_(?!index\.|docs/|_)")
_SOURCE_EXCLUDE = re.compile(r"\bsrcExclude: *\[([^\]]{1,2000})\]")
# A folder repeats another if most of its pages, or this many, have the same names there.
_MIN_SHARED_PAGES = 10
_MAX_VARIANT_DEPTH = 4


def select_pages(sources: ManualSources, site: Site) -> tuple[Site, list[str]]:
    """Return the site with the root that has the wanted pages, and the files of those pages."""
    root = _versioned_root(sources, site) or site.root
    prefix = f"{root}/" if root else ""
    names = [
        path.removeprefix(prefix)
        for path in sources.tree.under(root)
        if path.lower().endswith(SUFFIXES)
    ]
    excluded = list(_excluded_patterns(sources.tree, site))
    has_partials = site.generator in ("docusaurus", "mdx", "templates")
    names = [
        name
        for name in names
        if not _NEVER_PAGES.search(name)
        and not (name.startswith("blog/") and (site.generator or sources.package))
        and not (has_partials and _PARTIAL.search(name))
        and not any(fnmatchcase(f"/{name}", pattern) for pattern in excluded)
    ]
    if site.generator and site.folder == root and "index.md" in names:
        names = [name for name in names if name != "README.md"]  # It is the repository's.
    names = _drop_variants(_drop_translated_files(names), sources)
    # A folder such as `en/5x` says nothing once it is the only one.
    while len(tops := {name.partition("/")[0] for name in names}) == 1:
        top = tops.pop()
        if top.lower() not in _ENGLISH and not _VERSION_FOLDER.fullmatch(top):
            break
        root, names = join_path(root, top), [name.partition("/")[2] for name in names]
    return replace(site, root=root), [join_path(root, name) for name in names]


def is_translation(tree: FileTree, root: str) -> bool:
    """Tell whether `root` is inside the folder of a language, beside one for English."""
    parts = root.split("/")
    return any(
        _LANGUAGE.fullmatch(part)
        and part.lower() not in _ENGLISH
        and tree.under("/".join([*parts[:depth], "en"]))
        for depth, part in enumerate(parts)
    )


def _versioned_root(sources: ManualSources, site: Site) -> str:
    """Return the copy of the docs that Docusaurus keeps for the release's version, if any."""
    if site.generator != "docusaurus" or not sources.version:
        return ""
    folder = join_path(site.folder, "versioned_docs")
    major, minor, *_ = (*sources.version.split("."), "")
    names = [sources.version, f"{major}.{minor}", f"{major}.{minor}.x"]
    # Until the next major version has a copy, docs/ is newer than the copy of this one.
    if major.isdecimal() and sources.tree.under(f"{folder}/version-{int(major) + 1}.x"):
        names.append(f"{major}.x")
    return next(filter(sources.tree.under, (f"{folder}/version-{name}" for name in names)), "")


def _excluded_patterns(tree: FileTree, site: Site) -> Iterator[str]:
    lines = [look_up(site.settings, key) for key in ("exclude_docs", "draft_docs")]
    lines += map(str, as_list((site.options("exclude") or {}).get("glob")))
    if site.generator == "vitepress" and (listed := _SOURCE_EXCLUDE.search(tree.text(site.config))):
        globs = re.findall(r"""["']([^"']+)["']""", listed[1])
        lines += (glob[3:] if glob.startswith("**/") else f"/{glob}" for glob in globs)
    for line in "\n".join(lines).split("\n"):
        if (pattern := line.partition(" #")[0].strip()) and pattern[0] not in "#!":
            pattern = pattern if pattern[0] == "/" else f"*/{pattern}"
            yield from (pattern, f"{pattern.rstrip('/')}/*")


def _drop_translated_files(names: list[str]) -> list[str]:
    """Drop each file such as `guide.de.md` that is beside `guide.md` or `guide.en.md`."""
    stems = {posixpath.splitext(name)[0] for name in names}

    def is_translated(name: str) -> bool:
        stem, _, language = posixpath.splitext(name)[0].rpartition(".")
        is_foreign = _LANGUAGE.fullmatch(language) and language.lower() not in _ENGLISH
        return bool(is_foreign) and (stem in stems or f"{stem}.en" in stems)

    return [name for name in names if not is_translated(name)]


def _drop_variants(names: list[str], sources: ManualSources) -> list[str]:
    """Drop the folders that repeat the manual for another language, version or framework."""
    # The pages below each folder, by their path from it, and the folders in each.
    pages: defaultdict[str, set[str]] = defaultdict(set)
    children: defaultdict[str, set[str]] = defaultdict(set)
    for name in names:
        parts = posixpath.splitext(name)[0].split("/")
        for depth in range(min(len(parts), _MAX_VARIANT_DEPTH + 1)):
            pages["/".join(parts[:depth])].add("/".join(parts[depth:]))
            children["/".join(parts[:depth])].update(parts[depth:-1][:1])
    dropped = tuple(
        f"{join_path(folder, child)}/"
        for folder, inside in children.items()
        for child in _find_variants(folder, inside, pages, sources)
    )
    return [name for name in names if not name.startswith(dropped)]


def _find_variants(
    folder: str, children: set[str], pages: dict[str, set[str]], sources: ManualSources
) -> Iterator[str]:
    def repeats(child: str, original: str) -> bool:
        own = pages.get(join_path(folder, child), set())
        shared = len(own & pages[join_path(folder, original)])
        return 2 * shared > len(own) or shared >= _MIN_SHARED_PAGES

    english = next((child for child in sorted(children) if child.lower() in _ENGLISH), ".")
    languages = [child for child in children if _LANGUAGE.fullmatch(child) and child != english]
    translations = [child for child in languages if repeats(child, english)]
    # A translation that lags behind may share few pages, but then it is one of several.
    yield from languages if len(translations) > 1 or english != "." else translations

    majors = {
        match[1] or match[2]: child
        for child in sorted(children)
        if (match := _VERSION_FOLDER.fullmatch(child))
    }
    if wanted := majors.get(sources.version.partition(".")[0]):
        yield from (
            other for other in majors.values() if other != wanted and repeats(other, wanted)
        )

    if posixpath.basename(folder) in _FRAMEWORK_FOLDERS:
        named = children.intersection(re.split(r"\W", sources.package))
        yield from children - named if named else ()
