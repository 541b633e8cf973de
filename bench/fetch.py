"""CPU time a request: our fetcher, with its guard and cache, beside a bare requests.Session.

Usage: python bench/fetch.py FOLDER_OF_HTML_FILES
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import quote

import requests

from pulpie_cli.web.fetcher import Fetcher
from pulpie_cli.web.options import FetchOptions

# In a process of its own, so that its CPU time is not counted.
SERVER = """
import functools, http.server as h, sys
class Handler(h.SimpleHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True
    def log_message(self, *_): pass
server = h.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=sys.argv[1]))
print(server.server_port, flush=True)
server.serve_forever()
"""


def milliseconds_each(get: Callable[[str], object], urls: Sequence[str]) -> float:
    get(urls[0])  # Imports and the first connection are not what is measured.
    began = time.process_time()
    for url in urls:
        get(url)
    return (time.process_time() - began) * 1000 / len(urls)


def compare(urls: Sequence[str]) -> None:
    with requests.Session() as session:
        session.trust_env = False
        peer = milliseconds_each(lambda url: session.get(url).content, urls)
    print(f"{len(urls)} pages\n{'requests.Session':24}{peer:.2f} ms")
    for label, no_cache in (("no cache", True), ("cold cache", False), ("warm cache", False)):
        with Fetcher(FetchOptions(allow_private=True, no_cache=no_cache)) as fetcher:
            ours = milliseconds_each(fetcher.fetch, urls)
        print(f"{f'pulpie, {label}':24}{ours:.2f} ms  {ours / peer:.2f} times the peer's")


def main(folder: Path) -> None:
    paths = [quote(file.relative_to(folder).as_posix()) for file in sorted(folder.rglob("*.html"))]
    command = [sys.executable, "-c", SERVER, str(folder)]
    with (
        tempfile.TemporaryDirectory() as os.environ["PULPIE_HOME"],
        subprocess.Popen(command, stdout=subprocess.PIPE) as server,
    ):
        try:
            port = int(server.stdout.readline())
            compare([f"http://127.0.0.1:{port}/{path}" for path in paths])
        finally:
            server.terminate()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
