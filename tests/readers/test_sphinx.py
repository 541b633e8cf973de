import json

import pytest

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.manuals import sphinx
from pulpie_cli.readers.manuals.page import ManualSources


def build(files, conf=""):
    """Return the pages of the manual in `docs`, by path. A name with `../` is outside it."""
    texts = {
        name.removeprefix("../") if name.startswith("../") else f"docs/{name}": text
        for name, text in {"conf.py": conf, **files}.items()
    }
    sources = ManualSources(FileTree.from_texts(texts), "docs", "pkg", "1.2")
    return {page.path: page for page in sphinx.build(sources)}


def titled(title, text=""):
    return f"{title}\n{'=' * 20}\n\n{text}\n"


def body(text, files=(), conf="", name="index.rst"):
    """Return the Markdown below the title of the home page."""
    source = f"# Home\n\n{text}\n" if name.endswith(".md") else titled("Home", text)
    markdown = build({name: source, **dict(files)}, conf)["index.md"].markdown
    return markdown.partition("# Home\n")[2].strip("\n")


def test_roots_are_folders_with_a_conf_py_and_pages():
    names = ["doc/en/conf.py", "doc/en/index.rst", "doc/en/a.rst", "x/conf.py", "x/index.md"]
    names += ["pkg/conf.py", "pkg/notes.txt"]
    assert sphinx.find_roots(FileTree.from_texts(dict.fromkeys(names, ""))) == ["doc/en", "x"]


def test_pages_follow_the_tables_of_contents():
    pages = build(
        {
            "start.txt": titled("Start", ".. toctree::\n   :glob:\n\n   Last <z.txt>\n   g/*"),
            "z.txt": titled("Z", "Part\n----\n\n.. include:: part.txt"),
            "g/b.txt": titled("B", ".. toctree::\n   :hidden:\n\n   /m\n   /start"),
            "g/a.txt": titled("A"),
            "m.txt": titled("M"),
            "orphan.txt": ":orphan:\n\n" + titled("O"),
            "part.txt": "Included.",
            "old/x.txt": titled("Excluded"),
            "other.rst": titled("Other suffix"),
        },
        "master_doc = 'start'\nsource_suffix = '.txt'\nexclude_patterns = []\n"
        "exclude_patterns.append('o*d')",
    )
    assert list(pages) == ["start.md", "z.md", "g/a.md", "g/b.md", "m.md", "orphan.md"]
    assert pages["orphan.md"].markdown == "# O\n"
    assert pages["start.md"].markdown == (
        "# Start\n\n- [Last](z.md)\n  - [Part](z.md#part)\n- [A](g/a.md)\n- [B](g/b.md)\n"
        "  - [M](m.md)\n  - [Start](start.md)\n"
    )


TARGETS = titled(
    "Reference",
    """\
.. _setup:

Set up
------

.. module:: pkg
.. class:: Client

   .. method:: get(url)

.. program:: tool
.. option:: -v, --verbose=LEVEL
.. envvar:: HOME
.. setting:: DEBUG
.. c:function:: int *open_it(char *name)
.. glossary::

   Big Word
      Its meaning.
""",
)
REFERENCES = {
    ":ref:`setup`": "[Set up](ref/api.md#setup)",
    ":ref:`here <SETUP>`": "[here](ref/api.md#setup)",
    ":doc:`ref/api`": "[Reference](ref/api.md)",
    ":meth:`~pkg.Client.get`": "[`get()`](ref/api.md#pkg.Client.get)",
    ":py:meth:`.Client.get`": "[`Client.get()`](ref/api.md#pkg.Client.get)",
    ":mod:`pkg`": "[`pkg`](ref/api.md#module-pkg)",
    ":any:`pkg.Client`": "[`pkg.Client`](ref/api.md#pkg.Client)",
    ":option:`tool --verbose=2`": "[`tool --verbose=2`](ref/api.md#cmdoption-tool-v)",
    ":envvar:`HOME`": "[`HOME`](ref/api.md#envvar-HOME)",
    ":conf:`DEBUG`": "[`DEBUG`](ref/api.md#setting-DEBUG)",
    ":c:func:`open_it`": "[`open_it()`](ref/api.md#c.open_it)",
    ":term:`big word`": "[big word](ref/api.md#term-Big-Word)",
    "`old <ref/api.html#set-up>`_": "[old](ref/api.md#set-up)",
    "`gone <ref/gone.html>`_": "gone",
    ":class:`dict` :ref:`nowhere`": "`dict` nowhere",
    ":bug:`7`": "[bug 7](https://bugs.example/7)",
    ":doc:`py:library/os`": "[library/os](https://py.example/library/os.html)",
    "|name| |release|": "*Pkg* 1.2",
    "`pkg.Client`": "[`pkg.Client`](ref/api.md#pkg.Client)",
}
CONF = """
import os
BASE = "https://bugs.example"
release = get_version()
extlinks = {"bug": (f"{BASE}/%s", "bug %s"), "unknown": (os.environ["X"], None)}
intersphinx_mapping = {"py": ("https://py.example/", None)}
rst_epilog = ".. |name| replace:: " + "*Pkg*"
default_role = "py:obj"
"""
EXTENSION = "def setup(app):\n    app.add_crossref_type('setting', rolename='conf')"


@pytest.mark.parametrize("text", REFERENCES)
def test_references_are_relative_links_to_anchors(text):
    files = {"index.rst": titled("Home", text), "ref/api.rst": TARGETS, "_ext/own.py": EXTENSION}
    pages = build(files, CONF)
    assert pages["index.md"].markdown == f"# Home\n\n{REFERENCES[text]}\n"
    fragment = REFERENCES[text].partition(".md#")[2].removesuffix(")")
    assert fragment in ("", "set-up") or f'<a id="{fragment}">' in pages["ref/api.md"].markdown


EXAMPLE = "import a\n# start\nclass B:\n    @c\n    def d(self):\n        pass\n# end\ne = 1\n"
LITERAL_INCLUDES = {
    ":lines: 1, 7-": "import a\n# end\ne = 1",
    ":pyobject: B.d\n   :dedent:": "@c\ndef d(self):\n    pass",
    ":start-after: start\n   :end-before: @c": "class B:",
    ":start-at: # end\n   :end-at: e =\n   :prepend: z": "z\n# end\ne = 1",
    ":start-after: class\n   :lines: 2\n   :dedent: 2": "  def d(self):",
}


@pytest.mark.parametrize("options", LITERAL_INCLUDES)
def test_literalinclude_selects_lines(options):
    text = f".. literalinclude:: ../examples/e.py\n   {options}"
    expected = f"```python\n{LITERAL_INCLUDES[options]}\n```"
    assert body(text, {"../examples/e.py": EXAMPLE}) == expected


def test_an_included_file_shares_the_headings_and_targets_of_its_page():
    files = {"../CHANGES.rst": "skip\nv1\n--\n\nFixed.\n\n.. _site: https://a.example/"}
    text = "site_\n\n.. include:: /../CHANGES.rst\n   :start-line: 1"
    assert body(text, files) == "[site](https://a.example/)\n\n## v1\n\nFixed."


@pytest.mark.parametrize(
    ("directive", "warning"),
    [
        ("include:: missing.rst", "is not in the sources"),
        ("include:: ../../../../../../../../{secret}", "is not in the sources"),
        ("literalinclude:: {secret}", "is not in the sources"),
        ("include:: index.rst", "includes itself"),
        ("literalinclude:: conf.py\n   :pyobject: f", "has no object f"),
        ("include:: conf.py\n   :start-after: nothing", "lacks the text"),
    ],
)
def test_a_bad_include_is_left_out_with_a_warning(tmp_path, directive, warning):
    (secret := tmp_path / "secret").write_text("hidden")
    page = build({"index.rst": titled("Home", f".. {directive.format(secret=secret)}")})["index.md"]
    assert page.markdown == "# Home\n"
    assert len(page.warnings) == 1 and warning in page.warnings[0]


def test_includes_cannot_multiply_without_limit():
    files = {
        f"{n}.inc": f".. {'x' * 9000}\n" + f".. include:: {n + 1}.inc\n" * 3 for n in range(15)
    }
    page = build({"index.rst": ".. include:: 0.inc", "15.inc": "", **files})["index.md"]
    assert page.warnings == ("It brings in too much text from elsewhere. The rest is left out.",)


def test_ifconfig_reads_the_literal_settings():
    text = ".. ifconfig:: level in ('a', 'b')\n\n   No.\n\n.. ifconfig:: level == 'c'\n\n   Yes."
    assert body(text, conf="level = 'c'") == "Yes."


def test_nothing_of_the_project_is_run(tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    files = {"../pkg/__init__.py": f'"""Doc."""\n{code}', "_ext/own.py": f"{code}  # add_directive"}
    text = f".. automodule:: pkg\n\n.. ifconfig:: {code}\n\n   Kept.\n\n.. plot::\n\n   {code}"
    assert body(text, files, f"x = {code}") == '<a id="module-pkg"></a>Doc.\n\nKept.'
    assert not list(tmp_path.iterdir())


PACKAGE = {
    "../src/pkg/__init__.py": "from ._core import Client, fetch\n__all__ = ['fetch', 'Client']",
    "../src/pkg/_core.py": '''
class Base:
    def close(self):
        """Close it."""

class Client(Base):
    """A client. See :meth:`get`."""

    #: Seconds to wait.
    timeout = 5

    def __init__(self, url: str):
        """Connect."""

    async def get(self, path="/"):
        """Get a path.

        Args:
            path (str): Where.
        """

    def bare(self): ...

    def _hidden(self):
        """Private."""

def fetch(url):
    """Fetch once. Then stop.

    Returns
    -------
    bytes
        The body, from a :class:`pkg._core.Client`.
    """
''',
}
CLIENT = "class pkg.Client(url: str)"
GET, TIMEOUT = "async pkg.Client.get(path='/')", "pkg.Client.timeout = 5"
MEMBERS = {
    "autoclass:: pkg.Client": [CLIENT],
    "autoclass:: pkg.Client(*args)": ["class pkg.Client(*args)"],
    "autoclass:: pkg.Client\n   :members:": [CLIENT, GET, TIMEOUT],
    "autoclass:: pkg.Client\n   :members:\n   :member-order: bysource": [CLIENT, TIMEOUT, GET],
    "autoclass:: pkg.Client\n   :members: bare": [CLIENT, "pkg.Client.bare()"],
    "autoclass:: pkg.Client\n   :inherited-members:\n   :exclude-members: get, timeout": [
        *(CLIENT, "pkg.Client.close()")
    ],
    "autoclass:: pkg.Client\n   :members:\n   :undoc-members:\n   :private-members:": [
        *(CLIENT, "pkg.Client._hidden()", "pkg.Client.bare()", GET, TIMEOUT)
    ],
    "autoclass:: pkg.Client\n\n   .. automethod:: get": [CLIENT, GET],
    "automodule:: pkg\n   :members:": [CLIENT, GET, TIMEOUT, "pkg.fetch(url)"],
    "currentmodule:: pkg\n.. autofunction:: fetch": ["pkg.fetch(url)"],
    "currentmodule:: pkg\n.. autofunction:: compiled": ["pkg.compiled()"],
}


@pytest.mark.parametrize("directive", MEMBERS)
def test_autodoc_gives_each_object_a_heading(directive):
    lines = body(f".. {directive}", PACKAGE).split("\n")
    assert [line.strip("# `") for line in lines if line.startswith("#")] == MEMBERS[directive]


def test_autodoc_writes_docstrings_with_the_project_s_settings():
    conf = "extensions = ['sphinx.ext.napoleon']\nautoclass_content = 'both'\n"
    conf += "autodoc_default_options = {'members': True, 'exclude-members': 'timeout'}"
    assert body(".. automodule:: pkg", PACKAGE, conf) == (
        '<a id="pkg.Client"></a><a id="module-pkg"></a>\n## `class pkg.Client(url: str)`\n\n'
        "A client. See [`get()`](#pkg.Client.get).\n\nConnect.\n\n"
        f'<a id="pkg.Client.get"></a>\n### `{GET}`\n\nGet a path.\n\n'
        "**Parameters**\n\n- `path` (`str`): Where.\n\n"
        '<a id="pkg.fetch"></a>\n## `pkg.fetch(url)`\n\nFetch once. Then stop.\n\n'
        "**Returns**\n\n`bytes`: The body, from a [`pkg._core.Client`](#pkg.Client)."
    )


def test_autodoc_names_the_bases_whose_members_it_cannot_see():
    code = "import other\nclass A(other.B):\n    def override(self): ..."
    assert body(".. autoclass:: pkg.A\n   :inherited-members:", {"../pkg.py": code}) == (
        '<a id="pkg.A"></a>\n## `class pkg.A`\n\n'
        "It also has the members of `other.B`, from outside this package.\n\n"
        '<a id="pkg.A.override"></a>\n### `pkg.A.override()`'
    )


@pytest.mark.parametrize(
    "code",
    [
        "#: Its doc.\n  x: int\n  def __init__(self):\n    self.x = 1",
        "x = header('X', doc='Its doc.')",
        "def _get(self):\n    'Its doc.'\n  x = property(_get)",
    ],
)
def test_autodoc_finds_the_docstring_of_an_attribute(code):
    files = {"../pkg.py": f"class A:\n  {code}"}
    assert body(".. autoattribute:: pkg.A.x", files).endswith("`\n\nIts doc.")


def test_notebooks_are_pages_and_template_lines_are_left_out():
    cells = [{"cell_type": "markdown", "source": "# Demo"}, {"cell_type": "code", "source": "f()"}]
    home = "{{ header }}\n\n" + titled("Home", ":doc:`demo`")
    conf = "extensions = ['nbsphinx']\ndef setup(app):\n  app.connect('source-read', render)"
    pages = build({"index.rst": home, "demo.ipynb": json.dumps({"cells": cells})}, conf)
    assert [page.markdown for page in pages.values()] == [
        "# Home\n\n[Demo](demo.md)\n",
        "# Demo\n\n```python\nf()\n```\n",
    ]


def test_autodoc_finds_the_docstring_of_a_compiled_function():
    files = {
        "../pkg/__init__.pyi": "def f(a: int) -> int: ...",
        "../pkg/_add_newdocs.py": "add_newdoc('pkg._c', 'f', 'f(a=0)\\n\\nFast.'.replace(X, Y))",
    }
    assert body(".. autofunction:: pkg.f", files) == '<a id="pkg.f"></a>\n## `pkg.f(a=0)`\n\nFast.'


def test_autosummary_makes_a_table_and_a_page_for_each_object():
    text = ".. currentmodule:: pkg\n.. autosummary::\n   :toctree: gen\n\n   fetch\n   Client"
    pages = build({"index.rst": titled("Home", text), **PACKAGE})
    assert list(pages) == ["index.md", "gen/pkg.fetch.md", "gen/pkg.Client.md"]
    assert pages["index.md"].markdown == (
        "# Home\n\n| Name | Summary |\n| --- | --- |\n"
        "| [`fetch`](gen/pkg.fetch.md#pkg.fetch) | Fetch once. |\n"
        "| [`Client`](gen/pkg.Client.md#pkg.Client) | A client. |\n"
    )
    assert "### `pkg.Client.close()`\n\nClose it." in pages["gen/pkg.Client.md"].markdown


@pytest.mark.parametrize(
    ("extension", "entry", "has_reference"),
    [
        ("autoapi.extension", "", True),
        ("sphinx.ext.autodoc", "api/index", True),
        ("sphinx.ext.autodoc", "gallery", False),
    ],
)
def test_api_pages_that_a_build_would_write_come_from_the_source(extension, entry, has_reference):
    home = titled("Home", f":func:`pkg.fetch`\n\n.. toctree::\n\n   {entry}")
    pages = build({"index.rst": home, **PACKAGE}, f"extensions = [{extension!r}]")
    assert ("api/pkg.Client.md" in pages) == has_reference
    assert ("(api/pkg.fetch.md#pkg.fetch)" in pages["index.md"].markdown) == has_reference


MYST = {
    "roles": ("{meth}`pkg.Client.get`", "[`pkg.Client.get()`](ref/api.md#pkg.Client.get)"),
    "links to labels and pages": (
        "[](setup) [a](#setup) <project:ref/api.rst> [b](ref/api.rst#set-up) [c](../LICENSE)",
        "[Set up](ref/api.md#setup) [a](ref/api.md#setup) [Reference](ref/api.md) "
        "[b](ref/api.md#set-up) c",
    ),
    "a label": ("{ref}`x`\n\n(x)=\n## Part", '[Part](#x)\n\n<a id="x"></a>\n## Part'),
    "nested directives share link definitions": (
        "::::{tab-set}\n:::{tab-item} A\n```{note}\n[a]\n```\n:::\n::::\n\n[a]: https://a.example/",
        "**A**\n\n> **Note**\n>\n> [a](https://a.example/)",
    ),
    "options in YAML": (
        "```{code-block} c\n---\ncaption: 'A: b'\n---\nx;\n```",
        "**A: b**\n\n```c\nx;\n```",
    ),
    "an include": ("```{include} ../README.md\n:start-after: '<!-- a -->'\n```", "*Read* me."),
    "reST inside": ("```{eval-rst}\n.. note:: ``a``\n```", "> **Note**\n>\n> `a`"),
    "substitutions and comments": ("% no\n\n{{ name }} {sub-ref}`release`", "**Pkg** 1.2"),
    "a glossary": (
        "```{glossary}\nWord\n  Its *meaning*.\n```",
        '<a id="term-Word"></a>\n## Word\n\nIts *meaning*.',
    ),
    "footnotes": ("a[^n]\n\n[^n]: The note.", "a[^1]\n\n[^1]: The note."),
    "tables, tasks and alerts": (
        "| a |\n|---|\n| b |\n\n- [x] c\n\n> [!TIP]\n> d",
        "| a |\n| --- |\n| b |\n\n- [x] c\n\n> **Tip**\n>\n> d",
    ),
    "HTML shows only its text": ("<div>a<script>b</script><x-ref 9>c</x-ref></div>", "ac"),
    "prices are no formula": ("$a and b$", "$a and b$"),
}


@pytest.mark.parametrize("case", MYST)
def test_myst_becomes_its_markdown(case):
    text, expected = MYST[case]
    files = {"ref/api.rst": TARGETS, "../README.md": "# No\n<!-- a -->\n*Read* me."}
    conf = "extensions = ['myst_parser']\nmyst_enable_extensions = ['substitution']\n"
    conf += "myst_substitutions = {'name': '**Pkg**'}"
    assert body(text, files, conf, "index.md") == expected


def test_a_value_that_is_too_long_to_keep_leaves_nothing_in_the_heading():
    files = {"../pkg.py": f"#: Text.\nlimit = describe({'x' * 300!r})"}
    assert "## `pkg.limit`\n" in body(".. autodata:: pkg.limit", files)
