"""Each input type through HTTP and MCP, and the isolation of readers and browsers."""

import base64
import os
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from pathlib import Path
from time import sleep

import psutil
import pytest
import requests

from pulpie_cli.core.errors import PulpieError
from pulpie_cli.pipeline.isolation import Isolation
from tests.loopback import Reply
from tests.server.helpers import mcp_client

FIXTURES = Path(__file__).parents[1] / "fixtures"
FEED = b'<rss version="2.0"><channel><title>News</title><item><title>Tides</title></item></channel>'
INPUTS = {
    "paper.pdf": (FIXTURES / "pdf/paper.pdf", "# Measuring the Tide"),
    "report.docx": (FIXTURES / "documents/report.docx", "## Findings"),
    "report.epub": (FIXTURES / "documents/report.epub", "## Findings"),
    "deck.pptx": (FIXTURES / "documents/deck.pptx", "## Plan"),
    "ledger.xlsx": (FIXTURES / "documents/ledger.xlsx", "| Region |"),
    "ledger.xls": (FIXTURES / "documents/libreoffice/ledger.xls", "| Region |"),
    "ledger.ods": (FIXTURES / "documents/libreoffice/ledger.ods", "| Region |"),
    "stock.csv": (b"fruit;price\npear;2\n", "| pear | 2 |"),
    "stock.json": (b'{"pear": 2}', "```json"),
    "stock.xml": (b"<stock><pear>2</pear></stock>", "```xml"),
    "stock.py": (b"pear = 2\n", "```python"),
    "stock.ipynb": (b'{"nbformat": 4, "cells": [{"cell_type": "code", "source": "2"}]}', "```"),
    "news.rss": (FEED + b"</rss>", "## Tides"),
}


def test_every_kind_is_read_by_url_by_upload_and_by_an_agent(server, source):
    with mcp_client(server) as call:
        for name, (content, expected) in INPUTS.items():
            body = content.read_bytes() if isinstance(content, Path) else content
            source.pages[f"/{name}"] = Reply(body, content_type="application/octet-stream")
            url, encoded = source.url(f"/{name}"), base64.b64encode(body).decode()
            suffix = name.partition(".")[2]
            for response in (
                server.get("/api", url=url).text,
                server.post("/api", files={"file": (name, body)}).text,
                call("fetch_markdown", url=url),
                call("convert_content", content=encoded, base64=True, content_type=suffix),
            ):
                assert expected in response, name


def test_an_agent_may_ask_for_scripts_and_for_ocr_unless_the_operator_forbids(start, source):
    from PIL import Image, ImageDraw

    text = "<p>Enough is here that this page needs no JavaScript, so scripts are not run.</p>" * 5
    script = "<script>document.querySelector('p').textContent = 'Made by a script.'</script>"
    source.pages["/app"] = f"<title>App</title><main>{text}</main>{script}"
    image = Image.new("L", (600, 120), "white")
    ImageDraw.Draw(image).text((20, 30), "High water at noon", font_size=48)
    source.pages["/scan"] = Reply(image._repr_png_(), content_type="image/png")
    with mcp_client(start()) as call:
        assert "Made by" not in call("fetch_markdown", url=source.url("/app"))
        assert "Made by a script." in call("fetch_markdown", url=source.url("/app"), render=True)
        assert "High water" in call("fetch_markdown", url=source.url("/scan"), ocr=True)
    with mcp_client(start(fetch={"no_render": True})) as call:
        call("save_markdown", url=source.url("/app"), render=True, fails=True)


def test_the_server_outlives_the_process_that_reads_a_document(server):
    upload = partial(server.post, "/api", files={"file": ("stock.json", b'{"pear": 2}')})
    before = set(psutil.Process().children())
    assert upload().ok
    (worker,) = set(psutil.Process().children()) - before
    worker.kill()
    while worker.status() != psutil.STATUS_ZOMBIE:
        sleep(0.01)
    assert upload().ok


def test_a_request_for_a_browser_waits_its_turn(server, source):
    slots = server.service.isolation.browser_slots = threading.Semaphore(0)
    with ThreadPoolExecutor(1) as client:
        future = client.submit(server.get, "/api", url=source.url("/retries"), render=True)
        assert server.get("/api", url=source.url("/install")).ok
        assert not wait([future], timeout=2).done
        slots.release()
    assert future.result().text.startswith("# Retries")
    assert slots.acquire(blocking=False)


def test_a_call_whose_client_disconnected_stops_and_frees_its_slot(start, source):
    server, arrived, release = start(max_concurrent=1), threading.Semaphore(0), threading.Event()
    source.pages["/held"] = lambda _: arrived.release() or (release.wait(60) and "<p>Late</p>")
    fetch = {"name": "fetch_markdown", "arguments": {"url": source.url("/held")}}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": fetch}
    accept = {"Accept": "application/json, text/event-stream"}
    call = partial(requests.post, f"{server.origin}/mcp", json=message, headers=accept, stream=True)
    with call():
        assert arrived.acquire(timeout=60)
    with call():
        assert arrived.acquire(timeout=20)
    release.set()


def test_a_reader_that_hangs_is_killed():
    with closing(Isolation(max_seconds=0.2)) as isolation:
        with pytest.raises(PulpieError, match=r"stuck\.pdf was not read within 0\.2 s"):
            isolation.run(partial(sleep, 600), "stuck.pdf")
        assert isolation.run(os.getpid, "next.pdf") != os.getpid()
