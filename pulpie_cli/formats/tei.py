"""TEI P5: a page is a TEI element, and several are a teiCorpus."""

import re

from pulpie_cli.core.document import Metadata
from pulpie_cli.formats.base import Converted, Format
from pulpie_cli.formats.content import blocks_of
from pulpie_cli.formats.fields import as_texts, fields_of
from pulpie_cli.formats.tags import DECLARATION, branch, escaped, leaf, start
from pulpie_cli.formats.tei_body import body

NAMESPACE = "http://www.tei-c.org/ns/1.0"

_DATE = re.compile(r"[1-9]\d{3}-\d\d-\d\d", re.ASCII)
_LANGUAGE = re.compile(r"[a-z]{2,3}")
# The keys for which TEI has an element. Each of the others is a note.
_PLACED = frozenset(
    {"title", "source", "author", "site_name", "published"}
    | {"description", "language", "keywords", "categories"}
)


class Tei(Format):
    media_type = "application/tei+xml"

    @property
    def opening(self) -> str:
        if not self.many:
            return ""
        sources = leaf("p", "Each text names its own.")
        header = branch("teiHeader", _file("Collected pages", {}, sources))
        return f"{DECLARATION}{start('teiCorpus', xmlns=NAMESPACE)}\n{header}"

    def text(self, page: Converted) -> str:
        fields = fields_of(page, self.options.fields)
        header = branch(
            "teiHeader", _file(page.title, fields, _bibl(page, fields)) + _about(fields)
        )
        text = branch("text", body(blocks_of(page, self.detail)))
        tei = branch("TEI", header + text, xmlns=NAMESPACE)
        return tei if self.many else DECLARATION + tei

    @property
    def closing(self) -> str:
        return "</teiCorpus>\n" if self.many else ""


def _file(title: str, fields: Metadata, source: str) -> str:
    notes = "".join(_each("note", fields, key, type=key) for key in fields if key not in _PLACED)
    return branch(
        "fileDesc",
        branch("titleStmt", leaf("title", escaped(title)) + _authors(fields))
        + branch("publicationStmt", leaf("p", "Converted by pulpie."))
        + _if_any("notesStmt", notes)
        + branch("sourceDesc", source),
    )


def _bibl(page: Converted, fields: Metadata) -> str:
    date = str(fields.get("published", ""))
    return branch(
        "bibl",
        leaf("title", escaped(page.title))
        + _authors(fields)
        + _each("publisher", fields, "site_name")
        + _each("date", fields, "published", when=date if _DATE.fullmatch(date) else None)
        + (page.source and leaf("idno", escaped(page.source), type="URL")),
    )


def _about(fields: Metadata) -> str:
    language = str(fields.get("language", ""))
    usage = leaf("language", ident=language) if _LANGUAGE.fullmatch(language) else ""
    classes = "".join(
        _if_any("keywords", _each("term", fields, key), n=key) for key in ("keywords", "categories")
    )
    return _if_any(
        "profileDesc",
        _if_any("abstract", _each("p", fields, "description"))
        + _if_any("langUsage", usage)
        + _if_any("textClass", classes),
    )


def _authors(fields: Metadata) -> str:
    names = filter(None, str(fields.get("author", "")).split("; "))
    return "".join(leaf("author", escaped(name)) for name in names)


def _each(name: str, fields: Metadata, key: str, /, **attributes: object) -> str:
    texts = as_texts(fields.get(key, ()))
    return "".join(leaf(name, escaped(text), **attributes) for text in texts)


def _if_any(name: str, content: str, /, **attributes: object) -> str:
    """These elements may be absent, but not empty."""
    return content and branch(name, content, **attributes)
