"""`make demo`: crawl a docs site into demo/ and search it.

The site is examples/site, served on loopback, unless the environment names another in URL.
"""

import os
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from pulpie_cli import ls

SITE = Path(__file__).parent / "site"
FOLDER = Path("demo")
MAX_PAGES = "50"


class QuietHandler(SimpleHTTPRequestHandler):
    """Serves files without logging each request."""

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serve_folder(folder: Path) -> Iterator[str]:
    """Serve `folder` on a free loopback port, and yield its URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def run_pulpie(*arguments: str) -> None:
    """Show a command and run it. The demo ends if it fails."""
    print(f"\n$ {shlex.join(['pulpie', *arguments])}", flush=True)
    if status := subprocess.call([sys.executable, "-m", "pulpie_cli", *arguments]):
        sys.exit(status)


def crawl_and_search(url: str, directory: Path, flags: list[str], query: str = "") -> None:
    # Each run starts afresh, as a folder belongs to one crawl and the port changes.
    shutil.rmtree(directory, ignore_errors=True)
    run_pulpie("crawl", url, "-d", str(directory), *flags)
    run_pulpie("ls", "-d", str(directory))
    query = os.environ.get("QUERY") or query or ls(directory=directory)[0].title
    run_pulpie("grep", query, "-d", str(directory), "--limit", "2")
    print(f"\nThe Markdown is in {directory}{os.sep}; start at index.md.")


def main() -> None:
    # A home of its own keeps the demo's cache and index out of the user's.
    os.environ["PULPIE_HOME"] = str(FOLDER / ".home")
    if url := os.environ.get("URL"):
        # The user named this host, so it may be a private one.
        flags = ["--max-pages", MAX_PAGES, "--allow-host", urlsplit(url).hostname or url]
        crawl_and_search(url, FOLDER / "site", flags)
    else:
        with serve_folder(SITE) as url:
            crawl_and_search(url, FOLDER / "larder", ["--allow-private"], "expire cached entries")


if __name__ == "__main__":
    main()
