"""Helpers that build small sites, crawl them, and read the resulting folder."""

import hashlib
import re
from dataclasses import dataclass

from pulpie_cli.commands.crawl import crawl
from pulpie_cli.library.mirror.results import CrawlSummary
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.text.frontmatter import parse_frontmatter
from pulpie_cli.web.options import FetchOptions
from tests.loopback import Reply, page


def publish(site, names, *, top="/docs/", body=""):
    """Add a top page to `site`, whose menu links to one page for each name."""
    site.pages[top] = page("Home", body, links=names)
    for name in names:
        site.pages.setdefault(top + name, page(f"About {name}", links=[top]))


def link_paragraphs(*targets):
    """Return a paragraph for each target, with a link to it in the text."""
    words = "There is much more to say about all of this, and there are some worked examples, in"
    return "".join(f'<p>{words} <a href="{target}">this page</a>.</p>' for target in targets)


def with_etag(html):
    """Return a page handler that sends an ETag, and answers a conditional request with 304."""
    tag = f'"{hashlib.sha256(html.encode()).hexdigest()[:8]}"'

    def reply(request):
        if request.headers["If-None-Match"] == tag:
            return Reply(status=304, headers={"ETag": tag})
        return Reply(html, headers={"ETag": tag})

    return reply


def sitemap(*urls):
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    return Reply(f"<urlset>{entries}</urlset>", content_type="application/xml")


@dataclass
class FinishedCrawl:
    """The outcome of a crawl. `statuses` and `reasons` are keyed by URL path."""

    results: list
    summary: CrawlSummary
    statuses: dict
    reasons: dict


def run_crawl(site, folder, start="/docs/", *, fetch=None, seconds=None, **options):
    """Crawl `site` into `folder` and wait for the end. `options` are those of CrawlOptions."""
    run = crawl(
        site.url(start),
        directory=folder,
        options=CrawlOptions(**options),
        fetch=fetch or FetchOptions(retries=0),
        seconds=seconds,
    )
    results = list(run)
    by_path = {result.source.removeprefix(site.origin): result for result in results}
    statuses = {path: result.status for path, result in by_path.items()}
    reasons = {path: result.error for path, result in by_path.items() if result.error}
    return FinishedCrawl(results, run.summary, statuses, reasons)


def files(folder):
    """Return the bytes of every file in `folder`, by relative path."""
    found = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def undated_files(folder):
    """Return `files(folder)` without the fetch times, so that two runs can be compared."""
    return {name: re.sub(rb"fetched: .*\n", b"", data) for name, data in files(folder).items()}


def pages(folder):
    """Return the paths of the saved files, apart from the index and the manifest."""
    return {name for name in files(folder) if name not in ("index.md", ".pulpie.json")}


def body(file):
    return parse_frontmatter(file.read_text(encoding="utf-8")).body


def source(file):
    return parse_frontmatter(file.read_text(encoding="utf-8")).fields["source"]


def index_entries(folder):
    """Return the files that index.md lists, in order."""
    return re.findall(r"\]\((.*)\)$", body(folder / "index.md"), re.MULTILINE)
