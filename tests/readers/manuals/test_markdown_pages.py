"""What each piece of a generator's Markdown becomes on the page."""

import random

import pytest

from pulpie_cli.core.document import Resource
from pulpie_cli.core.tree import FileTree
from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.readers.manuals.page import ManualSources
from pulpie_cli.readers.manuals.registry import build_manual
from pulpie_cli.readers.registry import read
from pulpie_cli.text.strings import strip_controls

SHARED = {
    "src/app.py": "import a\n\n# --8<-- [start:body]\ndef f():\n    pass\n# --8<-- [end:body]\n",
    "src/five.py": "one\ntwo\nthree\nfour\nfive\n",
    "docs/code.js": "let a\n// #region b\n  let b\n// #endregion b\nlet c\n",
    "parts/note.md": "---\ntitle: Note\n---\nFirst.\n\n## More\n\nSecond.\n\n## Last\n\nThird.\n",
    "parts/_install.mdx": "Install {props.name}.\n\n```sh\nnpm i $name$\n```\n",
    "src/shop/__init__.py": "from shop._cart import Cart\n\n__all__ = ['Cart']\n",
    "src/shop/_cart.py": 'class Cart:\n    """Holds items. See [`add`][shop._cart.Cart.add]."""\n\n'
    '    def add(self, item: str) -> None:\n        """Add one."""\n',
}
# The configuration of each kind of site, and the suffix of its pages.
SITES = {
    "mkdocs": ({"mkdocs.yml": "plugins: [macros]\nextra: {year: 1999}\n"}, ".md"),
    "vitepress": ({"docs/.vitepress/config.ts": ""}, ".md"),
    "mdx": ({"docusaurus.config.js": ""}, ".mdx"),
    "jekyll": ({"_config.yml": "name: Shop\n"}, ".md"),
    "doc-builder": ({"docs/_toctree.yml": ""}, ".md"),
    "plain": ({}, ".md"),
}


def build(site, text):
    config, suffix = SITES[site]
    tree = FileTree.from_texts({**SHARED, **config, f"docs/page{suffix}": f"# T\n\n{text}\n"})
    [page] = build_manual(ManualSources(tree, "docs", "shop"))
    return page


def quote(*blocks):
    return "\n>\n".join(f"> {block}" for block in blocks)


def fence(code, language="python"):
    return f"```{language}\n{code}\n```"


CART = (
    '<a id="shop.Cart"></a>\n## `shop.Cart`\n\n```python\nclass Cart\n```\n\n'
    "Holds items. See [`add`](#shop.Cart.add).\n\n"
    '<a id="shop.Cart.add"></a>\n### `shop.Cart.add`\n\n'
    "```python\ndef add(self, item: str) -> None\n```\n\nAdd one."
)
MKDOCS = {
    "an admonition": ("!!! note\n\n    A.\nB.", quote("**Note**", "A.") + "\n\nB."),
    "a title": ('???+ tip inline end "Use `x`"\n    A.', quote("**Use `x`**", "A.")),
    "an empty title": ('!!! note ""\n    A.', quote("A.")),
    "a titled warning": ('!!! warning "Slow"\n    A.', quote("**Warning: Slow**", "A.")),
    "an admonition in a list": (
        "1. A\n\n    !!! tip\n        B",
        "1. A\n\n   > **Tip**\n   >\n   > B",
    ),
    "tabs": (
        '=== "A"\n\n    ```py\n    a\n    ```\n=== "B"\n    b',
        f"**A**\n\n{fence('a', 'py')}\n\n**B**\n\nb",
    ),
    "blocks": (
        "//// tab | A\n/// note | N\n    attrs: {id: a}\n\nText.\n///\n////\nEnd.",
        f"**A**\n\n{quote('**N**', 'Text.')}\n\nEnd.",
    ),
    "a version note": ("/// version-added | 2.9\n///", quote("**Added in 2.9**")),
    "attribute lists": (
        "## A { #first .big }\n\n[b](https://b.io){ .button target=_blank }\n{: #para }",
        '<a id="first"></a>\n## A\n\n<a id="para"></a>[b](https://b.io)',
    ),
    "braces that are text": ("Use `a`{b} or {c: 1}.", "Use `a`{b} or {c: 1}."),
    "Markdown in HTML": ('<div class="grid" markdown>\n- :material-home: *A*\n</div>', "- *A*"),
    "keys and inline code": ("++ctrl+c++, `#!py f()`, C++", "`Ctrl+C`, `f()`, C++"),
    "a bar in a table's code": ("| A |\n|-|\n| `b | c` |", "| A |\n| --- |\n| `b \\| c` |"),
    "footnotes and formulas": (
        "A $x_1$[^n].\n\n[^n]: Two words.",
        "A $x_1$[^1].\n\n[^1]: Two words.",
    ),
    "a code block's options": (
        '``` { .py title="a.py" hl_lines="1" }\na\n```',
        f"**a.py**\n\n{fence('a', 'py')}",
    ),
    "a terminal's colours": (
        '<div class="termy">\n\n```console\n<font color="#f00">$ a &gt; b</font>\n```\n\n</div>',
        fence("$ a > b", "console"),
    ),
    "a snippet": ('```python\n--8<-- "src/app.py"\n```', fence("import a\n\ndef f():\n    pass")),
    "a snippet's section": (
        '```python\n--8<-- "src/app.py:body"\n```',
        fence("def f():\n    pass"),
    ),
    "a snippet's lines": ('```python\n--8<-- "src/five.py:1:2,-1:"\n```', fence("one\ntwo\nfive")),
    "a snippet from a line": ('```python\n--8<-- "src/five.py:4"\n```', fence("four\nfive")),
    "a list of snippets": ("```python\n--8<--\nsrc/five.py::1\n; no.py\n--8<--\n```", fence("one")),
    "an escaped snippet": ('```md\n;--8<-- "a.md"\n```', fence('--8<-- "a.md"', "md")),
    "an indented snippet": ('!!! tip\n    --8<-- "parts/note.md::1"', quote("**Tip**", "First.")),
    "markdown-include": ("```python\n{!src/five.py!lines=1 3-4}\n```", fence("one\nthree\nfour")),
    "mdx_include": ("```python\n{!> ../src/five.py [ln:2-3] !}\n```", fence("two\nthree")),
    "a code variant": (
        "{* src/five.py ln[2,4] hl[2] *}",
        fence("# Code above omitted\n\ntwo\n\n# Code here omitted\n\nfour\n\n# Code below omitted"),
    ),
    "include-markdown": (
        '{%\n  include-markdown "../parts/note.md"\n  start="## More"\n  end="## Last"\n%}',
        "Second.",
    ),
    "macros": (
        "In {{ year }}{% for a in b %} {{ a }}{% endfor %}, "
        "{% raw %}{{ c }}{% endraw %} `{{ d }}`.",
        "In 1999, {{ c }} `{{ d }}`.",
    ),
    "a stub": ("::: shop.Cart", CART),
    "a stub's members": (
        "::: shop.Cart\n    options:\n      members: false",
        CART.partition(" See")[0] + " See `add`.",
    ),
    "a stub of MkAutoDoc": ("::: shop.Cart\n    :docstring:\n    :members: add", CART),
    "autorefs": (
        "[`shop.Cart`][], [dict][builtins.dict], a[b][c]\n\n::: shop.Cart",
        f"[`shop.Cart`](#shop.Cart), dict, a[b][c]\n\n{CART}",
    ),
}
VITEPRESS = {
    "containers": (
        ":::: tip Read `this`\nA\n::: details\nB\n:::\n::::\nC",
        quote("**Read `this`**", "A", "B") + "\n\nC",
    ),
    "a code group": (
        "::: code-group\n```sh [npm]\na\n```\n```js{1,3}:line-numbers [a.js]\nb\n```\n:::",
        f"**npm**\n\n{fence('a', 'sh')}\n\n**a.js**\n\n{fence('b', 'js')}",
    ),
    "tabs": ("::: tabs\n== A\na\n== B\nb\n:::", "**A**\n\na\n\n**B**\n\nb"),
    "a container in code": (
        "```md\n::: tip\n<<< ./none.js\n```",
        fence("::: tip\n<<< ./none.js", "md"),
    ),
    "a code import": ("<<< @/code.js#b{1 ts} [b.ts]", f"**b.ts**\n\n{fence('let b', 'ts')}"),
    "included lines": ("<!--@include: ../parts/note.md{5,5}-->", "Second."),
    "an included section": ("<!-- @include: ../parts/note.md#more -->", "Second."),
    "scripts and styles": (
        "<script setup>\nimport A from './A.vue'\n\nconst b = 1\n</script>\n\n<A />\n\nText.\n\n"
        '<style>\np {}\n</style>\n\n<ul><li v-for="c in d">{{ c }}</li></ul>',
        "Text.",
    ),
    "a badge": ('## A <Badge text="beta" />\n\n[a](#a)', "## A (beta)\n\n[a](#a-beta)"),
    "changed lines": (
        "```js\na // [!code --]\nb // [!code ++]\nc // [!code focus]\n```",
        fence("-a\n+b\n c", "diff"),
    ),
    "twoslash": ("```ts twoslash\n// @noErrors\na\n// ---cut---\nb\n```", fence("b", "ts")),
    "a table of contents": ("[[toc]]\n\nA", "A"),
}
MDX = {
    "statements and comments": (
        "import A from 'a'\nexport const b = 2\n\n{/* c */}\n\nD{' '}E",
        "D E",
    ),
    "an admonition": (":::note[A *b*]\n\nC\n\n:::", quote("**A *b***", "C")),
    "a callout": (
        '<Callout type="warn">\n    A\n</Callout>\nB',
        quote("**Warning**", "A") + "\n\nB",
    ),
    "a callout on one line": ("<Note>**Note** A</Note>", quote("**Note** A")),
    "a callout in a list": (
        "1. A\n\n   <Tip>\n     B\n   </Tip>\n\n2. C",
        "1. A\n\n   > **Tip**\n   >\n   > B\n\n2. C",
    ),
    "tabs": (
        "<Tabs values={[{label: 'A', value: 'a'}]}>\n\t<TabItem value=\"a\">\n"
        "\t\t```go\n\t\t\tx\n\t\t```\n"
        '\t</TabItem>\n\t<TabItem label="B">y</TabItem>\n</Tabs>',
        "**A**\n\n```go\n\tx\n```\n\n**B**\n\ny",
    ),
    "an unknown component": ("<Fancy a={{b: 1}}>\n  *A* <X.Y>b</X.Y>\n</Fancy>", "*A* b"),
    "ids": (
        "## A {#one}\n\n## B {/*two*/}\n\n## C [#three]",
        '<a id="one"></a>\n## A\n\n<a id="two"></a>\n## B\n\n<a id="three"></a>\n## C',
    ),
    "a partial": (
        "import Install from '../parts/_install.mdx'\n\n<Install name=\"shop\" />",
        f"Install shop.\n\n{fence('npm i shop', 'sh')}",
    ),
    "a file as text": (
        "import code from '!!raw-loader!@site/src/five.py'\n\n"
        '<CodeBlock language="python">{code}</CodeBlock>',
        fence("one\ntwo\nthree\nfour\nfive"),
    ),
    "a block's file": ("```python file=../src/five.py#L2-L3\n```", fence("two\nthree")),
    "an include tag": ("<include>../parts/note.md#last</include>", "Third."),
    "a block of MDX": (
        "```mdx-code-block\n<Tip>\n```\n\nA\n\n```mdx-code-block\n</Tip>\n```",
        quote("**Tip**", "A"),
    ),
    "highlights": (
        "```js title=a.js\n// highlight-next-line\na\n```",
        f"**a.js**\n\n{fence('a', 'js')}",
    ),
    "a hidden block": ("A\n\n```js src/a.js hidden\na\n```", "A"),
    "commands": (
        '<Snippet text={`pnpm add "a"`} />\n\n<Npx>\n  b\n</Npx>\n\n```package-install\nc\n```',
        "\n\n".join(
            [fence('pnpm add "a"', ""), fence("npx b", "sh"), fence("npm install c", "sh")]
        ),
    ),
    "a table of props": (
        "export const rows = [{name: 'a', type: 'T<U>', isOptional: true, description: 'One ' +\n"
        "  'b.', properties: [{name: 'c', type: 'int'}]}];\n\n<Table rows={rows} />",
        "- `a` (`T<U>`, optional): One b.\n  - `c` (`int`)",
    ),
    "icons": (
        "| A | B |\n|-|-|\n| <Check /> | <Cross size={2} /> |",
        "| A | B |\n| --- | --- |\n| ✓ | ✗ |",
    ),
    "an expression": ("{items.map((a) => (\n  <li>{a}</li>\n))}\n\nA {b} $x_{i}$", "A {b} $x_{i}$"),
    "HTML as JSX": (
        "<details style={{a: 1}}>\n<summary>A `b`</summary>\n<video src={c} />\nD\n</details>",
        "**A `b`**\n\nD",
    ),
}
JEKYLL = {
    "values": (
        "{{ site.name }}{{ unknown }} [a]({{ 'https://a.io' | url }})",
        "Shop [a](https://a.io)",
    ),
    "a condition": ("{% if a %}A{% else %}B{% endif %}{% comment %}C{% endcomment %}", "A"),
    "highlight": ("{% highlight ruby linenos %}\na\n{% endhighlight %}", fence("a", "ruby")),
    "raw code": (
        "{% raw %}\n```liquid\n{% include a.md %}\n```\n{% endraw %}",
        fence("{% include a.md %}", "liquid"),
    ),
    "a paired tag": ('{% hint style="danger" %}\nA\n{% endhint %}', quote("**Danger**", "A")),
    "Hugo's shortcodes": (
        '{{% note %}}\nA {{</* b */>}}\n{{% /note %}}\n{{< figure src="c.png" >}}',
        quote("**Note**", "A {{< b >}}") + "\n\n![](c.png)",
    ),
    "an npm macro": (
        '{{ npm_tabs({command: "install", packages: ["a"], args: ["-D"]}) }}',
        fence("npm install -D a", "sh"),
    ),
}
DOC_BUILDER = {
    "autodoc": (
        "See [`~Cart.add`].\n\n[[autodoc]] shop.Cart\n    - add",
        f"See [`add`](#shop.Cart.add).\n\n{CART}",
    ),
    "a warning": ("<Tip warning={true}>\n\nA\n\n</Tip>", quote("**Warning**", "A")),
}
PLAIN = {
    "an alert": ("> [!WARNING]\n> A", quote("**Warning**", "A")),
    "a link in a quote": ("> [!a](https://a.io)", "> [!a](https://a.io)"),
    "tasks": ("- [x] A\n- [ ] B", "- [x] A\n- [ ] B"),
    "indented code": ("A:\n\n    <Note>b</Note>", f"A:\n\n{fence('<Note>b</Note>', '')}"),
    "tags that prose mentions": (
        "A <textarea>, <script> or List<T>.\n\n`</script>` B",
        "A \\<textarea>, \\<script> or List\\<T>.\n\n`</script>` B",
    ),
    "an HTML table": (
        "<table><tr><th>A</th></tr>\n<tr><td>b</td></tr></table>",
        "| A |\n| --- |\n| b |",
    ),
    "a script's URL": ("[a](javascript:b())", "a"),
    "Svelte's code": (
        "```js\n/// file: a.js\nlet a = ---1---+++2+++;\nb;\n```",
        "**a.js**\n\n" + fence("-let a = 1;\n+let a = 2;\n b;", "diff"),
    ),
    "MkDocs with no configuration": ("!!! note\n    A", quote("**Note**", "A")),
}
CASES = {
    f"{site}: {name}": (site, *case)
    for site, cases in zip(SITES, (MKDOCS, VITEPRESS, MDX, JEKYLL, DOC_BUILDER, PLAIN), strict=True)
    for name, case in cases.items()
}


@pytest.mark.parametrize("case", CASES)
def test_a_page_is_what_its_site_shows(case):
    site, text, expected = CASES[case]
    page = build(site, text)
    assert (page.markdown, page.warnings) == (f"# T\n\n{expected}\n", ())


LEFT_OUT = {
    "a missing snippet": ("mkdocs", '--8<-- "none.md"', "none.md is not among"),
    "a path that leaves the tree": ("mkdocs", "{!../../../../etc/passwd!}", "is not among"),
    "an absolute path": ("vitepress", "<<< /etc/passwd", "/etc/passwd is not among"),
    "a URL": ("mkdocs", '--8<-- "https://a.io/a.md"', "https://a.io/a.md is not among"),
    "a missing section": ("mkdocs", '--8<-- "src/app.py:none"', "lacks the part"),
    "a missing partial": ("mdx", "import Aa from './none.mdx'\n\n<Aa />", "none.mdx is not among"),
}


@pytest.mark.parametrize("case", LEFT_OUT)
def test_an_include_that_cannot_be_read_is_left_out_with_a_warning(case):
    site, text, warning = LEFT_OUT[case]
    page = build(site, f"{text}\n\nEnd.")
    assert page.markdown == "# T\n\nEnd.\n"
    assert [warning in each for each in page.warnings] == [True]


def test_a_stub_with_no_source_keeps_its_name():
    page = build("mkdocs", "::: other.Thing")
    assert page.markdown == '# T\n\n<a id="other.Thing"></a>\n## `other.Thing`\n'
    assert "other.Thing is not in the package" in page.warnings[0]


def test_a_page_that_includes_itself_ends():
    assert "nest too deep" in build("mkdocs", '--8<-- "docs/page.md"').warnings[0]


def test_includes_cannot_multiply_without_limit():
    files = {f"{number}.txt": f'--8<-- "{number + 1}.txt"\n' * 10 for number in range(8)}
    files |= {"8.txt": "a" * 10_000, "mkdocs.yml": "", "docs/a.md": '```\n--8<-- "0.txt"\n```'}
    [page] = build_manual(ManualSources(FileTree.from_texts(files), "docs"))
    assert 1_000_000 < len(page.markdown) < 4_000_000
    assert ["too much text" in warning for warning in page.warnings] == [True]


def test_a_page_that_nests_too_deep_is_kept_as_its_source():
    page = build("mkdocs", "<div>" * 3000 + "A")
    assert page.markdown.endswith("<div>A\n```\n")
    assert "Its source is shown" in page.warnings[0]


@pytest.mark.parametrize("site", SITES)
def test_any_mix_of_markup_gives_a_page_under_its_title(site):
    generator = random.Random(site)
    lines = [line for _, text, _ in CASES.values() for line in text.split("\n")]
    for _ in range(40):
        chosen = generator.choices(lines, k=12)
        cut = (line[: generator.randrange(len(line) * 3 + 1)] for line in chosen)
        page = build(
            site, "\n".join(generator.choice(["", "", "  ", "> ", "- "]) + each for each in cut)
        )
        assert page.markdown.startswith("# T\n")
        assert page.markdown == strip_controls(page.markdown)


MDX_FILE = "---\ntitle: The `a` tag\n---\nimport B from 'b'\n\n<Tip>See [c](/c).</Tip>\n"


@pytest.mark.parametrize(
    ("resource", "link"),
    [
        (Resource("", MDX_FILE.encode(), name="a.mdx"), "/c"),
        (Resource("https://a.io/a.mdx", MDX_FILE.encode(), "text/markdown"), "https://a.io/c"),
        (Resource("https://a.io/a.mdx", MDX_FILE.encode(), "text/plain"), "https://a.io/c"),
    ],
)
def test_an_mdx_file_is_read_by_itself(resource, link):
    markdown = read(resource, ExtractOptions()).markdown
    assert markdown == f"# The `a` tag\n\n> **Tip**\n>\n> See [c]({link}).\n"
    assert read(resource, ExtractOptions(detail="raw")).markdown == MDX_FILE
