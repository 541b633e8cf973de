import pytest

from pulpie_cli.search.index import stamps


@pytest.fixture
def aged(monkeypatch):
    """Files count as old enough for their stamps to be trusted."""
    monkeypatch.setattr(stamps, "_TICK_SECONDS", 0)


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "docs"
    path.mkdir()
    return path.resolve()


@pytest.fixture
def put(folder):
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
