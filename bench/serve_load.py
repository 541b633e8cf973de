"""Check that `pulpie serve` answers concurrent clients correctly, and that its memory stays flat.

    python bench/serve_load.py [--clients 50] [--seconds 60]

Each conversion is of a page that no other request has, so a reply that reached the wrong client
or a cache that grows with each page would show. Exits with 1 if either check fails.
"""

import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

import psutil
from reporting import parser_for
from sites import serve_site

SECTIONS = 12
SOURCE_LATENCY = 0.02
# Between the second quarter of the run and the last; the first is warm-up.
MAX_MEMORY_GROWTH = 1.05
MCP_HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


def sentences(name: str, number: int) -> str:
    return " ".join([f"Part {number} of {name} says what it has to say at some length."] * 8)


def html(name: str) -> bytes:
    menu = "".join(f'<li><a href="/{n}">Elsewhere {n}</a></li>' for n in range(100))
    parts = "".join(
        f"<h2>Part {n}</h2><p>{sentences(name, n)}</p><pre><code>run({name}, {n})</code></pre>"
        for n in range(SECTIONS)
    )
    return (
        f"<!doctype html><title>{name}</title><nav><ul>{menu}</ul></nav>"
        f"<main><h1>{name}</h1>{parts}</main><footer>All rights reserved.</footer>"
    ).encode()


def markdown(name: str) -> str:
    parts = (
        f"\n## Part {n}\n\n{sentences(name, n)}\n\n```\nrun({name}, {n})\n```\n"
        for n in range(SECTIONS)
    )
    return f"# {name}\n{''.join(parts)}"


class LoadClient:
    """One client of the server. Each kind of request returns whether its reply was right."""

    def __init__(self, server: str, site: str, own_page: str) -> None:
        self._connection = HTTPConnection(urlsplit(server).netloc, timeout=60)
        self._site = site
        self._own_page = own_page
        self._call("POST", f"/api/library?url={site}/{own_page}")
        self._link = json.loads(self._call("POST", f"/api/shares?url={site}/{own_page}"))["id"]
        self.close()

    def _call(self, method: str, path: str, body: bytes | None = None) -> str:
        self._connection.request(method, path, body, MCP_HEADERS if path == "/mcp" else {})
        reply = self._connection.getresponse()
        text = reply.read().decode()
        if reply.status not in (200, 201):
            raise HTTPException(f"{reply.status} {text}")
        return text

    def fetch(self, name: str) -> bool:
        return self._call("GET", f"/api?url={self._site}/{name}") == markdown(name)

    def upload(self, name: str) -> bool:
        return self._call("POST", "/api", html(name)) == markdown(name)

    def mcp(self, name: str) -> bool:
        tool = {"name": "fetch_markdown", "arguments": {"url": f"{self._site}/{name}"}}
        request = {"jsonrpc": "2.0", "id": name, "method": "tools/call", "params": tool}
        event = self._call("POST", "/mcp", json.dumps(request).encode()).partition("data: ")[2]
        return str(json.loads(event)["result"]["content"][0]["text"]).startswith(markdown(name))

    def search(self, _: str) -> bool:
        hits = json.loads(self._call("GET", f"/api/search?q={self._own_page}&limit=1"))["hits"]
        return [hit["title"] for hit in hits] == [self._own_page]

    def share(self, _: str) -> bool:
        return self._call("GET", f"/s/{self._link}") == markdown(self._own_page)

    def close(self) -> None:
        self._connection.close()

    def run(self, deadline: float) -> list[tuple[str, float]]:
        """Send requests until the deadline, and return each one's outcome and seconds."""
        kinds = (self.fetch, self.upload, self.fetch, self.search, self.mcp, self.share)
        results = []
        for number, kind in enumerate(itertools.cycle(kinds)):
            if (start := time.monotonic()) > deadline:
                break
            try:
                outcome = "right" if kind(f"{self._own_page}page{number}") else "wrong"
            except (OSError, HTTPException, ValueError, LookupError) as error:
                outcome = "lost"
                print(f"{kind.__name__}: {error!r}", file=sys.stderr)
                self.close()
            results.append((outcome, time.monotonic() - start))
        return results


@contextmanager
def pulpie_serve(site: str) -> Iterator[tuple[str, psutil.Process]]:
    """Start a server that may fetch from `site`, and yield its origin and process."""
    flags = ["--port", "0", "--engine", "builtin", "--allow-host", urlsplit(site).netloc]
    with tempfile.TemporaryDirectory() as home:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("PULPIE_")}
        with subprocess.Popen(
            [sys.executable, "-m", "pulpie_cli", "serve", *flags],
            env=environment | {"PULPIE_HOME": home},
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            assert process.stderr
            with ThreadPoolExecutor(1) as log:
                try:
                    origin = process.stderr.readline().split()[-1]
                    log.submit(sys.stderr.writelines, process.stderr)
                    yield origin, psutil.Process(process.pid)
                finally:
                    process.terminate()


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    with (
        serve_site(lambda path: html(path[1:]), SOURCE_LATENCY) as site,
        pulpie_serve(site) as (server, process),
        ThreadPoolExecutor(arguments.clients) as threads,
    ):
        clients = [LoadClient(server, site, f"client{n:03}") for n in range(arguments.clients)]
        deadline, cpu_before = time.monotonic() + arguments.seconds, sum(process.cpu_times()[:2])
        futures = [threads.submit(client.run, deadline) for client in clients]
        megabytes = []
        while time.monotonic() < deadline:
            megabytes.append(process.memory_info().rss / 1e6)
            time.sleep(arguments.seconds / 120)
        results = [result for future in futures for result in future.result()]
        cpu = sum(process.cpu_times()[:2]) - cpu_before

    counts = Counter(outcome for outcome, _ in results)
    percentiles = statistics.quantiles([1000 * seconds for _, seconds in results], n=100)
    size = len(megabytes) // 4
    quarters = [statistics.median(megabytes[n * size : (n + 1) * size]) for n in range(4)]
    print(f"{arguments.clients} clients for {arguments.seconds:g} s: {len(results):,} requests")
    print(f"right {counts['right']:,}, wrong {counts['wrong']:,}, lost {counts['lost']:,}")
    print(f"latency: median {percentiles[49]:.0f} ms, 99th percentile {percentiles[98]:.0f} ms")
    print(f"the server's processor time: {cpu / len(results) * 1000:.1f} ms a request")
    print(f"its memory by quarter: {', '.join(f'{mb:.0f}' for mb in quarters)} MB")
    return int(counts["right"] < len(results) or quarters[3] > quarters[1] * MAX_MEMORY_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
