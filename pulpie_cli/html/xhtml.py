"""Rewrite XHTML so that an HTML parser builds the tree that an XML parser would.

An XML parser is not used, because much that calls itself XHTML is not well formed.
"""

import re
from collections import Counter
from html import escape

from pulpie_cli.text.html_tags import name_set

_VOID_TAGS = name_set("area base br col embed hr img input link meta param source track wbr")
_MAX_PROLOG_CHARS = 10_000  # A licence may come before the first tag.
_DECLARATION = re.compile(
    r"""\A\s*<\?xml\s|<!DOCTYPE[^<>]*XHTML|<[\w:]*html\s[^<>]*www\.w3\.org/1999/xhtml"""
)
_INTERNAL_SUBSET = re.compile(r"(<!DOCTYPE[^<>\[]*)\[.*?\]\s*>", re.DOTALL)
_BOUND_PREFIX = re.compile(
    r"""xmlns:(\w+)=["']http://www\.w3\.org/(?:1999/xhtml|1998/Math/MathML|2000/svg)["']"""
)
_MAX_PREFIXES = 10

_ATTRIBUTES = r"""(?:\s++[^\s"'<>/=]++(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'))?+)*+\s*+"""
# What an HTML parser would misread. Most pages have only void and SVG elements that close
# themselves, and CDATA inside the comments of scripts.
_HARMLESS = "|".join(sorted(_VOID_TAGS | name_set("circle line path polygon rect stop use")))
_XML_SYNTAX = re.compile(
    rf"<(?:(?!(?:{_HARMLESS})[\s/])[a-zA-Z][\w:.-]*+{_ATTRIBUTES}/>"
    r"|(?<!/[/*]<)(?<!/[/*] <)!\[CDATA\[)"
)
# Comments and the text of scripts are matched so as to skip what looks like markup in them.
_TOKEN = re.compile(
    r"<(?:!--.*?(?:-->|\Z)"
    r"|!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)"
    rf"|(?P<empty>[a-zA-Z][\w:.-]*+){_ATTRIBUTES}/>"
    r"|(?P<raw>script|style)(?=[\s>]).*?(?:</(?P=raw)|\Z)"
    r"|(?P<slash>/?)(?P<name>[a-zA-Z][\w:.-]*+))",
    re.DOTALL,
)


def is_xhtml(markup: str, content_type: str = "") -> bool:
    """Return whether the page's media type or its first lines say that it is XHTML."""
    if "xhtml" in content_type.lower():
        return True
    start = markup[:_MAX_PROLOG_CHARS]
    return ("<?xml" in start or "xhtml" in start.lower()) and bool(_DECLARATION.search(start))


def xhtml_to_html(markup: str) -> str:
    """Give self-closed elements end tags, turn CDATA into text, and drop namespace prefixes.

    To an HTML parser `<script/>` is a start tag, and the rest of the page is its script.
    """
    start, rest = markup[:_MAX_PROLOG_CHARS], markup[_MAX_PROLOG_CHARS:]
    markup = _INTERNAL_SUBSET.sub(r"\1>", start, count=1) + rest
    for prefix in sorted(set(_BOUND_PREFIX.findall(markup)))[:_MAX_PREFIXES]:
        markup = markup.replace(f"<{prefix}:", "<").replace(f"</{prefix}:", "</")
    if not _XML_SYNTAX.search(markup):
        return markup
    unclosed = _count_unclosed(markup)

    def rewrite(token: re.Match[str]) -> str:
        if token["cdata"] is not None:
            return escape(token["cdata"], quote=False)
        # With end tags to spare, the page was written for an HTML parser: `<a href="x"/>y</a>`.
        if (name := token["empty"]) and name.lower() not in _VOID_TAGS and unclosed[name] >= 0:
            return f"{token[0][:-2]}></{name}>"
        return token[0]

    return _TOKEN.sub(rewrite, markup)


def _count_unclosed(markup: str) -> Counter[str]:
    """Return each name's start tags less its end tags, without those that are self-closed."""
    counts: Counter[str] = Counter()
    for *_, slash, name in _TOKEN.findall(markup):
        counts[name] += -1 if slash else 1
    return counts
