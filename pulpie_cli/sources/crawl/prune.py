"""What becomes of the saved pages that a survey did not find."""

from collections.abc import Iterator

from pulpie_cli.core.errors import LibraryError
from pulpie_cli.library.crawls import Overlaps
from pulpie_cli.sources.crawl.findings import Miss
from pulpie_cli.sources.crawl.mirror import Mirror
from pulpie_cli.sources.crawl.options import CrawlOptions
from pulpie_cli.sources.crawl.report import Report
from pulpie_cli.sources.crawl.results import CrawlResult
from pulpie_cli.text.strings import counted

# Losing more than both of these at once is more often a broken deploy than a rewrite.
_MOST_SHARE = 0.25
_MOST_PAGES = 5


def prune(mirror: Mirror, options: CrawlOptions, *, is_safe: bool) -> Iterator[CrawlResult]:
    """Remove those that are gone, if it `is_safe`, and report on the others."""
    folder, report, saved = mirror.saved.folder, mirror.report, len(mirror.saved.pages)
    gone = sum(miss.is_gone for miss in mirror.misses.values())
    removes = options.prune and is_safe
    if removes and not options.force and gone > max(_MOST_PAGES, saved * _MOST_SHARE):
        removes = False
        report.errors.append(
            f"{gone:,} of the {counted(saved, 'page')} in {folder.path} seem to be gone, so none "
            "was removed. If the site has really changed so much, use --force."
        )
    overlaps = Overlaps(folder, mirror.saved.library)
    for key, miss in mirror.misses.items():
        page = mirror.rows[key]
        try:
            file = folder.look(page.path)
            if file is None or not file.holds(page.source):
                del mirror.rows[key]
                yield _lost(miss, report)
            elif miss.is_gone and removes and (others := overlaps.sharing(page.path)):
                del mirror.rows[key]
                reason = f"{miss.reason} Its file stays, for the crawl in {others[0]}."
                yield CrawlResult(page.source, file.path, "skipped", reason)
            elif miss.is_gone and removes:
                folder.remove(file)
                del mirror.rows[key]
                yield CrawlResult(page.source, file.path, "removed")
            elif miss.is_trouble:
                yield report.error(CrawlResult(page.source, file.path, "failed", miss.reason))
            elif miss.is_gone:
                hint = "" if options.prune else " To remove its file, use --prune."
                yield CrawlResult(page.source, file.path, "skipped", miss.reason + hint)
            else:
                yield CrawlResult(page.source, file.path, miss.status, miss.reason)
        except LibraryError as error:
            yield mirror.problem(page.source, page.path, error)


def _lost(miss: Miss, report: Report) -> CrawlResult:
    result = CrawlResult(miss.url, None, "failed" if miss.is_trouble else miss.status, miss.reason)
    return report.error(result) if miss.is_trouble else result
