"""A Python manual's stubs are filled from the dependencies that its release declares."""

import pytest

from pulpie_cli import FetchOptions, NotAdded, SyncOptions, add, sync
from tests.loopback import Reply

REQUIRES = "Requires-Dist: Gear>=1,<3\nRequires-Dist: unused"
CODE = {
    "widget/__init__.py": "import unused\nfrom gear import Base, Cog\nclass Request(Base):\n"
    '    """A request."""\n',
}
SPHINX = {
    "docs/conf.py": "",
    "docs/index.rst": "Widget\n======\n\n.. automodule:: widget\n   :members:\n"
    "   :inherited-members:\n\n.. autoclass:: widget.Cog\n",
    "docs/guide.rst": "Guide\n=====\n\nText.\n",
}
MKDOCS = {
    "mkdocs.yml": "site_name: Widget\n",
    "docs/index.md": "# Widget\n\n::: widget.Request\n    options:\n"
    "      inherited_members: true\n      preload_modules: [gear]\n\n::: widget.Cog\n",
    "docs/guide.md": "# Guide\n\nText.\n",
}


def publish_gear(pypi, *versions):
    for version in versions:
        code = f'class Cog: "A cog."\nclass Base:\n    def args(self): "Of {version}."\n'
        pypi.publish("gear", version, {"gear/__init__.py": code, "setup.py": "open('ran', 'w')"})


def is_unchanged_offline(pypi):
    pypi.requests.clear()
    (summary,) = sync(options=SyncOptions(check=True)).summary
    return not (summary.errors or summary.changed or pypi.requests)


@pytest.mark.parametrize("manual", [SPHINX, MKDOCS], ids=["sphinx", "mkdocs"])
def test_the_newest_that_fits_is_read_and_then_kept(project, pypi, manual):
    pypi.publish("widget", "1.0.0", CODE | manual, metadata=REQUIRES)
    pypi.publish("unused", "1.0.0")
    publish_gear(pypi, "1.0.0", "2.0.0", "3.0.0")
    (result,) = add("pypi:widget")
    home = project.pages("widget")["home.md"]
    assert all(text in home for text in ("widget.Request.args", "Of 2.0.0.", "A cog."))
    assert project.manifest("widget")["dependencies"] == "gear@2.0.0"
    assert result.summary.provenance.dependencies == "gear@2.0.0"
    assert not [path for path in pypi.paths if "unused" in path]
    assert not list(project.path.rglob("ran"))
    publish_gear(pypi, "2.1.0")
    assert is_unchanged_offline(pypi)


def test_the_locked_version_wins_and_is_followed(project, pypi):
    pypi.publish("widget", "1.0.0", CODE | SPHINX, metadata=REQUIRES)
    publish_gear(pypi, "1.0.0", "1.5.0", "2.0.0")
    project.write({"requirements.txt": "widget==1.0.0\ngear==1.0.0\n"})
    list(add("widget"))
    assert "Of 1.0.0." in project.pages("widget")["home.md"]
    project.write({"requirements.txt": "widget==1.0.0\ngear==1.5.0\n"})
    assert sync().summary[0].changed
    assert "Of 1.5.0." in project.pages("widget")["home.md"]
    assert is_unchanged_offline(pypi)


@pytest.mark.parametrize("lock", ["", "gear==1.0.0\n"])
def test_one_that_the_index_lacks_is_left_out_until_it_is_added_again(project, pypi, lock):
    pypi.publish("widget", "1.0.0", CODE | SPHINX, metadata=REQUIRES)
    project.write({"requirements.txt": f"widget==1.0.0\n{lock}"})
    (result,) = add("widget")
    (note,) = result.summary.notes
    assert note.startswith("widget: what it takes from gear is left out. There is no")
    assert "dependencies" not in project.manifest("widget")
    publish_gear(pypi, "1.0.0")
    assert is_unchanged_offline(pypi)
    list(add("widget"))
    assert "Of 1.0.0." in project.pages("widget")["home.md"]


def test_a_passing_failure_is_an_error_and_changes_nothing(project, pypi):
    pypi.publish("widget", "1.0.0", CODE | SPHINX, metadata=REQUIRES)
    pypi.serve("/simple/gear/", lambda _: Reply(status=503))
    before = project.snapshot()
    (result,) = add("pypi:widget", fetch=FetchOptions(retries=0))
    assert isinstance(result, NotAdded) and "Cannot get gear" in result.error
    assert project.snapshot() == before


def test_one_that_the_guard_rules_out_is_left_out_with_a_note(project, pypi, site):
    pypi.publish("widget", "1.0.0", CODE | SPHINX, metadata=REQUIRES)
    archive = site.url("/gear-1.0.0.tar.gz").replace("127.0.0.1", "localhost")
    pypi.serve("/simple/gear/", lambda _: Reply(f'<a href="{archive}"></a>'))
    (result,) = add("pypi:widget", fetch=FetchOptions(only_host=("127.0.0.1",)))
    (note,) = result.summary.notes
    assert "gear is left out" in note and "--only-host" in note
    assert (result.match, site.paths) == ("exact", [])
