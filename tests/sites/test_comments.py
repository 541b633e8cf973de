import random
import re

import pytest
from markdown_it import MarkdownIt

from pulpie_cli.extract.options import ExtractOptions
from pulpie_cli.extract.sites.thread import Post, Thread

PROSE = "A queue hands its items back in the order that they came in, and that is all it does."
ARTICLE = f"# Queues\n\n{PROSE}\n"
COMMENTS = """
## Comments

- **user1** · 2023-11-14

  Text of 1.

  - **user2** · 2023-11-14

    Text of 2.

- **user3** · 2023-11-14

  Text of 3.
"""
TIME = '<time datetime="2023-11-14T22:13:20Z">a year ago</time>'
MARKUPS = {
    "WordPress": f"""<li id="comment-N" class="comment comment-author-userN">
      <article id="div-comment-N" class="comment-body"><footer class="comment-meta">
      <div class="comment-author"><img class="avatar" src="a.png"><b class="fn">userN</b>
      <span class="says">says:</span></div><a href="#comment-N">{TIME}</a></footer>
      <div class="comment-content">TEXT</div><div class="reply"><a>Reply</a></div></article>
      <ol class="children">REPLIES</ol></li>""",
    "older WordPress": """<li class="comment" id="li-comment-N"><div id="comment-N">
      <div class="comment-author"><cite>userN</cite> says:</div><div class="commentmetadata">
      <a href="#comment-N">2023-11-14</a></div>TEXT<div class="reply"><a>Reply</a></div></div>
      <ul class="children">REPLIES</ul></li>""",
    "wpDiscuz": """<div class="comment wpd-comment"><div id="comment-N">
      <div class="wpd-comment-author">userN</div>
      <div class="wpd-comment-date" title="2023-11-14">1 year ago</div>
      <div class="wpd-comment-text">TEXT</div><div>12 votes</div></div>REPLIES</div>""",
    "Blogger": """<li class="comment"><div class="comment-block"><cite class="user">userN</cite>
      <span class="datetime">2023-11-14</span><div class="comment-content">TEXT</div></div>
      <div class="comment-replies"><div><div><ol>REPLIES</ol></div></div></div></li>""",
    "Drupal": f"""<article class="js-comment"><span class="username">userN</span>{TIME}
      <div class="field--name-comment-body">TEXT</div></article>
      <div class="indented">REPLIES</div>""",
    "schema.org": """<div itemscope itemtype="https://schema.org/Comment">
      <span itemprop="author"><span itemprop="name">userN</span></span>
      <meta itemprop="dateCreated" content="2023-11-14"><div itemprop="text">TEXT</div>
      REPLIES</div>""",
    "an unnamed byline": f"""<div class="comment"><h4><span>userN</span>{TIME}</h4>
      <div class="comment_body">TEXT</div>REPLIES</div>""",
}


def blog(markup):
    def comment(number, replies=""):
        own = re.sub(r"(?<=user)N|(?<=-)N", str(number), markup)
        return own.replace("TEXT", f"<p>Text of {number}.</p>").replace("REPLIES", replies)

    return f"""<title>Queues</title><main><article><h1>Queues</h1><p>{PROSE}</p></article>
      <div id="comments"><h2>3 thoughts</h2><ol>{comment(1, comment(2))}{comment(3)}
      <li class="pingback" id="comment-9"><cite>Blog</cite><p>A pingback.</p></li></ol>
      <form><p>Leave a reply</p></form></div></main>"""


@pytest.mark.parametrize("markup", MARKUPS)
def test_comments_follow_the_article(convert, markup):
    assert convert(blog(MARKUPS[markup])).markdown == ARTICLE + COMMENTS
    assert convert(blog(MARKUPS[markup]), no_comments=True).markdown == ARTICLE


def test_select_and_drop_can_exclude_comments(convert):
    page = blog(MARKUPS["WordPress"])
    assert convert(page, select="main > article").markdown == ARTICLE
    assert convert(page, drop="#comments").markdown == ARTICLE


def test_comments_heading_has_the_level_of_the_articles_sections(convert):
    page = blog(MARKUPS["WordPress"]).replace("</p>", f"</p><h1>Stacks</h1><p>So: {PROSE}</p>", 1)
    assert convert(page).markdown == f"{ARTICLE}\n## Stacks\n\nSo: {PROSE}\n{COMMENTS}"


NOT_COMMENTS = {
    "code": '<pre><code><div class="comment"># by <cite>user1</cite></div></code></pre>',
    "a remark with no author": '<div class="comment"><p>Mind the order.</p></div>',
    "an author with no text": '<div class="comment"><span class="author">user1</span></div>',
    "a question's page": '<div itemscope itemtype="https://schema.org/QAPage">'
    + MARKUPS["schema.org"],
}


@pytest.mark.parametrize("case", NOT_COMMENTS)
def test_comment_markup_alone_is_not_a_comment(convert, case):
    page = convert(f"<main><h1>Queues</h1><p>{PROSE}</p>{NOT_COMMENTS[case]}</main>")
    assert "# Comments" not in page.markdown


def test_article_with_a_comment_class_is_kept(convert):
    page = f'<div class="comment"><h1>Queues</h1><p class="author">user1</p><p>{PROSE}</p></div>'
    assert convert(page, no_comments=True).markdown.endswith(f"{PROSE}\n")


def test_article_inside_a_comments_container_is_kept(convert):
    text = "".join(f"<p>{n}. {PROSE}</p>" for n in range(20))
    page = convert(f'<h1>Blog</h1><div class="comments">{text}{MARKUPS["schema.org"]}</div>')
    assert (page.markdown.count(PROSE), page.markdown.count("**userN**")) == (20, 1)


def render_thread(convert, comments):
    thread = Thread("", "Queues", Post("", "", ""), comments)
    return convert(
        thread.to_html(ExtractOptions()), content_type="text/html", detail="full"
    ).markdown


def test_deep_replies_stop_indenting_and_name_their_parent(convert):
    chain = [Post(f"user{n}", "", f"Text of {n}.", str(n), str(n - 1)) for n in range(3000)]
    markdown = render_thread(convert, chain)
    assert markdown.count("Text of") == 3000
    assert f"\n{'  ' * 9}- **user2999** · in reply to user2998\n" in markdown


BAD_MARKUP = [
    "</li>",
    "</ul>",
    "<li>",
    "</section>",
    "<b>",
    "<table>",
    "<!--",
    "<plaintext>",
    "<h1>",
]
BAD_MARKUP += ["<textarea>", "<script>", "<pre>", "<base href=//x>", "- ", "\n", "<a href=", "word"]


@pytest.mark.parametrize("seed", range(20))
def test_malformed_comment_does_not_change_the_others_nesting(convert, seed):
    rng = random.Random(seed)
    comments, depths = [], {}
    for n in range(8):
        parent = rng.randrange(-1, n)
        body = "Text. " + "".join(rng.choices(BAD_MARKUP, k=5))
        comments.append(Post(f"user{n}", "", body, str(n), str(parent)))
        depths[n] = depths.get(parent, 0) + 1
    tokens = MarkdownIt("commonmark", {"maxNesting": 100}).parse(render_thread(convert, comments))
    found = {int(t.content[6:-2]): t.level // 2 for t in tokens if t.content.startswith("**user")}
    assert found == depths


def test_deeply_nested_replies_are_all_kept(convert):
    replies = "".join(
        f'<ol class="children"><li class="comment"><b class="fn">user{n}</b>'
        f'<div class="comment-content"><p>Reply {n}.</p></div>'
        for n in range(30)
    )
    page = f"<article><h1>Queues</h1><p>{'A queue keeps order. ' * 20}</p></article>{replies}"
    markdown = convert(page).markdown
    assert re.findall(r"Reply (\d+)", markdown) == [str(n) for n in range(30)]
    assert "**user29** · in reply to user28" in markdown
