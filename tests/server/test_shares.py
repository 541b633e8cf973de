"""Share links."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

from pulpie_cli import add, save
from pulpie_cli.core.server_database import database_file
from tests.indexes import package_settings, pypi  # noqa: F401 (fixtures)
from tests.loopback import Reply, page
from tests.server.helpers import DAY, HOUR, advance_time, create_share, mcp_client, sql


def test_a_link_is_refreshed_after_an_hour_and_outlives_its_source(server, source):
    source.pages["/news"] = page("First")
    link = create_share(server, url=source.url("/news"), drop="em")
    source.pages["/news"] = page("Second", "<p>Kept <em>dropped</em></p>")
    advance_time(HOUR - 60)
    assert server.get(link).text.startswith("# First")
    advance_time(61)
    second = server.get(link).text
    assert second.startswith("# Second") and "dropped" not in second

    source.pages["/news"] = Reply(status=503)
    advance_time(HOUR + 1)
    source.requests.clear()
    with ThreadPoolExecutor(4) as readers:
        assert set(readers.map(lambda _: server.get(link).text, range(8))) == {second}
    assert len(source.requests) == 1

    source.pages["/news"] = page("Third")
    advance_time(61)
    assert server.get(link, format="json").json()["title"] == "Third"


def test_a_link_to_a_conversion_changes_only_when_it_is_shared_again(server, source):
    def share(title):
        source.pages["/news"] = page(title)
        held = server.post("/api/conversions", url=url).json()
        return create_share(server, conversion=held["id"])

    url = source.url("/news")
    upload = create_share(server, url=url, data=page("Upload"))
    link = share("Seen")
    source.pages["/news"] = page("Unseen")
    following = create_share(server, url=url)
    advance_time(HOUR + 1)
    assert server.get(link).text.startswith("# Seen")
    assert share("Seen later") == link and link != following
    assert server.get(link).text.startswith("# Seen later")
    assert server.get(upload).text.startswith("# Upload")


def test_a_shared_page_names_its_package_and_no_path_of_the_server(server, pypi, tmp_path):  # noqa: F811
    pypi.publish("widget", "1.2.0")
    list(add("pypi:widget", is_global=True))
    (tmp_path / "notes.md").write_text("# Notes\n")
    save(tmp_path / "notes.md")
    for listed in server.get("/api/library").json()["pages"]:
        server.call("POST", f"/api/shares?path={listed['path']}")
    sources = {link["source"] for link in server.get("/api/shares").json()["links"]}
    assert sources == {"pypi:widget/README.md", "notes.md"}


def test_a_link_lasts_ninety_days_and_across_restarts(start, source):
    link = create_share(start(), data=page("Upload"), url=source.url("/retries"), format="text")
    server = start()
    advance_time(90 * DAY - 60)
    assert server.get(link).text.startswith("Upload") and not source.requests
    advance_time(61)
    assert server.get(link).status_code == 404
    create_share(server, data=page("Another"))
    assert sql("SELECT count(*) FROM shares") == [(1,)]


def test_the_stored_copy_is_served_when_the_database_is_read_only(server, source):
    link = create_share(server, url=source.url("/retries"))
    advance_time(HOUR + 1)
    sql("CREATE TRIGGER full BEFORE UPDATE ON shares BEGIN SELECT raise(FAIL, 'full'); END")
    assert server.get(link).text.startswith("# Retries")


def test_a_link_can_be_deleted_and_stores_no_password(server, source):
    link = create_share(server, url=source.url("/retries"))
    assert server.call("DELETE", link.replace("/s/", "/api/shares/")).status_code == 204
    assert server.get(link).status_code == 404
    in_browser = server.get(link, headers={"Accept": "text/html"})
    assert in_browser.status_code == 404 and "<p>This link does not exist" in in_browser.text
    url = source.url("/retries").replace("//", "//user1:hunter2@")
    for written in (url, url.replace("//", "/\n/")):
        assert server.post("/api/shares", url=written).status_code == 400
    assert b"hunter2" not in database_file().read_bytes()


def test_reading_a_link_needs_no_token(start, source, token):
    server = start(public_url="https://pulpie.example")
    headers = {"Authorization": f"Bearer {token}"}
    link = server.post("/api/shares", url=source.url("/retries"), headers=headers).json()
    assert link["url"] == f"https://pulpie.example/s/{link['id']}"
    cross_site = {"Sec-Fetch-Site": "cross-site", "Accept": "text/html"}
    assert ">Retries</h1>" in server.get(f"/s/{link['id']}", headers=cross_site).text
    assert server.call("DELETE", f"/api/shares/{link['id']}").status_code == 401


def test_a_database_of_a_newer_pulpie_is_left_alone(start, source):
    sql("PRAGMA user_version = 99")
    server = start()
    assert "newer" in server.post("/api/shares", url=source.url("/retries")).json()["error"]
    assert server.get("/api/status").status_code == 503
    assert sql("SELECT name FROM sqlite_master") == []


def test_one_page_with_the_same_options_has_one_link(server, source):
    url = source.url("/retries")
    requests = [
        {"url": url, "drop": "em", "no_links": 1},
        {"url": url},
        {"url": url, "data": page("Upload")},
        {"data": page("Upload")},
        {"data": page("Another upload")},
    ]
    links = [create_share(server, **request) for request in requests]
    advance_time(89 * DAY)
    reordered = [dict(reversed(request.items())) for request in requests]
    assert [create_share(server, **request) for request in reordered] == links
    advance_time(2 * DAY)
    listed = server.get("/api/shares").json()["links"]
    assert [f"/s/{link['id']}" for link in reversed(listed)] == links
    assert [link["refreshes"] for link in listed] == [False, False, False, True, True]


def test_removing_a_page_names_its_links_and_the_command_ends_them(server, source, pulpie):
    paths = [
        server.post("/api/library", url=source.url(name)).json()["path"]
        for name in ("/retries", "/install")
    ]
    by_url = create_share(server, url=source.url("/retries"))
    by_path = "/s/" + server.call("POST", f"/api/shares?path={paths[1]}").json()["id"]
    with mcp_client(server) as call:
        reply = call("remove_saved", pages=paths, dry_run=True)
    assert reply.endswith(f"share rm`:\n{by_path} Install\n{by_url} Retries")
    removal = server.call("DELETE", f"/api/library/{paths[0]}")
    assert removal.headers["Pulpie-Shares"] == by_url.removeprefix("/s/")
    assert pulpie("rm", paths[1]).stderr.endswith(f"pulpie share rm {by_path}\n")

    rows = [line.split("\t") for line in pulpie("share", "ls").stdout.splitlines()]
    assert [(row[0], row[2]) for row in rows] == [(by_path, "Install"), (by_url, "Retries")]
    assert pulpie("share", "rm", by_url, "unknown").returncode == 2
    assert pulpie("share", "rm", server.origin + by_url).stdout == f"ended {by_url}\n"
    assert (server.get(by_url).status_code, server.get(by_path).status_code) == (404, 200)


def test_a_page_is_removed_while_the_database_is_damaged(server, caplog):
    path = server.post("/api/library", data=page("Notes")).json()["path"]
    database_file().write_text("Not a database.")
    assert server.get("/s/any").json()["error"].startswith("Cannot use server.db: ")
    assert server.call("DELETE", f"/api/library/{path}", end_shares=1).status_code == 500
    assert server.call("DELETE", f"/api/library/{path}").status_code == 200
    assert "Share links were not checked" in caplog.text


def test_a_link_that_the_first_release_stored_is_read_listed_and_ended(start, home):
    columns = "id TEXT PRIMARY KEY, query TEXT, expires REAL, refresh_after REAL, fetched REAL"
    sql("CREATE TABLE tokens (name TEXT PRIMARY KEY, hash TEXT, created TEXT)")
    sql(f"CREATE TABLE shares ({columns}, page TEXT)")
    sql("PRAGMA user_version = 1")
    stored = {"input": "a.md", "source": "", "title": "A", "markdown": "# A\n", "engine": None}
    stored |= {"metadata": {}, "warnings": [], "next_offset": None, "total_chars": 4, "omitted": []}
    row = '{"name": "local/a.md"}', time.time() + DAY, time.time(), json.dumps(stored)
    sql("INSERT INTO shares VALUES ('old', ?, ?, NULL, ?, ?)", *row)
    server = start()
    server.post("/api/library", data="# A\n", name="a.md")
    assert server.get("/s/old").text == "# A\n"
    assert server.get("/api/shares").json()["links"][0]["path"] == "local/a.md"
    server.call("DELETE", "/api/library/local/a.md", end_shares=1)
    assert server.get("/s/old").status_code == 404
