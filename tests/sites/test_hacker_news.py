import pytest

from pulpie_cli.core.errors import HttpError
from pulpie_cli.sources.sites import hacker_news
from tests.loopback import Reply

URL = "https://news.ycombinator.com/item?id=1"
INDEX = "hn.algolia.com/api/v1/items/1"
TIME = 1_700_000_000
STORY = {"title": "Queues &amp; stacks", "url": "https://blog.example/queues", "score": 12}
POST = """\
# Queues & stacks

<https://blog.example/queues>

**user1** · 2023-11-14 · 12 points
"""
THREAD = f"""{POST}
## Comments

- **user3** · 2023-11-14

  Ranked first.

  It has *two* paragraphs.

  - [deleted]
    - **user6** · 2023-11-14

      Still here.

- **user2** · 2023-11-14

  Ranked second.
"""


def item_url(id):
    return f"hacker-news.firebaseio.com/v0/item/{id}.json"


def add_item(web, id, **fields):
    web.pages[item_url(id)] = {"id": id, "by": f"user{id}", "time": TIME, **fields}


@pytest.fixture
def story(web):
    add_item(web, 1, **STORY, kids=[3, 2, 4, 7, 8], descendants=5)
    add_item(web, 2, parent=1, text="Ranked second.")
    add_item(web, 3, parent=1, text="Ranked first.<p>It has <i>two</i> paragraphs.", kids=[5])
    add_item(web, 4, parent=1, text="Spam.", dead=True)
    web.pages[item_url(5)] = {"id": 5, "parent": 3, "deleted": True, "kids": [6]}
    add_item(web, 6, parent=5, text="Still here.")
    web.pages[item_url(7)] = {"id": 7, "parent": 1, "deleted": True}
    web.pages[item_url(8)] = None


def row(id, indent, text):
    user = f'<a class="hnuser" href="user?id=user{id}">user{id}</a>' if text else ""
    body = f'<div class="commtext c00">{text}</div>' if text else "[flagged]"
    return f"""<tr class="athing comtr" id="{id}"><td><table><tr><td class="ind" {indent}></td>
      <td class="default"><span class="comhead">{user}
      <span class="age" title="2023-11-14T22:13:20 {TIME}"><a href="item?id={id}">1 hour ago</a>
      </span> | <a href="#2">next</a></span><div class="comment">{body}
      <div class="reply"><a href="reply?id={id}">reply</a></div></div>
      </td></tr></table></td></tr>"""


PAGE = f"""<html op="item"><title>Queues &amp; stacks | Hacker News</title><table id="hnmain">
<tr><td><a href="newest">new</a></td></tr><tr><td><table class="fatitem"><tr class="athing"><td>
<span class="titleline"><a href="https://blog.example/queues">Queues &amp; stacks</a></span></td>
</tr><tr><td class="subtext"><span class="score">12 points</span> by <a class="hnuser">user1</a>
<span class="age" title="2023-11-14T22:13:20">1 hour ago</span></td></tr></table>
<table class="comment-tree">{row(3, 'indent="0"', "Ranked first.<p>It has <i>two</i> paragraphs.")}
{row(5, 'indent="1"', "")}{row(6, '><img src="s.gif" width="80"', "Still here.")}
{row(2, 'indent="0"', "Ranked second.")}</table></td></tr></table>"""


def test_story_has_its_comments_in_rank_order(web, story):
    page = web.get(URL + "&p=2#3")
    assert (page.markdown, page.warnings, page.source) == (THREAD, (), URL)
    assert (page.metadata["author"], page.metadata["published"]) == ("user1", "2023-11-14")


def test_no_comments_takes_one_request(web, story):
    assert web.get(URL, no_comments=True).markdown == POST
    assert web.urls == [item_url(1)]


def test_long_thread_uses_the_search_index_and_fetches_what_it_lacks(web, story):
    def indexed(id, parent, text, *children):
        fields = {"author": text and f"user{id}", "created_at_i": TIME, "text": text}
        return {"id": id, "parent_id": parent, "children": children, **fields}

    add_item(web, 1, **STORY, kids=[3, 2], descendants=500)
    deleted = indexed(5, 3, None, indexed(6, 5, "<p>Still here.</p>"))
    web.pages[INDEX] = {"children": [indexed(3, 1, web.pages[item_url(3)]["text"], deleted)]}
    assert web.get(URL).markdown == THREAD
    assert web.urls == [item_url(1), INDEX, item_url(2)]
    web.pages[INDEX] = Reply(status=500)
    assert web.get(URL).markdown == THREAD


def test_poll_lists_its_options(web):
    add_item(web, 1, title="Poll: tabs?", text="Say why.", parts=[2, 3])
    add_item(web, 2, text="Tabs", score=1)
    add_item(web, 3, text="Spaces", score=7)
    assert web.get(URL).markdown.endswith("Say why.\n\n- Tabs (1 point)\n- Spaces (7 points)\n")


def test_comment_url_gives_that_comment_and_its_replies(web, story):
    page = web.get("https://news.ycombinator.com/item?id=3")
    assert page.title == "Comment by user3"
    assert "Still here." in page.markdown


def test_failed_request_keeps_the_other_comments_with_a_warning(web, story):
    web.pages[item_url(6)] = Reply(status=503)
    page = web.get(URL)
    assert "Ranked second." in page.markdown
    assert page.warnings == (
        f"Left out 1 comment or more of {URL}."
        f" https://{item_url(6)} answered 503 Service Unavailable.",
    )


def test_requests_are_limited_even_when_replies_form_a_cycle(web, story, monkeypatch):
    add_item(web, 6, parent=5, text="Still here.", kids=[3, 6])
    assert web.get(URL).markdown == THREAD
    monkeypatch.setattr(hacker_news, "_MAX_REQUESTS", 2)
    assert "Left out 4 comments" in web.get(URL).warnings[0]


@pytest.mark.parametrize("answer", [Reply(status=500), None, "<html>Maintenance", {"error": "no"}])
def test_api_failure_falls_back_to_the_page(web, answer):
    web.pages |= {item_url(1): answer, "news.ycombinator.com/item": PAGE}
    page = web.get(URL)
    assert page.markdown == THREAD
    assert page.warnings[0].endswith("Read the page's HTML instead.")


def test_page_error_is_raised_when_api_and_page_both_fail(web):
    with pytest.raises(HttpError, match=r"news\.ycombinator\.com/item\?id=1 answered 404"):
        web.get(URL)


def test_select_uses_the_page_and_not_the_api(web):
    web.pages["news.ycombinator.com/item"] = PAGE
    assert web.get(URL, select=".score").markdown.endswith("\n12 points\n")
    assert web.urls == ["news.ycombinator.com/item"]


def test_saved_page_is_converted_without_the_api(convert):
    assert convert(PAGE).markdown == THREAD
    assert convert(PAGE, no_comments=True).markdown == POST
    assert "Ranked first" not in convert(PAGE, drop='[id="3"]').markdown
