"""Read the XML of documents, in which any element or attribute may be missing."""

import re
from typing import TypeAlias

from lxml import etree

from pulpie_cli.core.document import Metadata
from pulpie_cli.readers.common.naming import is_placeholder, primary_language
from pulpie_cli.text.strings import one_line

Element: TypeAlias = etree._Element

TRUE, FALSE = ("1", "true", "on"), ("0", "false", "off")
"""The spellings of a boolean attribute."""

_INTEGER = re.compile(r"-?[0-9]{1,12}")
_DATE = re.compile(r"\d{4}(-\d\d){0,2}")


def tag_of(element: Element) -> str:
    """Return the tag without its namespace, which differs between the editions of a standard."""
    return str(element.tag).rpartition("}")[2]


def value_of(element: Element | None, name: str = "val") -> str:
    """Return an attribute in any namespace, or "" if it or the element is missing."""
    for key, value in element.items() if element is not None else ():
        if str(key).rpartition("}")[2] == name:
            return str(value)
    return ""


def number_of(element: Element | None, name: str = "val", default: int = 0) -> int:
    """Return an attribute as an integer, or `default` if it is missing or not one."""
    value = value_of(element, name)
    return int(value) if _INTEGER.fullmatch(value) else default


def text_of(element: Element | None) -> str:
    """Return all the text inside an element, or "" if it is missing."""
    return "" if element is None else "".join(map(str, element.itertext()))


def read_properties(root: Element, **tags: str) -> Metadata:
    """Return a document's title, description, language, author and dates, from its Dublin Core.

    `tags` names the elements for `author` and for the dates, which differ between formats.
    """

    def values_of(tag: str) -> list[str]:
        texts = (one_line(text_of(node)) for node in root.iter(f"{{*}}{tag}"))
        return [text for text in texts if text and not is_placeholder(text)]

    properties = {
        key: next(iter(values_of(key)), "") for key in ("title", "description", "language")
    }
    properties["language"] = primary_language(properties["language"])
    properties["author"] = ", ".join(dict.fromkeys(values_of(tags.pop("author"))))
    for key, tag in tags.items():
        date = _DATE.match("".join(values_of(tag)))
        properties[key] = date[0] if date else ""
    return properties
