"""Sites for the benchmarks: a loopback server, and a generated docs site of any size."""

import random
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PageSource = Callable[[str], bytes | None]
"""Maps a URL path to its HTML, or to None for a 404."""


@contextmanager
def serve_site(pages: PageSource, latency: float) -> Iterator[str]:
    """Serve `pages` on a loopback port, with ETags, and yield the origin."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            time.sleep(latency)
            body = pages(self.path)
            tag = f'"{zlib.crc32(body or b"")}"'
            status = 404 if body is None else 304 if self.headers["If-None-Match"] == tag else 200
            body = body if body and status == 200 else b""
            self.send_response(status)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", tag)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        def handle_error(self, *_: object) -> None:
            """Ignore the broken connections that killed clients leave."""

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


CHILDREN_PER_PAGE = 10
WORDS = ("queue", "worker", "signal", "buffer", "socket", "thread", "cache", "index", "parser")


def page_path(number: int) -> str:
    return f"/docs/part{number % 50}/page{number}.html" if number else "/docs/"


def generate_site(count: int) -> PageSource:
    """Return a docs site of `count` pages, the same on every run.

    The pages form a tree. Each has about 4 kB of menu, prose, code and cross-references.
    """

    def page(path: str) -> bytes | None:
        digits = path.rpartition("/page")[2].removesuffix(".html")
        number = int(digits) if digits.isdigit() else 0
        if path != page_path(number) or number >= count:
            return None
        rng = random.Random(number)
        first = number * CHILDREN_PER_PAGE + 1
        menu = [*range(20), *range(first, min(first + CHILDREN_PER_PAGE, count))]
        items = "".join(
            f'<li><a href="{page_path(target)}">Page {target}</a></li>' for target in menu
        )
        sections = "".join(
            f"<h2>Step {step}</h2><p>{' '.join(rng.choices(WORDS, k=70))}. "
            f'See <a href="{page_path(rng.randrange(count))}">another page</a>.</p>'
            f'<pre><code class="language-python">run({number}, {step})</code></pre>'
            for step in range(4)
        )
        return (
            f"<!doctype html><title>Page {number}</title><nav><ul>{items}</ul></nav>"
            f"<main><h1>Page {number}</h1>{sections}</main>"
        ).encode()

    return page
