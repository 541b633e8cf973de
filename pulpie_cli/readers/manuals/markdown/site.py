"""Find the sites in a tree, and read what their configuration says without running it."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.manuals.markdown.settings import as_list, as_mapping, load_settings
from pulpie_cli.readers.manuals.page import ManualSources
from pulpie_cli.text.loose_json import LooseJson

Generator = Literal[
    "", "mkdocs", "vitepress", "docusaurus", "mdx", "templates", "mdbook", "doc-builder"
]

SUFFIXES = (".md", ".mdx", ".markdown", ".mdoc")

_SCRIPT = r"\.[cm]?[jt]s"
# Each generator's configuration, and the folders beside it that may hold its pages.
_CONFIGS: tuple[tuple[Generator, str, str], ...] = (
    ("mkdocs", r"mkdocs(?:[.-]\w+)?\.ya?ml|zensical\.toml", "docs"),
    ("vitepress", rf"\.v(?:it|u)epress/config(?:/index)?{_SCRIPT}", "."),
    ("docusaurus", rf"docusaurus\.config{_SCRIPT}", "docs ../docs"),
    ("mdx", rf"astro\.config{_SCRIPT}", "src/content/docs"),
    ("mdx", rf"source\.config{_SCRIPT}", "content/docs content"),
    ("mdx", rf"theme\.config{_SCRIPT}x?", "pages/docs content/docs pages src/pages content"),
    ("mdx", r"mint\.json|docs\.json", "."),
    ("templates", rf"\.eleventy{_SCRIPT}|eleventy\.config{_SCRIPT}", "src/docs docs src ."),
    ("templates", r"_config\.yml", "_docs docs ."),
    ("templates", r"hugo\.(?:toml|ya?ml)", "content/en/docs content/docs content/en content"),
    ("mdbook", r"book\.toml", "src"),
    ("doc-builder", r"_toctree\.yml", "."),
)
_CONFIG_PATH = re.compile(
    "(?:^|/)(?:" + "|".join(f"({pattern})" for _, pattern, _ in _CONFIGS) + ")$"
)
_NOT_THE_PROJECTS = re.compile(
    r"(?:^|/)(?:node_modules|_*(?:tests?|e2e|fixtures?)_*|examples?|templates?|playgrounds?"
    r"|samples?|starters?|vendor|third[_-]party)/"
)
_QUOTED = r"""\s*["'`]([^"'`\n]{1,200})["'`]"""
_FOLDER_OPTIONS = {
    "vitepress": re.compile(rf"\bsrcDir:{_QUOTED}"),
    "docusaurus": re.compile(rf"\bdocs:\s*\{{[^{{}}]{{0,2000}}?\bpath:{_QUOTED}"),
    "templates": re.compile(rf"\binput:{_QUOTED}"),
    "mdbook": re.compile(rf"\bsrc *={_QUOTED}"),
}
_SITE_URL = re.compile(
    r"""^[ \t]{0,4}"?(?:url|site|hostname|baseURL)"? *[:=] *["']?(https?://[^\s"'`,$]+)""",
    re.MULTILINE,
)
_OWN_ORIGIN = re.compile(r"https?://(?![\w.]*(?:github|gitlab|npmjs|bitbucket)\.)[\w.-]+/?")
_MAX_INHERITED_FILES = 8


@dataclass(frozen=True)
class Site:
    """A folder of pages, and what is known of the site that is built from it."""

    root: str
    generator: Generator = ""
    folder: str = ""
    """The folder in which the generator runs."""
    config: str = ""
    """The path of its configuration."""
    url: str = ""
    settings: Mapping[str, object] = field(default_factory=dict)
    """The content of mkdocs.yml, or of Jekyll's _config.yml."""

    def options(self, name: str) -> Mapping[str, object] | None:
        """Return the options of a MkDocs plugin or extension, or None if the site lacks it."""
        return self._extensions.get(name)

    @cached_property
    def _extensions(self) -> dict[str, Mapping[str, object]]:
        return {
            name.rpartition(".")[2]: as_mapping(options)
            for key in ("plugins", "markdown_extensions")
            for entry in as_list(self.settings.get(key))
            for name, options in (
                {entry: ""} if isinstance(entry, str) else as_mapping(entry)
            ).items()
        }


def find_sites(tree: FileTree) -> Iterator[Site]:
    """Yield each site that has pages, those of tests and examples included."""
    for path in tree.paths:
        if (match := _CONFIG_PATH.search(path)) and match.lastindex:
            generator, _, folders = _CONFIGS[match.lastindex - 1]
            site = Site("", generator, path[: match.start()], path)
            if found := _read_config(tree, site, folders.split()):
                yield found


def is_own_site(site: Site) -> bool:
    """Tell the site of a project from that of one of its tests, examples or dependencies."""
    return not _NOT_THE_PROJECTS.search(site.config)


def site_at(tree: FileTree, root: str) -> Site:
    """Return the site whose pages are in `root`. If its configuration is there, it says where."""
    sites = sorted(find_sites(tree), key=lambda site: (-len(site.root), -len(site.settings)))
    for site in sites:
        if site.root == root:
            return site
    for site in sites:
        if site.folder == root and is_inside(site.root, root):
            return site
    for site in sites:
        if is_inside(root, site.root) or (site.folder and is_inside(root, site.folder)):
            return replace(site, root=root)
    return Site(root, folder=root)


def find_homepage(sources: ManualSources) -> str:
    """Return the origin of the site that the package's package.json names, or ""."""
    tree = sources.code or sources.tree
    homepage = (
        LooseJson.parse(tree.text("package.json"))["homepage"] if "package.json" in tree else None
    )
    origin = homepage and _OWN_ORIGIN.match(homepage.text)
    return origin[0] if origin else ""


def is_inside(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def join_path(folder: str, reference: str) -> str:
    """Return the path of `reference` from the top of the tree, which is itself ""."""
    path = posixpath.normpath(posixpath.join(folder, reference))
    return "" if path == "." else path


def _read_config(tree: FileTree, site: Site, folders: list[str]) -> Site | None:
    if site.generator == "mkdocs":
        settings = _load_mkdocs_settings(tree, site.config)
        folders = [str(settings.get("docs_dir") or "docs")]
        url = str(settings.get("site_url") or "")
        site = replace(site, settings=settings, url=url if url.startswith("http") else "")
    else:
        code = tree.text(site.config)
        if site.config.endswith(".json") and '"navigation"' not in code:
            return None
        if site.config.endswith("_config.yml"):
            site = replace(site, settings=as_mapping(load_settings(code)))
        if option := _FOLDER_OPTIONS.get(site.generator):
            folders = [*option.findall(code)[:1], *folders]
        site = replace(site, url="".join(_SITE_URL.findall(code)[:1]))
    for folder in folders:
        root = join_path(site.folder, folder)
        if any(path.endswith(SUFFIXES) for path in tree.under(root)):
            return replace(site, root=root)
    return None


def _load_mkdocs_settings(tree: FileTree, path: str | None) -> Mapping[str, object]:
    settings: Mapping[str, object] = {}
    for _ in range(_MAX_INHERITED_FILES):
        if path is None:
            break
        loaded = as_mapping(load_settings(tree.text(path), path))
        settings = _merge(as_mapping(loaded.get("project")) or loaded, settings)
        parent = loaded.get("INHERIT")
        path = tree.find(posixpath.dirname(path), parent) if isinstance(parent, str) else None
    return settings


def _merge(parent: Mapping[str, object], child: Mapping[str, object]) -> Mapping[str, object]:
    merged = {**parent, **child}
    for key in parent.keys() & child.keys():
        if isinstance(parent[key], dict) and isinstance(child[key], dict):
            merged[key] = _merge(as_mapping(parent[key]), as_mapping(child[key]))
    return merged
