"""What OpenDocument's styles make of a paragraph, a span or a list."""

from pulpie_cli.readers.common.elements import Element, number_of, tag_of, value_of
from pulpie_cli.readers.office.blocks import (
    HIDDEN,
    LONGEST_LINEAGE,
    Kind,
    is_code_font,
    kind_of_style,
)
from pulpie_cli.readers.office.numerals import numeral

_CODE_STYLES = ("Source_20_Text", "Source_Text", "Teletype")


class Styles:
    def __init__(self, *parts: Element) -> None:
        styles = (node for part in parts for node in part.iter("{*}style"))
        lists = (node for part in parts for node in part.iter("{*}list-style"))
        self._styles = {value_of(node, "name"): node for node in styles}
        self._lists = {value_of(node, "name"): node for node in lists}
        outlines = (node for part in parts for node in part.iter("{*}outline-level-style"))
        self._outline = {number_of(node, "level"): node for node in outlines}
        self._counts: dict[int, int] = {}

    def next_label(self, level: int) -> str:
        """What stands before the next heading of this level, such as `2.1`."""
        style = self._outline.get(level)
        self._counts = {outer: count for outer, count in self._counts.items() if outer <= level}
        self._counts[level] = self._counts.get(level, number_of(style, "start-value", 1) - 1) + 1
        if not value_of(style, "num-format"):
            return ""
        numerals = [
            numeral(self._counts.get(outer, 1), value_of(each, "num-format"))
            for outer, each in self._outline.items()
            if level - number_of(style, "display-levels", 1) < outer <= level
        ]
        number = ".".join(filter(None, numerals))
        return f"{value_of(style, 'num-prefix')}{number}{value_of(style, 'num-suffix')} "

    def kind(self, name: str) -> Kind:
        return next(filter(None, map(kind_of_style, self._lineage(name))), Kind.TEXT)

    def tags(self, name: str) -> tuple[str, ...]:
        """The HTML tags for a span of this style."""
        lineage = self._lineage(name)
        is_code = any(each in _CODE_STYLES for each in lineage)
        return self._tags_of(lineage, is_code=is_code)

    def direct_tags(self, name: str) -> tuple[str, ...]:
        """Of a paragraph: a file keeps what was set by hand in an automatic style."""
        holder = self._styles[name].getparent() if name in self._styles else None
        is_automatic = holder is not None and tag_of(holder) == "automatic-styles"
        return self._tags_of([name]) if is_automatic else ()

    def first_number(self, name: str, level: int) -> int | None:
        """None for a list with bullets."""
        for node in self._lists.get(name, ()):
            if number_of(node, "level") == level + 1 and value_of(node, "num-format"):
                return number_of(node, "start-value", 1)
        return None

    def _tags_of(self, lineage: list[str], *, is_code: bool = False) -> tuple[str, ...]:
        settings = [
            self._styles[n].find("{*}text-properties") for n in lineage if n in self._styles
        ]

        def setting(key: str) -> str:
            return next(filter(None, (value_of(each, key) for each in settings)), "")

        position = setting("text-position")
        look = {
            HIDDEN: setting("display") == "none",
            "b": setting("font-weight") in ("bold", "600", "700", "800", "900"),
            "i": setting("font-style") in ("italic", "oblique"),
            "s": setting("text-line-through-style") not in ("", "none"),
            "sup": position.startswith(("super", *"123456789")),
            "sub": position.startswith(("sub", "-")),
            "code": is_code or is_code_font(setting("font-name")),
        }
        return tuple(tag for tag, is_on in look.items() if is_on)

    def _lineage(self, name: str) -> list[str]:
        """A style, then those that it inherits from."""
        names: list[str] = []
        while name and len(names) < LONGEST_LINEAGE:
            names.append(name)
            name = value_of(self._styles.get(name), "parent-style-name")
        return names
