import pytest

from pulpie_cli.search.index import store


@pytest.fixture
def trusted_mtimes(monkeypatch):
    """Treat every file as old enough for its size and times to be trusted."""
    monkeypatch.setattr(store, "_MTIME_RESOLUTION_SECONDS", 0)


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "docs"
    path.mkdir()
    return path.resolve()


@pytest.fixture
def write_page(folder):
    """Write a page as pulpie saves it."""

    def write(name, body, *, site="docs.example.com", fetched="2026-01-31T09:30:00Z", into=folder):
        path = into / f"{name}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        title = body.partition("\n")[0].lstrip("# ")
        path.write_text(
            f'---\ntitle: "{title}"\nsource: "https://{site}/{name}.html"\n'
            f'fetched: "{fetched}"\ngenerator: pulpie\n---\n\n{body}\n',
            encoding="utf-8",
        )
        return path

    return write
