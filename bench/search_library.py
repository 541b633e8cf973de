"""Build the library that the queries in bench/ search, with one folder for each manual.

    python bench/search_library.py WORK_FOLDER [--only NAME]...

WORK_FOLDER must be outside any project that has a pulpie.yaml, or `add` would append to that.
The library is WORK_FOLDER/library; a manual that is already there is kept. Releases are pinned.
Debian's manuals are those of Debian 12, and need apt-get and dpkg-deb.
"""

import shlex
import subprocess
import threading
from functools import partial
from http.server import ThreadingHTTPServer
from pathlib import Path

from manuals import Quiet, unpack
from reporting import parser_for

RELEASES = {
    "celery": "pypi:celery@5.5.3",
    "click": "pypi:click@8.2.1",
    "django": "pypi:django@5.2.7",
    "fastify": "npm:fastify@5.6.1",
    "flask": "pypi:flask@3.1.2",
    "pytest": "pypi:pytest@8.4.2",
}
# Each manual's Debian package, its folder under usr/share/doc, and its first page.
DEBIAN_MANUALS = {
    "git": ("git-doc", "git-doc", "git.html"),
    "node": ("nodejs-doc", "nodejs/api", "index.html"),
    "postgresql": ("postgresql-doc-15", "postgresql-doc-15/html", "index.html"),
    "python": ("python3.11-doc", "python3.11/html", "index.html"),
    "sqlite": ("sqlite3-doc", "sqlite3", "index.html"),
}


def crawl(name: str, work: Path, command: list[str]) -> None:
    package, folder, start = DEBIAN_MANUALS[name]
    root = unpack(package, work) / "usr/share/doc" / folder
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=str(root))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{start}"
        options = ["--allow-host", "127.0.0.1", "--no-render", "--max-pages", "0", "--quiet"]
        # Node.js has its whole manual again on one page.
        options += ["--exclude", "*/all.html", "-d", f"library/{name}"]
        # The status is 2 if a link is broken, and these manuals have a few.
        subprocess.run([*command, "crawl", url, *options], cwd=work, check=False)
        server.shutdown()


def main() -> None:
    names = [*RELEASES, *DEBIAN_MANUALS]
    parser = parser_for(__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", action="append", choices=names)
    parser.add_argument("--command", type=shlex.split, default=["pulpie"])
    args = parser.parse_args()
    work = args.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    for name in args.only or names:
        if (work / "library" / name).exists():
            continue
        if name in RELEASES:
            add = ["add", RELEASES[name], "--name", name, "-d", f"library/{name}"]
            subprocess.run([*args.command, *add], cwd=work, check=True)
        else:
            crawl(name, work, args.command)


if __name__ == "__main__":
    main()
