"""The title, author and dates of a document, from the Dublin Core that all its formats use."""

import re

from pulpie_cli.core.document import Metadata
from pulpie_cli.readers.common.elements import Element, text_of
from pulpie_cli.readers.common.naming import is_placeholder, primary_language
from pulpie_cli.text.strings import one_line

_DATE = re.compile(r"\d{4}(-\d\d){0,2}")


def properties_in(root: Element, **tags: str) -> Metadata:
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
