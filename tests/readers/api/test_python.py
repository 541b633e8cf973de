"""Looking up a Python package's objects in its source, and writing its reference."""

import pytest

from pulpie_cli.core.tree import FileTree
from pulpie_cli.readers.api import build_reference, pages, python_reference
from pulpie_cli.readers.api.python import PythonApi
from pulpie_cli.readers.api.python_markdown import RenderOptions, render_object
from pulpie_cli.readers.manuals.page import ManualSources


def api_of(files, package="p"):
    return PythonApi(FileTree.from_texts(files), package)


def reference(files):
    sources = ManualSources(FileTree.from_texts(files), package="p")
    return {page.path: page for page in build_reference(sources, "pypi")}


LAYOUTS = {
    "flat": ("a-b", ["a_b/__init__.py", "tests/__init__.py", "setup.py"], ["a_b"]),
    "src": ("pillow", ["src/PIL/__init__.py", "checks/__init__.py"], ["PIL"]),
    "lib": ("pyyaml", ["lib/yaml/__init__.py", "examples/x/y.py"], ["yaml"]),
    "one module": ("six", ["six.py", "test_six.py", "setup.py"], ["six"]),
    "a namespace": ("google-x", ["google/x/__init__.py", "docs/conf.py"], ["google"]),
    "a wheel": (
        "attrs",
        ["attr/__init__.py", "attrs/a.py", "a.dist-info/WHEEL"],
        ["attr", "attrs"],
    ),
    "a monorepo": ("b", ["libs/b/pyproject.toml", "libs/b/src/b/__init__.py"], ["b"]),
    "a folder of any name": ("b", ["backend/b/__init__.py"], ["b"]),
    "only stubs": ("types-b", ["b-stubs/__init__.pyi"], ["b"]),
}


@pytest.mark.parametrize("case", LAYOUTS)
def test_the_import_name_is_found(case):
    package, paths, expected = LAYOUTS[case]
    assert api_of(dict.fromkeys(paths, ""), package).layout.top_level_names() == expected


def test_a_source_archive_may_itself_be_the_packages_folder():
    files = {"__init__.py": "", "main.py": "", "a.b.egg-info/top_level.txt": "a\n"}
    layout = api_of(files, "a-b").layout
    assert (layout.top_level_names(), layout.submodules("a.b")) == (["a"], ["a.b.main"])


DEFINITION = "def f(a): ...\ndef _g(): ..."
EXPORTS = {
    "an import": ("from .m import f", "p.f", "p.m.f"),
    "an import under another name": ("from p.m import f as h", "p.h", "p.m.f"),
    "a star": ("from .m import *", "p.f", "p.m.f"),
    "a star leaves private names": ("from .m import *", "p._g", None),
    "an assignment": ("from . import m\nh = m.f", "p.h", "p.m.f"),
    "a bound method": ("class C:\n  def go(self): ...\n_c = C()\ngo = _c.go", "p.go", "p.C.go"),
    "for type checkers": ("if TYPE_CHECKING:\n  from .m import f", "p.f", "p.m.f"),
    "the try branch": ("try:\n  from .m import f\nexcept E:\n  f = None", "p.f", "p.m.f"),
    "a name that hides its module": ("from .m import f as m", "p.m", "p.m.f"),
    "through a hidden module": ("from .m import f as m", "p.m.f", "p.m.f"),
    "another package": ("from q import f", "p.f", None),
    "a cycle": ("from p import b as a, a as b", "p.a", None),
    "a class that is its own base": ("class A(A): ...", "p.A.x", None),
}


@pytest.mark.parametrize("case", EXPORTS)
def test_a_name_leads_to_its_definition(case):
    init, name, expected = EXPORTS[case]
    found = api_of({"p/__init__.py": init, "p/m.py": DEFINITION}).find(name)
    assert (found and found.defined_as) == expected


ALL_LISTS = {
    "a list": ('__all__ = ["b"]', ["b"]),
    "extended": ('__all__ = ["b"]\n__all__.extend(["a"])\n__all__.append("f")', ["b", "a", "f"]),
    "from another module": ('from . import m\n__all__ = ["a"] + m.__all__', ["a", "f"]),
    "empty": ("__all__ = []", []),
    "computed": ("__all__ = [n for n in dir()]", ["f", "a", "b"]),
}


@pytest.mark.parametrize("case", ALL_LISTS)
def test_all_decides_what_is_public(case):
    code, expected = ALL_LISTS[case]
    init = f"from .m import *\nimport os\na = b = 1\n{code}"
    api = api_of({"p/__init__.py": init, "p/m.py": "__all__ = ['f']\ndef f(): ...\ndef g(): ..."})
    members = api.public_members(api.find("p"))
    assert [each.short_name for each in members] == expected


OVERLOADS = "from typing import overload\n@overload\ndef f(a: int = ...) -> int: ...\n"
SIGNATURES = {
    "every kind": (
        "def f(a, /, b=1, *c, d: int = 2, **e): ...",
        "(a, /, b=1, *c, d: int = 2, **e)",
    ),
    "keywords only": ("def f(*, a) -> 'T': ...", "(*, a) -> T"),
    "overloads": (
        f"{OVERLOADS}@overload\ndef f(a: str) -> str: ...\ndef f(a=0): ...",
        "(a: int = 0) -> int; (a: str) -> str",
    ),
    "an inherited constructor": ("class B:\n  def __init__(self, a): ...\nclass f(B): ...", "(a)"),
    "a dataclass": (
        "@dataclass\nclass f:\n  a: int\n  b: str = ''\n  c = 1",
        "(a: int, b: str = '')",
    ),
    "type parameters": ("type A[T] = list[T]\ndef f[T: (int, str)](a: T): ...", "(a: T)"),
    "a newer string": ("def f(a):\n  if t'{a}':\n    return t'{a}'", "(a)"),
}


@pytest.mark.parametrize("case", SIGNATURES)
def test_signatures(case):
    code, expected = SIGNATURES[case]
    assert "; ".join(map(str, api_of({"p.py": code}).find("p.f").signatures)) == expected


DOCSTRINGS = {
    "a comment above": "class C:\n  #: Text.\n  x = 1",
    "a comment at the end": "class C:\n  x = 1  #: Text.",
    "in a long class": "class C:\n" + "  a = 1\n" * 399 + "  x = 1\n  'Text.'",
    "a string below": "class C:\n  x = 1\n  'Text.'",
    "in the constructor": "class C:\n  def __init__(self):\n    #: Text.\n    self.x = 1",
    "an annotation": "class C:\n  x: Annotated[int, Doc('''\n    Text.\n  ''')]",
    "inherited": "class B:\n  def x(self): 'Text.'\nclass C(B):\n  def x(self): ...",
    "by the order of a diamond": (
        "class A:\n  def x(self): 'No.'\nclass L(A): ...\n"
        "class R(A):\n  def x(self): 'Text.'\nclass C(L, R): ..."
    ),
}


@pytest.mark.parametrize("case", DOCSTRINGS)
def test_a_docstring_is_found(case):
    assert api_of({"p.py": DOCSTRINGS[case]}).find("p.C.x").docstring == "Text."


def test_a_stub_gives_the_types_and_the_source_the_text():
    stub = f"{OVERLOADS}def fast() -> int: ..."
    api = api_of({"p.py": "from _c import fast\ndef f(a=3): 'Text.'", "p.pyi": stub})
    assert (api.find("p.f").docstring, str(*api.find("p.f").signatures)) == (
        "Text.",
        "(a: int = 3) -> int",
    )
    assert str(*api.find("p.fast").signatures) == "() -> int"


def test_a_lookup_reads_only_its_own_files():
    loaders = {
        "p/__init__.py": lambda: b"from .m import f\nfrom .n import g",
        "p/n.py": pytest.fail,
    }
    api = PythonApi(FileTree(loaders | {"p/m.py": DEFINITION.encode}), "p")
    assert api.find("p.f").kind == "function"


def test_a_long_chain_of_imports_ends():
    files = {f"p/m{number}.py": f"from .m{number + 1} import *" for number in range(500)}
    assert api_of(files).find("p.m0.f") is None


CLIENT = '''\
class Client(Base):
    """Talks.

    Args:
        url (str): Where.
    """
    retries: int = 3
    def __init__(self, url): ...
    @classmethod
    async def open(cls, mode: Annotated[str, Doc("How.")] = "r"): ...
    @cached_property
    def state(self) -> str:
        "Now."
    def _hidden(self): ...
'''
TOP_PAGE = """\
# `p`

The package.

<a id="p.Client"></a>
## `p.Client`

```python
class Client(Base):
    def __init__(self, url)
    retries: int = 3
```

Talks.

**Parameters**

- `url` (`str`): Where.

<a id="p.Client.open"></a>
### `p.Client.open`

```python
@classmethod
async def open(cls, mode: str = 'r')
```

**Parameters**

- `mode`: How.

<a id="p.Client.state"></a>
### `p.Client.state`

```python
@property
def state(self) -> str
```

Now.
"""
MODULE_PAGE = """\
# `p.client`

<a id="p.client.LIMIT"></a>
## `p.client.LIMIT`

```python
LIMIT = 5
```

## Also exported

- [`p.client.Client`](p.md#p.Client)
"""


def test_each_object_is_written_once_and_nothing_is_run(tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    built = reference(
        {
            "p/__init__.py": f"'The package.'\nfrom .client import Client\n{trap}",
            "p/client.py": f"import os\nlog = get_logger()\nLIMIT = 5\n{CLIENT}",
            "p/_private.py": DEFINITION,
            "p/tests/test_a.py": DEFINITION,
            "p/broken.py": "def f(:",
        }
    )
    markdown = {path: page.markdown for path, page in built.items()}
    assert markdown == {"api/p.md": TOP_PAGE, "api/p.client.md": MODULE_PAGE}
    assert built["api/p.md"].warnings == (
        "The API reference leaves out p/broken.py, since line 1 is not valid Python.",
    )
    assert not (tmp_path / "ran").exists()


def test_only_the_listed_members_are_written():
    api = api_of({"p.py": CLIENT})
    markdown = render_object(api, api.find("p.Client"), 3, RenderOptions(members=("retries",)))
    headings = [line for line in markdown.split("\n") if line.startswith("#")]
    assert headings == ["### `p.Client`", "#### `p.Client.retries`"]


def test_a_long_class_of_a_long_page_gets_its_own(monkeypatch):
    monkeypatch.setattr(pages, "_LONG_PAGE_CHARS", 100)
    monkeypatch.setattr(pages, "_LONG_SECTION_CHARS", 100)
    built = reference({"p/__init__.py": CLIENT + DEFINITION, "p/client.py": DEFINITION})
    assert list(built) == ["api/p.md", "api/p.Client-2.md", "api/p.client.md"]
    assert "- [`p.Client`](p.Client-2.md)" in built["api/p.md"].markdown


def test_a_huge_package_keeps_its_shallow_modules_and_says_so(monkeypatch):
    monkeypatch.setattr(python_reference, "_MAX_SOURCE_CHARS", len(DEFINITION))
    built = reference(dict.fromkeys(["p/__init__.py", "p/a/b.py", "p/z.py"], DEFINITION))
    assert list(built) == ["api/p.md", "api/p.z.md"]
    assert "This reference leaves out 1 module of this large package." in built["api/p.md"].markdown


def api_with_dependencies(code, metadata, packages):
    """Return the API of the package `p`, and the list of what it has asked for so far."""
    asked = []

    def load(name, specifier):
        asked.append(name + specifier)
        return FileTree.from_texts(packages[name]) if name in packages else None

    return PythonApi(FileTree.from_texts({"p/__init__.py": code, **metadata}), "p", load), asked


def requires(*lines):
    return {"PKG-INFO": "Name: p\n" + "".join(f"Requires-Dist: {line}\n" for line in lines)}


DEPENDENCIES = {
    "by its name": ("a_b", requires("A.B>=1; python_version < '3'"), ["a-b>=1"]),
    "with a prefix": ("yaml", requires("PyYAML"), ["pyyaml"]),
    "of another name": ("attr", requires("attrs"), ["attrs"]),
    "in a namespace": ("zope.x", requires("zope.y", "zope.x"), ["zope-x"]),
    "of an extra": ("a", requires("a>2; extra == 'x'", "a>1", "not valid!"), ["a>1"]),
    "of old setuptools": ("a", {"src/P.egg-info/requires.txt": "b\n\n[x]\na<2\n"}, ["a<2"]),
    "not declared": ("a", requires("b"), []),
    "at a URL": ("a", requires("a @ https://example.com/a.zip"), []),
    "a backport": ("typing_extensions", requires("typing-extensions"), []),
}


@pytest.mark.parametrize("case", DEPENDENCIES)
def test_a_re_export_is_followed_into_a_declared_dependency(case):
    module, metadata, expected = DEPENDENCIES[case]
    files = {f"{module.replace('.', '/')}/__init__.py": "class C:\n    'Text.'"}
    packages = dict.fromkeys(["a", "a-b", "pyyaml", "attrs", "zope-x"], files)
    api, asked = api_with_dependencies(f"from {module} import C", metadata, packages)
    assert (api.members(api.find("p")), asked) == ([], [])
    found = api.find("p.C")
    assert (found and found.docstring, asked) == ("Text." if expected else None, expected)


def test_only_a_few_dependencies_are_loaded():
    names = [f"d{number}" for number in range(20)]
    code = f"import {', '.join(names)}\nclass C({', '.join(f'{name}.B' for name in names)}): pass"
    api, asked = api_with_dependencies(code, requires(*names), {})
    assert (len(api.find("p.C").bases), asked) == (20, names[:8])


def test_a_model_is_still_built_from_its_fields_when_its_base_is_read():
    base = {"a/__init__.py": "class BaseModel:\n    config: dict\n    def __init__(self, **d): ..."}
    code = "import a\nclass C(a.BaseModel):\n    x: int = 1"
    api, _ = api_with_dependencies(code, requires("a"), {"a": base})
    assert str(api.find("p.C").signatures[0]) == "(x: int = 1)"


@pytest.mark.parametrize(
    "settings",
    [
        {"setup.py": "setup(\n    package_dir={'p': './lib/'},\n)"},
        {"setup.py": "setup(package_dir=dict(p='lib'))", "setup.cfg": "=", "pyproject.toml": "["},
        {"setup.cfg": "[options]\npackage_dir =\n    p = lib\n"},
        {"pyproject.toml": "[tool.setuptools.package-dir]\np = 'lib'\nq = 1\nr = '../..'"},
    ],
)
def test_a_folder_that_package_dir_renames_is_found(settings):
    api = api_of({"lib/__init__.py": "from .m import f", "lib/m.py": "def f(): ...", **settings})
    assert api.find("p.f").defined_as == "p.m.f"
    assert api.layout.top_level_names() == ["p"]


@pytest.mark.parametrize(
    ("code", "kinds"),
    [
        ("class A:\n    def m(self): ...\nA = hashed(compared(A, x=1))", ["class", "method"]),
        ("class A:\n    def m(): ...\n    m = staticmethod(m)", ["class", "method"]),
        ("class A:\n    def m(self): ...\n    m = property(m)", ["class", "property"]),
        ("def A(): ...\nA = cached(size=1)(A)", ["function"]),
        ("class A:\n    def m(self): ...\nA = A()", ["data"]),
    ],
)
def test_a_definition_that_is_wrapped_afterwards_stays_what_it_was(code, kinds):
    api = api_of({"p.py": code})
    assert [each.kind for each in (api.find("p.A"), *api.members(api.find("p.A")))] == kinds


@pytest.mark.parametrize("packages", [(), ("a",)])
def test_members_from_a_dependency_are_written_only_if_it_is_named(packages):
    base = {"a/__init__.py": "class _B:\n    def m(self): ..."}
    api, _ = api_with_dependencies("import a\nclass C(a._B): ...", requires("a"), {"a": base})
    options = RenderOptions(inherited=True, inherited_packages=packages)
    assert ("p.C.m" in render_object(api, api.find("p.C"), 2, options)) == bool(packages)
