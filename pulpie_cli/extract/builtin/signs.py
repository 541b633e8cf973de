"""Signs of a page's type in its head, as names that the network can look up."""

import re

from pulpie_cli.extract.head import PageHead

_PATH = re.compile(r"(?:(?:https?:)?//[^/?#]*)?([^?#]*)")
_WORD = re.compile("[a-z]+")
_FOLDERS_READ = 2
_LONGEST_FOLDER = 15  # A longer part of a path is a title.
_DEPTHS = ("root", "one", "two", "three", "more")
_HYPHENS_IN_TITLE = 4
_TELLING_METAS = ("article:pub", "product:price", "og:price", "author")


def page_type_hints(head: PageHead) -> str:
    """Only what the page itself says counts, so that a saved copy is read as the original is."""
    signs = [
        *head.declared_types,
        *_address_signs(head.canonical or "".join(head.meta("og:url")[:1])),
    ]
    signs += (
        "m" + name.partition(":")[0] for name in head.metas if name.startswith(_TELLING_METAS)
    )
    # The y keeps these apart from class names.
    return " y".join(["", *signs]).lower()


def _address_signs(url: str) -> list[str]:
    """Its first folders, such as `products` or `blog`, its depth, and a title at its end."""
    path = _PATH.match(url.lower())
    if not (url and path):
        return ["nowhere"]
    parts = [part for part in path[1].split("/") if part]
    folders = (_WORD.search(part) for part in parts[:_FOLDERS_READ] if len(part) <= _LONGEST_FOLDER)
    signs = ["p" + folder[0] for folder in folders if folder]
    signs.append("d" + _DEPTHS[min(len(parts), len(_DEPTHS) - 1)])
    if parts and parts[-1].count("-") >= _HYPHENS_IN_TITLE:
        signs.append("slug")
    return signs
