"""Build the library that the queries in bench/ search, with one folder for each manual.

    python bench/search_library.py WORK_FOLDER [--only NAME]... [--training]

WORK_FOLDER must be outside any project that has a pulpie.yaml, or `add` would append to that.
The library is WORK_FOLDER/library; a manual that is already there is kept. Releases are pinned.
Debian's manuals are those of Debian 12, and need apt-get and dpkg-deb. --training adds the manuals
that the word vectors are fine-tuned on, which no query in bench/ searches.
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
TRAINING_RELEASES = {
    "aiohttp": "pypi:aiohttp@3.12.15",
    "mypy": "pypi:mypy@1.18.2",
    "next": "npm:next@16.2.0",
    "peewee": "pypi:peewee@3.18.2",
    "pillow": "pypi:pillow@11.3.0",
    "pip": "pypi:pip@25.2",
    "scrapy": "pypi:scrapy@2.13.3",
    "tornado": "pypi:tornado@6.5.2",
    "trio": "pypi:trio@0.31.0",
    "werkzeug": "pypi:werkzeug@3.1.3",
}
TRAINING_DEBIAN_MANUALS = {
    "apache": ("apache2-doc", "apache2-doc/manual/en", "index.html"),
    "bash": ("bash-doc", "bash", "bashref.html"),
    "cmake": ("cmake-doc", "cmake-data/html", "index.html"),
    "debian": ("debian-reference-en", "../debian-reference", "index.en.html"),
    "erlang": ("erlang-doc", "erlang-doc/lib/stdlib-4.2/doc/html", "index.html"),
    "fish": ("fish-common", "fish", "index.html"),
    "hsqldb": ("libhsqldb-java-doc", "libhsqldb-java/guide", "index.html"),
    "nim": ("nim-doc", "nim/html", "lib.html"),
    "octave": ("octave-doc", "octave/octave.html", "index.html"),
    "postfix": ("postfix-doc", "postfix/html", "index.html"),
    "qt": ("qtbase5-doc-html", "../qt5/doc/qtcore", "qtcore-index.html"),
    "rust": ("rust-doc", "rust-doc/html/book", "index.html"),
    "sqlalchemy": ("python-sqlalchemy-doc", "python-sqlalchemy-doc/html", "index.html"),
}


def crawl(name: str, work: Path, command: list[str]) -> None:
    package, folder, start = (DEBIAN_MANUALS | TRAINING_DEBIAN_MANUALS)[name]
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
    searched = [*RELEASES, *DEBIAN_MANUALS]
    names = [*searched, *TRAINING_RELEASES, *TRAINING_DEBIAN_MANUALS]
    parser = parser_for(__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", action="append", choices=names)
    parser.add_argument("--training", action="store_true")
    parser.add_argument("--command", type=shlex.split, default=["pulpie"])
    args = parser.parse_args()
    work = args.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    for name in args.only or (names if args.training else searched):
        if (work / "library" / name).exists():
            continue
        if release := (RELEASES | TRAINING_RELEASES).get(name):
            add = ["add", release, "--name", name, "-d", f"library/{name}"]
            subprocess.run([*args.command, *add], cwd=work, check=True)
        else:
            crawl(name, work, args.command)


if __name__ == "__main__":
    main()
