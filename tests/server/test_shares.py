"""Share links."""

from concurrent.futures import ThreadPoolExecutor

from pulpie_cli.server.database import database_file
from tests.loopback import Reply, page
from tests.server.helpers import DAY, HOUR, advance_time, create_share, sql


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
