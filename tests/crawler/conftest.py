import pytest


@pytest.fixture
def out(tmp_path):
    """Return the folder to crawl into, which does not exist yet."""
    return tmp_path / "out"


@pytest.fixture(autouse=True)
def _main_element_recipe(home):
    """Keep all of <main>, so that these tests do not depend on the trained engine."""
    (home / "recipes").mkdir()
    (home / "recipes" / "test.yaml").write_text("hosts: 127.0.0.1\ncontent: main\n")
