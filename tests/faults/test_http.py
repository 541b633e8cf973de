"""Run each command that fetches against a site with every kind of HTTP fault."""

import gzip
import json
import socket
import struct

import pytest

from tests.crawler.sites import files, publish
from tests.loopback import Reply, page, redirect
from tests.web.faults import GZIP, OK, endless_response, raw_response

HTML = OK + b"Content-Type: text/html\r\n"
TEXT = "<p>Un café très chaud, s’il vous plaît, déjà servi à côté.</p>"
PAGE = page("Coffee", TEXT * 3).encode()
GIGABYTE = gzip.compress(gzip.compress(bytes(10_000_000)) * 100)


def reset(handler):
    handler.wfile.write(HTML + b"\r\n" + PAGE[:200])
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    socket.close(handler.connection.detach())


FAILING = {
    "drip": (endless_response(HTML + b"\r\n"), "timed out"),
    "reset": (reset, "disconnected"),
    "short": (raw_response(HTML + b"Content-Length: 9999\r\n\r\n" + PAGE), "disconnected"),
    "half-gzip": (Reply(gzip.compress(PAGE)[:-40], headers=GZIP), "disconnected"),
    "loop": (redirect("loop"), "redirects more than 10 times"),
    "gigabyte": (Reply(GIGABYTE, headers={"Content-Encoding": "gzip, gzip"}), "larger than 20 MB"),
}
WRONG_HEADERS = {
    "long": raw_response(HTML + b"Content-Length: 200\r\n\r\n" + PAGE),
    "pdf": Reply(PAGE, content_type="application/pdf"),
    "png": Reply(PAGE, content_type="image/png"),
    "nonsense": Reply(PAGE, content_type="text/html; charset=rot13"),
}
NAMES = [*FAILING, *WRONG_HEADERS]
FAIL_FAST = "--json --timeout 2 --retries 0"


def add_faults(site):
    site.pages |= {f"/docs/{name}": reply for name, (reply, _) in FAILING.items()}
    site.pages |= {f"/docs/{name}": reply for name, reply in WRONG_HEADERS.items()}


@pytest.mark.parametrize("command", ["get", "save -d new"])
def test_each_page_is_read_correctly_or_fails_with_its_cause(command, run, site, project):
    add_faults(site)
    result = run(f"{command} {FAIL_FAST} " + " ".join(f"URL/{name}" for name in NAMES))
    results = dict(zip(NAMES, map(json.loads, result.stdout.splitlines()), strict=True))
    assert result.returncode == 2
    for name, (_, cause) in FAILING.items():
        assert cause in results[name]["error"]
    for name in WRONG_HEADERS:
        text = results[name].get("markdown") or (project / "new" / f"{name}.md").read_text("utf-8")
        assert text.count(TEXT[3:-4]) == 3
    assert set(files(project / "new")) <= {f"{name}.md" for name in WRONG_HEADERS}


@pytest.mark.parametrize(
    ("encoding", "label", "shown"),
    [("utf-8", "iso-8859-1", "cafÃ©"), ("cp1252", "utf-8", "caf\ufffd")],
)
def test_a_mislabelled_page_reads_as_a_browser_shows_it(encoding, label, shown, run, site):
    body = PAGE.decode().encode(encoding)
    site.pages["/docs/a"] = Reply(body, content_type=f"text/html; charset={label}")
    assert json.loads(run("get --json URL/a").stdout)["markdown"].count(f"Un {shown} ") == 3


def test_a_sync_with_these_faults_fails_and_changes_nothing(run, site, project):
    site.pages |= {f"/docs/{name}": page(name) if name in FAILING else PAGE for name in NAMES}
    publish(site, NAMES)
    assert run("sync").returncode == 0
    before = files(project)
    add_faults(site)
    result = run(f"sync {FAIL_FAST}")
    results = map(json.loads, result.stdout.splitlines())
    failed = {row["source"].rpartition("/")[2] for row in results if row["status"] == "failed"}
    assert (result.returncode, failed, files(project)) == (2, set(FAILING), before)
