"""Docstrings and JSDoc comments as Markdown."""

import random

import pytest

from pulpie_cli.readers.api.docstrings import docstring_to_markdown
from pulpie_cli.readers.api.jsdoc import jsdoc_to_markdown
from pulpie_cli.text.parser import create_parser

SECTIONS = """\
Adds.

**Parameters**

- `a` (`int`): The first,
  of two.
- `*rest`: Others.

**Returns**

`int`: The sum.

**Raises**

`ValueError`: If bad."""
DOCSTRINGS = {
    "Google": (
        "Adds.\n\nArgs:\n    a (int): The first,\n        of two.\n    *rest: Others.\n\n"
        "Returns:\n    int: The sum.\n\nRaises:\n    ValueError: If bad.",
        SECTIONS,
    ),
    "NumPy": (
        "Adds.\n\nParameters\n----------\na : int\n    The first,\n    of two.\n*rest\n"
        "    Others.\n\nReturns\n-------\nint\n    The sum.\n\n"
        "Raises\n------\nValueError\n    If bad.",
        SECTIONS,
    ),
    "Sphinx": (
        "Adds.\n:param int a: The first,\n    of two.\n:param \\*rest: Others.\n"
        ":returns: The sum.\n:rtype: int\n:raises ValueError: If bad.",
        SECTIONS,
    ),
    "a nested type": ("Returns:\n  A[B[c, d], e]: F", "**Returns**\n\n`A[B[c, d], e]`: F"),
    "roles": (":class:`~a.B`, :py:meth:`x <a.y>` and ``z``", "`B`, `x` and `z`"),
    "a directive": ("Go.\n\n.. note:: Mind.", "Go.\n\n> **Note**\n>\n> Mind."),
    "a title with tildes": ("Name\n~~~~\n\nText.", "**Name**\n\nText."),
    "a session": ("Use:\n>>> f(1)\n2\n\nDone.", "Use:\n```pycon\n>>> f(1)\n2\n```\n\nDone."),
    "indented code": ("Use:\n\n    f(<a>)", "Use:\n\n```\nf(<a>)\n```"),
    "code in a list": ("- a\n\n      b", "- a\n\n  ```\n  b\n  ```"),
    "bare code": ("Use:\n\nf(1)\nf(2)", "Use:\n\n```python\nf(1)\nf(2)\n```"),
    "an example": ("Example:\n    x = f(1)", "**Example**\n\n```python\nx = f(1)\n```"),
    "a section inside code": ("```\nArgs:\n    a: b\n```", "```\nArgs:\n    a: b\n```"),
    "an open fence": ("```py\na", "```py\na\n```"),
    "a heading": ("a\n# Title\nb", "a\n\n**Title**\n\nb"),
    "an admonition": ('!!! tip "Hint"\n    Do it.', "> **Hint**\n>\n> Do it."),
    "references": ("[`a`][p.a], [b][p.b], [`~p.c`] and x[0][1]", "`a`, b, `p.c` and x[0][1]"),
    "relative links": ("[a](../a.md) and calls[0](x)", "a and calls[0\\](x)"),
    "link definitions": ("See [a][0].\n\n[0]: https://a.io/", "See [a](https://a.io/)."),
    "text like markup": ("<name>, __init__ and **kwargs", "\\<name>, `__init__` and `**kwargs`"),
}


@pytest.mark.parametrize("case", DOCSTRINGS)
def test_a_docstring_becomes_markdown(case):
    docstring, expected = DOCSTRINGS[case]
    assert docstring_to_markdown(docstring) == expected


COMMENTS = {
    "sections": (
        "Adds.\n@param {int} a - The first,\n  of two.\n@param *rest Others.\n@static\n"
        "@returns {int} The sum.\n@throws {ValueError} If bad.",
        SECTIONS,
    ),
    "a default": ("@param {{a: 1}} [b=2] C", "**Parameters**\n\n- `b` (`{a: 1}, default 2`): C"),
    "links": ("{@link a.b}, {@link c d}, {@link https://a.io|e}", "`a.b`, d, [e](https://a.io)"),
    "a bare example": ("@example\n  f(1)", "**Example**\n\n```js\nf(1)\n```"),
    "a tag in code": ("@example ```ts\n@Input x\n```", "**Example**\n\n```ts\n@Input x\n```"),
    "labels": ("@deprecated Use b.\n@default 1", "**Deprecated:** Use b.\n\n**Default:** `1`"),
    "a package's name": ("@a/b is needed.", "@a/b is needed."),
}


@pytest.mark.parametrize("case", COMMENTS)
def test_a_comment_becomes_markdown(case):
    comment, expected = COMMENTS[case]
    assert jsdoc_to_markdown(comment) == expected


PIECES = [
    *("Args:", "Returns:", "Note:", "Examples", "--------", ":param a: b", "a : int", "a: b"),
    *("```", "~~~", ">>> f()", "# Title", "- item", "> quote", "<!-- open", "<script>", "<pre>"),
    *("!!! note", "@param {a", "@example", "@see", "{@link", "`", "", "", "text::", "==="),
]


@pytest.mark.parametrize("convert", [docstring_to_markdown, jsdoc_to_markdown])
def test_no_comment_adds_a_heading_or_swallows_the_next(convert):
    generator, parser = random.Random(0), create_parser()
    for _ in range(400):
        lines = generator.choices(PIECES, k=generator.randint(1, 8))
        comment = "\n".join(" " * generator.choice((0, 0, 2, 4)) + line for line in lines)
        tokens = parser.parse(f"{convert(comment)}\n\n## Next\n")
        assert [each.tag for each in tokens if each.type == "heading_open"] == ["h2"], comment
        assert tokens[-2].content == "Next", comment
