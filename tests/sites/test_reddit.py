from html import escape

import pytest

from pulpie_cli.core.errors import HttpError, Interstitial
from tests.loopback import Reply, redirect

PATH = "/r/example/comments/abc/queues/"
URL = f"https://www.reddit.com{PATH}"
LISTING, MORE = "www.reddit.com/comments/abc.json", "www.reddit.com/api/morechildren.json"
TIME = 1_700_000_000.0
THREAD = """\
# Queues & stacks

**user1** · 2023-11-14 · 12 points

Which is **better**?

## Comments

- [deleted]
  - **user3** · 2023-11-14 · 2 points

    Text of 3.

- **user4** · 2023-11-14 · 2 points

  Text of 4.
"""


def listing(*things):
    return {"kind": "Listing", "data": {"children": things}}


def post(**fields):
    data = {"title": "Queues & stacks", "author": "user1", "created_utc": TIME, "score": 12}
    body = '<!-- SC_OFF --><div class="md"><p>Which is <strong>better</strong>?</p></div>'
    data |= {"permalink": PATH, "is_self": True, "url": URL, "selftext_html": body, **fields}
    return listing({"kind": "t3", "data": data})


def comment(id, parent, *replies, body=None):
    body = body or f"Text of {id}."
    data = {"id": str(id), "parent_id": parent, "author": f"user{id}", "created_utc": TIME}
    data |= {"score": 2, "body": body, "body_html": f'<div class="md"><p>{body}</p></div>'}
    return {"kind": "t1", "data": data | {"replies": listing(*replies) if replies else ""}}


def more(parent, *ids):
    data = {"count": len(ids), "parent_id": parent, "children": [str(id) for id in ids]}
    return {"kind": "more", "data": data}


def things(*found):
    return {"json": {"errors": [], "data": {"things": found}}}


def test_more_stubs_and_truncated_branches_are_expanded_in_place(web):
    def answer(request):
        branch = [comment(3, "t1_2")] if request.query.get("comment") == ["2"] else [more("t1_2")]
        return [post(), listing(comment(2, "t3_abc", *branch, body="[removed]"), *stubs)]

    stubs = [more("t3_abc", 4, 5)]
    web.pages[LISTING] = answer
    web.pages[MORE] = lambda _: (
        stubs.clear() or things(comment(4, "t3_abc"), comment(5, "t3_abc", body="[deleted]"))
    )
    page = web.get("https://redd.it/abc?sort=new")
    assert (page.markdown, page.warnings, page.source) == (THREAD, (), URL)
    assert web.requests[1].query == {
        "raw_json": ["1"],
        "sort": ["new"],
        "api_type": ["json"],
        "link_id": ["t3_abc"],
        "children": ["4,5"],
    }


def test_huge_thread_stays_within_the_api_limits(web):
    web.pages[LISTING] = [post(), listing(more("t3_abc", *range(1000)))]
    web.pages[MORE] = lambda request: things(
        *(comment(id, "t3_abc") for id in request.query["children"][0].split(","))
    )
    page = web.get(URL)
    assert page.markdown.count("Text of") == 900
    assert len(web.requests) == 10
    assert page.warnings[0].startswith(f"Left out 100 comments or more of {URL}.")


@pytest.mark.parametrize(
    "refusal", [Reply(status=429), {"json": {"errors": [["RATELIMIT", "slow down", None]]}}]
)
def test_failed_expansion_keeps_the_other_comments_with_a_warning(web, refusal):
    web.pages[LISTING] = [post(), listing(comment(4, "t3_abc"), more("t3_abc", 5, 6))]
    web.pages[MORE] = refusal
    page = web.get(URL)
    assert "Text of 4." in page.markdown
    assert page.warnings[0].startswith("Left out 2 comments")


POSTS = {
    "link": ({"is_self": False, "url": "https://blog.example/a"}, "<https://blog.example/a>"),
    "half an emoji": ({"title": "Cut \ud83d short"}, "# Cut short"),
    "crosspost": (
        {"selftext_html": None, "crosspost_parent_list": [{"selftext_html": "<p>First.</p>"}]},
        "\nFirst.\n",
    ),
    "gallery": (
        {
            "gallery_data": {"items": [{"media_id": "m", "caption": "A queue"}]},
            "media_metadata": {"m": {"s": {"u": "https://blog.example/m.jpg"}}},
        },
        "![A queue](https://blog.example/m.jpg)",
    ),
}


@pytest.mark.parametrize("kind", POSTS)
def test_each_kind_of_post_is_converted(web, kind):
    fields, expected = POSTS[kind]
    web.pages[LISTING] = [post(**fields), listing(more("t3_abc", 5))]
    assert expected in web.get(URL, no_comments=True).markdown
    assert web.urls == [LISTING]


def test_comment_url_gives_only_that_branch(web):
    web.pages[LISTING] = [post(), listing(comment(3, "t1_2"))]
    page = web.get(f"{URL}3/")
    assert (page.source, web.requests[0].query["comment"]) == (f"{URL}3/", ["3"])
    assert "\n- **user3**" in page.markdown


def test_share_link_is_followed_to_its_post(web):
    web.pages["www.reddit.com/r/example/s/Xy"] = redirect(URL)
    web.pages |= {f"www.reddit.com{PATH}": "<p>Page", LISTING: [post(), listing()]}
    assert web.get("https://www.reddit.com/r/example/s/Xy").title == "Queues & stacks"


def old_thing(kind, id, text, replies="", points=2):
    return f"""<div class="thing {kind}" data-url="{PATH}"><div class="entry">
      {'<a class="title">Queues &amp; stacks</a>' * (kind == "link")}<p class="tagline">
      <a class="author">user{id}</a><span class="score likes" title="99">99 points</span>
      <span class="score unvoted" title="{points}"></span>
      <time datetime="2023-11-14T22:13:20+00:00">1 hour ago</time></p>
      <form><div class="md"><p>{text}</p></div></form><a>permalink</a></div>
      <div class="child"><div class="sitetable">{replies}</div></div></div>"""


def new_comment(id, text, replies=""):
    return f"""<shreddit-comment author="user{id}" score="2"><div slot="commentMeta">
      <time datetime="2023-11-14T22:13:20Z">1h ago</time></div>
      {text and f'<div class="md" slot="comment"><p>{text}</p></div>'}
      {replies}</shreddit-comment>"""


PAGES = {
    "old": f"""<title>Queues : example</title><meta property="og:site_name" content="reddit">
      <div class="side"><div class="md">Rules</div></div>
      <div id="siteTable">{old_thing("link", 1, "Which is <b>better</b>?", points=12)}</div>
      <div class="commentarea">
      {old_thing("comment", 2, "[removed]", old_thing("comment", 3, "Text of 3."))}
      {old_thing("comment", 4, "Text of 4.")}</div>""",
    "new": f"""<title>Queues : r/example</title><shreddit-post view-context="CommentsPage"
      post-title="Queues &amp; stacks" author="user1" score="12" post-type="text"
      created-timestamp="2023-11-14T22:13:20.000000+0000"><div slot="text-body"><div class="md">
      <p>Which is <b>better</b>?</p></div><button>Read more</button></div></shreddit-post>
      {new_comment(2, "", new_comment(3, "Text of 3."))}{new_comment(4, "Text of 4.")}""",
}


@pytest.mark.parametrize("design", PAGES)
def test_api_failure_falls_back_to_the_page(web, design):
    web.pages |= {LISTING: Reply(status=403), f"www.reddit.com{PATH}": PAGES[design]}
    page = web.get(URL)
    assert page.markdown == THREAD
    assert "answered 403" in page.warnings[0]


@pytest.mark.parametrize("design", PAGES)
def test_saved_page_is_converted_without_the_api(convert, design):
    assert convert(PAGES[design]).markdown == THREAD


def feed(subject=URL):
    def entry(author, title, html):
        return (
            f'<entry><author><name>/u/{author}</name></author><link href="{URL}"/>'
            f'<content type="html">{escape(html)}</content><title>{title}</title>'
            "<updated>2023-11-14T22:13:20+00:00</updated></entry>"
        )

    text = '<!-- SC_OFF --><div class="md"><p>{}</p></div><!-- SC_ON -->'.format
    byline = f' &#32; submitted by <a href="/user/user1">user1</a> <a href="{subject}">[link]</a>'
    entries = entry("user1", "Queues &amp; stacks", text("Which?") + byline)
    entries += entry("user3", "/u/user3 on Queues", text("Text of 3."))
    atom = f'<feed xmlns="http://www.w3.org/2005/Atom"><title>Queues</title>{entries}</feed>'
    return Reply(atom, content_type="application/atom+xml")


@pytest.fixture
def anonymous(web):
    """Reddit as it answers a client that is not logged in."""
    login = redirect("https://old.reddit.com/login/?reason=lor2")
    web.pages |= {
        LISTING: Reply("Blocked", status=403),
        f"www.reddit.com{PATH}": "<title>Reddit</title><p>Please wait for verification.</p>",
        "old.reddit.com/login/": "<title>Welcome</title>" + "<p>By continuing, you agree.</p>" * 99,
        **{f"old.reddit.com{path}": login for path in (PATH, "/comments/abc.json", "/r/example/")},
    }
    return web


@pytest.mark.parametrize("host", ["www.", "old.", ""])
def test_a_refused_api_falls_back_to_the_feed(anonymous, host):
    anonymous.pages[f"www.reddit.com{PATH}.rss"] = feed()
    page = anonymous.get(f"https://{host}reddit.com{PATH}")
    assert page.markdown == (
        "# Queues & stacks\n\n**user1** · 2023-11-14\n\nWhich?\n\n"
        "## Comments\n\n- **user3** · 2023-11-14\n\n  Text of 3.\n"
    )
    assert page.source == URL
    assert "does not nest replies" in page.warnings[0]


def test_the_feed_gives_the_subject_of_a_link_post(anonymous):
    anonymous.pages["www.reddit.com/comments/abc/.rss"] = feed("https://blog.example/a")
    assert "<https://blog.example/a>" in anonymous.get("https://redd.it/abc").markdown


@pytest.mark.parametrize(
    "url", [URL, f"https://old.reddit.com{PATH}", "https://old.reddit.com/r/example/"]
)
def test_a_login_page_is_an_error_that_asks_for_cookies(anonymous, url):
    with pytest.raises(Interstitial, match=r"only after a login.*--cookie-file"):
        anonymous.get(url)


def test_a_missing_post_is_not_blamed_on_the_login(web):
    with pytest.raises(HttpError, match="404"):
        web.get(URL)


@pytest.mark.parametrize("url", [f"https://reddit.com{PATH}", "https://redd.it/abc"])
def test_a_cookie_file_serves_a_link_without_www(web, url, tmp_path):
    (tmp_path / "cookies.txt").write_text(".reddit.com\tTRUE\t/\tTRUE\t0\treddit_session\t1\n")
    web.pages[LISTING] = [post(), listing()]
    web.get(url, fetch={"cookie_file": tmp_path / "cookies.txt"})
    assert web.requests[0].headers["Cookie"] == "reddit_session=1"
