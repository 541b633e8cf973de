import pytest

from pulpie_cli import Content, save
from pulpie_cli.sources import sites
from tests.loopback import Reply, redirect

BLOB, RAW = "https://github.com/org/tool/blob", "raw.githubusercontent.com/org/tool"
GIST = "0123456789abcdef0123456789abcdef"


def raw(text):
    return Reply(text, content_type="text/plain; charset=utf-8")


@pytest.mark.parametrize("ending", ["", "?plain=1", "#L3-L5", "?raw=true"])
def test_markdown_file_passes_through_even_from_a_ref_with_slashes(web, ending):
    text = "Tool\n====\n\nSee [the guide](docs/guide.md).\n"
    web.pages[f"{RAW}/fix/slow/README.md"] = raw(text)
    page = web.get(f"{BLOB}/fix/slow/README.md{ending}")
    assert (page.markdown, page.source) == (text, f"{BLOB}/fix/slow/README.md")


def test_saved_file_links_to_blob_urls_and_raw_images():
    readme = Content(b"[Guide](a.md) ![Logo](a.png)\n", "text/markdown")
    text = save(readme, url=f"{BLOB}/main/README.md").path.read_text()
    raw_image = "https://github.com/org/tool/raw/main/a.png"
    assert text.endswith(f"[Guide]({BLOB}/main/a.md) ![Logo]({raw_image})\n")


@pytest.mark.parametrize(("name", "language"), [("a.py", "python"), ("index.html", "html")])
def test_source_file_becomes_a_code_block(web, name, language):
    web.pages[f"{RAW}/main/{name}"] = raw("<html>x = 1\n")
    assert f"```{language}\n<html>x = 1\n```" in web.get(f"{BLOB}/main/{name}").markdown


@pytest.mark.parametrize(
    "first", [Reply(status=404), raw("version https://git-lfs.github.com/spec/v1\noid sha256:0\n")]
)
def test_private_and_lfs_files_are_fetched_through_github_com(web, first):
    web.pages[f"{RAW}/main/a.md"] = first
    web.pages["github.com/org/tool/raw/main/a.md"] = redirect(f"https://{RAW}/signed")
    web.pages[f"{RAW}/signed"] = raw("# Secret\n")
    assert web.get(f"{BLOB}/main/a.md", fetch={"cookie": "session=1"}).markdown == "# Secret\n"
    assert [request.headers["Cookie"] for request in web.requests] == [None, "session=1", None]


def test_path_without_a_raw_file_falls_back_to_its_page(web):
    web.pages["github.com/org/tool/blob/main/docs"] = "<h1>docs</h1><p>A folder of guides.</p>"
    page = web.get(f"{BLOB}/main/docs")
    assert "A folder of guides." in page.markdown
    assert "answered 404" in page.warnings[0]


def test_gist_includes_each_file_in_full(web):
    whole = "gist.githubusercontent.com/user1/raw/a.py"
    web.pages[whole] = raw("x = 1\ny = '<b>'\n")
    web.pages[f"api.github.com/gists/{GIST}"] = {
        "description": "Two files",
        "owner": {"login": "user1"},
        "created_at": "2023-11-14T22:13:20Z",
        "files": {
            "a.py": {"language": "Python", "truncated": True, "raw_url": f"https://{whole}"},
            "b.md": {"language": "Markdown", "content": "# Use\n\nRun *it*."},
        },
    }
    assert web.get(f"https://gist.github.com/user1/{GIST}").markdown == (
        "# Two files\n\n**user1** · 2023-11-14\n\n## a.py\n\n```python\nx = 1\ny = '<b>'\n```\n\n"
        "## b.md\n\n### Use\n\nRun *it*.\n"
    )


def test_deep_list_does_not_truncate_a_gist(web):
    deep = "".join(f"{'  ' * level}- Item\n" for level in range(15))
    file = {"language": "Markdown", "content": f"{deep}\nThe end."}
    web.pages[f"api.github.com/gists/{GIST}"] = {"files": {"a.md": file}}
    markdown = web.get(f"https://gist.github.com/{GIST}").markdown
    assert (markdown.count("Item"), markdown.endswith("The end.\n")) == (15, True)


OTHER_URLS = """https://github.com/org/tool https://github.com/org/tool/tree/main/docs
https://github.com.example/org/tool/blob/main/a.py https://github.com:8443/org/tool/blob/main/a.py
https://blog.example/?to=https://github.com/org/tool/blob/main/a.py https://gist.github.com/user1
https://news.ycombinator.com/newest https://news.ycombinator.com/user?id=1
https://www.reddit.com/r/example/ https://www.reddit.com/r/example/comments/abc/queues.json
https://i.redd.it/abc https://notreddit.com/comments/abc https://www.youtube.com/@channel
https://www.youtube.com/playlist?list=PL012345678 https://www.youtube.com/embed/videoseries"""


@pytest.mark.parametrize("url", OTHER_URLS.split())
def test_other_urls_are_ordinary_pages(url):
    assert sites.loader_for_url(url) is None
