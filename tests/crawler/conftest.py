import pytest


@pytest.fixture
def out(tmp_path):
    """The folder to crawl into, not yet made."""
    return tmp_path / "out"


@pytest.fixture(autouse=True)
def _whole_main(home):
    """What a page's content is should not hang on a trained model here."""
    (home / "recipes").mkdir()
    (home / "recipes" / "test.yaml").write_text("hosts: 127.0.0.1\ncontent: main\n")
