"""Compatibility with folders that the pulpie-mcp server wrote."""

import pytest

from pulpie_cli import cat, crawl, grep, ls, rm
from pulpie_cli.core.errors import Edited
from tests.loopback import page


def legacy_file(title, source, body):
    fields = f'title: "{title}"\nsource: "{source}"\nfetched: "2026-01-31T09:30:00+00:00"'
    return f"---\n{fields}\ngenerator: pulpie-mcp\n---\n\n{body}\n"


@pytest.fixture
def folder(site, tmp_path):
    files = {
        "docs-queues.md": ("Queues", site.url("/docs/queues"), "# Queues\n\n    queue.join()"),
        "index.md": ("Index of 127.0.0.1", site.url("/docs/"), "- [Queues](docs-queues.md)"),
    }
    (tmp_path / "old").mkdir()
    for name, parts in files.items():
        (tmp_path / "old" / name).write_text(legacy_file(*parts))
    return tmp_path / "old"


def test_a_legacy_folder_is_listed_searched_and_read(site, folder):
    assert [entry.title for entry in ls(directory=folder)] == ["Queues"]
    assert [hit.path.name for hit in grep("queues", directory=folder).hits] == ["docs-queues.md"]
    assert "queue.join()" in cat(site.url("/docs/queues"), directory=folder).markdown


def test_a_legacy_folder_is_migrated_by_removing_and_crawling(site, folder):
    site.pages |= {"/docs/": page("Home", links=["queues"]), "/docs/queues": page("Queues")}
    with pytest.raises(Edited, match="--force"):
        rm([str(folder)])
    rm([str(folder)], force=True)
    list(crawl(site.url("/docs/"), directory=folder))
    assert sorted(file.name for file in folder.glob("*.md")) == ["home.md", "index.md", "queues.md"]
