"""Reading the XML of documents, in which anything may be missing."""

import re
from typing import TypeAlias

from lxml import etree

from pulpie_cli.core.document import Metadata
from pulpie_cli.readers.common.naming import is_placeholder, primary_language
from pulpie_cli.text.strings import one_line

Element: TypeAlias = etree._Element

TRUE, FALSE = ("1", "true", "on"), ("0", "false", "off")
"""How an attribute may say so."""

_INTEGER = re.compile(r"-?[0-9]{1,12}")


def tag_of(element: Element) -> str:
    """Less its namespace, of which each standard has several editions."""
    return str(element.tag).rpartition("}")[2]


def value_of(element: Element | None, name: str = "val") -> str:
    """An attribute in any namespace; empty if it or the element is missing."""
    for key, value in element.items() if element is not None else ():
        if str(key).rpartition("}")[2] == name:
            return str(value)
    return ""


def number_of(element: Element | None, name: str = "val", default: int = 0) -> int:
    value = value_of(element, name)
    return int(value) if _INTEGER.fullmatch(value) else default


def text_of(element: Element | None) -> str:
    return "" if element is None else "".join(map(str, element.itertext()))


# MERGED: The title, author and dates of a document, from the Dublin Core that all its formats use.


_DATE = re.compile(r"\d{4}(-\d\d){0,2}")


def read_properties(root: Element, **tags: str) -> Metadata:
    """`tags` names the elements for `author` and the dates, in which the formats differ."""

    def said(tag: str) -> list[str]:
        texts = (one_line(text_of(node)) for node in root.iter(f"{{*}}{tag}"))
        return [text for text in texts if text and not is_placeholder(text)]

    found = {key: next(iter(said(key)), "") for key in ("title", "description", "language")}
    found["language"] = primary_language(found["language"])
    found["author"] = ", ".join(dict.fromkeys(said(tags.pop("author"))))
    for key, tag in tags.items():
        date = _DATE.match("".join(said(tag)))
        found[key] = date[0] if date else ""
    return found
