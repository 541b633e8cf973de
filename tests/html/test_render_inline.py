import pytest

from tests.html.helpers import render_body, render_page

CASES = {
    "space moves outside emphasis": ("a<em> b </em>c", "a *b* c"),
    "empty emphasis leaves its space": ("a<b> </b>b<i></i>", "a b"),
    "adjacent spans of one style merge": ("<b>a</b><strong>b</strong>", "**ab**"),
    "a style nested in itself is written once": ("<b>a <b>b</b></b>", "**a b**"),
    "styles nest": ("<b>a <i>b</i> c</b>", "**a *b* c**"),
    "emphasis inside a word": ("un<i>do</i>ne", "un*do*ne"),
    "delimiters that would fail become tags": ("<b>警告：</b>此", "<strong>警告：</strong>此"),
    "a wrapper that is not bold": ('<b style="font-weight:normal">a</b>', "a"),
    "strikethrough": ("<del>a</del> <s>b</s>", "~~a~~ ~~b~~"),
    "superscript and subscript": ("10<sup>7</sup> H<sub>2</sub>O", "10<sup>7</sup> H<sub>2</sub>O"),
    "a quotation has its marks": ("<q>a</q>", "“a”"),
    "ruby reads after its base": ("<ruby>薔薇<rp>（</rp><rt>ばら</rt></ruby>", "薔薇(ばら)"),
    "a space separates styled spans that touch": (
        '<span class="a">Tent</span><span class="b">$9</span>',
        "Tent $9",
    ),
    "a word split over spans stays whole": (
        '<span class="a">T</span><span class="a">ent</span>',
        "Tent",
    ),
    "a space separates custom elements that touch": ("<x-tag>a</x-tag><x-tag>b</x-tag>", "a b"),
    "a space separates links that touch": (
        '<a href="https://a.b/1">a</a><a href="https://a.b/2">b</a>',
        "[a](https://a.b/1) [b](https://a.b/2)",
    ),
    "a space separates items that touch": (
        '<span class="a-item">10</span><span class="a-item">2</span>',
        "10 2",
    ),
    "digits that are items are a number": ('<span class="item">1</span>' * 2, "11"),
    "a row with gaps": ('<b class="flex gap-2"><span>a</span><span>b</span></b>', "**a b**"),
    "a link around spans that are blocks": (
        '<a href="/a"><span class="block">a</span><span class="block">b</span></a>',
        "[a b](https://example.com/a)",
    ),
    "a break": ("a<br>\n b", "a\\\nb"),
    "breaks at the ends vanish": ("<br>a<b>b<br></b>", "a**b**"),
    "two breaks end a paragraph": ("<b>a<br> <br>b</b>", "**a**\n\n**b**"),
    "control characters and soft hyphens are removed": ("a\x1b[0m\x9bb&shy;c", "a[0mbc"),
    "joiners and ideographic spaces stay": ("می\u200cروم 👩\u200d💻 一\u3000二",) * 2,
    "a zero-width space in a name is removed": ("max_&#8203;size", "max_size"),
    "paired stars are escaped": ("*not bold*", r"\*not bold\*"),
    "harmless punctuation is not escaped": (
        "2 * 3, *args, a_b_c, _x, ~5, a < b, R&amp;D, [1], C:\\x #1",
        "2 * 3, *args, a_b_c, _x, ~5, a < b, R&D, [1], C:\\x #1",
    ),
    "dunders are escaped": ("__init__", r"\_\_init\_\_"),
    "tags and entities as text": ("&lt;div&gt; &amp;copy;", r"\<div> \&copy;"),
    "text shaped like a link": ("[a](b)", r"[a\](b)"),
    "a year that ends a sentence": ("1986. A good year", r"1986\. A good year"),
    "block markers after a break": ("a<br># b<br>- c<br>===", "a\\\n\\# b\\\n\\- c\\\n\\==="),
    "code may hold a backtick": ("<code>a`b</code> <code>`c</code>", "``a`b`` `` `c ``"),
    "code is not escaped or styled": ("<code>*a* <i>&lt;b&gt;</i></code>", "`*a* <b>`"),
    "code spans that touch join": ("<code>a</code><code>b</code>", "`ab`"),
    "no-break spaces in code stay": ("<code>a&nbsp;&nbsp;b</code>", "`a  b`"),
    "a link inside code": (
        '<code>Vec&lt;<a href="t">T</a>&gt;</code>',
        "`Vec<`[`T`](https://example.com/docs/t)`>`",
    ),
    "a relative link": ('<a href="../faq">FAQ</a>', "[FAQ](https://example.com/faq)"),
    "a link that shows its URL": (
        '<a href="https://a.b/c_d">https://a.b/c_d</a>',
        "<https://a.b/c_d>",
    ),
    "a bang before a link": ('Go!<a href="/a">a</a>', r"Go\![a](https://example.com/a)"),
    "brackets in a link's text": ('<a href="/a">(0, 1]</a>', r"[(0, 1\]](https://example.com/a)"),
    "a URL with special characters": ('<a href="/a b)">a</a>', r"[a](https://example.com/a%20b\))"),
    "script links are text": ('<a href=" java\nscript:x()">a</a> <a href="#">b</a>', "a b"),
    "an empty link vanishes": ('a<a href="/b"><svg></svg></a>', "a"),
    "a linked image": (
        '<a href="/a"><img src="/b.png" alt="[b]"></a>',
        r"[![\[b\]](https://example.com/b.png)](https://example.com/a)",
    ),
    "a lazy image": (
        '<img src="data:image/gif;base64,R0" data-src="/a.png">',
        "![](https://example.com/a.png)",
    ),
    "the largest in a srcset": (
        '<img srcset="/w_1,h_1/a.png 100w,/w_9,h_9/a.png 900w">',
        "![](https://example.com/w_9,h_9/a.png)",
    ),
    "a picture's source": (
        '<picture><source srcset="/a.webp"><img alt="a"></picture>',
        "![a](https://example.com/a.webp)",
    ),
    "an image and its noscript copy": (
        '<img data-src="/a.png"><noscript><img src="/a.png"></noscript>',
        "![](https://example.com/a.png)",
    ),
    "a tracking pixel": ('a<img src="/t.gif" width="1" height="1">', "a"),
    "an emoji image is its character": ('a <img class="emoji" src="/e.png" alt="🙂">', "a 🙂"),
    "an image in a data URL becomes its alt text": (
        f'<img src="data:,{"A" * 600}" alt="A cat">',
        "A cat",
    ),
    "a preview before its image": (
        f'<img src="data:,{"A" * 600}" alt="a"><picture><img src="/a.png" alt="a"></picture>',
        "![a](https://example.com/a.png)",
    ),
    "a video is a link": (
        '<video><source src="/a.mp4">No support</video>',
        "[Video](https://example.com/a.mp4)",
    ),
    "an obfuscated email address": (
        '<a class="__cf_email__" data-cfemail="01604163">[protected]</a>',
        "a@b",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_inline_markup_keeps_its_meaning(case):
    html, expected = CASES[case]
    assert render_body(f"<p>{html}</p>") == expected


def test_urls_stay_as_written_without_a_base_url():
    assert "[a](../b)" in render_page('<a href="../b">a</a>', base_url="").markdown
