import pytest

from pulpie_cli import Content, ExtractOptions, get
from tests.html.helpers import render_body

ARTICLE = "The whole of the article waits for a script. " * 10
TABS = "**A**\n\none\n\n**B**\n\ntwo"
MATHJAX = '<script src="/MathJax.js"></script>'

INVISIBLE = [
    "<script>x</script><style>x</style><template>x</template><svg><text>x</text></svg><!--x-->",
    "<span hidden>x</span>",
    '<span style="color:red; DISPLAY : none">x</span>',
    '<span style="position:absolute;left:-9999px">x</span>',
    '<span style="height:1px;width:1px;overflow:hidden">x</span><b style="left:-999em">x</b>',
    '<span style="overflow:hidden;height:0">x</span>',
    '<span class="modal fade" aria-hidden="true">x</span>',
    '<div class="modal" aria-labelledby="a" hidden>x</div>',
    '<span style="opacity:0">x</span><span style="font-size:0">x</span>',
    '<span class="sr-only">x</span><span class="hidden md:hidden">x</span>',
    '<span class="w-condition-invisible">x</span>',
    '<style>.aside, .b { display: none }</style><span class="aside">x</span>',
    '<style>#aside { display: none }</style><span id="aside">x</span>',
    '<i class="material-icons">home</i><span role="tooltip">x</span>',
    "<select><option>x</select><textarea>x</textarea><input value=x><button>Send</button>",
    "<noscript>Please enable JavaScript</noscript><dialog>x</dialog>",
    '<a href="#a">¶</a><a href="#a">&#xf0c1;</a><a class="anchor" href="#a">Permalink</a>',
]
VISIBLE = [
    '<span aria-hidden="true">x</span>',
    '<span class="hidden md:block">x</span>',
    '<span class="overflow-hidden" style="overflow:hidden;border:none">x</span>',
    '<span style="opacity:0;transform:translateY(9px)">x</span>',
    '<span style="opacity:0.5;font-size:0.9em">x</span>',
    '<style>.p { display: none } .p.on { display: block }</style><span class="p on">x</span>',
    '<style media="print">.p { display: none }</style><span class="p">x</span>',
    '<span style="height:0;padding-bottom:56%;overflow:hidden">x</span>',
    '<style>#more { display: none }</style><span id="more">x</span>',
    '<span hidden="until-found">x</span>',
    '<span class="accordion-body" style="display:none">x</span>',
]
PAGES = {
    "a button and the panel that it opens": (
        '<button aria-expanded="false">Refunds</button><div hidden><p>In a week.</p></div>',
        "Refunds\n\nIn a week.",
    ),
    "a button that ends a sentence": ("<p>Then click <button>Save</button></p>", "Then click Save"),
    "headers that sort, and ticks": (
        "<table><tr><th><button>a</button><th><button>b</button>"
        "<tr><td><svg><title>Yes</title></svg><td><input type=checkbox checked disabled></table>",
        "| a | b |\n| --- | --- |\n| Yes | ☑ |",
    ),
    "an operator that looks like a permalink": (
        '<p>Use <a href="https://a.example/#xor">^</a> here.</p>',
        "Use [^](https://a.example/#xor) here.",
    ),
    "fields that are there to be copied": (
        '<p>Run <input readonly value="npm i"> or:</p><textarea readonly>a\n  b</textarea>',
        "Run `npm i` or:\n\n```\na\n  b\n```",
    ),
    "code with a row for each line": (
        '<table class="hljs-ln"><tr><td class="hljs-ln-numbers">1<td class="hljs-ln-code">if a:'
        '<tr><td class="hljs-ln-numbers">2<td class="hljs-ln-code">  b</table>',
        "```\nif a:\n  b\n```",
    ),
    "the items of a flex row": (
        '<div style="display:flex"><span>a</span><span>b</span></div>',
        "a b",
    ),
    "tabs that name their panels": (
        '<div role="tablist"><button role="tab" aria-controls="a">A</button>'
        '<button role="tab" aria-controls="b">B</button></div>'
        '<div id="a">one</div><div id="b" hidden>two</div>',
        TABS,
    ),
    "tabs in the order of their panels": (
        '<ul class="tabs"><li>A<li>B</ul><div><div>one</div><div style="display:none">two</div>'
        "</div>",
        TABS,
    ),
    "tabs whose panels repeat their labels": (
        '<div role="tablist"><b role="tab">A</b><b role="tab">B</b></div>'
        '<div role="tabpanel"><div>A</div>one</div>'
        '<div role="tabpanel" hidden><h3 style="visibility:hidden">B</h3>two</div>',
        TABS,
    ),
    "tabs among other elements": (
        '<main><p role="tablist"><b role="tab">A</b><b role="tab">B</b></p>'
        "<div><div>one</div><div hidden>two</div></div><h2>c</h2><div>d</div></main>"
        "<div>e</div><div>f</div>",
        TABS + "\n\n## c\n\nd\n\ne\n\nf",
    ),
    "tabs that are plain boxes": (
        '<div class="tabs__nav"><div class="label">A</div><div class="label">B</div></div>'
        "<div><div>one</div><div>two</div></div>",
        TABS,
    ),
    "tabs made of radio buttons": (
        '<input type="radio"><label>A</label><div class="tab">one</div><input type="radio">'
        '<label>B</label><div class="tab">two</div>',
        TABS,
    ),
    "a hidden sample beside another": (
        "<div><pre>a</pre></div><div hidden><pre>b</pre></div>",
        "```\na\n```\n\n```\nb\n```",
    ),
    "a sample for each language": (
        '<p>a</p><div><pre class="tab-go" style="display:none">b</pre></div>',
        "a\n\n```\nb\n```",
    ),
    "newlines kept by a class": ('<p class="whitespace-pre-line">a\nb</p>', "a\\\nb"),
    "a hidden copy of a sample": (
        "<div><pre>a</pre></div><div hidden><pre>a</pre></div>",
        "```\na\n```",
    ),
    "a question that expands": (
        '<h2><button aria-expanded="false">Why</button></h2><div hidden>So.</div>',
        "## Why\n\nSo.",
    ),
    "an answer below its question": ('<div>Why?</div><div class="hidden">So.</div>', "Why?\n\nSo."),
    "a button in a sentence": ("<p>Press <button>Save</button> now.", "Press Save now."),
    "a page hidden until a script runs": (
        f'<div style="display:none">{ARTICLE}<p hidden>x</div>',
        ARTICLE.strip(),
    ),
    "a page inside noscript": (f"<noscript><p>{ARTICLE}</p></noscript>", ARTICLE.strip()),
    "a frame left open in noscript": ('<noscript><iframe src="/t"/></noscript><p>a', "a"),
    "a streamed segment": (
        '<p>a</p><!--$?--><template id="B:0"></template>Loading<!--/$--><p>c</p>'
        '<div hidden id="S:0"><p>b</p></div>',
        "a\n\nb\n\nc",
    ),
    "a span shown as a block": ('a<span style="display:block">b</span>c', "a\n\nb\n\nc"),
    "a note in the margin": ('a<span class="sidenote">b</span>.', "a (b)."),
    "badges stand apart": ('a<span class="badge">new</span>', "a new"),
    "MathML with its TeX": (
        '<math display="block"><semantics><mi>x</mi>'
        '<annotation encoding="application/x-tex">x_1</annotation></semantics></math>',
        "$$\nx_1\n$$",
    ),
    "bare MathML": (
        "<math><mfrac><mi>a</mi><msup><mi>b</mi><mn>2</mn></msup></mfrac></math>",
        r"$\frac{a}{b^{2}}$",
    ),
    "an accent": ("<math><mover><mi>x</mi><mo>^</mo></mover></math>", r"$\hat{x}$"),
    "MathML beside its image": (
        '<span class="mwe-math-element"><span style="display:none">'
        '<math alttext="{\\displaystyle a*b}"></math></span><img src="/a.svg" alt="a"></span>',
        "$a*b$",
    ),
    "MathJax's output": (
        "<mjx-container><svg></svg><mjx-assistive-mml><math><mi>x</mi></math>"
        "</mjx-assistive-mml></mjx-container>",
        "$x$",
    ),
    "TeX in a marked span": (r'<span class="math inline">\(a_1 &lt;b\)</span>', "$a_1 < b$"),
    "TeX in an image": ('<img class="math" src="/a.png" alt="a^2">', "$a^2$"),
    "TeX in the text": (
        MATHJAX + r"<p>Let \(a_1\) cost $5 or $6: \[ b" + "\n" + r"- c \] <code>\(d\)</code>",
        "Let $a_1$ cost $5 or $6:\n\n$$\nb - c\n$$\n\n" + r"`\(d\)`",
    ),
    "TeX that nothing typesets": (r"<p>\(a\)", r"\\(a\\)"),
}


@pytest.mark.parametrize("html", INVISIBLE)
def test_what_a_reader_never_sees_is_removed(html):
    assert render_body(f"<div>a {html}</div>") == "a"


@pytest.mark.parametrize("html", VISIBLE)
def test_what_only_looks_hidden_is_kept(html):
    assert render_body(f"<div>a {html}</div>") == "a x"


@pytest.mark.parametrize("case", PAGES)
def test_what_a_reader_can_reach_is_content(case):
    html, expected = PAGES[case]
    assert render_body(html) == expected


@pytest.mark.parametrize(("copies", "is_shown"), [(5, False), (30, True)])
def test_a_hidden_element_with_nearly_all_the_text_is_kept(copies, is_shown):
    html = f'<p>{"Some visible words. " * 20}</p><div style="display:none">{ARTICLE * copies}</div>'
    assert ("waits for a script" in render_body(html)) == is_shown


def test_streamed_segments_may_be_nested():
    html = (
        '<p>one</p><template id="P:1"></template><p>five</p>'
        '<div hidden id="S:1"><div>two<template id="P:2"></template></div><p>four</p></div>'
        '<div hidden id="S:2"><p>three</p></div>'
    )
    assert render_body(html).split() == ["one", "two", "three", "four", "five"]


def test_an_unclosed_formula_does_not_swallow_the_next():
    assert render_body(rf"{MATHJAX}<p>\( or \(x\)</p>") == r"\\( or $x$"


@pytest.mark.parametrize(("wrapper", "is_kept"), [("main", True), ("nav", False)])
def test_a_list_that_a_click_expands_is_content_outside_a_menu(wrapper, is_kept):
    html = (
        f"<style>li ul {{ display: none }}</style><h1>Docs</h1><{wrapper}><ul><li>"
        f"<a onclick='showhide(1)'>Tools</a><ul><li>The shell</li></ul></li></ul></{wrapper}>"
    )
    page = get(Content(html.encode(), "text/html"), extract=ExtractOptions(detail="full"))
    assert ("The shell" in page.markdown) == is_kept
