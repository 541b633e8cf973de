"""Name a resource in errors and titles, and normalize the properties that it declares."""

import re
from urllib.parse import unquote, urlsplit

from pulpie_cli.core.document import Resource
from pulpie_cli.text.strings import one_line

WEB_SCHEMES = ("http://", "https://")

# What programs and their templates fill in when the author left a property blank.
_PLACEHOLDER = re.compile(
    r"(powerpoint|word) (presentation|document)|(presentation|slide|document|untitled) ?\d*"
    r"|\(?(anonymous|unspecified|unknown|none|null)\)?"
    r"|[\W_]+|und|python-docx|openpyxl|generated (by|using) .*",
    re.IGNORECASE,
)


def name_of(resource: Resource) -> str:
    """Return what an error message calls the resource."""
    return resource.url or resource.name or "The input"


def default_title(resource: Resource) -> str:
    """Return the title for a resource that declares none: its file name, or else its host."""
    return _title_from_url(resource.url) if resource.url else one_line(resource.name) or "Untitled"


def _title_from_url(url: str) -> str:
    parts = urlsplit(url)
    last = unquote(parts.path.rstrip("/").rpartition("/")[2])
    return one_line(last) or parts.hostname or "Untitled"


def base_url_of(resource: Resource) -> str:
    """Return the URL that its links are relative to, or "" for a local file."""
    return resource.url if resource.url.startswith(WEB_SCHEMES) else ""


def is_placeholder(value: str) -> bool:
    """Return whether a file's title, author or other property is only a program's default."""
    return bool(_PLACEHOLDER.fullmatch(value))


def primary_language(tag: str) -> str:
    """Return the primary subtag of a language tag: `en` for `en-GB` or `EN_gb`."""
    return tag.replace("_", "-").partition("-")[0].strip().lower()
