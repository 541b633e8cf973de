"""Whatever a site, an archive or a checked-out folder holds, only the named folder changes."""

import json
from contextlib import suppress

import pytest

from pulpie_cli import Content, CrawlOptions, PulpieError, crawl, get_into, rm, save, save_many
from pulpie_cli.core.files import digest
from tests.crawler.sites import files, sitemap
from tests.loopback import Reply, page
from tests.readers.samples import read_parts, zip_parts

CLIMBS = ("../" * 2, "..%2F" * 2, "%2e%2e/" * 2, "..%5C" * 2, "%252e%252e%252f", "．．／", "C:%5C")
PNG = Reply(b"\x89PNG\r\n\x1a\n", content_type="image/png")
WHOLE = CrawlOptions(images=True, prune=True, force=True, jobs=1)


@pytest.fixture
def out(tmp_path):
    """The folder to save in. Nothing else under `tmp_path` may change once `seal` is called."""
    folder = tmp_path / "a" / "b" / "c" / "out"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def seal(tmp_path, out):
    """Gives a function that tells whether all that is outside `out` is as it was."""

    def outside():
        paths = (path for path in tmp_path.rglob("*") if not path.is_relative_to(out))
        return {path: path.is_file() and path.read_bytes() for path in paths}

    def seal():
        before = outside()
        return lambda: outside() == before

    return seal


def test_no_url_leads_out(site, out, seal):
    is_intact, paths = seal(), [f"/docs/{climb}{n}" for n, climb in enumerate(CLIMBS)]
    paths += [f"/docs/a?/../../../{len(paths)}", "/docs/a#/../../../route"]
    site.missing = lambda request: PNG if "png" in request.path else page(request.path)
    images = "".join(f'<p><img alt=Plan src="{path}.png">' for path in paths)
    site.pages["/docs/"] = page("Home", images, links=paths)
    site.pages["/sitemap.xml"] = sitemap(*map(site.url, paths))
    assert crawl(site.url("/docs/"), directory=out, options=WHOLE).summary.counts["added"] > 5
    assert len(files(out / "images")) > 5
    for path in paths:
        assert save(site.url(path), directory=out / "alone").path.parent == out / "alone"
    assert is_intact()


@pytest.mark.parametrize("climb", ["../../", "..\\..\\", "/", "~/", "C:\\", *CLIMBS[1:3]])
def test_no_title_or_name_leads_out(climb, out, seal, monkeypatch):
    is_intact, name = seal(), f"{climb}up"
    monkeypatch.setenv("PULPIE_LIBRARY", str(out))
    for content in (Content(page(name).encode()), Content(b"Text.", name=f"{name}.txt")):
        assert save(content, directory=out).path.parent == out
        assert save(content).path.parent == out / "local"
    assert is_intact()


@pytest.mark.parametrize("host", ["..", "%2e%2e", "a.io/../..", "..%2F..", "a.io:80/%2e%2e"])
def test_no_archive_entry_leads_out(host, out, seal, tmp_path, monkeypatch):
    html = page("Up")
    head = f"WARC-Type: resource\r\nWARC-Target-URI: http://{host}/../../up\r\n"
    record = f"WARC/1.0\r\n{head}Content-Length: {len(html)}\r\n\r\n{html}\r\n\r\n"
    (tmp_path / "a.warc").write_bytes(record.encode())
    entries = {"../../up": "Up", str(tmp_path / "up"): "Up"}
    (tmp_path / "a.docx").write_bytes(zip_parts(read_parts("report.docx") | entries))
    is_intact = seal()
    monkeypatch.setenv("PULPIE_LIBRARY", str(out))
    monkeypatch.chdir(out)
    assert len(list(save_many([tmp_path / "a.warc", tmp_path / "a.docx"]))) == 2
    assert files(out) and is_intact()


@pytest.mark.parametrize("command", ["crawl", "save", "rm"])
def test_no_manifest_leads_out(command, site, out, seal):
    """Each file that it names is one that pulpie would otherwise take for its own."""
    site.pages = {"/docs/": page("Home", links=["a"]), "/docs/a": page("A")}
    assert crawl(site.url("/docs/"), directory=out).summary.changed
    above, image = out.parent, "plan-0123abcd.png"
    (above / "a.md").write_bytes((out / "a.md").read_bytes())
    (above / image).write_bytes(PNG.body)
    (out / "images").symlink_to(above)
    manifest, row = json.loads((out / ".pulpie.json").read_text()), {"source": site.url("/docs/a")}
    ways = ("../", "..\\", "images/", "images/../../", f"{above}/")
    manifest["pages"][:0] = [row | {"path": f"{way}a.md", "title": "A"} for way in ways]
    manifest["images"] = [
        {"path": way + image, "source": site.url(f"/{n}.png"), "hash": digest(PNG.body)}
        for n, way in enumerate(ways)
    ]
    (out / ".pulpie.json").write_text(json.dumps(manifest))
    site.pages["/docs/a"] = page("Changed")
    is_intact = seal()
    with suppress(PulpieError):
        run(command, site, out)
    assert is_intact()


def run(command, site, out):
    if command == "crawl":
        list(crawl(site.url("/docs/"), directory=out, options=WHOLE))
    elif command == "save":
        save(site.url("/docs/a"), directory=out, force=True)
    else:
        rm(out, directory=out, force=True)


@pytest.mark.parametrize("name", ["a.md", "index.md", ".pulpie.json", "images", "b"])
def test_no_symbolic_link_leads_out(name, site, out, seal):
    """What pulpie wrote is moved out, and a link is left in its place."""

    def publish(word):
        site.pages["/docs/"] = page(word, "<p><img alt=Plan src=/p.png>", ["a", "b/c", f"b/{word}"])
        site.pages["/p.png"] = Reply(PNG.body + word.encode(), content_type="image/png")
        site.pages |= {
            f"/docs/{path}": page(f"{word} {path}") for path in ("a", "b/c", f"b/{word}")
        }

    publish("old")
    run("crawl", site, out)
    (out / name).symlink_to((out / name).rename(out.parent / name))
    is_intact = seal()
    publish("new")
    for command in ("save", "crawl", "rm"):
        with suppress(PulpieError):
            run(command, site, out)
        assert is_intact(), command


def test_a_link_where_the_draft_of_an_output_goes_is_not_followed(out, seal, tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages" / "a.html").write_text(page("A"))
    (tmp_path / "notes").write_text("Mine.")
    (out / "all.md.pulpie.partial").symlink_to(tmp_path / "notes")
    is_intact = seal()
    list(get_into([tmp_path / "pages"], out / "all.md"))
    assert is_intact() and (out / "all.md").read_text().startswith("# A")
