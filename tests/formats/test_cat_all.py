import json

import pytest

from tests.loopback import Reply, page


@pytest.mark.parametrize("where", [["-d", "docs"], []], ids=["folder", "library"])
def test_crawled_pages_come_in_crawl_order_with_absolute_links(where, site, pulpie):
    order = ["/docs/zebra", "/docs/deep/apple"]
    links = '<p>See <a href="../zebra#x1">stripes</a> and <img src="/docs/p.png" alt="this">.</p>'
    site.pages |= {
        "/docs/": page("Home", links=order),
        "/docs/zebra": page("Zebra", '<h2 id="x1">Stripes</h2><p>Go <a href="#x1">up</a>.</p>'),
        "/docs/deep/apple": page("Apple", links),
        "/docs/p.png": Reply(b"\x89PNG\r\n\x1a\n", content_type="image/png"),
    }
    assert pulpie("crawl", site.url("/docs/"), "--images", *where).returncode == 0
    assert "/docs/p.png" in site.paths
    text, docs = pulpie("cat", "--all", *where).stdout, site.url("/docs")
    assert [line for line in text.split("\n") if line and not line.startswith("This page")] == [
        *["# Home", f"Source: {docs}/"],
        *["# Zebra", f"Source: {docs}/zebra", "## Stripes", f"Go [up]({docs}/zebra#x1)."],
        *["# Apple", f"Source: {docs}/deep/apple"],
        f"See [stripes]({docs}/zebra#x1) and ![this]({docs}/p.png).",
    ]


def test_plain_folder_of_markdown_is_concatenated(tmp_path, pulpie):
    (tmp_path / "sub").mkdir()
    (tmp_path / "index.md").write_text("# Top\n\n[b](sub/b%20c.md)\n")
    (tmp_path / "a.md").write_text("---\ntitle: A*\n---\n\nNo heading.\n")
    (tmp_path / "sub/b c.md").write_text("# B\n\n[a](../a.md#x) `[a](../a.md)` ![p](p.png)\n")
    assert pulpie("cat", "--all", ".").stdout == (
        "# Top\n\n[b](sub/b%20c.md)\n\n"
        "# B\n\n[a](a.md#x) `[a](../a.md)` ![p](sub/p.png)\n\n"
        "# A*\n\nNo heading.\n"
    )
    lines = pulpie("cat", "--all", "-d", ".", "--json").stdout.splitlines()
    assert [json.loads(line)["title"] for line in lines] == ["Top", "B", "A*"]


@pytest.mark.parametrize(
    ("arguments", "cause"), [([], "There are no pages in"), (["--outline"], "whole folders")]
)
def test_empty_library_or_conflicting_flag_is_an_error(arguments, cause, pulpie):
    run = pulpie("cat", "--all", *arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert cause in run.stderr
