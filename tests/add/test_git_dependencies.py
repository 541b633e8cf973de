"""A dependency that the project takes from a repository, at the commit that it has locked."""

import json

import pytest

from pulpie_cli import Added, NotAdded, add, sync
from pulpie_cli.sources.packages.locks.commits import parse_locked_commit
from pulpie_cli.sources.packages.model import LockedCommit
from tests.add.test_packages import CODE, MANUAL, check

COMMIT = "8af342ebaaee9f42517490258ed27a5bc7a779f8"
GITHUB, OWN = "https://github.com/a/b", "https://example.com/a/b.git"
LOCATIONS = {
    f"{OWN}?subdirectory=libs%2Fb&rev={'0' * 40}#{COMMIT}": (OWN, "libs/b"),
    f"git+https://me:secret@example.com/a/b.git@{COMMIT}#egg=b&subdirectory=b": (OWN, "b"),
    f"git+ssh://git@example.com/a/b.git@{COMMIT}": (OWN, ""),
    f"git+ssh://git@github.com/a/b.git#{COMMIT}&path:/packages/b": (GITHUB, "packages/b"),
    f"github:a/b#{COMMIT}": (GITHUB, ""),
    f"https://github.com/a/b.git#commit={COMMIT}": (GITHUB, ""),
    f"https://codeload.github.com/a/b/tar.gz/{COMMIT}": (GITHUB, ""),
    f"git+{OWN}@main": None,
    f"git+https://{COMMIT}@example.com/a/b.git": None,
    f"git+file:///srv/b.git@{COMMIT}": None,
    f"hg+https://example.com/b@{COMMIT}": None,
}


@pytest.mark.parametrize("location", LOCATIONS)
def test_each_tools_spelling_gives_the_repository_and_commit(location):
    expected = LOCATIONS[location]
    assert parse_locked_commit(location) == (
        expected and LockedCommit(expected[0], COMMIT, expected[1])
    )


def test_its_manual_follows_the_locked_commit(project, pypi, git_server, site):
    url = git_server.url("widget.git")
    first = git_server.commit("widget.git", MANUAL)
    second = git_server.commit("widget.git", MANUAL | {"docs/new.md": "# New\n\nIt is here.\n"})
    project.write({"requirements.txt": f"widget @ git+{url}@{first}\n"})
    (result,) = add()
    assert (result.version, result.match, result.origin) == (first, "exact", f"git+{url}#docs")
    site.requests.clear()
    assert not check()
    project.write({"requirements.txt": f"widget @ git+{url}@{second}\n"})
    assert check()
    assert site.requests == pypi.requests == []
    assert sync().summary[0].counts == {"added": 1, "unchanged": 3}


def test_a_folder_with_no_manual_gets_its_readme_and_api_reference(project, pypi, git_server):
    files = MANUAL | {f"libs/gadget/{path}": text for path, text in CODE.items()}
    commit = git_server.commit("all.git", files)
    location = f"git+{git_server.url('all.git')}@{commit}#subdirectory=libs/gadget"
    project.write({"requirements.txt": f"gadget @ {location}\n"})
    list(add())
    assert project.pages("gadget").keys() == {"readme.md", "api/gadget.md"}


def test_the_registry_is_not_asked_about_an_npm_one(project, npm_registry, git_server):
    files = {"README.md": "# left\n\nText.\n", "package.json": '{"name": "left"}', "index.js": ""}
    spec, commit = f"git+{git_server.url('left.git')}", git_server.commit("left.git", files)
    locked = {"node_modules/left": {"version": "1.0.0", "resolved": f"{spec}#{commit}"}}
    project.write(
        {
            "package.json": json.dumps({"dependencies": {"left": spec}}),
            "package-lock.json": json.dumps({"packages": locked}),
        }
    )
    assert next(add()).version == commit
    assert npm_registry.requests == []


def test_the_global_library_never_takes_the_indexs_package_of_that_name(project, pypi, git_server):
    url, commit = git_server.url("widget.git"), git_server.commit("widget.git", MANUAL)
    for name in ("widget", "gadget"):
        pypi.publish(name, "9.0.0")
    project.write({"requirements.txt": f"gadget @ git+{url}@main\nwidget @ git+{url}@{commit}\n"})
    gadget, widget = add(is_global=True)
    assert (type(gadget), type(widget)) == (NotAdded, Added)
    assert (widget.version, pypi.requests) == (commit, [])
