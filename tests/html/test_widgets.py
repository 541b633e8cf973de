"""Markup whose meaning is in its classes, styles or controls, and look-alikes that have none."""

import pytest

from tests.html.helpers import render_body

DIFF = "```diff\n a\n-b\n+c\n```"
NESTED = "1. a\n   - b\n2. c"
TASKS = "- [x] a\n- [ ] b"
TABLE = "| a | b |\n| --- | --- |\n| c | d |"
NOTE = "Gulls[^1] nest.\n\n[^1]: Seen in March."
TABS = "**Linux**\n\n```\na\n```\n\n**Mac**\n\n```\nb\n```"


def lines(template, *rows):
    return "".join(template.format(*row) for row in rows)


def word_item(level, marker, text):
    return (
        f'<p style="mso-list:l0 level{level} lfo1"><![if !supportLists]>'
        f'<span style="mso-list:Ignore">{marker}<span>&nbsp;</span></span><![endif]>{text}</p>'
    )


def macro(name, inner, **settings):
    parameters = lines('<ac:parameter ac:name="{}">{}</ac:parameter>', *settings.items())
    return f'<ac:structured-macro ac:name="{name}">{parameters}{inner}</ac:structured-macro>'


EXPRESSIVE_CODE = lines(
    '<div class="ec-line {}"><div class="code">{}</div></div>',
    ("", "a"),
    ("del", "b"),
    ("ins", "c"),
)
CODE = {
    "the gap after Doxygen's line numbers": (
        '<div class="fragment"><div class="line"><span class="lineno">1</span>&#160;<b>if</b> a'
        '</div><div class="line"><span class="lineno">2</span>&#160;  b</div></div>',
        "```\nif a\n  b\n```",
    ),
    "a diff by Expressive Code": (f'<pre data-language="js">{EXPRESSIVE_CODE}</pre>', DIFF),
    "a block that calls itself a diff keeps its text": (
        f'<pre data-language="diff">{EXPRESSIVE_CODE}</pre>',
        "```diff del={2} ins={3}\na\nb\nc\n```",
    ),
    "a diff by Docusaurus": (
        "<pre>"
        + lines(
            '<span class="token-line {}">{}<br></span>',
            ("", "a"),
            ("code-block-diff-remove-line", "b"),
            ("code-block-diff-add-line", "c"),
        )
        + "</pre>",
        DIFF,
    ),
    "a change within a line": (
        "<pre>n = <del>1</del><ins>2</ins>;</pre>",
        "```diff\n-n = 1;\n+n = 2;\n```",
    ),
    "a diff that shows its signs": (
        '<pre><span class="line diff remove">-b</span>\n<span class="diff add">+c</span></pre>',
        "```\n-b\n+c\n```",
    ),
    "added lines alone are live code": (
        '<pre>a\n<span class="line diff add">c</span></pre>',
        "```\na\nc\n```",
    ),
    "a code element for each line": (
        "<pre><code>a</code><code><br></code><code>b</code><code></code><code>c</code></pre>",
        "```\na\n\nb\n\nc\n```",
    ),
    "a language label": (
        '<pre><span class="code-lang">Go</span><code>f()</code></pre>',
        "```go\nf()\n```",
    ),
    "a language bar": (
        "<pre><div><div><span>sql</span><button>Copy code</button></div><div>f()</div></div></pre>",
        "```sql\nf()\n```",
    ),
    "a prompt is no label": (
        '<pre><span class="gp">$ </span><code>ls</code></pre>',
        "```\n$ ls\n```",
    ),
    "a toggle after the code": (
        '<pre>f()<a href="javascript:void(0)" onclick="go()">output</a></pre>',
        "```\nf()\n```",
    ),
    "a name that links nowhere": ('<pre>List&lt;<a href="#">T</a>> a</pre>', "```\nList<T> a\n```"),
    "a name with a menu": (
        '<pre>see <span><a class="dropdown-toggle" href="#">mode</a><ul class="dropdown-menu">'
        "<li>x</ul></span> too</pre>",
        "```\nsee mode too\n```",
    ),
    "Sphinx's default language": (
        '<div class="highlight-default notranslate"><pre><span></span><span class="n">a</span>'
        "</pre></div>",
        "```python\na\n```",
    ),
    "text that Sphinx could not read as Python": (
        '<div class="highlight-default notranslate"><pre><span></span>$ ls</pre></div>',
        "```\n$ ls\n```",
    ),
    "the page's language": ('<main class="language-css"><pre>a</pre></main>', "```css\na\n```"),
    "the page's human language": ('<main class="language-cs"><pre>a</pre></main>', "```\na\n```"),
    "a shebang": ("<pre>#!/usr/bin/env bash\nls</pre>", "```bash\n#!/usr/bin/env bash\nls\n```"),
    "a span of code": ('<p>Call <span class="code">a_<b>b</b>*</span></p>', "Call `a_b*`"),
}
TABLES = {
    "listings in rows": (
        "<table><tr><th>Name<th>Use<tr><td rowspan=2>a<td><pre>b\nc</pre><tr><td>d</table>",
        "**Name**: a\n\n**Use**\n\n```\nb\nc\n```\n\n---\n\n**Use**: d",
    ),
    "a heading beside a listing": (
        "<table><tr><th>a<th>b<tr><td><h2>c</h2><td><pre>d\ne</pre></table>",
        "**a**\n\n## c\n\n**b**\n\n```\nd\ne\n```",
    ),
    "Doxygen's template parameters and labels": (
        '<div class="memproto"><div class="memtemplate">template&lt;class T&gt;</div>'
        '<table class="mlabels"><tr><td><table class="memname"><tr><td>T f<td>()</table>'
        '<td><span class="mlabel">static</span><span class="mlabel">protected</span></table></div>',
        "`template<class T> T f ()` *static* *protected*",
    ),
    "Doxygen's members": (
        '<table class="memberdecls"><tr class="heading"><td colspan="2"><h2>Functions</h2>'
        '<tr class="memitem:a1"><td class="memTemplParams" colspan="2">template&lt;class T&gt; '
        '<tr class="memitem:a1"><td>T&#160;<td>f (T x)'
        '<tr class="memdesc:a1"><td>&#160;<td>Copies.<br><tr class="separator:a1"><td>&#160;'
        '<tr class="memitem:a2"><td>void&#160;<td>g ()'
        '<tr class="inherit_header"><td colspan="2">Inherited from B</table>',
        "## Functions\n\n- template\\<class T> T f (T x)\\\n  Copies.\n- void g ()"
        "\n\nInherited from B",
    ),
    "a wrapped signature in Javadoc's summary": (
        '<div class="summary-table"><div class="table-header">a</div><div class="table-header">b'
        '</div><div class="col-first"><code>f(x,\n y)</code></div><div>d</div></div>',
        "| a | b |\n| --- | --- |\n| `f(x, y)` | d |",
    ),
    "one parameter with a listing": (
        "<table><tr><td>rate<td>-<td>as in<pre>a\nb</pre></table>",
        "rate - as in\n\n```\na\nb\n```",
    ),
    "a numbered equation": (
        '<table><tr><td><math alttext="-x"></math><td>(2.1)</table>',
        "$$\n{}-x \\tag{2.1}\n$$",
    ),
    "a table of formulas": (
        '<table><tr><td><math alttext="x"></math><td><math alttext="y"></math></table>',
        "|  |  |\n| --- | --- |\n| $x$ | $y$ |",
    ),
    "rows by style": (
        "<div>"
        + lines('<div style="display:table-row"><b>{}</b><b>{}</b></div>', "ab", "cd")
        + "</div>",
        "|  |  |\n| --- | --- |\n| a | b |\n| c | d |",
    ),
    "rows by class, in groups": (
        "<div>"
        + lines(
            '<div class="table-{}-group"><div class="table-row"><p>{}</p><p>{}</p></div></div>',
            ("header", "a", "b"),
            ("row", "c", "d"),
        )
        + "</div>",
        TABLE,
    ),
}
LISTS = {
    "DocBook's contents": (
        '<dl><dt><span><a href="http://a">A</a></span><dt><a href="http://b">B</a>'
        '<dd><dl><dt><a href="http://c">C</a></dl><dt><a href="http://d">D</a></dl>',
        "- [A](http://a)\n- [B](http://b)\n  - [C](http://c)\n- [D](http://d)",
    ),
    "Google Docs": (
        '<ol class="lst-kix_a-0 start"><li>a</ol><ul class="lst-kix_b-1"><li>b</ul>'
        '<ol class="lst-kix_a-0" start="2"><li>c</ol>',
        NESTED,
    ),
    "Quill 1": ('<ol><li>a</ol><ul><li class="ql-indent-1">b</ul><ol><li>c</ol>', NESTED),
    "Quill 2's bullets": ('<ol><li data-list="bullet">a<li data-list="bullet">b</ol>', "- a\n- b"),
    "Word": (word_item(1, "1.", "a") + word_item(2, "o", "b") + word_item(1, "2.", "c"), NESTED),
    "levels on a list that is nested already": (
        '<ol><li aria-level="1">a<ul><li aria-level="2">b</ul><li aria-level="1">c</ol>',
        NESTED,
    ),
    "Quill's tasks": ('<ol><li data-list="checked">a<li data-list="unchecked">b</ol>', TASKS),
    "Notion's tasks": (
        lines(
            '<ul class="to-do-list"><li><div class="checkbox checkbox-{}"></div> <b>{}</b></ul>',
            ("on", "a"),
            ("off", "b"),
        ),
        "- [x] **a**\n\n* [ ] **b**",
    ),
    "Tiptap's tasks": (
        "<ul>"
        + lines(
            '<li data-checked="{}"><label><input type="checkbox"></label><div><p>{}</p></div></li>',
            ("true", "a"),
            ("false", "b"),
        )
        + "</ul>",
        TASKS,
    ),
    "a checklist of features": ('<ul class="checklist"><li>a<li>b</ul>', "- a\n- b"),
}
TEXT = {
    "a heading that links back to the contents": (
        '<h2 id="a"><a class="toc-backref" href="#id5">A</a></h2>',
        "## A",
    ),
    "struck by a class": (
        '<p>a <span class="line-through">b <b>c</b></span></p>',
        "a ~~b~~ **~~c~~**",
    ),
    "struck by a style sheet": (
        '<style>.c1{color:red;text-decoration:line-through}</style><p>a <span class="c1">b</span>',
        "a ~~b~~",
    ),
    "a struck item": (
        '<ul><li style="text-decoration-line:line-through">a<li>b</ul>',
        "- ~~a~~\n- b",
    ),
    "AsciiDoc's footnote": (
        '<p>Gulls<span class="footnote"><br>[Seen in March.]<br></span> nest.</p>',
        NOTE,
    ),
    "Distill's footnote": ("<p>Gulls<d-footnote>Seen in March.</d-footnote> nest.</p>", NOTE),
    "small print is no footnote": (
        '<p><span class="footnote">Tax included.</span>',
        "Tax included.",
    ),
    "a diagram without its hidden words": (
        "<svg><title>Flow</title><defs><text>x</text></defs><text>A<title>x</title></text>"
        '<g style="display:none"><text>x</text></g><switch><foreignObject><p>B</p></foreignObject>'
        "<text>x</text></switch></svg>",
        "Diagram (Flow): A · B",
    ),
    "a diagram over its source": (
        '<pre class="mermaid"><svg><text>A</text><text>B</text></svg></pre>',
        "Diagram: A · B",
    ),
    "a logo": ("<p>a</p><button><svg><text>A</text><text>B</text></svg></button>", "a"),
    "an icon's glyph": ('<p><i class="fa" title="Hint">&#xf0eb;</i> a</p>', "a"),
    "tabs with pictures": (
        '<div role="tablist">'
        + lines('<button role="tab" aria-label="{}"><svg></svg></button>', ["Linux"], ["Mac"])
        + "</div><div><pre>a</pre></div><div><pre>b</pre></div>",
        TABS,
    ),
    "an endpoint in a button": (
        "<div><button><b>GET</b><i>/pets</i></button></div>",
        "**GET** */pets*",
    ),
    "a status in a button": (
        '<div><button aria-expanded="false">404 Gone</button></div>',
        "404 Gone",
    ),
    "a count in a button": ("<p>a</p><div><button>200 likes</button></div>", "a"),
    "a form of parameters": (
        "<form><div><label>page_size</label><i>integer</i><input></div></form>",
        "`page_size` *integer*",
    ),
    "an h1 for each nested section": (
        "<section><h1>Functions</h1><div>"
        + lines(
            '<section><div><h1 class="signature">{}</h1></div><h2>Use</h2></section>',
            "f",
            "g",
        )
        + "</div></section>",
        "## Functions\n\n### `f`\n\n#### Use\n\n### `g`\n\n#### Use",
    ),
    "an article that opens with a small heading": (
        '<article><h4 id="a">News</h4><h2>A</h2><h2>B</h2></article>',
        "#### News\n\n## A\n\n## B",
    ),
}
CONFLUENCE = {
    "a callout": (
        macro(
            "warning", "<ac:rich-text-body><p>a</p></ac:rich-text-body>", title="Hot", icon="true"
        ),
        "> **Hot**\n>\n> a",
    ),
    "code in an expander": (
        macro(
            "expand",
            "<ac:rich-text-body>"
            + macro("code", "<ac:plain-text-body><![CDATA[<a>&amp;]]></ac:plain-text-body>")
            + "</ac:rich-text-body>",
            title="More",
        ),
        "**More**\n\n```\n<a>&amp;\n```",
    ),
    "links": (
        '<p><ac:link><ri:page ri:content-title="Home"/></ac:link> and <ac:link>'
        '<ri:page ri:content-title="x"/><ac:plain-text-link-body><![CDATA[more]]>'
        f"</ac:plain-text-link-body></ac:link></p>{macro('toc', '', maxLevel='3')}",
        "Home and more",
    ),
    "an image": (
        '<ac:image ac:alt="Map"><ri:attachment ri:filename="a.png"/></ac:image>',
        "![Map](https://example.com/docs/a.png)",
    ),
    "tasks": (
        "<ac:task-list>"
        + lines(
            "<ac:task><ac:task-id>7</ac:task-id><ac:task-status>{}</ac:task-status>"
            "<ac:task-body>{}</ac:task-body></ac:task>",
            ("complete", "a"),
            ("incomplete", "b"),
        )
        + "</ac:task-list>",
        TASKS,
    ),
}
CASES = CODE | TABLES | LISTS | TEXT | {f"Confluence: {k}": v for k, v in CONFLUENCE.items()}


@pytest.mark.parametrize("case", CASES)
def test_markup_is_read_for_what_it_shows(case):
    html, expected = CASES[case]
    assert render_body(html) == expected
