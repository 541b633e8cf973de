"""Fill the tables of autosummary, and write the page that it generates for each object."""

import re
from html import escape
from typing import NamedTuple

from pulpie_cli.readers.api.python import ApiObject
from pulpie_cli.readers.api.python_reference import plan_python_reference
from pulpie_cli.readers.manuals.page import ManualSources
from pulpie_cli.readers.manuals.sphinx.autodoc import Autodoc
from pulpie_cli.readers.manuals.sphinx.toctree import Toctrees
from pulpie_cli.readers.rst.references import CrossReference, join_document
from pulpie_cli.readers.rst.syntax import Directive
from pulpie_cli.readers.rst.tables import table_html
from pulpie_cli.readers.rst.translator import Translator
from pulpie_cli.text.strings import one_line, strip_controls

_ENTRY = re.compile(r"^ *(~?)([\w.]+)", re.MULTILINE)
_FIRST_SENTENCE = re.compile(r"(?:`[^`]*+`|[^`])*?(?<!\be\.g)(?<!\bi\.e)\.(?= [A-Z]|$)")
_SIGNATURE_OR_TITLE = re.compile(r"[\w.]+\(.*\)(?: *->.*)?$|\W{4,}|\.\. ", re.DOTALL)
_MAX_SUMMARY_CHARS = 500


class StubPage(NamedTuple):
    """A page that autosummary generates."""

    subject: ApiObject
    source: str
    """The file that defines its subject."""
    is_recursive: bool = False
    listed: tuple[str, ...] | None = None
    """For a module, the objects to give a page each. If None, its page has them all."""


class Autosummary:
    """The autosummary extension, for one manual."""

    def __init__(self, autodoc: Autodoc, toctrees: Toctrees) -> None:
        self._autodoc, self._toctrees = autodoc, toctrees
        self.stubs: dict[str, StubPage] = {}
        self._with_pages: set[str] = set()

    def directive(self, directive: Directive, page: Translator) -> str:
        rows, folder = [], directive.options.get("toctree")
        for tilde, name in _ENTRY.findall(directive.text):
            subject = self._autodoc.find(name, page)
            html = f"<code>{escape(name.rpartition('.')[2] if tilde else name)}</code>"
            link = page.cross_reference(
                CrossReference("py", subject.name if subject else name), html
            )
            with page.nested_scope(is_docstring=True):
                rows.append([link, page.inline(_summary(subject.docstring)) if subject else ""])
            if subject and folder is not None and page.spend(0):
                document = join_document(page.document, f"{folder or '.'}/{subject.name}")
                stub = StubPage(
                    subject, subject.file or page.source, "recursive" in directive.options
                )
                self._add_stub(document, stub, page.document)
        return table_html([["Name", "Summary"], *rows], 1) if rows else ""

    def add_reference(self, sources: ManualSources, parent: str) -> None:
        """Add a page for each public module and object, below the page `parent`."""
        plan = plan_python_reference(sources.code or sources.tree, sources.package)
        for module in plan.modules:
            names = tuple(section.name for section in module.sections)
            if names and (subject := self._autodoc.api.find_module(module.name)):
                stub = StubPage(subject, subject.file, listed=names)
                self._add_stub(f"api/{module.name}", stub, parent)

    def _add_stub(self, document: str, stub: StubPage, parent: str) -> None:
        if not document.startswith("../"):
            self._toctrees.children[parent].append(document)
            if stub.subject.name not in self._with_pages:
                self._with_pages.add(stub.subject.name)
                self.stubs[document] = stub

    def stub_text(self, stub: StubPage) -> str:
        """Return the reST of a generated page, with the members that have no page of their own."""
        subject, api = stub.subject, self._autodoc.api
        title = subject.name.replace("_", "\\_")
        lines = [title, "=" * max(len(title), 4), "", f".. auto{subject.kind}:: {subject.name}"]
        if stub.listed is not None:
            table = ["", ".. autosummary::", "   :toctree:", "", *(f"   ~{n}" for n in stub.listed)]
            return "\n".join(lines + table)
        if subject.kind not in ("module", "class", "exception"):
            return "\n".join(lines)
        members = api.members(subject, inherited=True)
        listed = [member for member in members if member.name in self._with_pages]
        # A dependency's members would be repeated on the page of each class that has them.
        foreign = [each for each in members if each.is_inherited and each.is_from_dependency]
        foreign = [] if subject.is_from_dependency else foreign
        excluded = ", ".join(each.short_name for each in (*listed, *foreign))
        lines += ["   :members:", "   :inherited-members:"]
        lines += ["   :show-inheritance:"] if foreign else []
        lines += [f"   :exclude-members: {excluded}", ""]
        lines += [".. autosummary::", "", *(f"   ~{member.name}" for member in listed), ""]
        if stub.is_recursive and subject.kind == "module":
            pattern = re.compile(rf"{re.escape(subject.name)}\.[^\W_]\w*")
            submodules = sorted(filter(pattern.fullmatch, api.layout.modules))
            lines += [".. autosummary::", "   :toctree:", "   :recursive:", ""]
            lines += (f"   {name}" for name in submodules)
        return "\n".join(lines)


def _summary(docstring: str) -> str:
    """Return the first sentence of a docstring, after any signature or title."""
    paragraphs = (one_line(each) for each in strip_controls(docstring).split("\n\n", 2)[:2])
    first = next((each for each in paragraphs if not _SIGNATURE_OR_TITLE.match(each)), "")
    first = re.sub(r" [-=~]{4,}.*", "", first[:_MAX_SUMMARY_CHARS])
    sentence = _FIRST_SENTENCE.match(first)
    return sentence[0] if sentence else first.removesuffix("::")
