"""Writing XML that is well formed whatever the text."""

from html import escape

from pulpie_cli.text.strings import strip_controls

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def escaped(text: str, *, quote: bool = False) -> str:
    """Less the characters that XML has no way at all to write."""
    return escape(strip_controls(text).replace("\ufffe", "").replace("\uffff", ""), quote)


def start(name: str, /, **attributes: object) -> str:
    """Attributes that are None or empty are left out."""
    given = {key: value for key, value in attributes.items() if value not in (None, "")}
    pairs = (f' {key}="{escaped(str(value), quote=True)}"' for key, value in given.items())
    return f"<{name}{''.join(pairs)}>"


def inline(name: str, content: str = "", /, **attributes: object) -> str:
    """`content` is XML already."""
    opening = start(name, **attributes)
    return f"{opening}{content}</{name}>" if content else f"{opening[:-1]}/>"


def leaf(name: str, content: str = "", /, **attributes: object) -> str:
    """An element that ends its line."""
    return inline(name, content, **attributes) + "\n"


def branch(name: str, content: str, /, **attributes: object) -> str:
    """An element around lines of others."""
    return leaf(name, content and f"\n{content}", **attributes)
