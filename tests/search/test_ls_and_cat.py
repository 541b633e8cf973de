"""Listing and reading saved pages."""

import pytest

from pulpie_cli.commands.cat import cat, cat_all, find_saved_page
from pulpie_cli.commands.ls import Listed, SiteSummary, ls, summarize_by_site
from pulpie_cli.core.errors import BadInput, LibraryError
from pulpie_cli.formats.window import Window

BODY = '# Queues\n\nIntro.\n\n<a id="Queue.join"></a>\n## Join\n\nWaits.\n\n## Put\n\nAdds.'


def test_ls_filters_by_words_and_site(write_page, folder):
    path = write_page("guide/cafe", "# Café hours")
    write_page("other", "# Other", site="example.org")
    source, fetched = "https://docs.example.com/guide/cafe.html", "2026-01-31T09:30:00Z"
    expected = [Listed(path, "Café hours", source, fetched, "docs.example.com")]
    assert (
        ls("HOURS guide", directory=folder) == ls(directory=folder, site="example.com") == expected
    )
    assert [page.title for page in ls(directory=folder)] == ["Café hours", "Other"]


TITLE_CASES = {
    "a long page": b"---\ntitle: Caf\xc3\xa9\n---\n" + b"\xc3\xa9" * 5000,
    "long frontmatter": b"---\ntitle: Caf\xc3\xa9\n" + b"# x\n" * 5000 + b"---\n",
    "a heading": b"---\na: b\n---\n" + b"x\n\n" * 500 + b"# Caf\xc3\xa9\n",
    "from Windows": "---\r\ntitle: Café\r\n---\r\n".encode("utf-8-sig"),
    "UTF-16": "---\ntitle: Café\n---\n".encode("utf-16"),
}


@pytest.mark.parametrize("case", TITLE_CASES)
def test_ls_reads_as_far_as_the_title(case, folder):
    (folder / "a.md").write_bytes(TITLE_CASES[case])
    assert [page.title for page in ls(directory=folder)] == ["Café"]


CLOSERS = {
    "```py\ncode": "\n```\n",
    "~~~~\ncode\n~~~": "\n~~~~\n",
    "```": "\n```\n",
    "<!-- a\n\nb": "\n-->\n",
    "<PRE>\n\na": "\n</pre>\n",
    "```\n```": "\n",
    "```\ncode\n\n```": "\n",
    "- ```\n  code": "\n",
    "<!-- a -->": "\n",
    "<div>": "\n",
}


@pytest.mark.parametrize("ending", CLOSERS)
def test_an_open_block_is_closed_before_the_next_page(ending, folder):
    (folder / "a.md").write_text(f"# A\n\n{ending}")
    (page,) = cat_all(directory=folder)
    assert page.markdown == f"# A\n\n{ending}{CLOSERS[ending]}"


def test_summary_by_site(write_page, folder):
    write_page("a", "# A", fetched="2026-03-01T00:00:00Z")
    write_page("b", "# B", fetched="2026-01-01T00:00:00Z")
    (folder / "mine.md").write_text("Notes.")
    assert summarize_by_site(ls(directory=folder)) == [
        SiteSummary("", 1, "", ""),
        SiteSummary("docs.example.com", 2, "2026-01-01T00:00:00Z", "2026-03-01T00:00:00Z"),
    ]


def test_a_missing_folder_is_an_error(folder):
    with pytest.raises(BadInput, match="nowhere is not a folder"):
        ls(directory=folder / "nowhere")
    with pytest.raises(BadInput, match="is not a folder"):
        ls(directory="~no-such-user")


@pytest.mark.parametrize(
    "name",
    [
        "lib/queue.md",
        "lib/queue",
        "https://docs.example.com/lib/queue.html",
        "http://www.docs.example.com/lib/queue/",
        "docs.example.com/lib/queue",
    ],
)
def test_cat_finds_a_page_by_path_or_url(name, write_page, folder):
    write_page("lib/other", "# Other")
    path = write_page("lib/queue", BODY)
    reading = cat(name, directory=folder)
    assert (reading.path, reading.markdown) == (path, BODY + "\n")


def test_cat_takes_the_source_of_a_hit(write_page, folder):
    write_page("queue", BODY)
    reading = cat("https://docs.example.com/queue.html#Queue.join", directory=folder)
    assert reading.markdown == '<a id="Queue.join"></a>\n## Join\n\nWaits.\n'


def test_cat_resumes_from_an_offset(write_page):
    path = write_page("queue", BODY)
    first = cat(path, window=Window(max_chars=30))
    assert (
        first.markdown + cat(path, window=Window(offset=first.next_offset)).markdown == BODY + "\n"
    )


def test_cat_can_be_confined_to_the_library_and_to_saved_pages(write_page, folder, tmp_path):
    private = tmp_path / "private.md"
    private.write_text("Secret.")
    assert cat(private).markdown == "Secret."
    assert find_saved_page(write_page("queue", BODY), None, anywhere=False)[0].title == "Queues"
    for name in (private, "../private.md"):
        with pytest.raises(LibraryError, match="No saved page"):
            find_saved_page(name, folder, anywhere=False)


@pytest.mark.parametrize("name", ["notes.txt", "https://docs.example.com/gone", "x" * 999, "a\0b"])
def test_cat_reads_only_markdown_that_is_there(name, folder):
    (folder / "notes.txt").write_text("Text.")
    with pytest.raises(LibraryError, match=r"No saved page.*pulpie ls"):
        cat(name, directory=folder)
