"""Reading the XML of documents, in which anything may be missing."""

import re
from typing import TypeAlias

from lxml import etree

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
