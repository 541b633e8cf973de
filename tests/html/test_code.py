import pytest

from tests.html.helpers import read_back, render_body

CODE = "if a:\n\n    b(1)"
MARKUPS = {
    "breaks": "<pre>if a:<br><br>&nbsp;&nbsp;&nbsp;&nbsp;b(1)</pre>",
    "a div for each line": "<pre><div>if a:</div><div><br></div><div>    b(1)</div></pre>",
    "divs and newlines": '<pre><div class="line">if a:</div>\n<div class="line"></div>\n'
    '<div class="line">    b(1)</div></pre>',
    "spans that CSS makes lines": '<pre><span class="line">if a:</span><span class="line"></span>'
    '<span class="line">    b(1)</span></pre>',
    "a numbered list": "<pre><ol><li>if a:<li><li>    b(1)</ol></pre>",
    "numbers in the lines": '<pre><span class="ln">1</span>if a:\n<span class="ln">2</span>\n'
    '<span style="user-select:none">3</span>    b(<span class="token number">1</span>)</pre>',
    "numbers in a cell": f"<table><tr><td><pre>1\n2\n3</pre><td><pre>{CODE}</pre></table>",
    "numbers in a box": f"<div><div><b>7</b><b>8</b><b>9</b></div><pre>{CODE}</pre></div>",
    "a row for each line": '<table class="js-file-line-container"><tr><td data-line-number="1">'
    '<td class="blob-code">if a:<tr><td class="blob-num">2<td class="blob-code">\n'
    '<tr><td><td class="blob-code">    b(1)</table>',
    "a table in the pre": '<pre><table><tr><td class="gutter"><pre>1\n2\n3</pre>'
    f"<td><pre>{CODE}\n</pre></table></pre>",
    "a title bar in the pre": "<pre><div>Terminal<button>Copy</button></div>"
    f"<code>{CODE}</code></pre>",
    "a toolbar beside it": f"<div><div><span>Copy code</span></div><pre>{CODE}</pre></div>",
    "a pop-up": '<pre>if a<span class="twoslash-popup-container">bool</span>:\n\n    b(1)</pre>',
    "hidden lines": f'<pre><span class="boring">fn main() {{\n</span>{CODE}</pre>',
    "code with no pre": f"<div><code>{CODE}</code></div>",
    "code with breaks": "<p><code>if a:<br>\n<br>\n&nbsp;&nbsp;&nbsp;&nbsp;b(1)</code></p>",
    "an editor": '<div class="cm-content"><div class="cm-line">if a:</div>\n'
    '<div class="cm-line"><br></div>\n<div class="cm-line">    b(1)</div></div>',
    "a monospaced box": f'<div style="font-family:monospace;white-space:pre">{CODE}</div>',
    "a copy for the dark theme": f'<pre class="light">{CODE}</pre><pre class="dark">{CODE}</pre>',
    "numbered rows": "<pre><table><tr><td>1<td>if a:\n<tr><td>2<td>\n"
    "<tr><td><mark>3</mark><td>    b(1)</table></pre>",
    "numbered lines": '<pre><div class="token-line"><span>1</span><span>if a:</span>'
    '</div><div class="token-line"><span>2</span><span>\n</span></div>'
    '<div class="token-line"><span>3</span><span>    b(1)</span></div></pre>',
    "a number for every other line": '<table><tr><td class="linenos"><pre> \n2\n </pre>'
    f"<td><pre>{CODE}</pre></table>",
    "padded numbers before inline boxes": "<pre>"
    + "".join(
        f'<div class="line"><span class="line-number">_3</span>'
        f'<div style="display:inline-block">{line}</div></div>'
        for line in CODE.split("\n")
    )
    + "</pre>",
    "a span for each paragraph": '<pre><span id="a">if a:</span><span id="b">    b(1)<br></span>',
    "an annotation's number": f'<pre><a class="code-annotation-anchor">1</a>{CODE}</pre>',
    "a notebook's prompt": f'<div class="prompt"><pre>[1]:</pre></div><pre>{CODE}</pre>',
    "a table and nothing else": '<table class="RktBlk"><tr><td>if a:<tr><td>'
    "<tr><td>    b(1)</table>",
    "utility classes": f'<div class="font-mono whitespace-pre">{CODE}</div>',
    "a field to edit it in": f'<textarea class="example code">{CODE}</textarea>',
    "a pre in code": f"<code><pre>{CODE}</pre></code>",
}
LANGUAGES = {
    '<pre><code class="language-c++">': "c++",
    '<pre class="prettyprint lang-rb">': "rb",
    '<pre data-lang="Go">': "go",
    '<pre lang="sql">': "sql",
    '<pre lang="en">': "",
    '<pre class="brush: php; gutter: false">': "php",
    '<pre class="sourceCode haskell">': "haskell",
    '<pre><code class="hljs ruby">': "ruby",
    '<pre class="src src-emacs-lisp">': "emacs-lisp",
    '<div class="highlight highlight-source-js"><pre>': "js",
    '<div class="highlight-cython notranslate"><div class="highlight"><pre>': "cython",
    '<div class="language-toml highlighter-rouge"><div><pre>': "toml",
    '<div class="mw-highlight mw-highlight-lang-lua"><pre>': "lua",
    '<div class="lang-de highlight-box"><pre>': "",
    '<pre><code class="language-plaintext">': "",
    '<pre data-language="a`b">': "",
    '<pre><code class="language-fallback">': "",
    '<pre lang="jinja">': "jinja",
    '<pre data-syntaxhighlighter-params="brush: java; gutter: false">': "java",
    '<div class="highlight hl-ipython3"><pre>': "ipython3",
    '<pre><code><span class="linenumber">1</span></code><code class="language-js">': "js",
    '<div class="code-block" data-lang="kotlin">': "kotlin",
    '<div class="mermaid">': "mermaid",
    '<div><span>C#</span><pre class="lang-csharp">': "csharp",
    "<div><span>Rust</span><pre>": "rust",
}


@pytest.mark.parametrize("markup", MARKUPS)
def test_code_is_exact_whatever_its_markup(markup):
    assert render_body(MARKUPS[markup]) == f"```\n{CODE}\n```"


@pytest.mark.parametrize("opening", LANGUAGES)
def test_the_language_comes_from_any_convention(opening):
    assert render_body(f"{opening}x") == f"```{LANGUAGES[opening]}\nx\n```"


def test_output_that_counts_is_not_a_gutter():
    page = read_back(render_body("<div><pre>for n in 1, 2:\n\tprint(n)</pre><pre>1\n2</pre></div>"))
    assert [code for _, code in page.code] == ["for n in 1, 2:\n\tprint(n)", "1\n2"]


def test_a_line_that_is_a_number_is_code():
    line = '<span class="code-line line-number">42\n</span>'
    assert render_body(f"<pre>{line}{line}</pre>") == "```\n42\n42\n```"


def test_rows_that_start_with_numbered_tokens_are_code():
    line = '<div class="token-line"><b class="token">{}</b><b class="token"> GOTO</b></div>'
    assert render_body(f"<pre>{line.format(1)}{line.format(2)}</pre>") == "```\n1 GOTO\n2 GOTO\n```"


def test_a_fence_is_longer_than_any_inside():
    assert render_body("<pre>````\na</pre>") == "`````\n````\na\n`````"
