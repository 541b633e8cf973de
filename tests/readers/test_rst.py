import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from docutils.parsers.rst import directives, roles

from pulpie_cli.readers.rst import rst_to_markdown
from pulpie_cli.readers.rst.directives import DIRECTIVES
from pulpie_cli.text.rst import outline_rst
from tests.readers.samples import convert

CASES = {
    "inline markup": ("*a* **b** ``c_*`` `d` e\\ f \\*g\\*", r"*a* **b** `c_*` *d* ef \*g\*"),
    "named links, defined later and through an alias": (
        "a_, `b c`_ and `d <https://d.example/>`_, d_\n\n.. _a: https://a.example/\n.. _b c: a_",
        "[a](https://a.example/), [b c](https://a.example/) and [d](https://d.example/), "
        "[d](https://d.example/)",
    ),
    "anonymous links pair by order": (
        "a__ b__\n\n__ https://1.example/\n.. __: https://2.example/",
        "[a](https://1.example/) [b](https://2.example/)",
    ),
    "a URL in angle brackets": (
        "<https://a.example/> <https://b.example/>, 1 < https://c.example/>",
        "<https://a.example/> <https://b.example/>, 1 < <https://c.example/>>",
    ),
    "one lettered item is no list": (
        ":copyright: (c) 2017\n:author: I. Newton",
        "**Copyright**: (c) 2017\n\n**Author**: I. Newton",
    ),
    "a link with no target is its text": ("See nothing_.", "See nothing."),
    "a link that runs a script is its text": ("`a <javascript:b()>`_", "a"),
    "a label leads to its heading": (
        ":ref:`x` and `Two Words`_\n\n.. _x:\n\nTwo Words\n---------",
        "[Two Words](#two-words) and [Two Words](#two-words)\n\n## Two Words",
    ),
    "literal block": ("Run::\n\n    a *b*\n      c", "Run:\n\n```\na *b*\n  c\n```"),
    "highlight sets the language": (".. highlight:: c\n\n::\n\n  x;", "```c\nx;\n```"),
    "code with options": (
        ".. code-block:: js\n   :caption: a.js\n   :linenos:\n\n   f(`x`)",
        "**a.js**\n\n```js\nf(`x`)\n```",
    ),
    "a doctest loses its flags": (
        ">>> f()  # doctest: +SKIP\na\n<BLANKLINE>\nb",
        "```pycon\n>>> f()\na\n\nb\n```",
    ),
    "hidden tests and comments": (
        "a\n\n.. testsetup::\n\n   b\n\n.. doctest::\n   :hide:\n\n   >>> c\n\n.. d",
        "a",
    ),
    "admonition that starts on its first line": (
        ".. Note:: One\n   two.\n\n   Three.",
        "> **Note**\n>\n> One two.\n>\n> Three.",
    ),
    "titled admonition": (".. admonition:: Why *so*\n\n   a", "> **Why *so***\n>\n> a"),
    "version notes": (
        ".. versionadded:: 1.0\n.. deprecated:: 2.0 Use\n   ``b``.",
        "*Added in version 1.0.*\n\n*Deprecated since version 2.0:* Use `b`.",
    ),
    "tabs": (
        ".. tabs::\n\n   .. tab:: A\n\n      a\n\n   .. code-tab:: c B\n\n      b;",
        "**A**\n\na\n\n**B**\n\n```c\nb;\n```",
    ),
    "cards": (
        ".. grid:: 2\n\n   .. grid-item-card:: A\n      :link: https://a.example/\n\n      a",
        "**[A](https://a.example/)**\n\na",
    ),
    "only what HTML shows": (
        ".. only:: latex or epub\n\n   a\n\n.. only:: html and not man\n\n   b",
        "b",
    ),
    "simple table": ("= =\nA B\n= =\n1 2\n= =", "| A | B |\n| --- | --- |\n| 1 | 2 |"),
    "list table": (
        ".. list-table:: T\n   :header-rows: 1\n\n   * - A\n     - B\n   * - 1\n       2\n     -",
        "**T**\n\n| A | B |\n| --- | --- |\n| 1 2 |  |",
    ),
    "CSV table": (
        '.. csv-table::\n   :header: A, "B, C"\n\n   1, "*2*"',
        "| A | B, C |\n| --- | --- |\n| 1 | *2* |",
    ),
    "a malformed table is kept": ("== ==\nabcde\n== ==", "```\n== ==\nabcde\n== ==\n```"),
    "substitutions": (
        "|a| |b|_ |c| |d|\n\n.. |a| replace:: *x* |c|\n.. |b| image:: b.png\n   :alt: B\n"
        ".. |c| unicode:: U+2122 .. mark\n.. _b: https://b.example/",
        "*x* ™ [![B](b.png)](https://b.example/) ™ |d|",
    ),
    "a substitution in itself": ("|a|\n\n.. |a| replace:: x |a|", "x"),
    "footnotes": (
        "a [#]_ b [#n]_\n\n.. [#] One thing.\n.. [#n] Two things.",
        "a [^1] b [^2]\n\n[^1]: One thing.\n\n[^2]: Two things.",
    ),
    "formulas": (":math:`\\alpha`\n\n.. math:: a^2", "$\\alpha$\n\n$$\na^2\n$$"),
    "lists": ("3. a\n4. b\n\n- ``t``\n    d", "3. a\n4. b\n\n- **`t`**\n\n  d"),
    "an indented list is no quotation": ("a:\n\n  - b", "a:\n\n- b"),
    "fields are grouped": (
        ":param int a: One.\n:param b: Two.\n:type b: str\n:returns: Sum.\n:raises E: Never.",
        "**Parameters**\n\n- `a` (int): One.\n- `b` (str): Two.\n\n**Returns**: Sum.\n\n"
        "**Raises**\n\n- `E`: Never.",
    ),
    "Python objects get their full names": (
        ".. module:: m\n.. class:: C(a)\n\n   .. method:: f(b)\n      :async:\n\n"
        ".. attribute:: C.x\n   :type: int",
        "## `class m.C(a)`\n\n### `async m.C.f(b)`\n\n## `m.C.x: int`",
    ),
    "C and JavaScript objects": (
        ".. c:struct:: s\n\n   .. c:member:: int *n\n\n.. js:function:: $.get(url)",
        "## `struct s`\n\n### `int *s.n`\n\n## `$.get(url)`",
    ),
    "roles": (
        ":func:`~a.b` :class:`!C` :meth:`t <a.b>` :menuselection:`A --> &B` :pep:`8`",
        "`b()` `C` `t` A ‣ B [PEP 8](https://peps.python.org/pep-0008/)",
    ),
    "an unknown role keeps its text": (":odd:`a` :odd:`b <c>`", "a b"),
    "an unknown directive keeps its content": (
        ".. odd:: Name\n   :x: 1\n\n   *a*",
        "**Name**\n\n*a*",
    ),
    "and keeps code as code": (".. odd::\n\n   f(*a)\n   b = 1", "```python\nf(*a)\nb = 1\n```"),
    "raw markup is left out": ("a\n\n.. raw:: html\n\n   <script>b</script>", "a"),
    "HTML in text stays text": ("<x-ref 0>a</x-ref>", r"\<x-ref 0>a\</x-ref>"),
}


@pytest.mark.parametrize("case", CASES)
def test_markup_becomes_its_markdown(case):
    text, expected = CASES[case]
    document = convert(f"Title\n=====\n\n{text}\n".encode(), "page.rst")
    assert document.markdown == f"# Title\n\n{expected}\n"


@pytest.mark.parametrize(
    "directive",
    [
        "include:: {}",
        "literalinclude:: {}",
        "raw:: html\n   :file: {}",
        "csv-table::\n   :file: {}",
    ],
)
def test_a_single_file_reads_no_other(tmp_path, directive):
    (secret := tmp_path / "secret.txt").write_text("hidden")
    document = convert(f"a\n\n.. {directive.format(secret)}\n".encode(), "page.rst")
    assert document.markdown == "# page.rst\n\na\n"


def test_a_docstring_has_no_headings_or_anchors():
    text = "Uses `x`.\n\n.. _a:\n\nMore\n----\n\n.. attribute:: y\n\n   Why::\n\n      z = 1"
    assert rst_to_markdown(text) == (
        "Uses `x`.\n\n**More**\n\n- **`y`**\n\n  Why:\n\n  ```python\n  z = 1\n  ```"
    )


def test_threads_share_nothing_and_docutils_registries_are_untouched():
    before = dict(directives._directives), dict(roles._roles)
    texts = [f".. role:: r{n}(strong)\n.. default-role:: r{n}\n\n- `{n}`\n" * 9 for n in range(16)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(rst_to_markdown, texts)) == list(map(rst_to_markdown, texts))
    assert rst_to_markdown(texts[0]).startswith("- **0**")
    assert (directives._directives, roles._roles) == before


def test_a_long_file_is_parsed_in_pieces_that_lose_nothing():
    text = "".join(f"Part {n}\n=========\n\n::\n\n  a\n\n  b\n\n" for n in range(500))
    expected = "\n\n".join(f"**Part {n}**\n\n```python\na\n\nb\n```" for n in range(500))
    assert rst_to_markdown(text) == expected


@pytest.mark.parametrize("opening", ["a", ".. note::"])
def test_deep_nesting_keeps_its_text(opening):
    text = "".join(f"{' ' * depth}{opening}\n\n" for depth in range(300)) + " " * 300 + "end"
    document = convert(text.encode(), "page.rst")
    assert "end" in document.markdown
    assert "kept as written" in document.warnings[0]


def test_substitutions_cannot_multiply_without_limit():
    text = "".join(f".. |a{n}| replace:: {'x' * 900} |a{n + 1}| |a{n + 1}|\n" for n in range(20))
    document = convert(f"|a0|\n\n{text}".encode(), "page.rst")
    assert len(document.markdown) < 5_000_000
    assert "too much text" in document.warnings[0]


def test_any_directive_with_any_parts_leaves_the_text_around_it():
    generator = random.Random(0)
    words = ["", "a", "a b", "f(", "-1", "<x>", "`a`_", "|s|", "0xD800", "\\", '"', "not", "*"]
    options = ["lines", "dedent", "name", "header", "delim", "target", "link", "module", "caption"]
    bodies = ["", "* - a", "A\n   ====", ":param: x", "[#]_ b__", '"a', ".. _a:", "t\n     d"]
    for name in sorted(filter(None, DIRECTIVES)) * 2:
        head, value, body = *generator.choices(words, k=2), generator.choice(bodies)
        text = f"start\n\n.. {name}:: {head}\n   :{generator.choice(options)}: {value}\n\n   {body}"
        markdown = rst_to_markdown(f"{text}\n\nend")
        assert markdown.startswith("start") and markdown.endswith("end"), text
        assert "x-" not in markdown, text
        assert outline_rst(text).count("\n") <= text.count("\n") + 1, text


GUIDE = """\
=====
Guide
=====

Retries
-------

.. code-block:: python

   # not a heading
   retry()

Set the backoff factor.
"""


def test_outline_keeps_each_line_in_its_place():
    assert outline_rst(GUIDE).split("\n") == [
        *("", "# Guide", "", "", "## Retries", "", "", ".. code-block:: python"),
        *("````", "   # not a heading", "   retry()", "````", "Set the backoff factor.", ""),
    ]


def test_get_and_grep_read_a_file(pulpie, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "guide.rst").write_text(GUIDE)
    assert pulpie("get", "docs/guide.rst").stdout == (
        "# Guide\n\n## Retries\n\n```python\n# not a heading\nretry()\n```\n\n"
        "Set the backoff factor.\n"
    )
    hit = json.loads(pulpie("grep", "backoff", "-d", "docs", "--json").stdout)
    assert (hit["title"], hit["heading"], hit["line"]) == ("Guide", "Guide > Retries", 5)
