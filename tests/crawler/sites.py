"""Small sites to crawl, and ways to look at the result."""

import hashlib
import re

from pulpie_cli.commands.crawl import crawl
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.text.frontmatter import parse_frontmatter
from pulpie_cli.web.options import FetchOptions
from tests.loopback import Reply, page


def publish(site, names, *, top="/docs/", body=""):
    """A top page whose menu links to a page for each name."""
    site.pages[top] = page("Home", body, links=names)
    for name in names:
        site.pages.setdefault(top + name, page(f"About {name}", links=[top]))


def linking(*targets):
    """A paragraph of content for each target, with a link to it."""
    words = "There is much more to say about all of this, and there are some worked examples, in"
    return "".join(f'<p>{words} <a href="{target}">this page</a>.</p>' for target in targets)


def with_etag(html):
    """A page that answers a conditional request with 304."""
    tag = f'"{hashlib.sha256(html.encode()).hexdigest()[:8]}"'

    def reply(request):
        if request.headers["If-None-Match"] == tag:
            return Reply(status=304, headers={"ETag": tag})
        return Reply(html, headers={"ETag": tag})

    return reply


def sitemap(*urls):
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    return Reply(f"<urlset>{entries}</urlset>", content_type="application/xml")


class Crawled:
    """A finished crawl. `statuses` and `reasons` are by the path of the URL."""

    def __init__(self, site, folder, start="/docs/", *, fetch=None, seconds=None, **options):
        run = crawl(
            site.url(start),
            directory=folder,
            options=CrawlOptions(**options),
            fetch=fetch or FetchOptions(retries=0),
            seconds=seconds,
        )
        self.results = list(run)
        self.summary = run.summary
        by_path = {each.source.removeprefix(site.origin): each for each in self.results}
        self.statuses = {path: each.status for path, each in by_path.items()}
        self.reasons = {path: each.error for path, each in by_path.items() if each.error}


def files(folder):
    """The bytes of every file, by name."""
    found = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def undated(folder):
    return {name: re.sub(rb"fetched: .*\n", b"", data) for name, data in files(folder).items()}


def pages(folder):
    return {name for name in files(folder) if name not in ("index.md", ".pulpie.json")}


def body(file):
    return parse_frontmatter(file.read_text(encoding="utf-8")).body


def source(file):
    return parse_frontmatter(file.read_text(encoding="utf-8")).fields["source"]


def contents(folder):
    """The files that index.md lists, in order."""
    return re.findall(r"\]\((.*)\)$", body(folder / "index.md"), re.MULTILINE)
