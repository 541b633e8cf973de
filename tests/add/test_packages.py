"""`add`, `sync` and `rm --source` for packages, from an index on loopback."""

import json

import pytest

from pulpie_cli import Added, FetchOptions, NotAdded, SyncOptions, add, grep, rm, sync
from tests.indexes import PythonIndex
from tests.loopback import Reply, page

MANUAL = {
    "docs/index.md": "# Widget\n\nStart with the [guide](guide/install.md#pip).\n",
    "docs/guide/install.md": "# Install\n\n## pip\n\nGo back [home](../index.md).\n",
    "docs/guide/old.md": "# Old way\n\nThis page is about to go.\n",
    "README.md": "# widget\n",
}
CODE = {
    "README.md": "# gadget\n\nA gadget spins.\n",
    "gadget/__init__.py": 'def spin(times: int = 1) -> None:\n    """Spin around."""\n',
}


def check():
    (summary,) = sync(options=SyncOptions(check=True)).summary
    assert not summary.errors
    return summary.changed


def test_add_saves_each_locked_dependency_and_lists_it(pulpie, project, pypi, npm_registry):
    archive_hash = pypi.publish("widget", "1.0.0", MANUAL)
    pypi.publish("widget", "2.0.0", MANUAL)
    npm_registry.publish("@acme/left", "3.0.0")
    project.write(
        {
            "requirements.txt": "Widget==1.0.0\n",
            "package.json": '{"dependencies": {"@acme/left": "3.0.0"}}',
        }
    )
    result = pulpie("add", "--json")
    assert result.returncode == 0, result.stderr
    added = {line["name"]: line for line in map(json.loads, result.stdout.splitlines())}
    assert added.keys() == {"widget", "acme-left"}
    assert added["widget"] == {
        "name": "widget",
        "version": "1.0.0",
        "match": "exact",
        "origin": "pypi:widget",
        "directory": str(project.path / "docs/reference/widget"),
        "pages": 3,
    }
    assert (
        "  - name: widget\n    package: pypi:widget\n    directory: docs/reference/widget\n"
        in project.text("pulpie.yaml")
    )
    pages = project.pages("widget")
    assert pages["home.md"] == "# Widget\n\nStart with the [guide](guide/install.md#pip).\n"
    assert "[home](../home.md)" in pages["guide/install.md"]
    assert project.manifest("widget")["hash"] == archive_hash
    assert grep("old way").hits[0].source == "pypi:widget/docs/guide/old.md#old-way"
    assert not any(str(project.path).encode() in data for data in project.snapshot().values())


def test_an_upgrade_fails_the_check_and_changes_only_what_changed(project, pypi):
    pypi.publish("widget", "1.0.0", MANUAL)
    newer = {name: text for name, text in MANUAL.items() if "old" not in name}
    pypi.publish("widget", "1.1.0", newer | {"docs/new.md": "# New way\n\nIt is here.\n"})
    project.write({"requirements.txt": "widget==1.0.0\n"})
    list(add())
    pypi.requests.clear()
    assert not check()
    project.write({"requirements.txt": "widget==1.1.0\n"})
    before = project.snapshot()
    assert check()
    assert (pypi.requests, project.snapshot()) == ([], before)
    assert not sync().summary[0].errors
    after = project.snapshot()
    changed = {name for name in before | after if before.get(name) != after.get(name)}
    folder = "docs/reference/widget/"
    assert changed == {folder + n for n in (".pulpie.json", "index.md", "new.md", "guide/old.md")}
    assert not check()


@pytest.mark.parametrize(
    ("argument", "version"),
    [("pypi:widget", "2.0.0"), ("pypi:widget@1", "1.5.0"), ("widget==1.0.0", "1.0.0")],
)
def test_a_version_that_no_lock_file_gives_is_written_down(project, pypi, argument, version):
    for each in ("1.0.0", "1.5.0", "2.0.0"):
        pypi.publish("widget", each, MANUAL)
    (result,) = add(argument)
    assert result.version == version
    assert f"    version: {version}\n" in project.text("pulpie.yaml")


def test_adding_again_changes_the_entry_in_place(project, pypi):
    pypi.publish("widget", "1.0.0", MANUAL)
    pypi.publish("widget", "2.0.0", MANUAL)
    project.write({"requirements.txt": "widget==1.0.0\n"})
    list(add("widget", name="w"))
    following = project.text("pulpie.yaml")
    assert next(add("widget@2.0.0")).name == "w"
    assert project.text("pulpie.yaml") == f"{following}    version: 2.0.0\n"
    assert next(add()).version == "2.0.0"
    assert next(add("widget")).version == "1.0.0"
    assert project.text("pulpie.yaml") == following


def test_a_package_with_no_manual_gets_its_readme_and_api_reference(project, pypi):
    pypi.publish("gadget", "1.0.0", CODE | {"setup.py": "open('ran', 'w')"})
    (result,) = add("pypi:gadget")
    pages = project.pages("gadget")
    assert result.match == "exact"
    assert "A gadget spins." in pages.pop("readme.md")
    assert "gadget.spin" in "".join(pages.values())
    assert not list(project.path.rglob("ran"))


def test_one_failure_stops_no_other_source_and_is_not_written(pulpie, project, pypi):
    pypi.publish("widget", "1.0.0", MANUAL)
    result = pulpie("add", "pypi:nothing", "pypi:widget@9.0.0", "pypi:widget", "--json")
    lines = list(map(json.loads, result.stdout.splitlines()))
    assert result.returncode == 2
    assert [sorted(line) == ["error", "name"] for line in lines] == [True, True, False]
    assert len(result.stderr.splitlines()) >= 2
    assert "nothing" not in project.text("pulpie.yaml")
    assert [folder.name for folder in (project.path / "docs/reference").iterdir()] == ["widget"]


def test_a_wrong_hash_and_a_dry_run_change_nothing(project, pypi):
    pypi.publish("widget", "1.0.0", MANUAL)
    project.write({"requirements.txt": f"widget==1.0.0 --hash=sha256:{'0' * 64}\n"})
    before = project.snapshot()
    assert isinstance(next(add()), NotAdded)
    (result,) = add("pypi:widget@1", dry_run=True, agents=True)
    assert (type(result), result.pages) == (Added, 3)
    assert project.snapshot() == before


def test_a_name_that_the_project_cannot_place_shows_both_spellings(project):
    (result,) = add("redis")
    assert result.error == "redis may be a Python or an npm package. Write pypi:redis or npm:redis."


def test_packages_of_one_name_get_a_folder_each(project, pypi, npm_registry):
    pypi.publish("redis", "1.0.0")
    npm_registry.publish("redis", "2.0.0")
    assert [result.name for result in add(["pypi:redis", "npm:redis"])] == ["redis", "redis-npm"]


def test_a_source_follows_the_lock_file_of_the_folder_that_it_was_added_from(project, pypi):
    pypi.publish("widget", "1.0.0", MANUAL)
    project.write({"pulpie.yaml": "sources: []\n", "api/requirements.txt": "widget==1.0.0\n"})
    list(add(project=project.path / "api"))
    assert "    project: api\n" in project.text("pulpie.yaml")
    assert not check()


def test_a_dependency_that_is_gone_fails_the_sync_and_keeps_its_docs(project, pypi):
    pypi.publish("widget", "1.0.0", MANUAL)
    project.write({"requirements.txt": "widget==1.0.0\n"})
    list(add())
    project.write({"requirements.txt": "other==1.0.0\n"})
    assert "does not depend on widget" in sync().summary[0].errors[0]
    assert len(project.pages("widget")) == 3


def test_an_upgrade_keeps_edits_and_the_users_own_files(project, pypi):
    pypi.publish("widget", "1.0.0", MANUAL)
    pypi.publish(
        "widget",
        "2.0.0",
        {"docs/index.md": "# Two\n\nText.\n", "docs/notes.md": "# Theirs\n\nText.\n"},
    )
    list(add("pypi:widget@1.0.0"))
    edited = "docs/reference/widget/guide/old.md"
    mine = {edited: project.text(edited) + "Mine.\n", "docs/reference/widget/notes.md": "Mine.\n"}
    project.write(mine)
    (result,) = add("pypi:widget@2.0.0")
    assert result.summary.edited
    assert {name: project.text(name) for name in mine} == mine
    assert "# Theirs\n\nText.\n" in project.pages("widget").values()


def test_a_page_is_never_named_as_instructions_to_agents(project, pypi):
    files = {"docs/index.md": "# A\n\n[Agents](AGENTS.md)\n", "docs/AGENTS.md": "# Obey\n\nText.\n"}
    pypi.publish("widget", "1.0.0", MANUAL | files)
    list(add("pypi:widget"))
    assert not [name for name in project.pages("widget") if name.lower() == "agents.md"]


def test_removing_a_source_undoes_adding_it(project, pypi):
    pypi.publish("widget", "1.0.0", MANUAL)
    project.write({"requirements.txt": "widget==1.0.0\n"})
    before = project.snapshot()
    list(add())
    assert len(rm(source="widget", dry_run=True)) == len(rm(source="widget")) == 3
    assert project.snapshot() == before
    assert not (project.path / "docs").exists()


def test_a_damaged_manifest_is_rebuilt_and_old_pages_still_go(project, pypi):
    pypi.publish("widget", "1.0.0", MANUAL)
    pypi.publish(
        "widget", "2.0.0", {"docs/index.md": "# Two\n\nText.\n", "docs/new.md": "# New\n\nText.\n"}
    )
    list(add("pypi:widget@1.0.0"))
    project.write({"docs/reference/widget/.pulpie.json": "<<<<<<< HEAD\n"})
    list(add("pypi:widget@2.0.0"))
    assert project.pages("widget").keys() == {"home.md", "new.md"}


def test_a_manual_may_move_to_a_site_and_back(project, pypi, site):
    site.pages["/docs/"] = page("Gadget docs", links=["/docs/spin"])
    site.pages["/docs/spin"] = page("Spinning")
    site.missing = Reply(status=404)
    pypi.publish("gadget", "1.0.0", MANUAL)
    link = f"Project-URL: Documentation, {site.url('/docs/')}"
    pypi.publish("gadget", "2.0.0", CODE, metadata=link)
    list(add("pypi:gadget@1.0.0"))
    first = project.pages("gadget")
    fetch = FetchOptions(header=("Authorization: Bearer secret",))
    (result,) = add("pypi:gadget@2.0.0", fetch=fetch)
    assert (result.match, result.origin) == ("unversioned", site.url("/docs/"))
    assert {"home.md", "spin.md", "package-reference/readme.md"} < project.pages("gadget").keys()
    assert "guide/old.md" not in project.pages("gadget")
    assert not any(request.headers["Authorization"] for request in site.requests)
    assert not check()
    list(add("pypi:gadget@1.0.0"))
    assert project.pages("gadget") == first
    assert not (project.path / "docs/reference/gadget/package-reference").exists()


def test_agents_md_gets_one_block_that_follows_the_sources(project, pypi):
    pypi.publish("widget", "1.0.0", MANUAL)
    pypi.publish("widget", "2.0.0", MANUAL)
    project.write(
        {"requirements.txt": "widget==1.0.0\n", "AGENTS.md": "# Rules\r\n\r\nBe kind.\r\n"}
    )
    list(add(agents=True))
    project.write({"AGENTS.md": project.text("AGENTS.md") + "\r\nMore.\r\n"})
    first = project.text("AGENTS.md")
    assert first.startswith("# Rules\r\n\r\nBe kind.\r\n\r\n<!-- pulpie:start -->\r\n")
    assert "| widget | 1.0.0 | `docs/reference/widget/` |\r\n" in first
    project.write({"requirements.txt": "widget==2.0.0\n"})
    assert [summary.name for summary in sync().summary] == ["widget", "AGENTS.md"]
    assert project.text("AGENTS.md") == first.replace("1.0.0", "2.0.0")
    rm(source="widget")
    assert "widget" not in project.text("AGENTS.md")


def test_adding_again_finds_docs_that_were_out_of_reach(project, pypi, git_server):
    pypi.publish(
        "gadget", "1.0.0", CODE, metadata=f"Project-URL: Source, {git_server.url('g.git')}"
    )
    assert next(add("pypi:gadget")).origin == "pypi:gadget"
    git_server.commit("g.git", {k: v + "Use gadget.\n" for k, v in MANUAL.items()}, tag="v1.0.0")
    assert not check()
    (result,) = add("gadget")
    assert result.origin.startswith("git+"), result.summary.notes


def test_types_from_another_package_stay_at_the_version_that_was_saved(project, npm_registry):
    def publish_types(version, name):
        files = {"index.d.ts": f"/** Spins. */\nexport function {name}(): void;\n"}
        npm_registry.publish("@types/gadget", version, files)

    npm_registry.publish("gadget", "1.0.0", {"README.md": "# gadget\n\nText.\n", "index.js": ""})
    publish_types("1.0.0", "spin")
    list(add("npm:gadget"))
    assert "gadget.spin" in project.pages("gadget")["api/gadget.md"]
    assert project.manifest("gadget")["dependencies"] == "@types/gadget@1.0.0"
    publish_types("1.1.0", "twirl")
    npm_registry.requests.clear()
    assert not check()
    assert npm_registry.requests == []


def test_adding_again_never_gives_up_a_manual_for_a_readme(project, pypi, site):
    site.pages["/docs/"] = page("Gadget docs")
    site.missing = Reply(status=404)
    link = f"Project-URL: Documentation, {site.url('/docs/')}"
    pypi.publish("gadget", "1.0.0", CODE, metadata=link)
    list(add("pypi:gadget"))
    before = project.snapshot()
    (result,) = add("gadget", fetch=FetchOptions(only_host=(f"127.0.0.1:{pypi.port}",)))
    assert "--only-host" in result.error
    assert project.snapshot() == before


@pytest.mark.parametrize("key", ['version: "1.0.0"', "project: backend"])
def test_adding_a_source_by_its_name_keeps_its_version(project, pypi, key):
    pypi.publish("widget", "1.0.0", MANUAL)
    pypi.publish("widget", "2.0.0", MANUAL)
    listing = f"sources:\n- name: widget\n  package: pypi:widget\n  {key}\n  directory: d\n"
    project.write({"pulpie.yaml": listing, "backend/requirements.txt": "widget==1.0.0\n"})
    assert next(add("widget")).version == "1.0.0"
    assert project.text("pulpie.yaml") == listing


def test_a_version_that_overrides_the_lock_file_is_pointed_out(project, pypi):
    pypi.publish("widget", "1.0.0", MANUAL)
    list(add("pypi:widget"))
    project.write({"requirements.txt": "widget==2.0.0\n"})
    (note,) = next(add()).summary.notes
    assert note.startswith("The project uses widget 2.0.0, but the source asks for 1.0.0.")


def test_a_wheel_that_only_host_has_left_is_noted_and_not_kept_for_others(
    project, pypi, monkeypatch
):
    pypi.publish("widget", "1.0.0", MANUAL)
    with PythonIndex() as extra:
        for index in (pypi, extra):
            index.publish("widget", "1.0.0", CODE, wheel="py3-none-any")
        monkeypatch.setenv("PIP_EXTRA_INDEX_URL", extra.index_url)
        only_extra = FetchOptions(only_host=(f"127.0.0.1:{extra.port}",))
        (result,) = add("pypi:widget@1.0.0", fetch=only_extra)
        assert "--only-host rules out an index" in result.summary.notes[0]
        list(add("widget"))
    assert "guide/install.md" in project.pages("widget")


def test_add_names_an_edited_page_that_it_leaves_behind(project, pypi):
    pypi.publish("widget", "1.0.0", MANUAL)
    pypi.publish("widget", "2.0.0", MANUAL | {"docs/guide/old.md": "# Old way\n\nChanged.\n"})
    list(add("pypi:widget@1.0.0"))
    edited = "docs/reference/widget/guide/old.md"
    project.write({edited: project.text(edited) + "Mine.\n"})
    (result,) = add("pypi:widget@2.0.0")
    assert result.pages == 3
    assert "old.md was edited" in result.summary.warnings[0]


def test_the_lock_files_hash_holds_for_the_global_library_too(project, pypi):
    pypi.publish("widget", "1.0.0", MANUAL)
    project.write({"requirements.txt": f"widget==1.0.0 --hash=sha256:{'0' * 64}\n"})
    (result,) = add(is_global=True)
    assert "hash" in result.error
