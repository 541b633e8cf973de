"""Translate one page of reST or MyST to HTML, keeping the state that its directives share.

What depends on the rest of the page is left as a placeholder until `finish`. What depends on other
pages is left until `TranslatedPage.resolve`, so that a manual is parsed once and no tree is kept.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from html import escape, unescape
from typing import NamedTuple, Protocol

from docutils.nodes import fully_normalize_name, make_id

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.rst.references import CrossReference, Inventory, LinkTarget, link_start
from pulpie_cli.readers.rst.settings import SphinxSettings
from pulpie_cli.readers.rst.syntax import Directive
from pulpie_cli.text.slugs import slug
from pulpie_cli.text.strings import one_line, strip_controls

# Real pages nest about six directives deep. Each level takes a dozen frames of Python's stack.
_MAX_DEPTH = 24
# What includes, substitutions and docstrings may add. The largest page of SQLAlchemy's manual takes
# 0.5 million characters, and the whole of scikit-learn's takes 6 million.
_MAX_PAGE_CHARS = 4_000_000
_MAX_MANUAL_CHARS = 60_000_000
_MIN_EXPANSION_CHARS = 40  # What an empty one counts as.
_MAX_ALIAS_HOPS = 10

MAX_NAME_CHARS = 300
"""The limit on a title, an id or a qualified name, which every link or member repeats."""

_TAG = re.compile(r"<[^<>]*>")
_SUBSTITUTION = re.compile(r"<x-substitution>([^<]*)</x-substitution>")
# An unknown directive, such as `setting`, whose argument is the title that follows.
_NAME_ABOVE_HEADING = re.compile(
    r'<p>(<a id="[^"]*"></a>)<strong>([^<]*)</strong></p>'
    r'(?=(?:<a id="[^"]*"></a>)*+<h\d>(?:<code>)?\2<)'
)
_NAMED_LINK = re.compile(r'<a data-name="([^"]*)">')
_RELATIVE_LINK = re.compile(r'<a href="(?![a-zA-Z][\w+.-]*:|//|#note:)([^"]+)">')
_CROSS_REFERENCE = re.compile(r"<x-ref (\d+)>([^<]*(?:<(?!/?x-ref)[^<]*)*+)</x-ref>")

DirectiveRule = Callable[[Directive, "Translator"], str]
"""Returns the HTML of a directive."""


class Markup(Protocol):
    """A markup language, bound to one page."""

    def blocks(self, text: str) -> str: ...

    def inline(self, text: str) -> str: ...


@dataclass(slots=True, kw_only=True)
class SphinxProject:
    """What the pages of one manual share."""

    directives: Mapping[str, DirectiveRule]
    """By name. The rule for unknown ones has the name ""."""
    create_markup: Callable[["Translator", str], Markup]
    """Returns the language of a file, given its name."""
    tree: FileTree = field(default_factory=lambda: FileTree({}))
    root: str = ""
    settings: SphinxSettings = field(default_factory=SphinxSettings)
    inventory: Inventory = field(default_factory=Inventory)
    included: set[str] = field(default_factory=set)
    """The files that some page includes."""
    reported: set[str] = field(default_factory=set)
    """The unknown directives that a warning has named."""
    spare_chars: int = _MAX_MANUAL_CHARS


class SectionTitle(NamedTuple):
    level: int
    anchor: str
    text: str


@dataclass(slots=True)
class TranslatedPage:
    """A translated page, whose references to other pages are not resolved yet."""

    document: str
    source: str
    html: str
    sections: list[SectionTitle]
    references: list[CrossReference]
    warnings: list[str]
    has_raw_html: bool

    @property
    def title(self) -> str:
        return self.sections[0].text if self.sections else posixpath.basename(self.document)

    def resolve(self, inventory: Inventory) -> str:
        """Return the HTML with a link for each reference, or just its text if it leads nowhere."""

        def write(match: re.Match[str]) -> str:
            reference, html = self.references[int(match[1])], match[2]
            target = inventory.find(reference, self.document)
            if target is None:
                return html
            if target.title and not reference.has_title:
                html = escape(target.title)
            return f"{link_start(target, self.document)}{html}</a>"

        def relink(match: re.Match[str]) -> str:
            target = inventory.follow(unescape(match[1]), self.document)
            return link_start(target, self.document) if target else "<a>"

        html = _RELATIVE_LINK.sub(relink, self.html) if self.document else self.html
        return _CROSS_REFERENCE.sub(write, html)


@dataclass(slots=True)
class TextScope:
    """What a directive may change for the text inside it."""

    markup: Markup
    file: str
    module: str = ""
    owner: str = ""
    """The full name of the class, or other object, that is being described."""
    title_styles: list[object] = field(default_factory=list)
    base_level: int = 0
    """The level of the heading that this text's own headings are under."""
    note_group: int = 0
    """Each docstring numbers its footnotes from 1."""


class Translator:
    """The state of one page's translation."""

    def __init__(self, project: SphinxProject, document: str, source: str) -> None:
        self.project, self.settings = project, project.settings
        self.document, self.source = document, source
        self.language = self.settings.text("highlight_language")
        self.default_role = self.settings.text("default_role")
        self.program = ""
        self.level = 0
        """Of the last heading."""
        self.custom_roles: dict[str, str] = {}
        self.substitutions: dict[str, Callable[[], str]] = {}
        self.counters: Counter[str] = Counter()
        self.open_files = [source]
        self.has_raw_html = False
        self.rst = project.create_markup(self, ".rst")
        self.scope = TextScope(project.create_markup(self, source), source)
        self._urls: dict[str, str] = {}
        self._section_urls: dict[str, str] = {}
        self._aliases: dict[str, str] = {}
        self._labels: dict[str, tuple[str, str]] = {}
        self._open_labels: list[str] = []
        self._sections: list[SectionTitle] = []
        self._references: list[CrossReference] = []
        self._notes: dict[tuple[int, str], int] = {}
        self._ids: set[str] = set()
        self._warnings: dict[str, None] = {}
        self._spare_chars = _MAX_PAGE_CHARS
        self._depth = 0

    def blocks(self, text: str) -> str:
        """Return the HTML of text in the current language."""
        if not text.strip():
            return ""
        self._depth += 1
        try:
            if self._depth <= _MAX_DEPTH:
                with suppress(RecursionError):  # Lists and quotes add to the depth of directives.
                    return self.scope.markup.blocks(text)
        finally:
            self._depth -= 1
        self.warn("Markup that is nested too deeply is kept as written.")
        return f"<pre>{escape(text)}</pre>"

    def inline(self, text: str) -> str:
        return self.scope.markup.inline(text) if text else ""

    def run(self, directive: Directive) -> str:
        """Return the HTML of a directive."""
        rules = self.project.directives
        name = self.settings.directive_aliases.get(directive.name, directive.name)
        name = name if name in rules else name.removeprefix("py:").removeprefix("std:")
        anchor = self.add_label(directive.options["name"]) if "name" in directive.options else ""
        if caption := directive.options.get("caption"):
            self.close_labels(escape(caption))
        if name in self.settings.object_types or name not in rules:
            return anchor + rules[""](directive, self)
        return anchor + rules[name](replace(directive, name=name), self)

    @contextmanager
    def nested_scope(self, *, is_docstring: bool = False) -> Iterator[TextScope]:
        """Yield a copy of the scope, which is current until the block ends.

        A docstring is reST, with headings and footnotes of its own.
        """
        outer, level = self.scope, self.level
        self.scope = replace(outer)
        if is_docstring:
            self.counters["docstring"] += 1
            self.scope.markup, self.scope.note_group = self.rst, self.counters["docstring"]
            self.scope.title_styles, self.scope.base_level = [], level
        try:
            yield self.scope
        finally:
            self.scope, self.level = outer, level if is_docstring else self.level

    def warn(self, message: str) -> None:
        self._warnings[message] = None

    def spend(self, chars: int) -> bool:
        """Count text that is brought in from elsewhere. Return False if it is over the limit."""
        chars = max(chars, _MIN_EXPANSION_CHARS)
        if chars > min(self._spare_chars, self.project.spare_chars):
            self._spare_chars = 0
            self.warn("It brings in too much text from elsewhere. The rest is left out.")
            return False
        self._spare_chars -= chars
        self.project.spare_chars -= chars
        return True

    def read_file(self, reference: str) -> tuple[str, str] | None:
        """Return the path and text of an included file, or warn that it is left out."""
        tree, reference = self.project.tree, reference.replace("\n", "").replace("\\", "/")
        folders = [posixpath.dirname(file) for file in (self.source, self.scope.file)]
        for folder in [self.project.root] if reference.startswith("/") else folders:
            if path := tree.find(folder, reference.lstrip("/")):
                text = tree.text(path) if self.spend(0) else ""
                return (path, strip_controls(text)) if self.spend(len(text)) else None
        self.warn(
            f"The included file {one_line(reference)} is not in the sources, and is left out."
        )
        return None

    # Targets

    def new_id(self, name: str) -> str:
        """Return `name`, with a number if the page has that id already."""
        name = unique = re.sub(r"[\s\"'<>&%()]+", "-", name[:MAX_NAME_CHARS]) or "id"
        while unique in self._ids:
            self.counters[f"#{name}"] += 1
            unique = f"{name}-{self.counters[f'#{name}']}"
        self._ids.add(unique)
        return unique

    def add_target(self, kind: str, name: str, anchor: str, *aliases: str) -> str:
        """Return the anchor of an object, and add it to the inventory."""
        target = LinkTarget(self.document, self.new_id(anchor))
        for each in (name, *aliases):
            self.project.inventory.add(kind, each, target)
        return anchor_html(target.anchor)

    def add_label(self, name: str) -> str:
        """Return the anchor of a label, which takes the title of a heading that comes next."""
        name = fully_normalize_name(name)
        anchor = self.new_id(make_id(name))
        self._urls[name], self._labels[name] = f"#{anchor}", (anchor, "")
        self._open_labels.append(name)
        return anchor_html(anchor)

    def close_labels(self, title: str = "") -> None:
        """Give the labels that came just before this point their title, which is HTML."""
        for name in self._open_labels:
            self._labels[name] = (self._labels[name][0], title)
        self._open_labels.clear()

    def add_url(self, name: str, url: str, *, is_alias: bool = False) -> None:
        """Name a URL, or another name. The labels that came just before name it too."""
        for each in (name, *self._open_labels):
            self._urls.pop(each, None)
            self._labels.pop(each, None)
            (self._aliases if is_alias else self._urls)[each] = url
        self._open_labels.clear()

    def heading(self, level: int, html: str) -> str:
        self.level = level = min(self.scope.base_level + level, 6)
        text = strip_tags(html)
        own_id, tag = slug(text), ""
        # A label often has the name of its section.
        if not any(self._labels[name][0] == own_id for name in self._open_labels):
            own_id = self.new_id(own_id or "section")
            tag = anchor_html(own_id)
        self._section_urls.setdefault(fully_normalize_name(text), f"#{own_id}")
        self._sections.append(SectionTitle(level, own_id, html))
        self.close_labels(html)
        return f"{tag}<h{level}>{html}</h{level}>"

    def note_number(self, label: str) -> int:
        return self._notes.setdefault((self.scope.note_group, label), len(self._notes) + 1)

    # Placeholders

    def cross_reference(self, reference: CrossReference, html: str) -> str:
        self._references.append(reference)
        return f"<x-ref {len(self._references) - 1}>{html}</x-ref>"

    def finish(self, html: str) -> TranslatedPage:
        """Fill in the substitutions and named links, and add the page to the inventory."""
        html = _NAMED_LINK.sub(self._named_link, self._substitute(html))
        html = _NAME_ABOVE_HEADING.sub(r"\1", html)
        sections = [each._replace(text=self._plain(each.text)) for each in self._sections]
        labels = {name: (id_, self._plain(title)) for name, (id_, title) in self._labels.items()}
        page = TranslatedPage(
            self.document,
            self.source,
            html,
            sections,
            self._references,
            list(self._warnings),
            self.has_raw_html,
        )
        inventory = self.project.inventory
        inventory.anchors[self.document] = {
            **{make_id(each.text): each.anchor for each in reversed(sections)},
            **{anchor: anchor for anchor in self._ids},
        }
        inventory.add("doc", self.document, LinkTarget(self.document, "", page.title))
        for name, (anchor, title) in labels.items():
            inventory.add("label", name, LinkTarget(self.document, anchor, title))
        if "sphinx.ext.autosectionlabel" in self.settings.texts("extensions"):
            has_prefix = self.settings.flag("autosectionlabel_prefix_document")
            for _, anchor, title in sections:
                name = (f"{self.document}:{title}" if has_prefix else title).lower()
                inventory.add("label", name, LinkTarget(self.document, anchor, title))
        return page

    def _plain(self, html: str) -> str:
        return strip_tags(self._substitute(html))[:MAX_NAME_CHARS]

    def _substitute(self, html: str, open_names: tuple[str, ...] = ()) -> str:
        def expand(match: re.Match[str]) -> str:
            name = unescape(match[1])
            define = self.substitutions.get(name) or self.substitutions.get(name.lower())
            if define is None:
                is_setting = name in ("version", "release", "project")
                value = self.settings.text(name)[:MAX_NAME_CHARS] if is_setting else ""
                return escape(value) or f"|{match[1]}|"
            if name in open_names or len(open_names) >= _MAX_DEPTH or not self.spend(0):
                return ""
            value = define()
            return self._substitute(value, (*open_names, name)) if self.spend(len(value)) else ""

        return _SUBSTITUTION.sub(expand, html)

    def _named_link(self, match: re.Match[str]) -> str:
        name = unescape(match[1])
        for _ in range(_MAX_ALIAS_HOPS):
            name = self._aliases.get(name, name)
        url = self._urls.get(name) or self._section_urls.get(name, "")
        return f'<a href="{escape(url)}">' if self.spend(len(url)) else "<a>"


def anchor_html(name: str) -> str:
    return f'<a id="{escape(name)}"></a>'


def named_link_html(name: str, html: str) -> str:
    return f'<a data-name="{escape(name)}">{html}</a>'


def substitution_html(name: str) -> str:
    return f"<x-substitution>{escape(one_line(name))}</x-substitution>"


def bold_line_html(html: str) -> str:
    return f"<p><strong>{html}</strong></p>" if html else ""


def strip_tags(html: str) -> str:
    return one_line(unescape(_TAG.sub("", html)))
