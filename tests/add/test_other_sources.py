"""`add` for repositories, sites, folders and archives, and the global library."""

import io
import re
import subprocess
import sys
import zipfile

import pytest

from pulpie_cli import BadInput, CrawlOptions, PulpieError, SyncOptions, add, crawl, rm, save, sync
from pulpie_cli.core import settings
from tests.loopback import Reply, page

DOCS = {"docs/index.md": "# Tool\n\nSee [use](use.md).\n", "docs/use.md": "# Use\n\nRun it.\n"}
TOPICS = ("queues", "threads", "sockets", "signals", "timers", "streams")


def html_manual():
    menu = "".join(f'<a href="{topic}.html">All about {topic}</a> ' for topic in TOPICS)

    def html(title):
        text = f"This page is about {title}, and says what only the page of {title} can say."
        return (
            f"<title>{title} - Acme</title><div id='top'>{menu}</div><div id='text'>"
            f"<h1>{title}</h1><p>{text} See <a href='timers.html#start'>timers</a>.</p>"
            f"<img src='img/{title}.png' alt='A chart'></div>"
            "<div id='end'>Acme makes this manual for you, and hopes that you like it.</div>"
        )

    return {f"{name}.html": html(name) for name in ("index", *TOPICS, "genindex")}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(f"manual-1.0/{name}", text)
    return buffer.getvalue()


def test_a_tag_is_exact_and_then_needs_no_network(project, git_server, site):
    commit = git_server.commit("tool.git", DOCS | {"README.md": "# Read me\n"}, tag="tool@1.0")
    (result,) = add(f"git+{git_server.url('tool.git')}@tool@1.0")
    assert (result.name, result.version, result.match) == ("tool", "tool@1.0", "exact")
    assert project.pages("tool").keys() == {"home.md", "use.md"}
    assert project.manifest("tool")["commit"] == commit
    site.requests.clear()
    assert not sync(options=SyncOptions(check=True)).summary[0].changed
    assert site.requests == []


def test_a_branch_is_unversioned_and_moves_on(project, git_server):
    git_server.commit("tool", DOCS)
    assert next(add(f"git+{git_server.url('tool')}@main#docs")).match == "unversioned"
    git_server.commit("tool", DOCS | {"docs/use.md": "# Use\n\nWalk it.\n"})
    assert sync().summary[0].counts == {"unchanged": 1, "updated": 1}


def test_a_folder_links_to_its_own_files_and_never_reads_its_output(project):
    project.write(
        {"a.md": "# A\n\n![Chart](img/chart.png) and [B](sub/b.md)\n", "sub/b.md": "# B\n\nText.\n"}
    )
    list(add("./", name="all"))
    assert project.pages("all")["a.md"].endswith("(../../../img/chart.png) and [B](sub/b.md)\n")
    assert sync().summary[0].counts == {"unchanged": 2}


@pytest.mark.parametrize("is_downloaded", [False, True])
def test_an_html_manual_has_its_layout_learned(project, site, is_downloaded):
    archive = zipped(html_manual())
    site.pages["/acme.zip"] = Reply(archive, content_type="application/zip")
    project.write({"acme.zip": archive})
    (result,) = add(site.url("/acme.zip") if is_downloaded else "acme.zip", name="acme")
    assert result.pages == 7
    assert project.pages("acme")["queues.md"] == (
        "# queues\n\nThis page is about queues, and says what only the page of queues can say. "
        "See [timers](timers.md#start).\n\n![A chart](img/queues.png)\n"
    )
    manifest = project.manifest("acme")
    assert manifest["layouts"][0]["content"] == "div#text"
    assert [entry["title"] for entry in manifest["pages"]] == ["index", *TOPICS]
    assert not sync().summary[0].changed


def test_a_page_that_fails_keeps_its_copy_and_an_emptied_folder_removes_nothing(project):
    project.write(
        {
            "in/a.md": "# A\n\nText.\n",
            "in/b.ipynb": '{"cells": [{"cell_type": "markdown", "source": "# B"}], "nbformat": 4}',
        }
    )
    list(add("./in"))
    saved = project.pages("in")
    project.write({"in/b.ipynb": b"\0\1\2"})
    assert "b.ipynb" in sync().summary[0].errors[0]
    assert project.pages("in") == saved
    for file in (project.path / "in").iterdir():
        file.unlink()
    assert "holds no pages" in sync().summary[0].errors[0]
    assert project.pages("in") == saved


def test_a_url_is_crawled_and_llms_full_is_split(project, site):
    site.pages["/guide/"] = page("Guide", links=["/guide/more"])
    site.pages["/guide/more"] = page("More")
    parts = (
        f"# {name}\nSource: https://example.com/{name}\n\nAbout {name}.\n\n" for name in TOPICS
    )
    site.pages["/llms-full.txt"] = Reply("".join(parts), content_type="text/plain")
    (guide,) = add(site.url("/guide/"), name="guide")
    (full,) = add(site.url("/llms-full.txt"), name="full")
    assert (guide.pages, guide.match, full.pages) == (2, "unversioned", len(TOPICS))
    site.pages["/llms-full.txt"] = page("Down for maintenance")
    assert sync("full").summary[0].errors
    assert len(project.pages("full")) == len(TOPICS)


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("./missing", "There is no file or folder ./missing. Check the path."),
        ("docs.example.com/guide", "For a site, write https://docs.example.com/guide"),
        ("..", "is outside the project"),
        ("git@example.com:org/repo.git", "Write a repository as git+https://"),
        ("git+https://me:secret@example.com/repo", "Keep them in a git credential helper."),
        ("https://example.com/docs?access_token=secret", "has credentials in it"),
        ("", "A source is an empty string."),
    ],
)
def test_a_bad_argument_gets_its_remedy_and_changes_nothing(project, argument, message):
    (result,) = add([argument])
    assert message in result.error
    assert "secret" not in repr(result)
    assert project.snapshot() == {}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("path: ../elsewhere", "is outside the project"),
        ("path: /etc", "is outside the project"),
        ("path: .git", "is outside the project"),
        ("path: link", "is outside the project"),
        ("git: file:///tmp/repo", "is not a web address"),
        ("package: pypi:a, project: ..", "is outside the project"),
        ("package: pypi:a, index: x", "`index` is not an option"),
        ("package: pypi:a, headers: {A: b}", "only for a source that has a `url`"),
        ("package: pypi:a, url: 'https://example.com'", "both `package` and `url`"),
    ],
)
def test_a_strangers_file_cannot_reach_outside_its_tree(project, keys, message):
    (project.path / "link").symlink_to(project.path.parent)
    project.write({"pulpie.yaml": f"sources: [{{name: a, directory: out, {keys}}}]"})
    with pytest.raises(BadInput, match=message):
        sync()


def test_sync_global_refreshes_sources_crawls_and_single_pages(project, site):
    def publish(word):
        project.write({"notes/a.md": f"# A\n\n{word}\n"})
        site.pages["/guide/"] = page("Guide", f"<p>{word}</p>", ["/guide/blog", f"/guide/{word}"])
        site.pages["/guide/blog"] = page("Blog")
        for path in (f"/guide/{word}", "/alone", "/named"):
            site.pages[path] = page(path, f"<p>{word}</p>")

    def texts():
        library = settings.library_dir()
        return {
            file.name: file.read_text() for file in library.rglob("*.md") if file.name != "index.md"
        }

    publish("Monday")
    list(add("./notes", is_global=True))
    assert crawl(site.url("/guide/"), options=CrawlOptions(exclude=("*/blog",))).summary.index
    save(site.url("/alone"))
    save(site.url("/named"), filename="mine")
    before = texts()
    assert str(project.path) not in "".join(before.values())
    publish("Tuesday")
    checked = sync(is_global=True, options=SyncOptions(check=True)).summary
    assert ([summary.changed for summary in checked], texts()) == ([True] * 3, before)
    assert not any(summary.errors for summary in sync(is_global=True).summary)
    refreshed = {name for name, text in texts().items() if "Tuesday" in text}
    assert refreshed == {"a.md", "guide.md", "Tuesday.md", "alone.md", "mine.md"}
    assert texts().keys() == refreshed | {"Monday.md"}
    assert len(rm(source="notes", is_global=True)) == 1
    assert not (project.path / "pulpie.yaml").exists()


def test_pages_of_different_formats_link_to_each_other(project):
    links = "[HTML](sub/p.html#x), [reST](sub/r.rst), [blog](blog/b.md) and [code](x.py)."
    project.write(
        {
            "in/a.md": f"# A\n\n{links}\n",
            "in/blog/b.md": "# B\n\nText.\n",
            "in/sub/p.html": "<h1>P</h1><p id=x>Back to <a href='../a.md'>the start</a>.</p>",
            "in/sub/r.rst": "R\n=\n\nText.\n",
            "in/x.py": "",
        }
    )
    list(add("./in"))
    pages = project.pages("in")
    assert pages["a.md"].endswith(
        "[HTML](sub/p.md#x), [reST](sub/r.md), [blog](blog/b.md) and [code](../../../in/x.py).\n"
    )
    assert "[the start](../a.md)" in pages["sub/p.md"]


def test_a_heading_that_every_page_opens_with_is_not_their_title(project):
    banner = '<h1 align="center">Acme</h1>'
    project.write({f"in/{name}.md": f"{banner}\n\n## {name}\n\nText.\n" for name in TOPICS})
    list(add("./in"))
    assert project.pages("in")["queues.md"] == "# queues\n\nText.\n"


def test_a_branch_that_its_commit_starts_with_is_not_exact(project, git_server):
    commit = git_server.commit("a.git", {"docs/a.md": "# A\n\nText.\n"})
    git_server.git("a.git", "branch", commit[0], "main")
    assert next(add(f"git+{git_server.url('a.git')}@{commit[0]}#docs")).match == "unversioned"


@pytest.fixture
def handbook(project):
    project.write({"hb/a.md": "# A\n\nAbout a.\n", "hb/b.md": "# B\n\nAbout b.\n"})
    return "./hb"


@pytest.mark.parametrize("text", ["", "# Docs", "---\n", "sources:\n", "sources:  # None\n# End\n"])
def test_a_file_that_is_not_filled_in_yet_takes_its_first_source(project, handbook, text):
    project.write({"pulpie.yaml": text})
    list(add(handbook))
    assert sync().summary[0].counts == {"unchanged": 2}
    assert set(text.split()) <= set(project.text("pulpie.yaml").split())


def test_a_file_that_cannot_be_edited_gets_no_pages(project, handbook):
    project.write({"pulpie.yaml": '{"sources": []}'})
    before = project.snapshot()
    assert "Edit it by hand" in next(add(handbook)).error
    assert project.snapshot() == before


def test_a_linked_file_leads_no_write_out_of_the_project(project, handbook, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "config.yaml"
    (project.path / "pulpie.yaml").symlink_to(outside)
    assert "is a link" in next(add(handbook)).error
    assert not outside.exists()


def test_a_repositorys_address_cannot_hold_a_login(project):
    project.write(
        {"pulpie.yaml": "sources: [{name: a, git: 'http://a:b@127.0.0.1/', directory: d}]"}
    )
    with pytest.raises(BadInput, match="has credentials in it"):
        sync()


def test_names_that_differ_only_in_case_would_share_a_folder(project, handbook):
    list(add(handbook, name="Docs"))
    assert "Another source is named" in next(add("./hb/a.md", name="docs")).error


def test_a_file_that_is_not_saved_is_named(project, handbook):
    project.write({"hb/empty.html": "<html><body></body></html>"})
    (warning,) = next(add(handbook)).summary.warnings
    assert "empty.html" in warning


def test_removing_a_renamed_source_with_a_deleted_page_leaves_nothing(project, handbook):
    before = project.snapshot()
    list(add(handbook))
    (project.path / "docs/reference/hb/a.md").unlink()
    project.write({"pulpie.yaml": project.text("pulpie.yaml").replace("name: hb", "name: new")})
    assert [page.title for page in rm(source="new")] == ["B"]
    assert project.snapshot() == before


def test_a_source_with_a_damaged_manifest_is_not_half_removed(project, handbook):
    list(add(handbook))
    project.write({"docs/reference/hb/.pulpie.json": "<<<<<<< HEAD\n"})
    before = project.snapshot()
    with pytest.raises(PulpieError, match="Run pulpie sync hb"):
        rm(source="hb")
    assert project.snapshot() == before


@pytest.mark.parametrize("command", ["--help", "sync"])
def test_help_and_a_sync_of_sites_import_no_library_for_packages(project, site, command):
    site.pages["/"] = page("Home")
    project.write({"pulpie.yaml": f"sources: [{{name: a, url: '{site.url('/')}', directory: d}}]"})
    arguments = [sys.executable, "-X", "importtime", "-m", "pulpie_cli", command]
    imports = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    assert "pulpie_cli.commands.sync" in imports
    assert not re.search(
        r"\| +(docutils|griffe|nodesemver|packaging|pypi_simple|tree_sit)", imports
    )


@pytest.mark.parametrize("topics", [TOPICS, TOPICS[:1]])
def test_a_notice_in_place_of_llms_full_replaces_nothing_unless_forced(project, site, topics):
    text = "".join(f"# {name}\n\n{f'This is about {name}. ' * 9}\n\n" for name in topics)
    site.pages["/llms-full.txt"] = Reply(text, content_type="text/plain")
    list(add(site.url("/llms-full.txt"), name="full"))
    before = project.snapshot()
    site.pages["/llms-full.txt"] = Reply("Wartungsarbeiten.\n", content_type="text/plain")
    assert "--force" in sync().summary[0].errors[0]
    assert project.snapshot() == before
    assert not sync(options=SyncOptions(force=True)).summary[0].errors
    assert "Wartungsarbeiten" in "".join(project.pages("full").values())


def test_a_downloaded_archive_that_lost_most_pages_replaces_nothing_unless_forced(project, site):
    files = {f"{name}.md": f"# {name}\n\nThis is about {name}.\n" for name in TOPICS}
    site.pages["/acme.zip"] = Reply(zipped(files), content_type="application/zip")
    list(add(site.url("/acme.zip"), name="acme"))
    before, rest = project.snapshot(), {"queues.md": files["queues.md"]}
    site.pages["/acme.zip"] = Reply(zipped(rest), content_type="application/zip")
    assert "--force" in sync().summary[0].errors[0]
    assert project.snapshot() == before
    assert not sync(options=SyncOptions(force=True)).summary[0].errors
    assert project.pages("acme").keys() == {"queues.md"}
