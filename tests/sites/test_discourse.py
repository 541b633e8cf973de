import json
from html import escape

import pytest

from tests.loopback import Reply

URL = "https://forum.example/help/t/queues/7"
API = "forum.example/help/t/7"
HEAD = '<title>Queues - Forum</title><meta name="generator" content="Discourse 3.4.0 - https://x">'
DATE = "2023-11-14T22:13:20Z"
THREAD = """\
# Queues

**user1** · 2023-11-14

Text of 1.

## Comments

- **user2** · 2023-11-14

  Text of 2.
"""


def post(number, **fields):
    defaults = {
        "username": f"user{number}",
        "created_at": DATE,
        "cooked": f"<p>Text of {number}.</p>",
    }
    return {"id": 100 + number, "post_number": number, "post_type": 1, **defaults, **fields}


def topic(posts):
    stream = {"posts": posts[:20], "stream": [each["id"] for each in posts]}
    return {"title": "Queues", "slug": "queues", "posts_count": len(posts), "post_stream": stream}


def serve(web, posts):
    def posts_by_id(request):
        ids = request.query["post_ids[]"][:20]
        return {"post_stream": {"posts": [each for each in posts if str(each["id"]) in ids]}}

    web.pages |= {f"{API}.json": topic(posts), f"{API}/posts.json": posts_by_id}


def crawler_post_html(number):
    return f"""<div class="topic-body crawler-post"><span class="creator">
      <a><span itemprop="name">user{number}</span></a></span><time datetime="{DATE}">Nov 14</time>
      <div class="post" itemprop="text"><p>Text of {number}.</p></div><span>2 Likes</span></div>"""


def browser_post_html(number):
    return f"""<div class="topic-post"><div class="names"><a data-user-card="user{number}">U</a>
      </div><a class="post-date"><span data-time="1700000000000">1h</span></a>
      <div class="cooked"><p>Text of {number}.</p></div><button>Reply</button></div>"""


PRELOADED = json.dumps({"site": "{}", "topic_7": json.dumps(topic([post(1), post(2)]))})
PAGES = {
    "for crawlers": f"{HEAD}{crawler_post_html(1)}{crawler_post_html(2)}",
    "from a browser": f"{HEAD}{browser_post_html(1)}{browser_post_html(2)}",
    "data in an attribute": f'{HEAD}<div id="data-preloaded" data-preloaded="{escape(PRELOADED)}">',
    "data in a script": f'{HEAD}<script id="data-preloaded" type="text/json">{PRELOADED}</script>',
}


@pytest.fixture(autouse=True)
def pages(web):
    for path in ("queues/7", "queues/7/35", "7/35"):
        web.pages[f"forum.example/help/t/{path}"] = PAGES["for crawlers"]


@pytest.mark.parametrize("path", ["queues/7?page=2", "queues/7/35", "7/35"])
def test_every_page_of_a_topic_is_read(web, path):
    serve(web, [post(number) for number in range(1, 46)])
    page = web.get(f"https://forum.example/help/t/{path}")
    assert (page.markdown.count("Text of"), page.source, page.warnings) == (45, URL, ())
    assert web.urls.count(f"{API}/posts.json") == 2


def test_replies_nest_and_forum_boilerplate_is_removed(web):
    picture = """<a class="lightbox" href="/big.png"><img src="/small.png" alt="Plot">
      <div class="meta"><span>plot.png</span><span>800×600 20 KB</span></div></a>
      <aside class="onebox" data-onebox-src="https://blog.example/"><img src="/logo.png">
      <h3><a href="https://blog.example/">A blog</a></h3><p>Its own blurb.</p></aside>"""
    posts = [post(1), post(2, reply_to_post_number=1), post(3, post_type=3)]
    posts += [post(4, user_deleted=True), post(5, reply_to_post_number=2, cooked=picture)]
    serve(web, posts)
    assert web.get(URL).markdown == THREAD + (
        "\n  - **user5** · 2023-11-14\n\n"
        "    [![Plot](https://forum.example/small.png)](https://forum.example/big.png)\n\n"
        "    [A blog](https://blog.example/)\n"
    )


def test_no_comments_fetches_no_further_posts(web):
    serve(web, [post(number) for number in range(1, 46)])
    assert web.get(URL, no_comments=True).markdown == THREAD.partition("\n## ")[0]
    assert f"{API}/posts.json" not in web.urls


def test_rate_limit_is_retried_or_else_reported(web):
    serve(web, [post(number) for number in range(1, 26)])
    answers = [Reply(status=429, headers={"Retry-After": "0"})] * 2
    posts_by_id = web.pages[f"{API}/posts.json"]
    web.pages[f"{API}/posts.json"] = lambda request: (
        answers.pop() if answers else posts_by_id(request)
    )
    assert web.get(URL).warnings[0].startswith("Left out 5 comments")
    assert web.get(URL, fetch={"retries": 1}).markdown.count("Text of") == 25


def test_topic_without_post_ids_warns_about_missing_posts(web):
    web.pages[f"{API}.json"] = {"posts_count": 10_001, "post_stream": {"posts": [post(1)]}}
    assert web.get(URL).warnings[0].startswith("Left out 10,000 comments")


def test_api_failure_falls_back_to_the_page_already_fetched(web):
    web.pages[f"{API}.json"] = Reply(status=403)
    page = web.get(URL)
    assert (page.markdown, len(web.requests)) == (THREAD, 2)
    assert "answered 403" in page.warnings[0]


def test_similar_url_on_other_software_is_an_ordinary_page(web):
    web.pages["blog.example/t/queues/7"] = "<h1>Queues</h1><p>They keep things in order.</p>"
    assert web.get("https://blog.example/t/queues/7").engine == "builtin"
    assert len(web.requests) == 1


@pytest.mark.parametrize("kind", PAGES)
def test_saved_page_is_converted_without_the_api(convert, kind):
    assert convert(PAGES[kind]).markdown == THREAD
