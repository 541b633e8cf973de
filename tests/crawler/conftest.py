import pytest


@pytest.fixture
def out(tmp_path):
    """The folder to crawl into, not yet made."""
    return tmp_path / "out"
