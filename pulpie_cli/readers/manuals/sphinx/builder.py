"""Build a Sphinx manual: translate every page, then resolve the links and write the Markdown."""

import posixpath
import re
from collections.abc import Iterator

from pulpie_cli.core.document import Include, Resource
from pulpie_cli.core.errors import PulpieError, TooLarge
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.html.clean import clean_fragment
from pulpie_cli.html.fragments import parse_flat_fragment, parse_fragment
from pulpie_cli.html.render import render_markdown
from pulpie_cli.readers.detection.signatures import NOTEBOOK
from pulpie_cli.readers.manuals.page import ManualPage, ManualSources
from pulpie_cli.readers.manuals.sphinx.autodoc import Autodoc
from pulpie_cli.readers.manuals.sphinx.autosummary import Autosummary
from pulpie_cli.readers.manuals.sphinx.config import read_settings
from pulpie_cli.readers.manuals.sphinx.myst import MystMarkup
from pulpie_cli.readers.manuals.sphinx.toctree import Toctrees, glob_pattern
from pulpie_cli.readers.notebook import read as read_notebook
from pulpie_cli.readers.rst.directives import DIRECTIVES
from pulpie_cli.readers.rst.elements import RstMarkup
from pulpie_cli.readers.rst.settings import SphinxSettings
from pulpie_cli.readers.rst.translator import Markup, SphinxProject, TranslatedPage, Translator
from pulpie_cli.text.strings import strip_controls
from pulpie_cli.text.targets import insert_anchors

_MARKDOWN_EXTENSIONS = ("myst_parser", "myst_nb", "recommonmark", "m2r", "m2r2", "sphinx_mdinclude")
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".ipynb")
_TEMPLATE_LINE = re.compile(r"^(?:\{\{ *\w+ *\}\}|\{%.*%\})$", re.MULTILINE)
_API_GENERATORS = re.compile(r"autoapi|apidoc|autodoc2|automodapi")
_API_PAGE = re.compile(r"(?:[\w/]*/)?(?:_?(?:auto)?api\w*|modules|reference\w*)(?:/.*)?|index")
_MAX_STRAY_OBJECTS = 25  # Guides describe a few, even if the reference is elsewhere.
_NEVER_SOURCES = ("_build", "**/_sources", "**/node_modules", "**/.*", "locale", "locales")


class SphinxBuilder:
    """One build of one manual."""

    def __init__(self, sources: ManualSources) -> None:
        self._sources = sources
        self._settings = settings = read_settings(sources)
        suffixes = _source_suffixes(sources, settings)
        self._files = _find_documents(sources, settings, suffixes)
        self._toctrees = Toctrees(self._files, suffixes)
        autodoc = Autodoc(sources)
        self._autosummary = Autosummary(autodoc, self._toctrees)
        self._project = SphinxProject(
            directives={
                **DIRECTIVES,
                **autodoc.directives,
                "autosummary": self._autosummary.directive,
                "toctree": self._toctrees.directive,
            },
            create_markup=_create_markup,
            tree=sources.tree,
            root=sources.root,
            settings=settings,
        )
        self._pages: dict[str, TranslatedPage] = {}

    def build(self) -> Iterator[ManualPage]:
        """Yield the pages in the order of the tables of contents, and then those in none."""
        # Django's table of contents is not on its home page.
        start = list(dict.fromkeys(["index", self._settings.text("root_doc"), "contents"]))
        others = sorted(self._files, key=lambda name: (not name.endswith("/index"), name))
        for name in self._toctrees.order(start):
            self._read_file(name)
        for name in self._toctrees.order(others):
            # A file that another includes, and that no table of contents lists, is not a page.
            if self._files.get(name) not in self._project.included:
                self._read_file(name)
        if self._lacks_reference():
            self._autosummary.add_reference(self._sources, start[-1])
        stubs = self._autosummary.stubs
        while stubs:
            stub = stubs.pop(name := next(iter(stubs)))
            if name not in self._pages:
                text = self._autosummary.stub_text(stub)
                self._pages[name] = self._translate(name, stub.source, text, is_generated=True)
        for name in self._toctrees.order(start + others):
            if name in self._pages:
                yield self._render(self._pages[name])

    def build_file(self, path: str) -> ManualPage:
        """Build one file of the tree by itself."""
        name = posixpath.splitext(posixpath.basename(path))[0]
        return self._render(self._translate(name, path, self._project.tree.text(path)))

    def _lacks_reference(self) -> bool:
        """Tell whether the manual's API pages are missing, since its build would write them."""
        extensions = " ".join(self._settings.texts("extensions"))
        described = self._project.inventory.count("py") + len(self._autosummary.stubs)
        if not self._sources.package or described > _MAX_STRAY_OBJECTS:
            return False
        listed = {name for names in self._toctrees.children.values() for name in names}
        missing = ({self._settings.text("root_doc")} | listed) - self._files.keys()
        has_gap = "autodoc" in extensions and any(map(_API_PAGE.fullmatch, missing))
        return has_gap or bool(_API_GENERATORS.search(extensions))

    def _read_file(self, name: str) -> None:
        if name in self._files and name not in self._pages:
            path = self._files[name]
            self._pages[name] = self._translate(name, path, self._source_text(path))

    def _source_text(self, path: str) -> str:
        tree = self._project.tree
        if path.endswith(".ipynb"):
            try:
                notebook = Resource(posixpath.basename(path), tree.read(path), NOTEBOOK)
                return read_notebook(notebook, ExtractOptions(), Include.NOTHING).markdown
            except PulpieError as error:
                return error.cause
        is_templated = self._settings.is_templated and not path.endswith(".md")
        return _TEMPLATE_LINE.sub("", tree.text(path)) if is_templated else tree.text(path)

    def _translate(
        self, name: str, source: str, text: str, *, is_generated: bool = False
    ) -> TranslatedPage:
        page = Translator(self._project, name, source)
        if is_generated:
            page.scope.markup = page.rst
        prolog, epilog = (self._settings.text(key) for key in ("rst_prolog", "rst_epilog"))
        if source.endswith(_MARKDOWN_SUFFIXES) or not page.spend(len(prolog) + len(epilog)):
            prolog = epilog = ""
        return page.finish("".join(map(page.blocks, (prolog, strip_controls(text), epilog))))

    def _render(self, page: TranslatedPage) -> ManualPage:
        html = page.resolve(self._project.inventory)
        html = self._toctrees.expand(html, page.document, self._pages)
        warnings = page.warnings
        try:
            body = parse_fragment(html, max_nesting=ExtractOptions().max_nesting, name=page.source)
        except TooLarge as error:
            body, warnings = (
                parse_flat_fragment(""),
                [*warnings, f"{error.cause} It is left empty."],
            )
        if page.has_raw_html:
            clean_fragment(body.parser)
        rendered = render_markdown(body, base_url="", title=page.title)
        markdown = insert_anchors(rendered.markdown, rendered.anchors)
        path = f"{page.document}.md"
        return ManualPage(path, rendered.title, markdown, page.source, tuple(warnings))


def _create_markup(page: Translator, file: str) -> Markup:
    return MystMarkup(page) if file.endswith(_MARKDOWN_SUFFIXES) else RstMarkup(page)


def _source_suffixes(sources: ManualSources, settings: SphinxSettings) -> tuple[str, ...]:
    suffixes = settings.texts("source_suffix")
    root_doc, extensions = settings.text("root_doc"), settings.texts("extensions")
    if not suffixes:
        suffixes = [
            ".rst",
            *([".txt"] if sources.tree.find(sources.root, f"{root_doc}.txt") else []),
        ]
    if not extensions or not set(extensions).isdisjoint(_MARKDOWN_EXTENSIONS):
        suffixes.append(".md")
    if "nbsphinx" in extensions or "myst_nb" in extensions:
        suffixes.append(".ipynb")
    return tuple(suffixes)


def _find_documents(
    sources: ManualSources, settings: SphinxSettings, suffixes: tuple[str, ...]
) -> dict[str, str]:
    """Return the file of each page, by the page's name."""
    patterns = [*_NEVER_SOURCES]
    for key in ("exclude_patterns", "templates_path", "html_static_path", "html_extra_path"):
        patterns += map(posixpath.normpath, settings.texts(key))
    excluded = [glob_pattern(pattern) for pattern in patterns if pattern != "."]
    documents: dict[str, str] = {}
    for suffix in suffixes:
        for path in sources.tree.under(sources.root):
            relative = path.removeprefix(f"{sources.root}/")
            if suffix and relative.endswith(suffix):
                parts = relative.split("/")
                folders = ("/".join(parts[: count + 1]) for count in range(len(parts)))
                if not any(each.fullmatch(folder) for folder in folders for each in excluded):
                    documents.setdefault(relative.removesuffix(suffix), path)
    return documents
