import pytest

from tests.html.helpers import render_body

LISTS = {
    "nested": ("<ul><li>a<ul><li>b</ul><li>c</ul>", "- a\n  - b\n- c"),
    "a start and a wider marker": (
        '<ol start="9"><li>a<li>b<pre>c</pre></ol>',
        "9. a\n\n10. b\n\n    ```\n    c\n    ```",
    ),
    "a sublist that starts late": ('<ul><li>a<ol start="3"><li>b</ol></ul>', "- a\n\n  3. b"),
    "a jump in the numbers": ('<ol><li>a<li value="5">b<li>c</ol>', "1. a\n\n5) b\n6) c"),
    "counting down": ("<ol reversed><li>a<li>b</ol>", "2. a\n\n1) b"),
    "a start that is not a number": ('<ol start="-x"><li>a</ol>', "1. a"),
    "a list directly in a list": ("<ul><li>a</li><ul><li>b</ul></ul>", "- a\n  - b"),
    "items in wrappers": ("<ol><div><li>a</div><div><li>b</div></ol>", "1. a\n2. b"),
    "two lists stay two": ("<ul><li>a</ul><ul><li>b</ul>", "- a\n\n* b"),
    "items with no list": ("<li>a<li>b", "- a\n\n- b"),
    "empty items are dropped": ("<ul><li> <li>a</ul>", "- a"),
    "tasks": (
        '<ul><li><input type="checkbox" checked disabled> a<li>'
        '<input type="checkbox" disabled>b</ul>',
        "- [x] a\n- [ ] b",
    ),
    "tasks that can be ticked": (
        '<ul class="task-list"><li><label><input type="checkbox" checked>a</label></ul>',
        "- [x] a",
    ),
    "letters stay letters": ('<ol type="a" start="26"><li>x<li>y</ol>', "- z. x\n- aa. y"),
    "numerals from a style": (
        '<ol style="list-style-type: upper-roman" start="4"><li>x<li><pre>y</pre></ol>',
        "- IV. x\n\n- V.\n\n  ```\n  y\n  ```",
    ),
    "a list by its roles": (
        '<div role="list"><div role="listitem">a</div> <span role="listitem">b</span></div>',
        "- a\n- b",
    ),
    "a role with no items": ('<div role="list"><p>a</p></div>', "a"),
    "a list of sections": ("<ul><li><h2>a</h2>b<li><h2>c</h2></ul>", "## a\n\nb\n\n## c"),
    "terms": ("<dl><dt>a<dd>b<dt>c<dd>d</dl>", "- **a**\n\n  b\n\n- **c**\n\n  d"),
    "terms in groups": ("<dl><div><dt>a<dd>b</div></dl>", "- **a**\n\n  b"),
}
CONTAINERS = {
    "an image in an object": (
        '<object data="/a.svg" type="image/svg+xml"><p>A graph</p></object>',
        "![A graph](https://example.com/a.svg)",
    ),
    "an object's own img is used": (
        '<object data="/a.svg"><img src="/a.png"></object>',
        "![](https://example.com/a.png)",
    ),
    "any other object is its fallback": ('<object data="/a.swf">a</object>', "a"),
    "a pre for each line": (
        "<pre>if a:</pre><pre>  b</pre>\n<pre>c</pre>",
        "```\nif a:\n  b\nc\n```",
    ),
    "a file's name in a pre": (
        '<div class="code-with-filename-file"><pre>a.py</pre></div><pre>b</pre>',
        "a.py\n\n```\nb\n```",
    ),
    "two versions behind a toggle": (
        '<pre><input type="checkbox"><code class="language-cjs">a</code>'
        '<code class="language-mjs">b</code></pre>',
        "```cjs\na\n```\n\n```mjs\nb\n```",
    ),
    "separate commands stay apart": (
        "<pre>a</pre><pre>b</pre><pre>c</pre>",
        "```\na\n```\n\n```\nb\n```\n\n```\nc\n```",
    ),
    "a collapsed item's summary": (
        '<button aria-expanded="false">GET <a href="/items">/items</a></button>',
        "GET [/items](https://example.com/items)",
    ),
    "a quote": ("<blockquote><p>a<blockquote>b</blockquote></blockquote>", "> a\n>\n> > b"),
    "a titled callout": (
        '<div class="admonition"><p class="admonition-title">Mind</p>a</div>',
        "> **Mind**\n>\n> a",
    ),
    "a callout known by its colour": (
        '<div class="alert alert-warning">a</div>',
        "> **Warning**\n>\n> a",
    ),
    "a callout in a table": (
        '<div class="admonitionblock"><table><tr><td><div class="title">Tip</div><td>a</table>'
        "</div>",
        "> **Tip**\n>\n> a",
    ),
    "a callout with a prefix": (
        '<div class="x-callout x-callout--tip">a</div>',
        "> **Tip**\n>\n> a",
    ),
    "a callout in capitals": ('<div class="TIP">a</div>', "> **Tip**\n>\n> a"),
    "a quote that is a callout": ('<blockquote class="note">a</blockquote>', "> **Note**\n>\n> a"),
    "spans that are paragraphs": (
        '<span data-as="p">a</span><span class="block">b</span>c',
        "a\n\nb\n\nc",
    ),
    "closed details": ("<details><summary>More</summary>a</details>", "**More**\n\na"),
    "a figure": (
        '<figure><img src="/a.png"><figcaption>b</figcaption></figure>',
        "![](https://example.com/a.png)\n\nb",
    ),
    "thematic breaks only between blocks": ("<hr>a<hr><hr>b<hr>", "a\n\n---\n\nb"),
    "a link around blocks": (
        '<a href="/a"><h2>b</h2><p>c</p></a>',
        "## [b](https://example.com/a)\n\n[c](https://example.com/a)",
    ),
    "preserved newlines": ('<div style="white-space: pre-wrap">a\nb\n\nc</div>', "a\\\nb\n\nc"),
}
FOOTNOTES = {
    "in a list": (
        '<p>a<sup id="r"><a href="#n">1</a></sup></p><ol><li id="n">'
        '<p>The note. <a href="#r">↩</a></ol>',
        "a[^1]\n\n[^1]: The note.",
    ),
    "with its own label": (
        '<p>a<a id="r" href="#n"><sup>[5]</sup></a></p><div id="n"><a href="#r"><sup>[5] </sup>'
        "</a>The note.</div>",
        "a[^5]\n\n[^5]: The note.",
    ),
    "of one word": (
        '<p>a<sup><a href="#n">1</a></sup></p><p id="n">Ibid.',
        "a[^1]\n\n[^1]: Ibid. <!-- -->",
    ),
    "before a parenthesis": (
        '<p>a<sup><a href="#n">1</a></sup>(b)</p><p id="n">The note.',
        "a[^1]<!-- -->(b)\n\n[^1]: The note.",
    ),
    "whose note is missing": (
        'a<sup><a href="#n">1</a></sup>',
        "a<sup>[1](https://example.com/docs/page.html#n)</sup>",
    ),
}
TABLES = {
    "pipes, even in code": (
        "<table><tr><th>a|b<tr><td><code>c|d</code></table>",
        "| a\\|b |\n| --- |\n| `c\\|d` |",
    ),
    "no header": (
        "<table><tr><td>a<td>b<tr><td>c<td>d</table>",
        "|  |  |\n| --- | --- |\n| a | b |\n| c | d |",
    ),
    "a bold row as header": (
        "<table><tr><td><b>a</b><td><b>b</b><tr><td>c<td>d</table>",
        "| **a** | **b** |\n| --- | --- |\n| c | d |",
    ),
    "spans": (
        "<table><tr><th colspan=2>a<th>b<tr><td rowspan=2>c<td>d<td>e<tr><td>f<td>g</table>",
        "| a |  | b |\n| --- | --- | --- |\n| c | d | e |\n| c | f | g |",
    ),
    "huge and broken spans": (
        "<table><tr><th colspan=99999999>a<tr><td rowspan=99999 colspan=x>b<td>c</table>",
        "| a |  |\n| --- | --- |\n| b | c |",
    ),
    "caption, footer and alignment": (
        "<table><caption>t</caption><tfoot><tr><td>z</tfoot><thead><tr>"
        '<th align="right">a</thead><tr><td>b</table>',
        "t\n\n| a |\n| ---: |\n| b |\n| z |",
    ),
    "blocks in a cell": (
        "<table><tr><th>a<th>b<tr><td><p>c<ul><li>d<li>e</ul><td><pre>  f</pre></table>",
        "| a | b |\n| --- | --- |\n| c<br>d<br>e | `  f` |",
    ),
    "a table in a cell": (
        "<table><tr><th>a<th>b<tr><td>c<td><table><tr><td>d<td>e<tr><td>f</table></table>",
        "| a | b |\n| --- | --- |\n| c | d e<br>f |",
    ),
    "ticks for a screen reader": (
        '<table><tr><th>a<th>b<tr><td><svg aria-label="No"></svg><td>'
        '<span class="sr-only">Yes</span></table>',
        "| a | b |\n| --- | --- |\n| No | Yes |",
    ),
    "ticks that are icons": (
        '<table><tr><th>a<th>b<th>c<th>d<tr><td><i class="fa fa-times"></i><td><i title="Paid"></i>'
        '<td><svg class="lucide-check"></svg><td><i class="material-icons">done</i></table>',
        "| a | b | c | d |\n| --- | --- | --- | --- |\n| ✗ | Paid | ✓ | *done* |",
    ),
    "a span ends with its section": (
        "<table><thead><tr><th rowspan=2>a<th>b<tbody><tr><td>c<td>d</table>",
        "| a | b |\n| --- | --- |\n| c | d |",
    ),
    "made of roles": (
        '<div role="table"><div role="row"><b role="columnheader">a</b></div><div role="row">'
        '<i role="cell">b</i></div></div>',
        "| a |\n| --- |\n| b |",
    ),
    "for layout": ("<table><tr><td>a<td><h2>b</h2>c</table>", "a\n\n## b\n\nc"),
    "for layout, around data": (
        "<table><tr><td><table><tr><th>a<tr><td>b</table></table>",
        "| a |\n| --- |\n| b |",
    ),
}
CASES = {
    f"{kind}: {name}": case
    for kind, cases in {
        "list": LISTS,
        "container": CONTAINERS,
        "footnote": FOOTNOTES,
        "table": TABLES,
    }.items()
    for name, case in cases.items()
}


@pytest.mark.parametrize("case", CASES)
def test_blocks_keep_their_structure(case):
    html, expected = CASES[case]
    assert render_body(html) == expected


@pytest.mark.parametrize(
    "opening",
    [
        "<div>", "<span>", "<b><i>", "<blockquote>", "<ul><li>", "<ul>", "<dl><dt>a<dd>", "<dl>",
        '<dl><dt id="a">a<dd>', "<table><tr><td>", "<table><tr><th>a<tr><td>", "<h2><div>",
        "<details><summary>", '<div class="note">', "<pre>", "<code>", "<div hidden></div><div>",
        "<table><tr><th>a<tr><td>b<caption>", "<dl><dt id=a>a<dd><h2>b</h2>", "<ul><li>a</li>",
        '<span class="block">', "<li><section>",
        "<ul><li><h2>a</h2>", '<div role="table"><div role="row">',
    ],
)  # fmt: skip
def test_deep_nesting_loses_nothing_and_stays_small(opening):
    markdown = render_body(opening * 1000 + "bottom")
    assert "bottom" in markdown
    assert len(markdown) < 200_000
